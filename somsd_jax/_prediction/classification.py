"""Classification by the winners of the roots, or of all vertices."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from jaxtyping import Int, Shaped

from .. import core
from .._base.conversion import narrowed
from .._base.errors import InputError
from .._data.classes import (
    Per,
    are_of_vertices,
    class_numbers,
    classes_by_vertex,
    classes_of_units,
    majority,
    sorted_classes,
    voters,
)
from .._data.graphs import Graphs
from .._inputs.packing import by_row
from .._model.model import Encoding, Model, check_model
from ..core._internal import search
from .sequences import are_sequences, causal_levels
from .task import check_outcomes, choose_task


@dataclass(frozen=True, eq=False)
class Classification:
    """The classes that a map gives to G test graphs, or to their V vertices.

    Attributes:
        predicted: (G,) a class for every test graph, or (V,) for every vertex.
        classes: the C classes of both sets, sorted.
        pairs: (n, 3) the place in `classes` of a true class, that of a predicted one, and how often they met.
            Those with no class are not counted.
        per: "graph" or "vertex".
    """

    predicted: Shaped[np.ndarray, " items"]
    classes: list[Any]
    pairs: Int[np.ndarray, "n 3"]
    _source: str | None = None
    per: Per = "graph"

    @cached_property
    def confusion(self) -> Int[np.ndarray, "C C"]:
        """`pairs` as a table of counts, with the true class as the row."""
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


def classify(model: Model, train: Graphs, test: Graphs, *, per: Per | None = None) -> Classification:
    """Give each unit the majority class of the training roots that it wins, and match test roots to those units.

    A graph with several roots takes their majority. In an undirected graph, or one with no root, every
    vertex counts as one. Ties between classes go to the first in sorted order.

    With `per="vertex"`, every vertex votes with its own class and gets one. That is the default where the classes
    are the vertices'. The class of a step of a sequence depends on that step and its past alone.
    """
    check_model(model)
    _, per = choose_task(train, "classes", per)
    model = levels_that_classify(model, train, per)
    return classify_encoded(model.som, train, model.encode(train), test, model.encode_levels(test)[-1], per)


def levels_that_classify(model: Model, train: Graphs, per: Per) -> Model:
    """Those that read neither the classes nor the future of a step; an error if there are none."""
    check_outcomes(model, train, "classes", per)
    return causal_levels(model, train.source) if per == "vertex" and are_sequences(train) else model


def classify_encoded(
    som: core.Som,
    train: Graphs,
    train_winners: Int[np.ndarray, " V"],
    test: Graphs,
    encoded: Encoding,
    per: Per | None = None,
) -> Classification:
    _, per = choose_task(train, "classes", per)
    are_own = per == "vertex" and are_of_vertices(train)
    known = classes_by_vertex(train, are_own)
    truth = classes_by_vertex(test, are_own) if per == "vertex" else test.classes
    classes, trained, tested = sorted_classes(known, truth), sorted_classes(known), sorted_classes(truth)
    if tested and set(trained).isdisjoint(tested):
        examples = f"{trained[0]!r} and {tested[0]!r}"
        warnings.warn(f"the training and test sets share no class; their first are {examples}", stacklevel=3)
    rows = voters(train) if per == "graph" else np.arange(train.n_vertices)
    unit_classes = classes_of_units(train_winners[rows], class_numbers(known[rows], classes), som.lattice.n_units)

    inputs, given = by_row(encoded.packed.inputs, encoded.winners)
    units = np.asarray(search(som, inputs.table, given=given, among=unit_classes >= 0))[np.asarray(inputs.rows)]
    predicted = unit_classes[units]
    if per == "graph":
        rows = voters(test)
        predicted = majority(test.graph_index[rows], predicted[rows], len(test))

    truth = class_numbers(truth, classes)
    pairs = np.column_stack(np.unique(np.column_stack([truth, predicted])[truth >= 0], axis=0, return_counts=True))
    return Classification(narrowed(np.fromiter(classes, object)[predicted]), classes, pairs, test.source, per)
