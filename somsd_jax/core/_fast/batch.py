"""The batch update without whole inputs: a category is one index, and the slots are the edges that exist."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int

from ..._base.tracing import AnyArray, fenced, namespace
from ..._inputs.columns import read_places
from ..._inputs.lattice import TRACE, Lattice
from ..._inputs.table import Table
from .._loops import in_chunks, sums_in_cells
from .._map import Som
from .._neighbourhood import Neighbourhood, means_or, smooth


def update_from_table(
    som: Som,
    table: Table,
    winners: Int[AnyArray, " D"],
    live_sums: Array | None,
    radius: ArrayLike,
    neighbourhood: Neighbourhood,
    axis_name: str | None = None,
) -> tuple[Som, Float[Array, ""]]:
    """`batch_update` at a cost per edge, and the mean label error. `axis_name` sums over the shards of the data."""
    totals, tally = _totals(som, table, winners, live_sums)
    if axis_name is not None:
        totals, tally = lax.psum((totals, tally), axis_name)
    n_places = table.layout.live_width if live_sums is None else 0
    return _moved(som, totals, tally, radius, neighbourhood, n_places)


@jax.jit
def _totals(som: Som, table: Table, winners: Array, live_sums: Array | None) -> tuple[Array, Array]:
    """Each unit's sums and hits, (N, K + 1), and the totals of the label errors, the vertices and the rows."""
    som, table = fenced((som, table))
    layout, n_units = table.layout, som.lattice.n_units
    features, hits = sums_in_cells(table.features, table.pulls, winners, n_units)
    numbers, frozen = jnp.split(features, [layout.n_numbers], axis=1)
    one_hot = jnp.zeros((n_units, sum(layout.vocabularies)), jnp.float32)
    one_hot = one_hot.at[winners[:, None], table.categories].add(table.pulls[:, None])
    live_sums = _sums_of_places(table, winners, som.lattice) if live_sums is None else live_sums
    totals = jnp.hstack([numbers, one_hot, frozen, live_sums, hits])
    error = jnp.sum(table.counts * _label_errors(som, table, winners))
    return fenced((totals, jnp.stack([error, table.counts.sum(), jnp.float32(table.n_rows)])))


@partial(jax.jit, static_argnames=("neighbourhood", "n_places"))
def _moved(
    som: Som, totals: Array, tally: Array, radius: Array, neighbourhood: Neighbourhood, n_places: int
) -> tuple[Som, Array]:
    som, radius = fenced((som, radius))
    origin = np.zeros((1, len(som.weights)), np.float32)
    origin[0, len(som.weights) - n_places :] = -1
    sums, hits = smooth(som.lattice, totals[:, :-1], totals[:, -1:], radius, neighbourhood)
    codebook = means_or(sums, hits, som.codebook, origin)
    (error, n_vertices, n_rows), is_idle = tally, totals[:, -1:] == 0
    has_collapsed = (jnp.sum(~is_idle) == 1) & (n_rows > 1)
    codebook = jnp.where(has_collapsed & is_idle, codebook + TRACE * (som.codebook - codebook), codebook)
    return fenced((som._replace(codebook=codebook), error / n_vertices))


@jax.jit
def mean_label_error(som: Som, table: Table, winners: Int[AnyArray, " D"]) -> Float[Array, ""]:
    return jnp.sum(table.counts * _label_errors(som, table, winners), dtype=jnp.float32) / table.counts.sum()


def _sums_of_places(table: Table, winners: Array, lattice: Lattice) -> Array:
    """(N, k) each unit's sum of its vertices' slots, counted from an empty one."""
    links, slots = table.links, table.layout.slots
    if not slots:
        return jnp.zeros((lattice.n_units, 0), jnp.float32)
    cells, masses = winners[table.owners] * slots + links.slots, table.pulls[table.owners] * links.shares
    sums, _ = sums_in_cells(read_places(winners, lattice)(links.targets), masses, cells, lattice.n_units * slots)
    return sums.reshape(lattice.n_units, -1)


def _label_errors(som: Som, table: Table, winners: Array) -> Array:
    n_numbers = table.layout.n_numbers

    def of_numbers(chunk: tuple[Array, Array]) -> Array:
        return jnp.sum((chunk[0][:, :n_numbers] - som.codebook[chunk[1], :n_numbers]) ** 2, axis=1)

    errors = lax.map(of_numbers, in_chunks(n_numbers, table.features, winners)).ravel()
    return errors + category_errors(som.codebook[:, table.layout.one_hot], table.categories, winners)


def category_errors(
    one_hot: Float[AnyArray, "N C"],
    categories: Int[AnyArray, "n c"],
    winners: Int[AnyArray, " n"],
    weights: Float[AnyArray, " C"] | None = None,
) -> Float[AnyArray, " n"] | int:
    """From one-hot codes to their winners' columns, at a cost per category. `weights` are squared."""
    if not categories.shape[1]:
        return 0
    xp = namespace(one_hot, categories, winners)
    weights = xp.ones(one_hot.shape[1], one_hot.dtype) if weights is None else weights
    gains = xp.sum(weights[categories] * (1 - 2 * one_hot[winners[:, None], categories]), axis=1)
    return xp.maximum(xp.sum(weights[None] * one_hot**2, axis=1)[winners] + gains, 0)
