"""Whole inputs, from a table and from what the children sent."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float, Int

from .lattice import Lattice, places_of
from .packing import Inputs
from .table import Links, Table

Read = Callable[[Array], Array]
"""From the targets of links, (...), to their messages, (..., m), counted from an empty slot's value."""

_EDGES_A_PASS = 8


def fixed_columns(table: Table, rows: Int[Array, " C"]) -> Float[Array, "C k"]:
    """The label and the frozen context of these rows."""
    numbers, frozen = jnp.split(table.features[rows], [table.layout.n_numbers], axis=1)
    one_hot = jax.nn.one_hot(table.categories[rows], sum(table.layout.vocabularies), dtype=jnp.float32).sum(axis=1)
    return jnp.hstack([numbers, one_hot, frozen])


def read_places(winners: Int[Array, " n"], lattice: Lattice) -> Read:
    """Counted from (−1, −1), so that sums need visit only the filled slots."""
    return lambda targets: jnp.asarray(places_of(lattice) + 1)[winners[targets]]


def slot_means(links: Links, starts: Array, ends: Array, read: Read, slots: int) -> Float[Array, "C slots m"]:
    """The mean message in each slot of C rows, whose edges run from `starts` up to `ends`; 0 in an empty one."""
    rows, window = jnp.arange(len(starts))[:, None], min(slots, _EDGES_A_PASS)

    def add(step: Array, sums: Array) -> Array:
        edges = starts[:, None] + (step * window + jnp.arange(window, dtype=jnp.int32))[None]
        is_own = (edges < ends[:, None])[..., None]
        terms = jnp.where(is_own, links.shares[edges][..., None] * read(links.targets[edges]), 0)
        return sums.at[rows, links.slots[edges]].add(terms, mode="drop")

    (width,) = jax.eval_shape(read, jnp.int32(0)).shape
    sums = jnp.zeros((len(starts), slots, width), jnp.float32)
    if window and len(links.slots):
        sums = lax.fori_loop(jnp.int32(0), -(-jnp.max(ends - starts, initial=0) // window), add, sums)
    return sums


def live_context(table: Table, links: Links, starts: Array, ends: Array, read: Read) -> Float[Array, "C k"]:
    """What these rows gather from their children."""
    block, slots = table.search.live, table.layout.slots
    messages = slot_means(links, starts, ends, read, slots) + (-1 if block is None else block.empty)
    if block is None or block.gather == "slots":
        return messages.reshape(len(starts), slots * messages.shape[2])
    filled = slot_means(links, starts, ends, lambda targets: jnp.ones((*targets.shape, 1), jnp.float32), slots)
    return jax.vmap(block.gather)(messages, filled[..., 0] > 0).astype(jnp.float32)


def join_columns(table: Table, fixed: Float[Array, " k"], context: Float[Array, " n"]) -> tuple[Array, Array | float]:
    """One input, (K,), and what it adds to the units' distances."""
    if table.search.live is not None and table.search.live.into == "distances":
        return fixed, context
    return jnp.concatenate([fixed, context]), 0.0


def labels_of(inputs: Inputs, vertices: Int[Array, "*batch"]) -> Float[Array, "*batch k"]:
    """With any frozen context; NaN for what is no vertex."""
    flat, n = vertices.ravel(), inputs.n_vertices
    labels = jnp.where(((flat >= -n) & (flat < n))[:, None], fixed_columns(inputs.table, inputs.rows[flat]), jnp.nan)
    return labels.reshape(*vertices.shape, inputs.layout.first_slot)


def places_of_children(
    inputs: Inputs, vertices: Int[Array, "*batch"], winners: Int[Array, " V"], lattice: Lattice
) -> Float[Array, "*batch k"]:
    """Slot by slot; NaN for what is no vertex, and for a child whose winner is no unit."""
    flat, n, offsets, places = vertices.ravel(), inputs.n_vertices, inputs.links.offsets, read_places(winners, lattice)

    def read(children: Array) -> Array:
        is_unit = (winners[children] >= 0) & (winners[children] < lattice.n_units)
        return jnp.where(is_unit[..., None], places(children), jnp.nan)

    rows = flat % n
    found = live_context(inputs.table, inputs.links, offsets[rows], offsets[rows + 1], read)
    found = jnp.where(((flat >= -n) & (flat < n))[:, None], found, jnp.nan)
    return found.reshape(*vertices.shape, inputs.layout.live_width)
