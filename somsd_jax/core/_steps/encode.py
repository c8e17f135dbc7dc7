"""Inputs from winners, and winners for whole graphs."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from ... import _kernel
from ..._base.errors import InputError
from ..._inputs.lattice import Lattice
from ..._inputs.packing import Packed
from ..._inputs.table import Links, Table
from .som import Som, as_float32, check_fits
from .winners import add_distances, as_columns, first_minimum

_EDGES_A_PASS = 8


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
    if np.shape(winners) != (packed.n_vertices,):
        raise InputError(f"winners must have the shape ({packed.n_vertices},); got {np.shape(winners)}")
    table, layout, offsets = packed._table, packed._table.layout, packed._links.offsets
    chosen = jnp.arange(packed.n_vertices) if vertices is None else jnp.asarray(vertices)
    flat, rows = chosen.ravel(), packed._rows[chosen.ravel()]
    numbers, frozen = jnp.split(table.features[rows], [layout.n_numbers], axis=1)
    one_hot = jax.nn.one_hot(table.categories[rows], sum(layout.vocabularies), dtype=jnp.float32).sum(axis=1)
    context = _context(
        packed._links, offsets[:-1][flat], offsets[1:][flat], jnp.asarray(winners), lattice, layout.slots
    )
    return jnp.hstack([numbers, one_hot, frozen, context]).reshape(*chosen.shape, layout.n_columns)


def encode(som: Som, packed: Packed) -> Int[Array, " V"]:
    """The winner of every vertex, found bottom-up with the codebook held still."""
    return by_vertex(encode_table(som, packed._table), packed._rows)


def encode_table(som: Som, table: Table) -> Int[Array, " D"]:
    return _dispatch(som, table, False, np.ones(som.lattice.n_units, bool), np.full(len(table.ends), -1, np.int32))


def search_table(
    som: Som, table: Table, among: Bool[ArrayLike, " N"], barred: Int[ArrayLike, " D"]
) -> Int[Array, " D"]:
    """For a table whose links lead to units: each row's best unit in `among`, other than its barred one."""
    return _dispatch(som, table, True, among, barred)


@jax.jit
def by_vertex(winners: Int[Array, " D"], rows: Int[Array, " V"]) -> Int[Array, " V"]:
    """Apart from the search, so that this is all that a new number of vertices compiles."""
    return winners[rows]


def places_of(units: Int[Array, "..."], lattice: Lattice) -> Float[Array, "... 2"]:
    """(x + 1, y + 1): counted from an empty slot's place, so that sums need visit only the filled slots."""
    width = jnp.asarray(lattice.width, units.dtype)
    return (jnp.stack([lax.rem(units, width), lax.div(units, width)], axis=-1) + 1).astype(jnp.float32)


