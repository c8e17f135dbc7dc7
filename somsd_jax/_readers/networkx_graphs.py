"""networkx graphs, both ways."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from jaxtyping import Shaped

from .._base.errors import InputError, check_type
from .._data.columns import Columns
from .._data.graphs import Graphs, edge_columns, vertex_columns
from .._labels.building import Choices, Names, builder, finished
from .._labels.table import Table, Vertex


def from_networkx(
    graphs: Any,
    *,
    label: Names | None = None,
    categorical: Names = (),
    class_: str | None = None,
    reverse: bool = False,
    edge_label: Names | None = None,
    target: str | None = None,
    ordered: bool | None = None,
) -> Graphs:
    """Graphs from a networkx graph of any of the four kinds, or from a list of them. The options are `read`'s.

    Nodes are the vertex ids, and a graph's id is its attribute `id`, its name or its position. Children have no
    order, unless the edges have an `order`, or a `slot` as `to_networkx` gives them. `ordered=True` takes networkx's
    order of neighbours as theirs.
    """
    import networkx as nx

    choices = replace(Choices.of(label, edge_label, categorical, class_, target, reverse), ordered=ordered)
    table = Table(None, label=("label",), candidates=None, is_network=True, is_ordered=False)
    for graph in graphs if isinstance(graphs, Iterable) and not isinstance(graphs, nx.Graph) else [graphs]:
        check_type("each graph", graph, nx.Graph, "a networkx graph")
        name = graph.graph.get("id", graph.name or None)
        check_type("a graph's id", name, Hashable, "text or a number")
        table.open_graph(name, _plain(graph.graph))
        rows = {node: row for row, node in enumerate(graph, len(table))}
        vertices = (Vertex(None, node, _plain(attributes)) for node, attributes in graph.nodes(data=True))
        table.fill_graph(None, vertices, [], graph.is_directed())
        for node, row in rows.items():
            for _, child, attributes in graph.edges([node], data=True):
                table.link(row, rows[child], _plain(attributes))
    if not len(table):
        raise InputError("there are no graphs")
    return finished(builder([table], choices, "networkx")(table), choices)


def to_networkx(graphs: Graphs, *, multigraph: bool = False, attributes: bool = False) -> list[Any]:
    """A networkx graph for each graph. All are multigraphs if any has parallel edges, or if `multigraph` is set.

    Nodes and edges have their label's columns by name, or as `label` where they have none. Nodes and graphs have any
    `class` and `target`, a graph its `id`, and an edge to an ordered child its `slot`. With `attributes`, all have
    those that no model reads too.
    """
    import networkx as nx

    check_type("graphs", graphs, Graphs, "Graphs")
    parents, slots, children = graphs.edges
    multigraph = multigraph or len(np.unique(parents * graphs.n_vertices + children)) < len(parents)
    simple, multiple = (nx.DiGraph, nx.MultiDiGraph) if graphs.directed else (nx.Graph, nx.MultiGraph)
    kind = multiple if multigraph else simple
    results = [kind(id=name) for name in graphs.graph_ids]
    of_graphs = {"class": graphs.classes, "target": graphs.targets}
    of_nodes = _by_name(vertex_columns(graphs)) | {"class": graphs.vertex_classes, "target": graphs.vertex_targets}
    of_edges = _by_name(edge_columns(graphs)) | ({"slot": slots} if graphs.directed and graphs.ordered else {})
    kept = (graphs.graph_attributes, graphs.attributes, graphs.edge_attributes) if attributes else ({}, {}, {})
    for result, own in zip(results, _rows(len(graphs), kept[0], of_graphs), strict=True):
        result.graph.update(own | result.graph)
    ids, owners = graphs.vertex_ids, graphs.graph_index
    for row, own in enumerate(_rows(graphs.n_vertices, kept[1], of_nodes)):
        results[owners[row]].add_nodes_from([(ids[row], own)])
    for parent, child, own in zip(
        parents.tolist(), children.tolist(), _rows(len(slots), kept[2], of_edges), strict=True
    ):
        if graphs.directed or parent <= child:
            results[owners[parent]].add_edges_from([(ids[parent], ids[child], own)])
    return results


def _plain(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(name): _unwrapped(value) for name, value in attributes.items()}


def _unwrapped(value: Any) -> Any:
    """Arrays and NumPy's scalars as Python's own, also inside a list."""
    if isinstance(value, list | tuple):
        return [item.tolist() if hasattr(item, "tolist") else item for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _by_name(columns: Columns) -> dict[str, Shaped[np.ndarray, "n ..."]]:
    names = columns.label_names or ("label",) * columns.labels.shape[1]
    names += columns.category_names or ("label",) * columns.categories.shape[1]
    table = np.hstack([columns.labels.astype(object), columns.categories])
    parts = {name: table[:, [name == other for other in names]] for name in names}
    return {name: part[:, 0] if part.shape[1] == 1 else part for name, part in parts.items()}


def _rows(count: int, *sets: Mapping[str, Shaped[np.ndarray, "count ..."]]) -> list[dict[str, Any]]:
    """A dict for each item, without its gaps."""
    rows: list[dict[str, Any]] = [{} for _ in range(count)]
    for name, values in (pair for columns in sets for pair in columns.items()):
        for row, value in zip(rows, values.tolist(), strict=True):
            if value is not None and value == value:
                row[name] = value
    return rows
