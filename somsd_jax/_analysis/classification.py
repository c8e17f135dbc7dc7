"""Classification by the winners of the roots."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import core
from .._base.errors import InputError
from .._data.graphs import Graphs
from .._inputs.packing import settled
from .._models.model import Model, check_model
from .._models.wiring import Encoding
from ..core._steps.encode import search_table


@dataclass(frozen=True, eq=False)
class Classification:
    """The classes that a map gives to G test graphs.

    Attributes:
        predicted: (G,) a class for every test graph.
        classes: the C classes of both sets, sorted.
        confusion: (C, C) counts, with the true class as the row. Test graphs with no class are not counted.
    """

    predicted: np.ndarray
    classes: list[Any]
    confusion: np.ndarray
    _source: str | None = None

    @property
    def accuracy(self) -> float:
        """The share of right answers among the test graphs that have a class."""
        if not self.confusion.any():
            place = f"{self._source}: " if self._source else ""
            raise InputError(f"{place}accuracy needs classes, and no graph of the test set has one")
        return float(np.trace(self.confusion) / self.confusion.sum())


def classify(model: Model, train: Graphs, test: Graphs) -> Classification:
    """Give each unit the majority class of the training roots that it wins, and match test roots to those units.

    A graph with several roots takes their majority. In an undirected graph, or one with no root, every
    vertex counts as one. Ties between classes go to the first in sorted order.
    """
    check_model(model)
    return classify_encoded(model.som, train, model.encode(train), test, model.encode_levels(test)[-1])


def classify_encoded(
    som: core.Som, train: Graphs, train_winners: np.ndarray, test: Graphs, encoded: Encoding
) -> Classification:
    check_classes(train, "training")
    classes, trained, tested = sorted_classes(train, test), sorted_classes(train), sorted_classes(test)
    if tested and set(trained).isdisjoint(tested):
        examples = f"{trained[0]!r} and {tested[0]!r}"
        warnings.warn(f"the training and test sets share no class; their first are {examples}", stacklevel=3)
    unit_classes = classes_of_units(train, train_winners, voters(train), classes, som.lattice.n_units)

    rows = voters(test)
    table, places = settled(encoded.packed, encoded.winners, rows)
    units = np.asarray(search_table(som, table, unit_classes >= 0, np.full(len(table.counts), -1, np.int32)))[places]
    predicted = _majority(test.graph_index[rows], unit_classes[units], len(test))

    truth = _class_numbers(test, classes)
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    np.add.at(confusion, (truth[truth >= 0], predicted[truth >= 0]), 1)
    return Classification(np.fromiter(classes, object)[predicted], classes, confusion, test.source)


def check_classes(graphs: Graphs, role: str) -> None:
    if all(name is None for name in graphs.classes):
        raise graphs._error(f"classification needs classes, and no graph of the {role} set has one")


def sorted_classes(*sets: Graphs) -> list[Any]:
    names = {name for graphs in sets for name in graphs.classes} - {None}
    return sorted(names, key=lambda name: (0, name) if isinstance(name, int | float) else (1, str(name)))


def voters(graphs: Graphs) -> np.ndarray:
    """The rows of the vertices that stand for their graphs."""
    is_root = (graphs.in_degrees == 0) & graphs.directed
    has_root = np.bincount(graphs.graph_index, is_root) > 0
    return np.flatnonzero(is_root | ~has_root[graphs.graph_index])


def classes_of_units(
    graphs: Graphs, winners: np.ndarray, rows: np.ndarray, classes: list[Any], n_units: int
) -> np.ndarray:
    """(N,) for each unit, the place in `classes` of the commonest class among these rows; -1 where none has one."""
    votes = _class_numbers(graphs, classes)[graphs.graph_index[rows]]
    return _majority(winners[rows][votes >= 0], votes[votes >= 0], n_units)


def _class_numbers(graphs: Graphs, classes: list[Any]) -> np.ndarray:
    numbers = {None: -1} | {name: number for number, name in enumerate(classes)}
    return np.array([numbers[name] for name in graphs.classes])


def _majority(groups: np.ndarray, votes: np.ndarray, n_groups: int) -> np.ndarray:
    """(n_groups,) the commonest vote in each group, the lowest of equals; -1 for a group with none."""
    pairs, counts = np.unique(np.column_stack([groups, votes]), axis=0, return_counts=True)
    ranked = pairs[np.argsort(-counts, kind="stable")]
    voted, first = np.unique(ranked[:, 0], return_index=True)
    commonest = np.full(n_groups, -1)
    commonest[voted] = ranked[first, 1]
    return commonest
