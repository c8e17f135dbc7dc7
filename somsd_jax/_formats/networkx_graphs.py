"""networkx graphs, both ways."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from .._base.errors import InputError, check_type
from .._data.graphs import Graphs
from .building import Choices, Names, builder
from .table import EMPTY_SLOT, Table, Vertex

_MOST_SLOTS = 2**20


def from_networkx(
    graphs: Any,
    *,
    label: Names | None = None,
    categorical: Names = (),
    class_: str | None = None,
    reverse: bool = False,
) -> Graphs:
    """Graphs from a networkx graph of any of the four kinds, or from a list of them. The options are `read`'s.

    Nodes are the vertex ids, and a graph's id is its attribute `id`, its name or its position. Children are in
    networkx's order of neighbours, unless a vertex's edges each have a `slot`, as `to_networkx` gives them.
    """
    import networkx as nx

    choices = Choices.of(label, categorical, class_, reverse)
    table = Table(None, label=("label",), candidates=None)
    for graph in graphs if isinstance(graphs, Iterable) and not isinstance(graphs, nx.Graph) else [graphs]:
        check_type("each graph", graph, nx.Graph, "a networkx graph")
        name = graph.graph.get("id", graph.name or None)
        check_type("a graph's id", name, Hashable, "text or a number")
        table.open_graph(name, _plain(graph.graph))
        rows = {node: row for row, node in enumerate(graph, len(table))}
        vertices = (Vertex(None, node, _plain(attributes)) for node, attributes in graph.nodes(data=True))
        table.fill_graph(None, vertices, [], graph.is_directed())
        for node, row in rows.items():
            for child in _children(graph, node):
                table.link(row, EMPTY_SLOT if child is None else rows[child])
    if not len(table):
        raise InputError("there are no graphs")
    return builder([table], choices, "networkx")(table)


def to_networkx(graphs: Graphs, *, multigraph: bool = False) -> list[Any]:
    """A networkx graph for each graph. All are multigraphs if any has parallel edges, or if `multigraph` is set.

    A node has the label's columns by name, or as `label` where they have none, and its `class`. A graph has its
    `id` and `class`, and a directed edge its `slot`.
    """
    import networkx as nx

    check_type("graphs", graphs, Graphs, "Graphs")
    parents, slots, children = graphs.edges
    multigraph = multigraph or len(np.unique(parents * graphs.n_vertices + children)) < len(parents)
    kind = [[nx.Graph, nx.MultiGraph], [nx.DiGraph, nx.MultiDiGraph]][graphs.directed][bool(multigraph)]
    results = [kind(id=name) for name in graphs.graph_ids]
    for result, name in zip(results, graphs.classes.tolist(), strict=True):
        result.graph.update({} if name is None else {"class": name})
    ids, owners = graphs.vertex_ids, graphs.graph_index
    for row, attributes in enumerate(_node_attributes(graphs)):
        results[owners[row]].add_nodes_from([(ids[row], attributes)])
    for parent, slot, child in zip(parents.tolist(), slots.tolist(), children.tolist(), strict=True):
        if graphs.directed or parent <= child:
            results[owners[parent]].add_edge(ids[parent], ids[child], **({"slot": slot} if graphs.directed else {}))
    return results


def _plain(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(name): _unwrapped(value) for name, value in attributes.items()}


def _unwrapped(value: Any) -> Any:
    """Arrays and NumPy's scalars as Python's own, also inside a list."""
    if isinstance(value, list | tuple):
        return [item.tolist() if hasattr(item, "tolist") else item for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _children(graph: Any, node: Hashable) -> list[Hashable]:
    """None, which networkx forbids as a node, stands for an empty slot."""
    edges = list(graph.edges([node], data="slot"))
    slots = {slot: child for _, child, slot in edges if type(slot) is int and 0 <= slot < _MOST_SLOTS}
    if graph.is_directed() and edges and len(slots) == len(edges):
        return [slots.get(slot) for slot in range(max(slots) + 1)]
    return [child for _, child, _ in edges]


def _node_attributes(graphs: Graphs) -> Iterator[dict[str, Any]]:
    names = graphs.label_names or ("label",) * graphs.label_width
    names += graphs.category_names or ("label",) * graphs.categories.shape[1]
    for numbers, symbols, name in zip(graphs.labels, graphs.categories, graphs.vertex_classes, strict=True):
        columns = defaultdict(list)
        for column, value in zip(names, [*numbers.tolist(), *symbols], strict=True):
            columns[column].append(value)
        attributes = {column: values[0] if len(values) == 1 else values for column, values in columns.items()}
        yield attributes if name is None else attributes | {"class": name}
