"""Whether two graphs are one graph, numbered in two ways.

Vertices are told apart by their neighbours. Those that stay tied fall into connected pieces, which pair up
independently; within one piece, a vertex is singled out and tried against each of its look-alikes.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from jaxtyping import Int, UInt64
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, shortest_path

from .._base.arrays import offsets_of, positions_in_runs
from .._data.fingerprints import mix, with_neighbours

_MOST_WORK = 200_000_000
"""Vertices and edges visited, some ten seconds' worth. Graphs can be built that take exponential time."""
_WORK_A_ROUND = 2000
"""What NumPy's calls cost on the smallest graph."""
_MOST_FOR_DISTANCES = 500


class Shape(NamedTuple):
    """One graph: its vertices' fingerprints, and its edges' ends and fingerprints."""

    prints: UInt64[np.ndarray, " n"]
    parent: Int[np.ndarray, " e"]
    child: Int[np.ndarray, " e"]
    kinds: UInt64[np.ndarray, " e"]

    def singled_out(self, vertex: int) -> "Shape":
        return self._replace(prints=np.where(np.arange(len(self.prints)) == vertex, ~self.prints, self.prints))


def isomorphism(one: Shape, other: Shape) -> Int[np.ndarray, " n"] | None:
    """For each vertex of the first graph, the one of the second that has its fingerprint and its edges."""
    try:
        return _Search().pair(one, other)
    except (TimeoutError, RecursionError):
        return None


def of_distances(shape: Shape) -> int:
    """A fingerprint that parts most graphs whose neighbourhoods agree, as regular ones' do; 0 for a large graph."""
    if len(shape.prints) > _MOST_FOR_DISTANCES:
        return 0
    steps = shortest_path(_adjacency(len(shape.prints), shape.parent, shape.child), unweighted=True)
    return int(mix(mix(steps.view(np.uint64) ^ shape.prints).sum(axis=1)).sum())


class _Search:
    def __init__(self) -> None:
        self._work = 0

    def pair(self, one: Shape, other: Shape) -> np.ndarray | None:
        return self._pair_refined(self._refined(one), self._refined(other))

    def _pair_refined(self, one: Shape, other: Shape) -> np.ndarray | None:
        ours, theirs = np.argsort(one.prints, kind="stable"), np.argsort(other.prints, kind="stable")
        if not np.array_equal(one.prints[ours], other.prints[theirs]):
            return None
        pairs = theirs[np.argsort(ours)]
        if np.array_equal(_edges(one, pairs), _edges(other, np.arange(len(pairs)))):
            return pairs
        pieces, other_pieces = _tied_pieces(one), _tied_pieces(other)
        if not pieces or len(pieces) != len(other_pieces):
            return None
        if len(pieces[0][0]) == len(pairs):
            return self._by_trial(one, other)
        return self._by_pieces(pairs, pieces, other_pieces)

    def _by_trial(self, one: Shape, other: Shape) -> np.ndarray | None:
        _, firsts, counts = np.unique(one.prints, return_index=True, return_counts=True)
        vertex = int(firsts[counts.argmin()])
        marked = self._refined(one.singled_out(vertex))
        for candidate in np.flatnonzero(other.prints == one.prints[vertex]).tolist():
            if (pairs := self._pair_refined(marked, self._refined(other.singled_out(candidate)))) is not None:
                return pairs
        return None

    def _by_pieces(
        self, pairs: np.ndarray, ours: list[tuple[np.ndarray, Shape]], theirs: list[tuple[np.ndarray, Shape]]
    ) -> np.ndarray | None:
        """Equal pieces can stand in for each other, so no choice among them is ever taken back."""
        waiting = defaultdict[int, list[tuple[np.ndarray, Shape]]](list)
        for rows, piece in theirs:
            waiting[int(piece.prints.sum())].append((rows, piece))
        for rows, piece in ours:
            candidates = waiting[int(piece.prints.sum())]
            for place, (other_rows, other) in enumerate(candidates):
                if (within := self.pair(piece, other)) is not None:
                    pairs[rows] = other_rows[within]
                    del candidates[place]
                    break
            else:
                return None
        return pairs

    def _refined(self, shape: Shape) -> Shape:
        """With each fingerprint mixed with the children's and the parents', until that parts no more vertices."""
        prints, parent, child, kinds = shape
        distinct = 0
        while True:
            self._work += len(prints) + len(kinds) + _WORK_A_ROUND
            if self._work > _MOST_WORK:
                raise TimeoutError
            prints = with_neighbours(prints, parent, child, kinds)
            earlier, distinct = distinct, 1 + int(np.count_nonzero(np.diff(np.sort(prints))))
            if distinct in (earlier, len(prints)):
                return shape._replace(prints=prints)


def _tied_pieces(shape: Shape) -> list[tuple[np.ndarray, Shape]]:
    """The connected pieces of the vertices that have a look-alike, each with its rows.

    In a refined graph, the fingerprints already say which of the other vertices they are joined to.
    """
    _, kind_of, counts = np.unique(shape.prints, return_inverse=True, return_counts=True)
    is_tied = counts[kind_of] > 1
    edges = np.flatnonzero(is_tied[shape.parent] & is_tied[shape.child])
    links = _adjacency(len(is_tied), shape.parent[edges], shape.child[edges])
    count, piece_of = connected_components(links, directed=False)
    rows, sizes = np.argsort(piece_of, kind="stable"), np.bincount(piece_of)
    places = positions_in_runs(sizes)[np.argsort(rows)]
    owners = piece_of[shape.parent[edges]]
    edges = edges[np.argsort(owners, kind="stable")]
    row_offsets, edge_offsets = offsets_of(sizes), offsets_of(np.bincount(owners, minlength=count))
    pieces = []
    for piece in np.unique(piece_of[is_tied]).tolist():
        own, inner = rows[slice(*row_offsets[piece : piece + 2])], edges[slice(*edge_offsets[piece : piece + 2])]
        ends = places[shape.parent[inner]], places[shape.child[inner]]
        pieces.append((own, Shape(shape.prints[own], *ends, shape.kinds[inner])))
    return pieces


def _adjacency(size: int, parent: np.ndarray, child: np.ndarray) -> csr_array:
    return csr_array((np.ones(len(parent)), (parent.astype(np.int32), child.astype(np.int32))), (size, size))


def _edges(shape: Shape, numbers: np.ndarray) -> np.ndarray:
    """(e,) sorted fingerprints of the edges, with the vertices numbered so."""
    return np.sort(mix(mix(numbers[shape.parent] * len(numbers) + numbers[shape.child]) ^ shape.kinds))
