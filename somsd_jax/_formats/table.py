"""What a reader finds in a file: graphs with all their attributes, before any is chosen as the label."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

from .._base.errors import InputError
from .values import shown

EMPTY_SLOT = -1

Values = dict[str, dict[int, Any]]
"""Attributes are sparse: a name, then the position of a vertex, an edge or a graph."""


class Vertex(NamedTuple):
    line: int | None
    id: Hashable
    attributes: Mapping[str, Any]


class Edge(NamedTuple):
    line: int | None
    source: Hashable
    target: Hashable
    directed: bool = True
    attributes: Mapping[str, Any] = MappingProxyType({})


@dataclass(frozen=True)
class Items:
    """The vertices, the edges or the graphs of a table, as a label or a class is chosen from them. See `Table`.

    Attributes:
        error: from an item's position and a cause to an error that names its place.
        listings: how often an item is stored: twice for an undirected edge.
        has_own_labels: whether no two vertices of a graph share their attribute `label`, in a format that draws it.
    """

    noun: str
    source: str | None
    size: int
    attributes: Values
    error: Callable[[int, str], InputError]
    broken: Mapping[str, InputError]
    label: tuple[str, ...] = ()
    candidates: tuple[str, ...] | None = ()
    listings: int = 1
    may_be_drawn: bool = False
    is_network: bool = False
    has_own_labels: bool = False
    names: tuple[str, ...] = ()

    @property
    def role(self) -> str:
        return "edge label" if self.noun == "edges" else "label"

    @property
    def flag(self) -> str:
        return "--" + self.role.replace(" ", "-")


@dataclass
class Table:
    """Vertices are rows, numbered across the graphs.

    Attributes:
        label: the attributes that are the label by default.
        candidates: further ones that join it if they suit; None for all the others, in alphabetical order.
        edge_label: the attributes that may be the edges' label by default; None for all.
        default_class: the attribute that is the class by default.
        parents, children: the rows at the ends of each edge, in the file's order. Undirected edges go both ways.
        directions: True if there are directed graphs or edges, and False if there are undirected ones.
        is_network: whether the format is one of programs that draw graphs, and so may hold sizes and names to show.
        is_ordered: whether the order of a vertex's edges in the file is that of its children.
        is_edge_list: whether the file does not say if its edges are directed.
        has_own_attributes: whether the reader named the vertices' attributes, so that the user's for graphs come first.
        has_listing: whether the vertices came from a table of their own.
        names: attributes of the vertices that are known to be their names.
        broken: for "vertices", "edges" and "graphs", the attributes that cannot be read, until one is asked for.
        refusals: an error for each record that was left out.
    """

    source: str | None
    label: tuple[str, ...] = ()
    candidates: tuple[str, ...] | None = ()
    edge_label: tuple[str, ...] | None = None
    default_class: str | None = "class"
    starts: list[int] = field(default_factory=list)
    graph_ids: list[Hashable] = field(default_factory=list)
    graph_attributes: defaultdict[str, dict[int, Any]] = field(default_factory=lambda: defaultdict(dict))
    lines: list[int | None] = field(default_factory=list)
    vertex_ids: list[Hashable] = field(default_factory=list)
    attributes: defaultdict[str, dict[int, Any]] = field(default_factory=lambda: defaultdict(dict))
    parents: list[int] = field(default_factory=list)
    children: list[int] = field(default_factory=list)
    edge_attributes: defaultdict[str, dict[int, Any]] = field(default_factory=lambda: defaultdict(dict))
    directions: set[bool] = field(default_factory=set)
    is_network: bool = False
    is_ordered: bool = True
    is_edge_list: bool = False
    has_listing: bool = False
    has_own_attributes: bool = False
    names: tuple[str, ...] = ()
    broken: defaultdict[str, dict[str, InputError]] = field(default_factory=lambda: defaultdict(dict))
    refusals: list[InputError] = field(default_factory=list)

    @classmethod
    def of_networks(cls, source: str | None) -> "Table":
        return cls(source, candidates=None, is_network=True, is_ordered=False)

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def vertices(self) -> Items:
        """Of the finished table."""
        labels = self.attributes.get("label", {}) if self.is_network else {}
        distinct = {(bisect_right(self.starts, row), str(label)) for row, label in labels.items()}
        return Items(
            *("vertices", self.source, len(self), self.attributes, self.vertex_error, self.broken["vertices"]),
            *(self.label, self.candidates),
            may_be_drawn=self.candidates is None,
            is_network=self.is_network,
            has_own_labels=len(distinct) == len(self) > 2 * len(self.starts),
            names=self.names,
        )

    @property
    def graphs(self) -> Items:
        def error(graph: int, cause: str) -> InputError:
            return InputError(f"{self._place(self.lines[self.starts[graph]], graph)}: {cause}")

        return Items("graphs", self.source, len(self.starts), self.graph_attributes, error, self.broken["graphs"])

    def on_vertices(self, name: str | None) -> str | None:
        """The name of a class or a target, unless it means the graphs' alone."""
        return None if self.has_own_attributes and name in self.graph_attributes else name

    def edges(self, borrowed: Iterable[str]) -> Items:
        """An attribute in `borrowed` that only vertices have, such as a word's relation, is on the edge to each."""
        attributes = dict(self.edge_attributes)
        wanted = set(map(str.casefold, borrowed)) - set(map(str.casefold, attributes))
        for name, values in self.attributes.items() if self.directions != {False} else ():
            if name.casefold() in wanted:
                attributes[name] = {e: values[child] for e, child in enumerate(self.children) if child in values}

        def error(edge: int, cause: str) -> InputError:
            return self.vertex_error(
                self.parents[edge], f"on its edge to {self.vertex_ids[self.children[edge]]}, {cause}"
            )

        held = self.edge_attributes.keys() | self.broken["edges"].keys()
        return Items(
            *("edges", self.source, len(self.parents), attributes, error, self.broken["edges"]),
            candidates=tuple(sorted(held) if self.edge_label is None else (n for n in self.edge_label if n in held)),
            listings=2 if False in self.directions else 1,
            may_be_drawn=self.is_network,
            is_network=self.is_network,
        )

    @staticmethod
    def without_names(vertices: list[Vertex]) -> list[Vertex]:
        """Programs write each vertex's id again as its `label`."""
        if all(vertex.attributes.get("label") == str(vertex.id) for vertex in vertices):
            return [vertex._replace(attributes={**vertex.attributes, "label": None}) for vertex in vertices]
        return vertices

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

    def link(self, parent: int, child: int, attributes: Mapping[str, Any] | None = None) -> None:
        if attributes:
            _record(self.edge_attributes, len(self.parents), attributes)
        self.parents.append(parent)
        self.children.append(child)

    def describe(self, row: int, attributes: Mapping[str, Any]) -> None:
        _record(self.attributes, row, attributes)

    def fill_graph(
        self, line: int | None, vertices: Iterable[Vertex], edges: Iterable[Edge], directed: bool | None
    ) -> None:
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
        self.directions |= set() if directed is None else {directed}
        for edge in edges:
            for end in (edge.source, edge.target):
                if end not in rows:
                    raise self.error(edge.line, f"it has an edge at {shown(end)}, but no vertex with that id")
            parent, child = rows[edge.source], rows[edge.target]
            self.link(parent, child, edge.attributes)
            self.directions.add(edge.directed)
            if not edge.directed and parent != child:
                self.link(child, parent, edge.attributes)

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