def _context(links: Links, starts: Array, ends: Array, winners: Array, lattice: Lattice, slots: int) -> Array:
    """(C, 2·slots) the slots of C rows, whose edges run from `starts` up to `ends`."""
    rows, window = jnp.arange(len(starts))[:, None], min(slots, _EDGES_A_PASS)

    def add(step: Array, sums: Array) -> Array:
        edges = starts[:, None] + (step * window + jnp.arange(window, dtype=jnp.int32))[None]
        shares = jnp.where(edges < ends[:, None], links.shares[edges], 0)
        places = shares[..., None] * places_of(winners[links.targets[edges]], lattice)
        return sums.at[rows, links.slots[edges]].add(places, mode="drop")

    sums = jnp.zeros((len(starts), slots, 2), jnp.float32)
    if window and len(links.slots):
        sums = lax.fori_loop(jnp.int32(0), -(-jnp.max(ends - starts, initial=0) // window), add, sums)
    return sums.reshape(len(starts), 2 * slots) - 1


def _dispatch(som: Som, table: Table, is_settled: bool, among: ArrayLike, barred: ArrayLike) -> Array:
    check_fits(som, table.layout.n_columns)
    if _kernel.is_used():
        result = jax.ShapeDtypeStruct(table.ends.shape, jnp.int32)
        return _kernel.call("search", result, (som.lattice, is_settled), *as_float32(som), table, among, barred)
    return _search(som, table, is_settled, among, barred)


@partial(jax.jit, static_argnames="is_settled")
def _search(som: Som, table: Table, is_settled: bool, among: ArrayLike, barred: Array) -> Array:
    """The definition, and the path for accelerators. Its cost follows the edges, and not the columns."""
    layout, links = table.layout, table.links
    columns, start = as_columns(som, among)
    features = columns[layout.feature_columns], som.weights[layout.feature_columns]
    to_category = _category_distances(columns[layout.one_hot], som.weights[layout.one_hot], layout.vocabularies)
    slot_weights = som.weights[layout.first_slot :].reshape(layout.slots, 2)
    slot_columns = columns[layout.first_slot :].reshape(layout.slots, 2, len(start))
    # Most slots are empty, and a unit's distance to the empty slots from j on is the same for every vertex.
    empty = jnp.sum((slot_weights[..., None] * (slot_columns + 1)) ** 2, axis=1)
    empty_tails = lax.cumsum(jnp.vstack([empty, start]), reverse=True)

    def search_chunk(state: tuple[Array, Array]) -> tuple[Array, Array]:
        first, winners = state
        stop = jnp.minimum(first + table.chunk_size, table.ends[first])
        take = partial(lax.dynamic_slice_in_dim, start_index=first, slice_size=table.chunk_size)
        starts, ends = take(links.offsets), jnp.minimum(take(links.offsets[1:]), links.offsets[stop])
        known = jnp.arange(som.lattice.n_units, dtype=jnp.int32) if is_settled else winners
        context = _context(links, starts, ends, known, som.lattice, layout.slots)
        reaches = jnp.where(ends > starts, links.slots[ends - 1] + 1, 0)

        def add_slot(slot: Array, distances: Array) -> Array:
            places = lax.dynamic_slice_in_dim(context, 2 * slot, 2, axis=1)
            added = _add_to_all(distances, places, slot_columns[slot], slot_weights[slot])
            return jnp.where(slot < reaches[:, None], added, distances)

        distances = empty_tails[reaches] + sum(to_category[entries] for entries in take(table.categories).T)
        distances = _add_to_all(distances, take(table.features), *features)
        if layout.slots:
            distances = lax.fori_loop(jnp.int32(0), reaches.max(), add_slot, distances)
        distances = jnp.where(jnp.arange(len(start))[None] == take(barred)[:, None], jnp.inf, distances)
        # What a chunk writes past `stop`, later ones replace.
        return stop, lax.dynamic_update_slice_in_dim(winners, jax.vmap(first_minimum)(distances), first, 0)

    nothing_found = jnp.zeros_like(table.n_rows), jnp.zeros_like(table.ends)
    return lax.while_loop(lambda state: state[0] < table.n_rows, search_chunk, nothing_found)[1]


_add_to_all = jax.vmap(add_distances, (0, 0, None, None))


def _category_distances(
    columns: Float[Array, "C P"], weights: Float[Array, " C"], vocabularies: tuple[int, ...]
) -> Float[Array, "C P"]:
    """The weighted squared distance from each category's one-hot vector to each unit, within its vocabulary."""
    hit, missed = ((weights[:, None] * (value - columns)) ** 2 for value in (1, 0))
    others = []
    for block in jnp.split(missed, np.cumsum(vocabularies[:-1], dtype=int)):
        # Taking one term from the total cancels only if it is most of the total; there the rest is summed afresh.
        total = block.sum(axis=0, keepdims=True)
        is_most = block > 0.75 * total
        others.append(jnp.where(is_most, jnp.where(is_most, 0, block).sum(axis=0, keepdims=True), total - block))
    return hit + jnp.concatenate(others)
