"""How the loops are compiled. Sums keep their order, so a result does not depend on the vector width."""

from typing import Any

import numba

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "nsz"}}

entry = numba.njit(**_OPTIONS | {"cache": True, "nogil": True})
"""For a function that Python calls."""
inner = numba.njit(**_OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True})
