"""SOM-SD, as the indices paper states it. Shapes: V vertices, N units, K columns of an input.

    input     x_v = [l_v, y_ch1[v], …, y_cho[v]]          a label, and the place y of each child's winner
    distance  d(x, m_i) = ‖(x − m_i)Λ‖²                   Λ holds μ1 for the label, and μ2 for the places
    winner    r = argmin_i d(x, m_i)
    online    m_i += α·h(i, r)·(x − m_i)                  h(i, r) = exp(−‖y_i − y_r‖²/2σ²), by default
    batch     m_i = Σ_v h(i, r_v)·x_v / Σ_v h(i, r_v)

This is the general path: it runs any distance, and float64 maps. `_fast/` and the kernel give the same results for
the papers' own distance, at less cost.
"""

from functools import partial

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from .._inputs.columns import labels_of, places_of_children
from .._inputs.lattice import Lattice
from .._inputs.packing import Inputs, distinct
from .._inputs.table import Distance, Table
from ._checks import check_batch_update, check_comparing, check_online_update, checked_by, own_distances_to_units
from ._fast.sparse import winner_by_columns
from ._loops import Turns, first_minimum, fold_by_height, sums_in_cells
from ._map import Som, precision_of
from ._neighbourhood import Neighbourhood, around, means_or, smooth
from ._packed import Packed, check_building, inputs_on

_INPUTS_AT_ONCE = 256


@checked_by(check_building)
@jax.jit
def build_inputs(
    packed: Packed | Inputs,
    winners: Int[ArrayLike, " V"],
    lattice: Lattice,
    vertices: Int[ArrayLike, "..."] | None = None,
) -> Float[Array, "... K"]:
    """x_v = [l_v, y_ch1[v], …, y_cho[v]], with (−1, −1) for an empty slot.

    An index out of range is refused where it is known. Under `jit`, the inputs that would read it are NaN.

    Args:
        packed: the graphs.
        winners: unit indices; only those of the children are read, so the others may be −1.
        lattice: the map's geometry.
        vertices: the rows to build, by default all.
    """
    inputs = inputs_on(lattice, packed)
    vertices = jnp.arange(inputs.n_vertices) if vertices is None else jnp.asarray(vertices)
    labels = labels_of(inputs, vertices)
    places = places_of_children(inputs, vertices, jnp.asarray(winners), lattice)
    return jnp.concatenate([labels, places], axis=-1)


@checked_by(check_comparing)
@partial(jax.jit, static_argnames="distance")
def squared_distances(
    som: Som, inputs: Float[ArrayLike, "*batch K"], *, distance: Distance | None = None
) -> Float[Array, "*batch N"]:
    """‖(x − m_i)Λ‖² from each input to every unit. It is differentiable in the codebook, the weights and the inputs.

    `distance` is a function `(x, codebook, weights) -> (N,)` that takes its place.
    """
    of_each = jnp.vectorize(partial(distances_to_units, som, distance=distance), signature="(k)->(n)")
    return of_each(jnp.asarray(inputs, precision_of(som)))


def distances_to_units(som: Som, x: Float[Array, " K"], distance: Distance | None = None) -> Float[Array, " N"]:
    if distance is not None:
        return own_distances_to_units(distance, som, x)
    # Direct differences: ‖m‖² − 2x·m cancels in float32, and picks wrong winners.
    return jnp.sum((som.weights[None] * (x[None] - som.codebook)) ** 2, axis=1)


@checked_by(check_comparing)
@partial(jax.jit, static_argnames="distance")
def find_winners(
    som: Som,
    inputs: Float[ArrayLike, "*batch K"],
    among: Bool[ArrayLike, " N"] | None = None,
    *,
    distance: Distance | None = None,
) -> Int[Array, "*batch"]:
    """r = argmin_i d(x, m_i) for each input, of all units or those marked in `among`. Ties go to the lowest."""

    def winner(x: Float[Array, " K"]) -> Int[Array, ""]:
        distances = distances_to_units(som, x, distance)
        return first_minimum(distances if among is None else jnp.where(among, distances, jnp.inf))

    x = jnp.asarray(inputs, precision_of(som))
    is_usual = distance is None and x.dtype == jnp.float32
    choose = winner_by_columns(som, among) if is_usual else winner  # The same, in a form that XLA vectorises.
    return lax.map(choose, x.reshape(-1, x.shape[-1]), batch_size=_INPUTS_AT_ONCE).reshape(x.shape[:-1])


