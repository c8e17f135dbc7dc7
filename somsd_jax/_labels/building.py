"""From what the readers found to `Graphs`, with the user's choice of labels, class, target and direction."""

import shlex
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int, Shaped

from .._base.conversion import as_objects
from .._base.errors import InputError, check_type
from .._data import edge_lists
from .._data.checks import error_in, warn_of_gaps
from .._data.columns import Columns, as_columns, constant_label
from .._data.graphs import Graphs, edge_fields
from .._data.notes import Notes, has_fields, with_notes
from .._data.selecting import is_blank
from .._data.topology import Edges
from ..core._internal import Spec
from . import notices, outcomes
from .child_order import stated_order
from .default_label import describing_graphs
from .label_columns import columns_of
from .labels import Label, Layout, choose_label, find_attribute, label_like, names_in
from .table import EMPTY_SLOT, Items, Table
from .values import in_one_form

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
    like: Spec | None = None
    more_classes: tuple[str, ...] = ()
    more_targets: tuple[str, ...] = ()
    aside: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        label: Names | None,
        edge_label: Names | None,
        categorical: Names,
        class_: Names | None,
        target: Names | None,
        reverse: bool = False,
        aside: Names = (),
    ) -> "Choices":
        classes = tuple(dict.fromkeys(() if class_ is None else _names("class_", class_)))
        targets = tuple(dict.fromkeys(() if target is None else _names("target", target)))
        label = None if label is None else _names("label", label)
        edge_label = None if edge_label is None else _names("edge_label", edge_label)
        firsts = next(iter(classes), None), next(iter(targets), None)
        choices = cls(label, edge_label, _names("categorical", categorical), *firsts, bool(reverse))
        return replace(choices, more_classes=classes[1:], more_targets=targets[1:], aside=_names("aside", aside))


class _Shared(NamedTuple):
    """The attributes of the vertices, and of the edges, that describe whole graphs."""

    vertices: list[str]
    edges: list[str]


class _Plan(NamedTuple):
    """The choices, in the data's own spelling. `spellings` has the categories that a model knows in another form."""

    label: Layout
    edge_label: Layout
    left_out: dict[str, str]
    shared: _Shared
    class_: str | None
    target: str | None
    directed: bool
    spellings: dict[str, str]
    more_classes: list[str]
    more_targets: list[str]


def builder(tables: Sequence[Table], choices: Choices, place: str) -> Callable[[Table], Graphs]:
    """A function that builds each of these tables, all with the same columns."""
    try:
        plan = _plan(tables, choices, place)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return lambda table: _build(table, plan, choices)


def finished(graphs: Graphs, choices: Choices) -> Graphs:
    """What concerns a whole data set, once its parts are joined."""
    # A model warns of the gaps that are new to it, and a field of a record is on few vertices.
    if choices.like is None and not has_fields(graphs):
        warn_of_gaps(graphs)
    if choices.like is None and has_fields(graphs):
        notices.warn_of_lone_record(graphs)
    outcomes.warn_of_numeric_classes(graphs, choices.class_ or "the class")
    return graphs if is_blank(graphs.vertex_targets) else outcomes.with_shared_targets(graphs)


def rebuilt(graphs: Graphs, choices: Choices) -> Graphs:
    """For the authors' format, whose reader gives finished graphs."""
    if choices.target:
        targets = graphs.attributes[find_attribute(choices.target, graphs.attributes, f"the target of {graphs.source}")]
        if targets.dtype == object:
            raise error_in(graphs, "a target must be one number for each vertex, with dim_target=1")
        graphs = with_notes(graphs.with_targets(targets, "vertex"), target_names=("target",))
    graphs = replace(graphs, ordered=not choices.undirected if choices.ordered is None else bool(choices.ordered))
    if not (choices.reverse or choices.undirected):
        return graphs
    pairs = np.column_stack([graphs.edges.parent, graphs.edges.child])
    edges, _, n_slots = _slotted(pairs, choices.reverse, edge_lists.surplus(pairs) if choices.undirected else None)
    turned = replace(graphs, edges=edges, n_slots=n_slots, directed=not choices.undirected)
    turned = with_notes(turned, is_reversed=choices.reverse)
    return outcomes.with_graph_classes(turned, graphs.classes)


