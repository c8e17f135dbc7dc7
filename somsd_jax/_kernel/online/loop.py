"""The presentations of `core._fast.online`. One pass over the map makes an update and the next search."""

from typing import Any, NamedTuple

import jax
import numpy as np

from ..._base.arrays import aligned
from ..._base.hosting import read_only
from ..._inputs.lattice import Lattice
from ..._inputs.table import Links
from ..compiling import inlined, lean_entry, use_wide_vectors
from ..lanes import WIDTH, at_most, copies, first_lane, least_of, lesser, load
from ..slots import places_from_empty, read_slots
from . import categories, numbers, pulls
from .numbers import LEAST_KEPT, Input
from .pulls import Centre

_RUN = 1024
"""Units that are moved and searched together, so that their pulls and distances stay in the nearest cache."""


class _Map(NamedTuple):
    numbers: numbers.Numbers
    one_hot: categories.OneHot
    pulls: pulls.Pulls
    distances: np.ndarray


class _Source(NamedTuple):
    features: np.ndarray
    categories: np.ndarray
    n_numbers: int
    rows: np.ndarray
    links: Links
    places: np.ndarray


def run(lattice: Lattice, is_bubble: bool, *arrays: Any) -> tuple[np.ndarray, ...]:
    codebook, weights, table, rows, links, steps = jax.tree.map(read_only, arrays)
    # With an odd number of blocks in a column, a block's columns do not compete for one place in the cache.
    layout, size = table.layout, (-(-lattice.n_units // WIDTH) | 1) * WIDTH
    parts = (
        numbers.from_codebook(codebook, weights, layout, size),
        categories.from_codebook(codebook, weights, layout, size),
    )
    som = _Map(*parts, pulls.for_lattice(lattice, is_bubble, _RUN), aligned((_RUN,)))
    source = _Source(table.features, table.categories, layout.n_numbers, rows, links, places_from_empty(lattice))
    moved, winners = np.empty_like(codebook), np.zeros(len(rows), np.int32)
    error = _present_all(som, source, steps, aligned((2, layout.live_width)), winners)
    numbers.into_codebook(som.numbers, layout, moved)
    categories.into_codebook(som.one_hot, layout, moved)
    return moved, winners, np.array(error / len(rows), np.float32)


@lean_entry
def _present_all(som: _Map, source: _Source, steps: Any, slots: Any, winners: Any) -> float:
    """Fill in the winners, and return the summed label error. `slots` has room for those of two inputs."""
    use_wide_vectors()
    order, rates, radii, shares = steps
    last, centre = Input(source.features[0], source.categories[0], slots[0, :0]), Centre(0, 0, 0.0, 1.0, 0, 0)
    error, least_scale, least_one_hot_scale = 0.0, 0.0, 0.0
    # A last turn makes the last update.
    for t in range(len(order) + 1):
        step = min(t, len(order) - 1)
        x = _read(source, order[step], winners, slots[t % 2])
        kept = max(abs(1.0 - rates[step]), LEAST_KEPT) if t < len(order) else 1.0
        rescales_slots, least_scale = _shrink(least_scale, kept, numbers.LEAST_SCALE)
        rescales_one_hot, least_one_hot_scale = _shrink(least_one_hot_scale, kept, categories.LEAST_SCALE)
        winner = _move_and_search(som, last, centre, (rescales_slots, rescales_one_hot), x)
        if t < len(order):
            winners[order[t]] = winner
            error += shares[t] * _label_error(som, x, source.n_numbers, winner)
            last, centre = x, pulls.centre_on(som.pulls, winner, rates[t], radii[t])
    return error


@inlined
def _shrink(least_scale: float, kept: float, limit: float) -> tuple[bool, float]:
    """Whether to multiply the scales in, before a step takes one under the limit; and the least scale after it."""
    is_due = kept * least_scale < limit
    return is_due, kept if is_due else kept * least_scale


@inlined
def _read(source: _Source, vertex: int, winners: Any, slots: Any) -> Input:
    row, filled = source.rows[vertex], read_slots(source.links, vertex, winners, source.places, slots)
    return Input(source.features[row], source.categories[row], slots[: filled * source.places.shape[1]])


@inlined
def _move_and_search(som: _Map, last: Input, centre: Centre, rescales: tuple[bool, bool], x: Input) -> int:
    """Pull the units around the centre towards the last input, and return the winner of `x`."""
    least, winner, size = np.float32(np.inf), 0, len(som.numbers.scale)
    for start in range(0, size, _RUN):
        stop = min(start + _RUN, size)
        _move(som, last, centre, start, stop)
        if rescales[0]:
            numbers.rescale(som.numbers, start, stop)
        if rescales[1]:
            categories.rescale(som.one_hot, start, stop)
        distances = som.distances[: stop - start]
        numbers.measure(som.numbers, x, start, distances)
        if len(x.categories):
            categories.measure(som.one_hot, x.categories, start, distances)
        own = _least(distances)
        if own < least:
            least, winner = own, start + _first_at_most(distances, own)
    return winner


@inlined
def _move(som: _Map, x: Input, centre: Centre, start: int, stop: int) -> None:
    first, values = pulls.in_run(som.pulls, centre, start, stop)
    if len(values):
        if len(x.categories):
            categories.move(som.one_hot, x.categories, first, values)
        numbers.move(som.numbers, x, first, values)


@inlined
def _least(distances: np.ndarray) -> float:
    lowest = copies(np.inf)
    for at in range(0, len(distances), WIDTH):
        lowest = lesser(load(distances, (at,)), lowest)
    return least_of(lowest)


@inlined
def _first_at_most(distances: np.ndarray, least: float) -> int:
    at = 0
    while not at_most(load(distances, (at,)), least):
        at += WIDTH
    return at + first_lane(at_most(load(distances, (at,)), least))


@inlined
def _label_error(som: _Map, x: Input, n_numbers: int, winner: int) -> float:
    total = categories.error(som.one_hot, x.categories, winner)
    for k in range(n_numbers):
        total += (x.features[k] - som.numbers.features[k, winner]) ** 2
    return total