@checked_by(check_online_update)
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
    """m_i += α·h(i, r)·(x − m_i), for one input x with the winner r, at the rate α and the radius σ.

    A winner that is no unit is refused where it is known. Under `jit`, it makes the codebook NaN.
    """
    x, rate, radius = (jnp.asarray(value, precision_of(som)) for value in (x, rate, radius))
    is_unit = jnp.clip(winner, 0, som.lattice.n_units - 1) == winner
    h = jnp.where(is_unit, around(som.lattice, winner, radius, neighbourhood), jnp.nan)
    return som._replace(codebook=som.codebook + (rate * h)[:, None] * (x[None] - som.codebook))


@checked_by(check_batch_update)
@partial(jax.jit, static_argnames="neighbourhood")
def batch_update(
    som: Som,
    inputs: Float[ArrayLike, "V K"],
    winners: Int[ArrayLike, " V"],
    radius: ArrayLike,
    *,
    counts: Float[ArrayLike, " V"] | None = None,
    neighbourhood: Neighbourhood = "gaussian",
) -> Som:
    """m_i = Σ_v h(i, r_v)·x_v / Σ_v h(i, r_v), at the radius σ. A unit with no weight keeps its vector.

    `counts` says how much each input counts. A winner that is no unit is refused where it is known. Under `jit`,
    and for −1 anywhere, its input is left out.
    """
    x = jnp.asarray(inputs, precision_of(som))
    counts = jnp.ones(len(x), x.dtype) if counts is None else jnp.asarray(counts, x.dtype)
    # Inputs with one winner r share their h(i, r), so they are added up first.
    sums, hits = sums_in_cells(x, counts, jnp.asarray(winners), som.lattice.n_units)
    sums, hits = smooth(som.lattice, sums, hits, radius, neighbourhood)
    return som._replace(codebook=means_or(sums, hits, som.codebook))


@jax.jit
def encode_bottom_up(som: Som, table: Table) -> Int[Array, " D"]:
    """The winners of the D distinct inputs, children before parents, with the codebook held still."""

    def visit(winners: Int[Array, " D"], vertices: Int[Array, " C"]) -> Int[Array, " D"]:
        x = build_inputs(distinct(table), winners, som.lattice, vertices)
        return winners.at[vertices].set(find_winners(som, x, distance=table.search.distance))

    return fold_by_height(visit, jnp.zeros_like(table.ends), table, som.codebook.size)


@partial(jax.jit, static_argnames="neighbourhood")
def present_in_turn(
    som: Som, inputs: Inputs, turns: Turns, neighbourhood: Neighbourhood
) -> tuple[Som, Int[Array, " V"], Float[Array, " V"]]:
    """An online epoch: the map, each vertex's winner, and each turn's label error.

    A parent sees the winner that its child had when it was presented.
    """

    def present(carry: tuple[Som, Array], turn: Turns) -> tuple[tuple[Som, Array], Array]:
        som, winners = carry
        x = build_inputs(inputs, winners, som.lattice, turn.vertex)
        winner = find_winners(som, x, distance=inputs.table.search.distance)
        label_error = jnp.sum((x - som.codebook[winner])[: inputs.layout.label_width] ** 2)
        som = online_update(som, x, winner, turn.rate, turn.radius, neighbourhood=neighbourhood)
        return (som, winners.at[turn.vertex].set(winner)), label_error

    (som, winners), label_errors = lax.scan(present, (som, jnp.zeros_like(inputs.rows)), turns)
    return som, winners, label_errors
