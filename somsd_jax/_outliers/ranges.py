"""The usual range of a column of numbers, and how far a number lies outside it."""

import numpy as np
from jaxtyping import Float

from .._data.graphs import Graphs

_MOST_LEFT_OUT, _ONE_IN = 10, 30
"""At each end of a column, for its usual range."""
DEVIATIONS = 4
"""About so many make up that range."""


def usual_range(values: Float[np.ndarray, " n"]) -> tuple[float, float]:
    """NaN if there are too few."""
    values = np.sort(values[~np.isnan(values)])
    left_out = int(np.clip(len(values) // _ONE_IN, 1, _MOST_LEFT_OUT))
    return (values[left_out], values[-1 - left_out]) if len(values) > 2 * left_out else (np.nan, np.nan)


def excesses(graphs: Graphs, reference: Graphs, is_scaled: bool) -> Float[np.ndarray, " V"]:
    """How far each vertex's most outlying number lies outside its range in the reference, in deviations; 0 inside.

    One gross value inflates the deviation that scales and weights its column, and the map then sees no milder one
    there. Columns that are not scaled one by one share the widest range.
    """
    sizes, ranges = np.zeros(graphs.n_vertices), list(map(usual_range, reference.labels.T))
    widest = max((high - low for low, high in ranges if low < high), default=0)
    for values, (low, high) in zip(graphs.labels.T, ranges, strict=True):
        width = high - low if is_scaled else widest
        if width > 0:
            sizes = np.fmax(sizes, DEVIATIONS * np.maximum(values - high, low - values) / width)
    return sizes
