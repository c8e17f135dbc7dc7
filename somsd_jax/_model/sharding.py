"""Graphs spread over devices, each with the table of its own run of whole graphs."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh
from jaxtyping import ArrayLike, Int, PRNGKeyArray, PyTree

from .._base.devices import AXIS, SPLIT, WHOLE, cuts_between, mesh_of, own_part, spread_out
from .._base.errors import InputError
from .._base.team import ALONE, Team, processes, waiting_for_others
from .._data.graphs import Graphs
from .._inputs.packing import Inputs, retabulated
from .._inputs.table import Table, grown
from ..core import EpochInfo, Som
from ..core._internal import (
    Batch,
    Epoch,
    Info,
    Neighbourhood,
    Online,
    Rule,
    Spec,
    balance_of,
    resolve,
    tidy_after_means,
    update_from_table,
    winners_and_sums,
)
from ..indices import path_statistics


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
        self._tables = spread_out([grown(table, n_rows, n_edges, chunk_size) for table in tables], self._mesh)

    def winners(self, som: Som) -> np.ndarray:
        """(V,) for this process's vertices."""
        return self._by_vertex(_encode(jax.device_get(som), self._tables, self._mesh)[0])

    def batch_epoch(self, som: Som, radius: ArrayLike, neighbourhood: Neighbourhood) -> tuple[Som, EpochInfo]:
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
def _encode(som: Som, tables: Table, mesh: Mesh) -> PyTree:
    @jax.shard_map(mesh=mesh, in_specs=(WHOLE, SPLIT), out_specs=SPLIT, check_vma=False)
    def on_each(som: Som, tables: Table) -> PyTree:
        return jax.tree.map(lambda array: array[None], winners_and_sums(som, own_part(tables)))

    return on_each(som, tables)


@partial(jax.jit, static_argnames=("neighbourhood", "mesh"))
def _update(
    som: Som, tables: Table, found: PyTree, radius: ArrayLike, neighbourhood: Neighbourhood, mesh: Mesh
) -> tuple[Som, jax.Array]:
    @jax.shard_map(mesh=mesh, in_specs=(WHOLE, SPLIT, WHOLE), out_specs=WHOLE, check_vma=False)
    def on_each(som: Som, parts: tuple[Any, ...], radius: ArrayLike) -> tuple[Som, jax.Array]:
        table, winners, live_sums = own_part(parts)
        return update_from_table(som, table, winners, live_sums, radius, neighbourhood, AXIS)

    return on_each(som, (tables, *found), radius)


class ShardedBatch(Rule):
    """The batch rule over all the devices of a team. Each process has its own graphs, and gets the whole map."""

    def __init__(self, rule: Batch, spec: Spec, graphs: Graphs) -> None:
        self._rule, self._spec, self._graphs = rule, spec, graphs
        self._shards: Shards | None = None

    def epoch(self, key: PRNGKeyArray, som: Som, inputs: Inputs, t: Epoch, memory: PyTree) -> tuple[Som, Info, PyTree]:
        if self._shards is None or self._shards.inputs is not inputs:
            self._shards = Shards(inputs, processes())
        processes().gather(None)  # A process that has failed says so here, before the others wait for its sums.
        som, seen = self._shards.batch_epoch(som, t.radius[0], self._rule.neighbourhood)
        info = seen._asdict()
        if t.mu.target is not None:
            paths = path_statistics(self._spec.labelling.as_seen(self._graphs), seen.winners, 1, shard=True)
            info["balance"] = balance_of(paths.index(som.lattice.n_units), seen.label_error)
        return som, info, memory

    def tidy(self, som: Som, inputs: Inputs, winners: Int[np.ndarray, " V"], t: Epoch, flags: tuple[int, ...]) -> Som:
        return tidy_after_means(som, inputs, winners, t, flags, sharded_winners)

    def winners(self, som: Som, inputs: Inputs) -> Int[np.ndarray, " V"]:
        return sharded_winners(som, inputs)


def check_can_shard(rule: Batch | Online, is_supervised: bool) -> None:
    if not isinstance(rule, Batch):
        raise InputError("the online rule takes one vertex at a time, and cannot be sharded; use the batch rule")
    if rule.update is not None:
        raise InputError("an update of your own sees all the inputs at once, and cannot be sharded")
    if is_supervised:
        raise InputError("supervised training cannot be sharded")
