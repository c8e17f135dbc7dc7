"""Steps of a run that the host takes over from XLA, which would compile each of them anew for every size of map.

Under a transformation such a step is a callback, so `core.train` gives the very bits of `fit`.
"""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar

import jax
import numpy as np

from .tracing import is_traced

T = TypeVar("T")


def hosted(step: Callable[..., Any], formula: Callable[..., T], *arrays: Any) -> T:
    """`step`, on NumPy's arrays, in place of its `formula` in JAX, which still gives the shapes and the derivative."""

    def on_host(*arrays: Any) -> Any:
        with np.errstate(all="ignore"):  # As in JAX, a formula may divide by 0 in a branch that it then drops.
            return step(*jax.tree.map(read_only, arrays))

    if not is_traced(arrays):
        return jax.device_put(on_host(*arrays))

    @jax.custom_jvp
    def called(*arrays: Any) -> Any:
        return jax.pure_callback(on_host, jax.eval_shape(formula, *arrays), *arrays, vmap_method="sequential")

    called.defjvp(lambda primals, tangents: (called(*primals), jax.jvp(formula, primals, tangents)[1]))
    return called(*arrays)


def hostable(formula: Callable[..., T]) -> Callable[..., T]:
    """`jax.jit` for a formula that serves both libraries. With `on_host=True` it runs in NumPy. Keywords are static."""
    compiled = jax.jit(formula, static_argnames=inspect.getfullargspec(formula).kwonlyargs)

    @wraps(formula)
    def run(*arrays: Any, on_host: bool, **static: Any) -> T:
        in_jax = partial(compiled, **static)
        return hosted(partial(formula, **static), in_jax, *arrays) if on_host else in_jax(*arrays)

    return run


def read_only(array: Any) -> np.ndarray:
    """Numba compiles anew for each layout and for writable arrays, so all come in one form."""
    view = np.require(np.asarray(array), requirements=["C", "A"]).view()
    view.flags.writeable = False
    return view


def placed(arrays: T) -> T:
    """Where they are read: on an accelerator, or on a CPU as they are."""
    if jax.default_backend() == "cpu":
        return arrays
    with jax.ensure_compile_time_eval():
        return jax.device_put(arrays)
