"""Code that is written once, and runs in NumPy on known values and in JAX on traced ones.

On the host it compiles nothing for a new size of data, and keeps float64. Under `jit` its shapes are static.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Bool, Float, Int, Shaped

T = TypeVar("T")
if TYPE_CHECKING:
    AnyArray = Any  # Type checkers cannot follow a formula that runs in both libraries.
else:
    AnyArray = jax.Array | np.ndarray

_FEW_CELLS, _CELLS_A_PAIR = 1 << 16, 8


def is_traced(*values: Any) -> bool:
    return any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(values))


def is_key(array: AnyArray) -> bool:
    return jax.dtypes.issubdtype(array.dtype, jax.dtypes.prng_key)


def namespace(*values: Any) -> Any:
    """`jax.numpy` if any of the values is traced, and otherwise NumPy."""
    return jnp if is_traced(*values) else np


def in_namespace(values: T) -> T:
    """A pytree whose arrays are all NumPy's or, if one is traced, all JAX's, so that they can index each other."""
    return jax.tree.map(namespace(values).asarray, values)


def as_real(values: Shaped[AnyArray, "..."]) -> Float[AnyArray, "..."]:
    return values.astype(jnp.float32) if is_traced(values) else np.asarray(values, np.float64)


def as_number(value: Any) -> Any:
    return value if is_traced(value) else float(value)


def sum_by(cells: Int[AnyArray, " n"], values: Shaped[AnyArray, "n ..."], n_cells: int) -> Float[AnyArray, "M ..."]:
    """The sum of the values in each of M cells. Cells from M up are left out."""
    if is_traced(cells, values):
        return jax.ops.segment_sum(values, cells, n_cells)
    if values.ndim == 1:
        return np.bincount(cells, values, n_cells)[:n_cells]
    return np.array([sum_by(cells, column, n_cells) for column in values.T]).reshape(values.shape[1], n_cells).T


def count_by(cells: Int[AnyArray, " n"], n_cells: int) -> Int[AnyArray, " M"]:
    if is_traced(cells):
        return jax.ops.segment_sum(jnp.ones(len(cells), jnp.int32), cells, n_cells)
    return np.bincount(cells, minlength=n_cells)[:n_cells]


def max_by(cells: Int[AnyArray, " n"], values: Int[AnyArray, " n"], n_cells: int) -> Int[AnyArray, " M"]:
    """The greatest of some whole numbers from 0 in each cell, and 0 in an empty one. The cell M is left out."""
    if is_traced(cells, values):
        return jnp.zeros(n_cells, jnp.int32).at[cells].max(values, wrap_negative_indices=False)
    greatest = np.zeros(n_cells + 1, values.dtype)
    np.maximum.at(greatest, cells, values)
    return greatest[:-1]


def top_k(values: Float[AnyArray, " n"], k: int) -> tuple[Float[AnyArray, " k"], Int[AnyArray, " k"]]:
    """The k greatest, and their places. Among equals the first leads."""
    if is_traced(values):
        greatest, places = lax.top_k(values, k)
        return greatest, places
    order = np.argsort(-values, kind="stable")[:k]
    return values[order], order


def number_pairs(
    first: Int[AnyArray, " n"], n_first: int, second: Int[AnyArray, " n"], n_second: int
) -> tuple[Int[AnyArray, " n"], int]:
    """A cell for each of n pairs of numbers, the same for equal pairs; and the count of cells, which is O(n)."""
    # On the host, counting into some empty cells is far quicker than the sort that leaves them out.
    if n_first * n_second <= max(_FEW_CELLS, len(first) * (1 if is_traced(first, second) else _CELLS_A_PAIR)):
        return first * n_second + second, n_first * n_second
    if not is_traced(first, second):
        pairs, cells = np.unique(first.astype(np.int64) * n_second + second, return_inverse=True)
        return cells, max(len(pairs), 1)
    # The product need not fit into 32 bits.
    first, second, order = lax.sort((first.astype(int), second.astype(int), jnp.arange(len(first))), num_keys=2)
    is_new = (jnp.diff(first, prepend=first[:1]) != 0) | (jnp.diff(second, prepend=second[:1]) != 0)
    return jnp.zeros_like(order).at[order].set(jnp.cumsum(is_new)), max(len(order), 1)


def column_blocks(n_columns: int, *values: Any) -> list[slice]:
    """All the columns at once under `jit`; on the host one at a time, which bounds the memory."""
    return [slice(None)] if is_traced(*values) else [slice(k, k + 1) for k in range(n_columns)]


def when(condition: Bool[AnyArray, ""] | bool, change: Callable[[T], T], value: T) -> T:
    if is_traced(condition):
        return lax.cond(condition, change, lambda same: same, value)
    return change(value) if condition else value


def repeat_while(condition: Callable[[T], Any], step: Callable[[T], T], state: T) -> T:
    if is_traced(state):
        return lax.while_loop(condition, step, state)
    while condition(state):
        state = step(state)
    return state


def fenced(values: T) -> T:
    """Keeps XLA from fusing or folding across this point, so that a step rounds the same alone and in a scan."""
    return lax.optimization_barrier(values) if is_traced(values) else values


def with_rows(array: AnyArray, rows: Any, values: AnyArray | int) -> AnyArray:
    """On the host it writes into `array`."""
    if is_traced(array, rows, values):
        return jnp.asarray(array).at[rows].set(values)
    array[rows] = values
    return array
