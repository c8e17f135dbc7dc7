"""Sums over the rows of a table. They run a chunk at a time, as XLA would otherwise hold every term at once."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array

LEAST_WEIGHT = 1e-20
"""Below this a unit has no weight. Left to underflow, the limit would depend on the device and the precision."""

_CHUNK = 2048
"""The size of every table is a multiple of this."""
_FEW_NUMBERS = 1 << 22


def sums_in_cells(
    values: Array, masses: Array, cells: Array, n_cells: int, term: Callable[[Array], Array] = lambda rows: rows
) -> tuple[Array, Array]:
    """Each cell's Σ mass·term(value), (n_cells, k), and Σ mass, (n_cells, 1). Terms are added in their order."""
    chunks = in_chunks(values.shape[1], values, masses, cells)

    def sums_from(origins: Array | None) -> Array:
        def add(sums: Array, chunk: tuple[Array, ...]) -> tuple[Array, None]:
            values, masses, cells = chunk
            terms = term(values) if origins is None else term(values) - origins[cells]
            return sums.at[cells].add(masses[:, None] * terms, wrap_negative_indices=False), None

        return lax.scan(add, jnp.zeros((n_cells, jax.eval_shape(term, values).shape[1]), jnp.float32), chunks)[0]

    total = jax.ops.segment_sum(masses[:, None], cells, n_cells)
    # A long float32 sum drifts, so a second pass adds what the first one's mean leaves over.
    divisor = jnp.maximum(total, LEAST_WEIGHT)
    rough = sums_from(None) / divisor
    return total * (rough + sums_from(rough) / divisor), total


def in_chunks(width: int, *arrays: Array) -> tuple[Array, ...]:
    """With a new first axis over the chunks. There is only one if the work on `width` columns is small."""
    n_rows = len(arrays[0])
    size = _CHUNK if n_rows % _CHUNK == 0 and n_rows * width > _FEW_NUMBERS else n_rows
    return tuple(array.reshape(n_rows // size if size else 1, size, *array.shape[1:]) for array in arrays)
