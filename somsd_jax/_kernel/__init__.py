"""The CPU kernel: Numba loops for the two steps of `core` that XLA runs slowly there, and for a read-out."""

import pkgutil
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from .._base.tracing import is_traced


def call(name: str, results: Any, settings: tuple[Any, ...], *arrays: Any) -> Any:
    """Run `run(*settings, *arrays)` of the loop in the folder `name`, under `jit`, `vmap` or `shard_map`."""

    def on_host(*arrays: Any) -> Any:
        # Numba is slow to import, so it waits until now.
        run: Callable[..., Any] = pkgutil.resolve_name(f"{__name__}.{name}.loop:run")
        return run(*settings, *jax.tree.map(_read_only, arrays))

    if is_traced(arrays):
        return jax.pure_callback(on_host, results, *arrays, vmap_method="sequential")
    # Outside a transformation nothing need be compiled, and threads do not queue for XLA.
    return jax.device_put(on_host(*arrays))


def _read_only(array: Any) -> np.ndarray:
    """Numba compiles anew for each layout and for writable arrays, so all come in one form."""
    view = np.require(array, requirements=["C", "A"]).view()
    view.flags.writeable = False
    return view
