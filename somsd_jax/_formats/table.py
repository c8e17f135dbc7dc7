"""What a reader finds in a file: graphs with all their attributes, before any is chosen as the label."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._base.errors import InputError
from .values import shown

EMPTY_SLOT = -1


class Vertex(NamedTuple):
    line: int | None
    id: Hashable
    attributes: Mapping[str, Any]


class Edge(NamedTuple):
    line: int | None
    source: Hashable
    target: Hashable
    directed: bool = True


@dataclass
class Table:
    """Vertices are rows, numbered across the graphs. Attributes are sparse: a name, then a row or a graph's position.

    Attributes:
        label: the attributes that are the label by default.
        candidates: further ones that join it if they suit; None for all the others, in alphabetical order.
        default_class: the attribute that is the class by default.
        parents, children: the rows at the ends of each edge, in the file's order. Undirected edges go both ways.
        directions: True if there are directed graphs or edges, and False if there are undirected ones.
    """

    source: str | None
    label: tuple[str, ...] = ()
    candidates: tuple[str, ...] | None = ()
    default_class: str | None = "class"
    starts: list[int] = field(default_factory=list)
    graph_ids: list[Hashable] = field(default_factory=list)
    graph_attributes: defaultdict[str, dict[int, Any]] = field(default_factory=lambda: defaultdict(dict))
    lines: list[int | None] = field(default_factory=list)
    vertex_ids: list[Hashable] = field(default_factory=list)
    attributes: defaultdict[str, dict[int, Any]] = field(default_factory=lambda: defaultdict(dict))
    parents: list[int] = field(default_factory=list)
    children: list[int] = field(default_factory=list)
    directions: set[bool] = field(default_factory=set)

    def __len__(self) -> int:
        return len(self.lines)

    def open_graph(self, name: Hashable = None, attributes: Mapping[str, Any] | None = None) -> None:
        """The vertices added from now on are a new graph. Without a name, its id is its position."""
        _record(self.graph_attributes, len(self.starts), attributes or {})
        self.graph_ids.append(len(self.starts) if name is None else name)
        self.starts.append(len(self))

    def add_vertex(self, line: int | None, parent: int | None = None) -> int:
        """Add a vertex whose id is its position in the graph, and return its row."""
        row = len(self.lines)
        self.lines.append(line)
        self.vertex_ids.append(row - self.starts[-1])
        if parent is not None:
            self.link(parent, row)
        return row

    def link(self, parent: int, child: int) -> None:
        self.parents.append(parent)
        self.children.append(child)

    def describe(self, row: int, attributes: Mapping[str, Any]) -> None:
        _record(self.attributes, row, attributes)

    def fill_graph(self, line: int | None, vertices: Iterable[Vertex], edges: Iterable[Edge], directed: bool) -> None:
        """Give the graph just opened its vertices, and the edges that refer to them by id."""
        rows: dict[Hashable, int] = {}
        for vertex in vertices:
            if vertex.id in rows:
                raise self.error(vertex.line, f"two vertices have the id {shown(vertex.id)}")
            rows[vertex.id] = row = self.add_vertex(vertex.line)
            self.vertex_ids[row] = vertex.id
            self.describe(row, vertex.attributes)
        if not rows:
            raise self.error(line, "it has no vertices")
        self.directions.add(directed)
        for edge in edges:
            for end in (edge.source, edge.target):
                if end not in rows:
                    raise self.error(edge.line, f"it has an edge at {shown(end)}, but no vertex with that id")
            parent, child = rows[edge.source], rows[edge.target]
            self.link(parent, child)
            self.directions.add(edge.directed)
            if not edge.directed and parent != child:
                self.link(child, parent)

    def error(self, line: int | None, cause: str) -> InputError:
        """An error in the graph last opened."""
        return InputError(f"{self._place(line, len(self.starts) - 1)}: {cause}")

    def vertex_error(self, row: int, cause: str) -> InputError:
        place = self._place(self.lines[row], bisect_right(self.starts, row) - 1)
        return InputError(f"{place}, vertex {self.vertex_ids[row]}: {cause}")

    def _place(self, line: int | None, graph: int) -> str:
        parts = self.source, f"line {line}" if line else None, f"graph {self.graph_ids[graph]}"
        return ", ".join(filter(None, parts))


def _record(columns: defaultdict[str, dict[int, Any]], position: int, attributes: Mapping[str, Any]) -> None:
    for name, value in attributes.items():
        if value is not None and not (isinstance(value, float) and value != value):
            columns[name][position] = value
