"""The subtrees of indexed graphs that are like a given one."""

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int

from .._data.fingerprints import edge_layers
from .._data.sketches import on_cycle
from .._data.topology import steps_from
from .mapped import Mapped
from .space import Space

_SHORTLIST = 300
"""The distinct subtrees that get an exact score, unless more are asked for."""
_LARGEST = 1e12
"""Paths multiply where vertices are shared, and their count must stay finite."""


class Subtrees:
    """Scores on level 0, the only one of a stack on which a subtree lands whatever is above it.

    The hits of all subtrees would take quadratic room. So one pass estimates every overlap with the query,
    and only the best subtrees are walked.
    """

    def __init__(self, data: Mapped, mask: scipy.sparse.csr_array) -> None:
        self._data, self._mask, self._layers = data, mask, edge_layers(data.graphs)[1:]
        self._space = Space(data.counts[:, : data.lattice.n_units], mask)
        _, self._examples, self._kinds = np.unique(data.substructures, return_index=True, return_inverse=True)
        self._sizes = self._sums_below(np.ones(data.graphs.n_vertices))

    def scores(self, query: Mapped, row: int, count: int) -> tuple[Int[np.ndarray, " n"], Float[np.ndarray, " n"]]:
        """The rows of the vertices whose subtrees made a shortlist of at least `count`, in order, and their scores."""
        data, wanted = self._data, _hits_below(query, [row])
        nearness = np.minimum(self._mask @ (wanted.toarray()[0] > 0), 1)
        overlaps = np.minimum(self._sums_below(nearness[data.winners[0]]), wanted.sum())
        estimates = overlaps / (self._sizes + wanted.sum())
        estimates[data.substructures[self._examples] == query.substructures[row]] += 1
        # Many subtrees tie, and above all small ones; the nearest labels go first.
        gaps = np.linalg.norm(np.nan_to_num(data.graphs.labels[self._examples] - query.graphs.labels[row]), axis=1)
        ranked = np.lexsort((self._examples, gaps, -estimates))
        shortlist = ranked[~on_cycle(data.graphs)[self._examples[ranked]]][: max(count, _SHORTLIST)]
        scores = np.full(len(estimates), -1.0)
        if len(shortlist):
            vectors = self._space.vectors(_hits_below(data, self._examples[shortlist].tolist()))
            scores[shortlist] = self._space.cosines(vectors, self._space.vectors(wanted).toarray()[0])
        rows = np.flatnonzero(scores[self._kinds] >= 0)
        return rows, scores[self._kinds[rows]]

    def _sums_below(self, values: np.ndarray) -> np.ndarray:
        """For each distinct subtree, the sum of these (V,) values. A vertex counts once for each path to it."""
        (parent, _, child), sums = self._data.graphs.edges, values.astype(np.float64)
        for edges in self._layers:
            np.add.at(sums, parent[edges], np.minimum(sums[child[edges]], _LARGEST))
        return sums[self._examples]


def _hits_below(data: Mapped, tops: list[int]) -> scipy.sparse.csr_array:
    """(len(tops), N) the level-0 hits of each of these vertices and all that it reaches."""
    offsets, child = data.edge_offsets, data.graphs.edges.child
    owners, rows = list[int](), list[int]()
    for owner, top in enumerate(tops):
        reached = steps_from(offsets, child, top, data.graphs.n_vertices)
        owners += [owner] * len(reached)
        rows += reached
    cells = owners, data.winners[0][rows]
    return scipy.sparse.csr_array((np.ones(len(rows)), cells), shape=(len(tops), data.lattice.n_units))
