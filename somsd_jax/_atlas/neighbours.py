"""The nearest landmarks by the min-max kernel, a block of graphs at a time, so that the memory stays bounded."""

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from .._kernel.compiling import entry
from .._kernel.minima import sums_of_minima

_BLOCK = 128


def nearest(landmarks: csr_array, counts: csr_array, k: int) -> tuple[Int[np.ndarray, "n k"], Float[np.ndarray, "n k"]]:
    """For each row of `counts` its best landmarks, the earlier of equals first, and the kernel.

    The sums are of whole numbers, and so exact: no row's result depends on another row.
    """
    used, columns = np.unique(landmarks.indices, return_inverse=True)
    cells = landmarks.indptr.astype(np.int64), columns.astype(np.int32), landmarks.data
    sizes, own_sizes, counts, found = landmarks.sum(axis=1), counts.sum(axis=1), counts[:, used], []
    for block in (slice(start, start + _BLOCK) for start in range(0, counts.shape[0], _BLOCK)):
        shared = sums_of_minima(*cells, counts[block].T.toarray(order="C"))
        found.append(_best(shared, sizes, own_sizes[block], int(k)))
    return np.vstack([places for places, _ in found]), np.vstack([values for _, values in found])


@entry
def _best(shared: np.ndarray, sizes: np.ndarray, own_sizes: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """(b, k) twice, for each column of the sums of minima, (m, b). An insertion sort that few values reach."""
    width = shared.shape[1]
    places, best = np.empty((width, k), np.int32), np.empty((width, k), np.float32)
    lowest, values = np.empty(width, np.float32), np.empty(width, np.float32)
    for row in range(len(shared)):
        for column in range(width):
            values[column] = shared[row, column] / (sizes[row] + own_sizes[column] - shared[row, column])
        for column in range(width):
            value = values[column]
            if row < k or value > lowest[column]:
                rank = min(row, k - 1)
                while rank and best[column, rank - 1] < value:
                    best[column, rank], places[column, rank] = best[column, rank - 1], places[column, rank - 1]
                    rank -= 1
                best[column, rank], places[column, rank] = value, row
                lowest[column] = best[column, min(row, k - 1)]
    return places, best
