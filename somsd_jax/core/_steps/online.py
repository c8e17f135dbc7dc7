"""The papers' online rule: the map moves after every vertex."""

from functools import partial
from typing import get_args

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray

from ... import _kernel
from ..._base.errors import check_choice
from ..._inputs.packing import Packed
from .encode import build_inputs
from .neighbourhood import Neighbourhood, around
from .som import EpochInfo, Som, as_float32, check_fits
from .winners import add_distances, as_columns, first_minimum

_Steps = tuple[Array, Array, Array]
"""The vertex, the rate and the radius of each presentation."""
_Carry = tuple[Array, Array, Array, Array]
"""The codebook's columns, the winners so far, and the input and strengths of the update still to be made."""


@partial(jax.jit, static_argnames="neighbourhood")
def online_update(
    som: Som,
    x: Float[ArrayLike, " K"],
    winner: Int[ArrayLike, ""],
    rate: ArrayLike,
    radius: ArrayLike,
    *,
    neighbourhood: Neighbourhood = "gaussian",
) -> Som:
    """m_i += α·h(i, r)·(x − m_i), for one input x with the winner r, at the rate α and the radius σ."""
    x = jnp.asarray(x, jnp.float32)
    check_fits(som, len(x))
    h = around(som.lattice, som.lattice.n_units, jnp.asarray(winner), radius, neighbourhood)
    return som._replace(codebook=_pull(som.codebook.T, x, jnp.asarray(rate, jnp.float32) * h).T)


def online_epoch(
    key: PRNGKeyArray,
    som: Som,
    packed: Packed,
    rate: ArrayLike,
    radius: ArrayLike,
    *,
    neighbourhood: Neighbourhood = "gaussian",
) -> tuple[Som, EpochInfo]:
    """Present every vertex once. A parent sees the winner that its child had when it was presented.

    The graphs come in the order `jax.random.permutation(key, G)`, and a graph's vertices by height and then
    in input order. `rate` (α) and `radius` (σ) are scalars, or (V,) with a value for each presentation.
    """
    check_fits(som, packed.n_columns)
    check_choice("the neighbourhood", neighbourhood, get_args(Neighbourhood))
    steps = _steps(key, packed, rate, radius)
    if _kernel.is_used():
        shapes = (som.codebook.shape, jnp.float32), ((packed.n_vertices,), jnp.int32), ((), jnp.float32)
        results = tuple(jax.ShapeDtypeStruct(*shape) for shape in shapes)
        arrays = *as_float32(som), packed._table, packed._rows, packed._links, steps
        codebook, winners, error = _kernel.call("online", results, (som.lattice, neighbourhood == "bubble"), *arrays)
    else:
        codebook, winners, error = _scan(neighbourhood, som, packed, steps)
    return som._replace(codebook=codebook), EpochInfo(winners, error)


@jax.jit
def _steps(key: PRNGKeyArray, packed: Packed, rate: ArrayLike, radius: ArrayLike) -> _Steps:
    rates, radii = (jnp.broadcast_to(jnp.asarray(v, jnp.float32), packed.n_vertices) for v in (rate, radius))
    turn = jnp.argsort(jax.random.permutation(key, packed.n_graphs))
    return packed._bottom_up[jnp.argsort(turn[packed._graph_index[packed._bottom_up]], stable=True)], rates, radii


@partial(jax.jit, static_argnames="neighbourhood")
def _scan(neighbourhood: Neighbourhood, som: Som, packed: Packed, steps: _Steps) -> tuple[Array, Array, Array]:
    """The definition, and the path for accelerators. Returns the codebook, the winners and the mean label error."""
    columns, start = as_columns(som)
    label_width = packed._table.layout.label_width

    def present(carry: _Carry, step: _Steps) -> tuple[_Carry, Array]:
        # The previous vertex's update comes first. Its strengths then cross the loop boundary as an array;
        # otherwise XLA computes the neighbourhood again for every column.
        columns, winners, x, strength = carry
        vertex, rate, radius = step
        columns = _pull(columns, x, strength)
        x = build_inputs(packed, winners, som.lattice, vertex)
        winner = first_minimum(add_distances(start, x, columns, som.weights))
        error = jnp.sum((x[:label_width] - columns[:label_width, winner]) ** 2)
        strength = rate * around(som.lattice, len(start), winner, radius, neighbourhood)
        return (columns, winners.at[vertex].set(winner), x, strength), error

    nothing_pending = jnp.zeros_like(som.weights), jnp.zeros_like(start)
    carry = (columns, jnp.full(packed.n_vertices, -1, jnp.int32), *nothing_pending)
    (columns, winners, *pending), errors = lax.scan(present, carry, steps)
    return _pull(columns, *pending)[:, : som.lattice.n_units].T, winners, errors.mean()


def _pull(columns: Float[Array, "K P"], x: Float[Array, " K"], strength: Float[Array, " P"]) -> Float[Array, "K P"]:
    return columns + strength[None] * (x[:, None] - columns)
