"""The choice of model, and its sizes."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Real
from typing import Any, Literal

from ..._base.errors import InputError, check_choice, check_type, check_whole
from .blocks import Block, Kind
from .builtin import KINDS

MAX_LEVELS = 1000

_RANGES = {
    "levels": (1, MAX_LEVELS),
    "depth": (1, 100),
    "sweeps": (2, 1000),
    "anchors": (2, 32),
    "parent_slots": (0, 10_000),
}


@dataclass(frozen=True)
class Context:
    """What a vertex reads besides its label. docs/models.md says what each one reads.

    Attributes:
        name: "parents" (the paper's stack), "all-levels", "ancestors", "single-map", "pooled",
            "pooled-single-map", "recsom", "merge" or "tkm". With `blocks`, a name of your own.
        levels: the maps of a stack, 3 by default; "auto" is d + 1 for the longest path d.
        depth: for "ancestors", how many steps up and down a vertex reads; 2 by default.
        sweeps: for a single map, the cap on the sweeps of one encoding; 10 by default.
        anchors: for pooling, the bumps are sampled on anchors × anchors points; 10 by default.
        parent_slots: the paper's q; by default the largest in-degree in the training data, up to 1,024.
        memory: for "merge" and "tkm", the share of the past that each step keeps, from 0 to under 1.
        blocks: a context of your own, as a list of `core.Block`.
    """

    name: str = "parents"
    levels: int | Literal["auto"] | None = None
    depth: int | None = None
    sweeps: int | None = None
    anchors: int | None = None
    parent_slots: int | None = None
    _: KW_ONLY
    memory: float | None = None
    blocks: Sequence[Block] | None = None

    def __post_init__(self) -> None:
        if self.blocks is None:
            check_choice("the context", self.name, KINDS)
        else:
            self._check_blocks()
        options = kind_of(self).options
        for option in "depth", "anchors", "memory":
            self._settle(option, option in options, options.get(option))
        blocks = blocks_of(self, 1)
        times = {block.time for block in blocks}
        is_stack = bool(times & {"level", "levels"})
        if is_stack and "sweep" in times:
            raise InputError(f"the context {self.name} must read either earlier levels or earlier sweeps")
        if not is_stack and self.levels not in (None, 1):
            raise InputError(f"the context {self.name} has one level; got levels={self.levels}")
        self._settle("levels", True, 3 if is_stack else 1)
        self._settle("sweeps", "sweep" in times, 10)
        self._settle("parent_slots", has_parent_slots(blocks), None)

    def __repr__(self) -> str:
        shown = describe_context(self) | ({} if self.blocks is None else {"blocks": self.blocks})
        return f"Context({', '.join(f'{name}={value!r}' for name, value in shown.items())})"

    def _check_blocks(self) -> None:
        check_type("blocks", self.blocks, list | tuple, "a list of core.Block")
        object.__setattr__(self, "blocks", blocks := tuple(self.blocks or ()))
        for block in blocks:
            check_type("each block", block, Block, "a core.Block")
        if sum(block.time == "live" for block in blocks) > 1:
            raise InputError("a context has at most one live block; join their messages into one")
        check_type("the context's name", self.name, str, "text")
        object.__setattr__(self, "name", "custom" if self.name == "parents" else self.name)
        if self.name in KINDS or not re.fullmatch(r"\w[\w -]*", self.name):
            raise InputError(f"a context with blocks needs a plain name that no built-in one has; got {self.name!r}")

    def _settle(self, option: str, applies: bool, default: Any) -> None:
        value = getattr(self, option)
        if value is None:
            value = default if applies else None
        elif not applies:
            raise InputError(f"the context {self.name} has no option {option}")
        elif option == "memory":
            if not (isinstance(value, Real) and 0 <= float(value) < 1):
                raise InputError(f"memory must be a number from 0 to under 1; got {value!r}")
            value = float(value)
        elif (option, value) != ("levels", "auto"):
            check_whole(option, value, *_RANGES[option])
            value = int(value)
        object.__setattr__(self, option, value)


def kind_of(context: Context) -> Kind:
    return KINDS[context.name] if context.blocks is None else Kind(lambda *_: tuple(context.blocks or ()))


def blocks_of(context: Context, label_width: int) -> tuple[Block, ...]:
    return kind_of(context).blocks(context, label_width)


def has_parent_slots(blocks: Sequence[Block]) -> bool:
    return any(block.links == "parents" and block.gather != "sum" for block in blocks)


def describe_context(context: Context) -> dict[str, Any]:
    """JSON values, without any blocks. An unused `memory` is left out, so stored runs keep their digests."""
    values = {option.name: getattr(context, option.name) for option in fields(context) if option.name != "blocks"}
    return {name: value for name, value in values.items() if name != "memory" or value is not None}
