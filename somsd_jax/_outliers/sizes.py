"""What a graph's size alone adds to its highest score: more vertices have more chances of a high one."""

import numpy as np
from jaxtyping import Float

from .._data.graphs import Graphs
from .ranges import usual_range

FEWEST_GRAPHS = 20
"""Fewer do not show which scores are usual for a graph."""
_SAMPLE = 500
_BULK = 0.1, 0.9
"""Sizes beyond these quantiles do not tilt the line, so outliers that share a size cannot explain themselves."""


class SizeTrend:
    """Theil and Sen's line through the reference's highest scores, over the logarithms of its graphs' sizes."""

    def __init__(self, reference: Graphs, highest: Float[np.ndarray, " G"]) -> None:
        sizes = _log_sizes(reference)
        self._middle, self._range, self._slope = np.median(sizes), (0.0, 0.0), 0.0
        if len(reference) < FEWEST_GRAPHS:
            return
        self._range = usual_range(sizes)
        sample = np.lexsort((highest, sizes))[:: -(-len(sizes) // _SAMPLE)]
        sizes, highest = np.clip(sizes[sample], *np.quantile(sizes, _BULK, method="nearest")), highest[sample]
        runs, rises = sizes[:, None] - sizes, highest[:, None] - highest
        if runs.any():
            self._slope = float(np.median(rises[runs > 0] / runs[runs > 0]))

    def allowances(self, graphs: Graphs) -> Float[np.ndarray, " G"]:
        """0 at the median size. A size beyond the usual ones earns no more, since it is odd itself."""
        return self._slope * (np.clip(_log_sizes(graphs), *self._range) - self._middle)


def _log_sizes(graphs: Graphs) -> np.ndarray:
    return np.log(np.diff(graphs.offsets))
