"""The winner search of `core._steps.sparse`, by branch and bound.

A map is smooth, so the units of a small tile lie in a small box. A tile is searched only if its box is no further
than the best unit so far. The result is exact, and on a trained map most tiles are never read.

A distance is a sum of terms, each of which reads one *row* of values by unit: the features and the slots' columns
give squared differences, and the distances to the empty slots from j on and to each category, and
any handicap of a class, are added as they are.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from .._base.machine import n_cores
from .._inputs.lattice import Lattice
from .._inputs.table import Table, entries_to_add
from .compiling import entry, inner
from .slots import places_from_empty, read_slots

_TILE = 32
_WORK_FOR_THREADS = 1 << 20
"""Rows × units. Below this, starting threads costs more than it saves."""
_MARGIN = np.float32(1 - 1e-4)
"""A bound and a distance are rounded apart."""


def run(
    lattice: Lattice, codebook: Any, weights: Any, table: Table, given: Any, among: Any, barred: Any, handicaps: Any
) -> np.ndarray:
    layout, units, cores = table.layout, _tiles(lattice), n_cores()
    compared = np.r_[layout.feature_columns, layout.first_slot : layout.n_columns]
    n_rows = len(compared) + layout.slots + 1 + sum(layout.vocabularies) + len(handicaps)
    tiles, boxes = (
        np.empty((len(units), n_rows, _TILE), np.float32),
        np.zeros((2, n_rows, _whole(len(units))), np.float32),
    )
    blocks = layout.n_numbers + np.cumsum([0, *layout.vocabularies])
    columns = compared, layout.first_slot, layout.message_width, blocks
    _prepare(codebook, weights, among, handicaps, units, columns, tiles, boxes)

    winners = np.zeros(len(table.counts), np.int32)
    known = winners if given is None else given.copy()
    added = np.array(entries_to_add(table, len(handicaps) > 0), np.int32, order="C")
    inputs = table.features, added, table.links, barred, known, places_from_empty(lattice)
    search = partial(_search_rows, tiles, boxes, units, weights[compared], inputs, winners)
    # Rows follow those that they link to, so any run can be searched in order, and those of one height at once.
    cuts = np.unique(np.append(0, table.ends[: table.n_rows]))
    done = 0
    with ThreadPoolExecutor(cores) as pool:
        for level in np.flatnonzero(np.diff(cuts) * lattice.n_units >= _WORK_FOR_THREADS):
            search(done, int(cuts[level]))
            parts = np.linspace(cuts[level], cuts[level + 1], 4 * cores + 1).astype(int).tolist()
            list(pool.map(search, *zip(*pairwise(parts), strict=True)))
            done = parts[-1]
    search(done, int(table.n_rows))
    return winners


def _whole(size: int) -> int:
    return -(-size // _TILE) * _TILE


@lru_cache(maxsize=16)
def _tiles(lattice: Lattice) -> np.ndarray:
    """(T, 32) the units of each tile, in rising order, and then N for none. Tiles are cut from strips 8 wide."""
    y, x = np.divmod(np.arange(lattice.n_units), lattice.width)
    strip = x // 8
    order = np.lexsort((x, np.where(strip % 2, -y, y), strip))
    padded = np.pad(order, (0, -len(order) % _TILE), constant_values=lattice.n_units)
    return np.sort(padded.reshape(-1, _TILE)).astype(np.int32)


@entry
def _prepare(
    codebook: Any, weights: Any, among: Any, handicaps: Any, units: Any, columns: Any, tiles: Any, boxes: Any
) -> None:
    """Fill `tiles`, (T, rows, 32), and each row's least and greatest value in each tile, `boxes`."""
    compared, first_slot, width, blocks = columns
    slots = (len(weights) - first_slot) // width
    for t in range(len(units)):
        for i in range(_TILE):
            unit = units[t, i] if units[t, i] < len(codebook) else units[t, 0]
            vector, row = codebook[unit], len(compared)
            for k in range(row):
                tiles[t, k, i] = vector[compared[k]]
            tail = 0.0 if among[unit] else np.inf
            for slot in range(slots, -1, -1):
                for k in range(first_slot + width * slot, min(first_slot + width * (slot + 1), len(vector))):
                    tail += _square(weights[k] * (vector[k] + 1.0))
                tiles[t, row + slot, i] = tail
            row += slots + 1 - blocks[0]
            for block in range(len(blocks) - 1):
                total = 0.0
                for k in range(blocks[block], blocks[block + 1]):
                    total += _square(1.0 * weights[k] * vector[k])
                for k in range(blocks[block], blocks[block + 1]):
                    others = max(total - _square(1.0 * weights[k] * vector[k]), 0.0)
                    tiles[t, row + k, i] = others + _square(weights[k] * (1.0 - vector[k]))
            for k in range(len(handicaps)):
                tiles[t, row + blocks[-1] + k, i] = handicaps[k, unit]
        for k in range(tiles.shape[1]):
            low = high = tiles[t, k, 0]
            for i in range(1, _TILE):
                low, high = min(low, tiles[t, k, i]), max(high, tiles[t, k, i])
            boxes[0, k, t], boxes[1, k, t] = low, high


@inner
def _square(value: float) -> float:
    return value * value


@entry
def _search_rows(
    tiles: Any, boxes: Any, units: Any, weights: Any, inputs: Any, winners: Any, start: int, stop: int
) -> None:
    features, categories, links, barred, known, places = inputs
    n_units, width = places.shape
    n_features, n_categories, first_tail = features.shape[1], categories.shape[1], len(weights)
    first_category = first_tail + (len(weights) - n_features) // width + 1
    x, added = np.empty(len(weights), np.float32), np.empty(n_categories + 1, np.int64)
    bounds, distances = np.empty(boxes.shape[2], np.float32), np.empty(tiles.shape[2], np.float32)
    slots = x[n_features:]
    for row in range(start, stop):
        reach = read_slots(links, row, known, places, slots)
        used = n_features + width * reach
        for k in range(n_features):
            x[k] = features[row, k]
        for k in range(n_features, used):
            x[k] -= 1
        added[0] = first_tail + reach
        for k in range(n_categories):
            added[k + 1] = first_category + categories[row, k]

        for t in range(len(bounds)):
            bounds[t] = 0
        for j in range(len(added)):
            k = added[j]
            for t in range(len(bounds)):
                bounds[t] += boxes[0, k, t]
        for k in range(used):
            value, weight = x[k], weights[k]
            for t in range(len(bounds)):
                bounds[t] += _square(weight * (value - min(max(value, boxes[0, k, t]), boxes[1, k, t])))
        nearest = 0
        for t in range(len(units)):
            nearest = t if bounds[t] < bounds[nearest] else nearest

        least, winner = np.float32(np.inf), 0
        for turn in range(len(units)):
            t = nearest if turn == 0 else 0 if turn == nearest else turn
            if bounds[t] * _MARGIN > least:
                continue
            for i in range(len(distances)):
                distances[i] = tiles[t, added[0], i]
            for j in range(1, len(added)):
                k = added[j]
                for i in range(len(distances)):
                    distances[i] += tiles[t, k, i]
            for k in range(used):
                value, weight = x[k], weights[k]
                for i in range(len(distances)):
                    distances[i] += _square(weight * (value - tiles[t, k, i]))
            for i in range(len(distances)):
                if distances[i] <= least:
                    unit = units[t, i]
                    if unit != barred[row] and unit < n_units and (distances[i] < least or unit < winner):
                        least, winner = distances[i], unit
        winners[row] = winner
