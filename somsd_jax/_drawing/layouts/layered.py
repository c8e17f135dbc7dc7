"""Acyclic graphs with the parents above their children. All graphs are laid out at once, a layer at a time."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from ..._data.edge_lists import in_slots
from ..._data.fingerprints import edge_layers
from ..._data.graphs import Graphs


def layered(graphs: Graphs, is_word: Bool[np.ndarray, " V"] | None = None) -> Float[np.ndarray, "V 2"]:
    """The leaves stand 1 apart in slot order, a parent stands amid its children, and y is minus the depth.

    With `is_word`, those vertices and the leaves stand 1 apart in the order of their rows.
    """
    if graphs.out_degrees.max() <= 1 < graphs.in_degrees.max():
        return layered(_turned(graphs), is_word) * [1, -1]  # The edges of these trees lead to their roots.
    n, (parent, _, child), layers = graphs.n_vertices, graphs.edges, edge_layers(graphs)[1:]
    depths = np.zeros(n)
    for edges in layers[::-1]:
        np.maximum.at(depths, child[edges], depths[parent[edges]] + 1)
    # A shared vertex hangs on the first of its lowest parents, which leaves a forest.
    short = np.flatnonzero(depths[child] == depths[parent] + 1)
    in_forest = np.zeros(len(child), bool)
    in_forest[short[np.unique(child[short], return_index=True)[1]]] = True
    layers = [edges[in_forest[edges]] for edges in layers]
    is_fixed = np.bincount(parent[in_forest], minlength=n) == 0
    if is_word is None:
        x = _leaves_before(graphs, layers, is_fixed)
    else:
        is_fixed |= is_word
        x = _sums_before(is_fixed.astype(float), graphs.graph_index)
    first, last = np.full(n, np.inf), np.full(n, -np.inf)
    for edges in layers:
        above = parent[edges]
        np.minimum.at(first, above, x[child[edges]])
        np.maximum.at(last, above, x[child[edges]])
        x[above] = np.where(is_fixed[above], x[above], (first[above] + last[above]) / 2)
    return np.column_stack([x, 0 - depths])


def _turned(graphs: Graphs) -> Graphs:
    edges, _ = in_slots(np.column_stack([graphs.edges.child, graphs.edges.parent]))
    return replace(graphs, edges=edges)


def _leaves_before(graphs: Graphs, layers: list[np.ndarray], is_leaf: np.ndarray) -> np.ndarray:
    """(V,) how many of its graph's leaves stand left of all that is below each vertex."""
    (parent, _, child), roots = graphs.edges, graphs.roots
    leaves, before = is_leaf.astype(float), np.zeros(len(is_leaf))
    for edges in layers:
        np.add.at(leaves, parent[edges], leaves[child[edges]])
    before[roots] = _sums_before(leaves[roots], graphs.graph_index[roots])
    for edges in layers[::-1]:
        before[child[edges]] = before[parent[edges]] + _sums_before(leaves[child[edges]], parent[edges])
    return before


def _sums_before(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each value, the sum of the earlier ones in its group. The groups are sorted."""
    sums = np.cumsum(values) - values
    return sums - sums[np.searchsorted(groups, groups)]
