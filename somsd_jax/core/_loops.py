"""Loops, sums and minima, in the forms that XLA runs well."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray

from .._base.tracing import count_by
from .._inputs.lattice import LEAST_WEIGHT
from .._inputs.packing import Inputs
from .._inputs.table import Table

T = TypeVar("T")

BLOCK = 32
"""The longest reduction that XLA's CPU back end runs in one pass."""

_MOST_DIFFERENCES = 1 << 22
"""In one chunk of a search, rows × units × columns."""
_CHUNK = 2048
"""The size of every table is a multiple of this."""
_FEW_NUMBERS = 1 << 22


class Turns(NamedTuple):
    """The presentations of an online epoch, or one of them. `share` is each one's part in the mean label error."""

    vertex: Int[Array, "*V"]
    rate: Float[Array, "*V"]
    radius: Float[Array, "*V"]
    share: Float[Array, "*V"]


@jax.jit
def take_turns(key: PRNGKeyArray, inputs: Inputs, rate: ArrayLike, radius: ArrayLike) -> Turns:
    """The graphs in a random order, and each from its leaves up."""
    n_turns = inputs.n_vertices
    rates, radii = (jnp.broadcast_to(jnp.asarray(value, jnp.float32), n_turns) for value in (rate, radius))
    shuffled, sizes = jax.random.permutation(key, inputs.n_graphs), count_by(inputs.graph_index, inputs.n_graphs)
    # Each graph's run of vertices is moved as a whole, which is quicker than sorting them.
    shifts = jnp.zeros_like(sizes).at[shuffled].set(jnp.cumsum(sizes[shuffled])) - jnp.cumsum(sizes)
    order = jnp.zeros_like(inputs.bottom_up).at[jnp.arange(n_turns) + shifts[inputs.graph_index]].set(inputs.bottom_up)
    emphasis = inputs.table.emphasis
    if inputs.masses is None and emphasis is None:
        return Turns(order, rates, radii, jnp.ones_like(rates))
    pulls = jnp.asarray(inputs.weights) * (1 if emphasis is None else emphasis[inputs.rows])
    # The schedule is spread over the vertices that count, so padding skips no part of it.
    counts = pulls[order] > 0
    before, extra = jnp.cumsum(counts) - counts, (n_turns - counts.sum()) / counts.sum(dtype=jnp.float32)
    due = jnp.minimum(before + (before * extra).astype(before.dtype), n_turns - 1)
    # As far as its winner would move if the vertex came that many times in a row.
    repeats = pulls[order] / (pulls.mean() * (1 + extra))
    return Turns(order, 1 - (1 - rates[due]) ** repeats, radii[due], counts * (1 + extra))


def fold_by_height(visit: Callable[[T, Int[Array, " C"]], T], start: T, table: Table, work_a_row: int) -> T:
    """Visit the rows of a table from the leaves up, in chunks whose children are all done.

    A chunk has a fixed size, so it may run past its height. Those rows are visited again in their turn.
    """
    size = rows_a_chunk(table, work_a_row)

    def step(state: tuple[Array, T]) -> tuple[Array, T]:
        first, value = state
        return jnp.minimum(first + size, table.ends[first]), visit(value, first + jnp.arange(size, dtype=jnp.int32))

    return lax.while_loop(lambda state: state[0] < table.n_rows, step, (jnp.zeros_like(table.n_rows), start))[1]


def rows_a_chunk(table: Table, work_a_row: int) -> int:
    return min(max(_MOST_DIFFERENCES // max(work_a_row, 1), 1), table.chunk_size)


def first_minimum(distances: Float[Array, " N"]) -> Int[Array, ""]:
    """`argmin`, which is scalar code on the CPU, as a vectorised `min` and two short ones."""
    blocks = jnp.pad(distances, (0, -len(distances) % BLOCK), constant_values=jnp.inf).reshape(-1, BLOCK)
    block = lax.argmin(blocks.min(axis=1), 0, jnp.int32)
    return block * BLOCK + lax.argmin(blocks[block], 0, jnp.int32)


def sums_in_cells(
    values: Float[Array, "n k"],
    masses: Float[Array, " n"],
    cells: Int[Array, " n"],
    n_cells: int,
    term: Callable[[Array], Array] = lambda rows: rows,
) -> tuple[Array, Array]:
    """Each cell's Σ mass·term(value), (n_cells, k), and Σ mass, (n_cells, 1). Terms are added in their order.

    It runs a chunk at a time, as XLA would otherwise hold every term at once.
    """
    chunks = in_chunks(values.shape[1], values, masses, cells)

    def sums_from(origins: Array | None) -> Array:
        def add(sums: Array, chunk: tuple[Array, ...]) -> tuple[Array, None]:
            values, masses, cells = chunk
            terms = term(values) if origins is None else term(values) - origins[cells]
            return sums.at[cells].add(masses[:, None] * terms, wrap_negative_indices=False), None

        return lax.scan(add, jnp.zeros((n_cells, jax.eval_shape(term, values).shape[1]), values.dtype), chunks)[0]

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
