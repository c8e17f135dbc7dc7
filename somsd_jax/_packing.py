"""From `Graphs` to device tables. All shapes are static from here on."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ._graphs import Graphs

LABEL, CHILDREN, PARENTS = range(3)
"""The groups of columns, which μ1, μ2 and μ3 weight."""

LARGEST_LABEL = 1e15
"""Beyond this, sums of squared differences overflow float32."""

_CHUNK_SIZES = (1, 4, 16, 64, 256)
_STEP_COST = 8
"""What one step of the encoding scan costs, in searched vertices."""


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Packed:
    """Graphs as a pytree for the functions of `somsd_jax.core`. Make it with `pack`; its fields are private."""

    _features: jax.Array
    """(V, F) the columns of the input that do not change in training."""
    _links: jax.Array
    """(V, L) the vertices whose winners fill the other columns; V for an empty slot."""
    _bottom_up: jax.Array
    """(V,) all vertices, by height and then in input order."""
    _graph_index: jax.Array
    """(V,)"""
    _chunks: jax.Array
    """(S, C) vertices that can be searched together, each after those that it links to; padded with V."""
    _chunk_reach: jax.Array
    """(S,) an index into `_reaches`."""
    _reaches: tuple[int, ...] = field(metadata={"static": True})
    """Numbers of slots. A chunk's vertices have nothing beyond its reach, so the search stops there."""
    _groups: tuple[int, ...] = field(metadata={"static": True})
    """(K,) the group of each column."""
    n_graphs: int = field(metadata={"static": True})

    @property
    def n_vertices(self) -> int:
        return self._features.shape[0]

    @property
    def n_columns(self) -> int:
        """The width of an input, the papers' k."""
        return len(self._groups)


def pack(graphs: Graphs, slots: int | None = None) -> Packed:
    """Prepare acyclic graphs for the pure functions. This runs on the host, outside `jit`.

    Args:
        graphs: the data.
        slots: the child slots of the map, o; by default `graphs.n_slots`.
    """
    return pack_links(graphs, heights=graphs.heights, links=graphs.children(slots))


def pack_links(graphs: Graphs, links: np.ndarray, heights: np.ndarray) -> Packed:
    """Pack any table of live links, (V, L) with -1 for none, that lead to vertices of lower height."""
    for v in np.flatnonzero((np.abs(graphs.labels) > LARGEST_LABEL).any(axis=1)):
        raise graphs._error(
            f"the label {graphs.labels[v].tolist()} is beyond ±{LARGEST_LABEL:g}, where squared distances "
            "overflow float32; rescale the labels",
            vertex=v,
        )
    reaches, reach_index = np.unique(_reach(links), return_inverse=True)
    chunks, chunk_keys = _chunk(heights * len(reaches) + reach_index)
    return Packed(
        jnp.asarray(graphs.labels.astype(np.float32)),
        _indices(np.where(links < 0, graphs.n_vertices, links)),
        _indices(np.argsort(heights, kind="stable")),
        _indices(graphs.graph_index),
        _indices(chunks),
        _indices(chunk_keys % len(reaches)),
        tuple(reaches.tolist()),
        (LABEL,) * graphs.label_width + (CHILDREN,) * (2 * links.shape[1]),
        len(graphs),
    )


class Block(NamedTuple):
    group: int
    values: np.ndarray
    """(V, n)"""


def with_frozen(packed: Packed, blocks: list[Block]) -> Packed:
    """Add fixed columns, after the features and before the live links."""
    split = packed._features.shape[1]
    groups = tuple(block.group for block in blocks for _ in range(block.values.shape[1]))
    features = np.hstack([packed._features, *(block.values for block in blocks)], dtype=np.float32)
    return replace(
        packed, _features=jnp.asarray(features), _groups=packed._groups[:split] + groups + packed._groups[split:]
    )


def _indices(values: np.ndarray) -> jax.Array:
    return jnp.asarray(values.astype(np.int32))


def _reach(links: np.ndarray) -> np.ndarray:
    """The slots up to each vertex's last filled one, rounded up to a power of two to bound compilation.

    It depends on the vertex alone, so a graph is searched with the same arithmetic in any company.
    """
    slots = links.shape[1]
    used = np.max((links >= 0) * np.arange(1, slots + 1, dtype=np.int32), axis=1, initial=0)
    rounded = np.array([0, *(min(slots, 1 << (n - 1).bit_length()) for n in range(1, slots + 1))])
    return rounded[used]


def _chunk(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Deal the vertices into chunks of one key each, by rising key. Returns the chunks and their keys."""
    distinct, counts = np.unique(keys, return_counts=True)
    size = min(_CHUNK_SIZES, key=lambda size: np.sum(-(-counts // size)) * (size + _STEP_COST))
    chunks_per_key = -(-counts // size)
    padding = chunks_per_key * size - counts
    places = np.arange(len(keys)) + np.repeat(np.cumsum(padding) - padding, counts)
    chunks = np.full(chunks_per_key.sum() * size, len(keys))
    chunks[places] = np.argsort(keys, kind="stable")
    return chunks.reshape(-1, size), np.repeat(distinct, chunks_per_key)
