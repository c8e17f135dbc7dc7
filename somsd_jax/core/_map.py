"""A map as a value, and where it starts."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import DTypeLike
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from .._base.errors import InputError, check_whole
from .._base.tracing import fenced, is_key
from .._inputs.lattice import Lattice
from .._inputs.table import Layout, Table
from ._plane import labels_on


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
    """A map in training under the user's distance, which `Model.from_som` must not drop. A model's is plain."""


def precision_of(som: Som) -> jnp.dtype:
    """float32, unless JAX allows float64 and the codebook has it."""
    return jax.dtypes.canonicalize_dtype(np.float64 if som.codebook.dtype == np.float64 else np.float32)


def in_precision(som: Som, dtype: DTypeLike) -> Som:
    def cast(array: ArrayLike) -> Array:
        # Every epoch passes here, and even an idle `asarray` takes as long as a small update.
        return array if isinstance(array, jax.Array) and array.dtype == dtype else jnp.asarray(array, dtype)

    return Som(cast(som.codebook), cast(som.weights), som.lattice)


@jax.jit
def label_range(table: Table) -> tuple[Float[Array, " n"], Float[Array, " n"]]:
    numbers, is_real = table.features[:, : table.layout.n_numbers], table.counts[:, None] > 0
    return numbers.min(axis=0, where=is_real, initial=jnp.inf), numbers.max(axis=0, where=is_real, initial=-jnp.inf)


@partial(jax.jit, static_argnames="layout")
def random_start(
    key: PRNGKeyArray,
    low: ArrayLike,
    high: ArrayLike,
    layout: Layout,
    lattice: Lattice,
    mu: ArrayLike | Sequence[ArrayLike],
    plane: Float[Array, "3 p"] | None = None,
) -> Som:
    """The indices paper's: numbers uniform from `low` to `high`, and context in [−1, 0]. A `plane` sets the labels."""
    low, high, plane = fenced((low, high, plane))
    sizes, n_context = np.array(layout.vocabularies, int), layout.n_columns - layout.label_width
    low = jnp.concatenate([low, np.zeros(sizes.sum()), np.full(n_context, -1.0)], dtype=jnp.float32)
    high = jnp.concatenate([high, np.repeat(1 / sizes, sizes), np.zeros(n_context)], dtype=jnp.float32)
    draws = jax.random.uniform(key, (lattice.n_units, layout.n_columns), jnp.float32)
    codebook = low[None] + draws * (high - low)[None]
    if plane is not None:
        codebook = codebook.at[:, : layout.label_width].set(labels_on(plane, lattice))
    return Som(fenced(codebook), weights_by_column(layout, mu), lattice)


def weights_by_column(layout: Layout, mu: ArrayLike | Sequence[ArrayLike]) -> Float[Array, " K"]:
    mu, needed = jnp.asarray(mu, jnp.float32), layout.groups.max() + 1
    if mu.ndim != 1 or len(mu) < needed:
        raise InputError(f"mu must be a vector of {needed} weights; got the shape {mu.shape}")
    return mu[layout.groups]


def as_key(seed: Any) -> PRNGKeyArray:
    """From a whole number, a key, or the two words of `jax.random.PRNGKey`."""
    if not isinstance(seed, jax.Array) or (seed.ndim == 0 and not is_key(seed)):
        check_whole("the seed", seed, 0, 2**32 - 1)
        return jax.random.key(np.uint32(seed))
    key = jax.random.wrap_key_data(seed) if (seed.shape, seed.dtype) == ((2,), np.uint32) else seed
    if key.ndim or not is_key(key):
        raise InputError(f"the seed must be a whole number or one JAX key; got {key.dtype} of the shape {key.shape}")
    return key


def describe_key(key: PRNGKeyArray) -> int | list[int]:
    """The number s for `jax.random.key(s)`, and the words of any other key."""
    words = np.asarray(jax.random.key_data(key)).tolist()
    return words[1] if words[:-1] == [0] else words


def keys_of_level(key: PRNGKeyArray, level: int) -> tuple[PRNGKeyArray, PRNGKeyArray]:
    """For its start, and for the orders of its epochs."""
    start_key, order_key = jax.random.split(jax.random.fold_in(key, level))
    return start_key, order_key
