"""The distinct inputs of a data set, in the order of their search.

Sizes are rounded up, so other data reuses a compilation. Loops stop at the true size.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np

from .._base.arrays import gather_runs, offsets_of
from .._base.tracing import count_by, namespace
from .._data.topology import Edges
from .layout import Layout, Search
from .slots import cells_of
from .vertices import Vertices, features_of

_LEAST_SIZE = 2048
_LONG_CHAIN = 256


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
    """(D,) the vertices that a row stands for, or their weight; 0 for padding."""
    links: Links
    owners: Any
    """(E,) the row of each link."""
    ends: Any
    """(D,) where the rows of each row's height end."""
    n_rows: Any
    """The rows before the padding."""
    classes: Any
    """(D,) for supervised training, each row's class, from 1, or 0 for none. Otherwise None."""
    chunk_size: int = field(metadata={"static": True})
    """How many rows of one height XLA searches together."""
    layout: Layout = field(metadata={"static": True})
    search: Search = field(default=Search(), metadata={"static": True})


def as_links(edges: Edges, n_rows: int) -> Links:
    sizes = cells_of(edges)[1]
    shares = np.repeat((1 / sizes).astype(np.float32), sizes)
    return Links(
        edges.offsets(n_rows).astype(np.int32), edges.slot.astype(np.int32), edges.child.astype(np.int32), shares
    )


def tabulate(
    layout: Layout, search: Search, vertices: Vertices, links: Links, kinds: np.ndarray, heights: np.ndarray
) -> tuple[Table, np.ndarray]:
    """A table, on the host, with a row for each kind of vertex; and the row of each vertex."""
    _, first, kind_of = np.unique(kinds, return_index=True, return_inverse=True)
    counts = np.bincount(kind_of, vertices.masses)
    starts, ends = links.offsets[first], links.offsets[first + 1]
    used = np.where(ends > starts, np.append(0, links.slots + 1)[ends], 0)
    levels = heights[first]
    # Sums run in this order, so it follows the vertices, however the kinds are numbered.
    order = np.lexsort((first, used, levels))
    rows = np.empty(len(order), np.int32)
    rows[order] = np.arange(len(order))
    rows, chosen = rows[kind_of], first[order]
    runs = np.unique(levels, return_counts=True)[1]
    size = _chunk_size(runs)

    edges, owners = gather_runs(links.offsets, chosen)
    targets = rows[links.targets[edges]]
    # A chunk is read at its full size, so the last one needs room after it.
    n_rows, n_edges = rounded_up(len(chosen) + size), rounded_up(len(edges))
    table = Table(
        features_of(vertices, chosen, n_rows),
        padded(vertices.categories[chosen], n_rows),
        padded(counts[order].astype(np.float32), n_rows),
        Links(
            padded(offsets_of((ends - starts)[order]), n_rows + 1, len(edges)),
            *(padded(array, n_edges) for array in (links.slots[edges], targets, links.shares[edges])),
        ),
        padded(owners, n_edges),
        padded(np.repeat(np.cumsum(runs), runs), n_rows),
        np.int32(len(chosen)),
        None if vertices.classes is None else padded(vertices.classes[chosen], n_rows),
        size,
        layout,
        search,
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
    if len(runs) > _LONG_CHAIN and runs.sum() < 4 * len(runs):
        return 2
    if jax.default_backend() == "cpu":
        return 128 if runs.sum() > 512 * len(runs) else 64
    return 4096 if runs.sum() > 1024 * len(runs) else 256


def owners_of(links: Links) -> Any:
    """(E,) the row of each link, for links without padding."""
    xp = namespace(links.offsets)
    return xp.cumsum(count_by(links.offsets[1:-1], len(links.slots) + 1))[:-1]


def entries_to_add(table: Table, with_classes: bool) -> Any:
    """(D, c) each row's categories and then any class, as places among the one-hot columns and then the classes."""
    if not with_classes:
        return table.categories
    return namespace(table).hstack([table.categories, sum(table.layout.vocabularies) + table.classes[:, None]])
