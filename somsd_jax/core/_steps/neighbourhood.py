"""The neighbourhood function h(i, r), around one winner or over all of them."""

from typing import Literal, get_args

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int

from ..._base.errors import check_choice
from ..._inputs.lattice import Lattice

Neighbourhood = Literal["gaussian", "bubble"]


def kernel(squared_distance: Array, radius: ArrayLike, neighbourhood: Neighbourhood) -> Array:
    """exp(−d²/2σ²), or 1 where d ≤ σ."""
    check_choice("the neighbourhood", neighbourhood, get_args(Neighbourhood))
    squared_radius = jnp.asarray(radius, jnp.float32) ** 2
    if neighbourhood == "bubble":
        # The margin lets a rounded radius, such as √3, reach the units at that distance.
        return (squared_distance <= squared_radius * (1 + 1e-6)).astype(jnp.float32)
    return jnp.exp(squared_distance * (-0.5 / jnp.maximum(squared_radius, 1e-12)))


def around(
    lattice: Lattice, size: int, winner: Int[Array, ""], radius: ArrayLike, neighbourhood: Neighbourhood
) -> Float[Array, " size"]:
    """h(i, winner) for the first `size` unit indices, which may run past the lattice into padding."""
    x, y = (jnp.asarray(axis, jnp.float32) for axis in lattice._place(np.arange(size)))
    return kernel(lattice._squared_gap((x, y), (x[winner], y[winner])), radius, neighbourhood)


def smooth(
    lattice: Lattice, values: Float[Array, "N k"], radius: ArrayLike, neighbourhood: Neighbourhood
) -> Float[Array, "N k"]:
    """Σ_r h(i, r)·values[r] for every unit i, without the N × N matrix."""
    if neighbourhood != "gaussian":

        def one_unit(unit: Array) -> Array:
            h = around(lattice, lattice.n_units, unit, radius, neighbourhood)
            return jnp.dot(h, values, precision="highest")

        return lax.map(one_unit, jnp.arange(lattice.n_units), batch_size=64)

    # A Gaussian is separable on a rectangular mesh, and a hexagonal lattice is every other point of one.
    mesh = [np.unique(axis, return_inverse=True) for axis in lattice.positions.T]
    along_x, along_y = (
        kernel(jnp.asarray((ticks[:, None] - ticks) ** 2, jnp.float32), radius, neighbourhood) for ticks, _ in mesh
    )
    cells = tuple(index for _, index in mesh)
    field = jnp.zeros((len(along_x), len(along_y), values.shape[1]), values.dtype).at[cells].set(values)
    return jnp.einsum("ax,by,xyk->abk", along_x, along_y, field, precision="highest")[cells]
