"""All that fixes the columns of a model's inputs, on every level.

Every model is the core's one kind of input: fixed features, then live context from vertices further down.
Whatever comes from a finished map, or from a finished sweep of a single map, is a fixed feature.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np

from ..._base.errors import InputError, check_choice, check_type, check_whole
from ..._base.team import processes
from ..._data.checks import error_in
from ..._data.graphs import Graphs, coded_categories, edge_columns
from ..._data.joining import describe_kind
from ..._data.siblings import lacks_order
from ..._inputs.edge_labelling import EdgeLabelling, learn_edge_labels
from ..._inputs.labelling import Code, Labelling
from ..._inputs.labels import Labels, learn_labels
from ..._inputs.lattice import Lattice, places_of
from ..._inputs.slots import DEFAULT_SLOTS, Slots, automatic_slots, n_paths
from ..._inputs.table import PARENTS, Backend, Distance, Layout, Search
from .._checks import hashable
from .blocks import Block, gathered_width, group_of, reads_sequences, sends_places, widths
from .context import Context, blocks_of, describe_context, has_parent_slots, kind_of


@dataclass(frozen=True)
class Spec:
    """What a model reads and how it chooses winners: all that is static. Plain SOM-SD is a stack of one level."""

    context: Context
    labelling: Labelling
    slots: int
    directed: bool = True
    strict: bool = False
    edge_labelling: EdgeLabelling | None = None
    sorts_children: bool = False
    """Whether its slots were trained on children that had no order of their own."""
    folds_lists: bool = False
    """Whether it was given fewer slots than its training data has, by the automatic rule."""
    lattice: Lattice = field(default=Lattice(1, 1))
    """The data decides the fields above, and `on` sets those from here."""
    distance: Distance | None = None
    backend: Backend = "auto"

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
    def is_damped(self) -> bool:
        return any(block.damped for block in self.frozen)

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

    def on(self, lattice: Lattice, distance: Distance | None = None, backend: Backend = "auto") -> "Spec":
        check_type("distance", distance, Callable | None, "a function (x, codebook, weights)")
        check_choice("the back end", backend, get_args(Backend))
        return replace(self, lattice=lattice, distance=hashable(distance or self.distance), backend=backend)

    def up_to(self, n_levels: int) -> "Spec":
        """That of the first levels alone."""
        return replace(self, context=replace(self.context, levels=n_levels))

    def describe(self) -> dict[str, Any]:
        """The sizes, as JSON values."""
        lattice = {name: getattr(self.lattice, name) for name in ("width", "height", "topology")}
        lattice |= {"periodic": True} if self.lattice.periodic else {}
        sizes = {"label_width": self.label_width, "slots": self.slots, "directed": self.directed}
        sizes |= {"sorts_children": True} if self.sorts_children else {}
        return {"lattice": lattice, "context": describe_context(self.context), **sizes}

    @property
    def search(self) -> Search:
        has_own_message = self.live is not None and not sends_places(self.live)
        return Search(self.live if has_own_message else None, self.distance, self.backend)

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


def plain_spec(label_width: int, vocabularies: Sequence[Sequence[str]], slots: int) -> Spec:
    """Plain SOM-SD, on numbers as they are."""
    labelling = Labelling(label_width, codes=tuple(Code(tuple(known)) for known in vocabularies))
    return Spec(Context(levels=1, parent_slots=0), labelling, slots)


def unscaled_spec(
    graphs: Graphs, slots: int | None = None, vocabularies: Sequence[Sequence[str]] | None = None
) -> Spec:
    """`plain_spec` for these graphs. The arguments are those of `pack`."""
    slots = graphs.n_slots if slots is None else slots
    check_whole("slots", slots, 0)
    known = [names for names, _ in coded_categories(graphs)] if vocabularies is None else vocabularies
    return replace(plain_spec(graphs.label_width, known, int(slots)), sorts_children=lacks_order(graphs))


def usual_context(graphs: Graphs) -> str:
    """The name of the context for data that is given none: the papers', unless it would miss or invent something."""
    needs_pooling = graphs.depth is None or lacks_order(graphs) or _edges_differ(graphs)
    return "pooled" if processes().most(needs_pooling) else "parents"


