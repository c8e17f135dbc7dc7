"""Orderings of directed graphs. Nothing here recurses, so depth is no limit."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from .._base.arrays import gather_runs, identify_runs, offsets_of


class Edges(NamedTuple):
    """Edge e leads from `parent[e]`, through its slot `slot[e]`, to `child[e]`. Sorted by parent and slot."""

    parent: Int[np.ndarray, " E"]
    slot: Int[np.ndarray, " E"]
    child: Int[np.ndarray, " E"]

    def offsets(self, n_vertices: int) -> Int[np.ndarray, " V+1"]:
        """Vertex v owns the edges from `offsets[v]` up to `offsets[v + 1]`."""
        return offsets_of(np.bincount(self.parent, minlength=n_vertices))


def heights(n_vertices: int, edges: Edges) -> Int[np.ndarray, " V"]:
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


def find_cycle(edges: Edges, height: Int[np.ndarray, " V"]) -> list[int]:
    """The vertices of one cycle, in order. A vertex without a height always has a child without one."""
    stuck = height[edges.child] < 0
    successor = dict(zip(edges.parent[stuck].tolist(), edges.child[stuck].tolist(), strict=True))
    steps: dict[int, int] = {}
    vertex = min(successor)
    while vertex not in steps:
        steps[vertex] = len(steps)
        vertex = successor[vertex]
    return list(steps)[steps[vertex] :]


def identify_substructures(
    own: Int[np.ndarray, " V"], edges: Edges, height: Int[np.ndarray, " V"]
) -> Int[np.ndarray, " V"]:
    """Numbers that agree where `own` does and, slot by slot, the children's numbers do.

    `own` runs from 0 to under V. A shared vertex is read once for each link to it.
    """
    if not len(edges.child) or np.bincount(own).max() == 1:
        return own
    by_height, offsets, slots = np.argsort(height), edges.offsets(len(own)), int(edges.slot.max()) + 1
    kinds, degrees = np.zeros(len(own), np.int64), np.diff(offsets)
    for start, end in pairwise(offsets_of(np.bincount(height))):
        rows = by_height[start:end]
        below, _ = gather_runs(offsets, rows)
        items = kinds[edges.child[below]] * slots + edges.slot[below]
        kinds[rows] = start + identify_runs(own[rows], items, degrees[rows])
    return kinds


def steps_from(
    offsets: Int[np.ndarray, " V+1"], children: Int[np.ndarray, " E"], start: int, most: int
) -> dict[int, int]:
    """The vertices within so many steps of `start`, each with the fewest steps that reach it."""
    steps, frontier = {start: 0}, [start]
    for step in range(1, most + 1):
        reached = (child for vertex in frontier for child in children[offsets[vertex] : offsets[vertex + 1]].tolist())
        if not (frontier := [vertex for vertex in dict.fromkeys(reached) if vertex not in steps]):
            break
        steps |= dict.fromkeys(frontier, step)
    return steps


def fragment(
    n_vertices: int, edges: Edges, start: int, most: int, directed: bool
) -> tuple[Int[np.ndarray, " n"], Int[np.ndarray, " e"]]:
    """The sorted rows within so many steps of `start`, and the places of the edges that such steps follow."""
    found, steps = steps_from(edges.offsets(n_vertices), edges.child, start, most), np.full(n_vertices, most + 1)
    steps[list(found)] = list(found.values())
    followed = (steps[edges.parent] < most) | (not directed and steps[edges.child] < most)
    return np.flatnonzero(steps <= most), np.flatnonzero(followed)
