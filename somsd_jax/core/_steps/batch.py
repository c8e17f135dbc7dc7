"""The batch rule: every unit becomes the neighbourhood-weighted mean of the inputs."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int

from ..._base.tracing import fenced, namespace
from ..._inputs.lattice import Lattice
from ..._inputs.layout import Backend
from ..._inputs.table import Table
from .checks import check_indices, check_shape
from .columns import read_places
from .neighbourhood import Neighbourhood, smooth
from .packed import Packed, unpack
from .search import by_vertex, search, search_densely
from .som import EpochInfo, Som, check_fits, plain

LEAST_WEIGHT = 1e-20
"""Below this a unit has no weight. Left to underflow, the limit would depend on the device and the precision."""


def batch_update(
    som: Som,
    inputs: Float[ArrayLike, "V K"],
    winners: Int[ArrayLike, " V"],
    radius: ArrayLike,
    *,
    neighbourhood: Neighbourhood = "gaussian",
) -> Som:
    """m_i = Σ_v h(i, r_v)·x_v / Σ_v h(i, r_v), at the radius σ. A unit with no weight keeps its vector.

    A winner that is no unit is refused where it is known. Under `jit`, and for −1 anywhere, its input is left out.
    """
    check_shape("inputs", inputs, (None, None))
    check_fits(som, np.shape(inputs)[1])
    check_shape("winners", winners, np.shape(inputs)[:1], ", one for each input")
    check_indices("winners", winners, som.lattice.n_units, least=-1)
    check_shape("the radius", radius, ())
    return som._replace(codebook=_update_from_inputs(plain(som), inputs, winners, radius, neighbourhood))


def batch_epoch(
    som: Som,
    packed: Packed,
    radius: ArrayLike,
    *,
    neighbourhood: Neighbourhood = "gaussian",
    backend: Backend | None = None,
) -> tuple[Som, EpochInfo]:
    """Encode all graphs, then update once. The rule draws no random numbers, so it takes no key."""
    check_shape("the radius", radius, ())
    inputs = unpack(packed, backend)
    moved, winners, error = batch_step(plain(som), inputs.table, radius, neighbourhood)
    return som._replace(codebook=moved.codebook), EpochInfo(by_vertex(winners, inputs.rows), error)


def batch_step(som: Som, table: Table, radius: Any, neighbourhood: Any, handicaps: Any = None) -> tuple[Som, Any, Any]:
    """The map after an epoch, the winners of the rows, and the mean label error."""
    winners, live_sums = winners_and_sums(som, table, handicaps)
    moved, error = update_from_table(som, table, winners, live_sums, radius, neighbourhood)
    return moved, winners, error


def winners_and_sums(som: Som, table: Table, handicaps: Any = None) -> tuple[Array, Array | None]:
    """The rows' winners and, where messages do not follow from those alone, each unit's sum of live columns."""
    if table.search.live is None:
        return search(som, table, handicaps=handicaps), None
    found = search_densely(som, table, handicaps=handicaps)
    return found.chosen, found.live_sums


@partial(jax.jit, static_argnames=("neighbourhood", "axis_name"))
def update_from_table(
    som: Som,
    table: Table,
    winners: Int[Array, " D"],
    live_sums: Array | None,
    radius: ArrayLike,
    neighbourhood: Any,
    axis_name: str | None = None,
) -> tuple[Som, Float[Array, ""]]:
    """`batch_update` at a cost per edge, and the mean label error. `axis_name` sums over the shards of the data."""
    som, table, radius = fenced((som, table, radius))
    layout, n_units = table.layout, som.lattice.n_units
    features, hits = sums_in_cells(table.features, table.counts, winners, n_units)
    numbers, frozen = jnp.split(features, [layout.n_numbers], axis=1)
    one_hot = jnp.zeros((n_units, sum(layout.vocabularies)), jnp.float32)
    one_hot = one_hot.at[winners[:, None], table.categories].add(table.counts[:, None])
    origin = np.zeros((1, layout.n_columns), np.float32)
    if live_sums is None:
        live_sums, origin[0, layout.first_slot :] = _sums_of_places(table, winners, som.lattice), -1
    totals = jnp.hstack([numbers, one_hot, frozen, live_sums, hits])
    error = jnp.sum(table.counts * _label_errors(som, table, winners))
    if axis_name is not None:
        totals, error = lax.psum((totals, error), axis_name)
    codebook = weighted_means(som.lattice, totals, radius, neighbourhood, som.codebook, origin)
    return fenced((som._replace(codebook=codebook), error / totals[:, -1].sum()))


def sums_in_cells(values: Array, masses: Array, cells: Array, n_cells: int) -> tuple[Array, Array]:
    """Each cell's Σ mass·value, (n_cells, k), and Σ mass, (n_cells, 1)."""
    add = partial(jax.ops.segment_sum, segment_ids=cells, num_segments=n_cells)
    total = add(masses[:, None])
    # A long float32 sum drifts, so a second pass adds what the first one's mean leaves over.
    divisor = jnp.maximum(total, LEAST_WEIGHT)
    rough = add(masses[:, None] * values) / divisor
    return total * (rough + add(masses[:, None] * (values - rough[cells])) / divisor), total


