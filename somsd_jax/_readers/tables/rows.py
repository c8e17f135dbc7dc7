"""The rows below a header as a `Sheet`, without those that are no data."""

import re
import warnings
from collections.abc import Iterable, Sequence

from ..._labels.values import is_gap, shown
from ..source import Source
from .headers import Header, Record, is_numeric
from .sheet import Sheet

_UNIT = re.compile(r"|[-–—]|\(.*\)|\[.*\]")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)
_SAMPLE = 200


def sheet_of(source: Source, header: Header, records: Iterable[Record], comments: str = "") -> Sheet:
    """`records` are all the rows below the header. In a lone column, one empty cell is a gap."""
    names = header.names or [f"column{k}" for k in range(1, header.width + 1)]
    rows = [record for record in records if _is_data(record, header, names)]
    if header.names and _have_row_names(rows, header):
        names = ["", *names]
    needed = max((k for k, name in enumerate(names, 1) if name), default=1)
    for line, cells in rows:
        if len(cells) < needed or any(cells[len(names) :]):
            like = "the header" if header.names else "the other rows"
            hint = "; quote a cell that holds the delimiter" if len(cells) > len(names) else ""
            raise source.error(line, f"expected {needed} cells like {like}, found {len(cells)}{hint}")
    if any(any(cells[needed:]) for _, cells in rows):
        warnings.warn(f"{source.path}, line {header.line}: columns without a name are left out", stacklevel=1)
    rows = _without_summaries(source, rows) if header.names else rows
    columns = list(zip(*(cells for _, cells in rows), strict=False))[:needed] if rows else [()] * needed
    # A column without a name, such as pandas' index, is called as pandas would.
    kept = [k for k in range(needed) if names[k] or any(columns[k])]
    return Sheet(
        source,
        names=[names[k] or f"unnamed: {k}" for k in kept],
        columns=[columns[k] for k in kept],
        lines=[row.line for row in rows],
        header_line=header.line if header.names else None,
        delimiter=header.delimiter,
        is_bare=header.is_comment or not header.names,
        comments=comments,
    )


def _is_data(record: Record, header: Header, names: list[str]) -> bool:
    """Not a blank row, a comment, or the header again. In a lone column, a symbol may be spelled like the header."""
    cells = record.cells
    if len(names) == 1:
        return bool(cells)
    if not any(cells) or cells == names:
        return False
    has_comments = header.is_comment or not header.names
    return not (cells[0].startswith("#") and (len(cells) == 1 or (has_comments and cells[0][1:2] in ("", " "))))


def _have_row_names(rows: Sequence[Record], header: Header) -> bool:
    """R writes a name before each row, and none above those. In one row, a stray delimiter is more likely."""
    if len(rows) < 2 or any(len(cells) != header.width + 1 for _, cells in rows):
        return False
    row_names = [cells[0] for _, cells in rows]
    may_be_fractions = all(cells[-2].lstrip("-").isdigit() and cells[-1].isdigit() for _, cells in rows)
    if header.delimiter == "," and may_be_fractions and row_names != [str(k) for k in range(1, len(rows) + 1)]:
        return False
    return any(cells[-1] for _, cells in rows) and len(set(row_names)) == len(rows)


def _without_summaries(source: Source, rows: list[Record]) -> list[Record]:
    """A first row of units, and a last one of totals."""
    for place, is_summary, what in (0, _holds_units, "units"), (-1, _holds_totals, "totals"):
        others = rows[1:] if place == 0 else rows[:-1]
        if others and is_summary(rows[place].cells, others) and not _is_referred_to(rows[place].cells, others):
            cause = f"the row {shown(rows[place].cells)} is taken as {what}, and left out"
            warnings.warn(str(source.error(rows[place].line, cause)), stacklevel=1)
            rows = others
    return rows


def _holds_units(cells: list[str], others: list[Record]) -> bool:
    """Words such as kg above numbers, and above text only dashes, or words in brackets."""
    words = [k for k, cell in enumerate(cells) if not _UNIT.fullmatch(cell)]
    if not any(cells) or any(is_numeric(cells[k]) or is_gap(cells[k]) or not _has_numbers(others, k) for k in words):
        return False
    # Elsewhere in the column, a dash is a gap and brackets are part of the text, as in the SMILES [Na+].
    marks = [k for k, cell in enumerate(cells) if cell and k not in words]
    are_odd = not any(row.cells[k][:1] == cells[k][0] and not is_numeric(row.cells[k]) for row in others for k in marks)
    is_lone_gap = len(cells) == 1 and not words
    return are_odd and not is_lone_gap and (len(words) > 0 or len(marks) > 1 or _has_numbers(others, marks[0]))


def _holds_totals(cells: list[str], others: list[Record]) -> bool:
    title, *rest = list(filter(None, cells)) or [""]
    return bool(_TOTAL.fullmatch(title) and rest and all(map(is_numeric, rest)))


def _has_numbers(rows: list[Record], column: int) -> bool:
    cells = [row.cells[column] for row in rows[:_SAMPLE] if not is_gap(row.cells[column])]
    return bool(cells) and all(map(is_numeric, cells))


def _is_referred_to(cells: list[str], others: list[Record]) -> bool:
    """A root may be called Total, or have a word for its id where the others have numbers."""
    words = {cell for cell in cells if not (is_gap(cell) or is_numeric(cell))}
    return any(not words.isdisjoint(row.cells) for row in others)
