"""The data: many labelled graphs in flat arrays."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from jaxtyping import Float, Int, Shaped
from numpy.typing import ArrayLike

from .._base.arrays import factorize, offsets_of, positions_in_runs
from .._base.conversion import as_classes, as_objects, as_targets, is_given, narrowed
from .._base.display import shown_by
from .._base.errors import InputError, check_choice, check_type, check_whole
from . import constructing, edge_lists, naming, nested, pyg, topology
from .attributes import Attributes
from .checks import check_edge_labels, check_labels, check_links, check_vertex_ids, error_in
from .columns import Columns, LabelsLike, as_columns, stack_labels
from .constructing import Structure
from .notes import Notes, with_notes
from .selecting import is_blank, part_of, selected
from .topology import Edges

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

    labels: Float[np.ndarray, "V p"]
    offsets: Int[np.ndarray, " G+1"]
    edges: Edges
    n_slots: int
    graph_ids: Shaped[np.ndarray, " G"]
    vertex_ids: Shaped[np.ndarray, " V"]
    vertex_classes: Shaped[np.ndarray, " V"]
    categories: Shaped[np.ndarray, "V c"] = field(default_factory=_nothing)
    label_names: tuple[str, ...] = ()
    category_names: tuple[str, ...] = ()
    directed: bool = True
    ordered: bool = True
    source: str | None = None
    edge_labels: Float[np.ndarray, "E q"] = field(default_factory=_nothing)
    edge_categories: Shaped[np.ndarray, "E d"] = field(default_factory=_nothing)
    edge_label_names: tuple[str, ...] = ()
    edge_category_names: tuple[str, ...] = ()
    targets: Float[np.ndarray, " G"] = field(default_factory=_nothing)
    vertex_targets: Float[np.ndarray, " V"] = field(default_factory=_nothing)
    attributes: Attributes = field(default_factory=Attributes)
    edge_attributes: Attributes = field(default_factory=Attributes)
    graph_attributes: Attributes = field(default_factory=Attributes)
    _notes: Notes = field(default_factory=Notes)

    def __post_init__(self) -> None:
        # What the data lacks takes no memory.
        n_graphs, n_vertices, n_edges = len(self), self.n_vertices, len(self.edges.child)
        blanks = {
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
        labels: LabelsLike,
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
        structure = constructing.from_children(labels, children)
        if sizes is None and children is None:
            sizes = np.ones(len(structure.columns.labels), int)
        return cls._of(structure, sizes, graph_ids, vertex_ids).with_classes(classes).with_targets(targets)

    @classmethod
    def from_edges(
        cls,
        labels: LabelsLike,
        edges: ArrayLike,
        *,
        directed: bool = True,
        edge_labels: LabelsLike | None = None,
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
        structure = constructing.from_pairs(labels, edges, edge_labels, directed)
        return cls._of(structure, sizes, graph_ids, vertex_ids).with_classes(classes).with_targets(targets)

    @classmethod
    def from_edge_index(
        cls,
        labels: LabelsLike | None,
        edge_index: edge_lists.EdgeIndex,
        *,
        batch: ArrayLike | None = None,
        sizes: ArrayLike | None = None,
        directed: bool | None = None,
        ordered: bool = False,
        edge_labels: LabelsLike | None = None,
        graph_ids: Iterable[Any] | None = None,
        vertex_ids: Iterable[Any] | None = None,
        classes: Iterable[Any] | None = None,
        targets: ArrayLike | None = None,
    ) -> "Graphs":
        """Graphs from two rows of edges, as jraph has them, or a SciPy matrix. The rest is as in `from_edges`.

        Args:
            labels: the features, which may be sparse; None for one constant category.
            edge_index: (2, E) the parents, and the children that they read: in terms of messages, the receivers
                and then the senders. Or a sparse adjacency matrix with a row for each parent; its entries are the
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
        structure = constructing.from_index(labels, edge_index, edge_labels, sizes, directed)
        graphs = cls._of(structure, sizes, graph_ids, vertex_ids)
        pyg.warn_of_tensors(
            graphs.directed, edge_index=edge_index, labels=labels, edge_labels=edge_labels, targets=targets
        )
        return replace(graphs, ordered=bool(ordered)).with_classes(classes).with_targets(targets)

    @classmethod
    def from_pyg(cls, data: Any, *, directed: bool | None = None) -> "Graphs":
        """Graphs from a `Data`, a `Batch` or a data set of PyTorch Geometric, or from OGB's dicts.

        A vertex's children are those that send it messages. Whole numbers in `x` and `edge_attr` are categories, and
        in `y` classes; fractions are numbers and targets. `directed` is as in `from_edge_index`.
        """
        x, edge_index, edge_attr, sizes, y = pyg.arrays_of(data)
        labels, edge_labels = pyg.as_label("x", x), pyg.as_label("edge_attr", edge_attr)
        graphs = cls.from_edge_index(labels, edge_index, sizes=sizes, directed=directed, edge_labels=edge_labels)
        return pyg.with_answers(graphs, y)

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
        flat = nested.flatten(graphs)
        built = cls.from_arrays(flat.labels, flat.children, sizes=flat.sizes, graph_ids=graph_ids, vertex_ids=flat.ids)
        built = replace(built, vertex_classes=as_classes(flat.classes, built.n_vertices))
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
    def _of(
        cls,
        structure: Structure,
        sizes: ArrayLike | None,
        graph_ids: Iterable[Any] | None,
        vertex_ids: Iterable[Any] | None,
    ) -> "Graphs":
        counts, n = constructing.checked_sizes(structure, sizes), len(structure.columns.labels)
        graphs = cls(
            **structure.columns._asdict(),
            **edge_fields(structure.edge_columns),
            offsets=offsets_of(counts),
            edges=structure.edges,
            n_slots=structure.n_slots,
            directed=structure.directed,
            graph_ids=as_objects("graph_ids", range(len(counts)) if graph_ids is None else graph_ids, len(counts)),
            vertex_ids=as_objects("vertex_ids", positions_in_runs(counts) if vertex_ids is None else vertex_ids, n),
            vertex_classes=np.full(n, None),
        )
        check_labels(graphs)
        check_links(graphs)
        check_edge_labels(graphs)
        if vertex_ids is not None:
            check_vertex_ids(graphs)
        return graphs

    def __len__(self) -> int:
        return len(self.graph_ids)

    def __iter__(self) -> Iterator["Graphs"]:
        return (self[g] for g in range(len(self)))

    def __getitem__(self, selection: int | slice | Sequence[int] | np.ndarray) -> "Graphs":
        chosen = np.atleast_1d(np.arange(len(self))[selection])
        if len(chosen) == 0:
            raise error_in(self, "the selection holds no graph")
        return selected(self, chosen)

    def __repr__(self) -> str:
        parts = [f"{len(self)} graphs", f"{self.n_vertices} vertices"]
        if self.label_width or not self.categories.size:
            parts.append(f"label width {self.label_width}")
        if self.categories.size:
            parts.append(f"{sum(len(names) for names, _ in self._coded)} categories")
        return f"Graphs({', '.join(parts)}, {self.n_slots} slots)"

    def _repr_html_(self) -> str:
        return shown_by("graphs_html", self)

    def with_labels(self, labels: LabelsLike) -> "Graphs":
        """The same graphs with other labels, such as a vector for each vertex; given as in `from_arrays`."""
        columns = as_columns(labels)
        if len(columns.labels) != self.n_vertices:
            raise error_in(self, f"labels must have {self.n_vertices} rows, one a vertex; got {len(columns.labels)}")
        graphs = with_notes(replace(self, **columns._asdict()), has_default_label=False, has_fields=False)
        check_labels(graphs)
        return graphs

    def with_edge_labels(self, labels: LabelsLike | None) -> "Graphs":
        """The same graphs with a row of these labels on each of `edges`; given as in `from_arrays`, or None."""
        columns = edge_lists.as_edge_columns(labels, len(self.edges.child))
        if labels is not None and not self.directed:
            one_way = edge_lists.surplus(np.column_stack([self.edges.parent, self.edges.child]), columns)
            if len(one_way):
                cause = "the two directions of one of its edges need the same label"
                raise error_in(self, cause, vertex=self.edges.parent[one_way[0]])
        graphs = replace(self, **edge_fields(columns))
        check_edge_labels(graphs)
        return graphs

    def with_classes(self, classes: Iterable[Any] | None, per: Literal["graph", "vertex"] = "graph") -> "Graphs":
        """The same graphs with a class for each graph or each vertex, in place of all that they had."""
        check_choice("per", per, ("graph", "vertex"))
        graphs = with_notes(self, class_names=())
        if per == "vertex" and classes is not None:
            return replace(graphs, vertex_classes=as_classes(classes, self.n_vertices))
        return put_classes(replace(graphs, vertex_classes=np.full(self.n_vertices, None)), classes)

    def with_targets(self, targets: ArrayLike | None, per: Literal["graph", "vertex"] = "graph") -> "Graphs":
        """The same graphs with a number to predict for each graph or each vertex; NaN where it is unknown."""
        check_choice("per", per, ("graph", "vertex"))
        count = len(self) if per == "graph" else self.n_vertices
        values = _nothing() if targets is None else as_targets(targets, count)
        graphs = replace(self, targets=values) if per == "graph" else replace(self, vertex_targets=values)
        others = self.vertex_targets if per == "graph" else self.targets
        return with_notes(graphs, target_names=()) if is_blank(others) else graphs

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
            _notes=replace(self._notes, names={**self._notes.names, **known}),
        )

    @property
    def n_vertices(self) -> int:
        """V, over all the graphs."""
        return len(self.labels)

    @property
    def label_width(self) -> int:
        """The numbers in a label: the papers' p, where there are no categories."""
        return self.labels.shape[1]

    @cached_property
    def graph_index(self) -> Int[np.ndarray, " V"]:
        """(V,) the position of each vertex's graph."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @cached_property
    def out_degrees(self) -> Int[np.ndarray, " V"]:
        """(V,) the filled slots of each vertex."""
        return np.bincount(self.edges.parent, minlength=self.n_vertices)

    @cached_property
    def in_degrees(self) -> Int[np.ndarray, " V"]:
        """(V,) the slots that each vertex fills."""
        return np.bincount(self.edges.child, minlength=self.n_vertices)

    @cached_property
    def roots(self) -> Int[np.ndarray, " R"]:
        """The rows of the vertices that have no parent."""
        return np.flatnonzero(self.in_degrees == 0)

    @cached_property
    def classes(self) -> Shaped[np.ndarray, " G"]:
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
    def heights(self) -> Int[np.ndarray, " V"]:
        """(V,) the edges on the longest path down from each vertex, so 0 for a leaf.

        A child is always lower than its parent, so sorting by height gives an order in which to map the vertices.
        A cycle, or an undirected edge, is an error that names it.

        >>> Graphs.from_nested([("S", ["NP", ("VP", ["V"])])]).heights.tolist()
        [2, 0, 1, 0]
        """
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

    def children(self, slots: int | None = None) -> Int[np.ndarray, "V slots"]:
        """(V, slots) the row of the child in each slot, -1 where it is empty, as `from_arrays` takes them.

        `slots` defaults to `n_slots`; a child beyond them is an error. For very wide vertices `edges` is smaller.

        >>> Graphs.from_nested([("S", ["NP", ("VP", ["V"])])]).children().tolist()
        [[1, 2], [-1, -1], [3, -1], [-1, -1]]
        """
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

    def parents(self, slots: int | None = None) -> Int[np.ndarray, "V slots"]:
        """(V, slots) the rows of each vertex's parents, then -1. `slots` defaults to the largest in-degree.

        Parents are ordered by the slot in which they hold the vertex, then by their row. One that holds it
        in two slots is listed twice.
        """
        slots = self.in_degrees.max() if slots is None else slots
        if self.in_degrees.max() > slots:
            v = (self.in_degrees > slots).argmax()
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

    @cached_property
    def _filled(self) -> Float[np.ndarray, "V p"]:
        gaps = np.isnan(self.labels)
        if not gaps.any():
            return self.labels
        return np.where(gaps, np.nansum(self.labels, axis=0) / np.maximum((~gaps).sum(axis=0), 1), self.labels)

    @cached_property
    def _classed_rows(self) -> Int[np.ndarray, " n"]:
        return np.flatnonzero(is_given(self.vertex_classes))

    @cached_property
    def _coded(self) -> list[tuple[list[str], Int[np.ndarray, " V"]]]:
        return [factorize(column) for column in self.categories.T]

    @cached_property
    def _edge_offsets(self) -> Int[np.ndarray, " G+1"]:
        return np.searchsorted(self.edges.parent, self.offsets)

    @cached_property
    def _heights(self) -> Int[np.ndarray, " V"]:
        return topology.heights(self.n_vertices, self.edges)


def put_classes(graphs: Graphs, classes: Iterable[Any] | None) -> Graphs:
    """Put each graph's class on its roots or, where it has none, on its first vertex."""
    if classes is None:
        return graphs
    rootless = np.setdiff1d(np.arange(len(graphs)), graphs.graph_index[graphs.roots])
    rows = np.concatenate([graphs.roots, graphs.offsets[rootless]])
    vertex_classes = graphs.vertex_classes.copy()
    vertex_classes[rows] = as_classes(classes, len(graphs))[graphs.graph_index[rows]]
    return replace(graphs, vertex_classes=vertex_classes)


