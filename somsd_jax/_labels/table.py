"""What a reader finds in a file: graphs with all their attributes, before any is chosen as the label."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

import numpy as np
from jaxtyping import Int
from numpy.typing import ArrayLike

from .._base.conversion import without_zero_fraction
from .._base.errors import InputError
from .values import Measurements, Symbols, shown

EMPTY_SLOT = -1

Values = Mapping[str, Mapping[int, Any]]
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
        graphs: the position of each item's graph.
        repeats: the positions of the second directions of undirected edges.
        roots: the positions of the vertices without a parent.
        of_graphs: attributes that the reader has found to describe the graphs.
        is_standard: whether the format, and not the file's author, says what the candidates mean.
        has_own_labels: whether no two vertices of a graph share their attribute `label`, in a format that draws it.
        are_fields: whether the attributes are the fields of records, each of which is on a few vertices.
    """

    noun: str
    source: str | None
    size: int
    attributes: Values
    error: Callable[[int, str], InputError]
    broken: Mapping[str, InputError]
    graphs: Int[np.ndarray, " size"]
    label: tuple[str, ...] = ()
    candidates: tuple[str, ...] | None = ()
    repeats: ArrayLike = ()
    roots: ArrayLike = ()
    of_graphs: tuple[str, ...] = ()
    is_standard: bool = False
    is_series: bool = False
    may_be_drawn: bool = False
    is_network: bool = False
    has_own_labels: bool = False
    are_fields: bool = False
    names: tuple[str, ...] = ()

    @property
    def role(self) -> str:
        return "edge label" if self.noun == "edges" else "label"

    @property
    def flag(self) -> str:
        return "--" + self.role.replace(" ", "-")


class Observed(NamedTuple):
    """The values that one attribute has in a data set, graph after graph. An undirected edge counts once."""

    values: list[Any]
    graphs: Int[np.ndarray, " n"]
    """For each value, the position of its graph."""
    sizes: Int[np.ndarray, " G"]
    """The items of each graph, with a value or without."""
    is_on_roots: bool
    """Whether no other item has a value."""
    is_series: bool

    @property
    def stands_alone(self) -> bool:
        """Whether most values are those of a graph's only item, as in a plain table of vectors."""
        return bool(2 * np.sum(self.sizes[self.graphs] == 1) > len(self.values))

    def where(self, mask: ArrayLike) -> "Observed":
        kept = np.flatnonzero(mask)
        return self._replace(values=[self.values[k] for k in kept.tolist()], graphs=self.graphs[kept])


def values_of(sets: Sequence[Items], name: str) -> list[Any]:
    return [value for items in sets for value in items.attributes.get(name, {}).values()]


def are_measurements(sets: Sequence[Items], name: str) -> bool:
    """Whether the reader has already found the attribute to be plain numbers, so that none needs a look."""
    return all(isinstance(items.attributes.get(name), Measurements) for items in sets)


def are_symbols(sets: Sequence[Items], name: str) -> bool:
    """Likewise, to be categories."""
    return all(isinstance(items.attributes.get(name), Symbols) for items in sets)


def observed(sets: Sequence[Items], name: str) -> Observed:
    values, graphs, sizes, is_on_roots = list[Any](), [], list[int](), True
    for items in sets:
        own = items.attributes.get(name, {})
        counted = np.ones(items.size, bool)
        counted[np.asarray(items.repeats, int)] = False
        places = np.fromiter(own, int, len(own))
        places = places[counted[places]]
        places = places[np.lexsort((places, items.graphs[places]))]
        values += map(own.__getitem__, places.tolist())
        graphs.append(len(sizes) + items.graphs[places])
        sizes += np.bincount(items.graphs[counted]).tolist()
        is_on_roots = is_on_roots and bool(np.isin(places, items.roots).all())
    return Observed(values, np.concatenate(graphs), np.array(sizes, int), is_on_roots, sets[0].is_series)


