"""Which graphs, and which vertices, are copies of each other and so are one observation."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from .._base.arrays import pair_numbers
from .._data import fingerprints
from .._data.graphs import Graphs

_STEPS = 12
"""How far the vertices of a graph with cycles look, to tell it from others."""
_COMMON, _MOST_CASES = 5, 4


class Repeats(NamedTuple):
    """Of G graphs. Copies have the same labels and edges, whatever their ids, their outcomes and the order of rows.

    Attributes:
        kinds: (G,) numbers that agree among copies.
        rare_kinds: (G,) the same, but each copy of a common graph, which will come again, has a number of its own.
        are_cases: whether a few common graphs are all the cases that there are. Each that occurs is then an
            observation, and `kinds` are the `rare_kinds`.
    """

    kinds: Int[np.ndarray, " G"]
    rare_kinds: Int[np.ndarray, " G"]
    are_cases: bool

    @classmethod
    def of(cls, graphs: Graphs) -> "Repeats":
        below = fingerprints.of_substructures(graphs, fingerprints.of_labels(graphs), _STEPS)
        prints = fingerprints.of_graphs(graphs, below)
        _, kinds, counts = np.unique(prints, return_inverse=True, return_counts=True)
        rare_kinds = np.where(counts[kinds] < _COMMON, kinds, len(counts) + np.arange(len(graphs)))
        are_cases = len(counts) <= _MOST_CASES and np.median(counts) >= _COMMON
        return cls(rare_kinds if are_cases else kinds, rare_kinds, bool(are_cases))


def counterparts(graphs: Graphs, kinds: Int[np.ndarray, " G"]) -> Int[np.ndarray, " V"]:
    """Numbers that agree among the vertices that have one place in graphs of one kind."""
    places = np.arange(graphs.n_vertices)
    is_copied = np.bincount(kinds)[kinds] > 1
    if is_copied.any():
        copied = graphs[is_copied]
        prints = fingerprints.refined(copied, fingerprints.of_labels(copied))
        places[is_copied[graphs.graph_index]] = np.unique(prints, return_inverse=True)[1]
    return pair_numbers(kinds[graphs.graph_index], places)
