"""What this process may use of its machine, under a container, a scheduler or a parent process."""

import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import jax

from .errors import InputError

_OWN_GROUPS, _ALL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}
"""By controller: none in cgroup v2, and "memory" in v1."""

_users_of_jax: set[int] = set()
"""The ids of the processes in which the package has started JAX. A forked one inherits its parent's."""


def n_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def note_use_of_jax() -> None:
    _users_of_jax.add(os.getpid())


def check_not_forked() -> None:
    """JAX's threads do not survive a fork, and a computation would wait for them for ever."""
    if _users_of_jax - {os.getpid()}:
        raise InputError(
            "this process was forked from one that had already used JAX, which cannot run here; start the workers "
            "with multiprocessing.get_context('spawn'), or use somsd.sweep, which runs seeds side by side"
        )
    note_use_of_jax()


def free_bytes() -> int:
    """The least of what the machine, any control group and any accelerator allow."""
    import psutil  # Only training needs it.

    room = [psutil.virtual_memory().available]
    # Windows raises where its performance counters are off, and Linux warns where /proc hides the swap's traffic.
    with suppress(OSError, RuntimeError), warnings.catch_warnings(action="ignore"):
        room[0] += psutil.swap_memory().free
    room += [limit - psutil.Process().memory_info().rss for limit in _group_limits()]
    device = jax.local_devices()[0].memory_stats() or {}
    return max(0, min([*room, device.get("bytes_limit", room[0])]))


def _group_limits() -> Iterator[int]:
    """Of this process's control group and of each one above it: Slurm limits the job, and runs a task inside it."""
    for line in _text(_OWN_GROUPS).splitlines():
        _, controllers, group = line.split(":", 2)
        for controller in _LIMIT_FILES.keys() & controllers.split(","):
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                if (limit := _text(_ALL_GROUPS / controller / folder / _LIMIT_FILES[controller])).isdecimal():
                    yield int(limit)


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""
