"""The pure functions behind `fit`. All but `pack` work under `jit`, `vmap` and `lax.scan`.

Shapes: V vertices, N units, K input columns. See docs/core.md for examples.
"""

from .._inputs.packing import Packed, pack
from ._steps.batch import batch_epoch, batch_update
from ._steps.encode import build_inputs, encode
from ._steps.online import online_epoch, online_update
from ._steps.som import EpochInfo, Som, column_weights, init_som
from ._steps.winners import find_winners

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
