"""The distinct inputs of a data set, in the order of their search.

Sizes are rounded up, so other data reuses a compilation. Loops stop at the true size.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np

from .._base.arrays import gather_runs, offsets_of
from .._data.topology import Edges
from .slots import cells_of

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
    """D distinct inputs. They are sorted by height, so each follows those that it links to, and then by width."""

    features: Any
    """(D, F)"""
    categories: Any
    """(D, c) the place of each 1 among the one-hot columns."""
    counts: Any
    """(D,) the vertices that a row stands for; 0 for padding."""
    links: Links
    owners: Any
    """(E,) the row of each link."""
    ends: Any
    """(D,) where the rows of each row's height end."""
    n_rows: Any
    """The rows before the padding."""
    chunk_size: int = field(metadata={"static": True})
    """How many rows of one height XLA searches together."""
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
    levels = np.zeros_like(used) if heights is None else heights[first]
    order = np.lexsort((used, levels))
    rows = np.empty(len(order), np.int32)
    rows[order] = np.arange(len(order))
    rows, chosen = rows[kind_of], first[order]
    runs = np.unique(levels, return_counts=True)[1]
    size = _chunk_size(runs)

    edges, owners = gather_runs(links.offsets, chosen)
    targets = links.targets[edges] if heights is None else rows[links.targets[edges]]
    # A chunk is read at its full size, so the last one needs room after it.
    n_rows, n_edges = rounded_up(len(chosen) + size), rounded_up(len(edges))
    table = Table(
        padded(features[chosen], n_rows),
        padded(categories[chosen], n_rows),
        padded(counts[order].astype(np.float32), n_rows),
        Links(
            padded(offsets_of((ends - starts)[order]), n_rows + 1, len(edges)),
            *(padded(array, n_edges) for array in (links.slots[edges], targets, links.shares[edges])),
        ),
        padded(owners, n_edges),
        padded(np.repeat(np.cumsum(runs), runs), n_rows),
        np.int32(len(chosen)),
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


def _chunk_size(runs: np.ndarray) -> int:
    """A chunk's distances should fit a CPU's cache, and fill an accelerator unless the runs of one height are short."""
    if jax.default_backend() == "cpu":
        return 64
    return 4096 if runs.sum() > 1024 * len(runs) else 256
