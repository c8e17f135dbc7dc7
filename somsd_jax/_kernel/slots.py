"""A vertex's slots, as both loops read them."""

from functools import lru_cache

import numpy as np

from .._inputs.lattice import Lattice, places_of
from .._inputs.table import Links
from .compiling import inlined


@lru_cache(maxsize=16)
def places_from_empty(lattice: Lattice) -> np.ndarray:
    """(N, m) counted from an empty slot's −1. Stored models were trained on float64 products of these."""
    return places_of(lattice).astype(np.float64) + 1


@inlined
def read_slots(links: Links, row: int, winners: np.ndarray, places: np.ndarray, slots: np.ndarray) -> int:
    """Write the mean of the children's places into each slot up to the last filled one, and count those slots."""
    first, end, width = links.offsets[row], links.offsets[row + 1], places.shape[1]
    reach = links.slots[end - 1] + 1 if end > first else 0
    for k in range(width * reach):
        slots[k] = 0
    for edge in range(first, end):
        start, unit = width * links.slots[edge], winners[links.targets[edge]]
        for k in range(width):
            slots[start + k] += links.shares[edge] * places[unit, k]
    return reach
