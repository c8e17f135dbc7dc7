"""GML. networkx's reader would refuse undeclared parallel edges, regroup declared ones and misread 1e-5."""

import html
import re
from collections.abc import Hashable
from typing import Any, NamedTuple

from .._base.conversion import as_text
from .._labels.table import Edge, Table, Vertex
from .._labels.values import as_category, shown, untyped
from .source import Source

_TOKEN = re.compile(r'(?P<comment>#.*)|"[^"]*+"|[^\s\[\]"]++|\S')
_KEY = re.compile(r"[^\W\d][\w\u0300-\u036f.-]*")  # An accent may be a character of its own.
_ENTITY = re.compile(r"&#?\w{1,32};")
_KEYWORDS = {"graph", "node", "edge", "id", "source", "target", "directed", "label", "class"}
_LIST_START = "_networkx_list_start"
_BY_NETWORKX = re.compile(r'^  node \[\n    id 0\n    label "', re.MULTILINE)
"""It numbers the vertices, and writes their names as their labels."""


class _Block(NamedTuple):
    line: int
    key: str
    values: dict[str, list[Any]]

    def blocks(self, source: Source, key: str) -> list["_Block"]:
        found = self.values.pop(key, [])
        if not all(isinstance(value, _Block) for value in found):
            raise source.error(self.line, f"each {key} must be followed by [ ... ]")
        return found

    def id(self, source: Source, key: str) -> Hashable:
        found = self.values.pop(key, [])
        if len(found) != 1 or not isinstance(found[0], str):
            raise source.error(self.line, f"expected one {key}, a number or a string")
        name = as_category(found[0])
        return int(name) if re.fullmatch("-?[0-9]{1,18}", name) else name

    def attributes(self) -> dict[str, Any]:
        """A repeated key is a list."""
        lists: dict[str, list[Any]]
        lists = {k: [v.attributes() if isinstance(v, _Block) else v for v in found] for k, found in self.values.items()}
        lists = {key: found[1:] if found[0] == _LIST_START else found for key, found in lists.items()}
        return {key: found[0] if len(found) == 1 else found for key, found in lists.items()}


def parse(source: Source) -> Table:
    table = Table.of_networks(str(source.path))
    for graph in _document(source).blocks(source, "graph"):
        nodes, links = graph.blocks(source, "node"), graph.blocks(source, "edge")
        attributes = graph.attributes()
        directed = attributes.pop("directed", "0")
        if directed not in ("0", "1"):
            raise source.error(graph.line, f"directed must be 0 or 1; got {shown(directed)}")
        names = (attributes.get(key) for key in ("id", "name", "label"))
        table.open_graph(next((as_text(name) for name in names if name and isinstance(name, str)), None), attributes)
        vertices = [Vertex(node.line, node.id(source, "id"), node.attributes()) for node in nodes]
        edges = (
            Edge(e.line, e.id(source, "source"), e.id(source, "target"), directed == "1", e.attributes()) for e in links
        )
        table.fill_graph(graph.line, Table.without_names(vertices), edges, directed == "1")
    labels = set(map(str, table.attributes.get("label", {}).values()))
    if _BY_NETWORKX.search(source.text) and len(labels) == len(table):
        table.names = ("label",)
    return table


def _document(source: Source) -> _Block:
    path, key, line = [_Block(1, "", {})], None, 1
    for match in _TOKEN.finditer(source.text):
        if match["comment"]:
            continue
        token, key_line, line = match[0], line, source.line_at(match.start())
        if key is None and token == "]" and len(path) > 1:
            block = path.pop()
            if len(path) > 2:  # Below a graph's nodes and edges, blocks become values here, without recursion.
                path[-1].values[block.key][-1] = block.attributes()
        elif key is None and _KEY.fullmatch(token):
            key = token.lower() if token.lower() in _KEYWORDS else token
        elif key is None or token in ("]", '"'):
            raise source.error(line, f"expected {f'a value for {key}' if key else 'a key'}, found {shown(token)}")
        else:
            value = _Block(key_line, key, {}) if token == "[" else _scalar(token)
            path[-1].values.setdefault(key, []).append(value)
            key = None
            if isinstance(value, _Block):
                path.append(value)
                source.check_depth(len(path), line)
    if key or len(path) > 1:
        raise source.error(line, f"{key} has no value" if key else f"the '[' of line {path[-1].line} is never closed")
    return path[0]


def _scalar(token: str) -> str | None:
    if token.startswith('"'):
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), token[1:-1])
    return None if token.upper() == "NAN" else untyped(token)
