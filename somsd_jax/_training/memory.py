"""What a run will need, so that one which cannot fit stops before it starts."""

from pathlib import Path

import jax
import psutil

from .._data.graphs import Graphs
from .._inputs.slots import n_paths
from .._models.wiring import Wiring

# Bytes at a run's peak, fitted to the measurements in docs/benchmarks.md.
_A_VERTEX, _A_LINK, _A_FEATURE, _A_MAP_ENTRY = 150, 90, 24, 40

_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def estimate(wiring: Wiring, graphs: Graphs) -> tuple[int, int]:
    """The bytes that training takes beyond the graphs themselves: for the inputs, and for the maps."""
    columns, depth = wiring.n_columns(wiring.n_levels - 1), wiring.context.depth or 1
    live_slots = 0 if wiring.context._is_pooled else n_paths(wiring.slots, depth)
    # A one-hot block is stored as one number, and a live slot only where it is filled.
    features = columns - 2 * live_slots - sum(map(len, wiring.labelling.vocabularies))
    inputs = graphs.n_vertices * (_A_VERTEX + _A_FEATURE * features) + len(graphs.edges.child) * depth * _A_LINK
    finished = 4 * sum(map(wiring.n_columns, range(wiring.n_levels - 1)))
    return inputs, wiring.lattice.n_units * (_A_MAP_ENTRY * columns + finished)


def check_memory(wiring: Wiring, graphs: Graphs, runs: int = 1) -> None:
    inputs, maps = estimate(wiring, graphs)
    if (needed := runs * (inputs + maps)) <= (free := _free_bytes()):
        return
    lattice, columns = wiring.lattice, wiring.n_columns(wiring.n_levels - 1)
    depth = "lower --depth, " if (wiring.context.depth or 1) > 1 else ""
    if maps > inputs:
        cause = f"a map of {lattice.width}x{lattice.height} units and {columns:,} columns"
        remedy = f"{depth}use a smaller --grid, fewer --slots or fewer --max-categories"
    else:
        cause = f"the inputs of {graphs.n_vertices:,} vertices"
        remedy = f"train on a sample, {depth}use a narrower label or context, or --shard over several machines"
    crowd = f", in each of {runs} runs at a time; use fewer workers, or" if runs > 1 else ";"
    raise graphs._error(
        f"training needs about {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free. "
        f"Most is for {cause}{crowd} {remedy}"
    )


def _free_bytes() -> int:
    """The least of what the machine, any container and any accelerator allow."""
    room = [psutil.virtual_memory().available + psutil.swap_memory().free]
    limits = (Path(name).read_text().strip() for name in _CONTAINER_LIMITS if Path(name).is_file())
    room += [int(limit) - psutil.Process().memory_info().rss for limit in limits if limit.isdecimal()]
    device = jax.local_devices()[0].memory_stats() or {}
    return min([*room, device.get("bytes_limit", room[0])])
