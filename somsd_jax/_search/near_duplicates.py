"""All the pairs of graphs that a search would give a high score."""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from .._base.arrays import gather_runs, offsets_of
from .._base.progress import tracked
from .._data import fingerprints
from .._data.checks import error_in
from .copies import Copies
from .mapped import Mapped
from .space import Space

MOST_PAIRS = 1_000_000
_BLOCK = 128


class Pair(NamedTuple):
    """Two graphs that are much alike. `score`, `identical` and `equivalent` are as in a `Match`.

    Attributes:
        first, second: the user's ids, the earlier graph's first.
        positions: of the two among the indexed graphs.
    """

    first: Any
    second: Any
    score: float
    identical: bool
    equivalent: bool
    positions: tuple[int, int]


def find_pairs(data: Mapped, space: Space, vectors: csr_array, least: float) -> list[Pair]:
    """Best first. Among equals the larger graphs lead, as small ones agree by chance, and then the nearer numbers."""
    first, second, scores = _scored(data, space, vectors, least)
    equivalent = _kinds(data.equivalent, np.union1d(first, second))
    is_equivalent = equivalent[first] == equivalent[second]
    identical = _kinds(data.identical, np.union1d(first[is_equivalent], second[is_equivalent]))
    is_identical = is_equivalent & (identical[first] == identical[second])
    distances = np.zeros(len(first))
    for column in data.label_sums.T:
        distances += ((column[first] - column[second]) / (column.std() or 1)) ** 2
    sizes = np.diff(data.graphs.offsets)
    order = np.lexsort((second, first, distances, ~is_identical, -sizes[first] - sizes[second], -scores))
    ids = data.graphs.graph_ids
    columns = (column[order].tolist() for column in (first, second, scores, is_identical, is_equivalent))
    return [Pair(ids[a], ids[b], score, same, alike, (a, b)) for a, b, score, same, alike in zip(*columns, strict=True)]


def _scored(
    data: Mapped, space: Space, vectors: csr_array, least: float
) -> tuple[Int[np.ndarray, " n"], Int[np.ndarray, " n"], Float[np.ndarray, " n"]]:
    """The positions and the score of each pair. Graphs with the same hits are compared as one."""
    prints = fingerprints.of_counts(data.counts)
    _, firsts, groups, sizes = np.unique(prints, return_index=True, return_inverse=True, return_counts=True)
    distinct, found, count = vectors[firsts], [], 0
    for start in tracked(range(0, len(firsts), _BLOCK), "comparing", "block"):
        cosines = space.cosines(distinct[start:], distinct[start : start + _BLOCK].toarray().T)
        later, earlier = np.nonzero(np.tril(cosines >= least))
        found.append((start + earlier, start + later, cosines[later, earlier]))
        a, b = sizes[start + earlier], sizes[start + later]
        count += np.sum(np.where(earlier == later, a * (a - 1) // 2, a * b))
        if count > MOST_PAIRS:
            cause = f"more than the limit of {MOST_PAIRS:,} pairs have a score of {least:g} or more"
            raise error_in(data.graphs, f"{cause}; ask for a higher one, or train a larger map")
    one, other, scores = map(np.concatenate, zip(*found, strict=True))
    members, offsets = np.argsort(groups, kind="stable"), offsets_of(sizes)
    left, of_left = gather_runs(offsets, one)
    right, of_right = gather_runs(offsets, other[of_left])
    left, is_once = left[of_right], left[of_right] < right
    first, second = np.sort([members[left[is_once]], members[right[is_once]]], axis=0)
    return first, second, np.minimum(scores[of_left][of_right][is_once], 1)


def _kinds(copies: Copies, positions: Int[np.ndarray, " n"]) -> Int[np.ndarray, " G"]:
    """For the graphs at these positions, that of the first copy among them; for the others, their own."""
    kinds, firsts = np.arange(len(copies.wholes)), dict[int, list[int]]()
    for position in positions.tolist():
        earlier = firsts.setdefault(int(copies.wholes[position]), [])
        kinds[position] = next(copies.of_graph(copies, position, np.array(earlier, int)), position)
        if kinds[position] == position:
            earlier.append(position)
    return kinds
