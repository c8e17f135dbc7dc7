"""The columns that a vertex gathers from winners that no longer move, on the host or under `jit`."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse
from jax import lax
from jaxtyping import Array, Float

from ..._base.arrays import offsets_of
from ..._base.tracing import count_by, fenced, in_namespace, is_traced, namespace, sum_by, with_rows
from ..._data.topology import Edges
from ..._inputs.lattice import places_of
from ..._inputs.slots import cells_of
from ..._inputs.vertices import Product
from .._steps.som import Som, plain
from .blocks import Block, place
from .wiring import Wiring


class Neighbours(NamedTuple):
    """The E links of one block, and the F slots that they fill. A sum has no cells and no slots."""

    readers: Any
    senders: Any
    cells: Any = None
    """(E,) the filled slot of each link."""
    slots: Any = None
    """(F,) each one's place among all the V × slots."""
    shares: Any = None
    """(E, k) for k sums, the weight of each link in each."""

    @classmethod
    def by_slot(cls, edges: Edges, slots: int) -> "Neighbours":
        first, sizes = cells_of(edges)
        cells = np.repeat(np.arange(len(first)), sizes)
        return cls(edges.parent, edges.child, cells, edges.parent[first] * slots + edges.slot[first])


class Sent(NamedTuple):
    """A map and its winners, (V,)."""

    som: Som
    winners: Any


def frozen_columns(wiring: Wiring, neighbours: Sequence[Neighbours], level: int, sent: Sequence[Sent]) -> Any:
    """(V, n) for this level, from the levels below it or, for a single map, from its own last sweep."""
    columns = [run[:] for run in frozen_runs(wiring, neighbours, level, sent)]
    xp = namespace(columns)
    return xp.hstack([xp.zeros((len(sent[-1].winners), 0), np.float32), *columns])


def frozen_runs(wiring: Wiring, neighbours: Sequence[Neighbours], level: int, sent: Sequence[Sent]) -> list[Any]:
    """Those columns in runs. On the host a sum, which is wide, is a `Product`, and takes no memory until it is read."""
    return [
        run
        for block, links in zip(wiring.frozen, neighbours, strict=True)
        for source in wiring.sources_of(block, level)
        for run in _gather(block, links, wiring.paths_of(block), sent[source])
    ]


def _gather(block: Block, links: Neighbours, slots: int, sent: Sent) -> list[Any]:
    by_unit: Any = places_of(sent.som.lattice) if block.send is place else messages_of_units(block, plain(sent.som))
    by_unit, links, winners = in_namespace((by_unit, links, sent.winners))
    n_vertices, units = len(winners), winners[links.senders]
    if links.shares is not None:
        return [_weighted_sum(by_unit, links.readers, units, own, n_vertices) for own in links.shares.T]
    if block.gather == "sum":
        return [(_traced_sum if is_traced(units) else _host_sum)(by_unit, links.readers, units, n_vertices)]
    return [_by_slot(block, links, slots, by_unit[units], n_vertices)]


def _by_slot(block: Block, links: Neighbours, slots: int, by_link: Any, n_vertices: int) -> Any:
    xp, width = namespace(by_link), by_link.shape[1]
    sizes = fenced(count_by(links.cells, len(links.slots)))
    means = sum_by(links.cells, by_link, len(links.slots)) / sizes[:, None]
    messages = with_rows(xp.full((n_vertices * slots, width), block.empty, np.float32), links.slots, means)
    if block.gather == "slots":
        return messages.reshape(n_vertices, slots * width)
    filled = with_rows(xp.zeros(n_vertices * slots, bool), links.slots, True).reshape(n_vertices, slots)
    return xp.asarray(_gather_each(block, messages.reshape(*filled.shape, width), filled), np.float32)


@partial(jax.jit, static_argnames="block")
def messages_of_units(block: Block, som: Som) -> Float[Array, "N m"]:
    units = jnp.arange(som.lattice.n_units, dtype=jnp.int32)
    return jax.vmap(lambda unit: jnp.asarray(block.send(som, unit, None), jnp.float32))(units)


@partial(jax.jit, static_argnames="block")
def _gather_each(block: Block, messages: Array, filled: Array) -> Array:
    return jax.vmap(block.gather)(messages, filled)


def _host_sum(by_unit: np.ndarray, readers: np.ndarray, units: np.ndarray, n_vertices: int) -> Product:
    """It counts the units first and sums in their order, so that renumbering the vertices changes not even a bit."""
    counts = scipy.sparse.csr_array((np.ones(len(units), np.float32), (readers, units)), (n_vertices, len(by_unit)))
    counts.sum_duplicates()
    return Product(counts, by_unit)


def _traced_sum(by_unit: Array, readers: Array, units: Array, n_vertices: int) -> Array:
    """The terms of `_host_sum`, in its order."""
    readers, units = lax.sort((readers.astype(jnp.int32), units), num_keys=2)
    is_new = (jnp.diff(readers, prepend=-1) != 0) | (jnp.diff(units, prepend=-1) != 0)
    runs = jnp.cumsum(is_new) - 1
    counts = jnp.where(is_new, count_by(runs, len(runs))[runs], 0).astype(jnp.float32)
    return sum_by(readers, fenced(counts[:, None] * by_unit[units]), n_vertices)


def _weighted_sum(by_unit: Any, readers: Any, units: Any, shares: Any, n_vertices: int) -> Any:
    """In the order of the units and then of the shares, on the host and under `jit` alike."""
    if not is_traced(units):
        held = np.flatnonzero(shares)
        order = held[np.lexsort((shares[held], units[held], readers[held]))]
        ends = offsets_of(np.bincount(readers[held], minlength=n_vertices))
        weights = scipy.sparse.csr_array((shares[order], units[order], ends), (n_vertices, len(by_unit)))
        return Product(weights, by_unit)
    readers, units, shares = lax.sort((readers.astype(jnp.int32), units, shares), num_keys=3)
    return sum_by(readers, fenced(shares[:, None] * by_unit[units]), n_vertices)
