"""The similarity of two sets of vertices, from the units that they land on."""

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int

from .._data.graphs import Graphs
from .._inputs.lattice import Lattice
from .._prediction.embedding import activation_mask

_SPREAD_OF_NUMBERS, _SPREAD_OF_CATEGORIES = 2.0, 1.0
"""Numbers change smoothly across a map, but neighbouring units may hold unrelated categories."""
_CHUNK = 2048
"""Rows whose hits are spread at once; spreading multiplies the entries."""


def spreading_mask(graphs: Graphs, lattice: Lattice, spread: float | None = None) -> scipy.sparse.csr_array:
    """(N, N), by default with the spread that suits the label."""
    usual = _SPREAD_OF_CATEGORIES if graphs.categories.size else _SPREAD_OF_NUMBERS
    return activation_mask(lattice, usual if spread is None else spread)


class Space:
    """The cosine of hit counts that are damped, weighted towards the rare units, and spread over the map.

    Args:
        counts: (G, n) the hits of the indexed graphs on n = L·N units, which say how rare each unit is.
        mask: (N, N) what a hit on one unit adds to each other one of its level.
    """

    def __init__(self, counts: scipy.sparse.csr_array, mask: scipy.sparse.csr_array) -> None:
        holders = np.bincount(counts.indices, minlength=counts.shape[1])
        self._weights = 1 + np.log((1 + counts.shape[0]) / (1 + holders))
        self._mask = scipy.sparse.block_diag([mask] * (counts.shape[1] // mask.shape[0]), "csr", np.float64)

    def vectors(self, counts: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
        """(m, n) scaled to have the length 1 once spread. They are kept unspread, and so as sparse as the counts."""
        vectors = counts.astype(np.float64)
        vectors.data = np.sqrt(vectors.data) * self._weights[vectors.indices]
        chunks = (vectors[start : start + _CHUNK] @ self._mask for start in range(0, vectors.shape[0], _CHUNK))
        lengths = np.concatenate([np.sqrt(np.add.reduceat(chunk.data**2, chunk.indptr[:-1])) for chunk in chunks])
        vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
        return vectors

    def cosines_with(self, vectors: scipy.sparse.csr_array, units: Int[np.ndarray, " hits"]) -> Float[np.ndarray, " m"]:
        """With the hits on these of the n units. For one query, sparse arrays cost more to set up than they save."""
        spread = self._mask @ (np.sqrt(np.bincount(units, minlength=len(self._weights))) * self._weights)
        return np.round(vectors @ (self._mask @ (spread / np.sqrt(np.sum(spread**2)))), 9)

    def cosines(self, vectors: scipy.sparse.csr_array, query: Float[np.ndarray, "n ..."]) -> Float[np.ndarray, "m ..."]:
        """Of m `vectors` with one more, or several. Rounding keeps the order of the sums from deciding a tie."""
        return np.round(vectors @ (self._mask @ (self._mask @ query)), 9)
