"""Orderings of directed graphs. Nothing here recurses, so depth is no limit."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._base.arrays import gather_runs, identify_runs, offsets_of


class Edges(NamedTuple):
    """Edge e leads from `parent[e]`, through its slot `slot[e]`, to `child[e]`. Sorted by parent and slot."""

    parent: np.ndarray
    slot: np.ndarray
    child: np.ndarray

    def offsets(self, n_vertices: int) -> np.ndarray:
        """Vertex v owns the edges from `offsets[v]` up to `offsets[v + 1]`."""
        return offsets_of(np.bincount(self.parent, minlength=n_vertices))


def heights(n_vertices: int, edges: Edges) -> np.ndarray:
    """The longest path down from each vertex, in edges; -1 for a vertex on or above a cycle."""
    parents = edges.parent[np.argsort(edges.child, kind="stable")]
    parent_offsets = offsets_of(np.bincount(edges.child, minlength=n_vertices))
    waiting = np.bincount(edges.parent, minlength=n_vertices)
    height = np.full(n_vertices, -1)
    ready, level = np.flatnonzero(waiting == 0), 0
    while len(ready):
        height[ready] = level
        above, finished = np.unique(parents[gather_runs(parent_offsets, ready)[0]], return_counts=True)
        waiting[above] -= finished
        ready, level = above[waiting[above] == 0], level + 1
    return height


def find_cycle(edges: Edges, height: np.ndarray) -> list[int]:
    """The vertices of one cycle, in order. A vertex without a height always has a child without one."""
    stuck = height[edges.child] < 0
    successor = dict(zip(edges.parent[stuck].tolist(), edges.child[stuck].tolist(), strict=True))
    steps: dict[int, int] = {}
    vertex = min(successor)
    while vertex not in steps:
        steps[vertex] = len(steps)
        vertex = successor[vertex]
    return list(steps)[steps[vertex] :]


def reachable(n_vertices: int, edges: Edges, start: int) -> tuple[np.ndarray, Edges]:
    """The sorted rows that paths from `start` reach, and their edges, numbered by position among those rows."""
    offsets, reached, frontier = edges.offsets(n_vertices), np.zeros(n_vertices, bool), np.array([start])
    while len(frontier):
        reached[frontier] = True
        children = edges.child[gather_runs(offsets, frontier)[0]]
        frontier = np.unique(children[~reached[children]])
    numbers, kept = np.cumsum(reached) - 1, reached[edges.parent]
    return np.flatnonzero(reached), Edges(numbers[edges.parent[kept]], edges.slot[kept], numbers[edges.child[kept]])


def identify_substructures(own: np.ndarray, edges: Edges, height: np.ndarray) -> np.ndarray:
    """(V,) numbers that agree where `own` does and, slot by slot, the children's numbers do.

    `own` runs from 0 to under V. A shared vertex is read once for each link to it.
    """
    if not len(edges.child) or own.max() == len(own) - 1:
        return own
    by_height, offsets, slots = np.argsort(height), edges.offsets(len(own)), int(edges.slot.max()) + 1
    kinds, degrees = np.zeros(len(own), np.int64), np.diff(offsets)
    for start, end in pairwise(offsets_of(np.bincount(height))):
        rows = by_height[start:end]
        below, _ = gather_runs(offsets, rows)
        items = kinds[edges.child[below]] * slots + edges.slot[below]
        kinds[rows] = start + identify_runs(own[rows], items, degrees[rows])
    return kinds
