"""Flatten nested Python values into rows, for `Graphs.from_nested`."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int, Shaped

from .._base.arrays import offsets_of
from .._base.errors import InputError
from .columns import stack_labels


class Flat(NamedTuple):
    labels: Shaped[np.ndarray, "V n"]
    children: Int[np.ndarray, "V o"]
    sizes: Int[np.ndarray, " G"]
    ids: list[Any]
    classes: list[Any]


class _Row(NamedTuple):
    label: Any
    id: Any
    vertex_class: Any
    children: list[int]
    """Positions in the graph, -1 for an empty slot."""


def flatten(graphs: Iterable[Any]) -> Flat:
    if _is_vertex(graphs):
        raise InputError("from_nested takes a list of graphs; for a single one, write [graph]")
    by_graph = [_rows(graph, f"graph {g}") for g, graph in enumerate(graphs)]
    labels = stack_labels([[row.label for row in rows] for rows in by_graph])
    rows = [row for own in by_graph for row in own]
    sizes = np.array([len(own) for own in by_graph])
    positions = np.full((len(rows), max(len(row.children) for row in rows)), -1)
    for v, row in enumerate(rows):
        positions[v, : len(row.children)] = row.children
    starts = np.repeat(offsets_of(sizes)[:-1], sizes)
    children = np.where(positions >= 0, positions + starts[:, None], -1)
    return Flat(labels, children, sizes, [row.id for row in rows], [row.vertex_class for row in rows])


def _rows(graph: Any, place: str) -> list[_Row]:
    """The vertices of one graph, each before its children."""
    rows: list[_Row] = []
    positions: dict[int, int] = {}
    roots = graph if isinstance(graph, list) else [graph]
    pending: list[tuple[Any, list[int]]] = [(root, []) for root in reversed(roots)]
    while pending:
        value, parent_slots = pending.pop()
        if value is None or id(value) in positions:
            parent_slots.append(positions.get(id(value), -1))
            continue
        fields = _fields(value, f"{place}, vertex {len(rows)}")
        # Python reuses equal numbers and constant tuples, so their identity says nothing.
        if isinstance(value, Mapping) or "children" in fields:
            positions[id(value)] = len(rows)
        parent_slots.append(len(rows))
        rows.append(_Row(fields["label"], fields.get("id", len(rows)), fields.get("class"), []))
        pending.extend((child, rows[-1].children) for child in reversed(fields.get("children", [])))
    return rows


def _is_vertex(value: Any) -> bool:
    """Whether the value is a vertex in one of the two forms that can have children."""
    return isinstance(value, Mapping) or (isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], list))


def _fields(value: Any, place: str) -> Mapping[str, Any]:
    if isinstance(value, Mapping):
        if "label" not in value or set(value) - {"label", "children", "id", "class"}:
            raise InputError(
                f"{place}: a vertex has the key 'label', and perhaps 'children', 'id' and 'class'; got {list(value)}"
            )
        if not isinstance(value.get("children", []), list):
            raise InputError(f"{place}: 'children' must be a list")
        return value
    if isinstance(value, list):
        raise InputError(f"{place}: a list is not a vertex; write (label, [children]) as a tuple")
    if _is_vertex(value):
        return {"label": value[0], "children": value[1]}
    return {"label": value}
