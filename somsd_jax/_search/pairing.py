"""Which vertex of one graph answers to which of another."""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from jaxtyping import Int, UInt64

from .._base.arrays import positions_in_runs
from .._inputs.lattice import Lattice, pairs_within, spacing_of

_REACH = 2
"""Vertices more steps apart than this on every level do not match."""
_MOST_IN_A_RING = 32
"""Each costs a pass over the vertices, and a lattice of one's own can have any number."""

Keys = list[tuple[float, ...]]


def pair_up(
    lattice: Lattice, winners: list[Int[np.ndarray, "L _"]], substructures: list[UInt64[np.ndarray, " _"]]
) -> dict[int, int]:
    """One to one, the surest pairs first, from two graphs' winners and fingerprints. Linear in the vertices."""
    pairs: dict[int, int] = {}
    for wanted, offered in _tests(lattice, winners, substructures):
        taken, waiting = set(pairs.values()), defaultdict[tuple[float, ...], deque[int]](deque)
        for other, key in enumerate(offered):
            if other not in taken:
                waiting[key].append(other)
        for own, key in enumerate(wanted):
            if own not in pairs and waiting.get(key):
                pairs[own] = waiting[key].popleft()
        if len(pairs) == min(len(wanted), len(offered)):
            break
    return dict(sorted(pairs.items()))


def _tests(lattice: Lattice, winners: list[np.ndarray], substructures: list[np.ndarray]) -> Iterator[list[Keys]]:
    """Keys for both graphs' vertices, of which equal ones make a pair, from the strictest to the loosest."""
    yield [_keys(prints, *units) for prints, units in zip(substructures, winners, strict=True)]
    yield [_keys(prints) for prints in substructures]
    yield [_keys(*units) for units in winners]
    for nearby in _nearby(lattice):
        for own, other in zip(*winners, strict=True):
            yield [_keys(nearby[own]), _keys(other)]


@lru_cache(maxsize=4)
def _nearby(lattice: Lattice) -> np.ndarray:
    """(n, N) each unit's others within reach, the nearest first, with rows for each ring; -1 where it has none."""
    step = spacing_of(lattice)
    units, others, squares = pairs_within(lattice, _REACH * step)
    squares = np.round(squares / step**2, 4)
    rings, rows = np.ceil(squares), []  # On a grid, each ring has one distance.
    for number in np.unique(rings):
        ring = np.flatnonzero(rings == number)
        ring = ring[np.lexsort((others[ring], squares[ring], units[ring]))]
        turns = positions_in_runs(np.bincount(units[ring]))
        table = np.full((turns.max() + 1, lattice.n_units), -1, np.int32)
        table[turns, units[ring]] = others[ring]
        rows.append(table[:_MOST_IN_A_RING])
    return np.vstack(rows)


def _keys(*columns: np.ndarray) -> Keys:
    return list(zip(*(column.tolist() for column in columns), strict=True))
