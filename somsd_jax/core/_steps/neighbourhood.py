"""The neighbourhood function h(i, r), around one winner or over all of them."""

from collections.abc import Callable
from typing import Any, Literal

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int

from ..._base.errors import check_choice
from ..._inputs.lattice import Lattice, column_and_height, has_own_distance, squared_gap
from .checks import check_shape

NAMES = "gaussian", "bubble"

Neighbourhood = Literal["gaussian", "bubble"] | Callable[[Any, Any], Any]
"""A name, or a function from squared distances on the lattice, of any shape, and the radius σ to h."""


def check_neighbourhood(neighbourhood: Any) -> None:
    if not callable(neighbourhood):
        check_choice("the neighbourhood", neighbourhood, NAMES)


def kernel(squared_distance: Array, radius: ArrayLike, neighbourhood: Any) -> Array:
    """exp(−d²/2σ²), 1 where d ≤ σ, or the user's function."""
    check_neighbourhood(neighbourhood)
    radius = jnp.asarray(radius, jnp.float32)
    if callable(neighbourhood):
        h = neighbourhood(squared_distance, radius)
        check_shape("the neighbourhood's result", h, squared_distance.shape, ", that of the squared distances")
        return jnp.asarray(h, jnp.float32)
    if neighbourhood == "bubble":
        # The margin lets a rounded radius, such as √3, reach the units at that distance.
        return (squared_distance <= radius**2 * (1 + 1e-6)).astype(jnp.float32)
    return jnp.exp(squared_distance * (-0.5 / jnp.maximum(radius**2, 1e-12)))


def around(
    lattice: Lattice, size: int, winner: Int[Array, ""], radius: ArrayLike, neighbourhood: Any
) -> Float[Array, " size"]:
    """h(i, winner) for the first `size` unit indices, which may run past the lattice into padding."""
    units = np.minimum(np.arange(size), lattice.n_units - 1)
    if has_own_distance(lattice):
        squares = lattice.squared_distance(jnp.asarray(units), jnp.full(size, winner))
        check_shape("the lattice's squared distances", squares, (size,), ", that of the units")
    else:
        x, y = (jnp.asarray(axis, jnp.float32) for axis in column_and_height(lattice, units))
        squares = squared_gap(lattice, (x, y), (x[winner], y[winner]))
    return kernel(jnp.asarray(squares, jnp.float32), radius, neighbourhood)


def smooth(lattice: Lattice, values: Float[Array, "N k"], radius: ArrayLike, neighbourhood: Any) -> Float[Array, "N k"]:
    """Σ_r h(i, r)·values[r] for every unit i, without the N × N matrix."""
    if neighbourhood != "gaussian" or has_own_distance(lattice):

        def one_unit(unit: Array) -> Array:
            h = around(lattice, lattice.n_units, unit, radius, neighbourhood)
            return jnp.dot(h, values, precision="highest")

        return lax.map(one_unit, jnp.arange(lattice.n_units), batch_size=64)

    return _smooth_by_axis(lattice, values, radius)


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
    along_x, along_y = (kernel(jnp.asarray(squares, jnp.float32), radius, "gaussian") for squares in gaps)
    meshes = by_column.reshape(-1, n_meshes, height, values.shape[1])
    # From the mesh p to the mesh q: first from the column x to a, and then from the row y to b.
    across = jnp.einsum("qapx,xpyk->qpyak", along_x, meshes, precision="highest")
    smoothed = jnp.einsum("qbpy,qpyak->baqk", along_y, across, precision="highest")
    return smoothed.reshape(height, -1, values.shape[1])[:, :width].reshape(values.shape)
