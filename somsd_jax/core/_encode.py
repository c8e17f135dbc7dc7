"""Inputs from winners, and winners for whole graphs."""

from collections.abc import Callable
from functools import partial

import chex
import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int

from .._lattice import Lattice
from .._packing import Packed
from ._som import Som, check_fits
from ._winners import add_distances, as_columns, first_minimum


@jax.jit
def build_inputs(
    packed: Packed, winners: Int[ArrayLike, " V"], lattice: Lattice, vertices: Int[ArrayLike, "..."] | None = None
) -> Float[Array, "... K"]:
    """The inputs x_v = [label, (x, y) of each child's winner], with (−1, −1) for an empty slot.

    Args:
        packed: the graphs.
        winners: unit indices; only those of the children are read.
        lattice: the map's geometry.
        vertices: the rows to build, by default all.
    """
    chex.assert_shape(winners, (packed.n_vertices,))
    rows = slice(None) if vertices is None else vertices
    units = jnp.asarray(winners).at[packed._links[rows]].get(mode="fill", fill_value=-1)
    width = jnp.asarray(lattice.width, units.dtype)
    places = jnp.stack([lax.rem(units, width), lax.div(units, width)], axis=-1)
    context = jnp.where(units[..., None] < 0, -1, places).reshape(*units.shape[:-1], 2 * units.shape[-1])
    return jnp.concatenate([packed._features[rows], context.astype(jnp.float32)], axis=-1)


@jax.jit
def encode(som: Som, packed: Packed) -> Int[Array, " V"]:
    """The winner of every vertex, found bottom-up with the codebook held still."""
    search = _chunk_search(som, packed)

    def step(winners: Array, chunk: tuple[Array, Array]) -> tuple[Array, None]:
        return winners.at[chunk[0]].set(search(winners, *chunk, None), mode="drop"), None

    return lax.scan(step, jnp.full(packed.n_vertices, -1, jnp.int32), (packed._chunks, packed._chunk_reach))[0]


@jax.jit
def runners_up(som: Som, packed: Packed, winners: Int[Array, " V"]) -> Int[Array, " V"]:
    """The best unit for each vertex other than its winner."""
    search = _chunk_search(som, packed)
    found = lax.map(
        lambda chunk: search(winners, *chunk), (packed._chunks, packed._chunk_reach, winners[packed._chunks])
    )
    return winners.at[packed._chunks].set(found, mode="drop")


def _chunk_search(som: Som, packed: Packed) -> Callable[[Array, Array, Array, Array | None], Array]:
    """A function that finds the winners of one chunk, perhaps barring a unit for each vertex."""
    check_fits(som, packed.n_columns)
    columns, start = as_columns(som)
    n_features = packed._features.shape[1]
    # Most slots are empty, and a unit's distance to empty slots is the same for every vertex.
    empty = (som.weights[:, None] * (columns + 1)) ** 2
    empty_tails = {reach: start + empty[n_features + 2 * reach :].sum(axis=0) for reach in packed._reaches}

    def winner(reach: int, x: Array, barred: Array | None) -> Array:
        used = n_features + 2 * reach
        distances = add_distances(empty_tails[reach], x[:used], columns[:used], som.weights[:used])
        if barred is not None:
            distances = jnp.where(jnp.arange(len(start)) == barred, jnp.inf, distances)
        return first_minimum(distances)

    def search(winners: Array, vertices: Array, reach_index: Array, barred: Array | None) -> Array:
        inputs = build_inputs(packed, winners, som.lattice, vertices)
        return lax.switch(reach_index, [jax.vmap(partial(winner, reach)) for reach in packed._reaches], inputs, barred)

    return search
