"""The values of a label's attributes, as columns of numbers and categories."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._base.errors import InputError
from .._data.checks import FLOAT32_MAX
from .table import Items
from .values import Numeral, as_category, as_cells, is_gap, is_number, is_scalar, shown

Kinds = tuple[bool, ...]
"""For each column of an attribute, whether it holds numbers."""


def kinds_of(values: list[Any], categorical: bool) -> Kinds:
    """The majority decides, so that a stray value is reported and does not turn numbers into categories."""
    if set(map(type, values)) <= {str}:
        return (False,)
    rows = list(map(as_cells, values))
    width = Counter(map(len, rows)).most_common(1)[0][0]
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    return tuple(not categorical and _mostly_numbers(column) for column in columns) or (False,)


def columns_of(items: Items, name: str, kinds: Kinds) -> np.ndarray:
    """(n, len(kinds)) the attribute's values, with NaN for a missing number and "" for a missing category."""
    leave_out = f"mend it, or leave it out with {items.flag} ({items.flag} '' for no attributes)"
    if name in items.broken:
        raise InputError(f"{items.broken[name]}; {leave_out}")
    values = list(map(items.attributes.get(name, {}).get, range(items.size)))
    if kinds == (False,) and set(map(type, values)) <= {str, type(None)}:
        return np.array([value or "" for value in values], object)
    rows = []
    for row, value in enumerate(values):
        cells = [None] * len(kinds) if value is None else as_cells(value)
        if len(cells) != len(kinds):
            raise items.error(
                row, f"{name} has {len(cells)} values, where most {items.noun} have {len(kinds)}; {leave_out}"
            )
        try:
            rows.append(
                [as_number(c, items.noun) if kind else _category(c) for c, kind in zip(cells, kinds, strict=True)]
            )
        except InputError as error:
            other = f", or read it as a category with --categorical {name}" * all(map(is_scalar, cells))
            raise items.error(row, f"{name} {error}; {leave_out}{other}") from None
    return np.array(rows, float if all(kinds) else object).reshape(items.size, len(kinds))


def as_number(cell: Any, others: str) -> float:
    if is_gap(cell):
        return math.nan
    if not is_number(cell):
        raise InputError(f"is {shown(cell)}, where most {others} have a number")
    value = cell.value if isinstance(cell, Numeral) else cell
    if value != value:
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