def _plan(tables: Sequence[Table], choices: Choices, place: str) -> _Plan:
    shared = _Shared(
        _give_to_graphs(tables, [table.vertices for table in tables]),
        _give_to_graphs(tables, [table.edges(borrowed=()) for table in tables]),
    )
    known = names_in(items for table in tables for items in (table.vertices, table.graphs))
    class_ = None if choices.class_ is None else find_attribute(choices.class_, known, "the class")
    target = None if choices.target is None else find_attribute(choices.target, known, "the target")
    classes = [find_attribute(name, known, "the class") for name in choices.more_classes]
    targets = [find_attribute(name, known, "the target") for name in choices.more_targets]
    aside = [name for name in known if name.casefold() in map(str.casefold, choices.aside)]
    directed, predicted = _is_directed(tables, choices, place), [class_, *classes, target, *targets]
    label, edge_label = _choose_labels(tables, choices, [*predicted, *aside], shared, directed, place)
    for k, name in enumerate(predicted):
        flag = "--class" if k <= len(classes) else "--target"
        if name and name in label.layout and any(table.on_vertices(name) for table in tables):
            raise _given_away(name, flag, "--label", label.layout, choices.label is None)
        if name and name in edge_label.layout and any(table.edges_repeat(name) for table in tables):
            raise _given_away(name, flag, "--edge-label", edge_label.layout, choices.edge_label is None)
    if target is None and tables[0].default_target not in label.layout:
        target = tables[0].default_target
    notices.warn_of_values(tables, label.layout, edge_label.layout, class_, target, place)
    for more in zip_longest(classes, targets):
        notices.warn_of_values(tables, {}, {}, *more, place)
    left_out = label.left_out | {f"{name} of the edges": reason for name, reason in edge_label.left_out.items()}
    layouts = label.layout, edge_label.layout
    return _Plan(*layouts, left_out, shared, class_, target, directed, _spellings(choices), classes, targets)


def _spellings(choices: Choices) -> dict[str, str]:
    """A stored model may have learned an accent as a character of its own."""
    labellings = [choices.like.labelling, choices.like.edge_labelling] if choices.like else []
    known = {name for labelling in labellings if labelling for names in labelling.vocabularies for name in names}
    return {in_one_form(name): name for name in known if in_one_form(name) not in known}


def _give_to_graphs(tables: Sequence[Table], sets: Sequence[Items]) -> list[str]:
    """Give the graphs those attributes of these, their vertices or edges, that describe them. Returns the names."""
    names = describing_graphs(sets)
    for table, items in zip(tables, sets, strict=True):
        for name in names:
            is_taken = name in table.graph_attributes or (items.noun == "edges" and name in table.attributes)
            if items.attributes.get(name) and not is_taken:
                table.graph_attributes[name] = {int(items.graphs[k]): v for k, v in items.attributes[name].items()}
    return names


def _given_away(name: str, flag: str, label_flag: str, label: Layout, is_the_models: bool) -> InputError:
    role, outcome = label_flag.removeprefix("--").replace("-", " "), flag.removeprefix("--")
    if not is_the_models:
        return InputError(f"{name} is the {outcome}, so a map must not read it; take it out of {label_flag}")
    others = ",".join(other for other in label if other != name)
    command = shlex.join(["somsd", "train", "DATA", "-o", "MODEL", flag, name, label_flag, others])
    return InputError(
        f"{name} is in the model's {role}, so the map gives the {outcome} away; train without it: {command}"
    )


