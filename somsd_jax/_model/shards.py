"""Inputs spread over devices, each with the table of its own run of whole graphs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from .._base.team import ALONE, Team, waiting_for_others
from .._inputs.packing import Inputs, retabulated
from .._inputs.table import Links, Table, padded
from ..core import EpochInfo, Som
from ..core._internal import Neighbourhood, resolve, update_from_table, winners_and_sums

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

    def __init__(self, inputs: Inputs, team: Team = ALONE) -> None:
        self._mesh = mesh_of(team)
        self.inputs, inputs = inputs, jax.device_get(inputs)
        cuts = pairwise(cuts_between(inputs.graph_index, len(self._mesh.local_devices)))
        tables, self._rows = zip(*(retabulated(inputs, inputs.rows[a:b], a) for a, b in cuts), strict=True)
        # The back end is chosen now, as a compiled program would not see the environment change.
        search = replace(inputs.table.search, backend=resolve(inputs.table.search.backend))
        tables = tuple(replace(table, search=search) for table in tables)
        # All devices run one program. A chunk needs room after the last row, so none grows.
        chunk_size = int(team.least(min(table.chunk_size for table in tables)))
        n_rows, n_edges = team.most(np.max([(len(table.counts), len(table.owners)) for table in tables], axis=0))
        self._tables = spread_out([_grown(table, n_rows, n_edges, chunk_size) for table in tables], self._mesh)

    def winners(self, som: Som) -> np.ndarray:
        """(V,) for this process's vertices."""
        return self._by_vertex(_encode(jax.device_get(som), self._tables, self._mesh)[0])

    def batch_epoch(self, som: Som, radius: Any, neighbourhood: Neighbourhood) -> tuple[Som, EpochInfo]:
        """`core.batch_epoch` over all the graphs. Every process gets the whole map, and its own winners."""
        som = jax.device_get(som)
        found = jax.block_until_ready(_encode(som, self._tables, self._mesh))
        with waiting_for_others():
            moved, error = jax.device_get(_update(som, self._tables, found, radius, neighbourhood, self._mesh))
        return jax.device_put(moved), EpochInfo(self._by_vertex(found[0]), error)  # type: ignore[arg-type]

    def _by_vertex(self, winners: jax.Array) -> np.ndarray:
        own = {shard.device: np.asarray(shard.data)[0] for shard in winners.addressable_shards}
        return np.concatenate([own[d][rows] for d, rows in zip(self._mesh.local_devices, self._rows, strict=True)])


def sharded_winners(som: Som, inputs: Inputs) -> np.ndarray:
    return Shards(inputs).winners(som)


@partial(jax.jit, static_argnames="mesh")
def _encode(som: Som, tables: Table, mesh: Mesh) -> Any:
    @jax.shard_map(mesh=mesh, in_specs=(WHOLE, SPLIT), out_specs=SPLIT, check_vma=False)
    def on_each(som: Som, tables: Table) -> Any:
        return jax.tree.map(lambda array: array[None], winners_and_sums(som, own_part(tables)))

    return on_each(som, tables)


@partial(jax.jit, static_argnames=("neighbourhood", "mesh"))
def _update(
    som: Som, tables: Table, found: Any, radius: Any, neighbourhood: Neighbourhood, mesh: Mesh
) -> tuple[Som, jax.Array]:
    @jax.shard_map(mesh=mesh, in_specs=(WHOLE, SPLIT, WHOLE), out_specs=WHOLE, check_vma=False)
    def on_each(som: Som, parts: tuple[Any, ...], radius: jax.Array) -> tuple[Som, jax.Array]:
        table, winners, live_sums = own_part(parts)
        return update_from_table(som, table, winners, live_sums, radius, neighbourhood, AXIS)

    return on_each(som, (tables, *found), radius)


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
