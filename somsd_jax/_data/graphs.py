"""The data: many labelled graphs in flat arrays."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import factorize, gather_runs, offsets_of, positions_in_runs
from .._base.conversion import as_classes, as_objects, as_targets, as_whole_numbers, is_given, narrowed
from .._base.display import shown_by
from .._base.errors import InputError, check_choice, check_type, check_whole
from . import edge_lists, naming, topology
from .attributes import Attributes
from .columns import Columns, as_columns, constant_label, stack_labels
from .nested import flatten, is_vertex
from .topology import Edges

FLOAT32_MAX = float(np.finfo(np.float32).max)

VERTEX_FIELDS = "labels", "categories", "vertex_ids", "vertex_classes", "vertex_targets", "attributes"
EDGE_FIELDS = "edge_labels", "edge_categories", "edge_attributes"
GRAPH_FIELDS = "graph_ids", "targets", "graph_attributes"


_nothing = partial(np.empty, 0)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Graphs:
    """G labelled graphs with V vertices in all. Build one with `read` or a `from_` method.

    Vertices are rows, numbered across all graphs in input order. Every per-vertex result, such as the
    winners, is in that order. Indexing by a number, a slice, a list or a mask selects graphs.

    Attributes:
        labels: (V, p) float64, the numbers in each vertex's label. NaN is a gap.
        categories: (V, c) str, the symbols in each vertex's label. A model reads each column as one-hot.
        label_names, category_names: the names of those columns, or () where they have none.
        offsets: (G + 1,). Graph g owns the rows from `offsets[g]` up to `offsets[g + 1]`.
        edges: three (E,) arrays, `parent`, `slot` and `child`, sorted by parent and slot.
        edge_labels, edge_categories, edge_label_names, edge_category_names: the label of each of the E edges.
        n_slots: the child slots of a vertex, o.
        graph_ids: (G,) the user's ids.
        vertex_ids: (V,) the user's ids, unique within a graph.
        vertex_classes: (V,) the user's classes, None where a vertex has none. A graph's class is on its roots.
        targets, vertex_targets: (G,) and (V,) numbers to predict, NaN where there is none.
        attributes, edge_attributes, graph_attributes: by name, the (V,), (E,) and (G,) values that no model reads.
        directed: False if every edge is stored in both directions and stands for one undirected edge.
        ordered: False if the order of a vertex's children means nothing, as in a list of edges.
        source: the file that the graphs came from, for messages.
    """

    labels: np.ndarray
    offsets: np.ndarray
    edges: Edges
    n_slots: int
    graph_ids: np.ndarray
    vertex_ids: np.ndarray
    vertex_classes: np.ndarray
    categories: np.ndarray = field(default_factory=_nothing)
    label_names: tuple[str, ...] = ()
    category_names: tuple[str, ...] = ()
    directed: bool = True
    ordered: bool = True
    source: str | None = None
    edge_labels: np.ndarray = field(default_factory=_nothing)
    edge_categories: np.ndarray = field(default_factory=_nothing)
    edge_label_names: tuple[str, ...] = ()
    edge_category_names: tuple[str, ...] = ()
    targets: np.ndarray = field(default_factory=_nothing)
    vertex_targets: np.ndarray = field(default_factory=_nothing)
    attributes: Attributes = field(default_factory=Attributes)
    edge_attributes: Attributes = field(default_factory=Attributes)
    graph_attributes: Attributes = field(default_factory=Attributes)
    _is_reversed: bool = False
    _has_default_label: bool = False
    _names: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    _left_out: Mapping[str, str] = field(default_factory=dict)
    _class_names: tuple[str, ...] = ()
    _target_names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # What the data lacks takes no memory.
        n_graphs, n_vertices, n_edges = len(self), self.n_vertices, len(self.edges.child)
        blanks: dict[str, Any] = {
            "categories": np.empty((n_vertices, 0), object),
            "edge_labels": np.empty((n_edges, len(self.edge_label_names))),
            "edge_categories": np.empty((n_edges, len(self.edge_category_names)), object),
            "targets": np.broadcast_to(np.nan, n_graphs),
            "vertex_targets": np.broadcast_to(np.nan, n_vertices),
            "attributes": Attributes(n_vertices),
            "edge_attributes": Attributes(n_edges),
            "graph_attributes": Attributes(n_graphs),
        }
        for name, blank in blanks.items():
            if is_blank(getattr(self, name)):
                object.__setattr__(self, name, blank)
        # Derived arrays are cached, so the arrays that they come from must not change.
        labels = self.labels, self.categories, self.edge_labels, self.edge_categories
        for array in (*labels, self.offsets, *self.edges, self.vertex_classes):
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
        targets: ArrayLike | None = None,
    ) -> "Graphs":
        """Graphs from a label and a row of children for each vertex.

        Args:
            labels: (V,) or (V, n), or a dict of named columns. A column of text is a category, and NaN a gap.
            children: (V, o) rows of `labels`, -1 for an empty slot. Without it there are no slots, and a
                map of these graphs is a plain SOM.
            sizes: (G,) the vertices of each graph. By default all rows are one graph or, without
                `children`, each row is its own.
            graph_ids: (G,), by default positions.
            vertex_ids: (V,), by default positions within the graph.
            classes: (G,). A graph's class is put on its roots.
            targets: (G,) a number to predict for each graph.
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
        graphs = cls._build(columns, edges, table.shape[1], sizes, graph_ids, vertex_ids)
        return graphs.with_classes(classes).with_targets(targets)

    @classmethod
    def from_edges(
        cls,
        labels: ArrayLike | Mapping[str, ArrayLike],
        edges: ArrayLike,
        *,
        directed: bool = True,
        edge_labels: ArrayLike | Mapping[str, ArrayLike] | None = None,
        sizes: ArrayLike | None = None,
        graph_ids: Iterable[Any] | None = None,
        vertex_ids: Iterable[Any] | None = None,
        classes: Iterable[Any] | None = None,
        targets: ArrayLike | None = None,
    ) -> "Graphs":
        """Graphs from an (E, 2) list of (parent row, child row). The rest is as in `from_arrays`.

        A vertex's edges fill its slots in the order given. Cycles, self-loops and parallel edges are kept.
        With `directed=False`, list each edge once; it is stored in both directions. `edge_labels` is given as
        `labels` is, with a row for each edge.
        """
        columns = as_columns(labels)
        pairs = edge_lists.as_pairs(edges, len(columns.labels))
        own = edge_lists.as_edge_columns(edge_labels, len(pairs))
        if not directed:
            edge_lists.warn_of_both_ways(pairs)
            pairs, listed = edge_lists.with_returns(pairs, np.flatnonzero(pairs[:, 0] != pairs[:, 1]))
            own = own.take(listed)
        graphs = cls._from_pairs(columns, pairs, own, bool(directed), sizes, graph_ids, vertex_ids)
        return graphs.with_classes(classes).with_targets(targets)

    @classmethod
    def from_edge_index(
        cls,
        labels: ArrayLike | Mapping[str, ArrayLike] | None,
        edge_index: Any,
        *,
        batch: ArrayLike | None = None,
        sizes: ArrayLike | None = None,
        directed: bool | None = None,
        ordered: bool = False,
        edge_labels: ArrayLike | Mapping[str, ArrayLike] | None = None,
        graph_ids: Iterable[Any] | None = None,
        vertex_ids: Iterable[Any] | None = None,
        classes: Iterable[Any] | None = None,
        targets: ArrayLike | None = None,
    ) -> "Graphs":
        """Graphs from the arrays of PyTorch Geometric, jraph or SciPy. The rest is as in `from_edges`.

        Args:
            labels: the features, which may be sparse; None for one constant category.
            edge_index: (2, E) the senders and the receivers, or a sparse adjacency matrix. Its entries are the
                edge label `weight`, unless all are 1.
            batch: (V,) the graph of each vertex, in place of `sizes`.
            directed: by default, unless each edge is listed both ways with one label. Such a pair is one edge.
            ordered: whether the order in which a vertex's edges are listed is that of its children.

        >>> Graphs.from_edge_index(["C", "O"], [[0, 1], [1, 0]], edge_labels=["double", "double"]).directed
        False
        """
        if batch is not None and sizes is not None:
            raise InputError("give batch or sizes, and not both")
        sizes = sizes if batch is None else edge_lists.sizes_of_batch(batch)
        index, weights, n = edge_lists.from_index(edge_index)
        if labels is None:
            labels = constant_label(n if sizes is None else int(as_whole_numbers("sizes", sizes).sum()))
        columns = as_columns(labels)
        if hasattr(edge_index, "tocoo") and (n != len(columns.labels) or edge_labels is not None):
            raise InputError(f"an adjacency matrix needs {len(columns.labels)} rows, and is its own edge_labels")
        pairs = edge_lists.as_pairs(index, len(columns.labels))
        own = edge_lists.as_edge_columns(edge_labels if weights is None else {"weight": weights}, len(pairs))
        one_way = edge_lists.surplus(pairs, own)
        directed = bool(len(one_way) if directed is None else directed)
        if not directed:
            pairs, listed = edge_lists.with_returns(pairs, one_way)
            own = own.take(listed)
        graphs = cls._from_pairs(columns, pairs, own, directed, sizes, graph_ids, vertex_ids)
        return replace(graphs, ordered=bool(ordered)).with_classes(classes).with_targets(targets)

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
        return put_classes(built, classes)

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
    def _from_pairs(cls, columns: Columns, pairs: np.ndarray, own: Columns, directed: bool, *rest: Any) -> "Graphs":
        edges, order = edge_lists.in_slots(pairs)
        graphs = cls._build(columns, edges, int(edges.slot.max(initial=-1)) + 1, *rest)
        return replace(graphs, directed=directed)._with_edge_columns(own.take(order))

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
        edges = Edges(self.edges.parent[kept] + shift, self.edges.slot[kept], self.edges.child[kept] + shift)
        own = (
            rows_of(self, VERTEX_FIELDS, rows) | rows_of(self, EDGE_FIELDS, kept) | rows_of(self, GRAPH_FIELDS, chosen)
        )
        return replace(self, offsets=offsets, edges=edges, **own)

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
        graphs = replace(self, **columns._asdict(), _has_default_label=False)
        graphs._check_labels()
        return graphs

    def with_edge_labels(self, labels: ArrayLike | Mapping[str, ArrayLike] | None) -> "Graphs":
        """The same graphs with a row of these labels on each of `edges`; given as in `from_arrays`, or None."""
        columns = edge_lists.as_edge_columns(labels, len(self.edges.child))
        pairs = np.column_stack([self.edges.parent, self.edges.child])
        for e in () if self.directed or labels is None else edge_lists.surplus(pairs, columns):
            raise error_in(self, "the two directions of one of its edges need the same label", vertex=pairs[e, 0])
        return self._with_edge_columns(columns)

    def with_classes(self, classes: Iterable[Any] | None, per: Literal["graph", "vertex"] = "graph") -> "Graphs":
        """The same graphs with a class for each graph or each vertex, in place of all that they had."""
        check_choice("per", per, ("graph", "vertex"))
        if per == "vertex" and classes is not None:
            return replace(self, vertex_classes=as_classes(classes, self.n_vertices), _class_names=())
        return put_classes(replace(self, vertex_classes=np.full(self.n_vertices, None), _class_names=()), classes)

    def with_targets(self, targets: ArrayLike | None, per: Literal["graph", "vertex"] = "graph") -> "Graphs":
        """The same graphs with a number to predict for each graph or each vertex; NaN where it is unknown."""
        check_choice("per", per, ("graph", "vertex"))
        name, count = ("targets", len(self)) if per == "graph" else ("vertex_targets", self.n_vertices)
        changes: dict[str, Any] = {name: np.empty(0) if targets is None else as_targets(targets, count)}
        others = self.vertex_targets if per == "graph" else self.targets
        return replace(self, **changes, _target_names=() if is_blank(others) else self._target_names)

    def with_attributes(
        self, attributes: Mapping[str, Any], per: Literal["vertex", "edge", "graph"] = "vertex"
    ) -> "Graphs":
        """The same graphs with these attributes too, each a value for every vertex, edge or graph."""
        check_choice("per", per, ("vertex", "edge", "graph"))
        check_type("attributes", attributes, Mapping, "a dict of columns")
        name = "attributes" if per == "vertex" else f"{per}_attributes"
        return replace(self, **{name: getattr(self, name).updated(attributes)})

    def with_names(self, names: Mapping[str, Mapping[Any, str] | Sequence[str]]) -> "Graphs":
        """The same graphs with names in place of codes, such as `{"node_labels": ["C", "N"], "class": {-1: "safe"}}`.

        A key is a column of the vertices' or the edges' categories, or "class". A list names the codes 0, 1, ….
        A model that was trained on the codes reads the names as those codes.
        """
        known = naming.checked(names, [*self.category_names, *self.edge_category_names, "class"])
        return replace(
            self,
            categories=naming.named(self.categories, self.category_names, known),
            edge_categories=naming.named(self.edge_categories, self.edge_category_names, known),
            vertex_classes=naming.named(self.vertex_classes[:, None], ("class",), known)[:, 0],
            _names={**self._names, **known},
        )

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
        """(G,) the class that each graph's roots share or, if they have none, its vertices; otherwise None.

        If all are numbers of one type, so is the array, as scikit-learn needs. Otherwise it holds objects.
        """
        rows = self._classed_rows
        is_root = (self.in_degrees[rows] == 0) & self.directed
        rows = rows[is_root | ~np.isin(self.graph_index[rows], self.graph_index[rows[is_root]])]
        owners, classes = self.graph_index[rows], np.full(len(self), None)
        classes[owners] = self.vertex_classes[rows]
        classes[owners[classes[owners] != self.vertex_classes[rows]]] = None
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

    def substructure(self, vertex: int, steps: int | None = None) -> "Graphs":
        """The vertex in this row and all that it reaches, as one graph that keeps their ids and order.

        In an undirected graph that is its whole component. With `steps`, it is the fragment within so many.
        """
        check_whole("the vertex's row", vertex, 0, self.n_vertices - 1)
        graph = self[int(self.graph_index[vertex])]
        steps = graph.n_vertices if steps is None else steps
        check_whole("steps", steps, 0)
        start = int(vertex - self.offsets[self.graph_index[vertex]])
        return part_of(graph, *topology.fragment(graph.n_vertices, graph.edges, start, steps, self.directed))

    def _with_edge_columns(self, columns: Columns) -> "Graphs":
        for e in np.flatnonzero((np.abs(columns.labels) > FLOAT32_MAX).any(axis=1)):
            cause = f"the label {columns.labels[e].tolist()} of one of its edges is not finite in float32"
            raise error_in(self, cause, vertex=self.edges.parent[e])
        return replace(self, **edge_fields(columns))

    @cached_property
    def _filled(self) -> np.ndarray:
        gaps = np.isnan(self.labels)
        if not gaps.any():
            return self.labels
        return np.where(gaps, np.nansum(self.labels, axis=0) / np.maximum((~gaps).sum(axis=0), 1), self.labels)

    @cached_property
    def _classed_rows(self) -> np.ndarray:
        return np.flatnonzero(is_given(self.vertex_classes))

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
        for v in np.flatnonzero((np.abs(self.labels) > FLOAT32_MAX).any(axis=1)):
            raise error_in(self, f"the label {self.labels[v].tolist()} is not finite in float32", vertex=v)
        warn_of_gaps(self)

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


