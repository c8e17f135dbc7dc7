"""The cells of a table below its header, whatever held them."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from jaxtyping import Real

from ..._base.arrays import commonest
from ..._base.conversion import as_text
from ..._base.errors import InputError
from ..._labels.table import Values
from ..._labels.values import shown
from ..source import Source
from .ids import respelled
from .numbers import Cells, column_values

_IDS = "id", ".*[ _-]id", "cid", "name", ".*[ _-]name", "compound", "molecule", "(?-i:.*[a-z]I[Dd])"
_ROW_NAMES = "unnamed: 0"


@dataclass(frozen=True)
class Sheet:
    """Columns are known by their positions, since names may repeat.

    Attributes:
        names: as the header spells them. Without a header they are column1, column2 and so on.
        columns: the text of a file's cells; or a data frame's own values, with None for a gap.
        lines: the line of each row; None in a data frame.
        header_line: None in a data frame, and without a header.
        delimiter: "" where none hints at the decimal mark.
        is_typed: whether the cells are a data frame's, so that text is no number.
        is_bare: whether at most a comment names the columns.
        comments: the text above the table.
    """

    source: Source
    names: list[str]
    columns: Sequence[Cells | Real[np.ndarray, " rows"]]
    lines: Sequence[int | None]
    header_line: int | None = None
    delimiter: str = ""
    is_typed: bool = False
    is_bare: bool = False
    comments: str = ""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def file(self) -> str | None:
        return None if self.is_typed else str(self.source.path)

    def error(self, row: int, cause: str) -> InputError:
        if self.is_typed:
            return InputError(f"{self.source.path}, row {row}: {cause}")
        return self.source.error(self.lines[row], cause)

    def header_error(self, cause: str) -> InputError:
        return self.source.error(self.header_line, cause)

    def texts(self, column: int) -> list[str]:
        cells = self.columns[column]
        if self.is_typed:
            return list(map(as_text, cells.tolist() if isinstance(cells, np.ndarray) else cells))
        return list(cells)

    def filled(self, roles: Mapping[str, int], role: str) -> list[str]:
        """The texts of a column in which no cell may be empty."""
        texts = self.texts(roles[role])
        if "" in texts:
            raise self.error(texts.index(""), f"the cell for {role} is empty")
        return texts

    def others(self, taken: Iterable[int] = (), *, keep_case: bool = False) -> dict[str, int]:
        """The other columns, by the names that they have as attributes."""
        names = [name if keep_case and name.lower() != "class" else name.lower() for name in self.names]
        name, count = commonest(names)
        if count > 1:
            raise self.header_error(f"{count} columns are named {shown(name)}")
        left_out = set(taken)
        return {name: column for column, name in enumerate(names) if column not in left_out}

    def values(self, columns: Mapping[str, int], *, as_arrays: bool = False) -> Values:
        """These columns as attributes. With `as_arrays`, plain measurements take little time and memory."""
        cells = {name: self.columns[column] for name, column in columns.items()}
        return column_values(cells, self.delimiter, self.source.hints.decimal, self.is_typed, as_arrays)

    def take(self, rows: Sequence[int]) -> "Sheet":
        columns = [own[list(rows)] if isinstance(own, np.ndarray) else [own[r] for r in rows] for own in self.columns]
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])

    def id_column(self, molecules: int | None = None) -> int | None:
        """The column that names the rows: one that tells all apart or, failing that, most, or all the `molecules`."""
        columns = [column for column in range(len(self.names)) if column != molecules]
        named = [k for pattern in _IDS for k in columns if re.fullmatch(pattern, self.names[k], re.IGNORECASE)]
        if 0 in columns and self.names[0].lower() == _ROW_NAMES and not all(map(str.isdigit, self.texts(0))):
            named.append(0)
        distinct = {column: len(set(self.texts(column)) - {""}) for column in named}
        unique = [column for column, count in distinct.items() if count == len(self)]
        nearly = [column for column, count in distinct.items() if count > len(self) / 2]
        plainly = [column for column, count in distinct.items() if count and self.names[column].lower() == "id"]
        n_molecules = len(self) if molecules is None else len(set(self.texts(molecules)))
        of_replicates = [column for column, count in distinct.items() if count >= n_molecules]
        return next(iter(unique + nearly + plainly + of_replicates), None)

    def row_ids(self, column: int | None) -> list[Hashable]:
        """A row without one has its position. Names often repeat, and then get `#` and the position; ids should not."""
        if column is None:
            return list(range(len(self)))
        (texts,) = respelled(self.source.path, [self.texts(column)], self.texts(column))
        counts = Counter() if self.names[column].lower().endswith("id") else Counter(texts)
        return [f"{text}#{row}" if text and counts[text] > 1 else text or row for row, text in enumerate(texts)]


def rows_by_group(groups: Iterable[Any]) -> dict[Any, list[int]]:
    """The rows of each graph or series, in the order in which they first occur."""
    rows: dict[Any, list[int]] = {}
    for row, group in enumerate(groups):
        rows.setdefault(group, []).append(row)
    return rows