def classed_rows(graphs: Graphs) -> Int[np.ndarray, " n"]:
    """The rows of the vertices that have a class."""
    return graphs._classed_rows


def coded_categories(graphs: Graphs) -> list[tuple[list[str], Int[np.ndarray, " V"]]]:
    """For each column of categories, its distinct ones in sorted order, and each vertex's place among them."""
    return graphs._coded


def relabelled(graphs: Graphs, **labels: Any) -> Graphs:
    """`replace`, for fields that leave the structure as it is, so that its heights need not be found again."""
    changed = replace(graphs, **labels)
    vars(changed)["_heights"] = graphs._heights
    return changed


def heights_off_cycles(graphs: Graphs) -> Int[np.ndarray, " V"]:
    """`Graphs.heights`, with -1 for a vertex on or above a cycle."""
    return graphs._heights


def on_vertices(graphs: Graphs, name: str) -> Shaped[np.ndarray, " V"] | None:
    """An attribute of the vertices or, where they have none of this name, that of each one's graph."""
    if name in graphs.attributes:
        return graphs.attributes[name]
    return graphs.graph_attributes[name][graphs.graph_index] if name in graphs.graph_attributes else None


def filled_labels(graphs: Graphs) -> Float[np.ndarray, "V p"]:
    """`Graphs.labels` with each column's own mean in its gaps, for what is measured without a model."""
    return graphs._filled


def vertex_columns(graphs: Graphs) -> Columns:
    return Columns(graphs.labels, graphs.categories, graphs.label_names, graphs.category_names)


def edge_columns(graphs: Graphs) -> Columns:
    return Columns(graphs.edge_labels, graphs.edge_categories, graphs.edge_label_names, graphs.edge_category_names)


def edge_fields(columns: Columns) -> dict[str, Any]:
    """The fields of `Graphs` for these labels of edges."""
    return {f"edge_{name}": value for name, value in columns._asdict().items()}
