"""Users' arrays as the labelled vertices and edges that the constructors of `Graphs` start from."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Int
from numpy.typing import ArrayLike

from .._base.conversion import as_whole_numbers
from .._base.errors import InputError
from . import edge_lists
from .columns import Columns, LabelsLike, as_columns, constant_label
from .topology import Edges


class Structure(NamedTuple):
    """All the vertices and edges, before they are parted into graphs."""

    columns: Columns
    edges: Edges
    edge_columns: Columns
    n_slots: int
    directed: bool = True


def from_children(labels: LabelsLike, children: ArrayLike | None) -> Structure:
    columns = as_columns(labels)
    n = len(columns.labels)
    table = np.empty((n, 0), int) if children is None else as_whole_numbers("children", children)
    if table.ndim != 2 or len(table) != n:
        raise InputError(f"children must have the shape ({n}, o), one row a label; got {table.shape}")
    parent, slot = np.nonzero(table != -1)
    edges = Edges(parent, slot, table[parent, slot])
    return Structure(columns, edges, edge_lists.as_edge_columns(None, len(parent)), table.shape[1])


def from_pairs(labels: LabelsLike, edges: ArrayLike, edge_labels: LabelsLike | None, directed: bool) -> Structure:
    columns = as_columns(labels)
    pairs = edge_lists.as_pairs(edges, len(columns.labels))
    edge_columns = edge_lists.as_edge_columns(edge_labels, len(pairs))
    if directed:
        return _in_slots(columns, pairs, edge_columns, None)
    edge_lists.warn_of_both_ways(pairs)
    return _in_slots(columns, pairs, edge_columns, np.flatnonzero(pairs[:, 0] != pairs[:, 1]))


def from_index(
    labels: LabelsLike | None,
    edge_index: edge_lists.EdgeIndex,
    edge_labels: LabelsLike | None,
    sizes: ArrayLike | None,
    directed: bool | None,
) -> Structure:
    index, weights, n = edge_lists.read_index(edge_index)
    if labels is None:
        labels = constant_label(n if sizes is None else int(as_whole_numbers("sizes", sizes).sum()))
    columns = as_columns(labels)
    if hasattr(edge_index, "tocoo") and (n != len(columns.labels) or edge_labels is not None):
        raise InputError(f"an adjacency matrix needs {len(columns.labels)} rows, and is its own edge_labels")
    pairs = edge_lists.as_pairs(index, len(columns.labels))
    edge_columns = edge_lists.as_edge_columns(edge_labels if weights is None else {"weight": weights}, len(pairs))
    one_way = edge_lists.surplus(pairs, edge_columns)
    if directed is None:
        directed = len(one_way) > 0
    return _in_slots(columns, pairs, edge_columns, None if directed else one_way)


def checked_sizes(structure: Structure, sizes: ArrayLike | None) -> Int[np.ndarray, " G"]:
    """The vertices of each graph. By default all are one."""
    n = len(structure.columns.labels)
    if structure.columns.labels.size == structure.columns.categories.size == structure.n_slots == 0:
        raise InputError("the vertices have neither labels nor child slots")
    counts = as_whole_numbers("sizes", [n] if sizes is None else sizes)
    if counts.ndim != 1 or counts.sum() != n or counts.min() < 1:
        raise InputError(f"sizes must be positive and add up to the {n} labels; got {counts}")
    return counts


def _in_slots(
    columns: Columns, pairs: edge_lists.Pairs, edge_columns: Columns, one_way: Int[np.ndarray, " e"] | None
) -> Structure:
    """With `one_way` the edges are undirected, and those at these places still lack their other direction."""
    if one_way is not None:
        pairs, listed = edge_lists.with_returns(pairs, one_way)
        edge_columns = edge_columns.take(listed)
    edges, order = edge_lists.in_slots(pairs)
    n_slots = int(edges.slot.max(initial=-1)) + 1
    return Structure(columns, edges, edge_columns.take(order), n_slots, directed=one_way is None)
