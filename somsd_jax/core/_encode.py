"""Inputs from winners, and winners for whole graphs."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from .._errors import InputError
from .._lattice import Lattice
from .._packing import Packed
from .._table import Links, Table
from ._som import Som, check_fits
from ._winners import add_distances, as_columns, first_minimum

_SLOTS_A_PASS = 4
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


@jax.jit
def encode_table(som: Som, table: Table) -> Int[Array, " D"]:
    search = _chunk_search(som, table, None)
    return _fill(table, lambda chunk, winners: search(chunk, winners, None))


@jax.jit
def search_table(
    som: Som, table: Table, among: Bool[ArrayLike, " N"], barred: Int[ArrayLike, " D"]
) -> Int[Array, " D"]:
    """For a table whose links lead to units: each row's best unit in `among`, other than its barred one."""
    search, units = _chunk_search(som, table, among), jnp.arange(som.lattice.n_units, dtype=jnp.int32)
    return _fill(table, lambda chunk, _: search(chunk, units, jnp.asarray(barred)))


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


def _fill(table: Table, find: Callable[[Array, Array], Array]) -> Array:
    """A unit for each row, from `find(chunk, units so far)`. What a chunk writes past its end, later ones replace."""

    def step(chunk: Array, units: Array) -> Array:
        return lax.dynamic_update_slice_in_dim(units, find(chunk, units), table.chunk_offsets[chunk], 0)

    return lax.fori_loop(jnp.int32(0), table.n_chunks, step, jnp.zeros_like(table.counts, jnp.int32))


def _chunk_search(som: Som, table: Table, among: ArrayLike | None) -> Callable[[Array, Array, Array | None], Array]:
    """A function that finds the winners of one chunk, at a cost that follows its edges and not the columns."""
    layout = table.layout
    check_fits(som, layout.n_columns)
    columns, start = as_columns(som, among)
    features = columns[layout.feature_columns], som.weights[layout.feature_columns]
    to_category = category_distances(columns[layout.one_hot], som.weights[layout.one_hot], layout.vocabularies)
    spare = 2 * (layout.reaches[-1] - layout.slots)
    slot_columns = jnp.pad(columns[layout.first_slot :], ((0, spare), (0, 0)))
    slot_weights = jnp.pad(som.weights[layout.first_slot :], (0, spare))
    # Most slots are empty, and a unit's distance to empty slots is the same for every vertex.
    empty = (slot_weights[:, None] * (slot_columns + 1)) ** 2
    empty_tails = jnp.stack([start + empty[2 * reach :].sum(axis=0) for reach in layout.reaches])

    def search(slots: int, chunk: Array, winners: Array, barred: Array | None) -> Array:
        first, reach = table.chunk_offsets[chunk], table.chunk_reaches[chunk]
        take = partial(lax.dynamic_slice_in_dim, start_index=first, slice_size=table.chunk_size)
        ends = jnp.minimum(take(table.links.offsets[1:]), table.links.offsets[table.chunk_offsets[chunk + 1]])
        context = _context(table.links, take(table.links.offsets), ends, winners, som.lattice, slots)
        width = 2 * min(slots, _SLOTS_A_PASS)

        def add_slots(step: Array | int, distances: Array) -> Array:
            part = partial(lax.dynamic_slice_in_dim, start_index=step * width, slice_size=width)
            return _add_to_all(distances, part(context, axis=1), part(slot_columns), part(slot_weights))

        distances = jnp.broadcast_to(empty_tails[reach], (table.chunk_size, len(start)))
        for entries in take(table.categories).T:
            distances += to_category[entries]
        distances = add_slots(0, _add_to_all(distances, take(table.features), *features))
        if slots > _SLOTS_A_PASS:
            passes = jnp.asarray(layout.reaches, jnp.int32)[reach] // _SLOTS_A_PASS
            distances = lax.fori_loop(jnp.int32(1), passes, add_slots, distances)
        if barred is not None:
            distances = jnp.where(jnp.arange(len(start))[None] == take(barred)[:, None], jnp.inf, distances)
        return jax.vmap(first_minimum)(distances)

    # Leaves and narrow vertices are the commonest, and get code with no loop. One branch serves all the others.
    branches = [partial(search, slots) for slots in sorted({*layout.reaches[:2], layout.reaches[-1]})]
    return lambda chunk, winners, barred: lax.switch(table.chunk_reaches[chunk], branches, chunk, winners, barred)


_add_to_all = jax.vmap(add_distances, (0, 0, None, None))


def category_distances(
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
