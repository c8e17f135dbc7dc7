"""Classification by the winners of the roots."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import core
from .._base.conversion import narrowed
from .._base.errors import InputError
from .._data.classes import check_classes, class_numbers, classes_of_units, majority, sorted_classes, voters
from .._data.graphs import Graphs
from .._inputs.packing import by_row
from .._models.model import Encoding, Model, check_model
from ..core._steps.packed import unpack
from ..core._steps.search import search


@dataclass(frozen=True, eq=False)
class Classification:
    """The classes that a map gives to G test graphs.

    Attributes:
        predicted: (G,) a class for every test graph.
        classes: the C classes of both sets, sorted.
        pairs: (n, 3) the place in `classes` of a true class, that of a predicted one, and how often they met.
            Test graphs with no class are not counted.
    """

    predicted: np.ndarray
    classes: list[Any]
    pairs: np.ndarray
    _source: str | None = None

    @cached_property
    def confusion(self) -> np.ndarray:
        """(C, C) `pairs` as a table of counts, with the true class as the row."""
        counts = np.zeros((len(self.classes), len(self.classes)), np.int64)
        counts[self.pairs[:, 0], self.pairs[:, 1]] = self.pairs[:, 2]
        return counts

    @property
    def accuracy(self) -> float:
        """The share of right answers among the test graphs that have a class."""
        if not len(self.pairs):
            place = f"{self._source}: " if self._source else ""
            raise InputError(f"{place}accuracy needs classes, and no graph of the test set has one")
        truth, predicted, counts = self.pairs.T
        return float(counts[truth == predicted].sum() / counts.sum())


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
    inputs, given = by_row(unpack(encoded.packed), encoded.winners)
    units = np.asarray(search(som, inputs.table, given=given, among=unit_classes >= 0))[np.asarray(inputs.rows)[rows]]
    predicted = majority(test.graph_index[rows], unit_classes[units], len(test))

    truth = class_numbers(test, classes)
    pairs = np.column_stack(np.unique(np.column_stack([truth, predicted])[truth >= 0], axis=0, return_counts=True))
    return Classification(narrowed(np.fromiter(classes, object)[predicted]), classes, pairs, test.source)
