"""Inputs spread over devices, each with the table of its own run of whole graphs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from .. import core
from .._base.team import ALONE, Team, waiting_for_others
from .._inputs.table import Links, Table, padded, tabulate
from ..core._steps.batch import update_from_table
from ..core._steps.encode import encode_table
from ..core._steps.neighbourhood import Neighbourhood

AXIS = "graphs"
SPLIT, WHOLE = PartitionSpec(AXIS), PartitionSpec()


def mesh_of(team: Team) -> Mesh:
    """The devices of all the team's processes."""
    return Mesh(np.array(jax.devices() if team.size > 1 else jax.local_devices()), (AXIS,))


def cuts_between(graph_index: np.ndarray, n_parts: int) -> np.ndarray:
    """(n_parts + 1,) where to cut items that are sorted by graph into about equal runs of whole graphs."""
    even = np.arange(n_parts) * len(graph_index) // n_parts
    return np.append(np.searchsorted(graph_index, np.append(graph_index, 0)[even]), len(graph_index))


def spread_out(parts: Sequence[Any], mesh: Mesh) -> Any:
    """A pytree for each of this process's devices, as one whose arrays have a first axis over the mesh."""

    def stack(*arrays: np.ndarray) -> jax.Array:
        placed = [jax.device_put(np.asarray(a)[None], d) for a, d in zip(arrays, mesh.local_devices, strict=True)]
        shape = mesh.size, *np.shape(arrays[0])
        return jax.make_array_from_single_device_arrays(shape, NamedSharding(mesh, SPLIT), placed)

    return jax.tree.map(stack, *parts)


def own_part(stacked: Any) -> Any:
    """Inside `shard_map`, this device's pytree."""
    return jax.tree.map(lambda array: array[0], stacked)


class Shards:
    """Packed graphs over the team's devices. Encoding exchanges nothing, and so needs no team."""

    def __init__(self, packed: core.Packed, team: Team = ALONE) -> None:
        self._mesh = mesh_of(team)
        packed = jax.device_get(packed)
        cuts = cuts_between(np.asarray(packed._graph_index), len(self._mesh.local_devices))
        tables, self._rows = zip(*(_part(packed, start, end) for start, end in pairwise(cuts)), strict=True)
        # All devices run one program. A chunk needs room after the last row, so none grows.
        chunk_size = int(team.least(min(table.chunk_size for table in tables)))
        n_rows, n_edges = team.most(np.max([(len(table.counts), len(table.owners)) for table in tables], axis=0))
        self._tables = spread_out([_grown(table, n_rows, n_edges, chunk_size) for table in tables], self._mesh)

    def winners(self, som: core.Som) -> np.ndarray:
        """(V,) for this process's vertices."""
        return self._by_vertex(_encode(jax.device_get(som), self._tables, self._mesh))

    def batch_epoch(self, som: core.Som, radius: Any, neighbourhood: Neighbourhood) -> tuple[core.Som, core.EpochInfo]:
        """`core.batch_epoch` over all the graphs. Every process gets the whole map, and its own winners."""
        som = jax.device_get(som)
        winners = jax.block_until_ready(_encode(som, self._tables, self._mesh))
        with waiting_for_others():
            moved, error = jax.device_get(_update(som, self._tables, winners, radius, neighbourhood, self._mesh))
        return jax.device_put((moved, core.EpochInfo(self._by_vertex(winners), error)))  # type: ignore[arg-type]

    def _by_vertex(self, winners: jax.Array) -> np.ndarray:
        own = {shard.device: np.asarray(shard.data)[0] for shard in winners.addressable_shards}
        return np.concatenate([own[d][rows] for d, rows in zip(self._mesh.local_devices, self._rows, strict=True)])


@partial(jax.jit, static_argnames="mesh")
def _encode(som: core.Som, tables: Table, mesh: Mesh) -> jax.Array:
    @jax.shard_map(mesh=mesh, in_specs=(WHOLE, SPLIT), out_specs=SPLIT, check_vma=False)
    def on_each(som: core.Som, tables: Table) -> jax.Array:
        return encode_table(som, own_part(tables))[None]

    return on_each(som, tables)


@partial(jax.jit, static_argnames=("neighbourhood", "mesh"))
def _update(
    som: core.Som, tables: Table, winners: jax.Array, radius: Any, neighbourhood: Neighbourhood, mesh: Mesh
) -> tuple[core.Som, jax.Array]:
    @jax.shard_map(mesh=mesh, in_specs=(WHOLE, SPLIT, WHOLE), out_specs=WHOLE, check_vma=False)
    def on_each(som: core.Som, parts: tuple[Table, jax.Array], radius: jax.Array) -> tuple[core.Som, jax.Array]:
        return update_from_table(som, *own_part(parts), radius, neighbourhood, AXIS)

    return on_each(som, (tables, winners), radius)


def _part(packed: core.Packed, start: int, end: int) -> tuple[Table, np.ndarray]:
    """The table of the vertices from `start` up to `end`, and their rows in it."""
    table, rows, (offsets, slots, targets, shares) = packed._table, np.asarray(packed._rows[start:end]), packed._links
    own = slice(offsets[start], offsets[end])
    links = Links(offsets[start : end + 1] - own.start, slots[own], targets[own] - start, shares[own])
    return tabulate(table.layout, table.features[rows], table.categories[rows], links, rows, table.ends[rows])


def _grown(table: Table, n_rows: int, n_edges: int, chunk_size: int) -> Table:
    offsets, *by_edge = table.links
    return replace(
        table,
        features=padded(table.features, n_rows),
        categories=padded(table.categories, n_rows),
        counts=padded(table.counts, n_rows),
        ends=padded(table.ends, n_rows),
        links=Links(padded(offsets, n_rows + 1, offsets[-1]), *(padded(array, n_edges) for array in by_edge)),
        owners=padded(table.owners, n_edges),
        chunk_size=chunk_size,
    )
