"""CSV files whose text stays text in a spreadsheet, and comes back exactly."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any

from .files import PathLike, read_bytes, write_bytes

# A user's own apostrophes before a formula get one more, so that reading can always take one off.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?")
_LONGEST_CELL = 2**31 - 1


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    lines: list[str] = []
    # The writer quotes a cell for the characters of its own line end, and a lone carriage return ends a row too.
    writer = csv.writer(SimpleNamespace(write=lambda line: lines.append(line[:-2] + "\n")), lineterminator="\r\n")
    writer.writerow(map(_guarded, header))
    writer.writerows(map(_guarded, row) for row in rows)
    write_bytes(path, "".join(lines).encode(errors="backslashreplace"))


def read_csv(path: PathLike) -> list[list[str]]:
    """The rows that `write_csv` was given, as text, the header first. A damaged file raises a ValueError."""
    csv.field_size_limit(_LONGEST_CELL)
    lines = io.StringIO(read_bytes(path).decode("utf-8-sig"), newline="")
    try:
        return [list(map(_unguarded, row)) for row in csv.reader(lines, strict=True) if row]
    except csv.Error as error:
        raise ValueError(error) from None


def _guarded(cell: Any) -> Any:
    """A spreadsheet would run text such as =1+1; an apostrophe before it keeps it text."""
    return "'" + cell if isinstance(cell, str) and _would_run(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _would_run(cell[1:]) else cell


def _would_run(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NEGATIVE_NUMBER.fullmatch(text)