def _choose_labels(
    tables: Sequence[Table], choices: Choices, predicted: list[str | None], shared: _Shared, directed: bool, place: str
) -> tuple[Label, Label]:
    like, edge_label, vertices = choices.like, choices.edge_label, [table.vertices for table in tables]
    of_model = like.edge_labelling if like else None
    wanted = of_model.names if of_model and edge_label is None else edge_label or ()
    edges = [table.edges(borrowed=wanted) for table in tables]
    on_edges, on_vertices = (set(map(str.casefold, names_in(sets))) for sets in (edges, vertices))
    forced = [name for name in choices.categorical if name.casefold() in on_edges - on_vertices]
    categorical = [name for name in choices.categorical if name not in forced]

    label, symbols, absent = label_like(like.labelling if like else None, vertices, choices.label, categorical)
    reserved = {"class", *(table.on_vertices(name) for table in tables for name in predicted)}
    reserved |= {name for table in tables for name in (table.default_class, table.default_target)}
    of_vertices = choose_label(vertices, label, symbols, reserved, shared.vertices, place, absent)
    if tables[0].rows == "vectors" and label is None and not of_vertices.layout:
        raise InputError(
            "its columns are all ids, names and answers, so a map has nothing to read; choose with --label"
        )

    if of_model and edge_label is None:
        edge_label = tuple(name for name in wanted if name.casefold() in on_edges) or None
    categories = set(choices.categorical)
    if of_model:
        categories |= set(of_model.category_names) - set(of_model.label_names)
    forced += [name for name in edge_label or () if name in categories]
    orders = (stated_order(table, choices.reverse) for table in tables if directed)
    reserved = {*_STRUCTURAL, *(order.name for order in orders if order)}
    reserved |= {name for table in tables for name in ("class", *predicted) if name and table.edges_repeat(name)}
    return of_vertices, choose_label(edges, edge_label, forced, reserved, shared.edges, place, {})


def _is_directed(tables: Sequence[Table], choices: Choices, place: str) -> bool:
    like = choices.like
    if choices.undirected or (choices.undirected is None and like and not like.directed and tables[0].is_edge_list):
        return False
    if tables[0].is_edge_list and (choices.undirected is False or like):
        return True
    if all(table.says_undirected for table in tables):
        return False
    directions = {direction for table in tables for direction in table.directions or {True}}
    if len(directions) > 1:
        warnings.warn(f"{place}: only some edges are directed; each of the others is read as two", stacklevel=1)
    return True in directions


def _build(table: Table, plan: _Plan, choices: Choices) -> Graphs:
    vertices, links = table.vertices, table.edges(borrowed=plan.edge_label)
    # A column `class` that the user has put in a label is data, and no class that a score could be given for.
    is_data = table.default_class in plan.label or ("class" in plan.edge_label and table.edges_repeat("class"))
    class_ = plan.class_ or (None if is_data else table.default_class)
    edge_label = edge_lists.as_edge_columns(_columns(links, plan.edge_label, plan.spellings) or None, links.size)
    order = stated_order(table, choices.reverse) if plan.directed else None
    edges, listed, n_slots = _edges_of(table, plan, edge_label, order.slots if order else None, choices.reverse)
    edge_label = edge_label.take(listed)
    is_ordered = order.is_complete if order else table.is_ordered and plan.directed

    # Whatever the labels, the class and the slots do not hold stays as an attribute.
    used = [class_] if class_ == table.default_class else []
    in_label = table.label if table.rows == "records" else plan.label  # A field's column holds values of one type.
    of_vertices = [
        *(name for name in in_label if name in plan.label),
        *used,
        *_held_by_graphs(table, vertices, plan.shared.vertices),
    ]
    of_edges = [*plan.edge_label, *_held_by_graphs(table, links, plan.shared.edges)]
    of_edges += [name for name in table.shared_by_edges if name in (class_, plan.target)]
    if order and order.name == "slot":
        of_edges.append("slot")
    graphs = Graphs(
        **as_columns(_columns(vertices, plan.label, plan.spellings) or constant_label(len(table)))._asdict(),
        **edge_fields(edge_label),
        edges=edges,
        n_slots=n_slots,
        offsets=np.array([*table.starts, len(table)]),
        graph_ids=as_objects("graph_ids", table.graph_ids, len(table.starts)),
        vertex_ids=as_objects("vertex_ids", table.vertex_ids, len(table)),
        vertex_classes=outcomes.classes_of(vertices, table.on_vertices(class_)),
        attributes=outcomes.kept_attributes(table.attributes, len(table), of_vertices),
        edge_attributes=outcomes.kept_attributes(table.edge_attributes, links.size, of_edges).take(listed),
        graph_attributes=outcomes.kept_attributes(table.graph_attributes, len(table.starts), used),
        directed=plan.directed,
        ordered=is_ordered if choices.ordered is None else bool(choices.ordered),
        source=table.source,
        _notes=Notes(
            is_reversed=choices.reverse,
            has_default_label=choices.label is None,
            has_fields=vertices.are_fields and bool(plan.label),
            left_out=plan.left_out,
        ),
    )
    notices.warn_of_namesakes(table.graph_ids, table.source)
    graphs = graphs.with_targets(outcomes.targets_of(table.graphs, plan.target))
    graphs = graphs.with_targets(outcomes.targets_of(vertices, table.on_vertices(plan.target)), "vertex")
    if class_ in table.graph_attributes or class_ in table.broken["graphs"]:
        graphs = outcomes.with_graph_classes(graphs, outcomes.classes_of(table.graphs, class_))
    graphs = _with_answers(graphs, table, choices.more_classes, plan.more_classes, outcomes.classes_of)
    graphs = _with_answers(graphs, table, choices.more_targets, plan.more_targets, outcomes.targets_of)
    # A table's column `Class` is the attribute `class`, but a predictor's columns are named as the user named it.
    class_names = *(choices.class_ or name for name in _outcome_name(table, class_)), *choices.more_classes
    target_names = *(choices.target or name for name in _outcome_name(table, plan.target)), *choices.more_targets
    return with_notes(graphs, class_names=class_names, target_names=target_names)


