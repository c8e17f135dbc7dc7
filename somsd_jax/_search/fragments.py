"""The fragments of indexed graphs that are like the one around a given vertex."""

from collections import Counter

import numpy as np
from jaxtyping import Float, Int

from .._data.topology import steps_from
from .mapped import Mapped

_SHORTLIST = 300
"""The distinct fragments that get an exact score, unless more are asked for."""


class Fragments:
    """A fragment is what lies within some steps of a vertex. Its score is the min-max kernel of two fragments' hits.

    Level l of a pooled stack sees l steps, so a vertex counts on the levels that do not see beyond the fragment.
    """

    def __init__(self, data: Mapped, steps: int) -> None:
        self._data, self._steps = data, steps
        self._prints = data.equivalent.of_parts(steps)
        _, self._examples, self._kinds = np.unique(self._prints, return_index=True, return_inverse=True)

    def scores(self, query: Mapped, row: int, count: int) -> tuple[Int[np.ndarray, " n"], Float[np.ndarray, " n"]]:
        """The rows of the vertices whose fragments made a shortlist of at least `count`, and their scores."""
        data, wanted = self._data, self._hits(query, row)
        is_same = self._prints[self._examples] == query.equivalent.of_parts(self._steps)[row]
        ranked = np.lexsort((self._examples, -self._estimates(query, row, wanted)[self._examples], ~is_same))
        scores = np.full(len(self._examples), -1.0)
        for kind in ranked[: max(count, _SHORTLIST)].tolist():
            own = self._hits(data, int(self._examples[kind]))
            scores[kind] = (own & wanted).total() / (own | wanted).total()
        rows = np.flatnonzero(scores[self._kinds] >= 0)
        return rows, scores[self._kinds[rows]]

    def _hits(self, mapped: Mapped, row: int) -> Counter[tuple[int, int]]:
        distances = steps_from(mapped.edge_offsets, mapped.graphs.edges.child, row, self._steps)
        return Counter(
            (level, unit)
            for vertex, distance in distances.items()
            for level, unit in enumerate(mapped.winners[: self._steps - distance + 1, vertex].tolist())
        )

    def _estimates(self, query: Mapped, row: int, wanted: Counter[tuple[int, int]]) -> np.ndarray:
        """(V,) the levels on which a vertex has the centre's unit, and the share of its neighbours' that it has too."""
        winners, graphs = self._data.winners[: self._steps + 1], self._data.graphs
        same = (winners == query.winners[: len(winners), [row]]).sum(axis=0)
        wanted_units = [[unit for own, unit in wanted if own == level] for level in range(len(winners))]
        known = np.mean(list(map(np.isin, winners, wanted_units)), axis=0)
        around = np.bincount(graphs.edges.parent, known[graphs.edges.child], graphs.n_vertices)
        return same + around / np.maximum(graphs.out_degrees, max(query.graphs.out_degrees[row], 1))
