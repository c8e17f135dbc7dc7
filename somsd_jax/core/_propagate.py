"""A pass from the leaves up that JAX can differentiate in reverse, since all its loops have a fixed length."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.tree_util import Partial
from jaxtyping import Array, ArrayLike, Bool, Float, PyTree, Shaped

from .._base.errors import InputError, check_whole
from .._inputs.merging import unmerged
from ._checks import check_shape, hashable
from ._packed import Packed, check_packed

Step = Callable[[Any, Float[Array, "slots width"], Bool[Array, " slots"]], Float[Array, " width"]]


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
    vertex_of = jnp.argsort(inputs.rows)
    # A chunk holds rows of one height. Of this size, two for each height are enough.
    size = -(-n_vertices // data.n_heights)
    window = min(size * data.most_links, len(data.inputs.links.slots))
    dtype = jnp.result_type(jnp.float32, *(own for own in jax.tree.leaves(labels) if own.dtype.kind == "f"))

    def send(label: Any, messages: Array, filled: Array) -> Array:
        sent = step(label, messages, filled)
        check_shape("the step's result", sent, (width,))
        return jnp.asarray(sent, dtype)

    def visit_chunk(carry: tuple[Array, Array], _: None) -> tuple[tuple[Array, Array], None]:
        first, sent = carry
        stop = jnp.where(first < table.n_rows, jnp.minimum(first + size, table.ends[first]), first)
        rows, edges = first + jnp.arange(size), links.offsets[first] + jnp.arange(window)
        cells = jnp.where(edges < links.offsets[stop], table.owners[edges] - first, size), links.slots[edges]
        terms = links.shares[edges, None].astype(dtype) * sent[links.targets[edges]]
        messages = jnp.zeros((size, slots, width), dtype).at[cells].add(terms, mode="drop")
        filled = jnp.zeros((size, slots), bool).at[cells].set(True, mode="drop")
        # Rows past `stop` stand in as the first leaf, so the step meets no input that the data lacks.
        is_own = rows < stop
        own = jax.tree.map(lambda by_vertex: by_vertex[vertex_of[jnp.where(is_own, rows, 0)]], labels)
        new = jnp.where(is_own[:, None], jax.vmap(send)(own, messages, filled), 0)
        return (stop, sent.at[rows].add(new, mode="drop")), None

    start = jnp.int32(0), jnp.zeros((n_vertices, width), dtype)
    (_, sent), _ = lax.scan(visit_chunk, start, length=2 * data.n_heights)
    return sent[inputs.rows]
