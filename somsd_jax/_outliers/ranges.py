"""How far the numbers of a label lie outside their usual ranges.

One gross value inflates the deviation that scales and weights its column, and the map then sees no milder one there.
"""

import numpy as np

from .._data.graphs import Graphs

_MOST_LEFT_OUT, _ONE_IN = 10, 30
"""At each end of a column, for its usual range."""
_DEVIATIONS = 4
"""About so many make up that range."""


class Excesses:
    """Of each vertex's most outlying number. Columns that are not scaled one by one share the widest range.

    Attributes:
        sizes: (V,) how far it lies outside its range in the reference, in deviations; 0 inside.
    """

    def __init__(self, graphs: Graphs, reference: Graphs, is_scaled: bool) -> None:
        self.sizes, self._columns = np.zeros(graphs.n_vertices), np.zeros(graphs.n_vertices, np.int32)
        self._graphs, self._ranges = graphs, list(map(_usual_range, reference.labels.T))
        widest = max((high - low for low, high in self._ranges if low < high), default=0)
        for column, (low, high) in enumerate(self._ranges):
            width = high - low if is_scaled else widest
            values = graphs.labels[:, column]
            if width > 0:
                sizes = _DEVIATIONS * np.maximum(values - high, low - values) / width
                is_larger = sizes > self.sizes
                self.sizes[is_larger], self._columns[is_larger] = sizes[is_larger], column

    def reason(self, row: int) -> str:
        column, names = int(self._columns[row]), self._graphs.label_names
        numbers = self._graphs.labels[row, column], *self._ranges[column]
        # Timestamps differ only in their last digits.
        digits = next(n for n in range(4, 18) if len({f"{number:.{n}g}" for number in numbers}) == len(set(numbers)))
        value, low, high = (f"{number:.{digits}g}" for number in numbers)
        return f"{names[column] if names else f'label {column}'} is {value}, outside the usual {low} to {high}"


def _usual_range(values: np.ndarray) -> tuple[float, float]:
    values = np.sort(values[~np.isnan(values)])
    left_out = int(np.clip(len(values) // _ONE_IN, 1, _MOST_LEFT_OUT))
    return (values[left_out], values[-1 - left_out]) if len(values) > 2 * left_out else (np.nan, np.nan)
