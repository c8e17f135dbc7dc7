"""The contextual paper's e and E: how alike in structure the vertices of a unit are."""

from numpy.typing import ArrayLike

from .._data.graphs import Graphs
from ..core._internal import Index, as_winners, purity, shapes_below, shapes_of_graphs


def subgraph_purity(graphs: Graphs, winners: ArrayLike, n_units: int, *, categories: ArrayLike | None = None) -> Index:
    """e: the largest share of a unit's vertices with one ordered shape below them, averaged over the units in use.

    Labels are ignored. With `categories`, one number or string for each vertex, those must agree too.
    """
    return purity(shapes_below(graphs, categories), as_winners(winners, graphs.n_vertices, n_units), n_units)


def graph_purity(graphs: Graphs, winners: ArrayLike, n_units: int, *, categories: ArrayLike | None = None) -> Index:
    """E: as `subgraph_purity`, for the shape of each vertex's whole graph, whose roots have no order."""
    shapes = shapes_of_graphs(graphs, shapes_below(graphs, categories))
    return purity(shapes, as_winners(winners, graphs.n_vertices, n_units), n_units)
