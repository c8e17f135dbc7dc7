"""Some of the graphs of a set, or some of the vertices of a graph, with all that is known of them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from jaxtyping import Int

from .._base.arrays import gather_runs, offsets_of, positions_in_runs
from .attributes import Attributes
from .topology import Edges

if TYPE_CHECKING:
    from .graphs import Graphs

_VERTEX_FIELDS = "labels", "categories", "vertex_ids", "vertex_classes", "vertex_targets", "attributes"
_EDGE_FIELDS = "edge_labels", "edge_categories", "edge_attributes"
_GRAPH_FIELDS = "graph_ids", "targets", "graph_attributes"


def selected(graphs: "Graphs", chosen: Int[np.ndarray, " n"]) -> "Graphs":
    """The graphs at these positions."""
    rows, owners = gather_runs(graphs.offsets, chosen)
    offsets = offsets_of(np.bincount(owners))
    kept, edge_owners = gather_runs(graphs._edge_offsets, chosen)
    shift = (offsets[:-1] - graphs.offsets[chosen])[edge_owners]
    parent, slot, child = (column[kept] for column in graphs.edges)
    return replace(
        graphs,
        offsets=offsets,
        edges=Edges(parent + shift, slot, child + shift),
        **_taken(graphs, _VERTEX_FIELDS, rows),
        **_taken(graphs, _EDGE_FIELDS, kept),
        **_taken(graphs, _GRAPH_FIELDS, chosen),
    )


def part_of(graph: "Graphs", rows: Int[np.ndarray, " n"], kept: Int[np.ndarray, " e"]) -> "Graphs":
    """These sorted rows of one graph, with the edges at the places `kept`."""
    parent, slot, child = (column[kept] for column in graph.edges)
    if not graph.directed:
        slot = positions_in_runs(np.bincount(parent))
    return replace(
        graph,
        offsets=np.array([0, len(rows)]),
        edges=Edges(np.searchsorted(rows, parent), slot, np.searchsorted(rows, child)),
        **_taken(graph, _VERTEX_FIELDS, rows),
        **_taken(graph, _EDGE_FIELDS, kept),
    )


def is_blank(value: np.ndarray | Attributes) -> bool:
    """Whether a field holds nothing, whatever its length."""
    if isinstance(value, Attributes):
        return not value
    return not value.size or (value.strides == (0,) and value[0] != value[0])


def _taken(graphs: "Graphs", fields: Iterable[str], rows: Int[np.ndarray, " n"]) -> dict[str, Any]:
    """These rows of those of the fields that hold something."""
    values = {name: getattr(graphs, name) for name in fields}
    return {
        name: value.take(rows) if isinstance(value, Attributes) else value[rows]
        for name, value in values.items()
        if name == "labels" or not is_blank(value)
    }
