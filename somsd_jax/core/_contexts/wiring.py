"""All that fixes the columns of a model's inputs, on every level.

Every model is the core's one kind of input: fixed features, then live context from vertices further down.
Whatever comes from a finished map, or from a finished sweep of a single map, is a fixed feature.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, get_args

from ..._base.errors import InputError, check_choice, check_type
from ..._inputs.edge_labelling import EdgeLabelling
from ..._inputs.labelling import Labelling
from ..._inputs.lattice import Lattice, places_of
from ..._inputs.layout import PARENTS, Backend, Distance, Layout, Search
from ..._inputs.slots import n_paths
from .blocks import Block, gathered_width, group_of, sends_places, widths
from .context import Context, blocks_of, describe_context


@dataclass(frozen=True)
class Schema:
    """What a model reads, as far as the training data decides it. Plain SOM-SD is a stack of one level."""

    context: Context
    labelling: Labelling
    slots: int
    directed: bool = True
    strict: bool = False
    edge_labelling: EdgeLabelling | None = None
    sorts_children: bool = False
    """Whether its slots were trained on children that had no order of their own."""

    @property
    def label_width(self) -> int:
        return len(self.labelling.columns)

    @property
    def n_levels(self) -> int:
        assert isinstance(self.context.levels, int)
        return self.context.levels

    @property
    def is_plain(self) -> bool:
        return self.context.name == "parents" and self.n_levels == 1

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """An undirected edge is stored both ways, so a sum over the parents would repeat that over the children."""
        blocks = (b for b in blocks_of(self.context, self.label_width) if self.edge_labelling or not b.by_edge)
        return tuple(block for block in blocks if self.directed or block.links != "parents")

    @property
    def live(self) -> Block | None:
        return next((block for block in self.blocks if block.time == "live"), None)

    @property
    def frozen(self) -> tuple[Block, ...]:
        """The other blocks, if any level reads them."""
        is_read = self.n_levels > 1 or self.context.sweeps
        return tuple(block for block in self.blocks if block.time != "live" and is_read)

    @property
    def n_weights(self) -> int:
        """The length of μ at the top level."""
        return 3 if any(group_of(block) == PARENTS for block in self.frozen) else 2

    def slots_of(self, block: Block) -> int:
        """For one step of its links."""
        return (self.context.parent_slots or 0) if block.links == "parents" else self.slots

    def paths_of(self, block: Block | None) -> int:
        return 0 if block is None else n_paths(self.slots_of(block), block.steps)

    def sources_of(self, block: Block, level: int) -> range:
        """The levels whose winners send to this level through a frozen block."""
        first = {"sweep": level, "level": max(level - 1, 0), "levels": 0}[block.time]
        return range(first, level + (block.time == "sweep"))

    def on(self, lattice: Lattice, distance: Distance | None = None, backend: Backend = "auto") -> "Wiring":
        check_type("distance", distance, Callable | None, "a function (x, codebook, weights)")
        check_choice("the back end", backend, get_args(Backend))
        own = {part.name: getattr(self, part.name) for part in fields(Schema)}
        return Wiring(**own, lattice=lattice, distance=distance, backend=backend)


@dataclass(frozen=True, kw_only=True)
class Wiring(Schema):
    """A schema on a lattice, with the parts that choose its winners."""

    lattice: Lattice
    distance: Distance | None = None
    backend: Backend = "auto"

    def describe(self) -> dict[str, Any]:
        """The sizes, as JSON values."""
        lattice = {name: getattr(self.lattice, name) for name in ("width", "height", "topology")}
        lattice |= {"periodic": True} if self.lattice.periodic else {}
        sizes = {"label_width": self.label_width, "slots": self.slots, "directed": self.directed}
        sizes |= {"sorts_children": True} if self.sorts_children else {}
        return {"lattice": lattice, "context": describe_context(self.context), **sizes}

    @property
    def search(self) -> Search:
        return Search(None if self.live is None or sends_places(self.live) else self.live, self.distance, self.backend)

    @cached_property
    def layouts(self) -> tuple[Layout, ...]:
        """Of each level."""
        layouts: list[Layout] = []
        for level in range(self.n_levels):
            layouts.append(self._layout(level, [layout.n_columns for layout in layouts]))
        return tuple(layouts)

    def frozen_widths(self, level: int) -> list[tuple[Block, int]]:
        """The runs of a level's frozen columns, in their order."""
        return self._frozen_widths(level, [layout.n_columns for layout in self.layouts[: level + 1]])

    def _frozen_widths(self, level: int, n_columns: list[int]) -> list[tuple[Block, int]]:
        return [
            (block, self._widths(block, n_columns[source] if source < len(n_columns) else None)[1] * self._sums(block))
            for block in self.frozen
            for source in self.sources_of(block, level)
        ]

    def _sums(self, block: Block) -> int:
        return self.edge_labelling.width if block.by_edge and self.edge_labelling else 1

    def _widths(self, block: Block, n_columns: int | None) -> tuple[int, int]:
        """Where the sender's own columns are still unknown, it is tried on a plain map's."""
        slots = self.paths_of(block)
        if n_columns is None and block.width is not None:
            return block.width, gathered_width(block, slots, block.width)
        return widths(block, self.lattice, slots, self.label_width + 2 * self.slots if n_columns is None else n_columns)

    def _layout(self, level: int, below: list[int]) -> Layout:
        frozen = tuple(group_of(block) for block, width in self._frozen_widths(level, below) for _ in range(width))
        message, gathered = self._widths(self.live, None) if self.live else (places_of(self.lattice).shape[1], 0)
        if self.live and self.live.into == "distances":
            if gathered != self.lattice.n_units:
                raise InputError(f"a block into the distances must gather a number for each unit; got {gathered}")
            gathered = 0
        sizes = self.labelling.sizes
        layout = Layout(self.label_width - sum(sizes), sizes, frozen, self.paths_of(self.live), message, gathered)
        for block in self.blocks:
            if block.time in ("live", "sweep") and self._widths(block, layout.n_columns) != self._widths(block, None):
                raise InputError("a message's width must not grow with the columns of the map that gathers it")
        return layout
