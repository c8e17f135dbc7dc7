"""A table of edges, with or without a table of their vertices."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..._data.edge_lists import as_edge_columns, surplus
from ..._labels.identifiers import is_named_as_id, is_numbering
from ..._labels.table import Edge, Table, Values, Vertex, observed
from ..._labels.values import as_category, shown
from .headers import is_numeric
from .ids import respelled
from .roles import OF_EDGES, OF_VERTICES, find_roles, names_edges
from .sheet import Sheet, rows_by_group

_DIRECTED = {"directed": True, "undirected": False}
_SAYS_UNDIRECTED = re.compile(r"^[#%]\s*(?:undirected|sym)\b", re.IGNORECASE | re.MULTILINE)
"""As SNAP and KONECT do."""
_MISSING = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"}


def vertices_beside(path: Path) -> Path | None:
    """In a folder, `nodes.csv` or `vertices.csv` belongs to `edges.csv`, whatever else both names share."""
    names = (re.sub("edges|links", word, path.name, flags=re.IGNORECASE) for word in ("nodes", "Nodes", "vertices"))
    return next((path.with_name(name) for name in names if name != path.name and path.with_name(name).is_file()), None)


def build(sheet: Sheet, listing: Sheet | None) -> Table:
    """`listing` is the table of the vertices."""
    sheet = sheet if names_edges(sheet.names) else _with_ends_named(sheet)
    roles, place = find_roles(sheet.names, OF_EDGES), sheet.source.path
    columns = sheet.others(roles.values())
    stated = _stated_directions(sheet, columns)
    directed = stated or [True] * len(sheet)

    own = _listing_roles(listing, "graph" in roles) if listing is not None else {}
    listed = listing.filled(own, "id") if listing is not None else []
    tails, heads, ids = respelled(place, [sheet.filled(roles, "source"), sheet.filled(roles, "target"), listed], listed)
    _warn_of_missing_ends(sheet, tails, heads, ids)
    edge_rows, vertex_rows = rows_by_group([None] * len(tails)), rows_by_group([None] * len(ids))
    if "graph" in roles:
        groups = [sheet.filled(roles, "graph"), listing.filled(own, "graph") if listing is not None else []]
        edge_rows, vertex_rows = map(rows_by_group, respelled(place, groups))

    values = sheet.values(columns)
    of_graphs = _shared_columns(values, edge_rows) if "graph" in roles else []
    table = Table.of_networks(sheet.file)
    for graph in vertex_rows | edge_rows:
        rows = edge_rows.get(graph, [])
        edges = [Edge(sheet.lines[row], tails[row], heads[row], directed[row], _cells(values, row)) for row in rows]
        vertices = _listed(listing, ids, vertex_rows.get(graph, [])) if listing is not None else _ends(edges)
        table.open_graph(graph, {name: values[name][row] for name in of_graphs for row in rows if row in values[name]})
        table.fill_graph(edges[0].line if edges else None, vertices, edges, edges[0].directed if edges else None)
    if listing is not None:
        _describe_vertices(table, listing.take([row for rows in vertex_rows.values() for row in rows]), own)
    table.is_edge_list, table.shared_by_edges = not stated, tuple(of_graphs)
    if not stated and _is_listed_both_ways(table):
        table.directions = {False}
    table.says_undirected = bool(_SAYS_UNDIRECTED.search(sheet.comments))
    return table


def _with_ends_named(sheet: Sheet) -> Sheet:
    """The first two columns are the ends. Without a header, a third of numbers is the weight, as networkx has it."""
    if len(sheet.names) < 2:
        raise sheet.error(0, "an edge has two ends, and this row has one cell")
    if sheet.comments.startswith("%%MatrixMarket"):
        raise sheet.source.error(1, "it is a matrix; read it with scipy.io.mmread and Graphs.from_edge_index")
    names = ["source", "target", *sheet.names[2:]]
    if sheet.header_line is None and not sheet.is_typed and len(names) > 2:
        names[2] = "weight" if any(map(is_numeric, sheet.texts(2))) else "label"
        if names[2] == "label" and set(sheet.texts(0)).isdisjoint(sheet.texts(1)):
            # So it is with names that hold a space, and with triples of head, relation and tail.
            cause = "the first two columns are read as the ends, yet share no vertex; name the ends source and target"
            warnings.warn(str(sheet.error(0, f"{cause} in a header")), stacklevel=1)
    elif sheet.header_line and not sheet.is_bare and not any(is_numeric(column[0]) for column in sheet.columns):
        cause = f"{shown(sheet.names[:2])} is taken as a header, and not as an edge; to be sure, write source,target"
        warnings.warn(str(sheet.header_error(cause)), stacklevel=1)
    return replace(sheet, names=names)


def _stated_directions(sheet: Sheet, columns: dict[str, int]) -> list[bool] | None:
    """Gephi gives each edge's direction as its type, which is then taken out of the `columns`."""
    types = [text.lower() for text in sheet.texts(columns["type"])] if "type" in columns else []
    if any(types) and set(types) <= {"", *_DIRECTED}:
        del columns["type"]
        usual = "directed" in types
        return [_DIRECTED.get(text, usual) for text in types]
    return None


