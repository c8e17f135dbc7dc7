"""The online epoch in JAX, on the codebook as columns, for any message. It is the path for accelerators."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float, Int

from ..._base.tracing import fenced
from ..._inputs.columns import fixed_columns, join_columns, live_context
from ..._inputs.packing import Inputs
from .._contexts.blocks import message
from .._loops import Turns, first_minimum
from .._map import Som
from .._neighbourhood import Neighbourhood, around
from .._som import distances_to_units
from .sparse import add_distances, as_columns


class _Carry(NamedTuple):
    columns: Array
    messages: Array
    teacher: Any
    x: Array
    """With `pull`, the update that is still to be made."""
    pull: Array


@partial(jax.jit, static_argnames="neighbourhood")
def present_by_columns(
    som: Som, inputs: Inputs, turns: Turns, neighbourhood: Neighbourhood, teacher: Any = None
) -> tuple[Float[Array, "N K"], Int[Array, " V"], Float[Array, ""], Any]:
    """The codebook, the winners, the mean label error, and the `Teacher` of a supervised run."""
    som, inputs, turns = fenced((som, inputs, turns))
    (columns, start), table, links = as_columns(som), inputs.table, inputs.links
    n_units, label_width = som.lattice.n_units, table.layout.label_width

    def with_padding(by_unit: Array) -> Array:
        return jnp.pad(by_unit, (0, len(start) - n_units))

    def present(carry: _Carry, turn: Turns) -> tuple[_Carry, tuple[Array, Array]]:
        # The previous vertex's update comes first. Its strengths then cross the loop boundary as an array;
        # otherwise XLA computes the neighbourhood again for every column.
        columns, row, teacher = _pull(carry.columns, carry.x, carry.pull), inputs.rows[turn.vertex], carry.teacher
        now = som._replace(codebook=columns[:, :n_units].T)
        edges = links.offsets[turn.vertex][None], links.offsets[turn.vertex + 1][None]
        context = live_context(table, links, *edges, lambda targets: carry.messages[targets])
        x, carried = join_columns(table, fixed_columns(table, row[None])[0], context[0])
        if table.search.is_dense:
            distances = start + with_padding(distances_to_units(now, x, table.search.distance) + carried)
        else:
            distances = add_distances(start, x, columns, som.weights)
        if teacher is None:
            winner = first_minimum(distances)
            pull = turn.rate * around(som.lattice, winner, turn.radius, neighbourhood, len(start))
        else:
            winner = first_minimum(distances + with_padding(teacher.handicap(table.classes[row])))
            pull = turn.rate * around(som.lattice, winner, turn.radius, neighbourhood, len(start))[:n_units]
            is_near = around(som.lattice, winner, turn.radius, "bubble") > 0
            teacher, pull = teacher.present(table.classes[row], pull, is_near)
            pull = with_padding(pull)
        messages = carry.messages.at[turn.vertex].set(message(table.search.live, now, winner, distances[:n_units]))
        error = jnp.sum((x[:label_width] - columns[:label_width, winner]) ** 2)
        return _Carry(columns, messages, teacher, x, pull), (winner, turn.share * error)

    no_messages = jnp.zeros((inputs.n_vertices, table.layout.message_width), jnp.float32)
    first = _Carry(columns, no_messages, teacher, jnp.zeros_like(som.weights), jnp.zeros_like(start))
    last, (winners, errors) = lax.scan(present, first, turns)  # type: ignore[arg-type, var-annotated]
    codebook = _pull(last.columns, last.x, last.pull)[:, :n_units].T
    return fenced((codebook, jnp.zeros_like(winners).at[turns.vertex].set(winners), errors.mean(), last.teacher))


def _pull(columns: Float[Array, "K P"], x: Float[Array, " K"], strength: Float[Array, " P"]) -> Float[Array, "K P"]:
    return columns + strength[None] * (x[:, None] - columns)
