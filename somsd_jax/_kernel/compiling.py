"""How the loops are compiled. Sums keep their order, so a result does not depend on the vector width."""

from typing import Any

import numba
from numba.extending import intrinsic

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "nsz"}}
_njit: Any = numba.njit  # Its annotations leave out half of its options.
_intrinsic: Any = intrinsic  # Its annotations count the typing context as an argument.

entry = _njit(**_OPTIONS, cache=True, nogil=True)
"""For a function that Python calls."""
inner = _njit(**_OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@_intrinsic
def use_wide_vectors(_: Any) -> Any:
    """Called in a function, lets its loops use AVX-512 where the CPU has it. LLVM holds back by default."""

    def mark(_context: Any, builder: Any, *_: Any) -> None:
        # llvmlite's own `add` knows only the attributes without a value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')

    return numba.void(), mark
