"""From what the readers found to `Graphs`, with the user's choice of labels, class, target and direction."""

import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._base.conversion import as_objects
from .._base.errors import InputError, check_type
from .._data import edge_lists
from .._data.columns import as_columns, constant_label
from .._data.graphs import Graphs, edge_fields, error_in, warn_of_gaps
from .._data.topology import Edges
from ..core._contexts.wiring import Schema
from . import outcomes
from .child_order import stated_order
from .label_columns import columns_of
from .labels import Layout, choose_label, find_attribute, label_like, names_in
from .table import EMPTY_SLOT, Items, Table

Names = str | Iterable[str]

_STRUCTURAL = "key", "slot", "id"
"""Attributes of an edge that tell it from others, and say nothing of it."""


@dataclass(frozen=True)
class Choices:
    """The options that `read`, `from_networkx` and `from_rdkit` share. `like` is a model's, to use where it fits."""

    label: tuple[str, ...] | None
    edge_label: tuple[str, ...] | None
    categorical: tuple[str, ...]
    class_: str | None
    target: str | None
    reverse: bool
    undirected: bool | None = None
    ordered: bool | None = None
    like: Schema | None = None

    @classmethod
    def of(
        cls,
        label: Names | None,
        edge_label: Names | None,
        categorical: Names,
        class_: str | None,
        target: str | None,
        reverse: bool = False,
    ) -> "Choices":
        check_type("class_", class_, str | None, "the name of an attribute")
        check_type("target", target, str | None, "the name of an attribute")
        label = None if label is None else _names("label", label)
        edge_label = None if edge_label is None else _names("edge_label", edge_label)
        return cls(label, edge_label, _names("categorical", categorical), class_, target, bool(reverse))


class _Plan(NamedTuple):
    """The choices, in the data's own spelling."""

    label: Layout
    edge_label: Layout
    class_: str | None
    target: str | None
    directed: bool
    ordered: bool | None
    reverse: bool
    is_default_label: bool


def builder(tables: Sequence[Table], choices: Choices, place: str) -> Callable[[Table], Graphs]:
    """A function that builds each of these tables, all with the same columns."""
    try:
        known = names_in(items for table in tables for items in (table.vertices, table.graphs))
        class_ = None if choices.class_ is None else find_attribute(choices.class_, known, "the class")
        target = None if choices.target is None else find_attribute(choices.target, known, "the target")
        reserved = {"class", *(table.on_vertices(name) for table in tables for name in (class_, target))}
        directed = _is_directed(tables, choices, place)
        orders = (stated_order(table, choices.reverse) for table in tables if directed)
        structural = {*_STRUCTURAL, *(order.name for order in orders if order)}
        label, edge_label = _choose_labels(tables, choices, reserved, structural, place)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    for name in reserved & label.keys() if choices.like and choices.label is None else ():
        cause = f"{name} is in the model's label, so the map gives it away; train with the same --class or --target"
        warnings.warn(f"{place}: {cause}", stacklevel=1)
    plan = _Plan(label, edge_label, class_, target, directed, choices.ordered, choices.reverse, choices.label is None)
    return lambda table: _build(table, plan)


def finished(graphs: Graphs, choices: Choices) -> Graphs:
    """What concerns a whole data set, once its parts are joined."""
    if choices.like is None:  # A model warns of the gaps that are new to it.
        warn_of_gaps(graphs)
    outcomes.warn_of_numeric_classes(graphs, choices.class_ or "the class")
    return outcomes.with_shared_targets(graphs) if choices.target else graphs


def rebuilt(graphs: Graphs, choices: Choices) -> Graphs:
    """For the authors' format, whose reader gives finished graphs."""
    if choices.target:
        targets = graphs.attributes[find_attribute(choices.target, graphs.attributes, f"the target of {graphs.source}")]
        if targets.dtype == object:
            raise error_in(graphs, "a target must be one number for each vertex, with dim_target=1")
        graphs = replace(graphs.with_targets(targets, "vertex"), _target_names=("target",))
    elif graphs.attributes:
        cause = "the target columns are left out of the label; --target target makes them the number to predict"
        warnings.warn(str(error_in(graphs, cause)), stacklevel=1)
    graphs = replace(graphs, ordered=not choices.undirected if choices.ordered is None else bool(choices.ordered))
    if not (choices.reverse or choices.undirected):
        return graphs
    pairs = np.column_stack([graphs.edges.parent, graphs.edges.child])
    edges, _, n_slots = _slotted(pairs, choices.reverse, edge_lists.surplus(pairs) if choices.undirected else None)
    turned = replace(
        graphs, edges=edges, n_slots=n_slots, directed=not choices.undirected, _is_reversed=choices.reverse
    )
    return outcomes.with_graph_classes(turned, graphs.classes)


def _choose_labels(
    tables: Sequence[Table], choices: Choices, reserved: Collection[str | None], structural: Collection[str], place: str
) -> tuple[Layout, Layout]:
    like, edge_label, vertices = choices.like, choices.edge_label, [table.vertices for table in tables]
    of_model = like.edge_labelling if like else None
    wanted = of_model.names if of_model and edge_label is None else edge_label or ()
    edges = [table.edges(borrowed=wanted) for table in tables]
    on_edges, on_vertices = (set(map(str.casefold, names_in(sets))) for sets in (edges, vertices))
    forced = [name for name in choices.categorical if name.casefold() in on_edges - on_vertices]
    categorical = [name for name in choices.categorical if name not in forced]

    label, symbols, absent = label_like(like.labelling if like else None, vertices, choices.label, categorical)
    layout = choose_label(vertices, label, symbols, reserved, place, absent)
    if of_model and edge_label is None:
        edge_label = tuple(name for name in wanted if name.casefold() in on_edges) or None
    categories = [*choices.categorical, *(set(of_model.category_names) - set(of_model.label_names) if of_model else ())]
    forced += [name for name in edge_label or () if name in categories]
    return layout, choose_label(edges, edge_label, forced, structural, place)


