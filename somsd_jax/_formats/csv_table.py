"""A table of vertices, each with its id and its parent's."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Container
from itertools import islice, product

from .csv_cells import DELIMITERS, MOST_TITLE_LINES, Header, mark_numbers, named_rows, with_roles
from .source import Source
from .table import Edge, Table, Vertex

_ROLES = {
    "graph": ("graph", "graph_id", "tree", "tree_id"),
    "id": ("id", "vertex_id", "node_id", "vertex", "node"),
    "parent": ("parent", "parent_id"),
}
_NO_PARENT = {"", "-", "-1", "0", "na", "n/a", "nan", "null", "none"}


def find_header(text: str) -> Header | None:
    """The first line with the columns id and parent. What is above it is a title."""
    lines = enumerate(islice(io.StringIO(text[: 2**16], newline=None), MOST_TITLE_LINES), 1)
    for (number, line), delimiter in product(lines, DELIMITERS):
        names = with_roles(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)), _ROLES)
        if {"id", "parent"} <= set(names):
            return Header(number, delimiter, names)
    return None


def parse(source: Source) -> Table:
    header = find_header(source.text)
    if header is None:
        raise source.error(
            1,
            "no header names the columns id and parent, as in 'graph,id,parent,label,class'; "
            "for a table of series, give --format series",
        )
    names = [name for name in header.names if name and name not in _ROLES]
    table = Table(str(source.path), label=("label",), candidates=tuple(names))
    table.attributes.update({name: {} for name in names})
    graphs: defaultdict[str | None, list[tuple[int, dict[str, str]]]] = defaultdict(list)
    for line, row in named_rows(source, header, ("graph", "id")):
        graphs[row.get("graph")].append((line, row))
    for graph, members in graphs.items():
        ids = {row["id"] for _, row in members}
        vertices = (Vertex(line, row["id"], {name: row[name] or None for name in names}) for line, row in members)
        edges = (Edge(line, parent, row["id"]) for line, row in members if (parent := _parent(row["parent"], ids)))
        table.open_graph(graph)
        table.fill_graph(members[0][0], vertices, edges, directed=True)
    mark_numbers(table, header.delimiter)
    return table


def _parent(cell: str, ids: Container[str]) -> str | None:
    # pandas writes whole numbers as 1.0 in a column that has gaps.
    name = cell if cell in ids else re.sub(r"(?<=[0-9])[.,]0$", "", cell)
    return name if name in ids else None if name.lower() in _NO_PARENT else cell
