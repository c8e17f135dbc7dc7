"""The Temporal Kohonen Map of Chappell and Taylor: each unit integrates its own distances, with a leak.

d(t) = a·‖x − w‖² + (1 − a)·d(t − 1), where 1 − a is the memory. The factor a changes no winner, and is left out.
"""

from dataclasses import dataclass
from typing import Any

from ..._steps.som import Som
from ..blocks import Block, Kind


@dataclass(frozen=True)
class Leak:
    memory: float

    def __call__(self, som: Som, winner: Any, distances: Any) -> Any:
        return self.memory * distances


def _blocks(context: Any, _: int) -> tuple[Block, ...]:
    return (Block(send=Leak(context.memory), empty=0, into="distances"),)


KINDS = {"tkm": Kind(_blocks, {"memory": 0.4}, online=True)}
