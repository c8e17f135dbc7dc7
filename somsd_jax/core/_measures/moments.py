"""Running means and variances for many cells at once, as a pytree."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike
from jaxtyping import Float, Int

from ..._base.tracing import AnyArray, count_by, max_by, namespace, sum_by
from .index import means_of


class Moments(NamedTuple):
    """The count, mean and variance of the p-vectors seen in each of M cells.

    `update` and `merge` are pure and jitted, and keep all shapes, so this can be the carry of a `lax.scan`.
    A mean is held as one of the cell's values plus a small shift, so a large offset costs no accuracy.

    Attributes:
        counts: (M,)
        pivot: (M, p) the first value seen.
        shift: (M, p) the mean minus the pivot.
        squares: (M,) the sum of squared distances from the mean.
    """

    counts: Array
    pivot: Array
    shift: Array
    squares: Array

    @classmethod
    def empty(cls, n_cells: int, width: int) -> "Moments":
        """Cells that have seen nothing yet, for vectors of this width."""
        vectors = jnp.zeros((n_cells, width), jnp.float32)
        return cls(jnp.zeros(n_cells, jnp.int32), vectors, vectors, jnp.zeros(n_cells, jnp.float32))

    @property
    def mean(self) -> Array:
        """(M, p); 0 for an empty cell."""
        return self.pivot + self.shift

    @property
    def variance(self) -> Array:
        """(M,) divided by n and summed over the p columns; 0 for an empty cell."""
        return self.squares / jnp.maximum(self.counts, 1).astype(jnp.float32)

    @jax.jit
    def update(self, cells: ArrayLike, values: ArrayLike) -> "Moments":
        """Add n values, (n, p), to their cells, (n,). Rows whose cell is not in 0 … M − 1 are padding."""
        return self.merge(moments_of(jnp.asarray(cells), jnp.asarray(values, jnp.float32), len(self.counts)))

    @jax.jit
    def merge(self, other: "Moments") -> "Moments":
        """The moments of both sets of values, cell by cell."""
        count = self.counts + other.counts
        share = other.counts.astype(jnp.float32) / jnp.maximum(count, 1).astype(jnp.float32)
        # An empty side has no pivot of its own, so it takes the other's.
        pivot = jnp.where(self.counts[:, None] > 0, self.pivot, other.pivot)
        gap = jnp.where(other.counts[:, None] > 0, (other.pivot - pivot) + (other.shift - self.shift), 0)
        between = jnp.sum(gap**2, axis=1) * share * self.counts.astype(jnp.float32)
        return Moments(count, pivot, self.shift + gap * share[:, None], self.squares + other.squares + between)


def moments_of(cells: Int[AnyArray, " n"], values: Float[AnyArray, "n p"], n_cells: int) -> Moments:
    """Of n values in their cells. On the host the arrays are NumPy's, in the values' precision."""
    xp, counts = namespace(cells, values), count_by(cells, n_cells)
    from_end = max_by(cells, xp.arange(len(cells), 0, -1, dtype=jnp.int32), n_cells)
    pivot = xp.pad(values, ((0, 1), (0, 0)))[len(cells) - from_end]
    offsets = values - pivot[cells]
    shift = means_of(sum_by(cells, offsets, n_cells), counts[:, None])
    return Moments(counts, pivot, shift, sum_by(cells, ((offsets - shift[cells]) ** 2).sum(axis=1), n_cells))
