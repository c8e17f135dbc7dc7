"""The winner search of `core._fast.sparse`, by branch and bound.

An input starts with the group, and in a group with the tile, whose box is nearest. It skips another only if one of the
`bounds` is beyond its best unit so far, so the winner is the one that comparing every unit would give.
On a trained map most tiles are never read.
"""

from typing import Any, NamedTuple

import jax
import numpy as np

from ..._base.hosting import read_only
from ..._inputs.lattice import Lattice
from ..._inputs.table import entries_to_add
from ..compiling import HAS_WIDE_VECTORS, inlined, lean_entry, use_wide_vectors
from ..lanes import WIDTH, at_most, first_lane, least_of, store, with_lane
from ..slots import places_from_empty
from ..threads import in_threads
from .batches import SIZE, Batch, Source, empty_batch, read_input
from .bounds import box_bounds, distances, product_bounds
from .tiles import Tiles, kept_tiles, lay_out, places_in_tiles

_FEATURES_FOR_PRODUCTS, _FEW_ROWS = 10, 1024
_INPUTS_A_PRODUCT = 4 if HAS_WIDE_VECTORS else 2
"""As many as the registers hold."""
_WORK_FOR_THREADS = 1 << 22
"""Rows × units. Below this, starting threads costs more than it saves."""


class _Queues(NamedTuple):
    """For each tile of a group, the inputs that it might win."""

    inputs: np.ndarray
    """A row has room to spare, or the rows would compete for one place in the cache."""
    lengths: np.ndarray


def run(lattice: Lattice, codebook: jax.Array, *arrays: Any) -> np.ndarray:
    weights, table, given, among, barred, handicaps = jax.tree.map(read_only, arrays)
    # For a few rows, laying the map out is most of the work.
    tiles_of = kept_tiles if table.n_rows < _FEW_ROWS else lay_out
    tiles, winners = tiles_of(lattice, table.layout, codebook, weights, among, handicaps), np.zeros_like(table.ends)
    entries = np.array(entries_to_add(table, len(handicaps) > 0), np.int32, order="C")
    known = winners if given is None else given.copy()
    barred = np.full_like(winners, -1) if barred is None else places_in_tiles(lattice, barred)
    source = Source(table.features, entries, table.links, table.ends, barred, known, places_from_empty(lattice))

    def search(start: int, stop: int) -> None:
        queues = _Queues(np.empty((WIDTH, SIZE + WIDTH), np.uint16), np.zeros(WIDTH, np.uint32))
        _search_rows(tiles, source, empty_batch(tiles, source, min(SIZE, stop - start)), queues, winners, start, stop)

    # Rows follow those that they link to, so any run can be searched in order, and those of one height at once.
    cuts, done = np.flatnonzero(np.diff(table.ends[: table.n_rows], prepend=-1, append=-1)), 0
    for height in np.flatnonzero(np.diff(cuts) * lattice.n_units >= _WORK_FOR_THREADS):
        search(done, int(cuts[height]))
        done = int(cuts[height + 1])
        in_threads(search, int(cuts[height]), done)
    search(done, int(table.n_rows))
    return winners


@lean_entry
def _search_rows(
    tiles: Tiles, source: Source, batch: Batch, queues: _Queues, winners: Any, start: int, stop: int
) -> None:
    use_wide_vectors()
    while start < stop:
        size = min(start + SIZE, source.ends[start], stop) - start
        for i in range(size):
            read_input(source, start + i, tiles.weights, batch, i)
            _measure_groups(tiles, batch, i)
        for turn in range(2):
            for group in range(len(tiles.of_tiles.lows)):
                _search_group(tiles, group, batch, size, turn == 0, queues)
        for i in range(size):
            winners[start + i] = batch.winners[i]
        start += size


@inlined
def _measure_groups(tiles: Tiles, batch: Batch, i: int) -> None:
    least, batch.nearest[i] = np.float32(np.inf), 0
    for block in range(len(tiles.of_groups.lows)):
        bounds = box_bounds(tiles.of_groups, block, tiles.weights, batch, i)
        store(batch.bounds, (i, WIDTH * block), bounds)
        own = least_of(bounds)
        if own < least:
            least, batch.nearest[i] = own, WIDTH * block + first_lane(at_most(bounds, own))


