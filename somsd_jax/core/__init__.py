"""The pure functions behind `fit`. All but `pack` work under `jit`, `vmap` and `lax.scan`.

Shapes: V vertices, N units, K input columns. See docs/core.md for examples.
"""

from .._packing import Packed, pack
from ._batch import batch_epoch, batch_update
from ._encode import build_inputs, encode
from ._online import online_epoch, online_update
from ._som import EpochInfo, Som, column_weights, init_som
from ._winners import find_winners

__all__ = [
    "EpochInfo",
    "Packed",
    "Som",
    "batch_epoch",
    "batch_update",
    "build_inputs",
    "column_weights",
    "encode",
    "find_winners",
    "init_som",
    "online_epoch",
    "online_update",
    "pack",
]
