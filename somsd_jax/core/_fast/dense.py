"""The winner search for any message: each input is built whole, and meets every unit."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float, Int

from ..._inputs.columns import fixed_columns, join_columns, live_context
from ..._inputs.table import Table
from .._contexts.blocks import message
from .._loops import rows_a_chunk
from .._map import Som
from .._som import distances_to_units


class Walk(NamedTuple):
    """What a pass over the D rows of a table found."""

    chosen: Int[Array, " D"]
    """The best unit that each row may choose."""
    distances: Float[Array, " D"]
    """To its winner."""
    errors: Float[Array, " D"]
    """The squared distance to its winner, under the weights that were asked for."""
    live_sums: Float[Array, "N k"]
    """For each unit, the sum of the live columns of the vertices that it wins."""
    messages: Float[Array, "D m"]
    """Counted from an empty slot's value."""


@jax.jit
def walk(
    som: Som,
    table: Table,
    given: Array | None,
    among: Array,
    barred: Array | None,
    handicaps: Float[Array, "H N"],
    error_weights: Float[Array, " K"],
) -> Walk:
    """See `search`. Rows of one height are searched together, and leave their messages for those above."""
    layout, links, units = table.layout, table.links, jnp.arange(som.lattice.n_units)
    size = rows_a_chunk(table, som.codebook.size)

    def visit(row: Array, fixed: Array, context: Array) -> tuple[Array, ...]:
        x, carried = join_columns(table, fixed, context)
        distances = distances_to_units(som, x, table.search.distance) + carried
        handicapped = distances + handicaps[table.classes[row]] if len(handicaps) else distances
        allowed = among if barred is None else among & (units != barred[row])
        chosen = lax.argmin(jnp.where(allowed, handicapped, jnp.inf), 0, jnp.int32)
        winner = chosen if given is None else given[row]
        error = jnp.sum((error_weights * (x - som.codebook[winner])) ** 2)
        return message(table.search.live, som, winner, distances), chosen, distances[winner], error, winner, x

    def search_chunk(state: tuple[Array, Walk]) -> tuple[Array, Walk]:
        first, found = state
        stop, rows = jnp.minimum(first + size, table.ends[first]), first + jnp.arange(size, dtype=jnp.int32)
        starts, ends = links.offsets[rows], jnp.minimum(links.offsets[rows + 1], links.offsets[stop])
        context = live_context(table, links, starts, ends, lambda targets: found.messages[targets])
        *by_row, winners, x = jax.vmap(visit)(rows, fixed_columns(table, rows), context)
        # What a chunk writes past `stop`, later ones replace.
        write = partial(lax.dynamic_update_slice_in_dim, start_index=first, axis=0)
        messages, chosen, distances, errors = map(write, (found.messages, *found[:3]), by_row)
        masses = jnp.where(rows < stop, table.pulls[rows], 0)
        live_sums = found.live_sums.at[winners].add(masses[:, None] * x[:, layout.first_slot :])
        return stop, Walk(chosen, distances, errors, live_sums, messages)

    zeros, n_rows = partial(jnp.zeros, dtype=jnp.float32), len(table.counts)
    live_sums, messages = zeros((len(units), layout.live_width)), zeros((n_rows, layout.message_width))
    start = (
        jnp.zeros_like(table.n_rows),
        Walk(jnp.zeros_like(table.ends), zeros(n_rows), zeros(n_rows), live_sums, messages),
    )
    return lax.while_loop(lambda state: state[0] < table.n_rows, search_chunk, start)[1]


@jax.jit
def inputs_from_messages(table: Table, messages: Float[Array, "D m"]) -> Float[Array, "D K"]:
    fixed, offsets = fixed_columns(table, jnp.arange(len(table.counts))), table.links.offsets
    if not table.layout.live_width:
        return fixed
    return jnp.hstack([fixed, live_context(table, table.links, offsets[:-1], offsets[1:], lambda rows: messages[rows])])
