"""SOM-SD's winner search in JAX, the path for accelerators. Its cost follows the edges.

It reads the codebook as columns, (K, P), with the N units padded to P, a whole number of blocks.
"""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int

from ..._inputs.columns import read_places, slot_means
from ..._inputs.table import Table, entries_to_add
from .._loops import BLOCK, first_minimum
from .._map import Som

_UNROLL = 16


@jax.jit
def sparse_search(
    som: Som, table: Table, given: Array | None, among: Array, barred: Array | None, handicaps: Float[Array, "H N"]
) -> Int[Array, " D"]:
    """See `search`. Rows of one height are searched together, a chunk at a time."""
    layout, links = table.layout, table.links
    columns, start = as_columns(som, among)
    features = columns[layout.feature_columns], som.weights[layout.feature_columns]
    to_category = _category_distances(columns[layout.one_hot], som.weights[layout.one_hot], layout.vocabularies)
    to_entry = jnp.vstack([to_category, jnp.pad(handicaps, ((0, 0), (0, len(start) - len(among))))])
    entries = entries_to_add(table, len(handicaps) > 0)
    slot_weights = som.weights[layout.first_slot :].reshape(layout.slots, layout.message_width)
    slot_columns = columns[layout.first_slot :].reshape(*slot_weights.shape, len(start))
    # Most slots are empty, and a unit's distance to the empty slots from j on is the same for every vertex.
    empty = jnp.sum(weighted_square(-1, slot_columns, slot_weights[..., None]), axis=1)
    empty_tails = lax.cumsum(jnp.vstack([empty, start]), reverse=True)

    def search_chunk(state: tuple[Array, Array]) -> tuple[Array, Array]:
        first, winners = state
        stop = jnp.minimum(first + table.chunk_size, table.ends[first])
        take = partial(lax.dynamic_slice_in_dim, start_index=first, slice_size=table.chunk_size)
        starts, ends = take(links.offsets), jnp.minimum(take(links.offsets[1:]), links.offsets[stop])
        read = read_places(winners if given is None else given, som.lattice)
        places = slot_means(links, starts, ends, read, layout.slots) - 1
        reaches = jnp.where(ends > starts, links.slots[ends - 1] + 1, 0)

        distances = empty_tails[reaches] + sum(to_entry[column] for column in take(entries).T)
        distances = jax.vmap(add_distances, (0, 0, None, None))(distances, take(table.features), *features)
        if layout.slots:
            distances = _add_slots(distances, places, reaches, slot_columns, slot_weights)
        if barred is not None:
            distances = jnp.where(jnp.arange(len(start))[None] == take(barred)[:, None], jnp.inf, distances)
        # What a chunk writes past `stop`, later ones replace.
        return stop, lax.dynamic_update_slice_in_dim(winners, jax.vmap(first_minimum)(distances), first, 0)

    nothing_found = jnp.zeros_like(table.n_rows), jnp.zeros_like(table.ends)
    return lax.while_loop(lambda state: state[0] < table.n_rows, search_chunk, nothing_found)[1]


def _add_slots(
    distances: Float[Array, "C P"],
    places: Float[Array, "C slots m"],
    reaches: Int[Array, " C"],
    columns: Float[Array, "slots m P"],
    weights: Float[Array, "slots m"],
) -> Float[Array, "C P"]:
    """Add the terms of each row's slots, up to its last filled one."""

    def of_slot(slot: Array | int) -> tuple[Array, Array, Array]:
        return places[:, slot], columns[slot], jnp.where(slot < reaches[:, None], weights[slot][None], 0)

    def add(slot: Array, carry: tuple[Array, tuple[Array, ...]]) -> tuple[Array, tuple[Array, ...]]:
        # A slot is cut out one turn ahead. XLA would otherwise fuse that into the sum, whose loop would then be scalar.
        return jax.vmap(add_distances, (0, 0, None, 0))(carry[0], *carry[1]), of_slot(slot + 1)

    return lax.fori_loop(jnp.int32(0), reaches.max(), add, (distances, of_slot(0)))[0]


def _category_distances(
    columns: Float[Array, "C P"], weights: Float[Array, " C"], vocabularies: tuple[int, ...]
) -> Float[Array, "C P"]:
    """The weighted squared distance from each category's one-hot vector to each unit, within its vocabulary."""
    hit, missed = (weighted_square(value, columns, weights[:, None]) for value in (1, 0))
    others = []
    for block in jnp.split(missed, np.cumsum(vocabularies[:-1], dtype=int)):
        # Taking one term from the total cancels only if it is most of the total; there the rest is summed afresh.
        total = block.sum(axis=0, keepdims=True)
        is_most = block > 0.75 * total
        others.append(jnp.where(is_most, jnp.where(is_most, 0, block).sum(axis=0, keepdims=True), total - block))
    return hit + jnp.concatenate(others)


def winner_by_columns(som: Som, among: ArrayLike | None) -> Callable[[Float[Array, " K"]], Int[Array, ""]]:
    """For whole inputs."""
    columns, start = as_columns(som, among)
    return lambda x: first_minimum(add_distances(start, x, columns, som.weights))


def as_columns(som: Som, among: ArrayLike | None = None) -> tuple[Float[Array, "K P"], Float[Array, " P"]]:
    """The padded columns, and distances to start from that keep the padding and units not in `among` from winning."""
    padding = 0, -som.lattice.n_units % BLOCK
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


def weighted_square(x: Array | int, m: Array, weight: Array) -> Array:
    return (weight * (x - m)) ** 2
