"""The data: many ordered, labelled graphs in flat arrays."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import factorize, gather_runs, offsets_of, positions_in_runs
from .._base.conversion import as_classes, as_objects, as_whole_numbers, narrowed
from .._base.display import shown_by
from .._base.errors import InputError, check_whole
from . import topology
from .columns import Columns, as_columns, stack_labels
from .nested import flatten, is_vertex
from .topology import Edges

FLOAT32_MAX = float(np.finfo(np.float32).max)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Graphs:
    """G directed, ordered, labelled graphs with V vertices in all. Build one with `read` or a `from_` method.

    Vertices are rows, numbered across all graphs in input order. Every per-vertex result, such as the
    winners, is in that order. Indexing by a number, a slice, a list or a mask selects graphs.

    Attributes:
        labels: (V, p) float64, the numbers in each vertex's label.
        categories: (V, c) str, the symbols in each vertex's label. A model reads each column as one-hot.
        label_names, category_names: the names of those columns, or () where they have none.
        offsets: (G + 1,). Graph g owns the rows from `offsets[g]` up to `offsets[g + 1]`.
        edges: three (E,) arrays, `parent`, `slot` and `child`, sorted by parent and slot.
        n_slots: the child slots of a vertex, o.
        graph_ids: (G,) the user's ids.
        vertex_ids: (V,) the user's ids, unique within a graph.
        vertex_classes: (V,) the user's classes, None where a vertex has none.
        directed: False if every edge is stored in both directions and stands for one undirected edge.
        source: the file that the graphs came from, for messages.
    """

    labels: np.ndarray
    offsets: np.ndarray
    edges: Edges
    n_slots: int
    graph_ids: np.ndarray
    vertex_ids: np.ndarray
    vertex_classes: np.ndarray
    categories: np.ndarray = field(default_factory=lambda: np.empty((0, 0), object))
    label_names: tuple[str, ...] = ()
    category_names: tuple[str, ...] = ()
    directed: bool = True
    source: str | None = None
    _is_reversed: bool = False

    def __post_init__(self) -> None:
        if not self.categories.size:
            object.__setattr__(self, "categories", np.empty((self.n_vertices, 0), object))
        # Derived arrays are cached, so the arrays that they come from must not change.
        for array in (self.labels, self.categories, self.offsets, *self.edges, self.vertex_classes):
            array.flags.writeable = False

    @classmethod
    def from_arrays(
        cls,
        labels: ArrayLike | Mapping[str, ArrayLike],
        children: ArrayLike | None = None,
        *,
        sizes: ArrayLike | None = None,
        graph_ids: Iterable[Any] | None = None,
        vertex_ids: Iterable[Any] | None = None,
        classes: Iterable[Any] | None = None,
    ) -> "Graphs":
        """Graphs from a label and a row of children for each vertex.

        Args:
            labels: (V,) or (V, n), or a dict of named columns. A column of text is a category.
            children: (V, o) rows of `labels`, -1 for an empty slot. Without it there are no slots, and a
                map of these graphs is a plain SOM.
            sizes: (G,) the vertices of each graph. By default all rows are one graph or, without
                `children`, each row is its own.
            graph_ids: (G,), by default positions.
            vertex_ids: (V,), by default positions within the graph.
            classes: (G,). A graph's class is put on its roots.
        """
        columns = as_columns(labels)
        n = len(columns.labels)
        table = np.empty((n, 0), int) if children is None else as_whole_numbers("children", children)
        if table.ndim != 2 or len(table) != n:
            raise InputError(f"children must have the shape ({n}, o), one row a label; got {table.shape}")
        if sizes is None and children is None:
            sizes = np.ones(n, int)
        parent, slot = np.nonzero(table != -1)
        edges = Edges(parent, slot, table[parent, slot])
        return with_classes(cls._build(columns, edges, table.shape[1], sizes, graph_ids, vertex_ids), classes)

    @classmethod
    def from_edges(
        cls,
        labels: ArrayLike | Mapping[str, ArrayLike],
        edges: ArrayLike,
        *,
        directed: bool = True,
        sizes: ArrayLike | None = None,
        graph_ids: Iterable[Any] | None = None,
        vertex_ids: Iterable[Any] | None = None,
        classes: Iterable[Any] | None = None,
    ) -> "Graphs":
        """Graphs from an (E, 2) list of (parent row, child row). The rest is as in `from_arrays`.

        A vertex's edges fill its slots in the order given. Cycles, self-loops and parallel edges are kept.
        With `directed=False`, list each edge once; it is stored in both directions.
        """
        columns, pairs = as_columns(labels), as_whole_numbers("edges", edges)
        n, pairs = len(columns.labels), pairs if pairs.size else pairs.reshape(0, 2)
        if pairs.ndim != 2 or pairs.shape[1] != 2:
            raise InputError(f"edges must have the shape (E, 2); got {pairs.shape}")
        for e in np.flatnonzero(((pairs < 0) | (pairs >= n)).any(axis=1)):
            raise InputError(f"edge {e} is {pairs[e].tolist()}, but the rows are 0 to {n - 1}")
        if not directed:
            pairs = np.vstack([pairs, pairs[pairs[:, 0] != pairs[:, 1], ::-1]])
        parent, child = pairs[np.argsort(pairs[:, 0], kind="stable")].T
        degrees = np.bincount(parent, minlength=1)
        links = Edges(parent, positions_in_runs(degrees), child)
        graphs = cls._build(columns, links, int(degrees.max()), sizes, graph_ids, vertex_ids)
        return with_classes(replace(graphs, directed=bool(directed)), classes)

    @classmethod
    def from_nested(
        cls, graphs: Iterable[Any], *, graph_ids: Iterable[Any] | None = None, classes: Iterable[Any] | None = None
    ) -> "Graphs":
        """Graphs from nested values. A graph is its root, or a list of roots.

        A vertex is a tuple `(label, [children])`, or a dict with the key `label` and any of `children`,
        `id` and `class`. A label is a number, a string, or a tuple or array of them; alone, it is a leaf. A
        child of `None` is an empty slot. A `(label, [children])` tuple or dict that occurs twice in a graph, as
        the same object, is one shared vertex.

        >>> shared = (0, [])
        >>> Graphs.from_nested([(9, [(2, [shared]), (4, [shared])]), (7, [None, 1])])
        Graphs(2 graphs, 6 vertices, label width 1, 2 slots)
        """
        if is_vertex(graphs):
            raise InputError("from_nested takes a list of graphs; for a single one, write [graph]")
        flat = [flatten(graph, f"graph {g}") for g, graph in enumerate(graphs)]
        labels = stack_labels([[row.label for row in rows] for rows in flat])
        rows = [row for rows in flat for row in rows]
        sizes = np.array([len(rows) for rows in flat])
        children = np.full((len(rows), max(len(row.children) for row in rows)), -1)
        for v, row in enumerate(rows):
            children[v, : len(row.children)] = row.children
        children += (children >= 0) * np.repeat(offsets_of(sizes)[:-1], sizes)[:, None]
        built = cls.from_arrays(labels, children, sizes=sizes, graph_ids=graph_ids, vertex_ids=[r.id for r in rows])
        built = replace(built, vertex_classes=as_classes([r.vertex_class for r in rows], len(rows)))
        return with_classes(built, classes)

    @classmethod
    def from_sequences(
        cls,
        sequences: Iterable[Iterable[Any]],
        *,
        graph_ids: Iterable[Any] | None = None,
        classes: Iterable[Any] | None = None,
    ) -> "Graphs":
        """Chains from sequences of labels. An item's child is the item before it, so the last is the root."""
        items = [list(sequence) for sequence in sequences]
        labels = stack_labels(items)
        sizes = np.array([len(sequence) for sequence in items])
        previous = np.arange(len(labels)) - 1
        previous[offsets_of(sizes)[:-1]] = -1
        return cls.from_arrays(labels, previous[:, None], sizes=sizes, graph_ids=graph_ids, classes=classes)

    @classmethod
    def _build(
        cls,
        columns: Columns,
        edges: Edges,
        n_slots: int,
        sizes: ArrayLike | None,
        graph_ids: Iterable[Any] | None,
        vertex_ids: Iterable[Any] | None,
    ) -> "Graphs":
        n = len(columns.labels)
        if columns.labels.size == columns.categories.size == n_slots == 0:
            raise InputError("the vertices have neither labels nor child slots")
        counts = as_whole_numbers("sizes", [n] if sizes is None else sizes)
        if counts.ndim != 1 or counts.sum() != n or counts.min() < 1:
            raise InputError(f"sizes must be positive and add up to the {n} labels; got {counts}")
        graphs = cls(
            **columns._asdict(),
            offsets=offsets_of(counts),
            edges=edges,
            n_slots=n_slots,
            graph_ids=as_objects("graph_ids", range(len(counts)) if graph_ids is None else graph_ids, len(counts)),
            vertex_ids=as_objects("vertex_ids", positions_in_runs(counts) if vertex_ids is None else vertex_ids, n),
            vertex_classes=np.full(n, None),
        )
        graphs._check_labels()
        graphs._check_links()
        if vertex_ids is not None:
            graphs._check_vertex_ids()
        return graphs

    def __len__(self) -> int:
        return len(self.graph_ids)

    def __iter__(self) -> Iterator["Graphs"]:
        return (self[g] for g in range(len(self)))

    def __getitem__(self, selection: int | slice | Sequence[int] | np.ndarray) -> "Graphs":
        chosen = np.atleast_1d(np.arange(len(self))[selection])
        if len(chosen) == 0:
            raise error_in(self, "the selection holds no graph")
        rows, owners = gather_runs(self.offsets, chosen)
        offsets = offsets_of(np.bincount(owners))
        kept, edge_owners = gather_runs(self._edge_offsets, chosen)
        shift = (offsets[:-1] - self.offsets[chosen])[edge_owners]
        return replace(
            self,
            labels=self.labels[rows],
            categories=self.categories[rows],
            offsets=offsets,
            edges=Edges(self.edges.parent[kept] + shift, self.edges.slot[kept], self.edges.child[kept] + shift),
            graph_ids=self.graph_ids[chosen],
            vertex_ids=self.vertex_ids[rows],
            vertex_classes=self.vertex_classes[rows],
        )

    def __repr__(self) -> str:
        parts = [f"{len(self)} graphs", f"{self.n_vertices} vertices"]
        if self.label_width or not self.categories.size:
            parts.append(f"label width {self.label_width}")
        if self.categories.size:
            parts.append(f"{sum(len(names) for names, _ in self._coded)} categories")
        return f"Graphs({', '.join(parts)}, {self.n_slots} slots)"

    def _repr_html_(self) -> str:
        return shown_by("graphs_html", self)

    def with_labels(self, labels: ArrayLike | Mapping[str, ArrayLike]) -> "Graphs":
        """The same graphs with other labels, such as a vector for each vertex; given as in `from_arrays`."""
        columns = as_columns(labels)
        if len(columns.labels) != self.n_vertices:
            raise error_in(self, f"labels must have {self.n_vertices} rows, one a vertex; got {len(columns.labels)}")
        graphs = replace(self, **columns._asdict())
        graphs._check_labels()
        return graphs

    @property
    def n_vertices(self) -> int:
        return len(self.labels)

    @property
    def label_width(self) -> int:
        """The numbers in a label: the papers' p, where there are no categories."""
        return self.labels.shape[1]

    @cached_property
    def graph_index(self) -> np.ndarray:
        """(V,) the position of each vertex's graph."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @cached_property
    def out_degrees(self) -> np.ndarray:
        """(V,) the filled slots of each vertex."""
        return np.bincount(self.edges.parent, minlength=self.n_vertices)

    @cached_property
    def in_degrees(self) -> np.ndarray:
        """(V,) the slots that each vertex fills."""
        return np.bincount(self.edges.child, minlength=self.n_vertices)

    @cached_property
    def roots(self) -> np.ndarray:
        """The rows of the vertices that have no parent."""
        return np.flatnonzero(self.in_degrees == 0)

    @cached_property
    def classes(self) -> np.ndarray:
        """(G,) the class of each graph's first root that has one, or else of its first such vertex, or None.

        If all are numbers of one type, so is the array, as scikit-learn needs. Otherwise it holds objects.
        """
        rows = np.flatnonzero([name is not None for name in self.vertex_classes])
        rows = rows[np.argsort(self.in_degrees[rows] > 0, kind="stable")]
        owners, first = np.unique(self.graph_index[rows], return_index=True)
        classes = np.full(len(self), None)
        classes[owners] = self.vertex_classes[rows[first]]
        return narrowed(classes)

    @property
    def depth(self) -> int | None:
        """The longest path, in edges; None if there is a cycle."""
        return None if self._heights.min() < 0 else int(self._heights.max())

    @property
    def heights(self) -> np.ndarray:
        """(V,) the longest path down from each vertex. A cycle is an error that names it."""
        if self.depth is None:
            cycle = topology.find_cycle(self.edges, self._heights)
            steps = [str(self.vertex_ids[v]) for v in [*cycle, cycle[0]]]
            shown = steps if len(steps) <= 12 else [*steps[:9], "...", *steps[-2:]]
            raise error_in(
                self,
                f"it lies on the cycle {' -> '.join(shown)}. An ordered model needs acyclic graphs; for cycles "
                "or undirected edges use --context pooled, in Python Context('pooled')",
                vertex=cycle[0],
            )
        return self._heights

    def children(self, slots: int | None = None) -> np.ndarray:
        """(V, slots) the row of the child in each slot, -1 where it is empty. `slots` defaults to `n_slots`."""
        slots = self.n_slots if slots is None else slots
        beyond = np.flatnonzero(self.edges.slot >= slots)
        if len(beyond):
            raise error_in(
                self,
                f"it has a child at position {self.edges.slot[beyond[0]] + 1}, but the model has {slots} child slots",
                vertex=self.edges.parent[beyond[0]],
            )
        table = np.full((self.n_vertices, slots), -1, np.int32)
        table[self.edges.parent, self.edges.slot] = self.edges.child
        return table

    def parents(self, slots: int | None = None) -> np.ndarray:
        """(V, slots) the rows of each vertex's parents, then -1. `slots` defaults to the largest in-degree.

        Parents are ordered by the slot in which they hold the vertex, then by their row. One that holds it
        in two slots is listed twice.
        """
        slots = self.in_degrees.max() if slots is None else slots
        for v in np.flatnonzero(self.in_degrees > slots):
            raise error_in(
                self,
                f"it has {self.in_degrees[v]} parents, but the model has {slots} parent slots; "
                "train with more (--parent-slots), or with the context pooled",
                vertex=v,
            )
        order = np.lexsort((self.edges.parent, self.edges.slot, self.edges.child))
        table = np.full((self.n_vertices, slots), -1, np.int32)
        table[self.edges.child[order], positions_in_runs(self.in_degrees)] = self.edges.parent[order]
        return table

    def substructure(self, vertex: int) -> "Graphs":
        """The vertex in this row and all that it reaches, as one graph that keeps their ids and order."""
        check_whole("the vertex's row", vertex, 0, self.n_vertices - 1)
        graph = self[int(self.graph_index[vertex])]
        rows, edges = topology.reachable(graph.n_vertices, graph.edges, vertex - self.offsets[self.graph_index[vertex]])
        kept = {name: getattr(graph, name)[rows] for name in ("labels", "categories", "vertex_ids", "vertex_classes")}
        return replace(graph, offsets=np.array([0, len(rows)]), edges=edges, **kept)

    @cached_property
    def _coded(self) -> list[tuple[list[str], np.ndarray]]:
        return [factorize(column) for column in self.categories.T]

    @cached_property
    def _edge_offsets(self) -> np.ndarray:
        return np.searchsorted(self.edges.parent, self.offsets)

    @cached_property
    def _heights(self) -> np.ndarray:
        return topology.heights(self.n_vertices, self.edges)

    def _check_labels(self) -> None:
        for v in np.flatnonzero(~(np.abs(self.labels) <= FLOAT32_MAX).all(axis=1)):
            raise error_in(self, f"the label {self.labels[v].tolist()} is not finite in float32", vertex=v)

    def _check_links(self) -> None:
        parent, _, child = self.edges
        owner = self.graph_index[parent]
        for e in np.flatnonzero((child < self.offsets[owner]) | (child >= self.offsets[owner + 1])):
            raise error_in(self, f"it links to row {child[e]}, which is not in its graph", vertex=parent[e])

    def _check_vertex_ids(self) -> None:
        for start, end in pairwise(self.offsets):
            ids = self.vertex_ids[start:end].tolist()
            if len(set(ids)) < len(ids):
                repeated = Counter(ids).most_common(1)[0][0]
                raise error_in(self, "two vertices have this id", vertex=start + ids.index(repeated))


def error_in(graphs: Graphs, cause: str, vertex: int | np.integer | None = None) -> InputError:
    """An error that names the file, and the graph and vertex by the user's ids."""
    place = [graphs.source] if graphs.source else []
    if vertex is not None:
        place += [f"graph {graphs.graph_ids[graphs.graph_index[vertex]]}", f"vertex {graphs.vertex_ids[vertex]}"]
    return InputError(f"{', '.join(place)}: {cause}" if place else cause)


def with_classes(graphs: Graphs, classes: Iterable[Any] | None) -> Graphs:
    """Put each graph's class on its roots or, where it has none, on its first vertex."""
    if classes is None:
        return graphs
    rootless = np.setdiff1d(np.arange(len(graphs)), graphs.graph_index[graphs.roots])
    rows = np.concatenate([graphs.roots, graphs.offsets[rootless]])
    vertex_classes = graphs.vertex_classes.copy()
    vertex_classes[rows] = as_classes(classes, len(graphs))[graphs.graph_index[rows]]
    return replace(graphs, vertex_classes=vertex_classes)


def coded_categories(graphs: Graphs) -> list[tuple[list[str], np.ndarray]]:
    """For each column of categories, its distinct ones in sorted order, and each vertex's place among them."""
    return graphs._coded


def heights_off_cycles(graphs: Graphs) -> np.ndarray:
    """(V,) `Graphs.heights`, with -1 for a vertex on or above a cycle."""
    return graphs._heights


def is_reversed(graphs: Graphs) -> bool:
    """Whether the reader turned the edges around."""
    return graphs._is_reversed
