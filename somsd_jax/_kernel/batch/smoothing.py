"""The Gaussian of `core._neighbourhood.smooth`: one pass down the lattice's columns, and one along its rows.

A pass takes means to means, so each weight is a share of 1. It can therefore leave out what no float32 would show, and
never meets a subnormal number, on which a CPU is a hundred times slower.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..._base.arrays import aligned
from ..._inputs.lattice import LEAST_WEIGHT, Lattice, column_and_height, squared_gap
from ..compiling import inlined, lean_entry, use_wide_vectors
from ..lanes import WIDTH, copies, greater, load, multiply_add, store, where_less
from ..threads import in_threads

_LEAST_SHARE, _LEAST_VALUE = 1e-15, 1e-22
"""Their product is a normal float32. The square of a smaller value is 0 in any distance."""
_LEAST_TERM, _LEAST_EXPONENT = _LEAST_SHARE * LEAST_WEIGHT, -87
_AT_ONCE = 4
"""Results that share each load."""
_WORK_FOR_THREADS = 1 << 25
"""Products in a pass. Below this, starting threads costs more than it saves."""


class _Pass(NamedTuple):
    """L lines, each from B rows of an array to A rows of the next. Lines take turns between P kinds."""

    sources: np.ndarray
    """(L, B)"""
    targets: np.ndarray
    """(L, A), filled up to a multiple of `_AT_ONCE` with a spare last row."""
    squares: np.ndarray
    """(P, B, A) the squared distances, filled up to whole lanes."""
    n_rows: int
    """Of the next array."""


class _Means(NamedTuple):
    values: np.ndarray
    masses: np.ndarray


class _Line(NamedTuple):
    """Those of a line's sources that have any mass, and their shares in each of its results."""

    rows: np.ndarray
    places: np.ndarray
    shares: np.ndarray
    totals: np.ndarray


