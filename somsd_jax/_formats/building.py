"""From what the readers found to `Graphs`, with the user's choice of label, class and direction."""

import warnings
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.arrays import positions_in_runs
from .._base.conversion import as_objects
from .._base.errors import InputError, check_type
from .._data.columns import as_columns
from .._data.graphs import Graphs, with_classes
from .._data.topology import Edges
from .._inputs.labelling import Labelling
from .labels import Layout, choose_label, find_attribute, label_columns, label_like
from .table import EMPTY_SLOT, Table
from .values import shown

Names = str | Iterable[str]


@dataclass(frozen=True)
class Choices:
    """The options that `read` and `from_networkx` share. `like` is a model's label, to use where it fits."""

    label: tuple[str, ...] | None
    categorical: tuple[str, ...]
    class_: str | None
    reverse: bool
    like: Labelling | None = None

    @classmethod
    def of(cls, label: Names | None, categorical: Names, class_: str | None, reverse: bool) -> "Choices":
        check_type("class_", class_, str | None, "the name of an attribute")
        names = None if label is None else _names("label", label)
        return cls(names, _names("categorical", categorical), class_, bool(reverse))


def builder(tables: Sequence[Table], choices: Choices, place: str) -> Callable[[Table], Graphs]:
    """A function that builds each of these tables, all with the same columns."""
    try:
        known = {name for table in tables for name in (*table.attributes, *table.graph_attributes)}
        class_ = None if choices.class_ is None else find_attribute(choices.class_, known, "the class")
        label, categorical = label_like(choices.like, tables, choices.label, choices.categorical)
        layout = choose_label(tables, label, categorical, class_, place)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    directions = {direction for table in tables for direction in table.directions or {True}}
    if len(directions) > 1:
        warnings.warn(f"{place}: only some edges are directed; each of the others is read as two", stacklevel=1)
    return lambda table: _build(table, layout, class_ or table.default_class, True in directions, choices.reverse)


def reversed_graphs(graphs: Graphs) -> Graphs:
    edges, n_slots = _slotted(graphs.edges.child, graphs.edges.parent)
    return with_graph_classes(replace(graphs, edges=edges, n_slots=n_slots, _is_reversed=True), graphs.classes)


def with_graph_classes(graphs: Graphs, classes: Iterable[Any]) -> Graphs:
    """Put each graph's class on those of its roots that have none."""
    placed = with_classes(replace(graphs, vertex_classes=np.full(graphs.n_vertices, None)), classes).vertex_classes
    is_classed = [name is not None for name in graphs.vertex_classes]
    return replace(graphs, vertex_classes=np.where(is_classed, graphs.vertex_classes, placed))


def _build(table: Table, layout: Layout, class_: str | None, directed: bool, reverse: bool) -> Graphs:
    parents, children = np.array(table.parents, np.int64), np.array(table.children, np.int64)
    if reverse and directed:
        parents, children = children[children != EMPTY_SLOT], parents[children != EMPTY_SLOT]
    edges, n_slots = _slotted(parents, children)
    graphs = Graphs(
        **as_columns(label_columns(table, layout))._asdict(),
        edges=edges,
        n_slots=n_slots,
        offsets=np.array([*table.starts, len(table)]),
        graph_ids=as_objects("graph_ids", table.graph_ids, len(table.starts)),
        vertex_ids=as_objects("vertex_ids", table.vertex_ids, len(table)),
        vertex_classes=_classes(table, table.attributes, class_, range(len(table))),
        directed=directed,
        source=table.source,
        _is_reversed=reverse,
    )
    for name, count in Counter(table.graph_ids).most_common(1):
        if count > 1:
            place = f"{table.source}: " if table.source else ""
            warnings.warn(f"{place}{count} graphs are named {name}; only their order tells them apart", stacklevel=1)
    if class_ in table.graph_attributes:
        return with_graph_classes(graphs, _classes(table, table.graph_attributes, class_, table.starts))
    return graphs


def _slotted(parents: np.ndarray, children: np.ndarray) -> tuple[Edges, int]:
    """Edges that fill each parent's slots in the order given, and the number of slots."""
    order, degrees = np.argsort(parents, kind="stable"), np.bincount(parents, minlength=1)
    filled = children[order] != EMPTY_SLOT
    edges = Edges(parents[order][filled], positions_in_runs(degrees)[filled], children[order][filled])
    return edges, int(degrees.max())


def _classes(table: Table, columns: dict[str, dict[int, Any]], name: str | None, rows: Sequence[int]) -> np.ndarray:
    """The classes of the vertices or of the graphs; `rows` has a vertex to blame for each."""
    classes = np.full(len(rows), None)
    for position, value in columns.get(name, {}).items() if name else ():
        if not isinstance(value, Hashable):
            raise table.vertex_error(rows[position], f"the class must be text or a number; got {shown(value)}")
        classes[position] = (str(value) or None) if isinstance(value, str) else value
    return classes


def _names(option: str, names: Names) -> tuple[str, ...]:
    listed = (names,) if isinstance(names, str) or not isinstance(names, Iterable) else tuple(names)
    for name in listed:
        check_type(option, name, str, "the name of an attribute, or a list of names")
    return listed
