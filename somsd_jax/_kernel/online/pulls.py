"""α·h(i, winner), for the rows of the map where it is not 0."""

from typing import Any, NamedTuple

import numpy as np

from ..._base.arrays import aligned
from ..._inputs.lattice import Lattice, squared_column_step
from ..compiling import inlined
from ..lanes import WIDTH, copies, load, multiply_add, store

_LEAST_NEIGHBOUR = 1e-10
"""Where the Gaussian ends: a move by this share of a difference is far below float32's rounding of it."""
_REACH = np.sqrt(-2 * np.log(_LEAST_NEIGHBOUR))


class Pulls(NamedTuple):
    """A lattice, with room for the values of a run of units and for the factors of a Gaussian."""

    width: int
    height: int
    squared_step: float
    is_periodic: bool
    is_bubble: bool
    values: np.ndarray
    margin: int
    """Where a run starts among the values. Whole rows are written, so they need room on both sides."""
    across: np.ndarray
    """By the gap in columns."""
    down: np.ndarray
    """By the gap in half rows."""
    by_column: np.ndarray
    """Two rows: α·h for the columns that are level with the winner's, and for those that lie half a row off."""


class Centre(NamedTuple):
    """A winner's place, its α and σ², and the rows that it moves."""

    x: int
    y: int
    rate: float
    squared_radius: float
    top: int
    bottom: int


def for_lattice(lattice: Lattice, is_bubble: bool, run: int) -> Pulls:
    width, height, margin = int(lattice.width), int(lattice.height), -(-int(lattice.width) // WIDTH) * WIDTH
    kind = float(squared_column_step(lattice)), bool(lattice.periodic), bool(is_bubble)
    factors = aligned((width,)), aligned((2 * height + 2,)), aligned((2, margin))
    return Pulls(width, height, *kind, aligned((run + 2 * margin,)), margin, *factors)


@inlined
def centre_on(pulls: Pulls, winner: int, rate: float, radius: float) -> Centre:
    """This also tabulates the Gaussian, which is a factor for the column times one for the row."""
    x0, y0, squared_radius = winner % pulls.width, winner // pulls.width, max(1.0 * radius * radius, 1e-12)
    extent = abs(radius) * (1.001 if pulls.is_bubble else _REACH) + 0.5
    reach = int(extent) if extent < pulls.height and not pulls.is_periodic else pulls.height
    _tabulate(pulls.across[: max(x0 + 1, pulls.width - x0)], pulls.squared_step / squared_radius)
    _tabulate(pulls.down[: 2 * max(y0 + 1, pulls.height - y0)], 0.25 / squared_radius)
    for x in range(pulls.width):
        is_offset = (x - x0) & 1
        pulls.by_column[is_offset, x] = rate * pulls.across[_gap(x - x0, pulls.width, pulls.is_periodic)]
        pulls.by_column[1 - is_offset, x] = 0
    return Centre(x0, y0, 1.0 * rate, squared_radius, max(y0 - reach, 0), min(y0 + reach + 1, pulls.height))


@inlined
def in_run(pulls: Pulls, centre: Centre, first: int, end: int) -> tuple[int, np.ndarray]:
    """Of the units from `first` up to `end`, the whole blocks that move: where they start, and their values."""
    start, stop = max(first, centre.top * pulls.width), min(end, centre.bottom * pulls.width)
    if start >= stop:
        return first, pulls.values[:0]
    shift = pulls.margin - first
    store(pulls.values, (shift + start // WIDTH * WIDTH,), copies(0))
    for y in range(start // pulls.width, -(-stop // pulls.width)):
        if pulls.is_bubble:
            _bubble_row(pulls, centre, y, shift + y * pulls.width)
        else:
            _gaussian_row(pulls, centre, y, shift + y * pulls.width)
    store(pulls.values, (shift + stop,), copies(0))
    start, stop = start // WIDTH * WIDTH, -(-stop // WIDTH) * WIDTH
    return start, pulls.values[shift + start : shift + stop]


@inlined
def _bubble_row(pulls: Pulls, centre: Centre, y: int, at: int) -> None:
    to_level, to_offset = _half_rows_to(pulls, centre, y)
    for x in range(pulls.width):
        dx, dy = _gap(x - centre.x, pulls.width, pulls.is_periodic), to_offset if (x - centre.x) % 2 else to_level
        is_inside = pulls.squared_step * dx * dx + dy * dy / 4 <= centre.squared_radius * (1 + 1e-6)
        pulls.values[at + x] = centre.rate if is_inside else 0


@inlined
def _gaussian_row(pulls: Pulls, centre: Centre, y: int, at: int) -> None:
    """What it writes past the row's end, the next row replaces."""
    to_level, to_offset = _half_rows_to(pulls, centre, y)
    at_level, at_offset = pulls.down[to_level], pulls.down[to_offset]
    for x in range(0, pulls.width, WIDTH):
        row = multiply_add(at_level, load(pulls.by_column, (0, x)), at_offset * load(pulls.by_column, (1, x)))
        store(pulls.values, (at + x,), row)


@inlined
def _half_rows_to(pulls: Pulls, centre: Centre, y: int) -> tuple[int, int]:
    """For the level columns and the others. On a hexagonal map, those lie half a row above or below the winner's."""
    level, shift = 2 * (y - centre.y), (pulls.squared_step < 1) * (2 * (centre.x & 1) - 1)
    return _gap(level, 2 * pulls.height, pulls.is_periodic), _gap(level + shift, 2 * pulls.height, pulls.is_periodic)


@inlined
def _gap(difference: int, side: int, is_periodic: bool) -> Any:
    """Unsigned, or Numba would check at each use as an index whether it counts from the end."""
    return np.uint32(min(abs(difference), side - abs(difference)) if is_periodic else abs(difference))


@inlined
def _tabulate(table: np.ndarray, precision: float) -> None:
    """exp(−precision·k²/2) for k from 0, by products, which cost far less than `exp`."""
    value, ratio = 1.0, np.exp(-precision / 2)
    fall, k = ratio * ratio, 0
    while k < len(table) and value >= _LEAST_NEIGHBOUR:
        table[k], value, ratio, k = value, value * ratio, ratio * fall, k + 1
    for beyond in range(k, len(table)):
        table[beyond] = 0
