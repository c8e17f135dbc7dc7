"""What every set of graphs must satisfy, and errors that name a place in one."""

import warnings
from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from .._base.errors import InputError

if TYPE_CHECKING:
    from .graphs import Graphs

FLOAT32_MAX = float(np.finfo(np.float32).max)
_MOST_NAMED_COLUMNS = 10


def error_in(graphs: "Graphs", cause: str, vertex: int | np.integer | None = None) -> InputError:
    """An error that names the file, and the graph and vertex by the user's ids."""
    place = [graphs.source] if graphs.source else []
    if vertex is not None:
        place += [f"graph {graphs.graph_ids[graphs.graph_index[vertex]]}", f"vertex {graphs.vertex_ids[vertex]}"]
    return InputError(f"{', '.join(place)}: {cause}" if place else cause)


def check_labels(graphs: "Graphs") -> None:
    is_too_large = (np.abs(graphs.labels) > FLOAT32_MAX).any(axis=1)
    if is_too_large.any():
        row = is_too_large.argmax()
        raise error_in(graphs, f"the label {graphs.labels[row].tolist()} is not finite in float32", vertex=row)
    warn_of_gaps(graphs)


def check_edge_labels(graphs: "Graphs") -> None:
    is_too_large = (np.abs(graphs.edge_labels) > FLOAT32_MAX).any(axis=1)
    if is_too_large.any():
        edge = is_too_large.argmax()
        cause = f"the label {graphs.edge_labels[edge].tolist()} of one of its edges is not finite in float32"
        raise error_in(graphs, cause, vertex=graphs.edges.parent[edge])


def check_links(graphs: "Graphs") -> None:
    parent, _, child = graphs.edges
    owner = graphs.graph_index[parent]
    leaves_graph = (child < graphs.offsets[owner]) | (child >= graphs.offsets[owner + 1])
    if leaves_graph.any():
        edge = leaves_graph.argmax()
        raise error_in(graphs, f"it links to row {child[edge]}, which is not in its graph", vertex=parent[edge])


def check_vertex_ids(graphs: "Graphs") -> None:
    for start, end in pairwise(graphs.offsets):
        ids = graphs.vertex_ids[start:end].tolist()
        if len(set(ids)) < len(ids):
            repeated = Counter(ids).most_common(1)[0][0]
            raise error_in(graphs, "two vertices have this id", vertex=start + ids.index(repeated))


def warn_of_gaps(graphs: "Graphs") -> None:
    gaps = np.isnan(graphs.labels)
    if not gaps.any():
        return
    names = graphs.label_names or tuple(f"label {k}" for k in range(graphs.label_width))
    counts = {names[k]: count for k, count in enumerate(gaps.sum(axis=0).tolist()) if count}
    listed = ", ".join(f"{name} on {count:,}" for name, count in list(counts.items())[:_MOST_NAMED_COLUMNS])
    cause = (
        f"here and elsewhere a number is missing ({listed} of {graphs.n_vertices:,} vertices); "
        "a model reads the training mean in its place, and a mark for the gap"
    )
    warnings.warn(str(error_in(graphs, cause, vertex=gaps.any(axis=1).argmax())), stacklevel=4)
