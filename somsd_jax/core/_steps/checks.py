"""What the core checks at its doors. Shapes are known under `jit` too; values only outside it."""

from typing import Any

import numpy as np

from ..._base.errors import InputError
from ..._base.tracing import is_traced


def check_shape(name: str, value: Any, shape: tuple[Any, ...], meaning: str = "") -> None:
    """`shape` is as in `chex.assert_shape`: None stands for any size, and `...` for any axes."""
    import chex  # Slow to import, and mapping with a stored model passes no door.

    try:
        chex.assert_shape(value if hasattr(value, "shape") else np.empty(np.shape(value)), shape)
    except AssertionError:
        expected = str(shape).replace("None", "any").replace("Ellipsis", "...")
        raise InputError(f"{name} must have the shape {expected}{meaning}; got {np.shape(value)}") from None


def check_indices(name: str, values: Any, count: int, least: int = 0) -> None:
    if is_traced(values):
        return
    found = np.asarray(values)
    if found.size and found.dtype.kind not in "iu":
        raise InputError(f"{name} must be whole numbers; got {found.dtype}")
    for value in found[(found < least) | (found >= count)].ravel():
        raise InputError(f"{name} must be from 0 to {count - 1}; got {value}")
