"""A table of edges, with or without a table of their vertices."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from .._data.edge_lists import as_edge_columns, surplus
from .._labels.identifiers import is_named_as_id, is_numbering
from .._labels.table import Edge, Table, Vertex, observed
from .._labels.values import as_category
from .csv_cells import Header, Row, find_header, mark_numbers, named_rows, respell_ids
from .source import Source

_GRAPH = {"graph": ("graph", "graph_id")}
_ROLES = _GRAPH | {
    "source": ("source", "source_id", "from", "from_id", "src", "node1", "node_1", "id_1", "sender", "parent", "u"),
    "target": ("target", "target_id", "to", "to_id", "dst", "node2", "node_2", "id_2", "receiver", "child", "v"),
}
_VERTEX_ROLES = _GRAPH | {"id": ("id", "vertex_id", "node_id", "vertex", "node", "name")}
_DIRECTED = {"directed": True, "undirected": False}


def header_of(text: str) -> Header | None:
    return find_header(text, _ROLES, {"source", "target"})


def vertices_beside(path: Path) -> Path | None:
    """In a folder, `nodes.csv` or `vertices.csv` belongs to `edges.csv`, whatever else both names share."""
    names = (re.sub("edges|links", word, path.name, flags=re.IGNORECASE) for word in ("nodes", "Nodes", "vertices"))
    return next((path.with_name(name) for name in names if name != path.name and path.with_name(name).is_file()), None)


def parse(source: Source, header: Header, listing: Source | None) -> Table:
    """`listing` is the table of the vertices."""
    table, rows = Table.of_networks(str(source.path)), named_rows(source, header, _ROLES)
    # Gephi gives each edge's direction as its type.
    types = {row.cells.get("type", "").lower() for row in rows} - {""}
    is_typed = bool(types) and types <= _DIRECTED.keys()
    listed = [] if listing is None else _listed(listing, "graph" in header.names)
    respell_ids([*rows, *listed], ["graph"])
    respell_ids([*rows, *listed], ["source", "target", "id"] if listed else ["source", "target"])
    edges: defaultdict[str | None, list[Edge]] = defaultdict(list)
    for line, cells in rows:
        directed = _DIRECTED.get(cells.pop("type").lower(), "directed" in types) if is_typed else True
        graph, ends = cells.pop("graph", None), (cells.pop("source"), cells.pop("target"))
        edges[graph].append(Edge(line, *ends, directed, _attributes(cells)))
    of_graphs = _shared_columns(edges) if "graph" in header.names else []
    vertices = _ends(edges) if listing is None else _vertices(listing, listed, "graph" in header.names)
    for graph in vertices | edges:
        own = edges[graph]
        table.open_graph(
            graph, {name: edge.attributes[name] for edge in own for name in of_graphs if name in edge.attributes}
        )
        table.fill_graph(own[0].line if own else None, vertices.get(graph, ()), own, own[0].directed if own else None)
    table.is_edge_list, table.has_listing, table.shared_by_edges = not is_typed, listing is not None, tuple(of_graphs)
    for attributes in table.edge_attributes, table.attributes, table.graph_attributes:
        mark_numbers(attributes, header.delimiter)
    if table.parents and not is_typed and _is_listed_both_ways(table):
        table.directions = {False}
    return table


def _is_listed_both_ways(table: Table) -> bool:
    """With equal cells, but for those that number the rows."""
    pairs, edges = np.column_stack([table.parents, table.children]).astype(np.int64), [table.edges(borrowed=())]
    if len(surplus(pairs)):
        return False
    labels = {}
    for name, own in table.edge_attributes.items():
        column = observed(edges, name)
        if not (name in ("id", *table.shared_by_edges) or is_named_as_id(name, column) or is_numbering(name, column)):
            labels[name] = [as_category(own.get(e)) for e in range(len(pairs))]
    return not len(surplus(pairs, as_edge_columns(labels or None, len(pairs))))


def _shared_columns(edges: dict[str | None, list[Edge]]) -> list[str]:
    """Those that differ between graphs and within none, and the class, describe the graphs."""
    values: defaultdict[str, set[tuple[str | None, str]]] = defaultdict(set)
    for graph, name, cell in ((g, *pair) for g, own in edges.items() for e in own for pair in e.attributes.items()):
        values[name].add((graph, cell))
    shared = {name: dict(pairs) for name, pairs in values.items() if len(dict(pairs)) == len(pairs)}
    return [name for name, cells in shared.items() if name == "class" or len(set(cells.values())) > 1]


def _ends(edges: dict[str | None, list[Edge]]) -> dict[str | None, list[Vertex]]:
    """The vertices in the order in which the edges first name them."""
    ids = {
        graph: dict.fromkeys(end for edge in own for end in (edge.source, edge.target)) for graph, own in edges.items()
    }
    return {graph: [Vertex(None, name, {}) for name in names] for graph, names in ids.items()}


def _listed(listing: Source, has_graphs: bool) -> list[Row]:
    needed = {"id", "graph"} if has_graphs else {"id"}
    if (header := find_header(listing.text, _VERTEX_ROLES, needed)) is None:
        raise listing.error(1, f"no header names the column {' and '.join(sorted(needed))}, as in 'id,kind'")
    return named_rows(listing, header, needed)


def _vertices(listing: Source, listed: list[Row], has_graphs: bool) -> dict[str | None, list[Vertex]]:
    rows: defaultdict[str | None, dict[str, Row]] = defaultdict(dict)
    for row in listed:
        graph, name = row.cells.pop("graph") if has_graphs else None, row.cells.pop("id")
        if rows[graph].setdefault(name, row) is not row:
            raise listing.error(row.line, f"line {rows[graph][name].line} already has the id {name!r}")
    return {
        graph: Table.without_names([Vertex(None, name, _attributes(row.cells)) for name, row in own.items()])
        for graph, own in rows.items()
    }


def _attributes(cells: dict[str, str]) -> dict[str, str]:
    return {name: cell for name, cell in cells.items() if name and cell}
