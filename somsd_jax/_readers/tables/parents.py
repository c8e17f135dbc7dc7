"""A table of vertices, each with its id and its parent's."""

from collections.abc import Container

from ..._labels.table import Edge, Table, Vertex
from .ids import respelled
from .roles import OF_PARENTS, find_roles, names_parents
from .sheet import Sheet, rows_by_group

_NO_PARENT = {"", "-", "-1", "0", "-1.0", "0.0", "na", "n/a", "nan", "null", "none"}


def build(sheet: Sheet) -> Table:
    if not names_parents(sheet.names):
        raise sheet.header_error("no header names the columns id and parent, as in 'graph,id,parent,label,class'")
    roles, place = find_roles(sheet.names, OF_PARENTS), sheet.source.path
    listed = sheet.filled(roles, "id")
    ids, parents = respelled(place, [listed, sheet.texts(roles["parent"])], listed)
    groups = respelled(place, [sheet.filled(roles, "graph")])[0] if "graph" in roles else [None] * len(sheet)
    graphs, columns = rows_by_group(groups), sheet.others(roles.values())

    table = Table(sheet.file, label=("label",), candidates=tuple(columns))
    for name, rows in graphs.items():
        known = {ids[row] for row in rows}
        vertices = (Vertex(sheet.lines[row], ids[row], {}) for row in rows)
        edges = (Edge(sheet.lines[row], parents[row], ids[row]) for row in rows if _is_parent(parents[row], known))
        table.open_graph(name)
        table.fill_graph(sheet.lines[rows[0]], vertices, edges, directed=True)
    table.set_columns(sheet.take([row for rows in graphs.values() for row in rows]).values(columns))
    return table


def _is_parent(cell: str, ids: Container[str]) -> bool:
    return cell in ids or cell.lower() not in _NO_PARENT