def part_of(graph: Graphs, rows: np.ndarray, kept: np.ndarray) -> Graphs:
    """These sorted rows of one graph, with the edges at the places `kept`."""
    parent, slot, child = (column[kept] for column in graph.edges)
    slot = slot if graph.directed else positions_in_runs(np.bincount(parent))
    edges = Edges(np.searchsorted(rows, parent), slot, np.searchsorted(rows, child))
    own = rows_of(graph, VERTEX_FIELDS, rows) | rows_of(graph, EDGE_FIELDS, kept)
    return replace(graph, offsets=np.array([0, len(rows)]), edges=edges, **own)


def put_classes(graphs: Graphs, classes: Iterable[Any] | None) -> Graphs:
    """Put each graph's class on its roots or, where it has none, on its first vertex."""
    if classes is None:
        return graphs
    rootless = np.setdiff1d(np.arange(len(graphs)), graphs.graph_index[graphs.roots])
    rows = np.concatenate([graphs.roots, graphs.offsets[rootless]])
    vertex_classes = graphs.vertex_classes.copy()
    vertex_classes[rows] = as_classes(classes, len(graphs))[graphs.graph_index[rows]]
    return replace(graphs, vertex_classes=vertex_classes)


def classed_rows(graphs: Graphs) -> np.ndarray:
    """The rows of the vertices that have a class."""
    return graphs._classed_rows


