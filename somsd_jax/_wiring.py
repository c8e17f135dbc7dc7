"""From graphs and the winners of finished maps to the inputs of the next.

Every model is the core's one kind of input: fixed features, then the live winners of linked vertices further
down. Whatever comes from a finished map, or from a finished sweep of a single map, is a fixed feature.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import core
from ._contexts import Context
from ._errors import check_type
from ._graphs import Graphs
from ._lattice import Lattice
from ._packing import CHILDREN, LABEL, PARENTS, Block, pack_links, with_frozen
from ._pooling import pool

MAX_SLOTS = 2000
"""The most ancestors or descendants that a vertex may read."""
_STRIDE = 1_000_003
"""A prime above the largest N, so its multiples visit every unit."""


@dataclass(frozen=True)
class Wiring:
    """All that fixes the columns of a model's inputs. Plain SOM-SD is a stack of one level."""

    lattice: Lattice
    context: Context
    label_width: int
    slots: int
    directed: bool = True

    @property
    def n_levels(self) -> int:
        assert isinstance(self.context.levels, int)
        return self.context.levels

    @property
    def is_plain(self) -> bool:
        return self.context.name == "parents" and self.n_levels == 1

    def n_columns(self, level: int) -> int:
        """K at this level."""
        context, earlier = self.context, level or self.context._is_single_map
        if context.anchors:
            points = min(context.anchors, self.lattice.width) * min(context.anchors, self.lattice.height)
            return self.label_width + (points * (1 + self.directed) if earlier else 0)
        steps = range(1, (context.depth or 1) + 1)
        down, up = (sum(slots**step for step in steps) for slots in (self.slots, context.parent_slots or 0))
        frozen = level * (down + up) if context.name == "all-levels" else up if earlier else 0
        return self.label_width + 2 * (frozen + down)

    @property
    def n_weights(self) -> int:
        """The length of μ at the top level."""
        reads_parents = self.directed and (self.n_levels > 1 or self.context._is_single_map)
        return 3 if reads_parents else 2


class Encoding(NamedTuple):
    """Graphs on one level of a model.

    Attributes:
        winners: (V,) unit indices.
        packed: the graphs with the context that this level read, for the functions of `somsd_jax.core`.
        unsettled: the share of vertices whose winner changed in the last sweep of a single map; 0 for a stack.
    """

    winners: np.ndarray
    packed: core.Packed
    unsettled: float


