"""Any number of neighbours, in no order, as one vector: a sum of smooth bumps over the map."""

import numpy as np
import scipy.sparse

from ..._inputs.lattice import Lattice


def pool(
    winners: np.ndarray, readers: np.ndarray, neighbours: np.ndarray, lattice: Lattice, anchors: int
) -> np.ndarray:
    """(V, A) for each vertex, the sum over its edges e (`readers[e]`) of a bump at the winner of `neighbours[e]`."""
    # Counting the units first makes the sum run in the units' order, so it does not depend on how the
    # vertices are numbered, even in its rounding.
    counts = scipy.sparse.csr_array(
        (np.ones(len(readers), np.float32), (readers, winners[neighbours])), shape=(len(winners), lattice.n_units)
    )
    counts.sum_duplicates()
    return counts @ _bumps(lattice, anchors)


def _bumps(lattice: Lattice, anchors: int) -> np.ndarray:
    """(N, A) a Gaussian around each unit, sampled on an even grid of anchors, with their spacing as its σ."""
    factors = []
    for axis, side in zip(lattice.positions.T, (lattice.width, lattice.height), strict=True):
        count = min(anchors, side)
        in_spacings = (axis - axis.min()) / (np.ptp(axis) or 1) * (count - 1)
        factors.append(np.exp(-0.5 * (in_spacings[:, None] - np.arange(count)) ** 2))
    return np.einsum("nx,ny->nyx", *factors).reshape(lattice.n_units, -1).astype(np.float32)
