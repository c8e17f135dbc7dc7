"""Graphs in JSON or JSON Lines: nested trees, and node-link graphs as networkx and D3 write them."""

import json
from collections.abc import Hashable
from typing import Any

from .._base.conversion import as_text
from .._labels.table import EMPTY_SLOT, Edge, Table, Vertex
from .._labels.values import is_scalar, shown
from . import records
from .json_values import documents
from .source import Source

_NESTING = "nodes", "children", "tree", "root"
_PARENT_KEYS = "parent", "parentid", "parent_id", "pid"
_NO_PARENT = None, "", "null", 0, -1


def parse(source: Source) -> Table:
    if source.hints.are_records:
        return parse_records(source)
    table, found = Table(str(source.path), candidates=None), _documents(source)
    items = [(line, item) for line, value in found for item in (value if isinstance(value, list) else [value])]
    objects = [item for _, item in items]
    if flat := _as_node_link(objects):
        table.is_ordered = flat["links"] is not objects  # A list of vertices has an order, as a table of parents has.
        _add_node_link(table, None, flat)
        return table
    if all(isinstance(item, dict) for item in objects) and not any(map(_is_graph, objects)):
        return records.build(source, found)
    for line, graph in items:
        if not isinstance(graph, dict):
            cause = f"a graph must be an object with 'children' or 'nodes'; got {shown(graph)}"
            raise source.error(line, f"{cause}. To read any JSON as trees, give --format records")
        if "nodes" in graph and "children" not in graph:
            table.is_ordered = False
            _add_node_link(table, line, graph)
        else:
            _add_tree(table, source, line, graph)
    return table


def parse_records(source: Source) -> Table:
    return records.build(source, _documents(source))


def _documents(source: Source) -> list[tuple[int | None, Any]]:
    """The decoder keeps no positions, so a line is known only where each value has its own."""
    found = list(documents(source))
    has_lines = len(found) > 1 or "\n" not in source.text.strip()
    return [(line if has_lines else None, value) for line, value in found]


def _is_graph(item: dict[str, Any]) -> bool:
    """A record may count its `children`, or name a `root` folder."""
    return "label" in item or any(isinstance(item.get(key), list | dict) for key in _NESTING)


def _as_node_link(items: list[Any]) -> dict[str, Any] | None:
    """For a file that is a flat list of edges, or of vertices that each name their parent."""
    if not items or not all(isinstance(item, dict) and item.keys().isdisjoint(_NESTING) for item in items):
        return None
    if all(item.keys() >= {"source", "target"} for item in items):
        ends = (item[end] for item in items for end in ("source", "target"))
        nodes = {_key(end): {"id": end} for end in ends}
        return {"directed": True, "nodes": list(nodes.values()), "links": items}
    parent = next((key for item in items for key in item if key.lower() in _PARENT_KEYS), None)
    key = next((key for key in ("id", "name") if all(key in item for item in items)), None)
    if parent is None or key is None:
        return None
    ids = {_key(item[key]) for item in items}
    if ids.isdisjoint(_key(item.get(parent)) for item in items):
        return None
    links = [[item.pop(parent, None), item[key]] for item in items]
    links = [link for link in links if _key(link[0]) in ids or link[0] not in _NO_PARENT]
    return {"directed": True, "nodes": [{"id": item.pop(key)} | item for item in items], "links": links}


def _add_tree(table: Table, source: Source, line: int | None, graph: dict[str, Any]) -> None:
    wrapper = next((k for k in ("tree", "root") if isinstance(graph.get(k), dict) and "children" not in graph), None)
    root = graph.pop(wrapper) if wrapper else graph
    table.label = ("label",)
    table.open_graph(_graph_name(graph) if wrapper else None, graph if wrapper else None)
    ids: dict[Hashable, int] = {}
    pending: list[tuple[Any, int | None, int]] = [(root, None, 1)]
    while pending:
        value, parent, depth = pending.pop()
        if value is None and parent is not None:
            table.link(parent, EMPTY_SLOT)
            continue
        source.check_depth(depth, line)
        row = table.add_vertex(line, parent)
        if isinstance(value, list):
            raise table.vertex_error(row, f"a child must be an object, a label or null; got {shown(value)}")
        fields = value if isinstance(value, dict) else {"label": value}
        if (name := fields.pop("id", None)) is not None and ids.setdefault(_id(table, line, name), row) != row:
            raise table.error(line, f"two vertices have the id {shown(name)}")
        children = fields.pop("children", None)
        if not isinstance(children, list | None):
            raise table.vertex_error(row, f"'children' must be a list; got {shown(children)}")
        table.describe(row, fields)
        pending.extend((child, row, depth + 1) for child in reversed(children or []))
    _name_vertices(table, ids, names_graph=not wrapper)


