"""A map as a value, and where it starts."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import DTypeLike
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from .._base.errors import InputError
from .._base.tracing import AnyArray, fenced, in_namespace, namespace
from .._inputs.lattice import Lattice
from .._inputs.table import Layout, Table
from ._plane import labels_on
from ._random import uniform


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


def label_range(table: Table) -> tuple[Float[AnyArray, " n"], Float[AnyArray, " n"]]:
    features, counts = in_namespace((table.features, table.counts))
    numbers, is_real = features[:, : table.layout.n_numbers], counts[:, None] > 0
    return numbers.min(axis=0, where=is_real, initial=np.inf), numbers.max(axis=0, where=is_real, initial=-np.inf)


def random_start(
    key: PRNGKeyArray,
    low: ArrayLike,
    high: ArrayLike,
    layout: Layout,
    lattice: Lattice,
    mu: ArrayLike | Sequence[ArrayLike],
    plane: Float[AnyArray, "3 p"] | None = None,
) -> Som:
    """The indices paper's: numbers uniform from `low` to `high`, and context in [−1, 0]. A `plane` sets the labels."""
    draws, low, high, plane = in_namespace((uniform(key, lattice.n_units, layout.n_columns), low, high, plane))
    xp = namespace(draws, low, high, plane)
    sizes, n_context = np.array(layout.vocabularies, int), layout.n_columns - layout.label_width
    low = xp.concatenate([low, np.zeros(sizes.sum()), np.full(n_context, -1.0)], dtype=np.float32)
    high = xp.concatenate([high, np.repeat(1 / sizes, sizes), np.zeros(n_context)], dtype=np.float32)
    codebook = low[None] + fenced(draws * (high - low)[None])
    if plane is not None:
        codebook = xp.hstack([labels_on(plane, lattice), codebook[:, layout.label_width :]])
    return Som(jax.device_put(fenced(codebook)), weights_by_column(layout, mu), lattice)


def weights_by_column(layout: Layout, mu: ArrayLike | Sequence[ArrayLike]) -> Float[Array, " K"]:
    mu, needed = namespace(mu).asarray(mu, np.float32), layout.groups.max() + 1
    if mu.ndim != 1 or len(mu) < needed:
        raise InputError(f"mu must be a vector of {needed} weights; got the shape {mu.shape}")
    return jax.device_put(mu[layout.groups])
