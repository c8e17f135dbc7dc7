"""From `Graphs` to device tables. All shapes are static from here on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import jax
import numpy as np
from jaxtyping import Float, Int, Shaped

from .._base.arrays import identify_rows, offsets_of
from .._base.hosting import placed
from .._base.tracing import AnyArray, as_real, in_namespace, is_traced, max_by, namespace
from .._data.checks import error_in
from .._data.graphs import Graphs
from .._data.topology import Edges, identify_substructures
from .labelling import Coded
from .labels import LARGEST_LABEL
from .table import Layout, Links, Search, Table, as_links, owners_of, tabulate
from .vertices import Product, Taken, Vertices, first_of_equals


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Inputs:
    """The V vertices of some graphs, as one map reads them."""

    table: Table
    """The distinct inputs, which are all that encoding and the batch rule read."""
    rows: Int[AnyArray, " V"]
    """Each vertex's row in the table."""
    links: Links
    """From vertices to vertices. Under the online rule, equal subtrees can have different winners."""
    bottom_up: Int[AnyArray, " V"]
    """All vertices, by graph, then by height, and then in input order."""
    graph_index: Int[AnyArray, " V"]
    masses: Float[AnyArray, " V"] | None
    """How many times each vertex counts; None for once."""
    n_graphs: int = field(metadata={"static": True})

    @property
    def n_vertices(self) -> int:
        return self.rows.shape[-1]

    @property
    def weights(self) -> Float[AnyArray, " V"]:
        return np.ones(self.rows.shape, np.float32) if self.masses is None else self.masses

    @property
    def layout(self) -> Layout:
        return self.table.layout

    def with_table(self, **changes: Any) -> "Inputs":
        return replace(self, table=replace(self.table, **changes))


def distinct(table: Table) -> Inputs:
    """The rows of a table as the vertices of one graph."""
    rows = np.arange(len(table.counts), dtype=np.int32)
    return Inputs(table, rows, table.links, rows, np.zeros_like(rows), table.counts, 1)


def vertices_of(graphs: Graphs, labels: Coded) -> Vertices:
    is_too_large = (np.abs(labels.numbers) > LARGEST_LABEL).any(axis=1)
    if is_too_large.any():
        v = int(is_too_large.argmax())
        raise error_in(
            graphs,
            f"the label {graphs.labels[v].tolist()} is beyond ±{LARGEST_LABEL:g}, where squared distances "
            "overflow float32; rescale the labels",
            vertex=v,
        )
    first_columns = offsets_of(np.array(labels.sizes))[:-1].astype(np.int32)
    return Vertices((labels.numbers.astype(np.float32),), labels.entries + first_columns)


def pack_inputs(
    graphs: Graphs, vertices: Vertices, edges: Edges, heights: np.ndarray, layout: Layout, *, merge: bool
) -> Inputs:
    """Pack the vertices' own columns and their live edges, which lead to vertices of lower height.

    With `merge`, vertices whose inputs are equal under every map share a row.
    """
    kinds = identify_substructures(first_of_equals(vertices), edges, heights) if merge else np.arange(graphs.n_vertices)
    links = as_links(edges, graphs.n_vertices)
    table, rows = tabulate(layout, Search(), vertices, links, kinds, heights)
    order, owners = np.lexsort((heights, graphs.graph_index)).astype(np.int32), graphs.graph_index.astype(np.int32)
    masses = None if vertices.masses is None else vertices.masses.astype(np.float32)
    return placed(Inputs(table, rows, links, order, owners, masses, len(graphs)))


def repacked(first: Inputs, frozen: Sequence[np.ndarray | Product], layout: Layout, search: Search) -> Inputs:
    """On the host, a first level's inputs with these runs of columns as their frozen context, merged anew."""
    table, rows, links, masses = jax.device_get((first.table, first.rows, first.links, first.masses))
    classes, emphasis = (None if own is None else own[rows] for own in (table.classes, table.emphasis))
    vertices = Vertices((Taken(table.features, rows), *frozen), table.categories[rows], masses, classes, emphasis)
    heights = _heights(table)[rows]
    kinds = identify_substructures(first_of_equals(vertices), _as_edges(links), heights)
    table, rows = placed(tabulate(layout, search, vertices, links, kinds, heights))
    return replace(first, table=table, rows=rows)


def with_frozen(unmerged: Inputs, frozen: Float[AnyArray, "V n"]) -> Inputs:
    """These values as the frozen context of inputs that have a row for each vertex."""
    features, rows, frozen = in_namespace((unmerged.table.features, unmerged.rows, frozen))
    xp, vertex_of = namespace(features, rows, frozen), max_by(rows, np.arange(len(rows)), len(features))
    features = xp.hstack([features[:, : unmerged.layout.n_numbers], xp.asarray(frozen)[vertex_of]])
    return unmerged.with_table(features=jax.device_put(features))


def retabulated(inputs: Inputs, kinds: np.ndarray, start: int = 0) -> tuple[Table, np.ndarray]:
    """On the host, a table of the whole graphs from the vertex `start` on, with a row for each of their kinds."""
    table, (offsets, slots, targets, shares) = jax.device_get((inputs.table, inputs.links))
    part = slice(start, start + len(kinds))
    rows, own = np.asarray(inputs.rows)[part], slice(offsets[part.start], offsets[part.stop])
    links = Links(offsets[start : part.stop + 1] - own.start, slots[own], targets[own] - start, shares[own])
    masses = None if inputs.masses is None else np.asarray(inputs.masses)[part]
    emphasis = None if table.emphasis is None else table.emphasis[rows]
    vertices = Vertices((table.features[rows],), table.categories[rows], masses, emphasis=emphasis)
    return tabulate(table.layout, table.search, vertices, links, kinds, table.ends[rows])


def by_row(inputs: Inputs, winners: Int[AnyArray, " V"]) -> tuple[Inputs, Int[AnyArray, " D"]]:
    """The winner of each row, from those of the vertices.

    An encoding gives the vertices of a row one winner. Other winners split the rows, which only the host can do.
    """
    rows, winners = in_namespace((inputs.rows, winners))
    of_rows = max_by(rows, winners, len(inputs.table.counts))
    if is_traced(inputs, winners) or np.array_equal(of_rows[rows], winners):
        return inputs, of_rows.astype(np.int32)
    edges, heights = _as_edges(jax.device_get(inputs.links)), _heights(inputs.table)[rows]
    own = identify_rows(np.column_stack([rows, winners]).astype(np.int32))
    table, rows = retabulated(inputs, identify_substructures(own, edges, heights))
    return by_row(replace(inputs, table=table, rows=rows), winners)


def _as_edges(links: Links) -> Edges:
    return Edges(owners_of(links), links.slots, links.targets)


def _heights(table: Table) -> Int[np.ndarray, " D"]:
    """Without the padding."""
    ends = np.asarray(table.ends)[: int(table.n_rows)]
    return np.cumsum(np.diff(ends, prepend=ends[0]) > 0)


def mean_over_vertices(values: Shaped[AnyArray, " V"], inputs: Inputs) -> Float[AnyArray, ""]:
    """Over those whose weight is not 0."""
    values, masses = in_namespace((values, inputs.masses))
    return as_real(values).mean() if masses is None else as_real(values).mean(where=masses > 0)
