"""Graphs for a whole run: every table that any level will need, made once on the host."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import jax
import numpy as np
from numpy.typing import ArrayLike

from ..._base.errors import check_whole
from ..._base.team import ALONE
from ..._data.graphs import Graphs
from ..._inputs.labels import Labels, label_spread
from ..._inputs.layout import Layout, Search
from ..._inputs.merging import merged
from ..._inputs.packing import Inputs, with_frozen
from ..._inputs.slots import Slots
from .._contexts.context import Context
from .._contexts.feed import Feed
from .._contexts.frozen import Neighbours, Sent, frozen_columns
from .._contexts.schemas import learn_schema
from .._contexts.wiring import Schema, Wiring
from .._measures.plan import Plan, make_plan
from .examples import Supervised, as_examples, describe_examples


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Data:
    """The result of `prepare`: a pytree, to pass to `train` and to `Model.from_state`. Its fields are internal."""

    first: Inputs | None
    """The distinct inputs of a first level."""
    unmerged: Inputs | None
    """A row for each vertex, for the levels that have frozen context."""
    neighbours: tuple[Neighbours, ...]
    label_spread: Any
    plan: Plan
    digest: Any
    """Of the graphs. It is a leaf, so that other graphs of the same sizes need no new compilation."""
    schema: Schema = field(metadata={"static": True})
    supervised: Supervised | None = field(metadata={"static": True})
    n_classes: int = field(metadata={"static": True})
    settings: str = field(metadata={"static": True})
    """JSON: how else the graphs were read."""

    @property
    def inputs(self) -> Inputs:
        """Those of level 0, before they are laid out for a lattice."""
        inputs = self.first or self.unmerged
        assert inputs is not None
        return inputs


def prepare(
    graphs: Graphs,
    context: Context | None = None,
    *,
    labels: Labels | None = None,
    slots: Slots = None,
    strict: bool = False,
    sample_weight: ArrayLike | None = None,
    supervised: Supervised | bool | None = None,
    depth: int = 2,
) -> Data:
    """Prepare graphs for `train`. This runs on the host, outside `jit`, and serves any lattice and any rule.

    Args:
        graphs, context, labels, slots, strict, sample_weight, supervised: as in `fit`.
        depth: as in `evaluate`: the measures can then reach C(depth − 1) and C_π(depth).
    """
    check_whole("depth", depth, 1, 100)
    examples = as_examples(graphs, sample_weight, supervised)
    schema = learn_schema(examples.graphs, context, labels, slots, strict, examples.masses)
    feed = Feed(schema, examples.graphs, examples.masses, examples.classes)
    bare = Layout(feed.coded.numbers.shape[1], feed.coded.sizes, (), schema.paths_of(schema.live), 0, 0)
    settings = describe_examples(examples, schema)
    data = Data(
        first=None if schema.context.sweeps else feed.pack(bare, Search(), merge=True),
        unmerged=feed.pack(bare, Search(), merge=False) if schema.frozen else None,
        neighbours=feed.neighbours,
        label_spread=np.float32(label_spread(feed.coded, examples.masses, ALONE)),
        plan=make_plan(examples.graphs, feed.coded, depth),
        digest=np.frombuffer(bytes.fromhex(settings.pop("data")), np.uint8),
        schema=schema,
        supervised=examples.supervised,
        n_classes=examples.n_classes,
        settings=json.dumps(settings),
    )
    return jax.device_put(jax.tree.map(_narrowed, data))


def blank_inputs(data: Data, wiring: Wiring, level: int) -> Inputs:
    """A level's inputs, with any frozen context at 0."""
    layout, inputs = wiring.layouts[level], data.unmerged if level else data.inputs
    assert inputs is not None
    if layout.frozen:
        inputs = with_frozen(inputs, np.zeros((inputs.n_vertices, len(layout.frozen)), np.float32))
    return inputs.with_table(layout=layout, search=wiring.search)


def inputs_above(data: Data, wiring: Wiring, below: Sequence[Sent]) -> Inputs:
    """Those of the level above these, as `Feed.level` packs them on the host."""
    assert data.unmerged is not None
    inputs = with_frozen(data.unmerged, frozen_columns(wiring, data.neighbours, len(below), below))
    return merged(inputs.with_table(layout=wiring.layouts[len(below)], search=wiring.search))


def _narrowed(array: Any) -> Any:
    """32 bits, whether or not JAX is set to allow 64."""
    return array.astype(f"{array.dtype.kind}4") if array.dtype.itemsize == 8 else array
