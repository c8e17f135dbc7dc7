"""A map's state, and how it starts."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from .._errors import InputError
from .._lattice import Lattice
from .._packing import LABEL, Packed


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
    mu = jnp.asarray(mu, jnp.float32)
    needed = max(packed._groups) + 1
    if mu.ndim != 1 or len(mu) < needed:
        raise InputError(f"mu must be a vector of {needed} weights; got the shape {mu.shape}")
    return mu[np.array(packed._groups)]


@jax.jit
def init_som(key: PRNGKeyArray, packed: Packed, lattice: Lattice, mu: ArrayLike | Sequence[ArrayLike]) -> Som:
    """The indices paper's start: label columns uniform over the data's range, context columns in [−1, 0]."""
    is_label = np.array(packed._groups) == LABEL
    low = jnp.full(packed.n_columns, -1, jnp.float32).at[is_label].set(labels_of(packed).min(axis=0))
    high = jnp.zeros(packed.n_columns, jnp.float32).at[is_label].set(labels_of(packed).max(axis=0))
    draws = jax.random.uniform(key, (lattice.n_units, packed.n_columns), jnp.float32)
    return Som(low[None] + draws * (high - low)[None], column_weights(packed, mu), lattice)


def labels_of(packed: Packed) -> Float[Array, "V p"]:
    return packed._features[:, : packed._groups.count(LABEL)]


def check_fits(som: Som, n_columns: int) -> None:
    expected = (som.lattice.n_units, n_columns), (n_columns,)
    if (som.codebook.shape, som.weights.shape) != expected:
        raise InputError(
            f"inputs of {n_columns} columns on this lattice need a codebook of the shape {expected[0]} and "
            f"weights of the shape {expected[1]}; got {som.codebook.shape} and {som.weights.shape}"
        )
