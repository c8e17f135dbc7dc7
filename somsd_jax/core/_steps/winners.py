"""The winner r = argmin ‖(x − m)Λ‖, in a form that XLA vectorises.

Distances come from direct differences: ‖m‖² − 2x·m cancels in float32 and picks wrong winners. The search
reads the codebook as columns, (K, P), with the N units padded to P, a whole number of blocks.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from .som import Som, check_fits

_BLOCK = 32
"""The longest reduction that XLA's CPU back end runs in one pass."""
_UNROLL = 16
_CHUNK = 256


@jax.jit
def find_winners(
    som: Som, inputs: Float[ArrayLike, "*batch K"], among: Bool[ArrayLike, " N"] | None = None
) -> Int[Array, "*batch"]:
    """The winning unit of each input, out of all units or those marked in `among`. Ties go to the lowest index."""
    inputs = jnp.asarray(inputs, jnp.float32)
    check_fits(som, inputs.shape[-1])
    columns, start = as_columns(som, among)

    def winner(x: Array) -> Array:
        return first_minimum(add_distances(start, x, columns, som.weights))

    rows = inputs.reshape(-1, inputs.shape[-1])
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
            total += (weight * (value - column)) ** 2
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
