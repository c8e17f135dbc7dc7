"""e and E: how alike in structure the vertices of a unit are. The shapes are numbered once, on the host."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._base.arrays import identify_runs
from ..._base.errors import InputError
from ..._base.tracing import as_number, as_real, count_by, in_namespace, max_by, number_pairs
from ..._data.graphs import Graphs
from ..._data.siblings import in_some_order
from ..._data.topology import identify_substructures
from .index import Index, means_of


def purity(shapes: Any, winners: Any, n_units: int) -> Index:
    """The largest share of a unit's vertices that have one shape, averaged over the units in use."""
    shapes, winners = in_namespace((shapes, winners))
    pairs, n_pairs = number_pairs(winners, n_units, shapes, len(shapes))
    hits = count_by(winners, n_units)
    shares = means_of(as_real(max_by(winners, count_by(pairs, n_pairs)[pairs], n_units)), hits)
    return Index(as_number(shares.sum() / as_real(hits > 0).sum()), shares, hits)


def usage(winners: Any, n_units: int) -> Index:
    hits = count_by(winners, n_units)
    return Index(as_number(as_real(hits > 0).mean()), as_real(hits > 0), hits)


def shapes_below(graphs: Graphs, categories: ArrayLike | None = None) -> np.ndarray:
    """(V,) a number under V for each distinct ordered shape. A shared vertex is read once for each link to it."""
    n = graphs.n_vertices
    if categories is not None and np.shape(categories) != (n,):
        raise InputError(f"categories must have one entry for each of the {n} vertices; got {np.shape(categories)}")
    own = np.zeros(n, int) if categories is None else np.unique(np.asarray(categories), return_inverse=True)[1]
    return identify_substructures(own, in_some_order(graphs).edges, graphs.heights)


def shapes_of_graphs(graphs: Graphs, below: np.ndarray) -> np.ndarray:
    """(V,) the same for each vertex's whole graph, whose roots have no order."""
    owners, root_shapes = graphs.graph_index[graphs.roots], below[graphs.roots]
    in_order = root_shapes[np.lexsort((root_shapes, owners))]
    return identify_runs(np.zeros(len(graphs), int), in_order, np.bincount(owners))[graphs.graph_index]