def coded_categories(graphs: Graphs) -> list[tuple[list[str], np.ndarray]]:
    """For each column of categories, its distinct ones in sorted order, and each vertex's place among them."""
    return graphs._coded


def heights_off_cycles(graphs: Graphs) -> np.ndarray:
    """(V,) `Graphs.heights`, with -1 for a vertex on or above a cycle."""
    return graphs._heights


def is_reversed(graphs: Graphs) -> bool:
    """Whether the reader turned the edges around."""
    return graphs._is_reversed


def has_default_label(graphs: Graphs) -> bool:
    """Whether a reader chose the label, and not the user."""
    return graphs._has_default_label


def left_out(graphs: Graphs) -> Mapping[str, str]:
    """For each attribute that the reader passed over for the default labels, why."""
    return graphs._left_out


def on_vertices(graphs: Graphs, name: str) -> np.ndarray | None:
    """(V,) an attribute of the vertices or, where they have none of this name, that of each one's graph."""
    if name in graphs.attributes:
        return graphs.attributes[name]
    return graphs.graph_attributes[name][graphs.graph_index] if name in graphs.graph_attributes else None


def outcome_names(graphs: Graphs) -> tuple[str, ...]:
    """The attributes that were read as the class and as the target. A label that has one of them gives it away."""
    return tuple(dict.fromkeys(graphs._class_names + graphs._target_names))


