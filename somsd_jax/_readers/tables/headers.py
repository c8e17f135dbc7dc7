"""Which row of a table is its header, if any is. What stands above that is a title."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from ..._labels.values import BOUND, is_gap, to_number
from .numbers import LOOKS_NUMERIC
from .roles import names_a_kind

MOST_TITLE_LINES = 100
ONE_COLUMN = "\x1f"
"""The delimiter of a file that has none."""
_COMMENT = re.compile(r"[#%]+\s|##|%%")
_FIRST_NAMES = re.compile(r"|(.*[ _-])?(id|name)|class|label|target|sample", re.IGNORECASE)
_YEAR = re.compile("(?:19|20)[0-9]{2}")
_FEWEST_STEPS = 5


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def size(self) -> int:
        """Up to its last filled cell."""
        return max((k for k, cell in enumerate(self.cells, 1) if cell), default=0)


class Header(NamedTuple):
    """Without a header, `line` is that of the first row, and `names` has none."""

    line: int
    delimiter: str
    width: int
    names: list[str] | None
    is_comment: bool = False


def find_header(tops: Mapping[str, Sequence[Record]], smiles: str | None, expects_none: bool) -> Header | None:
    """From a table's first rows under each delimiter that it may have, in the order of preference. None if it is empty.

    With `expects_none`, words with spaces or tabs between them are data unless something shows otherwise.
    """
    named = [
        _header(record, delimiter)
        for delimiter, records in tops.items()
        for record in records[:MOST_TITLE_LINES]
        if delimiter not in (" ", ONE_COLUMN) and record.size > 1 and names_a_kind(_names(record, delimiter), smiles)
    ]
    if named:
        return min(named, key=lambda header: header.line)
    found = [header for mark, records in tops.items() if (header := _by_shape(records, mark, expects_none))]
    # Text may hold another delimiter, but then the header lacks it, or some rows do.
    even = [header for header in found if header.delimiter not in (" ", ONE_COLUMN) and _is_even(header, tops)]
    return min(even, key=lambda header: header.line, default=next(iter(found), None))


def is_numeric(cell: str) -> bool:
    return bool(LOOKS_NUMERIC.fullmatch(cell) or BOUND.fullmatch(cell))


def _is_even(header: Header, tops: Mapping[str, Sequence[Record]]) -> bool:
    rows = [record for record in tops[header.delimiter] if record.line > header.line and record.size]
    return all(len(row.cells) >= header.width or _is_comment(row, header.delimiter) for row in rows)


def _by_shape(records: Sequence[Record], delimiter: str, expects_none: bool) -> Header | None:
    """The table starts at the first row that is as full as most are. None if this delimiter makes no table."""
    rows = [record for record in records if record.size and not _is_comment(record, delimiter)]
    if not rows:
        return None
    sizes = Counter(row.size for row in rows)
    width = max(sizes, key=lambda size: (sizes[size], size))
    if width == 1 and delimiter != ONE_COLUMN and any(len(row.cells) == 1 for row in rows):
        return None
    first, *rest = rows[next(k for k, row in enumerate(rows) if row.size >= width) :]
    above = next((record for record in records if record.line == first.line - 1 and record.size), None)
    has_numbers = any(is_numeric(cell) for row in (first, *rest) for cell in row.cells)
    if delimiter == " " and not (has_numbers or expects_none or (len(sizes) == 1 and len(rows) > 1)):
        return None

    if head := _over_numbers(first, rest):
        return _header(head, delimiter)
    if above and above.cells[0].startswith("#") and _could_name(_names(above, delimiter), width):
        return _header(above, delimiter)._replace(is_comment=True)
    if above and not _is_comment(above, delimiter) and has_numbers and _could_name(above.cells, width - 1):
        # One name over 1,5 is that of a lone column. Otherwise R has left its row names without one.
        is_lone = width == 2 and delimiter == "," and all(is_numeric(",".join(row.cells)) for row in (first, *rest))
        return None if is_lone or (width == 2 and delimiter == " ") else _header(above, delimiter)
    if _are_numbered_columns(first, rest):
        return _header(first, delimiter)
    is_data = any(map(is_numeric, first.cells)) or _recurs(first, rest) or (expects_none and delimiter in " \t")
    if is_data and not names_a_kind(first.cells, None):
        return Header(first.line, delimiter, max(row.size for row in (first, *rest)), None)
    return _header(first, delimiter)


def _over_numbers(first: Record, rest: list[Record]) -> Record | None:
    """Of the leading rows that have words above columns of numbers, the one that names the most columns."""
    votes = Counter[int]()
    for row in rest[-10:]:
        votes.update({k: 1 if is_numeric(cell) else -1 for k, cell in enumerate(row.cells) if not is_gap(cell)})
    last = rest[-1].cells if rest else []
    numeric = {k for k, vote in votes.items() if vote > 0 or (vote == 0 and k < len(last) and is_numeric(last[k]))}

    def has_words(row: Record) -> bool:
        cells = [cell for k, cell in enumerate(row.cells) if k in numeric and not is_gap(cell)]
        n_words = sum(not is_numeric(cell) for cell in cells)
        return n_words > 0 and (n_words == len(cells) or row is first)

    heads = list(takewhile(has_words, [first, *rest]))
    # Notes such as "Source,Eurostat" end in a blank line.
    start = max((k for k, (one, other) in enumerate(pairwise(heads), 1) if other.line > one.line + 1), default=0)
    return max(heads[start:], key=lambda row: sum(map(bool, row.cells)), default=None)


def _are_numbered_columns(first: Record, rest: list[Record]) -> bool:
    """Such as pandas' 0, 1, 2, or years, or wavelengths."""
    if not (rest and any(map(is_numeric, first.cells))):
        return False
    if _FIRST_NAMES.fullmatch(first.cells[0]) and all(row.cells[0] for row in rest) and _rises(first, 2):
        return True
    if first.cells == list(map(str, range(len(first.cells)))):
        return len(first.cells) > 3 or any("." in cell for row in rest for cell in row.cells[:2])
    has_name, is_over_fractions = not is_numeric(first.cells[0]), _is_whole(first) and not any(map(_is_whole, rest))
    if (has_name or is_over_fractions) and _are_years(first) and not any(map(_are_years, rest)):
        return True
    if has_name and is_over_fractions and _rises(first, 3) and not any(_rises(row, 2) for row in rest):
        return True  # Hours or doses, in uneven steps.
    may_be_ratings = all(len(cell) == 1 for cell in first.cells)
    return (
        not may_be_ratings
        and _rises(first, _FEWEST_STEPS, evenly=True)
        and not any(_rises(row, 2, evenly=True) for row in rest)
    )


