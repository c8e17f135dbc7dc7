"""The pure functions behind `fit`. All but the preparing and padding of data work under `jit`, `vmap` and `lax.scan`.

`_som.py` and `_stack.py` state the two papers. Shapes: V vertices, N units, K input columns. docs/core.md has examples.
"""

from ._contexts.blocks import Block
from ._map import Som
from ._packed import Packed
from ._padding import pad_and_stack
from ._prepare import pack, prepare
from ._propagate import propagate
from ._som import batch_update, build_inputs, find_winners, online_update, squared_distances
from ._steps import EpochInfo, batch_epoch, column_weights, encode, init_som, online_epoch
from ._trainer import Trainer, encode_levels, train, trainer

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
    "encode_levels",
    "find_winners",
    "init_som",
    "online_epoch",
    "online_update",
    "pack",
    "pad_and_stack",
    "prepare",
    "propagate",
    "squared_distances",
    "train",
    "trainer",
]
