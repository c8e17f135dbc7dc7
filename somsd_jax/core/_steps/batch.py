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
from .packed import Packed
from .search import by_vertex, search, search_densely
from .som import EpochInfo, Som, check_fits, inputs_for, plain
from .sums import LEAST_WEIGHT, in_chunks, sums_in_cells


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
    inputs = inputs_for(som, packed, backend)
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
    totals, error = _totals(som, table, winners, live_sums)
    if axis_name is not None:
        totals, error = lax.psum((totals, error), axis_name)
    n_places = table.layout.live_width if live_sums is None else 0
    return _moved(som, totals, error, radius, neighbourhood, n_places)


@jax.jit
def _totals(som: Som, table: Table, winners: Array, live_sums: Array | None) -> tuple[Array, Array]:
    """Those of `weighted_means`, and the summed label error. This is all that a new size of table compiles."""
    som, table = fenced((som, table))
    layout, n_units = table.layout, som.lattice.n_units
    features, hits = sums_in_cells(table.features, table.counts, winners, n_units)
    numbers, frozen = jnp.split(features, [layout.n_numbers], axis=1)
    one_hot = jnp.zeros((n_units, sum(layout.vocabularies)), jnp.float32)
    one_hot = one_hot.at[winners[:, None], table.categories].add(table.counts[:, None])
    live_sums = _sums_of_places(table, winners, som.lattice) if live_sums is None else live_sums
    totals = jnp.hstack([numbers, one_hot, frozen, live_sums, hits])
    return fenced((totals, jnp.sum(table.counts * _label_errors(som, table, winners))))


@partial(jax.jit, static_argnames=("neighbourhood", "n_places"))
def _moved(som: Som, totals: Array, error: Array, radius: Any, neighbourhood: Any, n_places: int) -> tuple[Som, Array]:
    som, radius = fenced((som, radius))
    origin = np.zeros((1, len(som.weights)), np.float32)
    origin[0, len(som.weights) - n_places :] = -1
    codebook = weighted_means(som.lattice, totals, radius, neighbourhood, som.codebook, origin)
    return fenced((som._replace(codebook=codebook), error / totals[:, -1].sum()))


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

    def of_numbers(chunk: tuple[Array, Array]) -> Array:
        return jnp.sum((chunk[0][:, :n_numbers] - som.codebook[chunk[1], :n_numbers]) ** 2, axis=1)

    errors = lax.map(of_numbers, in_chunks(n_numbers, table.features, winners)).ravel()
    return errors + category_errors(som.codebook[:, table.layout.one_hot], table.categories, winners)


def category_errors(one_hot: Any, categories: Any, winners: Any, weights: Any = None) -> Any:
    """(n,) from one-hot codes to their winners' columns, (N, C), at a cost per category. `weights` are squared."""
    if not categories.shape[1]:
        return 0
    xp = namespace(one_hot, categories, winners)
    weights = xp.ones(one_hot.shape[1], one_hot.dtype) if weights is None else weights
    gains = xp.sum(weights[categories] * (1 - 2 * one_hot[winners[:, None], categories]), axis=1)
    return xp.maximum(xp.sum(weights[None] * one_hot**2, axis=1)[winners] + gains, 0)