def joined_notes(parts: Sequence[Graphs]) -> dict[str, Any]:
    """The fields that say how these sets were read, for the set that joins them."""
    linked = [part for part in parts if len(part.edges.child)] or parts
    return {
        "ordered": all(part.ordered for part in linked),
        "_class_names": tuple(dict.fromkeys(name for part in parts for name in part._class_names)),
        "_target_names": tuple(dict.fromkeys(name for part in parts for name in part._target_names)),
    }


def names_given(graphs: Graphs) -> Mapping[str, Mapping[str, str]]:
    """For each column that `with_names` has named, the name of each code."""
    return graphs._names


def filled_labels(graphs: Graphs) -> np.ndarray:
    """(V, p) `Graphs.labels` with each column's own mean in its gaps, for what is measured without a model."""
    return graphs._filled


def vertex_columns(graphs: Graphs) -> Columns:
    return Columns(graphs.labels, graphs.categories, graphs.label_names, graphs.category_names)


def edge_columns(graphs: Graphs) -> Columns:
    return Columns(graphs.edge_labels, graphs.edge_categories, graphs.edge_label_names, graphs.edge_category_names)


def edge_fields(columns: Columns) -> dict[str, Any]:
    """The fields of `Graphs` for these labels of edges."""
    return {f"edge_{name}": value for name, value in columns._asdict().items()}


