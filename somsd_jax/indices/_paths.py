"""The structure-respecting indices: label statistics for each (unit, path of slots) that occurs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike

from .._base.devices import SPLIT, cuts_between, mesh_of, spread_out
from .._base.errors import InputError
from .._base.team import ALONE, Team
from .._data.graphs import Graphs
from .._inputs.plan import Labelled, list_paths
from .._inputs.table import padded
from ..core._internal import Index, Moments, as_winners, category_squares, mean_over_all_units, moments_by_column
from ._tally import Tally

_CHUNK = 1 << 15


class PathTable(NamedTuple):
    """Every path of one length, sorted into M cells: the (unit, path) pairs that occur, in rising order.

    Attributes:
        units: (M,) each cell's unit i.
        paths: (M, j) each cell's path p, as slots counted from 0.
        cells: (n,) the cell of each (start vertex, path).
        ends: (n,) the row of the vertex that it reaches.
    """

    units: np.ndarray
    paths: np.ndarray
    cells: np.ndarray
    ends: np.ndarray


@dataclass(frozen=True, eq=False)
class PathStatistics:
    """The labels at the end of each path from each unit's vertices.

    Attributes:
        units: (M,) the unit i.
        paths: (M, j) the path p, as slots counted from 0.
        counts: (M,) the unit's vertices that have the path; the paper's `|win_i(p)|`.
        means: (M, p) μ_π(i, p), for the label's numbers.
        variances: (M,) σ_π²(i, p), over the numbers and the one-hot codes of any categories.
    """

    units: np.ndarray
    paths: np.ndarray
    counts: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    _tally: Tally | None = None

    def merge(self, other: "PathStatistics") -> "PathStatistics":
        """The statistics of both sets of graphs, mapped by the same model."""
        if len({(part.paths.shape[1], part.means.shape[1], part._tally is None) for part in (self, other)}) > 1:
            raise InputError("only statistics with the same path length and label width can be merged")
        keys = np.vstack([np.column_stack([part.units, part.paths]) for part in (self, other)])
        keys, first, cells = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        origins = np.vstack([self.means, other.means])[first]
        mine, theirs = np.split(cells, [len(self.units)])
        merged = _as_moments(self, mine, origins).merge(_as_moments(other, theirs, origins))
        tally = None
        if self._tally and other._tally:
            names = sorted({*self._tally.names, *other._tally.names})
            tally = Tally(
                names, self._tally.moved(mine, len(keys), names) + other._tally.moved(theirs, len(keys), names)
            )
        return _statistics(keys[:, 0], keys[:, 1:], origins, merged, tally)

    def index(self, n_units: int) -> Index:
        """E_π²(i, j) for each unit, and their mean C_π(j)."""
        units = as_winners(self.units, None, n_units)
        sums = np.bincount(units, self.counts * self.variances, n_units)
        return mean_over_all_units(sums, np.bincount(units, self.counts, n_units))


def path_table(graphs: Graphs, winners: ArrayLike, j: int) -> PathTable:
    """The first sweep: list the paths of length j, and give each (unit, path) that occurs a cell."""
    paths, units = list_paths(graphs, j), as_winners(winners, graphs.n_vertices, None)
    n_kinds = max(len(paths.slots), 1)
    keys, cells = np.unique(units[paths.starts] * n_kinds + paths.kinds, return_inverse=True)
    return PathTable(keys // n_kinds, paths.slots[keys % n_kinds].astype(np.int32), cells, paths.ends)


def path_statistics(graphs: Graphs, winners: ArrayLike, j: int, *, shard: bool = False) -> PathStatistics:
    """μ_π(i, p) and σ_π²(i, p) for the paths of length j ≥ 1. Each (start vertex, path) counts once.

    With `shard`, the graphs are spread over this process's devices. With `jax.distributed`, every process
    calls this with its own graphs, and gets the statistics of all.
    """
    team = Team(shard)
    with team.together():
        table = path_table(graphs, winners, j)
    n_cells, labels = len(table.units), Labelled.of(graphs)
    tally = Tally.of(graphs, table.cells, table.ends, n_cells) if graphs.categories.size else None
    if shard:
        own = _statistics(table.units, table.paths, *_on_all_devices(graphs, table, labels.numbers), tally)
        return own if team.size == 1 else reduce(PathStatistics.merge, _gathered(own, team))
    counts, columns = np.bincount(table.cells), list(moments_by_column(labels, table.cells, table.ends, n_cells))
    means = np.hstack([np.empty((n_cells, 0)), *(moments.mean for moments in columns)])
    squares = sum(
        [*(moments.squares for moments in columns), *category_squares(labels, table.cells, table.ends, n_cells)]
    )
    return PathStatistics(table.units, table.paths, counts, means, np.divide(squares, counts), tally)


def _on_all_devices(graphs: Graphs, table: PathTable, labels: Float[np.ndarray, "V p"]) -> tuple[np.ndarray, Moments]:
    """The origins of the cells, and the moments of the labels as counted from those."""
    # Labels are float64 on the host. Taking them relative to one of their cell's keeps their digits in float32.
    origins = np.zeros((len(table.units), graphs.label_width))
    origins[table.cells] = labels[table.ends]
    # Rounded shapes let the epochs of a run share a compilation.
    empty, mesh = Moments.empty(_rounded_up(len(origins)), graphs.label_width), mesh_of(ALONE)
    size, cuts = max(_CHUNK, len(empty.counts)), cuts_between(graphs.graph_index[table.ends], mesh.size)

    def chunk(start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        cells, ends = table.cells[start:end][:size], table.ends[start:end][:size]
        return padded(cells, size, -1), padded(labels[ends] - origins[cells], size)

    moments = spread_out([empty] * mesh.size, mesh)
    for done in range(0, np.diff(cuts).max(), size):
        moments = _update_each(moments, spread_out([chunk(a + done, b) for a, b in pairwise(cuts)], mesh), mesh)
    return origins, reduce(Moments.merge, (Moments(*fields) for fields in zip(*jax.device_get(moments), strict=True)))


@partial(jax.jit, static_argnames="mesh")
def _update_each(moments: Moments, chunks: tuple[jax.Array, jax.Array], mesh: jax.sharding.Mesh) -> Moments:
    return jax.shard_map(jax.vmap(Moments.update), mesh=mesh, in_specs=SPLIT, out_specs=SPLIT)(moments, *chunks)


def _gathered(own: PathStatistics, team: Team) -> Iterator[PathStatistics]:
    arrays = own.units, own.paths, own.counts, own.means, own.variances
    for fields, tally in team.gather((arrays, None if own._tally is None else own._tally.as_lists())):
        n_cells = len(fields[0])
        typed = (np.array(a, b.dtype).reshape(n_cells, *b.shape[1:]) for a, b in zip(fields, arrays, strict=True))
        yield PathStatistics(*typed, None if tally is None else Tally.from_lists(*tally, n_cells))  # type: ignore[arg-type, call-arg]


def _statistics(
    units: np.ndarray, paths: np.ndarray, origins: np.ndarray, moments: Moments, tally: Tally | None
) -> PathStatistics:
    counts, pivot, shift, squares = (np.asarray(field[: len(units)], np.float64) for field in jax.device_get(moments))
    variances = squares / counts + (tally.variances(counts) if tally else 0)
    return PathStatistics(units, paths, counts.astype(np.int64), origins + pivot + shift, variances, tally)


def _as_moments(part: PathStatistics, cells: np.ndarray, origins: np.ndarray) -> Moments:
    """The inverse of `_statistics`, with the part's cells at these places among more."""
    counts, pivot, shift, squares = map(np.array, Moments.empty(_rounded_up(len(origins)), origins.shape[1]))
    of_numbers = np.maximum(part.variances - (part._tally.variances(part.counts) if part._tally else 0), 0)
    counts[cells], pivot[cells], squares[cells] = part.counts, part.means - origins[cells], part.counts * of_numbers
    return jax.device_put(Moments(counts, pivot, shift, squares))  # type: ignore[arg-type]


def _rounded_up(size: int) -> int:
    return max(1 << 12, 1 << (size - 1).bit_length())
