"""How the loops are compiled. Sums keep their order, so a result does not depend on the vector width."""

import threading
from collections.abc import Callable
from typing import Any

import numba
from numba.extending import intrinsic

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "nsz"}}
_njit: Any = numba.njit  # Its annotations leave out half of its options.
_intrinsic: Any = intrinsic  # Its annotations count the typing context as an argument.

inner = _njit(**_OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def entry(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that Python calls. Its machine code is kept on disk, where that is possible."""
    in_memory, lock = _njit(**_OPTIONS, nogil=True)(function), threading.Lock()

    def compile_for(types: tuple[Any, ...]) -> Any:
        try:
            cached = _njit(**_OPTIONS, nogil=True, cache=True)(function)
            try:
                cached.compile(types)
            except Exception:  # Numba unpickles its cache, so damage can raise anything.
                cached.recompile()  # It empties the cache.
                cached.compile(types)
        except (RuntimeError, OSError):  # There is no writable folder, or it is full.
            return in_memory
        return cached

    compiled: list[Any] = []

    def call(*arguments: Any) -> Any:
        # Each function is always called with the same types.
        with lock:
            if not compiled:
                compiled.append(compile_for(tuple(map(numba.typeof, arguments))))
        return compiled[0](*arguments)

    return call


@_intrinsic
def use_wide_vectors(_: Any) -> Any:
    """Called in a function, lets its loops use AVX-512 where the CPU has it. LLVM holds back by default."""

    def mark(_context: Any, builder: Any, *_: Any) -> None:
        # llvmlite's own `add` knows only the attributes without a value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')

    return numba.void(), mark
