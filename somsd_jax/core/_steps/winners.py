"""The winner r = argmin ‖(x − m)Λ‖, in a form that XLA vectorises.

Distances come from direct differences: ‖m‖² − 2x·m cancels in float32 and picks wrong winners. The search
reads the codebook as columns, (K, P), with the N units padded to P, a whole number of blocks.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from ..._inputs.layout import Distance
from .checks import check_shape
from .som import Som, check_fits, plain

_BLOCK = 32
"""The longest reduction that XLA's CPU back end runs in one pass."""
_UNROLL = 16
_CHUNK = 256


def find_winners(
    som: Som,
    inputs: Float[ArrayLike, "*batch K"],
    among: Bool[ArrayLike, " N"] | None = None,
    *,
    distance: Distance | None = None,
) -> Int[Array, "*batch"]:
    """The winning unit of each input, out of all units or those marked in `among`. Ties go to the lowest index.

    `distance` is a function `(x, codebook, weights) -> (N,)`, in place of ‖(x − m)Λ‖².
    """
    check_shape("inputs", inputs, (..., None))
    check_fits(som, np.shape(inputs)[-1])
    if among is not None:
        check_shape("among", among, (som.lattice.n_units,), ", one for each unit")
    return _find(plain(som), inputs, among, distance)


def squared_distances(som: Som, inputs: Float[ArrayLike, "*batch K"]) -> Float[Array, "*batch N"]:
    """‖(x − m_i)Λ‖² from each input to every unit. It is differentiable in the codebook, the weights and the inputs."""
    check_shape("inputs", inputs, (..., None))
    check_fits(som, np.shape(inputs)[-1])
    return jnp.vectorize(partial(measure, som), signature="(k)->(n)")(jnp.asarray(inputs, jnp.float32))


def measure(som: Som, x: Float[Array, " K"], distance: Distance | None = None) -> Float[Array, " N"]:
    """From one input to every unit."""
    if distance is None:
        return jnp.sum(weighted_square(x[None], jnp.asarray(som.codebook), jnp.asarray(som.weights)[None]), axis=1)
    found = distance(x, som.codebook, som.weights)
    check_shape("the distance's result", found, (som.lattice.n_units,), ", one for each unit")
    return jnp.asarray(found, jnp.float32)


def weighted_square(x: Array | int, m: Array, weight: Array) -> Array:
    return (weight * (x - m)) ** 2


@partial(jax.jit, static_argnames="distance")
def _find(som: Som, inputs: Array, among: Array | None, distance: Distance | None) -> Array:
    columns, start = as_columns(som, among)

    def winner(x: Array) -> Array:
        if distance is None:
            return first_minimum(add_distances(start, x, columns, som.weights))
        return lax.argmin(start[: som.lattice.n_units] + measure(som, x, distance), 0, jnp.int32)

    rows = inputs.astype(jnp.float32).reshape(-1, inputs.shape[-1])
    return lax.map(winner, rows, batch_size=_CHUNK).reshape(inputs.shape[:-1])


def as_columns(som: Som, among: ArrayLike | None = None) -> tuple[Float[Array, "K P"], Float[Array, " P"]]:
    """The padded columns, and distances to start from that keep the padding and units not in `among` from winning."""
    padding = 0, -som.lattice.n_units % _BLOCK
    allowed = jnp.pad(np.ones(som.lattice.n_units, bool) if among is None else among, padding)
    return jnp.pad(som.codebook.T, ((0, 0), padding)), jnp.where(allowed, 0, jnp.float32(jnp.inf))


def add_distances(
    distances: Float[Array, " P"], x: Float[Array, " k"], columns: Float[Array, "k P"], weights: Float[Array, " k"]
) -> Float[Array, " P"]:
    """Add the weighted squared differences in these k columns to each unit's distance."""

    def add_unrolled(total: Array, part: tuple[Array, ...]) -> tuple[Array, None]:
        # Unrolled, the columns fuse into one vector loop over the units; a reduction is several times slower.
        for value, column, weight in zip(*part, strict=True):
            total += weighted_square(value, column, weight)
        return total, None

    arrays = x, columns, weights
    looped = 0 if len(x) < 2 * _UNROLL else len(x) - len(x) % _UNROLL
    if looped:
        parts = tuple(array[:looped].reshape(-1, _UNROLL, *array.shape[1:]) for array in arrays)
        distances, _ = lax.scan(add_unrolled, distances, parts)
    return add_unrolled(distances, tuple(array[looped:] for array in arrays))[0]


def first_minimum(distances: Float[Array, " P"]) -> Int[Array, ""]:
    """`argmin`, which is scalar code on the CPU, as a vectorised `min` and two short ones."""
    blocks = distances.reshape(-1, _BLOCK)
    block = lax.argmin(blocks.min(axis=1), 0, jnp.int32)
    return block * _BLOCK + lax.argmin(blocks[block], 0, jnp.int32)
