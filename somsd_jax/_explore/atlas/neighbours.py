"""The highest of many similarities, a block at a time, so that the memory stays bounded."""

from collections.abc import Callable

import numpy as np

from ..._kernel.compiling import entry

_BLOCK = 256


def most_similar(similarities: Callable[[slice], np.ndarray], count: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    """(count, k) twice: each query's best candidates, the earlier of equals first, and their similarities.

    `similarities` gives (m, b) for m ≥ k candidates and a slice of b of the `count` queries.
    """
    blocks = (similarities(slice(start, min(start + _BLOCK, count))) for start in range(0, count, _BLOCK))
    places, values = zip(*(_highest(np.ascontiguousarray(block, np.float32), int(k)) for block in blocks), strict=True)
    return np.vstack(places), np.vstack(values)


@entry
def _highest(values: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """(b, k) twice, for each column of (m, b). An insertion sort that few values reach."""
    width = values.shape[1]
    places, best = np.empty((width, k), np.int32), np.empty((width, k), np.float32)
    lowest = np.empty(width, np.float32)
    for row in range(len(values)):
        for column in range(width):
            value = values[row, column]
            if row < k or value > lowest[column]:
                rank = min(row, k - 1)
                while rank and best[column, rank - 1] < value:
                    best[column, rank], places[column, rank] = best[column, rank - 1], places[column, rank - 1]
                    rank -= 1
                best[column, rank], places[column, rank] = value, row
                lowest[column] = best[column, min(row, k - 1)]
    return places, best
