"""The cells of a table, as spreadsheets save it."""

import csv
import io
import math
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice, product
from typing import Any, NamedTuple

from .._base.conversion import without_zero_fraction
from .._labels.table import Values
from .._labels.values import Numeral, shown, to_number
from .source import Source

DELIMITERS = ",;\t|"
MOST_TITLE_LINES = 100
LOOKS_NUMERIC = re.compile(r"[-+−(]?[$€£]? ?[-−]?[.,]?[0-9][0-9.,'’\s]*+(?:[eE][-+]?[0-9]++)? ?[%$€£)]?")
_FRACTION = re.compile(r"-?[0-9]+[.,][0-9]+")
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    """In lower case, with the roles under their first names."""
    spellings: list[str] = []  # noqa: RUF012
    """As the file has them."""


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


def with_roles(cells: list[str], roles: Mapping[str, tuple[str, ...]]) -> list[str]:
    """A header's names in lower case, with the first of each role's aliases that it has renamed to that role."""
    names = [cell.strip().lower() for cell in cells]
    spelled = [re.sub("[ _-]?id$", "_id", name).removeprefix("_") for name in names]
    for role, aliases in roles.items():
        for alias in [alias for alias in aliases if alias in spelled][:1]:
            names[spelled.index(alias)] = role
    return names


def with_unnamed(names: list[str]) -> list[str]:
    """A column without a name before one with a name, such as pandas' index, is called as pandas would."""
    last = max((k for k, name in enumerate(names) if name), default=0)
    return [f"unnamed: {k}" if not name and k < last else name for k, name in enumerate(names)]


def find_header(
    text: str, roles: Mapping[str, tuple[str, ...]], needed: set[str] | Callable[[list[str]], bool]
) -> Header | None:
    """The first line that has the needed columns. What is above it is a title."""
    is_header = needed if callable(needed) else needed.issubset
    lines = enumerate(islice(io.StringIO(text[: 2**16], newline=None), MOST_TITLE_LINES), 1)
    for (number, line), delimiter in product(lines, DELIMITERS):
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
        if is_header(names := with_roles(cells, roles)):
            return Header(number, delimiter, with_unnamed(names), with_unnamed(cells))
    return None


def named_rows(source: Source, header: Header, required: Iterable[str]) -> list[Row]:
    """The rows below the header. Where it has one of the `required` columns, no cell of that may be empty."""
    for name, count in Counter(filter(None, header.names)).most_common(1):
        if count > 1:
            raise source.error(header.line, f"{count} columns are named {shown(name)}")
    rows = list(_rows(source, header))
    if any(cell for _, cells in rows for name, cell in zip(header.names, cells, strict=True) if not name):
        warnings.warn(f"{source.path}, line {header.line}: columns without a name are left out", stacklevel=1)
    named = [Row(line, dict(zip(header.names, cells, strict=True))) for line, cells in rows]
    for row, role in product(named, required):
        if row.cells.get(role) == "":
            raise source.error(row.line, f"the cell for {role} is empty")
    return named


def respell_ids(rows: list[Row], columns: list[str]) -> None:
    """Give each id in these columns, which refer to the same things, one spelling: 1.0 is 1.

    Beside ids such as 1.1 it may be a version or a section. It is then 1 only if that occurs, and not both as an `id`.
    """
    cells = {row.cells[column] for row in rows for column in columns if column in row.cells}
    fractions = {cell: without_zero_fraction(cell.replace(",", ".")) for cell in cells if _FRACTION.fullmatch(cell)}
    spellings = {cell: plain for cell, plain in fractions.items() if "." not in plain}
    if len(spellings) < len(fractions):
        listed = {row.cells.get("id") for row in rows}
        spellings = {cell: plain for cell, plain in spellings.items() if plain in cells and not {cell, plain} <= listed}
    for row, column in product(rows if spellings else (), columns):
        if row.cells.get(column) in spellings:
            row.cells[column] = spellings[row.cells[column]]


def _rows(source: Source, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header with their lines, without blank rows and repeats of the header."""
    lines = list(islice(io.StringIO(source.text), header.line - 1, None))
    quoting: Any = csv.QUOTE_NONE if header.delimiter == "\t" and _has_bare_quotes(lines) else csv.QUOTE_MINIMAL
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True, quoting=quoting)
    width, needed = len(header.names), max(i for i, name in enumerate(header.names, 1) if name)
    line, first = header.line, None
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            first, spanned = first or cells, lines[line - header.line : reader.line_num]
            if len(spanned) > 1 and width > 1 and all(text.count(header.delimiter) == width - 1 for text in spanned):
                raise source.error(
                    line, f'a quote here makes one cell of {len(spanned)} rows; write a lone quote as """"'
                )
            if _is_data(cells, first, lines[line - header.line]) and line > header.line:
                if len(cells) < needed or any(cells[width:]):
                    hint = "; quote a cell that holds the delimiter" if len(cells) > width else ""
                    raise source.error(line, f"expected {needed} cells like the header, found {len(cells)}{hint}")
                yield line, (cells + [""] * width)[:width]
            line = header.line + reader.line_num
    except csv.Error as error:
        raise source.error(line, f"a quote is out of place or never closed ({error})") from None


def _has_bare_quotes(lines: list[str]) -> bool:
    """Many programs write tabs and quote nothing. It shows where a quote is left open though every line is whole."""
    return len({line.count("\t") for line in lines if line.strip()}) == 1 and any(line.count('"') % 2 for line in lines)


def _is_data(cells: list[str], header: list[str], text: str) -> bool:
    """In a lone column, a symbol may be spelled like the header, and pandas writes a gap as two quotes."""
    return bool(text.strip()) if len(header) == 1 else any(cells) and cells != header


def mark_numbers(attributes: Values, delimiter: str) -> None:
    """Cells that look like numbers become numerals. The file has one decimal mark, and no thousands separators."""
    cells = {cell for column in attributes.values() for cell in column.values() if LOOKS_NUMERIC.fullmatch(cell)}
    clear = (cell for cell in cells if not _MAY_BE_THOUSANDS.fullmatch(cell))
    marks = Counter(mark for cell in clear for mark in ".," if mark in cell and not math.isnan(_value(cell, mark)))
    uses_comma = marks[","] > marks["."] if marks else delimiter == ";" and any("," in cell for cell in cells)
    numerals = {cell: Numeral(cell, _value(cell, "," if uses_comma else ".")) for cell in cells}
    for column in attributes.values():
        column.update({row: numerals[cell] for row, cell in column.items() if cell in numerals})


def _value(cell: str, mark: str) -> float:
    if mark == "," and "." in cell:
        return math.nan
    return to_number(cell.replace(mark, ".").replace("−", "-"))
