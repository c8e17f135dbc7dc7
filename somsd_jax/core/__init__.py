"""The pure functions behind `fit`. All but `prepare` and `pack` work under `jit`, `vmap` and `lax.scan`.

Shapes: V vertices, N units, K input columns. See docs/core.md for examples.
"""

from ._contexts.blocks import Block
from ._run.data import prepare
from ._run.trainer import Trainer, train, trainer
from ._steps.batch import batch_epoch, batch_update
from ._steps.encode import build_inputs, encode
from ._steps.online import online_epoch, online_update
from ._steps.packed import Packed, pack
from ._steps.som import EpochInfo, Som, column_weights, init_som
from ._steps.winners import find_winners, squared_distances

__all__ = [
    "Block",
    "EpochInfo",
    "Packed",
    "Som",
    "Trainer",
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
    "prepare",
    "squared_distances",
    "train",
    "trainer",
]
