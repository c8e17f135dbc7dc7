"""Neighbours in a model's slots. Several edges may share a slot, which then holds the mean of their places."""

from typing import Literal

import numpy as np

from .._base.arrays import gather_runs, positions_in_runs
from .._base.team import processes
from .._data.checks import error_in
from .._data.graphs import Graphs
from .._data.topology import Edges
from .notices import notify

DEFAULT_SLOTS = 1024
"""A model has as many slots as its training data, up to this."""
MAX_PATHS = 2000
"""The most ancestors or descendants that a vertex may read."""

Slots = int | Literal["auto"] | None

_MOST_PLACES, _SLOTS_FOR_LISTS, _SHARE_IN_LISTS = 8, 3, 0.02
_SPREAD_OF_LISTS = 0.2
"""The least standard deviation of their lengths, as a share of the mean."""


def automatic_slots(graphs: Graphs) -> int:
    """Few where children come in long lists, whose lengths would swamp all else; otherwise the data's, up to 8."""
    beyond, edges = processes().total([np.sum(graphs.edges.slot >= _MOST_PLACES), len(graphs.edges.slot)])
    return (
        _SLOTS_FOR_LISTS
        if beyond > _SHARE_IN_LISTS * edges
        else min(int(processes().most(graphs.n_slots)), _MOST_PLACES)
    )


def has_long_lists(graphs: Graphs) -> bool:
    """Whether many children belong to wide vertices whose widths vary, as those of lists do and of records do not."""
    widths = graphs.out_degrees[graphs.out_degrees > _MOST_PLACES].astype(float)
    count, total, squares, edges = processes().total(
        [len(widths), widths.sum(), widths @ widths, len(graphs.edges.slot)]
    )
    if total - count * _MOST_PLACES <= _SHARE_IN_LISTS * edges:
        return False
    return bool(squares / count > (1 + _SPREAD_OF_LISTS**2) * (total / count) ** 2)


def child_slots(graphs: Graphs, slots: int, strict: bool, is_expected: bool) -> Edges:
    """`is_expected` says that the model was made to fold, so that folding is no cause for a warning."""
    return _fold(graphs, graphs.edges, slots, strict, "child", "--slots", is_expected)


def parent_slots(graphs: Graphs, slots: int, strict: bool) -> Edges:
    """From each vertex to its parents, in the order of `Graphs.parents`."""
    parent, slot, child = graphs.edges
    order = np.lexsort((parent, slot, child))
    upward = Edges(child[order], positions_in_runs(graphs.in_degrees), parent[order])
    return _fold(graphs, upward, slots, strict, "parent", "--parent-slots")


def _fold(
    graphs: Graphs, edges: Edges, slots: int, strict: bool, kind: str, flag: str, is_expected: bool = False
) -> Edges:
    """Neighbours beyond the last slot join it."""
    beyond = np.flatnonzero(edges.slot >= slots)
    if not len(beyond):
        return edges
    first = edges.parent[beyond[0]]
    if strict or not slots:
        raise error_in(
            graphs,
            f"it has a {kind} at position {edges.slot[beyond[0]] + 1}, but the model has {slots} {kind} slots; "
            f"train with more ({flag}), or with the context pooled",
            vertex=first,
        )
    n_wide = len(np.unique(edges.parent[beyond]))
    where = f"here and at {n_wide - 1} other vertices" if n_wide > 1 else "here"
    cause = (
        f"{where}, {len(beyond)} {kind} links lie beyond the model's {slots} {kind} slots; "
        "they are folded into the last, which holds their mean place"
    )
    notify(graphs, cause, 0 if is_expected else n_wide, first)
    return edges._replace(slot=np.minimum(edges.slot, slots - 1))


def n_paths(slots: int, depth: int) -> int:
    return sum(slots**step for step in range(1, depth + 1))


def to_depth(graphs: Graphs, edges: Edges, slots: int, depth: int) -> Edges:
    """The links of one step, then of two, and so on: one slot for each path."""
    if depth == 1:
        return edges
    if n_paths(slots, depth) > MAX_PATHS:
        raise error_in(
            graphs,
            f"{slots} slots to the depth {depth} are more than the limit of {MAX_PATHS} paths; "
            "lower the depth or the slots, or use the context pooled",
        )
    offsets, last, steps = edges.offsets(graphs.n_vertices), edges, [edges]
    for done in range(1, depth):
        further, owners = gather_runs(offsets, last.child)
        last = Edges(last.parent[owners], last.slot[owners] * slots + edges.slot[further], edges.child[further])
        steps.append(last._replace(slot=last.slot + n_paths(slots, done)))
    parent, slot, child = map(np.concatenate, zip(*steps, strict=True))
    order = np.lexsort((slot, parent))
    return Edges(parent[order], slot[order], child[order])


def cells_of(edges: Edges) -> tuple[np.ndarray, np.ndarray]:
    """The first edge of each filled (vertex, slot), and how many edges share it."""
    first = np.flatnonzero((np.diff(edges.parent, prepend=-1) != 0) | (np.diff(edges.slot, prepend=-1) != 0))
    return first, np.diff(first, append=len(edges.slot))
