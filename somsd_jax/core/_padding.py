"""Several sets of graphs, padded to one shape. A padding vertex has the weight 0, and nothing reads it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .._base.errors import InputError, check_type
from .._inputs.packing import Inputs
from .._inputs.plan import Plan
from .._inputs.table import grown, padded
from ._contexts.neighbours import Neighbours
from ._packed import Packed, check_packed


def pad_and_stack(parts: Sequence[Packed]) -> Packed:
    """One `Packed` whose arrays have a first axis over the parts, for `vmap` and `lax.scan`. This runs on the host.

    The parts must read their graphs alike, so prepare each with the same `like=`. A part's own vertices come first,
    and `weights` is 0 for the padding after them. Training and the measures leave it out.
    """
    check_type("the parts", parts, list | tuple, "a list of the results of core.prepare")
    if not parts:
        raise InputError("there is nothing to stack")
    for part in parts:
        check_packed("each part", part)
    alike = _with_common_sizes(jax.device_get(list(parts)))
    for number, part in enumerate(alike):
        if len({jax.tree.structure(part), jax.tree.structure(alike[0])}) > 1:
            raise InputError(f"the parts 0 and {number} read their graphs differently; prepare each with one like=")
    # One more than the longest, so that every part has a padding vertex for its other padding to point at.
    lengths = [1 + max(map(len, own)) for own in zip(*(jax.tree.leaves(_growing(part)) for part in alike), strict=True)]
    return jax.tree.map(lambda *own: jnp.asarray(np.stack(own)), *(_padded(part, lengths) for part in alike))


def _with_common_sizes(parts: list[Packed]) -> list[Packed]:
    tables = [part.inputs.table for part in parts]
    n_rows, n_edges = max(len(table.counts) for table in tables), max(len(table.owners) for table in tables)
    chunk_size, n_graphs = min(table.chunk_size for table in tables), max(part.n_graphs for part in parts) + 1
    n_heights, most_links = max(part.n_heights for part in parts), max(part.most_links for part in parts)

    def resized(part: Packed) -> Packed:
        table = grown(part.inputs.table, n_rows, n_edges, chunk_size)
        inputs = replace(part.inputs, table=table, masses=part.weights, n_graphs=n_graphs)
        return replace(part, inputs=inputs, n_heights=n_heights, most_links=most_links, is_padded=True)

    return list(map(resized, parts))


def _growing(data: Packed) -> tuple[Inputs, tuple[Neighbours, ...], Plan | None, np.ndarray | None]:
    """The arrays whose first axis follows the graphs."""
    return replace(data.inputs, table=None), data.neighbours, data.plan, data.votes  # type: ignore[arg-type]


def _padded(data: Packed, lengths: list[int]) -> Packed:
    arrays, form = jax.tree.flatten(_growing(data))
    longer = map(padded, arrays, lengths, jax.tree.leaves(_fillers(data)))
    inputs, neighbours, plan, votes = jax.tree.unflatten(form, longer)
    return replace(data, inputs=replace(inputs, table=data.inputs.table), neighbours=neighbours, plan=plan, votes=votes)


def _fillers(data: Packed) -> tuple[Any, ...]:
    """The value that each of `_growing` is padded with: 0, but for those that point at something."""
    inputs, neighbours, plan, votes = jax.tree.map(lambda _: 0, _growing(data))
    spare_vertex, spare_row, spare_graph = data.n_vertices, data.inputs.table.n_rows, data.n_graphs - 1
    no_edges = inputs.links._replace(offsets=data.inputs.links.offsets[-1])
    inputs = replace(inputs, rows=spare_row, links=no_edges, bottom_up=spare_vertex, graph_index=spare_graph)

    # Padding links and paths lead from the spare vertex to itself.
    of_blocks = []
    for block, own, filler in zip(data.spec.frozen, data.neighbours, neighbours, strict=True):
        if own.cells is not None:
            spare_cell, its_slot = len(own.slots), spare_vertex * data.spec.paths_of(block)
            filler = filler._replace(cells=spare_cell, slots=its_slot)
        of_blocks.append(filler._replace(readers=spare_vertex, senders=spare_vertex))
    if plan is not None:
        plan = replace(
            plan, paths=tuple(replace(paths, starts=spare_vertex, ends=spare_vertex) for paths in plan.paths)
        )
    return inputs, of_blocks, plan, votes
