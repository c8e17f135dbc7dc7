"""What a matrix of distances between units says of their neighbours and of their places in the plane."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jaxtyping import Float, Int
from numpy.typing import ArrayLike

from .._base.conversion import as_numbers
from .._base.errors import InputError

_MOST_UNITS = 6000
_POWER_STEPS = 30
_SHORTEST, _LONGEST = 1e-4, 1e9
"""Between these, float32 holds a Gaussian of any default radius."""


def checked_distances(distances: ArrayLike) -> Float[np.ndarray, "N N"]:
    """A float32 copy that cannot change."""
    matrix = as_numbers("the distances", distances)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not 1 <= len(matrix) <= _MOST_UNITS:
        raise InputError(f"the distances must have the shape (N, N), for up to {_MOST_UNITS} units; got {matrix.shape}")
    is_diagonal = np.eye(len(matrix), dtype=bool)
    is_in_range = (matrix >= _SHORTEST) & (matrix <= _LONGEST)
    _refuse_first(matrix, ~is_diagonal & ~is_in_range, f"from {_SHORTEST:g} to {_LONGEST:g} between two units")
    _refuse_first(matrix, is_diagonal & ~(np.abs(matrix) < _SHORTEST), "0 from a unit to itself")
    _refuse_first(matrix, ~np.isclose(matrix, matrix.T, atol=0), "the same in both directions")
    return _frozen(np.where(is_diagonal, 0, (matrix + matrix.T) / 2))


def checked_positions(positions: ArrayLike, n_units: int) -> Float[np.ndarray, "N 2"]:
    points = as_numbers("the positions", positions)
    if points.shape != (n_units, 2) or not (np.abs(points) <= _LONGEST).all():
        raise InputError(f"the positions must be finite, of the shape ({n_units}, 2); got the shape {points.shape}")
    if len(np.unique(points.astype(np.float32), axis=0)) < n_units:
        raise InputError("two units have one position, so neither a parent nor a picture could tell them apart")
    return _frozen(points)


def lay_out(distances: Float[np.ndarray, "N N"]) -> Float[np.ndarray, "N 2"]:
    """Classical scaling, and then some steps of stress, which part the units that it puts on one spot."""
    from sklearn.manifold import smacof  # Slow to import.

    n_units = len(distances)
    if n_units < 3:
        return _frozen(np.column_stack([distances[0], np.zeros(n_units)]))
    squares = (distances / np.float64(distances.max())) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    # A ring's axes have equal variance, and LAPACK would turn them as rounding has it. A fixed start does not.
    draws = np.random.default_rng(0).normal(size=(n_units, 2))
    axes = draws
    for _ in range(_POWER_STEPS):
        axes, stretches = np.linalg.qr(centred @ axes / -2 + 1e-6 * draws)
        axes *= np.sign(stretches.diagonal())
    start = axes * np.sqrt(np.abs(stretches.diagonal())) + 1e-4 * draws
    points = smacof(np.sqrt(squares), init=start, n_init=1, max_iter=50, eps=1e-6, normalized_stress=False)[0]
    return _frozen(points * distances.max())


def spacing_in_plane(points: Float[np.ndarray, "N 2"]) -> float:
    """The usual distance from a point to the nearest other."""
    from scipy.spatial import KDTree

    return float(np.median(KDTree(points).query(points, k=2)[0][:, 1])) if len(points) > 1 else 1.0


def unobstructed_pairs(
    nearest: Int[np.ndarray, "N k"], squares: Float[np.ndarray, "N k"], squared_distance: Callable[[Any, Any], Any]
) -> tuple[np.ndarray, np.ndarray]:
    """Gabriel's neighbours, both ways round: no third unit lies in the ball that has two of them as its poles.

    On a regular grid those are the nearest units, at any scale. `nearest` has each unit's candidates, and `squares`
    the squared distances to them.
    """
    with jax.ensure_compile_time_eval():
        between = np.asarray(squared_distance(*np.broadcast_arrays(nearest[:, :, None], nearest[:, None, :])))
    is_inside = squares[:, None, :] + between <= squares[:, :, None] * (1 + 1e-5)
    is_third = ~np.eye(nearest.shape[1], dtype=bool)
    units, places = np.nonzero(~(is_inside & is_third).any(axis=2) & np.isfinite(squares))
    pairs = np.column_stack([units, nearest[units, places]])
    second, first = np.unique(np.vstack([pairs, pairs[:, ::-1]]), axis=0).T.astype(np.int32)
    return first, second


def _refuse_first(matrix: np.ndarray, is_wrong: np.ndarray, rule: str) -> None:
    if is_wrong.any():
        a, b = np.argwhere(is_wrong)[0]
        raise InputError(f"a distance must be {rule}; that from unit {a} to unit {b} is {matrix[a, b]:g}")


def _frozen(array: np.ndarray) -> np.ndarray:
    own = np.array(array, np.float32)
    own.flags.writeable = False
    return own
