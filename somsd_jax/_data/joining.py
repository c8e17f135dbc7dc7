"""Several sets of graphs as one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from .._base.arrays import offsets_of
from .._base.errors import InputError, check_type
from .attributes import Attributes
from .checks import error_in
from .columns import Columns
from .graphs import Graphs, edge_columns, edge_fields
from .notes import joined_notes
from .selecting import is_blank
from .topology import Edges

_STACKED = "labels", "categories", "graph_ids", "vertex_ids", "vertex_classes"
_OPTIONAL = "targets", "vertex_targets", "attributes", "edge_attributes", "graph_attributes"


def concatenate(sets: Iterable[Graphs]) -> Graphs:
    """All the graphs of these sets, in order, with all that is known of them.

    The vertices must have the same kind of label. Edge labels and attributes that only some sets have get gaps.
    Children have an order only if they have one in every set.
    """
    parts = list(sets)
    if not parts:
        raise InputError("there are no graphs")
    for part in parts:
        check_type("each item", part, Graphs, "Graphs")
        if describe_kind(part) != describe_kind(parts[0]):
            raise error_in(
                part,
                f"it has {describe_kind(part)}, but {parts[0].source or 'the first set'} has {describe_kind(parts[0])}",
            )
    starts = offsets_of(np.array([part.n_vertices for part in parts]))
    parent, slot, child = (np.concatenate(column) for column in zip(*(part.edges for part in parts), strict=True))
    shift = np.repeat(starts[:-1], [len(part.edges.child) for part in parts])
    stacked: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _STACKED}
    for name in _OPTIONAL:
        if not all(map(is_blank, own := [getattr(part, name) for part in parts])):
            stacked[name] = Attributes.joined(own) if isinstance(own[0], Attributes) else np.concatenate(own)
    linked = [part for part in parts if len(part.edges.child)] or parts
    return replace(
        parts[0],
        **stacked,
        **edge_fields(_joined_by_name([edge_columns(part) for part in parts])),
        offsets=offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        edges=Edges(parent + shift, slot, child + shift),
        n_slots=max(part.n_slots for part in parts),
        ordered=all(part.ordered for part in linked),
        _notes=joined_notes(parts),
        source=parts[0].source if len({part.source for part in parts}) == 1 else None,
    )


def _joined_by_name(parts: list[Columns]) -> Columns:
    numbers, categories = Counter[str](), Counter[str]()
    for part in parts:
        numbers |= Counter(part.label_names)
        categories |= Counter(part.category_names)
    names = tuple(numbers.elements()), tuple(categories.elements())
    labels, symbols, *_ = zip(*(part.by_name(*names) for part in parts), strict=True)
    return Columns(np.concatenate(labels), np.concatenate(symbols), *names)


def check_graphs(graphs: Graphs) -> None:
    expected = "Graphs"
    if isinstance(graphs, list | tuple):  # As scikit-learn's splitters return.
        expected += ", such as somsd.concatenate makes of a list"
    elif hasattr(graphs, "__array__"):
        expected += ", such as somsd.read makes of a data frame or an array"
    check_type("graphs", graphs, Graphs, expected)


def describe_kind(graphs: Graphs) -> str:
    label = describe_label(graphs.label_width, graphs.label_names, graphs.categories.shape[1], graphs.category_names)
    return f"{'directed' if graphs.directed else 'undirected'} edges and {label}"


def describe_label(width: int, names: Iterable[str], n_categories: int, category_names: Iterable[str]) -> str:
    def counted(count: int, kind: str, columns: Iterable[str]) -> str:
        listed = ", ".join(dict.fromkeys(columns))
        return f"{count} {kind}" + (f" ({listed})" if listed else "")

    numbers, categories = counted(width, "number(s)", names), counted(n_categories, "symbol(s)", category_names)
    return f"labels of {numbers} and {categories}"
