"""The paths of one length, listed once on the host. Winners then only sort them into cells."""

from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from ..._base.arrays import gather_runs
from ..._base.errors import check_whole
from ..._data.checks import error_in
from ..._data.graphs import Graphs
from ..._data.siblings import in_some_order

MAX_PATHS = 20_000_000
"""The most (start vertex, path) pairs of one length. Data with more edges than this may have one for each edge."""
MAX_LENGTH = 1000


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Paths:
    """Every (start vertex, path of slots) of the length j; n in all, with P distinct paths.

    Attributes:
        starts, ends: (n,) the rows at their ends.
        kinds: (n,) each one's row in `slots`.
        slots: (P, j) in rising order.
    """

    starts: Any
    ends: Any
    kinds: Any
    slots: Any


def list_paths(graphs: Graphs, j: int) -> Paths:
    check_whole("the path length j", j, 1, MAX_LENGTH)
    check_path_count(graphs, j)
    graphs = in_some_order(graphs)
    (starts, first_slots, ends), n_slots = graphs.edges, max(graphs.n_slots, 1)
    offsets, paths = (
        graphs.edges.offsets(graphs.n_vertices),
        Paths(starts, ends, first_slots, np.arange(n_slots)[:, None]),
    )
    for _ in range(j - 1):
        # Numbering the paths afresh after every step keeps the keys small, whatever o^j is.
        edges, owners = gather_runs(offsets, paths.ends)
        keys, kinds = np.unique(paths.kinds[owners] * n_slots + graphs.edges.slot[edges], return_inverse=True)
        shorter, slot = np.divmod(keys, n_slots)
        slots = np.column_stack([paths.slots[shorter], slot])
        paths = Paths(paths.starts[owners], graphs.edges.child[edges], kinds, slots)
    return paths


def check_path_count(graphs: Graphs, j: int) -> np.ndarray:
    """(V,) the paths of length j from each vertex. Counting takes one pass over the edges a step."""
    limit = max(MAX_PATHS, len(graphs.edges.child))
    counts: np.ndarray = np.ones(graphs.n_vertices)
    for length in range(1, j + 1):
        counts = np.bincount(graphs.edges.parent, counts[graphs.edges.child], graphs.n_vertices)
        if counts.sum() > limit:
            raise error_in(
                graphs,
                f"the graphs have {counts.sum():,.0f} paths of length {length}, more than the limit of {limit:,}; "
                f"use a length (--depth) under {length}, or fewer graphs at a time",
            )
    return counts
