"""Which vertex of one graph answers to which of another."""

from collections import defaultdict, deque
from collections.abc import Iterator

import numpy as np

from .._inputs.lattice import Lattice

_REACH = 2
"""Vertices further apart than this on every level do not match."""

Keys = list[tuple[float, ...]]


def pair_up(lattice: Lattice, winners: list[np.ndarray], substructures: list[np.ndarray]) -> dict[int, int]:
    """One to one, the surest pairs first, from two graphs' (L, n) winners and (n,) fingerprints. Linear in n."""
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
    for step in _steps(lattice):
        for own, other in zip(*winners, strict=True):
            yield [_keys(*(np.array(lattice._place(own)) + step[:, None])), _keys(*lattice._place(other))]


def _steps(lattice: Lattice) -> np.ndarray:
    """(n, 2) from any unit to those within reach, in columns and heights, the shortest first."""
    patch = Lattice(2 * _REACH + 1, 2 * _REACH + 1, lattice.topology)
    units = np.arange(patch.n_units)
    gaps, places = patch.squared_distance(units, units[[len(units) // 2]]), np.column_stack(patch._place(units))
    nearest = np.argsort(gaps, kind="stable")[: np.sum(gaps <= _REACH**2)]
    return places[nearest] - places[nearest[0]]


def _keys(*columns: np.ndarray) -> Keys:
    return list(zip(*(column.tolist() for column in columns), strict=True))
