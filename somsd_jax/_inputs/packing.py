"""From `Graphs` to device tables. All shapes are static from here on."""

from dataclasses import dataclass, field, replace
from typing import Any

import jax
import numpy as np

from .._base.arrays import identify_rows, offsets_of
from .._base.tracing import in_namespace, is_traced, max_by, namespace
from .._data.checks import error_in
from .._data.graphs import Graphs
from .._data.topology import Edges, identify_substructures
from .labelling import Coded
from .layout import Layout, Search
from .scaling import LARGEST_LABEL
from .table import Links, Table, as_links, owners_of, tabulate
from .vertices import Vertices, first_of_equals


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Inputs:
    """The V vertices of some graphs, as one map reads them."""

    table: Table
    """The distinct inputs, which are all that encoding and the batch rule read."""
    rows: Any
    """(V,) each vertex's row in the table."""
    links: Links
    """From vertices to vertices. Under the online rule, equal subtrees can have different winners."""
    bottom_up: Any
    """(V,) all vertices, by graph, then by height, and then in input order."""
    graph_index: Any
    """(V,)"""
    masses: Any
    """(V,) how many times each vertex counts; None for once."""
    n_graphs: int = field(metadata={"static": True})

    @property
    def n_vertices(self) -> int:
        return len(self.rows)

    @property
    def layout(self) -> Layout:
        return self.table.layout

    def with_table(self, **changes: Any) -> "Inputs":
        return replace(self, table=replace(self.table, **changes))


def vertices_of(graphs: Graphs, labels: Coded) -> Vertices:
    for v in np.flatnonzero((np.abs(labels.numbers) > LARGEST_LABEL).any(axis=1)):
        raise error_in(
            graphs,
            f"the label {graphs.labels[v].tolist()} is beyond ±{LARGEST_LABEL:g}, where squared distances "
            "overflow float32; rescale the labels",
            vertex=v,
        )
    first_columns = offsets_of(np.array(labels.sizes))[:-1].astype(np.int32)
    return Vertices((labels.numbers.astype(np.float32),), labels.entries + first_columns)


def pack_inputs(
    graphs: Graphs,
    vertices: Vertices,
    edges: Edges,
    heights: np.ndarray,
    layout: Layout,
    search: Search,
    *,
    merge: bool = True,
) -> Inputs:
    """Pack the vertices' own columns and their live edges, which lead to vertices of lower height.

    With `merge`, vertices whose inputs are equal under every map share a row.
    """
    kinds = identify_substructures(first_of_equals(vertices), edges, heights) if merge else np.arange(graphs.n_vertices)
    links = as_links(edges, graphs.n_vertices)
    table, rows = tabulate(layout, search, vertices, links, kinds, heights)
    order, owners = np.lexsort((heights, graphs.graph_index)).astype(np.int32), graphs.graph_index.astype(np.int32)
    masses = None if vertices.masses is None else vertices.masses.astype(np.float32)
    with jax.ensure_compile_time_eval():
        return jax.device_put(Inputs(table, rows, links, order, owners, masses, len(graphs)))


def with_frozen(unmerged: Inputs, frozen: Any) -> Inputs:
    """These values, (V, n), as the frozen context of inputs that have a row for each vertex."""
    features, rows, frozen = in_namespace((unmerged.table.features, unmerged.rows, frozen))
    xp, vertex_of = namespace(frozen), max_by(rows, np.arange(len(rows)), len(features))
    features = xp.hstack([features[:, : unmerged.layout.n_numbers], frozen[vertex_of]])
    return unmerged.with_table(features=jax.device_put(features))


def retabulated(inputs: Inputs, kinds: np.ndarray, start: int = 0) -> tuple[Table, np.ndarray]:
    """On the host, a table of the whole graphs from the vertex `start` on, with a row for each of their kinds."""
    table, (offsets, slots, targets, shares) = jax.device_get((inputs.table, inputs.links))
    part = slice(start, start + len(kinds))
    rows, own = np.asarray(inputs.rows)[part], slice(offsets[part.start], offsets[part.stop])
    links = Links(offsets[start : part.stop + 1] - own.start, slots[own], targets[own] - start, shares[own])
    masses = None if inputs.masses is None else np.asarray(inputs.masses)[part]
    vertices = Vertices((table.features[rows],), table.categories[rows], masses)
    return tabulate(table.layout, table.search, vertices, links, kinds, table.ends[rows])


def by_row(inputs: Inputs, winners: Any) -> tuple[Inputs, Any]:
    """The winner of each row, (D,), from those of the vertices.

    An encoding gives the vertices of a row one winner. Other winners split the rows, which only the host can do.
    """
    rows, winners = in_namespace((inputs.rows, winners))
    of_rows = max_by(rows, winners, len(inputs.table.counts))
    if is_traced(inputs, winners) or np.array_equal(of_rows[rows], winners):
        return inputs, of_rows.astype(np.int32)
    links = jax.device_get(inputs.links)
    edges, heights = Edges(owners_of(links), links.slots, links.targets), np.asarray(inputs.table.ends)[rows]
    own = identify_rows(np.column_stack([rows, winners]).astype(np.int32))
    table, rows = retabulated(inputs, identify_substructures(own, edges, np.unique(heights, return_inverse=True)[1]))
    return by_row(replace(inputs, table=table, rows=rows), winners)
