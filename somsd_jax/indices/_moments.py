"""Running means and variances for many cells at once, as a pytree."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike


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
        cells, values, n_cells = jnp.asarray(cells), jnp.asarray(values, jnp.float32), len(self.counts)
        count = jax.ops.segment_sum(jnp.ones(len(cells), jnp.int32), cells, n_cells)
        first = jax.ops.segment_min(jnp.arange(len(cells)), cells, n_cells)
        pivot = values.at[first].get(mode="fill", fill_value=0)
        offsets = values - pivot[cells]
        shift = jax.ops.segment_sum(offsets, cells, n_cells) / jnp.maximum(count, 1).astype(jnp.float32)[:, None]
        squares = jax.ops.segment_sum(jnp.sum((offsets - shift[cells]) ** 2, axis=1), cells, n_cells)
        return self.merge(Moments(count, pivot, shift, squares))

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
