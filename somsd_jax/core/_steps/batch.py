"""The batch rule: every unit becomes the neighbourhood-weighted mean of the inputs."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int

from ..._inputs.packing import Packed
from ..._inputs.table import Table
from .encode import by_vertex, encode_table, places_of
from .neighbourhood import Neighbourhood, smooth
from .som import EpochInfo, Som, check_fits

_LEAST_WEIGHT = 1e-20
"""Below this a unit has no weight. Left to underflow, the limit would depend on the device and the precision."""


@partial(jax.jit, static_argnames="neighbourhood")
def batch_update(
    som: Som,
    inputs: Float[ArrayLike, "V K"],
    winners: Int[ArrayLike, " V"],
    radius: ArrayLike,
    *,
    neighbourhood: Neighbourhood = "gaussian",
) -> Som:
    """m_i = Σ_v h(i, r_v)·x_v / Σ_v h(i, r_v), at the radius σ. A unit with no weight keeps its vector."""
    inputs = jnp.asarray(inputs, jnp.float32)
    check_fits(som, inputs.shape[1])
    sums, hits = _sums(inputs, jnp.ones(len(inputs), jnp.float32), jnp.asarray(winners), som.lattice.n_units)
    return _move(som, jnp.hstack([sums, hits]), 0, radius, neighbourhood)


def batch_epoch(
    som: Som, packed: Packed, radius: ArrayLike, *, neighbourhood: Neighbourhood = "gaussian"
) -> tuple[Som, EpochInfo]:
    """Encode all graphs, then update once. The rule draws no random numbers, so it takes no key."""
    winners = encode_table(som, packed._table)
    moved, error = update_from_table(som, packed._table, winners, radius, neighbourhood)
    return moved, EpochInfo(by_vertex(winners, packed._rows), error)


@partial(jax.jit, static_argnames=("neighbourhood", "axis_name"))
def update_from_table(
    som: Som,
    table: Table,
    winners: Int[Array, " D"],
    radius: ArrayLike,
    neighbourhood: Neighbourhood,
    axis_name: str | None = None,
) -> tuple[Som, Float[Array, ""]]:
    """`batch_update` at a cost per edge, and the mean label error. `axis_name` sums over the shards of the data."""
    layout, links, n_units = table.layout, table.links, som.lattice.n_units
    features, hits = _sums(table.features, table.counts, winners, n_units)
    numbers, frozen = jnp.split(features, [layout.n_numbers], axis=1)
    one_hot = jnp.zeros((n_units, sum(layout.vocabularies)), jnp.float32)
    one_hot = one_hot.at[winners[:, None], table.categories].add(table.counts[:, None])
    places = jnp.zeros((n_units, 0), jnp.float32)
    if layout.slots:
        cells, masses = winners[table.owners] * layout.slots + links.slots, table.counts[table.owners] * links.shares
        places, _ = _sums(places_of(winners[links.targets], som.lattice), masses, cells, n_units * layout.slots)
    totals = jnp.hstack([numbers, one_hot, frozen, places.reshape(n_units, 2 * layout.slots), hits])
    error = jnp.sum(table.counts * _label_errors(som, table, winners))
    if axis_name is not None:
        totals, error = lax.psum((totals, error), axis_name)
    origin = -(np.arange(layout.n_columns) >= layout.first_slot).astype(np.float32)
    return _move(som, totals, origin[None], radius, neighbourhood), error / totals[:, -1].sum()


def _sums(values: Array, masses: Array, cells: Array, n_cells: int) -> tuple[Array, Array]:
    """Each cell's Σ mass·value, (n_cells, k), and Σ mass, (n_cells, 1)."""
    add = partial(jax.ops.segment_sum, segment_ids=cells, num_segments=n_cells)
    total = add(masses[:, None])
    # A long float32 sum drifts, so a second pass adds what the first one's mean leaves over.
    divisor = jnp.maximum(total, _LEAST_WEIGHT)
    rough = add(masses[:, None] * values) / divisor
    return total * (rough + add(masses[:, None] * (values - rough[cells])) / divisor), total


def _move(som: Som, totals: Array, origin: ArrayLike, radius: ArrayLike, neighbourhood: Neighbourhood) -> Som:
    """`totals`, (N, K + 1), has each unit's sum of inputs, counted from `origin`, and then its hits."""
    sums, weight = jnp.split(smooth(som.lattice, totals, radius, neighbourhood), [totals.shape[1] - 1], axis=1)
    means = sums / jnp.maximum(weight, _LEAST_WEIGHT) + origin
    return som._replace(codebook=jnp.where(weight > _LEAST_WEIGHT, means, som.codebook))


def _label_errors(som: Som, table: Table, winners: Array) -> Array:
    numbers, one_hot = som.codebook[:, : table.layout.n_numbers], som.codebook[:, table.layout.one_hot]
    errors = jnp.sum((table.features[:, : table.layout.n_numbers] - numbers[winners]) ** 2, axis=1)
    if table.layout.vocabularies:
        gains = jnp.sum(1 - 2 * one_hot[winners[:, None], table.categories], axis=1)
        errors += jnp.maximum(jnp.sum(one_hot**2, axis=1)[winners] + gains, 0)
    return errors
