"""The contextual paper's e and E: how alike in structure the vertices of a unit are."""

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import identify_runs
from .._base.errors import InputError
from .._data.graphs import Graphs
from .._data.topology import identify_substructures
from ._result import Index, as_winners


def subgraph_purity(graphs: Graphs, winners: ArrayLike, n_units: int, *, categories: ArrayLike | None = None) -> Index:
    """e: the largest share of a unit's vertices with one ordered shape below them, averaged over the units in use.

    Labels are ignored. With `categories`, one number or string for each vertex, those must agree too.
    """
    return _purity(as_winners(winners, graphs.n_vertices, n_units), _shapes(graphs, categories), n_units)


def graph_purity(graphs: Graphs, winners: ArrayLike, n_units: int, *, categories: ArrayLike | None = None) -> Index:
    """E: as `subgraph_purity`, for the shape of each vertex's whole graph, whose roots have no order."""
    owners, root_shapes = graphs.graph_index[graphs.roots], _shapes(graphs, categories)[graphs.roots]
    in_order = root_shapes[np.lexsort((root_shapes, owners))]
    shapes = identify_runs(np.zeros(len(graphs), int), in_order, np.bincount(owners))
    return _purity(as_winners(winners, graphs.n_vertices, n_units), shapes[graphs.graph_index], n_units)


def _purity(winners: np.ndarray, kinds: np.ndarray, n_units: int) -> Index:
    pairs, sizes = np.unique(kinds * n_units + winners, return_counts=True)
    largest = np.zeros(n_units, np.int64)
    np.maximum.at(largest, pairs % n_units, sizes)
    hits = np.bincount(winners, minlength=n_units)
    shares = largest / np.maximum(hits, 1)
    return Index(float(shares[hits > 0].mean()), shares, hits)


def _shapes(graphs: Graphs, categories: ArrayLike | None) -> np.ndarray:
    """(V,) a number for each distinct ordered shape. A shared vertex is read once for each link to it."""
    n = graphs.n_vertices
    if categories is not None and np.shape(categories) != (n,):
        raise InputError(f"categories must have one entry for each of the {n} vertices; got {np.shape(categories)}")
    own = np.zeros(n, int) if categories is None else np.unique(np.asarray(categories), return_inverse=True)[1]
    return identify_substructures(own, graphs.edges, graphs.heights)