@inlined
def _search_group(tiles: Tiles, group: int, batch: Batch, size: int, as_nearest: bool, queues: _Queues) -> None:
    """For the inputs whose nearest group it is, or for the others."""
    has_entered = False
    for i in range(size):
        if (batch.nearest[i] == group) == as_nearest and batch.bounds[i, group] <= batch.least[i]:
            _enter_group(tiles, group, batch, i, queues)
            has_entered = True
    for lane in range(min(WIDTH, len(tiles.units) - WIDTH * group) if has_entered else 0):
        if queues.lengths[lane]:
            _serve_queue(tiles, WIDTH * group + lane, batch, queues.inputs[lane, : queues.lengths[lane]])
            queues.lengths[lane] = 0


@inlined
def _enter_group(tiles: Tiles, group: int, batch: Batch, i: int, queues: _Queues) -> None:
    """Try the tile of the nearest box, and queue at those that could still do better."""
    bounds = box_bounds(tiles.of_tiles, group, tiles.weights, batch, i)
    if not at_most(bounds, batch.least[i]):
        return
    tiles_in_group = (1 << min(WIDTH, len(tiles.units) - WIDTH * group)) - 1
    nearest = first_lane(at_most(bounds, least_of(bounds)) & tiles_in_group)
    _try_tile(tiles, WIDTH * group + nearest, batch, i)
    hopeful = at_most(bounds, batch.least[i]) & tiles_in_group & ~(1 << nearest)
    while hopeful:
        lane, hopeful = first_lane(hopeful), hopeful & (hopeful - 1)
        queues.inputs[lane, queues.lengths[lane]] = i
        queues.lengths[lane] += 1


@inlined
def _try_tile(tiles: Tiles, tile: int, batch: Batch, i: int) -> None:
    """Take the tile's best unit if it is nearer than the input's winner so far, or as near with a lower index."""
    found = distances(tiles, tile, batch, i)
    if not at_most(found, batch.least[i]):
        return
    if batch.barred[i] // WIDTH == tile:
        found = with_lane(found, batch.barred[i] % WIDTH, np.inf)
    own = least_of(found)
    unit = tiles.units[tile, first_lane(at_most(found, own))]
    if own < batch.least[i] or (own == batch.least[i] and unit < batch.winners[i]):
        batch.least[i], batch.winners[i] = own, unit


@inlined
def _serve_queue(tiles: Tiles, tile: int, batch: Batch, queue: Any) -> None:
    length = len(queue)
    if batch.factors.shape[1] >= _FEATURES_FOR_PRODUCTS and length > 1:
        length = _sift_by_products(tiles, tile, batch, queue)
    for turn in range(length):
        _try_tile(tiles, tile, batch, np.int64(queue[turn]))


@inlined
def _sift_by_products(tiles: Tiles, tile: int, batch: Batch, queue: Any) -> int:
    """Move the inputs that pass to the front of the queue, and count them. The last one fills up its turn."""
    kept, last = 0, len(queue) - 1
    for turn in range(0, len(queue), _INPUTS_A_PRODUCT):
        a, b = np.int64(queue[turn]), np.int64(queue[min(turn + 1, last)])
        c, d = np.int64(queue[min(turn + 2, last)]), np.int64(queue[min(turn + 3, last)])
        of_a, of_b, of_c, of_d = product_bounds(tiles, tile, batch, a, b, c, d)
        kept = _keep_if_hopeful(batch, a, of_a, queue, kept)
        kept = _keep_if_hopeful(batch, b, of_b, queue, kept)
        if _INPUTS_A_PRODUCT == 4:  # Otherwise the compiler drops the other two products.
            kept = _keep_if_hopeful(batch, c, of_c, queue, kept)
            kept = _keep_if_hopeful(batch, d, of_d, queue, kept)
    return kept


@inlined
def _keep_if_hopeful(batch: Batch, i: int, bounds: Any, queue: Any, kept: int) -> int:
    if not at_most(bounds, batch.least[i]) or (kept and queue[kept - 1] == i):
        return kept
    queue[kept] = i
    return kept + 1