def _edges_differ(graphs: Graphs) -> bool:
    """A label that all edges share says nothing."""
    numbers_differ = any(len(np.unique(column)) > 1 for column in graphs.edge_labels.T)
    return numbers_differ or any(len(set(column)) > 1 for column in graphs.edge_categories.T)


def learn_spec(
    graphs: Graphs,
    context: Context | None,
    labels: Labels | None,
    slots: Slots,
    strict: bool,
    masses: np.ndarray | None,
) -> Spec:
    """The arguments are those of `fit`."""
    if context is None:
        # Slots ask for an ordered model.
        is_ordered = slots not in (None, "auto") or usual_context(graphs) == "parents"
        context = Context(levels=1) if is_ordered else Context("pooled")
    check_type("context", context, Context, "a Context, such as Context('pooled')")
    check_type("labels", labels, Labels | None, "Labels(...)")
    processes().agree({"the kind of graphs (see --label)": describe_kind(graphs)})
    labels, blocks = labels or Labels(), blocks_of(context, 1)
    labelling = learn_labels(labels, graphs, masses, kind_of(context).most_offset)
    if context.parent_slots is None and has_parent_slots(blocks):
        context = replace(context, parent_slots=min(int(processes().most(graphs.in_degrees.max())), DEFAULT_SLOTS))
    if context.levels == "auto":
        if graphs.depth is None and not any(block.time == "live" for block in blocks):
            raise error_in(graphs, "levels 'auto' needs a longest path, and a cycle has none; give a number")
        context = replace(context, levels=int(processes().most(graphs.heights.max())) + 1)
    in_data, folds_lists = int(processes().most(graphs.n_slots)), False
    if slots == "auto":
        has_choice = any(b.links == "children" and b.gather != "sum" and not reads_sequences(b) for b in blocks)
        slots = automatic_slots(graphs) if has_choice else None
        folds_lists = slots is not None and slots < in_data
    slots = _slots_for(in_data, context, blocks, slots)
    sorts_children = any(block.gather != "sum" for block in blocks) and bool(processes().most(lacks_order(graphs)))
    spec = Spec(context, labelling, slots, graphs.directed, bool(strict), None, sorts_children, folds_lists)
    if (context.levels != 1 or context.sweeps) and any(block.by_edge for block in blocks):
        return replace(spec, edge_labelling=learn_edge_labels(labels, graphs, masses))
    if _edges_differ(graphs) and (graphs.depth is not None or spec.live is None):
        cause = (
            f"this model does not read the edges' labels ({', '.join(edge_columns(graphs).names)}); a pooled one of "
            "two levels or more does. To confirm, give --edge-label '', in Python graphs.with_edge_labels(None)"
        )
        warnings.warn(str(error_in(graphs, cause)), stacklevel=2)
    return spec


def as_read(graphs: Graphs, spec: Spec) -> Graphs:
    """The graphs without edge labels that the model ignores, which must not tell its runs apart."""
    return graphs if spec.edge_labelling or not edge_columns(graphs).names else graphs.with_edge_labels(None)


def _slots_for(in_data: int, context: Context, blocks: Sequence[Block], slots: int | None) -> int:
    has_slots = any(block.links == "children" and block.gather != "sum" for block in blocks)
    if any(map(reads_sequences, blocks)):
        if slots not in (None, 1):
            raise InputError(f"the context {context.name} reads sequences, and has one slot; got slots={slots}")
        return 1
    if slots is None:
        return min(in_data, DEFAULT_SLOTS) if has_slots else in_data
    if not has_slots:
        raise InputError(f"the context {context.name} reads any number of neighbours, and has no slots")
    check_whole("slots", slots, 0, 100_000)
    return int(slots)
