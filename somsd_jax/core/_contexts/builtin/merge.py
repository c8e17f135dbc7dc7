"""Strickert and Hammer's Merge SOM: a child sends its winner's label and context, blended.

C = (1 − b)·w_r + b·c_r, where b is the memory. On trees, c_r is the mean over the winner's slots.
"""

from dataclasses import dataclass
from typing import Any

import jax.numpy as jnp

from ..._steps.som import Som
from ..blocks import Block, Kind

_FIRST_RATIO, _LAST_RATIO = 0.01, 5
"""μ2/μ1 in the first epoch; and in the last, for each unit of 1 − b."""


@dataclass(frozen=True)
class Merge:
    memory: float
    label_width: int

    def __call__(self, som: Som, winner: Any, distances: Any) -> Any:
        label, *slots = som.codebook[winner].reshape(-1, self.label_width)
        return (1 - self.memory) * label + self.memory * sum(slots) / max(len(slots), 1)


def _blocks(context: Any, label_width: int) -> tuple[Block, ...]:
    return (Block(send=Merge(context.memory, label_width), empty=0, width=label_width),)


def _weights(context: Any, spreads: Any, progress: Any) -> Any:
    """A context is in the label's units. It means little until the labels are in order, so its weight rises.

    With too much weight, or memory, one unit's message elects that unit again whatever the label.
    """
    ratio = _FIRST_RATIO * (_LAST_RATIO * (1 - context.memory) / _FIRST_RATIO) ** progress
    return jnp.stack([1, ratio]) / (1 + ratio)


# An empty slot reads 0, which must lie among the labels.
KINDS = {"merge": Kind(_blocks, {"memory": 0.5}, _weights, most_offset=2)}
