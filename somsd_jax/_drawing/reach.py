"""How much of a graph the unit of a vertex depends on."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from .._base.arrays import gather_runs, offsets_of
from .._data.graphs import Graphs
from .._model.model import Model, spec_of


class Reach(NamedTuple):
    """A unit sees what lies within `steps` edges of a vertex, against their direction too if `up`, and then, if
    `below`, all that lies below that."""

    steps: int
    up: bool
    below: bool


def reach_of(model: Model) -> Reach:
    """Of the top level. Each level, or each sweep, looks one block further. A user's own links are not followed."""
    spec = spec_of(model)
    blocks = [block for block in spec.frozen if not callable(block.links)]
    rounds = spec.context.sweeps or len(model.levels) - 1
    steps = rounds * max((block.steps for block in blocks), default=0)
    return Reach(steps, steps > 0 and any(block.links == "parents" for block in blocks), spec.live is not None)


def seen_rows(graphs: Graphs, row: int, reach: Reach) -> Int[np.ndarray, " n"]:
    """The sorted rows of the vertices that the unit of this one sees, itself among them."""
    position = graphs.graph_index[row]
    start, end = graphs.offsets[position : position + 2]
    edges = slice(*np.searchsorted(graphs.edges.parent, [start, end]))
    parent, child = graphs.edges.parent[edges] - start, graphs.edges.child[edges] - start
    is_seen = np.arange(start, end) == row
    for _ in range(reach.steps):
        is_seen[np.concatenate([child[is_seen[parent]], parent[is_seen[child] & reach.up]])] = True
    offsets, new = offsets_of(np.bincount(parent, minlength=end - start)), np.flatnonzero(is_seen)
    while reach.below and len(new):
        below = child[gather_runs(offsets, new)[0]]
        new = np.unique(below[~is_seen[below]])
        is_seen[new] = True
    return start + np.flatnonzero(is_seen)