def is_blank(value: np.ndarray | Attributes) -> bool:
    """Whether a field holds nothing, whatever its length."""
    if isinstance(value, Attributes):
        return not value
    return not value.size or (value.strides == (0,) and value[0] != value[0])


def rows_of(graphs: Graphs, fields: Iterable[str], rows: np.ndarray) -> dict[str, Any]:
    """These rows of those of the fields that hold something."""
    values = {name: getattr(graphs, name) for name in fields}
    return {
        name: value.take(rows) if isinstance(value, Attributes) else value[rows]
        for name, value in values.items()
        if name == "labels" or not is_blank(value)
    }


def warn_of_gaps(graphs: Graphs) -> None:
    gaps = np.isnan(graphs.labels)
    if gaps.any():
        names = graphs.label_names or tuple(f"label {k}" for k in range(graphs.label_width))
        counts = {names[k]: count for k, count in enumerate(gaps.sum(axis=0).tolist()) if count}
        listed = ", ".join(f"{name} on {count:,}" for name, count in list(counts.items())[:10])
        cause = (
            f"here and elsewhere a number is missing ({listed} of {graphs.n_vertices:,} vertices); "
            "a model reads the training mean in its place, and a mark for the gap"
        )
        warnings.warn(str(error_in(graphs, cause, vertex=gaps.any(axis=1).argmax())), stacklevel=4)
