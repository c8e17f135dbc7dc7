"""Edges as people list them: pairs of rows, each with its label."""

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from jaxtyping import Float, Int
from numpy.typing import ArrayLike

from .._base.arrays import factorize, positions_in_runs
from .._base.conversion import as_whole_numbers
from .._base.errors import InputError
from .columns import Columns, LabelsLike, as_columns
from .topology import Edges

if TYPE_CHECKING:
    from scipy.sparse import sparray

EdgeIndex: TypeAlias = "ArrayLike | sparray"
Pairs: TypeAlias = Int[np.ndarray, "E 2"]
"""The rows of each edge's parent and child."""


def as_pairs(edges: ArrayLike, n_vertices: int) -> Pairs:
    if hasattr(edges, "tocoo"):
        raise InputError("edges must have the shape (E, 2); for a sparse matrix, use from_edge_index")
    pairs = as_whole_numbers("edges", edges)
    pairs = pairs if pairs.size else pairs.reshape(0, 2)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        hint = "; for (2, E), use from_edge_index" if pairs.shape[:1] == (2,) else ""
        raise InputError(f"edges must have the shape (E, 2); got {pairs.shape}{hint}")
    is_outside = ((pairs < 0) | (pairs >= n_vertices)).any(axis=1)
    if is_outside.any():
        e = is_outside.argmax()
        raise InputError(f"edge {e} is {pairs[e].tolist()}, but the rows are 0 to {n_vertices - 1}")
    return pairs


def read_index(edge_index: EdgeIndex) -> tuple[Pairs, Float[np.ndarray, " E"] | None, int]:
    """The pairs; a sparse matrix's weights, unless all are 1; and the fewest vertices that there can be."""
    if not hasattr(edge_index, "tocoo"):
        index = as_whole_numbers("edge_index", edge_index)
        if index.ndim != 2 or len(index) != 2:
            raise InputError(f"edge_index must have the shape (2, E), or be a sparse matrix; got {index.shape}")
        return index.T, None, int(index.max(initial=0)) + 1
    matrix = edge_index.tocoo(copy=True)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"an adjacency matrix must be square; got the shape {matrix.shape}")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return np.column_stack([matrix.row, matrix.col]), None if all(matrix.data == 1) else matrix.data, matrix.shape[0]


def sizes_of_batch(batch: ArrayLike) -> Int[np.ndarray, " G"]:
    owners = as_whole_numbers("batch", batch)
    if owners.ndim != 1 or owners[:1].tolist() != [0] or not np.isin(np.diff(owners), (0, 1)).all():
        raise InputError("batch must number each vertex's graph from 0, in order and with no graph left out")
    return np.bincount(owners)


def as_edge_columns(labels: LabelsLike | None, n_edges: int) -> Columns:
    """As `as_columns`. Data sets are matched by the names of these columns, so all have one."""
    if labels is None or not n_edges:
        return Columns(np.empty((n_edges, 0)), np.empty((n_edges, 0), object))
    columns = as_columns(labels if isinstance(labels, Mapping) else {"label": labels})
    if len(columns.labels) != n_edges:
        raise InputError(f"edge_labels must have {n_edges} rows, one an edge; got {len(columns.labels)}")
    return columns


def in_slots(pairs: Pairs) -> tuple[Edges, Int[np.ndarray, " E"]]:
    """Edges that fill each parent's slots in the order given, and the place in `pairs` of each."""
    order = np.argsort(pairs[:, 0], kind="stable")
    parent, child = pairs[order, 0], pairs[order, 1]
    return Edges(parent, positions_in_runs(np.bincount(parent, minlength=1)), child), order


def surplus(pairs: Pairs, labels: Columns | None = None) -> Int[np.ndarray, " n"]:
    """The places of the edges that no edge in the other direction, with the same label, pairs up with."""
    keys = [pairs.min(axis=1) * (pairs.max(initial=0) + 1) + pairs.max(axis=1)]
    if labels is not None:
        keys += [*labels.labels.T, *(factorize(column)[1] for column in labels.categories.T)]
    kinds = np.zeros(len(pairs), np.int64)
    for key in keys:
        kinds = np.unique(kinds * len(pairs) + np.unique(key, return_inverse=True)[1], return_inverse=True)[1]
    ways = np.sign(pairs[:, 1] - pairs[:, 0])
    excess = np.bincount(kinds, ways)[kinds] * ways
    leading = np.flatnonzero(excess > 0)
    leading = leading[np.argsort(kinds[leading], kind="stable")]
    return np.sort(leading[positions_in_runs(np.bincount(kinds[leading])) < excess[leading]])


def with_returns(pairs: Pairs, returned: Int[np.ndarray, " n"]) -> tuple[Pairs, Int[np.ndarray, " E"]]:
    """The pairs and then the chosen ones turned around, and the place in `pairs` of each."""
    return np.vstack([pairs, pairs[returned, ::-1]]), np.r_[np.arange(len(pairs)), returned]


def warn_of_both_ways(pairs: Pairs) -> None:
    twice = (np.sum(pairs[:, 0] != pairs[:, 1]) - len(surplus(pairs))) // 2
    if twice:
        warnings.warn(
            f"{twice} undirected edge(s) are listed both ways, and so become two parallel edges each; "
            "list each once, or use Graphs.from_edge_index",
            stacklevel=4,
        )
