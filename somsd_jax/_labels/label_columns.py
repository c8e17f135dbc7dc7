"""The values of a label's attributes, as columns of numbers and categories."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxtyping import Shaped

from .._base.errors import InputError
from .._data.checks import FLOAT32_MAX
from .table import Items
from .values import (
    Bound,
    Measurements,
    Numeral,
    Symbols,
    as_category,
    as_cells,
    in_one_form,
    is_gap,
    is_number,
    is_scalar,
    shown,
)

Kinds = tuple[bool, ...]
"""For each column of an attribute, whether it holds numbers."""

_WITH_MARKS = re.compile(r"[-+−<>=≤≥ ]*[0-9]{1,3}(?:[.,'’\s][0-9]{3})+(?:[.,][0-9]+)?")
_NAME_THE_MARK = "name its decimal mark with --decimal . or --decimal , and the other one parts thousands"


def kinds_of(values: list[Any], categorical: bool) -> Kinds:
    """The majority decides, so that a stray value is reported and does not turn numbers into categories."""
    if set(map(type, values)) <= {str}:
        return (False,)
    rows = list(map(as_cells, values))
    width = Counter(map(len, rows)).most_common(1)[0][0]
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    return tuple(not categorical and _mostly_numbers(column) for column in columns) or (False,)


def columns_of(items: Items, name: str, kinds: Kinds) -> Shaped[np.ndarray, "size width"]:
    """The attribute's values, with NaN for a missing number and "" for a missing category."""
    leave_out = f"mend it, or leave it out with {items.flag} ({items.flag} '' for no attributes)"
    if name in items.broken:
        raise InputError(f"{items.broken[name]}; {leave_out}")
    own = items.attributes.get(name, {})
    if isinstance(own, Measurements) and kinds == (True,) and not np.any(np.abs(own.array) > FLOAT32_MAX):
        return own.array.astype(float)[:, None]
    if isinstance(own, Symbols) and kinds == (False,):
        return own.spelled(as_category).as_array()[:, None]
    table = np.full((items.size, len(kinds)), "", object)
    table[:, list(kinds)] = np.nan
    if kinds == (False,) and set(map(type, own.values())) <= {str}:
        spellings = {text: in_one_form(text) for text in set(own.values())}
        table[list(own), 0] = np.array([spellings[text] for text in own.values()], object)
        return table
    for row, value in sorted(own.items()):
        cells = as_cells(value)
        if len(cells) != len(kinds):
            cause = f"{name} has {len(cells)} values, where most {items.noun} have {len(kinds)}"
            raise items.error(row, f"{cause}; {leave_out}")
        if items.are_fields and kinds == (True,) and not is_number(value):
            continue  # A record may have anything in any field, and the vertex's type shows it.
        try:
            table[row] = [
                as_number(c, items.noun) if kind else _category(c) for c, kind in zip(cells, kinds, strict=True)
            ]
        except InputError as error:
            other = f", or read it as a category with --categorical {name}" if all(map(is_scalar, cells)) else ""
            raise items.error(row, f"{name} {error}; {leave_out}{other}") from None
    return table.astype(float) if all(kinds) else table


def as_number(cell: Any, others: str) -> float:
    if is_gap(cell):
        return math.nan
    if not (is_number(cell) or isinstance(cell, Bound)):
        raise InputError(f"is {shown(cell)}, where most {others} have a number")
    value = cell.value if isinstance(cell, Numeral | Bound) else cell
    if value != value:
        if _WITH_MARKS.fullmatch(cell):
            raise InputError(f"is {shown(cell)}, which is not a plain number in this file; {_NAME_THE_MARK}")
        raise InputError(f"is {shown(cell)}, which is not a plain number: digits, with the file's one decimal mark")
    if abs(value) > FLOAT32_MAX:
        raise InputError(f"is {shown(cell)}, which is not finite in float32")
    return float(value)


def _mostly_numbers(column: Sequence[Any]) -> bool:
    others = [cell for cell in column if not is_number(cell)]
    return len(column) - len(others) >= max(len(others) - sum(map(is_gap, others)), 1)


def _category(cell: Any) -> str:
    if cell is not None and not is_scalar(cell):
        raise InputError(f"is {shown(cell)}, which is neither text nor a number")
    return as_category(cell)
