"""What is to be predicted: the classes or the targets, of graphs or of vertices, and whether they can be."""

import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np
from jaxtyping import Bool, Shaped

from .._base.conversion import as_text, is_given
from .._base.errors import check_choice
from .._data.checks import error_in
from .._data.classes import Per, are_of_vertices, classes_by_vertex, sorted_classes, voters
from .._data.graphs import Graphs
from .._data.joining import check_graphs
from .._data.notes import names_of_answers, outcome_names, spellings_of, with_notes
from .._labels.outcomes import with_shared_targets
from .._model.model import Model, spec_of

Outcome = Literal["classes", "targets"]
Answers = Literal["classes", "targets", "both"]

_FEWEST_TO_COMPARE = 10
"""Fewer outcomes could equal a column by chance."""
_FEWEST_IDS, _MOST_CLASSES = 20, 1000
_MOST_FRACTIONAL_CLASSES, _MOST_WHOLE_CLASSES = 10, 20


def answers_of(
    model: Model | None, graphs: Graphs, of: Answers | None, per: Per | None
) -> tuple[Per, dict[str, tuple[Shaped[np.ndarray, " items"], Bool[np.ndarray, " items"]]]]:
    """Whose they are; and by name, each class or target as `outcomes_of` gives it. They pass `check_outcomes`."""
    if of is not None:
        check_choice("of", of, get_args(Answers))
    kinds = get_args(Outcome) if of == "both" else [choose_task(graphs, of, per)[0]]
    answers = {}
    for kind in kinds:
        for name in answer_names(graphs, kind):
            if name in answers:
                raise error_in(graphs, f"{name} cannot be both a class and a target")
            own = with_answer(graphs, kind, name)
            _, per = choose_task(own, kind, per, name if len(kinds) * len(answer_names(graphs, kind)) > 1 else None)
            check_outcomes(model, own, kind, per)
            answers[name] = outcomes, known = outcomes_of(own, kind, per)
            if kind == "classes":
                _check_not_ids(graphs, name, outcomes[known])
    return per or "graph", answers


def choose_task(graphs: Graphs, of: Outcome | None, per: Per | None, name: str | None = None) -> tuple[Outcome, Per]:
    """The one rule for what is predicted. `name` is the answer's, for a message."""
    check_graphs(graphs)
    if of is None:
        of = "targets" if has_targets(graphs) else "classes"
    check_choice("of", of, get_args(Outcome))
    if per is None:
        of_vertices = are_of_vertices(graphs) if of == "classes" else np.isnan(graphs.targets).all()
        per = "vertex" if of_vertices else "graph"
    check_choice("per", per, get_args(Per))
    if outcomes_of(graphs, of, per)[1].any():
        return of, per
    other: Per = "vertex" if per == "graph" else "graph"
    if outcomes_of(graphs, of, other)[1].any():
        whose = "vertices'" if per == "graph" else "graphs'"
        cause = f"no {per} has any {name or of}, as they are the {whose}; give --per {other}, in Python per={other!r}"
    else:
        cause = f"no {per} has any {name or of}; name them with --class or --target"
    raise error_in(graphs, cause)


def answer_names(graphs: Graphs, of: Outcome) -> list[str]:
    """That of the graphs' own classes or targets, then those of any further ones, which are attributes."""
    own, *others = names_of_answers(graphs, of) or ["class" if of == "classes" else "target"]
    return [own, *(name for name in others if name in graphs.graph_attributes or name in graphs.attributes)]


def check_read_with(graphs: Graphs, of: Outcome, name: str) -> None:
    """Refuse to score an answer against another, where the data has both."""
    check_graphs(graphs)
    read_with = [own.casefold() for own in names_of_answers(graphs, of)]
    if read_with and name.casefold() not in read_with and spellings_of(graphs, name):
        role, option = ("class", "class_") if of == "classes" else ("target", "target")
        raise error_in(graphs, f"the data's {role} is {answer_names(graphs, of)[0]}; read it with {option}={name!r}")


def with_one_answer(graphs: Graphs) -> Graphs:
    """Without any further classes and targets."""
    return with_notes(
        graphs,
        class_names=names_of_answers(graphs, "classes")[:1],
        target_names=names_of_answers(graphs, "targets")[:1],
    )


def with_answer(graphs: Graphs, of: Outcome, name: str) -> Graphs:
    """The graphs with this answer as their own, if it is one of the further ones."""
    if name not in answer_names(graphs, of)[1:]:
        return graphs
    per: Per = "graph" if name in graphs.graph_attributes else "vertex"
    values = (graphs.graph_attributes if per == "graph" else graphs.attributes)[name]
    if of == "classes":
        return with_notes(graphs.with_classes(values, per), class_names=(name,))
    graphs = graphs.with_targets(None).with_targets(None, "vertex").with_targets(values, per)
    return with_notes(graphs if per == "graph" else with_shared_targets(graphs), target_names=(name,))


def has_targets(graphs: Graphs) -> bool:
    return not (np.isnan(graphs.targets).all() and np.isnan(graphs.vertex_targets).all())


def outcomes_of(
    graphs: Graphs, of: Outcome, per: Per, name: str = ""
) -> tuple[Shaped[np.ndarray, " items"], Bool[np.ndarray, " items"]]:
    """Floats, or classes as objects; and where they are known. Of several answers, `name` says which."""
    check_graphs(graphs)
    graphs = with_answer(graphs, of, name)
    if of == "targets":
        targets = graphs.targets if per == "graph" else graphs.vertex_targets
        return targets, ~np.isnan(targets)
    classes = graphs.classes.astype(object) if per == "graph" else graphs.vertex_classes
    if per == "vertex" and np.array_equal(classes, graphs.with_classes(graphs.classes).vertex_classes):
        classes = classes_by_vertex(graphs)  # They are the graphs', and only stand on the roots.
    return classes, is_given(classes)


