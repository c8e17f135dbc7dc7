"""The contract of a context: blocks, each of which says whom a vertex reads, what they send, and when."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache, partial
from numbers import Real
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, get_args

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from ..._base.errors import InputError, check_choice, check_type, check_whole
from ..._inputs.labels import MOST_OFFSET
from ..._inputs.lattice import MOST_UNITS, Lattice, places_of
from ..._inputs.table import CHILDREN, PARENTS
from .._checks import check_shape, hashable
from .._map import Som

Time = Literal["live", "level", "levels", "sweep"]

_GROUPS = {"children": CHILDREN, "parents": PARENTS}


def place(som: Som, winner: Int[Array, ""], distances: Float[Array, " N"] | None) -> Float[Array, " m"]:
    """SOM-SD's message: where the winner lies."""
    return jnp.asarray(places_of(som.lattice))[winner]


@dataclass(frozen=True)
class Block:
    """Some columns of a vertex's input, made from the messages of its neighbours. docs/core.md has examples.

    Attributes:
        links: "children" or "parents"; or, to sum over edges of your own, a function from `Graphs` to two
            arrays of rows, the readers and whom they read.
        time: whose winners send. "live" is the same map's, bottom-up, and needs the links "children"; "level" is the
            level below; "levels" is each level below; "sweep" is the same map's previous sweep.
        send: `(som, winner, distances) -> (m,)`, one vertex's message; by default its winner's place.
            `distances`, (N,), is None unless the block is live.
        gather: "slots" sets the messages side by side; "sum" adds any number of them; a function
            `(messages, filled) -> (k,)` gets them by slot, (slots, m), with a mark on each filled slot.
        empty: the value of each column of an empty slot.
        steps: how far the links are followed, with a slot for each path.
        group: whether μ2, "children", or μ3, "parents", weights the columns; by default as the links say.
        into: "distances" adds what a live block gathers, (N,), to the units' distances, in place of columns.
        damped: whether a sweep reads the mean of the new columns and of those that the one before it read.
        width: m, where `send` reads the codebook's own context, so that m cannot be found by calling it.
        by_edge: whether there is a sum for each column of the edges' label, which weights each edge's message. A
            category is a column of 0 and 1. Where the training edges have no label, the block is left out.
    """

    links: Any = "children"
    time: Time = "live"
    _: KW_ONLY
    send: Callable[[Som, Array, Any], Array] = place
    gather: Any = "slots"
    empty: float = -1.0
    steps: int = 1
    group: str | None = None
    into: Literal["columns", "distances"] = "columns"
    damped: bool = False
    width: int | None = None
    by_edge: bool = False

    def __post_init__(self) -> None:
        for name, choices in ("links", _GROUPS), ("gather", ("slots", "sum")):
            if not callable(getattr(self, name)):
                check_choice(f"a block's {name}, unless a function,", getattr(self, name), choices)
        check_choice("a block's time", self.time, get_args(Time))
        check_choice("a block's into", self.into, ("columns", "distances"))
        check_type("a block's send", self.send, Callable, "a function (som, winner, distances)")
        for name in "send", "gather":
            object.__setattr__(self, name, hashable(getattr(self, name)))
        check_type("a block's empty", self.empty, Real, "a number")
        check_whole("a block's steps", self.steps, 1, 100)
        object.__setattr__(self, "group", self.group or ("children" if callable(self.links) else self.links))
        check_choice("a block's group", self.group, _GROUPS)
        is_live = self.time == "live"
        mistakes = {
            "a live block has the links and the group children": is_live and {self.links, self.group} != {"children"},
            "a live block reads by slot; to sum, give a function as its gather": is_live and self.gather == "sum",
            "only a live block goes into the distances": self.into == "distances" and not is_live,
            "links of your own have no slots, and need the gather sum": callable(self.links) and self.gather != "sum",
            "by_edge needs the gather sum, over children or parents": self.by_edge
            and (self.gather != "sum" or callable(self.links)),
            "a sum reads one step": self.gather == "sum" and self.steps > 1,
            "only the time sweep can be damped": self.damped and self.time != "sweep",
        }
        for mistake, is_made in mistakes.items():
            if is_made:
                raise InputError(mistake)


class Kind(NamedTuple):
    """A built-in context.

    Attributes:
        blocks: from the `Context` and the label's width p to its blocks.
        options: those of the `Context` that its blocks read, with their defaults.
        weights: from the `Context`, the groups' variances D_k and the share of the run that is done, the automatic μ.
        online: whether it trains best under the online rule, with a small last radius and a low rate.
        most_units: the largest default grid.
        most_offset: how many spreads from 0 the label's numbers may lie, before the automatic scale centres them.
    """

    blocks: Callable[[Any, int], tuple[Block, ...]]
    options: Mapping[str, float] = MappingProxyType({})
    weights: Callable[[Any, Any, Any], Any] | None = None
    online: bool = False
    most_units: int = MOST_UNITS
    most_offset: float = MOST_OFFSET


def message(block: Block | None, som: Som, winner: Int[Array, ""], distances: Float[Array, " N"]) -> Float[Array, " m"]:
    """What a vertex sends through a live block, or else its place, counted from an empty slot's value."""
    if block is None:
        return jnp.asarray(places_of(som.lattice) + 1)[winner]
    return jnp.asarray(block.send(som, winner, distances), jnp.float32) - block.empty


def group_of(block: Block) -> int:
    return _GROUPS[str(block.group)]


def sends_places(block: Block) -> bool:
    """Whether its columns are SOM-SD's, a place for each slot."""
    return (block.send, block.gather, block.empty, block.into) == (place, "slots", -1, "columns")


def reads_sequences(block: Block) -> bool:
    """The messages of several slots, side by side, would not be one number for each unit."""
    return block.into == "distances" and block.gather == "slots"


@lru_cache(maxsize=256)
def widths(block: Block, lattice: Lattice, slots: int, n_columns: int) -> tuple[int, int]:
    """Of the message from a map of this many columns, and of what a vertex gathers. It checks the user's parts."""
    if sends_places(block):
        return places_of(lattice).shape[1], slots * places_of(lattice).shape[1]
    floats = partial(jax.ShapeDtypeStruct, dtype=jnp.float32)
    som = Som(floats((lattice.n_units, n_columns)), floats((n_columns,)), lattice)  # type: ignore[arg-type]
    distances = floats((lattice.n_units,)) if block.time == "live" else None
    sent = jax.eval_shape(lambda *given: jnp.asarray(block.send(*given)), som, np.int32(0), distances)
    if sent.ndim != 1 or block.width not in (None, len(sent)):
        check_shape(f"the message of {name_of(block.send)}", sent, (block.width,), ", one vector")
    return len(sent), gathered_width(block, slots, len(sent))


def gathered_width(block: Block, slots: int, width: int) -> int:
    if not callable(block.gather):
        return width if block.gather == "sum" else slots * width
    by_slot = jax.ShapeDtypeStruct((slots, width), jnp.float32), jax.ShapeDtypeStruct((slots,), bool)
    gathered = jax.eval_shape(block.gather, *by_slot)
    check_shape(f"the result of {name_of(block.gather)}", gathered, (None,), ", one vector")
    return len(gathered)


def name_of(part: Any) -> str:
    """Of a function, or of an object's class; text is its own."""
    part = getattr(part, "func", part)
    return part if isinstance(part, str) else getattr(part, "__name__", type(part).__name__)
