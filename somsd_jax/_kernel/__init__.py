"""The CPU kernel: Numba loops for the steps of `core` that XLA runs or compiles slowly there, and for a read-out."""

import pkgutil
from collections.abc import Callable
from typing import Any

import jax

from .._base.tracing import is_traced


def loop(name: str) -> Callable[..., Any]:
    """`run` of the loop in the folder `name`. Numba is slow to import, so it waits until now."""
    return pkgutil.resolve_name(f"{__name__}.{name}.loop:run")


def call(name: str, results: Any, settings: tuple[Any, ...], *arrays: Any) -> Any:
    """Run `run(*settings, *arrays)` of a loop that has no derivative, under `jit`, `vmap` or `shard_map`."""

    def on_host(*arrays: Any) -> Any:
        return loop(name)(*settings, *arrays)

    if is_traced(arrays):
        return jax.pure_callback(on_host, results, *arrays, vmap_method="sequential")
    # Outside a transformation nothing need be compiled, and threads do not queue for XLA.
    return on_host(*arrays)
