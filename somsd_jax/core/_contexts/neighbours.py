"""Whom each vertex reads, and the columns that it gathers from winners that no longer move."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse
from jax import lax
from jaxtyping import Array, Float, Int

from ..._base.arrays import offsets_of
from ..._base.conversion import as_whole_numbers
from ..._base.tracing import AnyArray, count_by, fenced, in_namespace, is_traced, namespace, sum_by, with_rows
from ..._data.checks import error_in
from ..._data.graphs import Graphs
from ..._data.siblings import with_sorted_children
from ..._data.topology import Edges
from ..._inputs.lattice import places_of
from ..._inputs.slots import cells_of, child_slots, parent_slots, to_depth
from ..._inputs.vertices import Product
from .._checks import check_indices, check_shape
from .._map import Som
from .blocks import Block, name_of, place
from .builtin import Bump
from .spec import Spec


class Neighbours(NamedTuple):
    """The E links of one block, and the F slots that they fill. A sum has no cells and no slots."""

    readers: Int[AnyArray, " E"]
    senders: Int[AnyArray, " E"]
    cells: Int[AnyArray, " E"] = None
    """The filled slot of each link."""
    slots: Int[AnyArray, " F"] = None
    """Each one's place among all the V × slots."""
    shares: Float[AnyArray, "E k"] = None
    """For k sums, the weight of each link in each."""


class Sent(NamedTuple):
    """A finished map, and its winners."""

    som: Som
    winners: Int[AnyArray, " V"]


def list_links(spec: Spec, graphs: Graphs) -> tuple[Edges, tuple[Neighbours, ...]]:
    """The edges of the live block, and the neighbours of each frozen one."""

    @cache
    def ordered() -> Graphs:
        return with_sorted_children(spec.labelling.as_seen(graphs)) if spec.sorts_children else graphs

    @cache
    def one_step(links: str) -> Edges:
        if links == "parents":
            return parent_slots(ordered(), spec.context.parent_slots or 0, spec.strict)
        return child_slots(ordered(), spec.slots, spec.strict, spec.folds_lists)

    @cache
    def shares() -> Float[np.ndarray, "E k"]:
        assert spec.edge_labelling is not None
        return spec.edge_labelling.apply(graphs)

    def in_slots(block: Block) -> Edges:
        return to_depth(graphs, one_step(block.links), spec.slots_of(block), block.steps)

    def neighbours(block: Block) -> Neighbours:
        if block.gather != "sum":
            return _in_cells(in_slots(block), spec.paths_of(block))
        if callable(block.links):
            return _own_links(block, graphs)
        parent, _, child = graphs.edges
        readers, senders = (parent, child) if block.links == "children" else (child, parent)
        return Neighbours(readers, senders, shares=shares() if block.by_edge else None)

    live = Edges(*np.empty((3, 0), int)) if spec.live is None else in_slots(spec.live)
    return live, tuple(map(neighbours, spec.frozen))


def _in_cells(edges: Edges, slots: int) -> Neighbours:
    first, sizes = cells_of(edges)
    cells = np.repeat(np.arange(len(first)), sizes)
    return Neighbours(edges.parent, edges.child, cells, edges.parent[first] * slots + edges.slot[first])


def _own_links(block: Block, graphs: Graphs) -> Neighbours:
    name = f"the links of {name_of(block.links)}"
    pairs = as_whole_numbers(name, block.links(graphs))
    check_shape(name, pairs, (2, None), ", the readers and whom they read")
    check_indices(name, pairs, graphs.n_vertices)
    readers, senders = pairs
    leaves_its_graph = graphs.graph_index[readers] != graphs.graph_index[senders]
    if leaves_its_graph.any():
        raise error_in(graphs, f"one of {name} leads to another graph", vertex=readers[leaves_its_graph.argmax()])
    return Neighbours(readers, senders)


def frozen_columns(
    spec: Spec, neighbours: Sequence[Neighbours], level: int, sent: Sequence[Sent]
) -> Float[AnyArray, "V n"]:
    """For this level, from the levels below it or, for a single map, from its own last sweep."""
    columns = [run[:] for run in frozen_runs(spec, neighbours, level, sent)]
    xp = namespace(columns)
    return xp.hstack([xp.zeros((len(sent[-1].winners), 0), np.float32), *columns])


