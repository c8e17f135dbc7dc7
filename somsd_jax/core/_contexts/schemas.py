"""What the training data decides of a model: its context, its labels and its slots."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._base.errors import InputError, check_type, check_whole
from ..._base.team import ALONE, Team
from ..._data.checks import error_in
from ..._data.graphs import Graphs, edge_columns
from ..._data.joining import describe_kind
from ..._data.siblings import lacks_order
from ..._inputs.edge_labelling import learn_edge_labels
from ..._inputs.labels import Labels, learn_labels
from ..._inputs.slots import DEFAULT_SLOTS, Slots, automatic_slots
from .blocks import Block, reads_sequences
from .context import Context, blocks_of, has_parent_slots, kind_of
from .wiring import Schema


def usual_context(graphs: Graphs, team: Team = ALONE) -> str:
    """The name of the context for data that is given none: the papers', unless it would miss or invent something."""
    needs_pooling = graphs.depth is None or lacks_order(graphs) or _edges_differ(graphs)
    return "pooled" if team.most(needs_pooling) else "parents"


def _edges_differ(graphs: Graphs) -> bool:
    """A label that all edges share says nothing."""
    numbers_differ = any(len(np.unique(column)) > 1 for column in graphs.edge_labels.T)
    return numbers_differ or any(len(set(column)) > 1 for column in graphs.edge_categories.T)


def learn_schema(
    graphs: Graphs,
    context: Context | None,
    labels: Labels | None,
    slots: Slots,
    strict: bool,
    masses: np.ndarray | None = None,
    team: Team = ALONE,
) -> Schema:
    """The arguments are those of `fit`."""
    if context is None:
        # Slots ask for an ordered model.
        is_ordered = slots not in (None, "auto") or usual_context(graphs, team) == "parents"
        context = Context(levels=1) if is_ordered else Context("pooled")
    check_type("context", context, Context, "a Context, such as Context('pooled')")
    check_type("labels", labels, Labels | None, "Labels(...)")
    team.agree({"the kind of graphs (see --label)": describe_kind(graphs)})
    labels, blocks = labels or Labels(), blocks_of(context, 1)
    labelling = learn_labels(labels, graphs, masses, team, kind_of(context).most_offset)
    if context.parent_slots is None and has_parent_slots(blocks):
        context = replace(context, parent_slots=min(int(team.most(graphs.in_degrees.max())), DEFAULT_SLOTS))
    if context.levels == "auto":
        if graphs.depth is None and not any(block.time == "live" for block in blocks):
            raise error_in(graphs, "levels 'auto' needs a longest path, and a cycle has none; give a number")
        context = replace(context, levels=int(team.most(graphs.heights.max())) + 1)
    if slots == "auto":
        has_choice = any(b.links == "children" and b.gather != "sum" and not reads_sequences(b) for b in blocks)
        slots = automatic_slots(graphs, team) if has_choice else None
    slots = _slots_for(int(team.most(graphs.n_slots)), context, blocks, slots)
    sorts_children = any(block.gather != "sum" for block in blocks) and bool(team.most(lacks_order(graphs)))
    schema = Schema(context, labelling, slots, graphs.directed, bool(strict), sorts_children=sorts_children)
    if (context.levels != 1 or context.sweeps) and any(block.by_edge for block in blocks):
        return replace(schema, edge_labelling=learn_edge_labels(labels, graphs, masses, team))
    if _edges_differ(graphs) and (graphs.depth is not None or schema.live is None):
        cause = (
            f"this model does not read the edges' labels ({', '.join(edge_columns(graphs).names)}); a pooled one of "
            "two levels or more does. To confirm, give --edge-label '', in Python graphs.with_edge_labels(None)"
        )
        warnings.warn(str(error_in(graphs, cause)), stacklevel=2)
    return schema


def as_read(graphs: Graphs, schema: Schema) -> Graphs:
    """The graphs without edge labels that the model ignores, which must not tell its runs apart."""
    return graphs if schema.edge_labelling or not edge_columns(graphs).names else graphs.with_edge_labels(None)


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
