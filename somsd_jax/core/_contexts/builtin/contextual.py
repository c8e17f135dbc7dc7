"""Contextual SOM-SD and its relatives: a vertex reads its neighbours' places, by slot."""

from typing import Any

from ..blocks import Block, Kind


def _ancestors(context: Any, _: int) -> tuple[Block, ...]:
    return Block("parents", "level", steps=context.depth), Block(steps=context.depth)


KINDS = {
    "parents": Kind(lambda *_: (Block("parents", "level"), Block())),
    "all-levels": Kind(lambda *_: (Block("children", "levels"), Block("parents", "levels"), Block())),
    "ancestors": Kind(_ancestors, {"depth": 2}),
    "single-map": Kind(lambda *_: (Block("parents", "sweep"), Block())),
}
