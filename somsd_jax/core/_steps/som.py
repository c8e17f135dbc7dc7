"""A map's state, and how it starts."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from ..._base.errors import InputError
from ..._base.tracing import fenced
from ..._inputs.lattice import Lattice, places_of
from ..._inputs.layout import Backend, Layout
from ..._inputs.packing import Inputs
from ..._inputs.table import Table
from .packed import Packed, unpack


class Som(NamedTuple):
    """One map, as a pytree.

    Attributes:
        codebook: (N, K) the units' vectors m_i.
        weights: (K,) the diagonal of Λ.
        lattice: the geometry; static.
    """

    codebook: Array
    weights: Array
    lattice: Lattice


class SomWithDistance(Som):
    """A map for inputs that were packed with a distance. JAX keeps the class, so nothing takes it for a plain map."""


class EpochInfo(NamedTuple):
    """What an epoch saw. Units move after they are chosen, so `encode` again to map the data.

    Attributes:
        winners: (V,) the unit chosen for each vertex.
        label_error: the mean squared distance from a label to its winner's, at the time of the choice.
    """

    winners: Array
    label_error: Array


def column_weights(packed: Packed, mu: ArrayLike | Sequence[ArrayLike]) -> Float[Array, " K"]:
    """The diagonal of Λ from μ: μ1 for the label's columns, μ2 for the children's and μ3 for any parents'."""
    return weights_by_column(unpack(packed).layout, mu)


def init_som(key: PRNGKeyArray, packed: Packed, lattice: Lattice, mu: ArrayLike | Sequence[ArrayLike]) -> Som:
    """The indices paper's start: numbers uniform over the data's range, and context columns in [−1, 0].

    One-hot columns start in [0, 1/C], for a vocabulary of C entries.
    """
    table = unpack(packed).table
    check_places(table, lattice)
    som = start_between(key, *label_range(table), table.layout, lattice, mu)
    return som if table.search.distance is None else SomWithDistance(*som)


@jax.jit
def label_range(table: Table) -> tuple[Float[Array, " n"], Float[Array, " n"]]:
    numbers, is_real = table.features[:, : table.layout.n_numbers], table.counts[:, None] > 0
    return numbers.min(axis=0, where=is_real, initial=jnp.inf), numbers.max(axis=0, where=is_real, initial=-jnp.inf)


@partial(jax.jit, static_argnames="layout")
def start_between(
    key: PRNGKeyArray,
    low: ArrayLike,
    high: ArrayLike,
    layout: Layout,
    lattice: Lattice,
    mu: ArrayLike | Sequence[ArrayLike],
) -> Som:
    low, high = fenced((low, high))
    sizes, n_context = np.array(layout.vocabularies, int), layout.n_columns - layout.label_width
    low = jnp.concatenate([low, np.zeros(sizes.sum()), np.full(n_context, -1.0)], dtype=jnp.float32)
    high = jnp.concatenate([high, np.repeat(1 / sizes, sizes), np.zeros(n_context)], dtype=jnp.float32)
    draws = jax.random.uniform(key, (lattice.n_units, layout.n_columns), jnp.float32)
    return Som(fenced(low[None] + draws * (high - low)[None]), weights_by_column(layout, mu), lattice)


def weights_by_column(layout: Layout, mu: ArrayLike | Sequence[ArrayLike]) -> Array:
    mu, needed = jnp.asarray(mu, jnp.float32), layout.groups.max() + 1
    if mu.ndim != 1 or len(mu) < needed:
        raise InputError(f"mu must be a vector of {needed} weights; got the shape {mu.shape}")
    return mu[layout.groups]


def plain(som: Som) -> Som:
    """Without what a model's map knows of its model, so that all maps share their compilations."""
    return Som(*som)


def as_float32(som: Som) -> Som:
    return Som(jnp.asarray(som.codebook, jnp.float32), jnp.asarray(som.weights, jnp.float32), som.lattice)


def inputs_for(som: Som, packed: Packed, backend: Backend | None) -> Inputs:
    inputs = unpack(packed, backend)
    if packed.is_raw and getattr(som, "is_scaled", False):
        raise InputError(
            "the map reads scaled labels, and core.pack scales nothing; use the `packed` that Model.encode_levels gives"
        )
    return inputs


def check_reads(som: Som, table: Table) -> None:
    check_places(table, som.lattice)
    check_fits(som, table.layout.n_columns)


def check_places(table: Table, lattice: Lattice) -> None:
    width = places_of(lattice).shape[1]
    if table.search.live is None and table.layout.message_width != width:
        raise InputError(f"a place on this lattice has {width} columns; give the lattice to core.pack too")


def check_fits(som: Som, n_columns: int) -> None:
    expected = (som.lattice.n_units, n_columns), (n_columns,)
    if (som.codebook.shape, som.weights.shape) != expected:
        raise InputError(
            f"inputs of {n_columns} columns on this lattice need a codebook of the shape {expected[0]} and "
            f"weights of the shape {expected[1]}; got {som.codebook.shape} and {som.weights.shape}"
        )
