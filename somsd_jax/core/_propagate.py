"""A pass from the leaves up that JAX can differentiate in reverse, since all its loops have a fixed length."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.tree_util import Partial
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PyTree, Shaped

from .._base.errors import InputError, check_whole
from .._inputs.merging import unmerged
from ._checks import check_shape, hashable
from ._packed import Packed, check_packed

Step = Callable[[Any, Float[Array, "slots width"], Bool[Array, " slots"]], Float[Array, " width"]]
_Carry = tuple[Float[Array, "V width"], Int[Array, " C"], Float[Array, "C width"]]
"""The messages so far, but for those of the last chunk; its rows; and its messages."""

_CHUNKS_A_HEIGHT = 4
"""On average. With this many, the step runs on at most a quarter more rows than there are."""


def propagate(
    step: Step, data: Packed, labels: PyTree[Shaped[ArrayLike, "V ..."]], width: int
) -> Float[Array, "V width"]:
    """Each vertex's message, from its label and its children's messages.

    It is differentiable in the labels and in whatever `step` closes over.

    Args:
        step: `(label, messages, filled) -> (width,)` for one vertex. `messages` is (slots, width), with 0 in an
            empty slot and the mean in one that several children were folded into; `filled` is (slots,).
        data: from `prepare` or `pack`, for a context that reads the children bottom-up.
        labels: a row for each vertex, which may be traced.
        width: of a message.
    """
    check_packed("the data", data)
    check_whole("width", width, 1)
    if data.spec.live is None:
        raise InputError(f"the context {data.spec.context.name} has no slots; prepare the data with Context(levels=1)")
    labels = jax.tree.map(jnp.asarray, labels, is_leaf=lambda node: isinstance(node, list))
    for array in jax.tree.leaves(labels):
        check_shape("the labels", array, (data.n_vertices, ...), ", a row for each vertex")
    return _propagate(Partial(hashable(step)), data, labels, width)


@partial(jax.jit, static_argnames="width")
def _propagate(step: Step, data: Packed, labels: PyTree, width: int) -> Float[Array, "V width"]:
    inputs, n_vertices = unmerged(data.inputs, data.n_heights), data.n_vertices
    table, links, slots = inputs.table, inputs.table.links, inputs.layout.slots
    # A chunk holds rows of one height, so each height may leave all but one place of a chunk unused.
    size = -(-n_vertices // (_CHUNKS_A_HEIGHT * data.n_heights))
    n_chunks = (n_vertices + data.n_heights * (size - 1)) // size
    window = min(size * data.most_links, len(data.inputs.links.slots))
    dtype = jnp.result_type(jnp.float32, *(own for own in jax.tree.leaves(labels) if own.dtype.kind == "f"))

    def next_chunk(first: Array, _: None) -> tuple[Array, tuple[Array, Array]]:
        stop = jnp.where(first < table.n_rows, jnp.minimum(first + size, table.ends[first]), first)
        return stop, (first, stop)

    def send(label: Any, messages: Array, filled: Array) -> Array:
        sent = step(label, messages, filled)
        check_shape("the step's result", sent, (width,))
        return jnp.asarray(sent, dtype)

    def written(sent: Array, rows: Array, new: Array) -> Array:
        return sent.at[rows].add(new, mode="drop")

    def visit_chunk(carry: _Carry, chunk: tuple[Array, Array, PyTree]) -> tuple[_Carry, None]:
        # A chunk is written in the next one's turn. Reads then follow writes, in reverse too, so XLA copies nothing.
        sent, (first, stop, own_labels) = written(*carry), chunk
        rows, edges = first + jnp.arange(size), links.offsets[first] + jnp.arange(window)
        cells = jnp.where(edges < links.offsets[stop], table.owners[edges] - first, size), links.slots[edges]
        terms = links.shares[edges, None].astype(dtype) * sent[links.targets[edges]]
        messages = jnp.zeros((size, slots, width), dtype).at[cells].add(terms, mode="drop")
        filled = jnp.zeros((size, slots), bool).at[cells].set(True, mode="drop")
        new = jnp.where(rows[:, None] < stop, jax.vmap(send)(own_labels, messages, filled), 0)
        return (sent, rows, new), None

    _, (firsts, stops) = lax.scan(next_chunk, jnp.int32(0), length=n_chunks)
    # Rows past `stop` stand in as the first leaf, so the step meets no input that the data lacks.
    rows = firsts[:, None] + jnp.arange(size)[None]
    vertices = jnp.argsort(inputs.rows)[jnp.where(rows < stops[:, None], rows, 0)]
    # Gathered inside the scan, the labels would cost each chunk a gradient of their whole size.
    by_chunk = jax.tree.map(lambda by_vertex: by_vertex[vertices], labels)
    start = jnp.zeros((n_vertices, width), dtype), rows[0], jnp.zeros((size, width), dtype)
    end, _ = lax.scan(visit_chunk, start, (firsts, stops, by_chunk))
    return written(*end)[inputs.rows]