@dataclass
class Table:
    """Vertices are rows, numbered across the graphs.

    Attributes:
        label: the attributes that are the label by default.
        candidates: further ones that join it if they suit; None for all the others, in alphabetical order.
        edge_label: the attributes that may be the edges' label by default; None for all.
        default_class, default_target: the attributes that are the class and the target by default.
        rows: what its graphs are, where they are not the file's own.
        parents, children: the rows at the ends of each edge, in the file's order. Undirected edges go both ways.
        directions: True if there are directed graphs or edges, and False if there are undirected ones.
        is_network: whether the format is one of programs that draw graphs, and so may hold sizes and names to show.
        is_ordered: whether the order of a vertex's edges in the file is that of its children.
        is_edge_list: whether the file does not say if its edges are directed.
        says_undirected: whether a comment above such a list calls it undirected.
        is_series: whether the vertices are steps in time, whose values may rise as a running number does.
        is_standard: whether the format says what the vertices' candidates mean, as Newick does of `length`.
        has_own_attributes: whether the reader named the vertices' attributes, so that the user's for graphs come first.
        vertex_source: the file of the vertices, where they came from a table of their own.
        edge_lines: the lines of the edges that have attributes.
        names: attributes of the vertices that are known to be their names.
        shared_by_vertices: attributes of the vertices that are known to describe their graphs.
        shared_by_edges: attributes of the edges that the reader has given to their graphs too.
        broken: for "vertices", "edges" and "graphs", the attributes that cannot be read, until one is asked for.
        refusals: an error for each record that was left out.
    """

    source: str | None
    label: tuple[str, ...] = ()
    candidates: tuple[str, ...] | None = ()
    edge_label: tuple[str, ...] | None = None
    default_class: str | None = "class"
    default_target: str | None = None
    rows: Literal["graphs", "vectors", "records", "functions"] = "graphs"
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
    is_series: bool = False
    is_standard: bool = False
    says_undirected: bool = False
    vertex_source: str | None = None
    edge_lines: dict[int, int | None] = field(default_factory=dict)
    has_own_attributes: bool = False
    names: tuple[str, ...] = ()
    shared_by_vertices: tuple[str, ...] = ()
    shared_by_edges: tuple[str, ...] = ()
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
            noun="vertices",
            source=self.source,
            size=len(self),
            attributes=self.attributes,
            error=self.vertex_error,
            broken=self.broken["vertices"],
            graphs=np.repeat(np.arange(len(self.starts)), np.diff([*self.starts, len(self)])),
            label=self.label,
            candidates=self.candidates,
            roots=np.setdiff1d(np.arange(len(self)), self.children) if self.candidates != () else (),
            is_series=self.is_series,
            is_standard=self.is_standard,
            of_graphs=self.shared_by_vertices,
            are_fields=self.rows == "records",
            may_be_drawn=self.candidates is None and self.rows != "records",
            is_network=self.is_network,
            has_own_labels=len(distinct) == len(self) > 2 * len(self.starts),
            names=self.names,
        )

    @property
    def graphs(self) -> Items:
        def error(graph: int, cause: str) -> InputError:
            line = None if self.vertex_source else self.lines[self.starts[graph]]
            return InputError(f"{self._place(line, graph)}: {cause}")

        size = len(self.starts)
        return Items("graphs", self.source, size, self.graph_attributes, error, self.broken["graphs"], np.arange(size))

    def on_vertices(self, name: str | None) -> str | None:
        """The name of a class or a target, unless it means the graphs' alone."""
        return None if self.has_own_attributes and name in self.graph_attributes else name

    def edges_repeat(self, name: str) -> bool:
        """Whether an edge label of this name holds what the vertices or the graphs have under it."""
        if name in self.edge_attributes:
            return name in self.graph_attributes and not self.has_own_attributes
        return name in self.attributes

    def edges(self, borrowed: Iterable[str]) -> Items:
        """An attribute in `borrowed` that only vertices have, such as a word's relation, is on the edge to each."""
        attributes = dict(self.edge_attributes)
        wanted = set(map(str.casefold, borrowed)) - set(map(str.casefold, attributes))
        for name, values in self.attributes.items():
            if name.casefold() in wanted and self.directions != {False}:
                attributes[name] = {e: values[child] for e, child in enumerate(self.children) if child in values}

        def error(edge: int, cause: str) -> InputError:
            parent, child = self.parents[edge], self.children[edge]
            line = self.edge_lines.get(edge, None if self.vertex_source else self.lines[parent])
            place = f"{self._place(line, bisect_right(self.starts, parent) - 1)}, vertex {self.vertex_ids[parent]}"
            return InputError(f"{place}: on its edge to {self.vertex_ids[child]}, {cause}")

        held = self.edge_attributes.keys() | self.broken["edges"].keys()
        parents, children = np.array(self.parents, int), np.array(self.children, int)
        is_repeat = parents > children
        if self.directions != {False}:  # Among directed edges, an undirected one is followed by its return.
            is_repeat = (parents == np.roll(children, 1)) & (children == np.roll(parents, 1)) & (parents != children)
        return Items(
            noun="edges",
            source=self.source,
            size=len(self.parents),
            attributes=attributes,
            error=error,
            broken=self.broken["edges"],
            candidates=tuple(sorted(held) if self.edge_label is None else (n for n in self.edge_label if n in held)),
            graphs=np.searchsorted(self.starts, parents, "right") - 1,
            repeats=np.flatnonzero(is_repeat) if False in self.directions else (),
            of_graphs=self.shared_by_edges,
            is_standard=self.edge_label is not None,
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

    def set_columns(self, columns: Values) -> None:
        """Give the vertices these attributes, which are complete."""
        self.attributes.update(columns)  # type: ignore[arg-type]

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
        if directed is not None:
            self.directions.add(directed)
        for edge in edges:
            parent, child = self._row_of(edge.source, rows, edge.line), self._row_of(edge.target, rows, edge.line)
            if edge.attributes:
                self.edge_lines[len(self.parents)] = edge.line
            self.link(parent, child, edge.attributes)
            self.directions.add(edge.directed)
            if not edge.directed and parent != child:
                self.link(child, parent, edge.attributes)

    def _row_of(self, end: Hashable, rows: Mapping[Hashable, int], line: int | None) -> int:
        if end in rows:
            return rows[end]
        if isinstance(end, str):
            for spelling in without_zero_fraction(end), f"{end}.0":
                if spelling in rows:
                    return rows[spelling]
        raise self.error(line, f"it has an edge at {shown(end)}, but no vertex with that id")

    def error(self, line: int | None, cause: str) -> InputError:
        """An error in the graph last opened."""
        return InputError(f"{self._place(line, len(self.starts) - 1)}: {cause}")

    def vertex_error(self, row: int, cause: str) -> InputError:
        place = self._place(self.lines[row], bisect_right(self.starts, row) - 1, self.vertex_source)
        vertex = "" if self.rows == "vectors" else f", vertex {self.vertex_ids[row]}"
        return InputError(f"{place}{vertex}: {cause}")

    def _place(self, line: int | None, graph: int, source: str | None = None) -> str:
        parts = source or self.source, f"line {line}" if line else None, f"graph {self.graph_ids[graph]}"
        return ", ".join(filter(None, parts))


def _record(columns: defaultdict[str, dict[int, Any]], position: int, attributes: Mapping[str, Any]) -> None:
    for name, value in attributes.items():
        if value is not None and not (isinstance(value, float) and value != value):
            columns[name][position] = value
