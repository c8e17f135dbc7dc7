"""A map laid out for the search: 32 neighbouring units make a tile, 32 tiles a group, and each has a box around it.

A distance is a sum of terms, each of which reads one *row* of values by unit. The rows are, in this order:

- the features' and the slots' columns, from which a term is a weighted squared difference;
- for each j, the distance to the empty slots from j on, which is infinite for a unit that may not win;
- the distance to each category, and any handicap of each class.

The last two kinds are added as they are.
"""

import weakref
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..._base.arrays import aligned
from ..._base.hosting import read_only
from ..._inputs.lattice import Lattice
from ..._inputs.table import Layout
from ..compiling import inlined, lean_entry
from ..lanes import WIDTH, copies, least_of, lesser, load, multiply_add, store

LARGEST_NORM = 1e37
"""Norms end here and do not overflow, so that a bound made of them can only be too low."""
_KEPT: dict[int, tuple[tuple[Any, ...], "Tiles"]] = {}


class Boxes(NamedTuple):
    """The least and the greatest value of each row in each of n parts of the map: both (⌈n / 32⌉, R, 32)."""

    lows: np.ndarray
    highs: np.ndarray


class Tiles(NamedTuple):
    """T tiles with R rows."""

    units: np.ndarray
    """(T, 32) in rising order; the last tile is filled up with −1."""
    values: np.ndarray
    """(T, R, 32)"""
    of_tiles: Boxes
    of_groups: Boxes
    norms: np.ndarray
    """(T, 32) ‖mΛ‖², over the features."""
    weights: np.ndarray
    """Of the rows that are columns."""


class _Columns(NamedTuple):
    """Where in a unit's vector the rows come from."""

    compared: np.ndarray
    n_features: int
    first_slot: int
    message_width: int
    vocabularies: np.ndarray
    """Where each one's columns start, and where the last one's end."""


def lay_out(lattice: Lattice, layout: Layout, codebook: Any, weights: Any, among: Any, handicaps: Any) -> Tiles:
    compared, units = np.r_[layout.feature_columns, layout.first_slot : layout.n_columns], _units_by_tile(lattice)
    n_rows = len(compared) + layout.slots + 1 + sum(layout.vocabularies) + len(handicaps)
    values, of_tiles = aligned((len(units), n_rows, WIDTH)), _empty_boxes(len(units), n_rows)
    of_groups = _empty_boxes(len(of_tiles.lows), n_rows)
    tiles = Tiles(units, values, of_tiles, of_groups, aligned(units.shape), weights[compared])
    vocabularies = layout.n_numbers + np.cumsum([0, *layout.vocabularies])
    columns = _Columns(compared, len(layout.feature_columns), layout.first_slot, layout.message_width, vocabularies)
    _fill(tiles, columns, read_only(codebook), weights, among, handicaps)
    return tiles


def kept_tiles(lattice: Lattice, layout: Layout, codebook: Any, *options: np.ndarray) -> Tiles:
    """`lay_out`, whose last result is kept as long as its codebook, an array of JAX's that cannot change."""
    form = lattice, layout, *(option.tobytes() for option in options)
    kept = _KEPT.get(id(codebook))
    if kept is None:
        weakref.finalize(codebook, _KEPT.pop, id(codebook), None)
    if kept is None or kept[0] != form:
        kept = _KEPT[id(codebook)] = form, lay_out(lattice, layout, codebook, *options)
    return kept[1]


def places_in_tiles(lattice: Lattice, units: np.ndarray) -> np.ndarray:
    """32 × tile + lane of these units; −1 stays."""
    by_tile, places = _units_by_tile(lattice).ravel(), np.full(lattice.n_units + 1, -1, np.int32)
    places[by_tile[: lattice.n_units]] = np.arange(lattice.n_units)
    return places[units]


