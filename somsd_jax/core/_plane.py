"""The labels' principal plane, on which a map may start: unit (u, v) at mean + u·√λ₁·e₁ + v·√λ₂·e₂."""

import numpy as np
import scipy.sparse
from jaxtyping import Float

from .._base.team import processes
from .._base.tracing import AnyArray, fenced
from .._inputs.labelling import Coded
from .._inputs.lattice import Lattice, MatrixLattice, places_of


def principal_plane(coded: Coded, masses: Float[np.ndarray, " V"] | None) -> Float[np.ndarray, "3 p"]:
    """The mean, √λ₁·e₁ and √λ₂·e₂. This runs on the host."""
    mean, covariance = _moments(coded, np.ones(len(coded.numbers)) if masses is None else masses)
    variances, directions = np.linalg.eigh(covariance)
    plane = np.zeros((3, len(mean)), np.float32)
    plane[0] = mean
    for row, variance, direction in zip((1, 2), variances[::-1], directions.T[::-1], strict=False):
        # LAPACK's sign is arbitrary, and the map must not depend on it.
        sign = np.sign(direction[np.abs(direction).round(9).argmax()])
        plane[row] = sign * np.sqrt(max(variance, 0)) * direction
    return plane


def labels_on(plane: Float[AnyArray, "3 p"], lattice: Lattice) -> Float[AnyArray, "N p"]:
    """For u and v evenly spaced in [−1, 1], with u along the longer side."""
    y, x = np.divmod(np.arange(lattice.n_units), lattice.width)
    if isinstance(lattice, MatrixLattice):
        x, y = places_of(lattice).T
    longer_first = (x, y) if x.max() >= y.max() else (y, x)
    u, v = (((2 * axis - axis.max()) / (axis.max() or 1)).astype(np.float32)[:, None] for axis in longer_first)
    return plane[:1] + fenced(u * plane[1:2]) + fenced(v * plane[2:])


def _moments(coded: Coded, masses: np.ndarray) -> tuple[Float[np.ndarray, " p"], Float[np.ndarray, "p p"]]:
    shares = masses / processes().total(masses.sum())
    centre = processes().total(shares @ coded.numbers)
    labels = coded.numbers - centre
    if coded.sizes:
        columns = zip(coded.entries.T, coded.sizes, strict=True)
        one_hot = [scipy.sparse.eye_array(size, format="csr")[entries] for entries, size in columns]
        labels = scipy.sparse.hstack([scipy.sparse.csr_array(labels), *one_hot], format="csr")
    mean = processes().total(shares @ labels)
    products = labels.T @ (labels * shares[:, None])
    covariance = processes().total(products.toarray() if coded.sizes else products) - np.outer(mean, mean)
    mean[: len(centre)] += centre
    return mean, covariance
