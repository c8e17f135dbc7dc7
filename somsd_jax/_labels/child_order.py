"""The order of children that a list of edges gives in an attribute, since that of its rows means nothing."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from .._base.arrays import positions_in_runs
from .table import Table
from .values import whole_number

_NAMES = "slot", "order"
_MOST_SLOTS = 2**20


class Order(NamedTuple):
    name: str
    slots: Int[np.ndarray, " E"]
    """The slot of each of the table's edges."""
    is_complete: bool
    """Whether it orders the children of every vertex."""


def stated_order(table: Table, reverse: bool) -> Order | None:
    """From an attribute whose whole numbers tell a vertex's edges apart. A bond's `order` does not, and is none.

    A `slot` may leave slots empty, and may order only some vertices' children. The others keep the file's order.
    """
    if table.is_ordered:
        return None
    spelled = {name.casefold(): name for name in table.edge_attributes}
    parents = np.array(table.children if reverse else table.parents, np.int64)
    for name in (spelled[name] for name in _NAMES if name in spelled):
        is_slot = name.casefold() == "slot"
        values = table.edge_attributes[name]
        numbers = np.array([whole_number(values.get(edge)) for edge in range(len(parents))], float)
        is_stated = _tells_apart(parents, numbers)
        if not is_stated.all() and not (is_slot and is_stated.any()):
            continue
        slots = np.empty(len(parents), np.int64)
        slots[np.lexsort((np.where(is_stated, numbers, 0), parents))] = positions_in_runs(np.bincount(parents))
        if is_slot and not reverse and np.all((numbers[is_stated] >= 0) & (numbers[is_stated] < _MOST_SLOTS)):
            slots[is_stated] = numbers[is_stated]
        return Order(name, slots, bool(np.all(is_stated | (np.bincount(parents)[parents] == 1))))
    return None


def _tells_apart(parents: Int[np.ndarray, " E"], numbers: Float[np.ndarray, " E"]) -> Bool[np.ndarray, " E"]:
    """Whether each edge of this edge's parent has a number of its own."""
    order = np.lexsort((numbers, parents))
    repeats = order[1:][(np.diff(parents[order]) == 0) & (np.diff(numbers[order]) == 0)]
    return ~np.isin(parents, np.r_[parents[repeats], parents[np.isnan(numbers)]])