def _are_years(row: Record) -> bool:
    numbers = set(filter(is_numeric, row.cells))
    return len(numbers) > 1 and all(map(_YEAR.fullmatch, numbers))


def _is_whole(row: Record) -> bool:
    return all(cell.isdigit() for cell in row.cells if is_numeric(cell))


def _rises(row: Record, fewest: int, *, evenly: bool = False) -> bool:
    numbers = [to_number(cell) for cell in row.cells if is_numeric(cell)]
    steps = {round(later - earlier, 6) for earlier, later in pairwise(numbers)}
    return len(numbers) >= fewest and all(step > 0 for step in steps) and (len(steps) == 1 or not evenly)


def _recurs(first: Record, rest: list[Record]) -> bool:
    """Whether most of its words are values below it, as in a list of edges. One column may well have `a` over a."""
    below = {cell for row in rest if row.cells != first.cells for cell in row.cells}
    words = list(filter(None, first.cells))
    return len(words) > 1 and 2 * sum(word in below for word in words) >= len(words)


def _could_name(cells: list[str], width: int) -> bool:
    return len(cells) == width and not any(is_numeric(cell) or cell.endswith((":", "=")) for cell in cells)


def _is_comment(record: Record, delimiter: str) -> bool:
    is_free_text = delimiter == " " or len(record.cells) == 1
    return bool(_COMMENT.match(record.cells[0])) or (is_free_text and record.cells[0].startswith(("#", "%")))


def _names(record: Record, delimiter: str) -> list[str]:
    """NumPy and SNAP write the header as a comment."""
    first, *others = record.cells
    if first == "#" and delimiter == " ":
        return others
    return [re.sub(r"^#\s*(?=\S)", "", first), *others]


def _header(record: Record, delimiter: str) -> Header:
    names = _names(record, delimiter)
    return Header(record.line, delimiter, len(names), names, record.cells[0].startswith("#"))
