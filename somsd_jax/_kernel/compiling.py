"""How the loops are compiled. Sums keep their order, so a result does not depend on the vector width."""

import threading
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_features
from numba.extending import intrinsic

from .._base.errors import InputError

_njit: Any = partial(numba.njit, error_model="numpy", fastmath={"contract", "nsz"})
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))

HAS_WIDE_VECTORS = bool(get_host_cpu_features().get("avx512f"))

instruction: Any = intrinsic
"""For a function that emits LLVM's code. Callers leave out its first argument, Numba's typing context."""

inner = _njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""For a function that an `entry` calls."""

inlined = _njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, _nrt=False)
"""For a function that a `lean_entry` calls, and only that: the arrays that it returns are not counted."""


def lean_entry(function: Callable[..., Any]) -> Callable[..., Any]:
    """An `entry` that makes no array. Numba then counts no references, which would cost more than a short loop."""
    return entry(function, _nrt=False)


def entry(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """For a function that Python calls. Its machine code is kept on disk, where that is possible."""
    # Numba sees changes to the function's own file alone, but this name is part of the cache's key.
    function.__qualname__ += f"_{_SOURCES:08x}"
    in_memory, lock = _njit(**options, nogil=True)(function), threading.Lock()

    def compile_for(types: tuple[Any, ...]) -> Any:
        try:
            cached = _njit(**options, nogil=True, cache=True)(function)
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
        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            raise InputError("this step needs Numba's compiler, which NUMBA_DISABLE_JIT turns off; unset that variable")
        # Each function is always called with the same types.
        with lock:
            if not compiled:
                compiled.append(compile_for(tuple(map(numba.typeof, arguments))))
        return compiled[0](*arguments)

    return call


@instruction
def use_wide_vectors(_: Any) -> Any:
    """Called in a function, lets its loops use AVX-512 where the CPU has it. LLVM holds back by default."""

    def mark(_context: Any, builder: Any, *_: Any) -> None:
        # llvmlite's own `add` knows only the attributes without a value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')

    return numba.void(), mark