def _is_directed(tables: Sequence[Table], choices: Choices, place: str) -> bool:
    like = choices.like
    if choices.undirected or (choices.undirected is None and like and not like.directed and tables[0].is_edge_list):
        return False
    if tables[0].is_edge_list and (choices.undirected is False or like):
        return True
    directions = {direction for table in tables for direction in table.directions or {True}}
    if len(directions) > 1:
        warnings.warn(f"{place}: only some edges are directed; each of the others is read as two", stacklevel=1)
    return True in directions


def _build(table: Table, plan: _Plan) -> Graphs:
    vertices, links, class_ = table.vertices, table.edges(borrowed=plan.edge_label), plan.class_ or table.default_class
    pairs = np.column_stack([table.parents, table.children]).astype(np.int64)
    edge_label = edge_lists.as_edge_columns(_columns(links, plan.edge_label) or None, len(pairs))
    is_made_undirected = not plan.directed and table.directions != {False}
    one_way = edge_lists.surplus(pairs, edge_label) if is_made_undirected else None
    order = stated_order(table, plan.reverse) if plan.directed else None
    edges, listed, n_slots = _slotted(pairs, plan.reverse and plan.directed, one_way, order.slots if order else None)
    is_ordered = order.is_complete if order else table.is_ordered and plan.directed
    # What the label, the class and the slots do not hold stays as an attribute.
    used_class = [class_] if class_ == table.default_class else []
    used_by_edges = [*plan.edge_label, order.name] if order and order.name == "slot" else [*plan.edge_label]
    graphs = Graphs(
        **as_columns(_columns(vertices, plan.label) or constant_label(len(table)))._asdict(),
        **edge_fields(edge_label.take(listed)),
        edges=edges,
        n_slots=n_slots,
        offsets=np.array([*table.starts, len(table)]),
        graph_ids=as_objects("graph_ids", table.graph_ids, len(table.starts)),
        vertex_ids=as_objects("vertex_ids", table.vertex_ids, len(table)),
        vertex_classes=outcomes.classes_of(vertices, table.on_vertices(class_)),
        attributes=outcomes.kept_attributes(table.attributes, len(table), [*plan.label, *used_class]),
        edge_attributes=outcomes.kept_attributes(table.edge_attributes, len(pairs), used_by_edges).take(listed),
        graph_attributes=outcomes.kept_attributes(table.graph_attributes, len(table.starts), used_class),
        directed=plan.directed,
        ordered=is_ordered if plan.ordered is None else bool(plan.ordered),
        source=table.source,
        _is_reversed=plan.reverse,
        _has_default_label=plan.is_default_label,
    )
    _warn_of_namesakes(table)
    graphs = graphs.with_targets(outcomes.targets_of(table.graphs, plan.target))
    graphs = graphs.with_targets(outcomes.targets_of(vertices, table.on_vertices(plan.target)), "vertex")
    if class_ in table.graph_attributes:
        graphs = outcomes.with_graph_classes(graphs, outcomes.classes_of(table.graphs, class_))
    return replace(graphs, _class_names=_outcome_name(table, class_), _target_names=_outcome_name(table, plan.target))


def _outcome_name(table: Table, name: str | None) -> tuple[str, ...]:
    """None where the table lacks it, or where a label of that name is another thing, as an atom's `charge` is."""
    is_held = table.on_vertices(name) if name in table.attributes else name in table.graph_attributes
    return (name,) if name and is_held else ()


def _columns(items: Items, layout: Layout) -> Mapping[str, Any]:
    return {name: columns_of(items, name, kinds) for name, kinds in layout.items()}


def _slotted(
    pairs: np.ndarray, reverse: bool, one_way: np.ndarray | None, slots: np.ndarray | None = None
) -> tuple[Edges, np.ndarray, int]:
    """Edges that fill each parent's slots in the order given, the place in `pairs` of each, and the slots.

    The edges `one_way` also get their other direction. `slots` takes the place of the order given.
    """
    if slots is not None:
        parents, children = (pairs[:, ::-1] if reverse else pairs).T
        order = np.lexsort((slots, parents))
        return Edges(parents[order], slots[order], children[order]), order, int(slots.max(initial=-1)) + 1
    listed = np.arange(len(pairs))
    if one_way is not None:
        pairs, listed = edge_lists.with_returns(pairs, one_way)
    if reverse or one_way is not None:
        kept = (pairs != EMPTY_SLOT).all(axis=1)
        pairs, listed = pairs[kept, :: -1 if reverse else 1], listed[kept]
    edges, order = edge_lists.in_slots(pairs)
    filled = edges.child != EMPTY_SLOT
    return Edges(*(column[filled] for column in edges)), listed[order][filled], int(edges.slot.max(initial=-1)) + 1


def _warn_of_namesakes(table: Table) -> None:
    for name, count in Counter(table.graph_ids).most_common(1):
        if count > 1:
            place = f"{table.source}: " if table.source else ""
            warnings.warn(f"{place}{count} graphs are named {name}; only their order tells them apart", stacklevel=1)


def _names(option: str, names: Names) -> tuple[str, ...]:
    listed = (names,) if isinstance(names, str) or not isinstance(names, Iterable) else tuple(names)
    for name in listed:
        check_type(option, name, str, "the name of an attribute, or a list of names")
    return listed
