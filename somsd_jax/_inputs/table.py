"""The distinct inputs of a data set, in the order of their search.

Sizes are rounded up, so other data reuses a compilation. Loops stop at the true size.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Float, Int

from .._base.arrays import gather_runs, offsets_of
from .._base.tracing import AnyArray, count_by, namespace
from .._data.topology import Edges
from .slots import cells_of
from .vertices import Vertices, features_of

LABEL, CHILDREN, PARENTS = range(3)
"""The groups of columns, which μ1, μ2 and μ3 weight."""

Backend = Literal["auto", "numba", "jax"]
Distance = Callable[[Float[Array, " K"], Float[Array, "N K"], Float[Array, " K"]], Float[Array, " N"]]
"""From an input, the codebook and the weights to a distance for each unit."""
_LEAST_SIZE = 2048
_LONG_CHAIN = 256


@dataclass(frozen=True)
class Layout:
    """The columns of an input: numbers, a one-hot block for each vocabulary, frozen context, then live context."""

    n_numbers: int
    vocabularies: tuple[int, ...]
    frozen: tuple[int, ...]
    """The group of each frozen column."""
    slots: int
    message_width: int
    """Of what a child sends to its slot."""
    live_width: int
    """The columns that the slots' messages become."""

    @property
    def label_width(self) -> int:
        return self.n_numbers + sum(self.vocabularies)

    @property
    def first_slot(self) -> int:
        return self.label_width + len(self.frozen)

    @property
    def n_columns(self) -> int:
        return self.first_slot + self.live_width

    @property
    def groups(self) -> np.ndarray:
        """(K,) the group of each column."""
        return np.array((LABEL,) * self.label_width + self.frozen + (CHILDREN,) * self.live_width, int)

    @property
    def feature_columns(self) -> np.ndarray:
        """(F,) the columns that are stored densely."""
        return np.r_[: self.n_numbers, self.label_width : self.first_slot]

    @property
    def one_hot(self) -> slice:
        return slice(self.n_numbers, self.label_width)


@dataclass(frozen=True)
class Search:
    """The parts that choose winners. None stands for SOM-SD's own, whose cost follows the edges."""

    live: Any = None
    """The `core.Block` that children send through, unless they send their places by slot."""
    distance: Distance | None = None
    backend: Backend = "auto"

    @property
    def is_dense(self) -> bool:
        """Whether every input is built whole, and compared with every unit."""
        return self.live is not None or self.distance is not None


class Links(NamedTuple):
    """The edges of R rows. Row r owns those from `offsets[r]` up to `offsets[r + 1]`."""

    offsets: Int[AnyArray, " R+1"]
    slots: Int[AnyArray, " E"]
    targets: Int[AnyArray, " E"]
    shares: Float[AnyArray, " E"]
    """1, or 1/n for each of the n edges that are folded into one slot."""


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Table:
    """D distinct inputs. They are sorted by height, so each follows those that it links to, and then by width."""

    features: Float[AnyArray, "D F"]
    categories: Int[AnyArray, "D c"]
    """The place of each 1 among the one-hot columns."""
    counts: Float[AnyArray, " D"]
    """The vertices that a row stands for, or their weight; 0 for padding."""
    links: Links
    owners: Int[AnyArray, " E"]
    """The row of each link."""
    ends: Int[AnyArray, " D"]
    """Where the rows of each row's height end."""
    n_rows: Int[AnyArray, ""]
    """The rows before the padding."""
    classes: Int[AnyArray, " D"]
    """For supervised training, each row's class, from 1, or 0 for none. Otherwise None."""
    emphasis: Float[AnyArray, " D"]
    """How hard each of a row's vertices pulls on the map; None for all alike. Errors and hits ignore it."""
    chunk_size: int = field(metadata={"static": True})
    """How many rows of one height XLA searches together."""
    layout: Layout = field(metadata={"static": True})
    search: Search = field(default=Search(), metadata={"static": True})

    @property
    def pulls(self) -> Float[AnyArray, " D"]:
        """Each row's weight in a batch update."""
        return self.counts if self.emphasis is None else self.counts * self.emphasis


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
    size = chunk_size_for(len(chosen), len(runs))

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
        None if vertices.emphasis is None else padded(vertices.emphasis[chosen], n_rows),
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


def chunk_size_for(n_rows: int, n_heights: int) -> int:
    """A chunk's distances should fit a CPU's cache, and fill an accelerator unless the runs of one height are short."""
    if n_heights > _LONG_CHAIN and n_rows < 4 * n_heights:
        return 2
    if jax.default_backend() == "cpu":
        return 128 if n_rows > 512 * n_heights else 64
    return 4096 if n_rows > 1024 * n_heights else 256


def grown(table: Table, n_rows: int, n_edges: int, chunk_size: int) -> Table:
    """On the host, with more padding. A chunk needs room after the last row, so its size must not grow."""
    offsets, *by_edge = table.links
    return replace(
        table,
        features=padded(table.features, n_rows),
        categories=padded(table.categories, n_rows),
        counts=padded(table.counts, n_rows),
        links=Links(padded(offsets, n_rows + 1, offsets[-1]), *(padded(array, n_edges) for array in by_edge)),
        owners=padded(table.owners, n_edges),
        ends=padded(table.ends, n_rows),
        classes=None if table.classes is None else padded(table.classes, n_rows),
        emphasis=None if table.emphasis is None else padded(table.emphasis, n_rows),
        chunk_size=chunk_size,
    )


def owners_of(links: Links) -> Int[AnyArray, " E"]:
    """The row of each link. Any padding goes to the last row."""
    xp = namespace(links.offsets)
    return xp.cumsum(count_by(links.offsets[1:-1], len(links.slots) + 1))[:-1]


def entries_to_add(table: Table, with_classes: bool) -> Int[AnyArray, "D c"]:
    """Each row's categories and then any class, as places among the one-hot columns and then the classes."""
    if not with_classes:
        return table.categories
    return namespace(table).hstack([table.categories, sum(table.layout.vocabularies) + table.classes[:, None]])
