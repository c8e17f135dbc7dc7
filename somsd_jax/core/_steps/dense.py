"""The winner search for any distance and any message: each input is built whole, and meets every unit."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float

from ..._inputs.table import Table
from .columns import fixed_columns, join, live_context, message
from .som import Som
from .winners import measure

_MOST_DIFFERENCES = 1 << 22
"""In one chunk, rows × units × columns."""


class Walk(NamedTuple):
    """What a pass over the D rows of a table found."""

    chosen: Array
    """(D,) the best unit that each row may choose."""
    distances: Array
    """(D,) to its winner."""
    errors: Array
    """(D,) the squared distance to its winner, under the weights that were asked for."""
    live_sums: Array
    """(N, k) for each unit, the sum of the live columns of the vertices that it wins."""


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
    size = min(max(_MOST_DIFFERENCES // max(som.codebook.size, 1), 1), table.chunk_size)

    def visit(row: Array, fixed: Array, context: Array) -> tuple[Array, ...]:
        x, carried = join(table, fixed, context)
        distances = measure(som, x, table.search.distance) + carried
        handicapped = distances + handicaps[table.classes[row]] if len(handicaps) else distances
        allowed = among if barred is None else among & (units != barred[row])
        chosen = lax.argmin(jnp.where(allowed, handicapped, jnp.inf), 0, jnp.int32)
        winner = chosen if given is None else given[row]
        error = jnp.sum((error_weights * (x - som.codebook[winner])) ** 2)
        return message(table, som, winner, distances), chosen, distances[winner], error, winner, x

    def search_chunk(state: tuple[Array, Array, Walk]) -> tuple[Array, Array, Walk]:
        first, messages, found = state
        stop, rows = jnp.minimum(first + size, table.ends[first]), first + jnp.arange(size, dtype=jnp.int32)
        starts, ends = links.offsets[rows], jnp.minimum(links.offsets[rows + 1], links.offsets[stop])
        context = live_context(table, links, starts, ends, lambda targets: messages[targets])
        *by_row, winners, x = jax.vmap(visit)(rows, fixed_columns(table, rows), context)
        # What a chunk writes past `stop`, later ones replace.
        write = partial(lax.dynamic_update_slice_in_dim, start_index=first, axis=0)
        messages, chosen, distances, errors = map(write, (messages, *found[:3]), by_row)
        masses = jnp.where(rows < stop, table.counts[rows], 0)
        live_sums = found.live_sums.at[winners].add(masses[:, None] * x[:, layout.first_slot :])
        return stop, messages, Walk(chosen, distances, errors, live_sums)

    zeros = partial(jnp.zeros, dtype=jnp.float32)
    n_rows = len(table.counts)
    nothing = Walk(jnp.zeros_like(table.ends), zeros(n_rows), zeros(n_rows), zeros((len(units), layout.live_width)))
    start = jnp.zeros_like(table.n_rows), zeros((n_rows, layout.message_width)), nothing
    return lax.while_loop(lambda state: state[0] < table.n_rows, search_chunk, start)[2]
