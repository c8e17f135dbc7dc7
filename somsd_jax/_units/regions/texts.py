"""Names and summaries for groups of a level's vertices. `groups` is (V,), from 0 to under `count`."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from ..._base.arrays import factorize
from ..._data.chemistry import as_molecules
from ..._data.classes import numbered_classes
from ..._data.graphs import Graphs, coded_categories, filled_labels
from ..._data.legends import shown_categories
from ..._data.notes import has_fields
from ..._data.sketches import with_numbers
from ..._drawing.depiction import words_of
from ..contents import Contents, Tally

_LONGEST_NAME, _CANDIDATES, _LISTED = 24, 4, 3
_WORTH_OF_A_STEP = 0.8
"""A longer name must fit this much better."""


class _Candidate(NamedTuple):
    """A part as a group's name.

    Attributes:
        fit: the F1 score of "has this part" as a test for "is in the group".
        share: of the group's vertices that have it.
    """

    fit: float
    share: float
    text: str
    group: int
    steps: int
    row: int


def names_of(contents: Contents, groups: Int[np.ndarray, " V"], count: int) -> tuple[list[str], list[int | None]]:
    """A name for each group, and a vertex that it fits. The best fits choose first, and avoid each other's names."""
    by_group: dict[int, list[_Candidate]] = {}
    for candidate in sorted(_candidates(contents, groups, count), key=lambda candidate: -candidate.fit):
        by_group.setdefault(candidate.group, []).append(candidate)
    names, taken = ["unused"] * count, set[str]()
    rows: list[int | None] = [None] * count
    for group, own in by_group.items():
        own = [candidate for candidate in own if len(candidate.text) <= _LONGEST_NAME] or own
        if contents.graphs.label_width and not contents.graphs.categories.size:
            best = max(own, key=lambda candidate: candidate.share)
            names[group] = f"{_name(best, own)} near {_mean_label(contents, groups == group)}"
        else:
            best = next((candidate for candidate in own if candidate.text not in taken), own[0])
            names[group] = _name(best, own)
            taken.add(best.text)
            if names[group].endswith("…") and _are_leaves(contents.graphs, groups == group):
                names[group] = f"leaves: {names[group]}"
        rows[group] = best.row
    return names, rows


def _name(best: _Candidate, others: list[_Candidate]) -> str:
    """A name gets more parts until it holds for half of the group, and says so if there is no room for enough."""
    name, share = best.text, best.share
    for other in others:
        is_new = other.steps == best.steps and other.text != best.text
        if is_new and share < 0.5 and len(name + other.text) <= _LONGEST_NAME:
            name, share = f"{name}, {other.text}", share + other.share
    return f"{name}, …" if share < 0.5 else name


def _candidates(contents: Contents, groups: np.ndarray, count: int) -> Iterator[_Candidate]:
    sizes = np.bincount(groups, minlength=count)
    for steps, kinds, text_of in _ways_to_name(contents):
        tally, totals = Tally.of(groups, kinds, count), np.bincount(kinds)
        fits = 2 * tally.counts / (sizes[groups[tally.firsts]] + totals[kinds[tally.firsts]]) * _WORTH_OF_A_STEP**steps
        for group, (start, end) in enumerate(pairwise(tally.offsets)):
            for entry in start + np.argsort(-fits[start:end], kind="stable")[:_CANDIDATES]:
                row, share = int(tally.firsts[entry]), float(tally.counts[entry] / sizes[group])
                if text := text_of(row):
                    yield _Candidate(fits[entry], share, text, group, steps, row)


def _ways_to_name(contents: Contents) -> Iterator[tuple[int, Int[np.ndarray, " V"], Callable[[int], str]]]:
    """Each with its steps, the vertices' kinds, and a row's text. The first of several categories counts as -1 step."""
    graphs, sketch = contents.graphs, contents.sketch
    if not graphs.categories.size:
        yield 0, graphs.out_degrees, partial(_degree, graphs)
        return
    if graphs.categories.shape[1] > 1 and not as_molecules(graphs):
        yield -1, coded_categories(graphs)[0][1], shown_categories(graphs)[:, 0].__getitem__
    for steps in range(3 if contents.reach.below else min(contents.reach.steps, 2) + 1):
        yield steps, sketch.kinds(steps), partial(sketch, steps=steps, numbers=False)


