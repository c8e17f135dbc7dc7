"""How alike two rows of hits are, and what each column adds to that."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from .._base.arrays import identify_runs

Kernel = Literal["minmax", "linear", "sqrt"]
"""Σ min(a, b) / Σ max(a, b); the product of the counts; and the cosine of their square roots."""

_BLOCK = 256
"""The rows that are made dense at a time."""
_CHUNK = 4096


def similarities(kernel: Kernel, rows: csr_array, others: csr_array) -> Float[np.ndarray, "n m"]:
    """Of each of the n rows with each of the m others, in float32."""
    rows, others = _weighted(kernel, rows), _weighted(kernel, others)
    found = np.empty((rows.shape[0], others.shape[0]), np.float32)
    sizes, other_sizes = rows.sum(axis=1)[:, None], others.sum(axis=1)
    for part in chunks(others.shape[0], _BLOCK):
        # A block fills few of the columns, and without the others it stays in the cache.
        filled = np.unique(others[part].indices)
        own, block = rows[:, filled], others[part][:, filled].T.toarray(order="C")
        if kernel == "minmax":
            shared = _sums_of_minima(own, block)
            found[:, part] = shared / np.maximum(sizes + other_sizes[part] - shared, 1e-30)
        else:
            found[:, part] = own @ block
    return found


def column_shares(kernel: Kernel, rows: csr_array, others: csr_array, weights: Float[np.ndarray, "n m"]) -> csr_array:
    """What each cell of `rows` adds to its row's `similarities(...) · weights`."""
    shares, by_column = _weighted(kernel, rows).astype(np.float64), _weighted(kernel, others).tocsc()
    if kernel == "minmax":
        # The kernel is a sum of minima over the union's size, and a + b = min + max gives that size.
        sizes = rows.sum(axis=1)[:, None] + others.sum(axis=1)
        weights = weights * (1 + similarities(kernel, rows, others)) / np.maximum(sizes, 1e-30)
    for row, own in enumerate(weights):
        cells = slice(*shares.indptr[row : row + 2])
        theirs = by_column[:, shares.indices[cells]]
        ours = np.repeat(shares.data[cells], np.diff(theirs.indptr))
        theirs.data = np.minimum(ours, theirs.data) if kernel == "minmax" else ours * theirs.data
        shares.data[cells] = own @ theirs
    return shares


def distinct_rows(rows: csr_array) -> tuple[Int[np.ndarray, " D"], Int[np.ndarray, " n"]]:
    """The first of each kind of row, and the place of each row's kind among those."""
    rows = csr_array(rows, dtype=np.float32).sorted_indices()
    cells = rows.indices.astype(np.int64) << 32 | rows.data.view(np.uint32)
    kinds = identify_runs(np.zeros(rows.shape[0], np.int64), cells, np.diff(rows.indptr))
    _, firsts, groups = np.unique(kinds, return_index=True, return_inverse=True)
    return firsts, groups


def chunks(n: int, size: int = _CHUNK) -> Iterator[slice]:
    """Few enough rows to hold their similarities."""
    return (slice(start, start + size) for start in range(0, n, size))


def _weighted(kernel: Kernel, rows: csr_array) -> csr_array:
    if kernel == "sqrt":
        rows = scipy.sparse.diags_array(1 / np.maximum(rows.sum(axis=1), 1e-30)) @ rows
        rows = rows.sqrt()
    return csr_array(rows, dtype=np.float32).sorted_indices()


def _sums_of_minima(rows: csr_array, block: np.ndarray) -> np.ndarray:
    from .._kernel.minima import sums_of_minima  # Numba is slow to import.

    return sums_of_minima(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data, block)
