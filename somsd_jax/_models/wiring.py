"""From graphs and the winners of finished maps to the inputs of the next.

Every model is the core's one kind of input: fixed features, then the live winners of linked vertices further
down. Whatever comes from a finished map, or from a finished sweep of a single map, is a fixed feature.
"""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import jax
import numpy as np

from .. import core
from .._base.team import ALONE, Team
from .._data.graphs import Graphs
from .._data.joining import check_graphs
from .._data.topology import Edges
from .._inputs import slots as _slots
from .._inputs.labels import Labelling
from .._inputs.lattice import Lattice
from .._inputs.packing import Block, pack_inputs, with_frozen
from .._inputs.table import CHILDREN, PARENTS
from ..core._contexts.context import Context
from ..core._contexts.pooling import pool
from ..core._steps.encode import encode_table
from .shards import Shards

_STRIDE = 1_000_003
"""A prime above the largest N, so its multiples visit every unit."""


@dataclass(frozen=True)
class Wiring:
    """All that fixes the columns of a model's inputs. Plain SOM-SD is a stack of one level."""

    lattice: Lattice
    context: Context
    labelling: Labelling
    slots: int
    directed: bool = True
    strict: bool = False

    @property
    def label_width(self) -> int:
        return len(self.labelling.columns)

    def describe(self) -> dict[str, Any]:
        """The sizes, as JSON values."""
        sizes = {"label_width": self.label_width, "slots": self.slots, "directed": self.directed}
        return {"lattice": asdict(self.lattice), "context": asdict(self.context), **sizes}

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
        down, up = (_slots.n_paths(slots, context.depth or 1) for slots in (self.slots, context.parent_slots or 0))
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

    def __init__(self, wiring: Wiring, graphs: Graphs, team: Team = ALONE) -> None:
        check_graphs(graphs)
        self._team = team
        self.wiring, self.graphs, self.context = wiring, graphs, wiring.context
        self._labels = wiring.labelling.apply(graphs)
        self._depth = self.context.depth or 1
        if self.context._is_pooled:
            if not wiring.label_width:
                raise graphs._error("a pooled model starts from the labels; give every vertex one, even a constant")
            if graphs.directed != wiring.directed:
                kind = "directed" if wiring.directed else "undirected"
                raise graphs._error(f"the model was trained on {kind} graphs, and these are not {kind}")
            self._live = np.zeros(graphs.n_vertices, int), Edges(*np.empty((3, 0), int)), 0
        else:
            heights, slots = graphs.heights, _slots.n_paths(wiring.slots, self._depth)
            self._live = heights, _slots.to_depth(graphs, self._children, wiring.slots, self._depth), slots

    def check_all_levels(self) -> None:
        """Fail now if a later level could not read the graphs."""
        if self.wiring.n_weights == 3 and not self.context._is_pooled:
            _ = self._ancestors

    def packed(self, below: list[np.ndarray]) -> core.Packed:
        """A level's inputs. A single map has no winners yet, so its context comes from an even spread of units."""
        if self.context._is_single_map:
            return self._unmerged
        return pack_inputs(self.graphs, self._labels, self._frozen(below), *self._live)

    def encode(self, som: core.Som, below: list[np.ndarray]) -> Encoding:
        packed = self.packed(below)
        if not self.context.sweeps:
            return Encoding(self.winners(som, packed), packed, 0.0)
        # The first sweep has no earlier one to read, so it gives those columns no weight.
        blind = np.array(som.weights)
        blind[self.wiring.label_width : packed._table.layout.first_slot] = 0
        winners = self.winners(som._replace(weights=jax.device_put(blind)), packed)
        blocks: list[Block] = []
        for _ in range(self.context.sweeps - 1):
            fresh = self._frozen([winners])
            # All pooled vertices move at once, and neighbours would swap places for ever without damping.
            blocks = list(map(_halfway, blocks, fresh)) if blocks and self.context._is_pooled else fresh
            packed = with_frozen(packed, blocks)
            previous, winners = winners, self.winners(som, packed)
            # A damped sweep may still move after a quiet one, and a graph must map the same in any company.
            if not self.context._is_pooled and np.array_equal(previous, winners):
                break
        return Encoding(winners, packed, float(np.mean(previous != winners)))

    def winners(self, som: core.Som, packed: core.Packed) -> np.ndarray:
        """`core.encode` with its last step on the host, so that a new number of vertices compiles nothing."""
        if self._team.shard:
            return Shards(packed).winners(som)
        return np.asarray(encode_table(som, packed._table))[np.asarray(packed._rows)]

    def spreads(self, packed: core.Packed) -> np.ndarray:
        """D_k, the variance to expect in each group of columns: measured, but for coordinates."""
        table, lattice = jax.device_get(packed._table), self.wiring.lattice
        layout, shares = table.layout, table.counts / table.counts.sum(dtype=np.float64)
        per_slot = ((lattice.width - 1) / 4) ** 2 + ((lattice.height - 1) / 4) ** 2
        means, measured = np.zeros((2, len(layout.feature_columns)))
        for k, values in enumerate(table.features.T):
            shifted = values.astype(np.float64) - values[0]
            means[k], measured[k] = values[0] + shares @ shifted, shares @ (shifted - shares @ shifted) ** 2
        variances = np.full(layout.n_columns, per_slot / 2)
        variances[layout.feature_columns] = self._team.moments(packed.n_vertices, means, measured)[1]
        if not self.context._is_pooled:
            variances[layout.label_width :] = per_slot / 2
        counts = np.repeat(table.counts, table.categories.shape[1])
        hits = self._team.total(np.bincount(table.categories.ravel(), counts, sum(layout.vocabularies)))
        frequencies = hits / self._team.total(packed.n_vertices)
        variances[layout.one_hot] = frequencies * (1 - frequencies)
        return np.bincount(layout.groups, variances, minlength=2)

    def _frozen(self, below: list[np.ndarray]) -> list[Block]:
        if not below:
            return []
        lattice = self.wiring.lattice
        if self.context.anchors:
            parent, _, child = self.graphs.edges
            sides = [(CHILDREN, parent, child), (PARENTS, child, parent)][: 2 if self.graphs.directed else 1]
            return [
                Block(group, pool(below[-1], readers, neighbours, lattice, self.context.anchors))
                for group, readers, neighbours in sides
            ]
        tables = [(PARENTS, self._ancestors, _slots.n_paths(self.context.parent_slots or 0, self._depth))]
        if self.context.name == "all-levels":
            tables.insert(0, (CHILDREN, self._children, self.wiring.slots))
        read = below if self.context.name == "all-levels" else below[-1:]
        return [
            Block(group, _slots.places(edges, slots, winners, lattice))
            for group, edges, slots in tables
            for winners in read
        ]

    @cached_property
    def _unmerged(self) -> core.Packed:
        """A single map's context changes with every sweep, so its vertices keep rows of their own."""
        spread = np.arange(self.graphs.n_vertices) * _STRIDE % self.wiring.lattice.n_units
        return pack_inputs(self.graphs, self._labels, self._frozen([spread]), *self._live, merge=False)

    @cached_property
    def _children(self) -> Edges:
        return _slots.child_slots(self.graphs, self.wiring.slots, self.wiring.strict)

    @cached_property
    def _ancestors(self) -> Edges:
        slots = self.context.parent_slots or 0
        parents = _slots.parent_slots(self.graphs, slots, self.wiring.strict)
        return _slots.to_depth(self.graphs, parents, slots, self._depth)


def _halfway(old: Block, new: Block) -> Block:
    return Block(new.group, (old.values + new.values) / 2)
