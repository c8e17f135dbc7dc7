"""The indices of the two papers that read the graphs and the winners alone."""

import numpy as np
from numpy.typing import ArrayLike

from .._data.graphs import Graphs
from .._inputs.plan import Listing
from ..core._internal import Index, as_winners, purity, variances


def receptive_fields(graphs: Graphs, winners: ArrayLike, n_units: int, j: int) -> list[np.ndarray]:
    """R_i(j) for each unit: the sorted rows of the vertices j + 1 steps below those that it wins, for j ≥ 0."""
    fields = variances.receptive_fields(graphs, as_winners(winners, graphs.n_vertices, n_units), n_units, j)
    fields.sort_indices()
    return np.split(fields.indices.astype(np.int64), fields.indptr[1:-1])


def receptive_variance(graphs: Graphs, winners: ArrayLike, n_units: int, j: int) -> Index:
    """The variance of the labels j + 1 steps below a unit's vertices, averaged over all units, for j ≥ 0.

    These are the paper's σ²(i, j) and C(j); its "varnode" is j = 0. A shared vertex counts once.
    """
    return variances.receptive_variance(Listing(graphs), as_winners(winners, graphs.n_vertices, n_units), n_units, j)


def path_variance(graphs: Graphs, winners: ArrayLike, n_units: int, j: int) -> Index:
    """The variance of the labels at the end of one path from a unit's vertices, for the paths of length j ≥ 1.

    It is averaged over the paths, giving the paper's E_π²(i, j), and then over all units, giving C_π(j). The paper's
    "var0" is j = 1 and "var1" is j = 2.
    """
    return variances.path_variance(Listing(graphs), as_winners(winners, graphs.n_vertices, n_units), n_units, j)


def context_variance(graphs: Graphs, winners: ArrayLike, n_units: int, j: int) -> Index:
    """σ_γ²(i, j), the variance of the labels at the ends of all o^j paths, joined into one vector.

    A vertex with no path of length j has no such vector, and is left out. One with only some of the paths is
    an error; `path_variance` is the index for such data.
    """
    return variances.context_variance(Listing(graphs), as_winners(winners, graphs.n_vertices, n_units), n_units, j)


def subgraph_purity(graphs: Graphs, winners: ArrayLike, n_units: int, *, categories: ArrayLike | None = None) -> Index:
    """e: the largest share of a unit's vertices with one ordered shape below them, averaged over the units in use.

    Labels are ignored. With `categories`, one number or string for each vertex, those must agree too.
    """
    return purity(Listing(graphs, categories).shapes_for("e"), as_winners(winners, graphs.n_vertices, n_units), n_units)


def graph_purity(graphs: Graphs, winners: ArrayLike, n_units: int, *, categories: ArrayLike | None = None) -> Index:
    """E: as `subgraph_purity`, for the shape of each vertex's whole graph, whose roots have no order."""
    return purity(Listing(graphs, categories).shapes_for("E"), as_winners(winners, graphs.n_vertices, n_units), n_units)