def check_outcomes(model: Model | None, graphs: Graphs, of: Outcome, per: Per) -> None:
    """Refuse classes that are quantities, and outcomes that the model reads: without one, the graphs' own label."""
    outcomes, known = outcomes_of(graphs, of, per)
    if of == "classes":
        _check_discrete(graphs, outcomes[known])
    check_not_in_label(model, graphs, of, per, outcomes, known)


def check_not_in_label(
    model: Model | None,
    graphs: Graphs,
    of: Outcome,
    per: Per,
    outcomes: Shaped[np.ndarray, " items"],
    known: Bool[np.ndarray, " items"],
) -> None:
    """By the names that they were read under, or by their values. The arrays are as `outcomes_of` gives them."""
    label = _label_names(model, graphs)
    named = (name for name in outcome_names(graphs) if name.casefold() in map(str.casefold, label))
    name = next(named, None) or _equal_column(graphs, label, per, outcomes, known)
    if name is not None:
        role, option = ("class", "class_") if of == "classes" else ("target", "target")
        raise error_in(
            graphs,
            f"the {role} is {name}, which is part of the model's label, so the map would give it away; train without "
            f"it: somsd train {shlex.quote(graphs.source or 'DATA')} --{role} {shlex.quote(name)} -o MODEL, with no "
            f"--label that names it. In Python, read with {option}={name!r}, or leave that column out of the labels",
        )


def _check_not_ids(graphs: Graphs, name: str, classes: np.ndarray) -> None:
    """A class with one member can never be predicted for it when it is held out, and costs a column all the same."""
    counts = Counter(classes.tolist())
    n_alone = sum(count == 1 for count in counts.values())
    if len(counts) >= _FEWEST_IDS and n_alone > len(classes) / 2:
        cause = f"{n_alone:,} of the {len(classes):,} values of {name} occur once, so they are ids and no classes"
        raise error_in(graphs, f"{cause}; name a column with a few classes, or search with somsd similar")
    if len(counts) > _MOST_CLASSES:
        raise error_in(graphs, f"{name} has {len(counts):,} classes, and a predictor takes at most {_MOST_CLASSES:,}")


def _check_discrete(graphs: Graphs, classes: np.ndarray) -> None:
    names = sorted_classes(classes)
    try:
        numbers = np.array(names, float)  # A file's classes are text.
    except (TypeError, ValueError, OverflowError):
        return
    if len(names) < 3 or numbers.ndim != 1 or not np.isfinite(numbers).all():
        return
    are_mostly_distinct = len(names) > len(classes) / 2
    if np.any(numbers != np.round(numbers)):
        may_be_codes = isinstance(names[0], str) or len(names) <= _MOST_FRACTIONAL_CLASSES  # Such as section 2.1.
        is_quantity = are_mostly_distinct or not may_be_codes
    else:  # Numbered classes leave few numbers out.
        is_quantity = are_mostly_distinct and len(names) > _MOST_WHOLE_CLASSES and np.ptp(numbers) > 2 * len(names)
    if is_quantity:
        raise error_in(
            graphs,
            f"the classes are {len(names):,} numbers from {numbers.min():g} to {numbers.max():g}, which is a "
            "continuous quantity; predict it with --target, in Python with_targets or SomRegressor",
        )


def _label_names(model: Model | None, graphs: Graphs) -> tuple[str, ...]:
    """The attributes of vertices and edges that are read. A model without names reads the graphs' columns in order."""
    own = graphs.label_names + graphs.category_names
    if model is None:
        return own + graphs.edge_label_names + graphs.edge_category_names
    spec = spec_of(model)
    of_edges = tuple(spec.edge_labelling.names) if spec.edge_labelling else ()
    return (spec.labelling.label_names + spec.labelling.category_names or own) + of_edges


def _equal_column(
    graphs: Graphs, label: tuple[str, ...], per: Per, outcomes: np.ndarray, known: np.ndarray
) -> str | None:
    """The name of a column of the label that holds these very outcomes; a graph's, on all its roots."""
    if known.sum() < _FEWEST_TO_COMPARE or np.all(outcomes[known] == outcomes[known][:1]):
        return None
    rows = voters(graphs) if per == "graph" else np.arange(graphs.n_vertices)
    items = graphs.graph_index[rows] if per == "graph" else rows
    rows, outcomes = rows[known[items]], outcomes[items[known[items]]]
    for name, column in _columns(graphs, label):
        if all(a == b or as_text(a) == as_text(b) for a, b in zip(column[rows], outcomes, strict=True)):
            return name
    return None


def _columns(graphs: Graphs, label: tuple[str, ...]) -> Iterator[tuple[str, np.ndarray]]:
    """Each column of the vertices' label, (V,), with those that a model borrows from the attributes."""
    tables = ("label", graphs.label_names, graphs.labels), ("category", graphs.category_names, graphs.categories)
    for kind, names, table in tables:
        for k, column in enumerate(table.T):
            if not names:
                yield f"{kind} {k}", column
            elif names[k] in label:
                yield names[k], column
    for name in dict.fromkeys(label):
        if name in graphs.attributes:
            yield name, graphs.attributes[name]
        elif name in graphs.graph_attributes:
            yield name, graphs.graph_attributes[name][graphs.graph_index]
