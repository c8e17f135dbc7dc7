"""The distinct inputs of a data set, in the order of their search.

Sizes are rounded up, so other data reuses a compilation. Loops stop at the true size.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np

from ._arrays import gather_runs, offsets_of, positions_in_runs
from ._slots import cells_of
from ._topology import Edges

LABEL, CHILDREN, PARENTS = range(3)
"""The groups of columns, which μ1, μ2 and μ3 weight."""

_LEAST_SIZE = 2048


@dataclass(frozen=True)
class Layout:
    """The columns of an input: numbers, a one-hot block for each vocabulary, frozen context, then live slots."""

    n_numbers: int
    vocabularies: tuple[int, ...]
    frozen: tuple[int, ...]
    """The group of each frozen column."""
    slots: int

    @property
    def label_width(self) -> int:
        return self.n_numbers + sum(self.vocabularies)

    @property
    def first_slot(self) -> int:
        return self.label_width + len(self.frozen)

    @property
    def n_columns(self) -> int:
        return self.first_slot + 2 * self.slots

    @property
    def groups(self) -> np.ndarray:
        """(K,) the group of each column."""
        return np.array((LABEL,) * self.label_width + self.frozen + (CHILDREN,) * (2 * self.slots), int)

    @property
    def feature_columns(self) -> np.ndarray:
        """(F,) the columns that are stored densely."""
        return np.r_[: self.n_numbers, self.label_width : self.first_slot]

    @property
    def one_hot(self) -> slice:
        return slice(self.n_numbers, self.label_width)

    @property
    def reaches(self) -> list[int]:
        """0, 2, 4, 8, … The search of an input stops at the first that holds its last filled slot."""
        return [0, *(2 << k for k in range(max(self.slots - 1, 1).bit_length() if self.slots else 0))]


class Links(NamedTuple):
    """The edges of R rows. Row r owns those from `offsets[r]` up to `offsets[r + 1]`."""

    offsets: Any
    slots: Any
    targets: Any
    shares: Any
    """1, or 1/n for each of the n edges that are folded into one slot."""


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Table:
    """D distinct inputs. A chunk is a run of rows that are searched together, after those that they link to."""

    features: Any
    """(D, F)"""
    categories: Any
    """(D, c) the place of each 1 among the one-hot columns."""
    counts: Any
    """(D,) the vertices that a row stands for; 0 for padding."""
    links: Links
    owners: Any
    """(E,) the row of each link."""
    chunk_offsets: Any
    """(S + 1,)"""
    chunk_reaches: Any
    """(S,) indices into `layout.reaches`."""
    n_chunks: Any
    chunk_size: int = field(metadata={"static": True})
    layout: Layout = field(metadata={"static": True})


def as_links(edges: Edges, n_rows: int) -> Links:
    sizes = cells_of(edges)[1]
    shares = np.repeat((1 / sizes).astype(np.float32), sizes)
    return Links(
        edges.offsets(n_rows).astype(np.int32), edges.slot.astype(np.int32), edges.child.astype(np.int32), shares
    )


def tabulate(
    layout: Layout,
    features: np.ndarray,
    categories: np.ndarray,
    links: Links,
    kinds: np.ndarray,
    heights: np.ndarray | None,
) -> tuple[Table, np.ndarray]:
    """A table, on the host, with a row for each kind of vertex; and the row of each vertex.

    With `heights`, links lead to vertices, and will lead to their rows. Without, their targets stay as they are.
    """
    _, first, kind_of, counts = np.unique(kinds, return_index=True, return_inverse=True, return_counts=True)
    starts, ends = links.offsets[first], links.offsets[first + 1]
    used = np.where(ends > starts, np.append(0, links.slots + 1)[ends], 0)
    keys = np.searchsorted(layout.reaches, used) + (0 if heights is None else heights[first] * len(layout.reaches))
    order = np.argsort(keys, kind="stable")
    rows = np.empty(len(order), np.int32)
    rows[order] = np.arange(len(order))
    rows, chosen = rows[kind_of], first[order]
    size, chunk_starts = _chunks(np.unique(keys, return_counts=True)[1])

    edges, owners = gather_runs(links.offsets, chosen)
    targets = links.targets[edges] if heights is None else rows[links.targets[edges]]
    # A chunk is read at its full size, so the last one needs room after it.
    n_rows, n_edges, n_chunks = map(rounded_up, (len(chosen) + size, len(edges), len(chunk_starts)))
    table = Table(
        padded(features[chosen], n_rows),
        padded(categories[chosen], n_rows),
        padded(counts[order].astype(np.float32), n_rows),
        Links(
            padded(offsets_of((ends - starts)[order]), n_rows + 1, len(edges)),
            *(padded(array, n_edges) for array in (links.slots[edges], targets, links.shares[edges])),
        ),
        padded(owners, n_edges),
        padded(chunk_starts, n_chunks + 1, len(chosen)),
        padded(keys[order[chunk_starts]] % len(layout.reaches), n_chunks),
        np.int32(len(chunk_starts)),
        size,
        layout,
    )
    return table, rows


def rounded_up(size: int) -> int:
    """The next power of two; for large sizes, where memory counts, the next quarter of one."""
    step = 1 << max((size - 1).bit_length() - (0 if size < 1 << 16 else 3), 0)
    return max(_LEAST_SIZE, -(-size // step) * step)


def padded(array: np.ndarray, size: int, value: int = 0) -> np.ndarray:
    filled = np.full((size, *array.shape[1:]), value, np.float32 if array.dtype.kind == "f" else np.int32)
    filled[: len(array)] = array
    return filled


def _chunks(runs: np.ndarray) -> tuple[int, np.ndarray]:
    """The cheapest size for chunks that cut runs of these lengths, and where each chunk starts."""
    # A step of the loop costs as much as searching this many rows.
    sizes, step_cost = ((16, 256), 8) if jax.default_backend() == "cpu" else ((256, 4096), 2048)
    size = min(sizes, key=lambda size: np.sum(-(-runs // size)) * (size + step_cost))
    per_run = -(-runs // size)
    return size, np.repeat(offsets_of(runs)[:-1], per_run) + size * positions_in_runs(per_run)