def frozen_runs(
    spec: Spec, neighbours: Sequence[Neighbours], level: int, sent: Sequence[Sent]
) -> list[AnyArray | Product]:
    """Those columns in runs. On the host a sum, which is wide, is a `Product`, and takes no memory until it is read."""
    return [
        run
        for block, links in zip(spec.frozen, neighbours, strict=True)
        for source in spec.sources_of(block, level)
        for run in _gather(block, links, spec.paths_of(block), sent[source])
    ]


def _gather(block: Block, links: Neighbours, slots: int, sent: Sent) -> list[AnyArray | Product]:
    by_unit, links, winners = in_namespace((_messages(block, sent.som), links, sent.winners))
    n_vertices, units = len(winners), winners[links.senders]
    if links.shares is not None:
        return [_weighted_sum(by_unit, links.readers, units, own, n_vertices) for own in links.shares.T]
    if block.gather == "sum":
        add_up = _traced_sum if is_traced(units) else _host_sum
        return [add_up(by_unit, links.readers, units, n_vertices)]
    return [_by_slot(block, links, slots, by_unit[units], n_vertices)]


def _by_slot(
    block: Block, links: Neighbours, slots: int, by_link: Float[AnyArray, "E m"], n_vertices: int
) -> Float[AnyArray, "V k"]:
    xp, width = namespace(by_link), by_link.shape[1]
    sizes = fenced(xp.maximum(count_by(links.cells, len(links.slots)), 1))
    means = sum_by(links.cells, by_link, len(links.slots)) / sizes[:, None]
    messages = with_rows(xp.full((n_vertices * slots, width), block.empty, np.float32), links.slots, means)
    if block.gather == "slots":
        return messages.reshape(n_vertices, slots * width)
    filled = with_rows(xp.zeros(n_vertices * slots, bool), links.slots, True).reshape(n_vertices, slots)
    return xp.asarray(_gather_each(block, messages.reshape(*filled.shape, width), filled), np.float32)


def _messages(block: Block, som: Som) -> Float[AnyArray, "N m"]:
    """What each unit sends."""
    if block.send is place:
        return places_of(som.lattice)
    return block.send.of_units(som.lattice) if isinstance(block.send, Bump) else _own_messages(block, som)


@partial(jax.jit, static_argnames="block")
def _own_messages(block: Block, som: Som) -> Float[Array, "N m"]:
    units = jnp.arange(som.lattice.n_units, dtype=jnp.int32)
    return jax.vmap(lambda unit: jnp.asarray(block.send(som, unit, None), jnp.float32))(units)


@partial(jax.jit, static_argnames="block")
def _gather_each(block: Block, messages: Array, filled: Array) -> Array:
    return jax.vmap(block.gather)(messages, filled)


def _host_sum(by_unit: np.ndarray, readers: np.ndarray, units: np.ndarray, n_vertices: int) -> Product:
    """It counts the units first and sums in their order, so that renumbering the vertices changes not even a bit."""
    counts = scipy.sparse.csr_array((np.ones(len(units), np.float32), (readers, units)), (n_vertices, len(by_unit)))
    counts.sum_duplicates()
    return Product(counts, by_unit)


def _traced_sum(by_unit: Array, readers: Array, units: Array, n_vertices: int) -> Array:
    """The terms of `_host_sum`, in its order."""
    readers, units = lax.sort((readers.astype(jnp.int32), units), num_keys=2)
    is_new = (jnp.diff(readers, prepend=-1) != 0) | (jnp.diff(units, prepend=-1) != 0)
    runs = jnp.cumsum(is_new) - 1
    counts = jnp.where(is_new, count_by(runs, len(runs))[runs], 0).astype(jnp.float32)
    return sum_by(readers, fenced(counts[:, None] * by_unit[units]), n_vertices)


def _weighted_sum(
    by_unit: Float[AnyArray, "N m"],
    readers: Int[AnyArray, " E"],
    units: Int[AnyArray, " E"],
    shares: Float[AnyArray, " E"],
    n_vertices: int,
) -> Float[AnyArray, "V m"] | Product:
    """In the order of the units and then of the shares, on the host and under `jit` alike."""
    if not is_traced(units):
        held = np.flatnonzero(shares)
        order = held[np.lexsort((shares[held], units[held], readers[held]))]
        ends = offsets_of(np.bincount(readers[held], minlength=n_vertices))
        weights = scipy.sparse.csr_array((shares[order], units[order], ends), (n_vertices, len(by_unit)))
        return Product(weights, by_unit)
    readers, units, shares = lax.sort((readers.astype(jnp.int32), units, shares), num_keys=3)
    return sum_by(readers, fenced(shares[:, None] * by_unit[units]), n_vertices)
