"""One set of graphs on the host, as a model's levels read it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..._base.conversion import as_whole_numbers
from ..._data.checks import error_in
from ..._data.graphs import Graphs
from ..._data.joining import check_graphs
from ..._data.siblings import with_sorted_children
from ..._data.topology import Edges
from ..._inputs.layout import Layout, Search
from ..._inputs.packing import Inputs, pack_inputs, vertices_of
from ..._inputs.slots import child_slots, parent_slots, to_depth
from .._steps.checks import check_indices, check_shape
from .blocks import Block, name_of, reads_sequences
from .context import Context
from .frozen import Neighbours, Sent, frozen_runs
from .wiring import Schema, Wiring


class Feed:
    """`masses` and `classes`, both (V,), are as in a `Table`."""

    def __init__(
        self, schema: Schema, graphs: Graphs, masses: np.ndarray | None = None, classes: np.ndarray | None = None
    ) -> None:
        check_graphs(graphs)
        self.schema, self.graphs, self.coded = schema, graphs, schema.labelling.apply(graphs)
        self._vertices = vertices_of(graphs, self.coded)._replace(masses=masses, classes=classes)
        has_sums = any(block.gather == "sum" for block in schema.blocks)
        if has_sums and graphs.directed != schema.directed and len(graphs.edges.child):
            kind = "directed" if schema.directed else "undirected"
            raise error_in(graphs, f"the model was trained on {kind} graphs, and these are not {kind}")
        if schema.live is None:
            if not schema.label_width:
                raise error_in(graphs, "a pooled model starts from the labels; give every vertex one, even a constant")
            self._heights, self._live = np.zeros(graphs.n_vertices, int), Edges(*np.empty((3, 0), int))
        else:
            self._heights = graphs.heights
            if reads_sequences(schema.live):
                _check_sequences(graphs, schema.context)
            self._live = self._by_slot(schema.live)

    @cached_property
    def neighbours(self) -> tuple[Neighbours, ...]:
        """For each frozen block. Listed on first use, as a first level may read graphs that later ones refuse."""
        return tuple(
            self._to_sum(block)
            if block.gather == "sum"
            else Neighbours.by_slot(self._by_slot(block), self.schema.paths_of(block))
            for block in self.schema.frozen
        )

    def level(self, wiring: Wiring, below: Sequence[Sent]) -> Inputs:
        """The inputs of the level above these. A single map's feedback starts at 0, and is never merged."""
        layout = wiring.layouts[len(below)]
        if below:
            frozen = frozen_runs(wiring, self.neighbours, len(below), below)
        else:
            frozen = [np.broadcast_to(np.float32(0), (self.graphs.n_vertices, len(layout.frozen)))]
        return self.pack(layout, wiring.search, frozen, merge=not wiring.context.sweeps)

    def pack(self, layout: Layout, search: Search, frozen: Sequence[Any] = (), *, merge: bool) -> Inputs:
        vertices = self._vertices._replace(features=(*self._vertices.features, *frozen))
        return pack_inputs(self.graphs, vertices, self._live, self._heights, layout, search, merge=merge)

    def _by_slot(self, block: Block) -> Edges:
        edges = self._parents if block.links == "parents" else self._children
        return to_depth(self.graphs, edges, self.schema.slots_of(block), block.steps)

    def _to_sum(self, block: Block) -> Neighbours:
        parent, _, child = self.graphs.edges
        if not callable(block.links):
            shares = self._shares if block.by_edge else None
            return Neighbours(*((parent, child) if block.links == "children" else (child, parent)), shares=shares)
        name, owners = f"the links of {name_of(block.links)}", self.graphs.graph_index
        pairs = as_whole_numbers(name, block.links(self.graphs))
        check_shape(name, pairs, (2, None), ", the readers and whom they read")
        check_indices(name, pairs, len(owners))
        for reader in pairs[0][owners[pairs[0]] != owners[pairs[1]]]:
            raise error_in(self.graphs, f"one of {name} leads to another graph", vertex=reader)
        return Neighbours(*pairs)

    @cached_property
    def _shares(self) -> np.ndarray:
        assert self.schema.edge_labelling is not None
        return self.schema.edge_labelling.apply(self.graphs)

    @cached_property
    def _in_slots(self) -> Graphs:
        if self.schema.sorts_children:
            return with_sorted_children(self.schema.labelling.as_seen(self.graphs))
        return self.graphs

    @cached_property
    def _children(self) -> Edges:
        return child_slots(self._in_slots, self.schema.slots, self.schema.strict)

    @cached_property
    def _parents(self) -> Edges:
        return parent_slots(self._in_slots, self.schema.context.parent_slots or 0, self.schema.strict)


def _check_sequences(graphs: Graphs, context: Context) -> None:
    for edge in np.flatnonzero(graphs.edges.slot > 0):
        raise error_in(
            graphs,
            f"it has a child at position {graphs.edges.slot[edge] + 1}, but the context {context.name} reads "
            "sequences only; for trees use SOM-SD, recsom or merge",
            vertex=graphs.edges.parent[edge],
        )
