"""What a vertex reads in each contextual model. `below` is the winners of the earlier levels or sweep."""

import math

import numpy as np

from .som import places, position


def parents(children, slots):
    found = [[] for _ in children]
    for slot in range(len(children[0])):
        for parent, row in enumerate(children):
            if row[slot] is not None:
                found[row[slot]].append(parent)
    return [row + [None] * (slots - len(row)) for row in found]


def to_depth(v, table, depth):
    reached, frontier = [], [v]
    for _ in range(depth):
        frontier = [w for u in frontier for w in ([None] * len(table[0]) if u is None else table[u])]
        reached += frontier
    return reached


def bumps(units, grid, anchors):
    everywhere = np.array([position(unit, grid) for unit in range(grid[0] * grid[1])])
    xs, ys = (np.linspace(axis.min(), axis.max(), anchors) for axis in everywhere.T)
    return [
        sum(
            math.exp(-0.5 * (((px - x) / (xs[1] - xs[0])) ** 2 + ((py - y) / (ys[1] - ys[0])) ** 2))
            for px, py in (position(unit, grid) for unit in units)
        )
        for y in ys
        for x in xs
    ]


def weighted_input(name, v, labels, children, up, below, own, grid, mu, depth=2, anchors=3):
    """The input of v and the diagonal of Λ, where `own` is the winners of the level being encoded."""
    parts = [(0, labels[v])]
    if name.startswith("pooled"):
        if below:
            for group, table in (1, children), (2, up):
                parts.append((group, bumps([below[-1][u] for u in table[v] if u is not None], grid, anchors)))
    elif name == "ancestors":
        if below:
            parts.append((2, places(to_depth(v, up, depth), below[-1], grid)))
        parts.append((1, places(to_depth(v, children, depth), own, grid)))
    else:
        if name == "all-levels":
            parts += [(1, places(children[v], winners, grid)) for winners in below]
            parts += [(2, places(up[v], winners, grid)) for winners in below]
        elif below:
            parts.append((2, places(up[v], below[-1], grid)))
        parts.append((1, places(children[v], own, grid)))
    x = [value for _, values in parts for value in values]
    return np.array(x, float), np.array([mu[group] for group, values in parts for _ in values])