def _warn_of_missing_ends(sheet: Sheet, tails: list[str], heads: list[str], listed: list[str]) -> None:
    rows = [row for row, ends in enumerate(zip(tails, heads, strict=True)) if not _MISSING.isdisjoint(ends)]
    if rows and not listed:
        name = tails[rows[0]] if tails[rows[0]] in _MISSING else heads[rows[0]]
        cause = f"{len(rows)} edge(s) end at a vertex named {name}; if that means a missing value, remove those rows"
        warnings.warn(str(sheet.error(rows[0], cause)), stacklevel=1)


def _cells(values: Values, row: int) -> dict[str, Any]:
    return {name: column[row] for name, column in values.items() if row in column}


def _shared_columns(values: Values, graphs: Mapping[Any, list[int]]) -> list[str]:
    """Those that differ between graphs and within none, and the class, describe the graphs."""
    names = []
    for name, column in values.items():
        by_graph = [{str(column[row]) for row in rows if row in column} for rows in graphs.values()]
        is_constant = all(len(cells) <= 1 for cells in by_graph)
        if is_constant and len(set().union(*by_graph)) > (0 if name == "class" else 1):
            names.append(name)
    return names


def _ends(edges: list[Edge]) -> list[Vertex]:
    """The vertices in the order in which the edges first name them."""
    ids = dict.fromkeys(end for edge in edges for end in (edge.source, edge.target))
    return [Vertex(None, name, {}) for name in ids]


def _listing_roles(listing: Sheet, has_graphs: bool) -> dict[str, int]:
    needed, roles = ["graph", "id"] if has_graphs else ["id"], find_roles(listing.names, OF_VERTICES)
    if not roles.keys() >= set(needed):
        raise listing.header_error(f"no header names the column {' and '.join(needed)}, as in 'id,kind'")
    return {role: roles[role] for role in needed}


def _listed(listing: Sheet, ids: list[str], rows: Sequence[int]) -> list[Vertex]:
    firsts: dict[str, int] = {}
    for row in rows:
        if firsts.setdefault(ids[row], row) != row:
            raise listing.error(row, f"line {listing.lines[firsts[ids[row]]]} already has the id {ids[row]!r}")
    return [Vertex(listing.lines[row], ids[row], {}) for row in rows]


def _describe_vertices(table: Table, listing: Sheet, roles: Mapping[str, int]) -> None:
    """`listing` has the rows in the table's order."""
    columns = listing.others(roles.values())
    if "label" in columns and listing.texts(columns["label"]) == table.vertex_ids:
        del columns["label"]  # Programs write each vertex's id again as its label.
    table.set_columns({name: own for name, own in listing.values(columns).items() if own})
    table.vertex_source = listing.file


def _is_listed_both_ways(table: Table) -> bool:
    """With equal cells, but for those that number the rows."""
    pairs = np.column_stack([table.parents, table.children]).astype(np.int64)
    if len(surplus(pairs)):
        return False
    edges, labels = [table.edges(borrowed=())], {}
    for name, own in table.edge_attributes.items():
        column = observed(edges, name)
        if not (name in ("id", *table.shared_by_edges) or is_named_as_id(name, column) or is_numbering(name, column)):
            labels[name] = [as_category(own.get(e)) for e in range(len(pairs))]
    return not len(surplus(pairs, as_edge_columns(labels or None, len(pairs))))