def _are_leaves(graphs: Graphs, is_member: np.ndarray) -> bool:
    """Nearly all, in data that has other vertices too."""
    return bool(graphs.directed and graphs.n_slots and np.mean(graphs.out_degrees[is_member] == 0) >= 0.9)


def _degree(graphs: Graphs, row: int) -> str:
    none, one, several = ("leaves", "child", "children") if graphs.directed else ("alone", "neighbour", "neighbours")
    degree = graphs.out_degrees[row]
    if degree:
        return f"{degree} {one if degree == 1 else several}"
    return none if graphs.n_slots else "vertices"


def summaries_of(contents: Contents, groups: Int[np.ndarray, " V"], count: int, outcomes: bool) -> list[str]:
    graphs, sketch, everything = contents.graphs, contents.sketch, np.arange(len(groups))
    facts: list[list[str]] = [[] for _ in range(count)]

    def list_commonest(title: str, rows: np.ndarray, kinds: np.ndarray, text: Callable[[int], str]) -> None:
        tally, sizes = Tally.of(groups[rows], kinds[rows], count), np.bincount(groups[rows], minlength=count)
        for group in np.flatnonzero(sizes).tolist():
            listed = [f"{text(rows[first])} {_percent(n / sizes[group])}" for first, n in tally.top(group, _LISTED)]
            fact = f"{title}: {', '.join(listed)}"
            if more := tally.left_out(group, _LISTED):
                fact += f" and {more:,} more"
            facts[group].append(fact)

    if graphs.categories.size:
        list_commonest("Labels", everything, sketch.word_kinds, lambda row: sketch.words[row] or "•")
    if graphs.label_width and not has_fields(graphs):
        for group in np.unique(groups).tolist():
            facts[group].append(f"Mean label: {_mean_label(contents, groups == group)}")
    if len(graphs.edges.child):
        list_commonest("With their neighbours", everything, sketch.kinds(1), lambda row: sketch(row, 1, numbers=False))
    if (words := words_of(graphs)) is not None:
        list_commonest("Words", np.flatnonzero(words != ""), factorize(words)[1], lambda row: f"“{words[row]}”")
    if outcomes:
        for group, fact in (*_classes(contents, groups), *_targets(contents, groups)):
            facts[group].append(fact)
    return [". ".join(own or ["No vertex lands here"]) + "." for own in facts]


def _classes(contents: Contents, groups: np.ndarray) -> Iterator[tuple[int, str]]:
    """The class whose share of a group's vertices most exceeds its share of all."""
    names, numbers = numbered_classes(contents.graphs)
    if len(names) < 2:
        return
    groups, numbers = groups[numbers >= 0], numbers[numbers >= 0]
    for group in np.unique(groups).tolist():
        own = numbers[groups == group]
        shares, base = (np.bincount(some, minlength=len(names)) / len(some) for some in (own, numbers))
        best = int(np.argmax(shares - base))
        yield group, f"Class {names[best]}: {_percent(shares[best])} of its vertices, and {_percent(base[best])} of all"


def _targets(contents: Contents, groups: np.ndarray) -> Iterator[tuple[int, str]]:
    graphs = contents.graphs
    targets = graphs.targets[graphs.graph_index] if np.isnan(graphs.vertex_targets).all() else graphs.vertex_targets
    groups, targets = groups[~np.isnan(targets)], targets[~np.isnan(targets)]
    for group in np.unique(groups).tolist():
        mean = targets[groups == group].mean()
        yield group, f"Mean target: {mean:.3g} for its vertices, {targets.mean():.3g} for all"


def _mean_label(contents: Contents, is_member: np.ndarray) -> str:
    means = filled_labels(contents.graphs)[is_member].mean(axis=0)
    return with_numbers("", [float(f"{mean:.3g}") for mean in means])


def _percent(share: float) -> str:
    """It says 0% and 100% only of none and all."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