class Inputs:
    """One set of graphs as a model's levels read it. `below` is the winners of the earlier levels."""

    def __init__(self, wiring: Wiring, graphs: Graphs) -> None:
        check_type("graphs", graphs, Graphs, "Graphs")
        self.wiring, self.graphs, self.context = wiring, graphs, wiring.context
        if graphs.label_width != wiring.label_width:
            raise graphs._error(
                f"the labels have width {graphs.label_width}, but the model's have width {wiring.label_width}"
            )
        if self.context._is_pooled:
            if not graphs.label_width:
                raise graphs._error("a pooled model starts from the labels; give every vertex one, even a constant")
            if graphs.directed != wiring.directed:
                kind = "directed" if wiring.directed else "undirected"
                raise graphs._error(f"the model was trained on {kind} graphs, and these are not {kind}")
            no_links = np.empty((graphs.n_vertices, 0), np.int32)
            self._base = pack_links(graphs, no_links, np.zeros(graphs.n_vertices, int))
        else:
            self._base = pack_links(graphs, heights=graphs.heights, links=self._to_depth(self._children))

    def check_all_levels(self) -> None:
        """Fail now if a later level could not read the graphs."""
        if self.wiring.n_weights == 3 and not self.context._is_pooled:
            _ = self._ancestors

    def packed(self, below: list[np.ndarray]) -> core.Packed:
        """A level's inputs. A single map has no winners yet, so its context comes from an even spread of units."""
        if self.context._is_single_map:
            below = [np.arange(self.graphs.n_vertices) * _STRIDE % self.wiring.lattice.n_units]
        return with_frozen(self._base, self._frozen(below))

    def encode(self, som: core.Som, below: list[np.ndarray]) -> Encoding:
        packed = self.packed(below)
        if not self.context.sweeps:
            return Encoding(np.asarray(core.encode(som, packed)), packed, 0.0)
        # The first sweep has no earlier one to read, so it gives those columns no weight.
        blind = som.weights.at[self.graphs.label_width : packed._features.shape[1]].set(0)
        winners = np.asarray(core.encode(som._replace(weights=blind), packed))
        blocks: list[Block] = []
        for _ in range(self.context.sweeps - 1):
            fresh = self._frozen([winners])
            # All pooled vertices move at once, and neighbours would swap places for ever without damping.
            blocks = list(map(_halfway, blocks, fresh)) if blocks and self.context._is_pooled else fresh
            packed = with_frozen(self._base, blocks)
            previous, winners = winners, np.asarray(core.encode(som, packed))
            # A damped sweep may still move after a quiet one, and a graph must map the same in any company.
            if not self.context._is_pooled and np.array_equal(previous, winners):
                break
        return Encoding(winners, packed, float(np.mean(previous != winners)))

    def spreads(self, packed: core.Packed) -> np.ndarray:
        """D_k, the variance to expect in each group of columns: measured, but for coordinates."""
        groups = np.array(packed._groups)
        lattice = self.wiring.lattice
        per_slot = ((lattice.width - 1) / 4) ** 2 + ((lattice.height - 1) / 4) ** 2
        variances = np.full(len(groups), per_slot / 2)
        measured = np.flatnonzero((groups == LABEL) | self.context._is_pooled)
        columns = np.asarray(packed._features)[:, measured]
        variances[measured] = np.var(columns - columns[0], axis=0, dtype=np.float64)
        return np.bincount(groups, variances, minlength=2)

    def _frozen(self, below: list[np.ndarray]) -> list[Block]:
        if not below:
            return []
        if self.context.anchors:
            parent, _, child = self.graphs.edges
            sides = [(CHILDREN, parent, child), (PARENTS, child, parent)][: 2 if self.graphs.directed else 1]
            return [
                Block(group, pool(below[-1], readers, neighbours, self.wiring.lattice, self.context.anchors))
                for group, readers, neighbours in sides
            ]
        if self.context.name == "all-levels":
            tables = (CHILDREN, self._children), (PARENTS, self._ancestors)
            return [Block(group, self._places(winners, table)) for group, table in tables for winners in below]
        return [Block(PARENTS, self._places(below[-1], self._ancestors))]

    def _places(self, winners: np.ndarray, table: np.ndarray) -> np.ndarray:
        places = np.vstack([self.wiring.lattice.coordinates(winners), [-1, -1]])
        return places[table].reshape(len(table), 2 * table.shape[1])

    @cached_property
    def _children(self) -> np.ndarray:
        return self.graphs.children(self.wiring.slots)

    @cached_property
    def _ancestors(self) -> np.ndarray:
        return self._to_depth(self.graphs.parents(self.context.parent_slots))

    def _to_depth(self, table: np.ndarray) -> np.ndarray:
        """The links of one step, then of two, and so on: one slot for each path."""
        depth, slots = self.context.depth or 1, table.shape[1]
        if depth > 1 and sum(slots**step for step in range(1, depth + 1)) > MAX_SLOTS:
            raise self.graphs._error(
                f"{slots} slots to the depth {depth} are more than the limit of {MAX_SLOTS} paths; "
                "lower the depth, or use the context pooled"
            )
        with_empty_row = np.vstack([table, np.full((1, slots), -1, table.dtype)])
        steps = [table]
        for _ in range(depth - 1):
            steps.append(with_empty_row[steps[-1]].reshape(len(table), steps[-1].shape[1] * slots))
        return np.hstack(steps)


def _halfway(old: Block, new: Block) -> Block:
    return Block(new.group, (old.values + new.values) / 2)