def _with_answers(
    graphs: Graphs, table: Table, asked: Sequence[str], names: list[str], values_of: Callable[[Items, str], Any]
) -> Graphs:
    """Further classes or targets stay attributes, but are read as the first is."""
    for spelling, name in zip(asked, names, strict=True):
        is_of_graphs = name in table.graph_attributes or name in table.broken["graphs"]
        values = values_of(table.graphs if is_of_graphs else table.vertices, name)
        if values is not None:
            graphs = graphs.with_attributes({spelling: values}, "graph" if is_of_graphs else "vertex")
    return graphs


def _held_by_graphs(table: Table, items: Items, names: Iterable[str]) -> list[str]:
    """Those of the items' attributes that their graphs' give back in full, gaps included."""

    def is_held(name: str) -> bool:
        own, of_graphs = items.attributes.get(name, {}), table.graph_attributes.get(name, {})
        return all(own.get(k) == of_graphs.get(graph) for k, graph in enumerate(items.graphs.tolist()))

    return list(filter(is_held, names))


def _outcome_name(table: Table, name: str | None) -> tuple[str, ...]:
    """None where the table lacks it, or where a label of that name is another thing, as an atom's `charge` is."""
    is_held = table.on_vertices(name) if name in table.attributes else name in table.graph_attributes
    return (name,) if name and is_held else ()


def _columns(items: Items, layout: Layout, spellings: Mapping[str, str]) -> dict[str, Shaped[np.ndarray, "size _"]]:
    columns = {name: columns_of(items, name, kinds) for name, kinds in layout.items()}
    for table in columns.values():
        if spellings and table.dtype == object:
            table.flat[:] = [spellings.get(cell, cell) for cell in table.flat]
    return columns


def _edges_of(
    table: Table, plan: _Plan, edge_label: Columns, slots: Int[np.ndarray, " E"] | None, reverse: bool
) -> tuple[Edges, Int[np.ndarray, " e"], int]:
    pairs = np.column_stack([table.parents, table.children]).astype(np.int64)
    is_made_undirected = not plan.directed and table.directions != {False}
    one_way = edge_lists.surplus(pairs, edge_label) if is_made_undirected else None
    return _slotted(pairs, reverse and plan.directed, one_way, slots)


def _slotted(
    pairs: edge_lists.Pairs,
    reverse: bool,
    one_way: Int[np.ndarray, " n"] | None,
    slots: Int[np.ndarray, " E"] | None = None,
) -> tuple[Edges, Int[np.ndarray, " e"], int]:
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
    listed, n_slots, filled = listed[order], int(edges.slot.max(initial=-1)) + 1, edges.child != EMPTY_SLOT
    if filled.all():  # A copy would set the peak of a reader's memory.
        return edges, listed, n_slots
    return Edges(*(column[filled] for column in edges)), listed[filled], n_slots


def _names(option: str, names: Names) -> tuple[str, ...]:
    listed = (names,) if isinstance(names, str) or not isinstance(names, Iterable) else tuple(names)
    for name in listed:
        check_type(option, name, str, "the name of an attribute, or a list of names")
    return listed