def _empty_boxes(count: int, n_rows: int) -> Boxes:
    lows, highs = aligned((2, -(-count // WIDTH), n_rows, WIDTH))
    lows[:], highs[:] = np.inf, -np.inf
    return Boxes(lows, highs)


@lru_cache(maxsize=16)
def _units_by_tile(lattice: Lattice) -> np.ndarray:
    """Tiles and groups are cut from one walk: to and fro along bands about 32 high, down and up strips 8 wide."""
    y, x = np.divmod(np.arange(lattice.n_units), lattice.width)
    band, strip = y * max(round(lattice.height / WIDTH), 1) // lattice.height, x // 8
    order = np.lexsort((x, np.where(strip % 2, -y, y), np.where(band % 2, -strip, strip), band))
    tiles = np.sort(np.pad(order, (0, -len(order) % WIDTH), constant_values=lattice.n_units).reshape(-1, WIDTH))
    return np.where(tiles < lattice.n_units, tiles, -1).astype(np.int32)


@lean_entry
def _fill(tiles: Tiles, columns: _Columns, codebook: Any, weights: Any, among: Any, handicaps: Any) -> None:
    for tile in range(len(tiles.units)):
        for lane in range(WIDTH):
            # A lane without a unit copies the first, so that it does not widen the box.
            own = tiles.units[tile, lane]
            unit, rows = own if own >= 0 else tiles.units[tile, 0], tiles.values[tile, :, lane]
            _write_unit(codebook[unit], weights, columns, own >= 0 and among[unit], handicaps[:, unit], rows)
        _write_box(tiles.of_tiles, tile, Boxes(tiles.values, tiles.values))
        _write_norms(tiles, tile, columns.n_features)
    for group in range(len(tiles.of_tiles.lows)):
        _write_box(tiles.of_groups, group, tiles.of_tiles)


@inlined
def _write_unit(vector: Any, weights: Any, columns: _Columns, may_win: bool, handicaps: Any, rows: Any) -> None:
    n_compared = len(columns.compared)
    first_category = n_compared + (len(vector) - columns.first_slot) // columns.message_width + 1
    for row in range(n_compared):
        rows[row] = vector[columns.compared[row]]
    _to_empty_slots(vector, weights, columns, may_win, rows[n_compared:first_category])
    _to_categories(vector, weights, columns.vocabularies, rows[first_category:])
    for class_ in range(len(handicaps)):
        rows[len(rows) - len(handicaps) + class_] = handicaps[class_]


@inlined
def _write_box(boxes: Boxes, part: int, members: Boxes) -> None:
    for row in range(boxes.lows.shape[1]):
        boxes.lows[part // WIDTH, row, part % WIDTH] = least_of(load(members.lows, (part, row, 0)))
        boxes.highs[part // WIDTH, row, part % WIDTH] = -least_of(0 - load(members.highs, (part, row, 0)))


@inlined
def _write_norms(tiles: Tiles, tile: int, n_features: int) -> None:
    norms = copies(0)
    for k in range(n_features):
        weighted = tiles.weights[k] * load(tiles.values, (tile, k, 0))
        norms = multiply_add(weighted, weighted, norms)
    store(tiles.norms, (tile, 0), lesser(norms, LARGEST_NORM))


@inlined
def _to_empty_slots(vector: Any, weights: Any, columns: _Columns, may_win: bool, distances: Any) -> None:
    total = 0.0 if may_win else np.inf
    for slot in range(len(distances) - 1, -1, -1):
        first = columns.first_slot + columns.message_width * slot
        for k in range(first, min(first + columns.message_width, len(vector))):
            total += _square(weights[k] * (vector[k] + 1.0))
        distances[slot] = total


@inlined
def _to_categories(vector: Any, weights: Any, vocabularies: Any, distances: Any) -> None:
    """In float64, where taking one term from the total loses nothing that float32 would show."""
    for number in range(len(vocabularies) - 1):
        own, total = range(vocabularies[number], vocabularies[number + 1]), 0.0
        for k in own:
            total += _square(1.0 * weights[k] * vector[k])
        for k in own:
            others = max(total - _square(1.0 * weights[k] * vector[k]), 0.0)
            distances[k - vocabularies[0]] = others + _square(weights[k] * (1.0 - vector[k]))


@inlined
def _square(value: float) -> float:
    return value * value
