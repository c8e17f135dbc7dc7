"""The papers' online rule: the map moves after every vertex."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray

from ... import _kernel
from ..._base.errors import InputError
from ..._base.tracing import count_by, fenced, is_traced, namespace
from ..._inputs.lattice import Lattice, has_own_distance, places_of
from ..._inputs.layout import Backend
from ..._inputs.packing import Inputs
from .backend import uses_kernel
from .checks import check_indices, check_shape
from .columns import fixed_columns, join, live_context, message
from .neighbourhood import Neighbourhood, around, check_neighbourhood
from .packed import Packed
from .som import EpochInfo, Som, as_float32, check_fits, check_reads, inputs_for, plain
from .teacher import Teacher
from .winners import add_distances, as_columns, first_minimum, measure

_Steps = tuple[Array, Array, Array]
"""The vertex, the rate and the radius of each presentation."""


class _Carry(NamedTuple):
    columns: Array
    messages: Array
    teacher: Teacher | None
    x: Array
    """With `pull`, the update that is still to be made."""
    pull: Array


def online_update(
    som: Som,
    x: Float[ArrayLike, " K"],
    winner: Int[ArrayLike, ""],
    rate: ArrayLike,
    radius: ArrayLike,
    *,
    neighbourhood: Neighbourhood = "gaussian",
) -> Som:
    """m_i += α·h(i, r)·(x − m_i), for one input x with the winner r, at the rate α and the radius σ.

    A winner that is no unit is refused where it is known. Under `jit`, it makes the codebook NaN.
    """
    check_shape("x", x, (None,))
    check_fits(som, np.shape(x)[0])
    check_shape("the winner", winner, ())
    check_indices("the winner", winner, som.lattice.n_units)
    return som._replace(codebook=_update(plain(som), x, winner, rate, radius, neighbourhood))


def online_epoch(
    key: PRNGKeyArray,
    som: Som,
    packed: Packed,
    rate: ArrayLike,
    radius: ArrayLike,
    *,
    neighbourhood: Neighbourhood = "gaussian",
    backend: Backend | None = None,
) -> tuple[Som, EpochInfo]:
    """Present every vertex once. A parent sees the winner that its child had when it was presented.

    The graphs come in the order `jax.random.permutation(key, G)`, and a graph's vertices by height and then
    in input order. `rate` (α) and `radius` (σ) are scalars, or (V,) with a value for each presentation.
    A rate outside 0 to 1 is refused where it is known. Under `jit`, it makes the codebook NaN.
    """
    for name, values in ("the rate", rate), ("the radius", radius):
        if np.size(values) > 1:
            check_shape(name, values, (packed.n_vertices,), ", or be a number")
    moved, info, _ = online_step(key, plain(som), inputs_for(som, packed, backend), rate, radius, neighbourhood)
    return som._replace(codebook=moved.codebook), info


def online_step(
    key: PRNGKeyArray, som: Som, inputs: Inputs, rate: Any, radius: Any, neighbourhood: Any, teacher: Any = None
) -> tuple[Som, EpochInfo, Any]:
    check_reads(som, inputs.table)
    check_neighbourhood(neighbourhood)
    xp = namespace(rate)
    rate = xp.asarray(rate)
    # The kernel keeps the product of all the 1 − α, which must not change its sign.
    is_rate = (rate >= 0) & (rate <= 1)
    if not (is_traced(rate) or is_rate.all()):
        raise InputError(f"the rate must be from 0 to 1; got {rate[~is_rate][0]:g}")
    som, steps = as_float32(som), _steps(key, inputs, xp.where(is_rate, rate, 0), radius)
    if uses_kernel(inputs.table.search, online_obstacles(som.lattice, neighbourhood, teacher is not None)):
        shapes = (som.codebook.shape, jnp.float32), ((inputs.n_vertices,), jnp.int32), ((), jnp.float32)
        results = tuple(jax.ShapeDtypeStruct(*shape) for shape in shapes)
        arrays = som.codebook, som.weights, inputs.table, inputs.rows, inputs.links, steps
        codebook, winners, error = _kernel.call("online", results, (som.lattice, neighbourhood == "bubble"), *arrays)
    else:
        codebook, winners, error, teacher = _scan(neighbourhood, som, inputs, steps, teacher)
    if is_traced(rate):
        codebook = jnp.where(is_rate.all(), codebook, jnp.nan)
    return som._replace(codebook=codebook), EpochInfo(winners, error), teacher


def online_obstacles(lattice: Lattice, neighbourhood: Any, is_supervised: bool) -> list[str]:
    """What keeps the kernel from the online rule, though it could search."""
    obstacles = {
        "the online rule with a neighbourhood of your own": callable(neighbourhood),
        "the online rule on a lattice of your own": has_own_distance(lattice) or places_of(lattice).shape[1] % 2,
        "the online rule with supervision": is_supervised,
    }
    return [name for name, applies in obstacles.items() if applies]


@jax.jit
def _steps(key: PRNGKeyArray, inputs: Inputs, rate: ArrayLike, radius: ArrayLike) -> _Steps:
    rates, radii = (jnp.broadcast_to(jnp.asarray(v, jnp.float32), inputs.n_vertices) for v in (rate, radius))
    shuffled, sizes = jax.random.permutation(key, inputs.n_graphs), count_by(inputs.graph_index, inputs.n_graphs)
    # Each graph's run of vertices is moved as a whole, which is quicker than sorting them.
    shifts = jnp.zeros_like(sizes).at[shuffled].set(jnp.cumsum(sizes[shuffled])) - jnp.cumsum(sizes)
    turns = jnp.arange(inputs.n_vertices) + shifts[inputs.graph_index]
    order = jnp.zeros_like(inputs.bottom_up).at[turns].set(inputs.bottom_up)
    if inputs.masses is not None:
        # As far as its winner would move if the vertex came that many times in a row.
        rates = 1 - (1 - rates) ** (inputs.masses[order] / inputs.masses.mean())
    return order, rates, radii


@partial(jax.jit, static_argnames="neighbourhood")
def _scan(neighbourhood: Any, som: Som, inputs: Inputs, steps: _Steps, teacher: Teacher | None) -> tuple[Any, ...]:
    """The definition, and the path for accelerators: the codebook, the winners, the label error and the teacher."""
    som, inputs, steps = fenced((som, inputs, steps))
    (columns, start), table, links = as_columns(som), inputs.table, inputs.links
    n_units, label_width = som.lattice.n_units, table.layout.label_width

    def padded(by_unit: Array) -> Array:
        return jnp.pad(by_unit, (0, len(start) - n_units))

    def present(carry: _Carry, step: _Steps) -> tuple[_Carry, tuple[Array, Array]]:
        # The previous vertex's update comes first. Its strengths then cross the loop boundary as an array;
        # otherwise XLA computes the neighbourhood again for every column.
        (vertex, rate, radius), teacher = step, carry.teacher
        columns, row = _pull(carry.columns, carry.x, carry.pull), inputs.rows[vertex]
        now = som._replace(codebook=columns[:, :n_units].T)
        edges = links.offsets[vertex][None], links.offsets[vertex + 1][None]
        context = live_context(table, links, *edges, lambda targets: carry.messages[targets])
        x, carried = join(table, fixed_columns(table, row[None])[0], context[0])
        if table.search.is_dense:
            distances = start + padded(measure(now, x, table.search.distance) + carried)
        else:
            distances = add_distances(start, x, columns, som.weights)
        class_: Any = teacher and table.classes[row]
        winner = first_minimum(distances + padded(teacher.handicap(class_)) if teacher else distances)
        pull = rate * around(som.lattice, len(start), winner, radius, neighbourhood)
        if teacher:
            is_near = around(som.lattice, n_units, winner, radius, "bubble") > 0
            teacher, pull = teacher.present(class_, pull[:n_units], is_near)
            pull = padded(pull)
        messages = carry.messages.at[vertex].set(message(table, now, winner, distances[:n_units]))
        error = jnp.sum((x[:label_width] - columns[:label_width, winner]) ** 2)
        return _Carry(columns, messages, teacher, x, pull), (winner, error)

    no_messages = jnp.zeros((inputs.n_vertices, table.layout.message_width), jnp.float32)
    first = _Carry(columns, no_messages, teacher, jnp.zeros_like(som.weights), jnp.zeros_like(start))
    last, (winners, errors) = lax.scan(present, first, steps)  # type: ignore[arg-type, var-annotated]
    codebook = _pull(last.columns, last.x, last.pull)[:, :n_units].T
    return fenced((codebook, jnp.zeros_like(winners).at[steps[0]].set(winners), errors.mean(), last.teacher))


@partial(jax.jit, static_argnames="neighbourhood")
def _update(som: Som, x: Array, winner: Array, rate: Array, radius: Array, neighbourhood: Any) -> Array:
    h = around(som.lattice, som.lattice.n_units, winner, radius, neighbourhood)
    h = jnp.where((winner >= 0) & (winner < som.lattice.n_units), h, jnp.nan)
    return _pull(som.codebook.T, x.astype(jnp.float32), jnp.asarray(rate, jnp.float32) * h).T


def _pull(columns: Float[Array, "K P"], x: Float[Array, " K"], strength: Float[Array, " P"]) -> Float[Array, "K P"]:
    return columns + strength[None] * (x[:, None] - columns)