def weighted_means(
    lattice: Lattice, totals: Array, radius: ArrayLike, neighbourhood: Any, kept: Array, origin: ArrayLike = 0.0
) -> Array:
    """`totals`, (N, K + 1), has each unit's sum, counted from `origin`, and its hits. With no weight it is `kept`."""
    sums, weight = jnp.split(smooth(lattice, totals, radius, neighbourhood), [totals.shape[1] - 1], axis=1)
    has_weight = ~(weight <= LEAST_WEIGHT)  # A NaN from a user's neighbourhood must show.
    return jnp.where(has_weight, _ratio(sums, jnp.where(has_weight, weight, 1)) + origin, kept)


@jax.custom_jvp
def _ratio(sums: Array, weight: Array) -> Array:
    return sums / weight


@_ratio.defjvp
def _ratio_jvp(primals: tuple[Array, Array], tangents: tuple[Array, Array]) -> tuple[Array, Array]:
    """The usual rule squares the weight, which underflows far from every hit."""
    means = _ratio(*primals)
    return means, (tangents[0] - means * tangents[1]) / primals[1]


@partial(jax.jit, static_argnames="neighbourhood")
def _update_from_inputs(som: Som, inputs: Array, winners: Array, radius: Array, neighbourhood: Any) -> Array:
    masses = jnp.ones(len(inputs), jnp.float32)
    totals = jnp.hstack(sums_in_cells(inputs.astype(jnp.float32), masses, winners, som.lattice.n_units))
    return weighted_means(som.lattice, totals, radius, neighbourhood, som.codebook)


def _sums_of_places(table: Table, winners: Array, lattice: Lattice) -> Array:
    """(N, k) each unit's sum of its vertices' slots, counted from an empty one."""
    links, slots = table.links, table.layout.slots
    if not slots:
        return jnp.zeros((lattice.n_units, 0), jnp.float32)
    cells, masses = winners[table.owners] * slots + links.slots, table.counts[table.owners] * links.shares
    sums, _ = sums_in_cells(read_places(winners, lattice)(links.targets), masses, cells, lattice.n_units * slots)
    return sums.reshape(lattice.n_units, -1)


def _label_errors(som: Som, table: Table, winners: Array) -> Array:
    n_numbers = table.layout.n_numbers
    errors = jnp.sum((table.features[:, :n_numbers] - som.codebook[winners, :n_numbers]) ** 2, axis=1)
    return errors + category_errors(som.codebook[:, table.layout.one_hot], table.categories, winners)


def category_errors(one_hot: Any, categories: Any, winners: Any, weights: Any = None) -> Any:
    """(n,) from one-hot codes to their winners' columns, (N, C), at a cost per category. `weights` are squared."""
    if not categories.shape[1]:
        return 0
    xp = namespace(one_hot, categories, winners)
    weights = xp.ones(one_hot.shape[1], one_hot.dtype) if weights is None else weights
    gains = xp.sum(weights[categories] * (1 - 2 * one_hot[winners[:, None], categories]), axis=1)
    return xp.maximum(xp.sum(weights[None] * one_hot**2, axis=1)[winners] + gains, 0)