def _name_vertices(table: Table, ids: dict[Hashable, int], names_graph: bool) -> None:
    """Where only some vertices have ids, the others get `#` and their position. A root's alone is its graph's too."""
    start = table.starts[-1]
    if names_graph and list(ids.values()) == [start]:
        table.graph_ids[-1] = as_text(next(iter(ids)))
    if ids:
        names = {row: name for name, row in ids.items()}
        for row in range(start, len(table)):
            made_up = f"#{row - start}"
            while made_up in ids:
                made_up = f"#{made_up}"
            table.vertex_ids[row] = names.get(row, made_up)


def _add_node_link(table: Table, line: int | None, graph: dict[str, Any]) -> None:
    nodes, lists = graph.pop("nodes"), [graph.pop(key) for key in ("links", "edges") if key in graph]
    # graphology has its options apart.
    options = graph.pop("options") if isinstance(graph.get("options"), dict) else {}
    directed, table.is_network = graph.pop("directed", options.get("type") in ("directed", "mixed")), True
    attributes = graph | (graph["graph"] if isinstance(graph.get("graph"), dict) else {})
    table.open_graph(_graph_name(attributes), attributes)
    if len(lists) != 1 or not isinstance(nodes, list) or not isinstance(links := lists[0], list):
        raise table.error(line, "a node-link graph has a list 'nodes', and one list 'links' or 'edges'")
    if directed not in (True, False):
        raise table.error(line, f"'directed' must be true or false; got {shown(directed)}")
    links = [_unwrapped(link) if isinstance(link, dict) else link for link in links]
    ends = [_ends(table, line, link) for link in links]
    nodes = [_unwrapped(node) if isinstance(node, dict) else {"id": node} for node in nodes]
    # D3 lets links refer to vertices by name or by position.
    by_number = bool(ends) and all(isinstance(end, int) for pair in ends for end in pair)
    held = (key for key in ("id", "key", "name") if any(key in node for node in nodes))
    key = "id" if by_number or not ends else next(held, None)
    if key is None:
        raise table.error(line, "its edges name their vertices, so a vertex needs an 'id'")
    ids = [_id(table, line, node.pop(key, position)) for position, node in enumerate(nodes)]
    if by_number:
        ends = _by_id(ends, ids)
    vertices = (Vertex(line, name, node) for name, node in zip(ids, nodes, strict=True))
    attributes_of = (link | {"source": None, "target": None} if isinstance(link, dict) else {} for link in links)
    edges = (
        Edge(line, *pair, bool(directed) and own.pop("undirected", False) is not True, own)
        for pair, own in zip(ends, attributes_of, strict=True)
    )
    table.fill_graph(line, vertices, edges, bool(directed))


def _by_id(ends: list[tuple[Any, Any]], ids: list[Hashable]) -> list[tuple[Hashable, Hashable]]:
    """Numbers are ids if all of them are, even ids that are written as text. Otherwise they are positions."""
    numbers = {end for pair in ends for end in pair}
    by_text = {str(name): name for name in ids}
    if numbers <= set(ids):
        return ends
    if all(str(number) in by_text for number in numbers):
        return [(by_text[str(tail)], by_text[str(head)]) for tail, head in ends]
    are_positions = numbers <= set(range(len(ids))) or numbers.isdisjoint(ids)
    by_position: dict[Hashable, Hashable] = dict(enumerate(ids)) if are_positions else {}
    return [(by_position.get(tail, tail), by_position.get(head, head)) for tail, head in ends]


def _unwrapped(item: dict[str, Any]) -> dict[str, Any]:
    """graphology keeps an item's attributes under `attributes`, and Cytoscape under `data`."""
    wrapper = next((key for key in ("attributes", "data") if isinstance(item.get(key), dict)), None)
    return item if wrapper is None else item.pop(wrapper) | item


def _ends(table: Table, line: int | None, link: Any) -> tuple[Hashable, Hashable]:
    ends = [link.get("source"), link.get("target")] if isinstance(link, dict) else link
    if not isinstance(ends, list) or len(ends) != 2 or None in ends:
        raise table.error(line, f"an edge must have a 'source' and a 'target'; got {shown(link)}")
    return _id(table, line, ends[0]), _id(table, line, ends[1])


def _id(table: Table, line: int | None, value: Any) -> Hashable:
    """networkx writes a tuple, such as a place in a grid, as a list."""
    if isinstance(value, list) and all(map(is_scalar, value)):
        return json.dumps(value, ensure_ascii=False)
    if not is_scalar(value) or value != value:
        raise table.error(line, f"an id must be text or a number; got {shown(value)}")
    return _whole(value)


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _key(value: Any) -> str:
    """Equal for equal ids, and hashable even for what is no id."""
    return json.dumps(_whole(value))


def _graph_name(attributes: dict[str, Any]) -> str | None:
    return next((as_text(attributes[key]) or None for key in ("id", "name") if is_scalar(attributes.get(key))), None)
