"""Σ min(a, b) between sparse rows and dense ones, for the min-max kernel."""

import numpy as np

from .compiling import entry, use_wide_vectors


@entry
def sums_of_minima(offsets: np.ndarray, columns: np.ndarray, values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(n, m) for the n rows of a CSR array, and the m columns of `others`, (F, m). No value is negative."""
    use_wide_vectors()
    sums = np.zeros((len(offsets) - 1, others.shape[1]), np.float32)
    for row in range(len(sums)):
        own = sums[row]
        for cell in range(offsets[row], offsets[row + 1]):
            value, theirs = values[cell], others[columns[cell]]
            for other in range(len(own)):
                own[other] += min(value, theirs[other])
    return sums
