"""A table of vertices, each with its id and its parent's."""

from collections import defaultdict
from collections.abc import Container

from .._labels.table import Edge, Table, Vertex
from .csv_cells import Header, find_header, mark_numbers, named_rows, respell_ids
from .source import Source

_ROLES = {
    "graph": ("graph", "graph_id", "tree", "tree_id"),
    "id": ("id", "vertex_id", "node_id", "vertex", "node"),
    "parent": ("parent", "parent_id"),
}
_NO_PARENT = {"", "-", "-1", "0", "-1.0", "0.0", "na", "n/a", "nan", "null", "none"}


def header_of(text: str) -> Header | None:
    return find_header(text, _ROLES, {"id", "parent"})


def parse(source: Source, header: Header) -> Table:
    names = [name for name in header.names if name and name not in _ROLES]
    table = Table(str(source.path), label=("label",), candidates=tuple(names))
    table.attributes.update({name: {} for name in names})
    graphs: defaultdict[str | None, list[tuple[int, dict[str, str]]]] = defaultdict(list)
    rows = named_rows(source, header, ("graph", "id"))
    respell_ids(rows, ["graph"])
    respell_ids(rows, ["id", "parent"])
    for line, row in rows:
        graphs[row.get("graph")].append((line, row))
    for graph, members in graphs.items():
        ids = {row["id"] for _, row in members}
        vertices = (Vertex(line, row["id"], {name: row[name] or None for name in names}) for line, row in members)
        edges = (Edge(line, parent, row["id"]) for line, row in members if (parent := _parent(row["parent"], ids)))
        table.open_graph(graph)
        table.fill_graph(members[0][0], vertices, edges, directed=True)
    mark_numbers(table.attributes, header.delimiter)
    return table


def _parent(cell: str, ids: Container[str]) -> str | None:
    return None if cell not in ids and cell.lower() in _NO_PARENT else cell
