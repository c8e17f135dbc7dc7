"""A prediction's reasons, on the graph itself."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_hex
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .._base.conversion import as_numbers
from .._base.errors import InputError
from .._data.graphs import Graphs
from ._graphs import check_one, draw_graph

_COLOURS = LinearSegmentedColormap.from_list("shares", ["#56b4e9", "#ffffff", "#f08a3c"])
"""Light enough to read the labels on."""
_LEAST_LIMIT = 1e-12


def shares(ax: Axes, graph: Graphs, shares: ArrayLike, *, limit: float | None = None) -> Axes:
    """One graph, with each vertex coloured by its share in a prediction, such as those of `Predictor.explain`.

    Orange raises the score, and blue lowers it. The colours end at ± `limit`, by default the largest share.
    """
    check_one(graph)
    values = as_numbers("shares", shares)
    if values.shape != (graph.n_vertices,) or not np.isfinite(values).all():
        raise InputError(f"shares must be {graph.n_vertices} finite numbers, one a vertex; got {values.shape}")
    limit = max(np.abs(values).max() if limit is None else limit, _LEAST_LIMIT)
    scale = ScalarMappable(Normalize(-limit, limit), _COLOURS)
    fills = [to_hex(colour) for colour in scale.to_rgba(values)]
    draw_graph(ax, graph, np.zeros(graph.n_vertices, int), is_panel=False, fills=fills)
    bar = ax.figure.colorbar(scale, ax=ax, location="bottom", shrink=0.5, aspect=30, pad=0.01, ticks=MaxNLocator(4))
    bar.ax.tick_params(labelsize="small")
    bar.set_label("share", fontsize="small")
    return ax
