"""Arrays spread over the devices of a team."""

from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from .team import Team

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
