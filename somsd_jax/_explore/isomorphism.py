"""Whether two graphs with cycles are one graph, numbered in two ways.

An exact search can take exponential time on symmetric graphs. This one never goes back on a choice, and checks its
answer: a pairing that it returns is right, but it may miss one.
"""

import numpy as np

from .._data import fingerprints
from .._data.graphs import Graphs

_MOST_VERTICES = 1000
_MOST_TRIES = 100


def isomorphism(one: Graphs, other: Graphs) -> np.ndarray | None:
    """(n,) for each row of the first graph, the row of the second that has its label and its edges."""
    if not one.n_vertices == other.n_vertices <= _MOST_VERTICES:
        return None
    ours, theirs = (fingerprints.refined(graph, fingerprints.of_labels(graph)) for graph in (one, other))
    tries = iter(range(_MOST_TRIES))
    while np.array_equal(ordered := np.sort(ours), np.sort(theirs)):
        rows = np.argsort(theirs, kind="stable")[np.argsort(np.argsort(ours, kind="stable"))]
        if _edges(one, rows) == _edges(other, np.arange(len(rows))):
            return rows
        tied = ordered[1:][ordered[1:] == ordered[:-1]]
        if not len(tied):
            return None
        # Single out one of the vertices that look alike, and find one of the other graph's that has the same effect.
        ours = _singled_out(one, ours, int(np.argmax(ours == tied[0])))
        for row, _ in zip(np.flatnonzero(theirs == tied[0]).tolist(), tries, strict=False):
            if np.array_equal(np.sort(candidate := _singled_out(other, theirs, row)), np.sort(ours)):
                theirs = candidate
                break
    return None


def _singled_out(graph: Graphs, prints: np.ndarray, row: int) -> np.ndarray:
    return fingerprints.refined(graph, np.where(np.arange(len(prints)) == row, ~prints, prints))


def _edges(graph: Graphs, rows: np.ndarray) -> list[list[int]]:
    parent, _, child = graph.edges
    return sorted(np.column_stack([rows[parent], fingerprints.of_edges(graph).view(np.int64), rows[child]]).tolist())
