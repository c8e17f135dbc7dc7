"""What a reference says of each vertex once the vertex's own graph is left out of it."""

import math

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from .._data import fingerprints
from .._data.graphs import Graphs
from .._search.copies import STEPS_ON_CYCLES

_NEAREST = 10
"""Fewer copies of an outlier than this cannot vouch for each other."""
_SHARE = 5
"""A small reference lends at most one in so many of its vertices, or graphs, as the nearest."""
_SAMPLE = 101
_CELLS_A_PASS = 1 << 21


class Others:
    """For each of V vertices, the reference less its own graph. In a reference of one graph, less the vertex itself.

    A graph is known by its labels and structure, so it does not matter which file it came from. If the reference has
    it several times, one copy is left out: the others are what makes it usual.

    Attributes:
        size: (V,) the vertices that remain.
        is_held: (V,) whether the reference has the vertex's graph.
    """

    def __init__(self, graphs: Graphs, reference: Graphs) -> None:
        is_held = np.ones(len(graphs), bool) if graphs is reference else np.isin(_prints(graphs), _prints(reference))
        self.is_held = is_held[graphs.graph_index]
        self._groups, self._reference_groups = (
            np.arange(own.n_vertices) if len(reference) == 1 else own.graph_index for own in (graphs, reference)
        )
        self.size = reference.n_vertices - self._own_counts(np.zeros(graphs.n_vertices, np.int64))
        self._nearest = int(np.clip(reference.n_vertices // _SHARE, 1, _NEAREST))
        # A graph's many vertices on one unit count as one, where there are graphs enough.
        self._most_a_graph = math.ceil(_SHARE * self._nearest / (int(self._reference_groups[-1]) + 1))

    def counts(self, own: Int[np.ndarray, " V"], of_reference: Int[np.ndarray, " R"]) -> Int[np.ndarray, " V"]:
        """How many of the others share each vertex's key. Keys are whole numbers from 0."""
        keys, totals = np.unique(of_reference, return_counts=True)
        places = np.minimum(np.searchsorted(keys, own), len(keys) - 1)
        return np.maximum(np.where(keys[places] == own, totals[places], 0) - self._own_counts(own), 0)

    def gaps(
        self, vectors: Float[np.ndarray, "N K"], units: Int[np.ndarray, " V"], of_reference: Int[np.ndarray, " R"]
    ) -> Float[np.ndarray, " V"]:
        """The mean squared distance from each vertex's unit to the units of the nearest others.

        It is 0 where the unit itself has that many, so the search covers only the few hits of seldom used units.

        Args:
            vectors: (N, K) of the units, weighted and centred.
            units, of_reference: the int64 winners of the vertices, and of the reference's.
        """
        n_units = len(vectors)
        votes = self._votes(self._reference_groups, of_reference, n_units).sum(axis=0)
        # Row 0 is empty, for all the graphs that the reference does not hold.
        groups = np.where(self.is_held, self._groups + 1, 0)
        own = self._votes(groups[self.is_held], units[self.is_held], n_units)
        cases, case_of = np.unique(units * own.shape[0] + groups, return_inverse=True)
        case_units, case_groups = np.divmod(cases, own.shape[0])
        is_lonely = votes[case_units] - own[case_groups, case_units] < self._nearest
        lonely, used, gaps = np.flatnonzero(is_lonely), np.flatnonzero(votes), np.zeros(len(cases))
        targets, own, step = vectors[used], own[:, used], max(_CELLS_A_PASS // len(used), 1)
        for start in range(0, len(lonely), step):
            part = lonely[start : start + step]
            sources, source_of = np.unique(case_units[part], return_inverse=True)
            squares = _squared_distances(vectors[sources], targets)[source_of]
            gaps[part] = _mean_of_nearest(squares, votes[used] - own[case_groups[part]].toarray(), self._nearest)
        return gaps[case_of]

    def _own_counts(self, keys: np.ndarray) -> np.ndarray:
        """(V,) the vertices with this key that each vertex's own graph has in the reference."""
        cells = self._groups * (int(keys.max()) + 1) + keys
        _, cell_of, counts = np.unique(cells, return_inverse=True, return_counts=True)
        return np.where(self.is_held, counts[cell_of], 0)

    def _votes(self, groups: np.ndarray, units: np.ndarray, n_units: int) -> csr_array:
        """(groups, N) the hits that count towards the nearest."""
        hits = csr_array((np.ones(len(units), np.int32), (groups, units)), (groups.max(initial=0) + 1, n_units))
        hits.data = np.minimum(hits.data, self._most_a_graph)
        return hits


def spacing(vectors: Float[np.ndarray, "N K"], units: Int[np.ndarray, " V"]) -> float:
    """The squared distance from a typical one of these winners to the nearest other; 0 if there is none."""
    used, sample = np.unique(units), np.quantile(units, np.linspace(0, 1, _SAMPLE), method="lower")
    if len(used) == 1:
        return 0.0
    return float(np.median(np.partition(_squared_distances(vectors[sample], vectors[used]), 1, axis=1)[:, 1]))


def _prints(graphs: Graphs) -> np.ndarray:
    below = fingerprints.of_substructures(graphs, fingerprints.of_labels(graphs), STEPS_ON_CYCLES)
    return fingerprints.of_graphs(graphs, below)


def _squared_distances(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """float64 has the digits to spare for this expansion of float32 vectors about their middle."""
    lengths = np.einsum("ik,ik->i", sources, sources)[:, None] + np.einsum("ik,ik->i", targets, targets)
    return np.maximum(lengths - 2 * sources @ targets.T, 0)


def _mean_of_nearest(squares: np.ndarray, votes: np.ndarray, count: int) -> np.ndarray:
    """(n,) over each row's `count` nearest votes, or all that it has. Both arrays are (n, units)."""
    width = min(count, squares.shape[1])
    near = np.argpartition(np.where(votes > 0, squares, np.inf), width - 1, axis=1)[:, :width]
    near = np.take_along_axis(near, np.take_along_axis(squares, near, 1).argsort(axis=1), 1)
    reached = np.minimum(np.maximum(np.take_along_axis(votes, near, 1), 0).cumsum(axis=1), count)
    taken = np.diff(reached, axis=1, prepend=0)
    return (taken * np.take_along_axis(squares, near, 1)).sum(axis=1) / np.maximum(reached[:, -1], 1)
