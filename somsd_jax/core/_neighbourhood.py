"""The neighbourhood function h(i, r), around one winner or over all of them."""

from collections.abc import Callable
from typing import Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int

from .._base.errors import check_choice
from .._base.tracing import AnyArray
from .._inputs.lattice import LEAST_WEIGHT, Lattice, column_and_height, has_own_distance, squared_gap
from ._checks import check_shape

NAMES = "gaussian", "bubble"

Neighbourhood = Literal["gaussian", "bubble"] | Callable[[Array, Array], Array]
"""A name, or a function from squared distances on the lattice, of any shape, and the radius σ to h."""


def check_neighbourhood(neighbourhood: Neighbourhood) -> None:
    if not callable(neighbourhood):
        check_choice("the neighbourhood", neighbourhood, NAMES)


def strength_at(
    squared_distance: Float[Array, "..."], radius: ArrayLike, neighbourhood: Neighbourhood
) -> Float[Array, "..."]:
    """exp(−d²/2σ²), 1 where d ≤ σ, or the user's function."""
    check_neighbourhood(neighbourhood)
    radius = jnp.asarray(radius, squared_distance.dtype)
    if callable(neighbourhood):
        h = neighbourhood(squared_distance, radius)
        check_shape("the neighbourhood's result", h, squared_distance.shape, ", that of the squared distances")
        return jnp.asarray(h, radius.dtype)
    if neighbourhood == "bubble":
        # The margin lets a rounded radius, such as √3, reach the units at that distance.
        return (squared_distance <= radius**2 * (1 + 1e-6)).astype(radius.dtype)
    return jnp.exp(squared_distance * (-0.5 / jnp.maximum(radius**2, 1e-12)))


def around(
    lattice: Lattice, winner: Int[ArrayLike, ""], radius: Float[Array, ""], neighbourhood: Neighbourhood, size: int = 0
) -> Float[Array, " N"]:
    """h(i, winner) in the radius's precision. With a greater `size`, the last unit is repeated as padding."""
    units = np.minimum(np.arange(max(size, lattice.n_units)), lattice.n_units - 1)
    if has_own_distance(lattice):
        squares = lattice.squared_distance(jnp.asarray(units), jnp.full(len(units), winner))
        check_shape("the lattice's squared distances", squares, units.shape, ", that of the units")
    else:
        x, y = (jnp.asarray(axis, radius.dtype) for axis in column_and_height(lattice, units))
        squares = squared_gap(lattice, (x, y), (x[winner], y[winner]))
    return strength_at(jnp.asarray(squares, radius.dtype), radius, neighbourhood)


def smooth(
    lattice: Lattice,
    sums: Float[Array, "N K"],
    hits: Float[Array, "N 1"],
    radius: ArrayLike,
    neighbourhood: Neighbourhood,
) -> tuple[Float[Array, "N K"], Float[Array, "N 1"]]:
    """Σ_r h(i, r)·sums[r] and Σ_r h(i, r)·hits[r] for every unit i, without the N × N matrix."""
    both, radius = jnp.hstack([sums, hits]), jnp.asarray(radius, sums.dtype)

    def of_unit(unit: Array) -> Array:
        return jnp.dot(around(lattice, unit, radius, neighbourhood), both, precision="highest")

    if is_separable(lattice, neighbourhood):
        smoothed = _smooth_by_axis(lattice, both, radius)
    else:
        smoothed = lax.map(of_unit, jnp.arange(lattice.n_units), batch_size=64)
    return smoothed[:, :-1], smoothed[:, -1:]


def gaussian_means(
    lattice: Lattice, values: Float[AnyArray, "N K"], hits: Float[AnyArray, " N"], radius: float, kept: AnyArray
) -> Float[AnyArray, "N K"]:
    """Around each unit, the mean of the values by their hits. NumPy's arrays go to the kernel."""
    if not isinstance(values, np.ndarray):
        return means_or(*smooth(lattice, hits[:, None] * values, hits[:, None], radius, "gaussian"), kept)
    from .._kernel.batch.smoothing import smoothed, with_room  # Numba is slow to import.

    given = with_room(*values.shape)
    given[:, : values.shape[1]] = values
    means, has_weight = smoothed(lattice, given, hits, radius)
    return np.where(has_weight[:, None], means[:, : values.shape[1]], kept)


def is_separable(lattice: Lattice, neighbourhood: Neighbourhood) -> bool:
    return neighbourhood == "gaussian" and not has_own_distance(lattice)


def _smooth_by_axis(lattice: Lattice, values: Float[Array, "N k"], radius: ArrayLike) -> Float[Array, "N k"]:
    """A Gaussian is separable on a rectangular mesh. A hexagonal lattice is two: its even and its odd columns."""
    n_meshes, width, height = 2 if lattice.topology == "hexagonal" else 1, lattice.width, lattice.height
    by_column = jnp.pad(values.reshape(height, width, -1).swapaxes(0, 1), ((0, -width % n_meshes), (0, 0), (0, 0)))
    xs = np.arange(len(by_column), dtype=float).reshape(-1, n_meshes).T
    ys = np.stack([column_and_height(lattice, np.arange(height) * width)[1] - mesh / 2 for mesh in range(n_meshes)])
    gaps = (
        squared_gap(lattice, (xs[..., None, None], 0), (xs, 0)),
        squared_gap(lattice, (0, ys[..., None, None]), (0, ys)),
    )
    along_x, along_y = (strength_at(jnp.asarray(squares, values.dtype), radius, "gaussian") for squares in gaps)
    meshes = by_column.reshape(-1, n_meshes, height, values.shape[1])
    # From the mesh p to the mesh q: first from the column x to a, and then from the row y to b.
    across = jnp.einsum("qapx,xpyk->qpyak", along_x, meshes, precision="highest")
    smoothed = jnp.einsum("qbpy,qpyak->baqk", along_y, across, precision="highest")
    return smoothed.reshape(height, -1, values.shape[1])[:, :width].reshape(values.shape)


def means_or(
    sums: Float[Array, "N K"], hits: Float[Array, "N 1"], kept: Float[Array, "#N K"], origin: ArrayLike = 0.0
) -> Float[Array, "N K"]:
    """sums / hits, counted from `origin`. A unit with no weight is `kept`."""
    has_weight = ~(hits <= LEAST_WEIGHT)  # A NaN from a user's neighbourhood must show.
    return jnp.where(has_weight, _ratio(sums, jnp.where(has_weight, hits, 1)) + origin, kept)


@jax.custom_jvp
def _ratio(sums: Array, weight: Array) -> Array:
    return sums / weight


@_ratio.defjvp
def _ratio_jvp(primals: tuple[Array, Array], tangents: tuple[Array, Array]) -> tuple[Array, Array]:
    """The usual rule squares the weight, which underflows far from every hit."""
    means = _ratio(*primals)
    return means, (tangents[0] - means * tangents[1]) / primals[1]
