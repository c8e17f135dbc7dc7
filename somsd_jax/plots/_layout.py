"""Where to draw a graph's vertices. Nothing here recurses."""

import numpy as np

from .._data.graphs import Graphs


def layout(graph: Graphs) -> np.ndarray:
    """(V, 2) in the unit square: parents above their children in slot order or, with a cycle, on a circle."""
    n, (parent, _, child) = graph.n_vertices, graph.edges
    if graph.depth is None:
        angles = 2 * np.pi * np.argsort(_walk(graph)[0]) / n
        return 0.5 + 0.5 * np.column_stack([np.sin(angles), np.cos(angles)])
    depths = np.zeros(n)
    for e in np.argsort(-graph.heights[parent]):
        depths[child[e]] = max(depths[child[e]], depths[parent[e]] + 1)
    # In a spanning tree, the leaves stand evenly apart and a parent stands amid its children.
    order, reached_from = _walk(graph)
    is_leaf = ~np.isin(order, reached_from)
    first, last = np.full(n, np.inf), np.full(n, -np.inf)
    first[order[is_leaf]] = last[order[is_leaf]] = np.arange(is_leaf.sum())
    for v in order[::-1]:
        if (above := reached_from[v]) >= 0:
            middle = (first[v] + last[v]) / 2
            first[above], last[above] = min(first[above], middle), max(last[above], middle)
    return np.column_stack([_scaled(first + last), _scaled(-depths)])


def _walk(graph: Graphs) -> tuple[np.ndarray, np.ndarray]:
    """The vertices in depth-first order, and the vertex from which each was reached, or -1."""
    offsets, reached_from = graph.edges.offsets(graph.n_vertices), {}
    pending = [(v, -1) for v in [*graph.roots.tolist(), *range(graph.n_vertices)][::-1]]
    while pending:
        v, source = pending.pop()
        if v not in reached_from:
            reached_from[v] = source
            pending.extend((child, v) for child in graph.edges.child[offsets[v] : offsets[v + 1]][::-1].tolist())
    return np.array(list(reached_from)), np.array([reached_from[v] for v in range(graph.n_vertices)])


def _scaled(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / np.ptp(values) if np.ptp(values) else np.full(len(values), 0.5)