def with_room(n_units: int, n_columns: int) -> np.ndarray:
    """Zeros for `smoothed`, in rows of whole lanes."""
    return aligned((n_units, -(-n_columns // WIDTH) * WIDTH))


def smoothed(lattice: Lattice, means: Any, hits: Any, radius: float) -> tuple[np.ndarray, np.ndarray]:
    """Σ_r h(i, r)·hits[r]·means[r] / Σ_r h(i, r)·hits[r] for each unit i, and whether that divisor counts.

    `means` come from `with_room`, and the result has their shape.
    """
    found, factor = _Means(means, np.array(hits, np.float32)), -0.5 / max(float(radius) ** 2, 1e-12)
    for own in _passes(lattice):
        found = _after_pass(own, found, factor)
    return found.values[: lattice.n_units], ~(found.masses[: lattice.n_units] <= LEAST_WEIGHT)


def _after_pass(own: _Pass, given: _Means, factor: float) -> _Means:
    (sources, targets, squares, n_rows), n_columns = own, given.values.shape[1]
    exponents = squares * np.float32(factor)
    gaussians = np.exp(np.maximum(exponents, _LEAST_EXPONENT)) * ~(exponents < _LEAST_EXPONENT)
    found = _Means(aligned((n_rows, n_columns), is_zeroed=False), np.zeros(n_rows, np.float32))
    _, n_sources, n_results = squares.shape

    def mix(start: int, stop: int) -> None:
        rows, places = np.empty((2, n_sources), np.int64)
        line = _Line(rows, places, aligned((n_sources, n_results)), aligned((n_results,)))
        _mix(sources, targets, gaussians, given, found, line, start, stop)

    if np.count_nonzero(given.masses) * n_results * n_columns >= _WORK_FOR_THREADS:
        in_threads(mix, 0, len(sources))
    else:
        mix(0, len(sources))
    return found


@lru_cache(maxsize=16)
def _passes(lattice: Lattice) -> tuple[_Pass, _Pass]:
    """A hexagonal lattice is two meshes, its even and its odd columns. Between the passes, a column has all heights."""
    width, height = lattice.width, lattice.height
    n_meshes = min(2 if lattice.topology == "hexagonal" else 1, width)
    units = np.arange(lattice.n_units).reshape(height, width)
    between = np.arange(n_meshes * lattice.n_units).reshape(height * n_meshes, width)
    ys = column_and_height(lattice, units[:, :n_meshes])[1]
    down = squared_gap(lattice, (0, ys.T[:, :, None]), (0, ys.ravel()))

    xs = np.arange(width + -width % n_meshes).reshape(-1, n_meshes).T
    along = squared_gap(lattice, (np.arange(width)[:, None], 0), (xs[:, None, :], 0))
    by_mesh = np.where(xs < width, units[:, :1, None] + xs, -1).reshape(len(between), -1)
    return _filled_up(units.T, between.T, down), _filled_up(between, by_mesh, along)


def _filled_up(sources: np.ndarray, targets: np.ndarray, squares: np.ndarray) -> _Pass:
    """A target of −1 is the spare row."""
    targets = np.pad(targets, ((0, 0), (0, -targets.shape[1] % _AT_ONCE)), constant_values=-1)
    squares = np.pad(squares, ((0, 0), (0, 0), (0, -squares.shape[2] % WIDTH)), "edge").astype(np.float32, "C")
    spare = int(targets.max()) + 1
    return _Pass(sources.copy("C"), np.where(targets < 0, spare, targets).copy("C"), squares, spare + 1)


@lean_entry
def _mix(
    sources: Any, targets: Any, gaussians: Any, given: _Means, found: _Means, line: _Line, start: int, stop: int
) -> None:
    use_wide_vectors()
    for number in range(start, stop):
        count = _list_sources(sources[number], given, line)
        _share_out(gaussians[number % len(gaussians)], given.masses, count, line)
        for result in range(targets.shape[1]):
            found.masses[targets[number, result]] = line.totals[result]
        for first in range(0, targets.shape[1], _AT_ONCE):
            _add_up(given.values, count, line, first, targets[number], found.values)


@inlined
def _list_sources(rows: Any, given: _Means, line: _Line) -> int:
    count = 0
    for place in range(len(rows)):
        if given.masses[rows[place]] != 0:
            line.rows[count], line.places[count], count = rows[place], place, count + 1
            for k in range(0, given.values.shape[1], WIDTH):
                own = load(given.values, (rows[place], k))
                store(given.values, (rows[place], k), where_less(greater(own, 0 - own), _LEAST_VALUE, 0, own))
    return count


@inlined
def _share_out(gaussian: Any, masses: Any, count: int, line: _Line) -> None:
    """Each comparison comes before the product that could underflow."""
    for first in range(0, gaussian.shape[1], WIDTH):
        total = copies(0)
        for source in range(count):
            mass, reach = masses[line.rows[source]], load(gaussian, (line.places[source], first))
            term = where_less(reach, _LEAST_TERM / mass, 0, reach) * mass
            store(line.shares, (source, first), term)
            total = total + term
        store(line.totals, (first,), total)
        for source in range(count):
            term = load(line.shares, (source, first))
            kept = where_less(term * (1 / _LEAST_SHARE), total, 0, term)
            store(line.shares, (source, first), kept / greater(total, _LEAST_TERM))


@inlined
def _add_up(values: Any, count: int, line: _Line, first: int, targets: Any, results: Any) -> None:
    """The results from `first` on, of the sources that reach any of them."""
    shares, start, stop = line.shares, 0, count
    while start < stop and _is_out_of_reach(shares, start, first):
        start += 1
    while start < stop and _is_out_of_reach(shares, stop - 1, first):
        stop -= 1
    for k in range(0, values.shape[1], WIDTH):
        a = b = c = d = copies(0)
        for source in range(start, stop):
            own = load(values, (line.rows[source], k))
            a = multiply_add(shares[source, first], own, a)
            b = multiply_add(shares[source, first + 1], own, b)
            c = multiply_add(shares[source, first + 2], own, c)
            d = multiply_add(shares[source, first + 3], own, d)
        store(results, (targets[first], k), a)
        store(results, (targets[first + 1], k), b)
        store(results, (targets[first + 2], k), c)
        store(results, (targets[first + 3], k), d)


@inlined
def _is_out_of_reach(shares: Any, source: int, first: int) -> bool:
    own = shares[source]
    return own[first] + own[first + 1] + own[first + 2] + own[first + 3] == 0
