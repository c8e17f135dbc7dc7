"""Inputs that are searched together, read from a table into the terms of `tiles`."""

from typing import NamedTuple

import numpy as np

from ..._inputs.table import Links
from ..compiling import inlined
from ..lanes import WIDTH
from ..slots import read_slots
from .tiles import LARGEST_NORM, Tiles

SIZE = 1024
"""A tile comes from memory once for this many inputs, which themselves should stay in the cache."""


class Source(NamedTuple):
    """A table, as the search reads it. `known` has the winners that parents read, and `barred` places in the tiles."""

    features: np.ndarray
    entries: np.ndarray
    links: Links
    ends: np.ndarray
    barred: np.ndarray
    known: np.ndarray
    places: np.ndarray


class Batch(NamedTuple):
    """Some inputs that do not read each other, and the state of their search. Arrays have a row for each."""

    columns: np.ndarray
    n_columns: np.ndarray
    """Up to the last filled slot."""
    added: np.ndarray
    """The tiles' rows that are added as they are."""
    barred: np.ndarray
    factors: np.ndarray
    """−2xΛ², over the features."""
    norms: np.ndarray
    """‖xΛ‖², over the features."""
    bounds: np.ndarray
    """To each group's box."""
    nearest: np.ndarray
    """The group of the least bound."""
    least: np.ndarray
    """The distance to the winner so far."""
    winners: np.ndarray


def empty_batch(tiles: Tiles, source: Source, size: int) -> Batch:
    def floats(*shape: int) -> np.ndarray:
        return np.empty((size, *shape), np.float32)

    def whole(*shape: int) -> np.ndarray:
        return np.empty((size, *shape), np.int32)

    inputs = floats(len(tiles.weights)), whole(), whole(source.entries.shape[1] + 1), whole()
    for_products = floats(source.features.shape[1]), floats()
    return Batch(*inputs, *for_products, floats(WIDTH * len(tiles.of_groups.lows)), whole(), floats(), whole())


@inlined
def read_input(source: Source, row: int, weights: np.ndarray, batch: Batch, i: int) -> None:
    """Make this row of the table the batch's input i, with no winner yet."""
    columns, n_features, width = batch.columns[i], source.features.shape[1], source.places.shape[1]
    norm = 0.0
    for k in range(n_features):
        columns[k] = source.features[row, k]
        weighted = 1.0 * weights[k] * columns[k]
        batch.factors[i, k], norm = -2 * weights[k] * weighted, norm + weighted * weighted
    batch.norms[i] = min(norm, LARGEST_NORM)

    filled = read_slots(source.links, row, source.known, source.places, columns[n_features:])
    batch.n_columns[i] = n_features + width * filled
    for k in range(n_features, batch.n_columns[i]):
        columns[k] -= 1

    first_category = len(columns) + (len(columns) - n_features) // width + 1
    batch.added[i, 0] = len(columns) + filled
    for j in range(source.entries.shape[1]):
        batch.added[i, j + 1] = first_category + source.entries[row, j]
    batch.barred[i], batch.least[i], batch.winners[i] = source.barred[row], np.inf, 0
