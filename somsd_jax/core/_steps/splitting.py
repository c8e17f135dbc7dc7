"""Units that hold several categories, split onto idle units.

The batch rule alone never parts two categories that have met on one unit: both pull its neighbours alike, so none
comes nearer to either. So the nearest idle unit becomes a copy that leans towards the rarer one, and wins it.
"""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int

from ..._base.tracing import fenced, in_namespace, namespace, sum_by
from ..._inputs.packing import Inputs
from .som import Som

SPLIT_RADIUS = 0.5
"""Under this radius, a unit keeps most of what its own inputs give it, so a split lasts."""

_LEAN = 0.5


def count_ones(inputs: Inputs, winners: Any, masses: Any, flags: Sequence[int], n_units: int) -> Any:
    """(N, f + C) how many of each unit's vertices have a 1 in each of the `flags`, and then in each one-hot column.

    Flags are the columns of numbers that hold only 0 and 1. `winners` is (V,).
    """
    table, n_entries = inputs.table, sum(inputs.layout.vocabularies)
    arrays = table.features, table.categories, inputs.rows, winners, masses
    features, categories, rows, winners, masses = in_namespace(arrays)
    xp = namespace(winners)
    of_categories = xp.zeros(n_units * n_entries)
    for entries in categories.T:
        of_categories += sum_by(winners * n_entries + entries[rows], masses, n_units * n_entries)
    of_flags = [sum_by(winners, masses * features[rows, k], n_units)[:, None] for k in flags]
    return xp.hstack([*of_flags, of_categories.reshape(n_units, n_entries)], dtype=np.float32)


def minorities(ones: Any, hits: Any) -> Any:
    """(N, f + C) how many of a unit's vertices differ from the most of them in a column."""
    return namespace(ones, hits).minimum(ones, hits[:, None] - ones)


@jax.jit
def split_units(
    som: Som, ones: Float[ArrayLike, "N c"], hits: Float[ArrayLike, " N"], columns: Int[ArrayLike, " c"]
) -> Som:
    """Give each minority an idle unit, the largest first, while there are any. `ones` counts these `columns`."""
    som, ones, hits, columns = fenced((som, jnp.asarray(ones), jnp.asarray(hits), jnp.asarray(columns)))
    sizes, units = minorities(ones, hits), jnp.arange(len(hits))
    # The commonest of a unit's categories stays, so that most vertices keep their place.
    commonest, has_several = jnp.argmax(ones * (sizes > 0), axis=1), jnp.sum(sizes > 0, axis=1) > 1
    sizes = sizes.at[units, commonest].multiply(~has_several)
    largest, cells = lax.top_k(sizes.ravel(), len(units))
    sources, places = jnp.divmod(cells, sizes.shape[1])

    def take_nearest_idle(turn: Array, turns: Array) -> Array:
        squares = som.lattice.squared_distance(units, jnp.full_like(units, sources[turn]))
        is_free = (hits == 0) & (turns < 0)
        return turns.at[jnp.argmin(jnp.where(is_free, squares, jnp.inf))].set(turn)

    n_splits = jnp.minimum(jnp.sum(largest > 0), jnp.sum(hits == 0))
    turns = lax.fori_loop(0, n_splits, take_nearest_idle, jnp.full_like(units, -1))
    source, place = sources[turns], places[turns]
    lean = jnp.where(2 * ones[source, place] <= hits[source], _LEAN, -_LEAN)
    copies = som.codebook[source].at[units, columns[place]].add(lean)
    return fenced(som._replace(codebook=jnp.where(turns[:, None] < 0, som.codebook, copies)))
