"""Which rows are left out together, so that a held-out score is that of new data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from jaxtyping import Bool, Float, Int

from .._base.arrays import positions_in_runs
from .._data.classes import Per
from .._data.graphs import Graphs
from .repeats import Repeats, counterparts
from .sequences import are_sequences

N_PARTS = 5
"""What is chosen or calibrated for the folds of one part is learned from the other parts."""

_FEWEST_GRAPHS = 5
"""With fewer, the task is to fill in the unknown vertices of these very graphs."""
_LARGEST_FOLD = 2000
"""Leaving out a fold in closed form costs the cube of its size."""
_PERIODS = 3
_MOSTLY_DISTINCT = 0.9


@dataclass(frozen=True, eq=False)
class Holdout:
    """The folds of n rows.

    Attributes:
        folds: (n,) the number of each row's fold.
        weights: (n,) what each row counts in a score. The copies of a graph share one weight.
        masses: (n,) what each row counts in a fit.
        way: "closed" predicts each fold from all the others, in closed form, and "refit" does so by fitting again.
            "forward" fits again on the folds with lower numbers, so fold 0 is never predicted.
        how, speaks_for: in words, what is left out, and the kind of new data that this stands for.
        tuning: other folds by which to choose and to calibrate.
    """

    folds: Int[np.ndarray, " n"]
    weights: Float[np.ndarray, " n"]
    masses: Float[np.ndarray, " n"]
    way: Literal["closed", "refit", "forward"] = "closed"
    how: str = ""
    speaks_for: str = ""
    tuning: "Holdout | None" = None

    @classmethod
    def of_single_rows(cls, n: int) -> "Holdout":
        return cls(np.arange(n), np.ones(n), np.ones(n))

    @classmethod
    def of_groups(cls, groups: np.ndarray, weights: np.ndarray, noun: str, speaks_for: str, how: str = "") -> "Holdout":
        """Each group is left out, or a fifth of them where one is very large."""
        _, folds, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        if sizes.max() <= _LARGEST_FOLD:
            return cls(folds, weights, np.ones(len(folds)), "closed", how or f"each {noun} left out", speaks_for)
        how = f"each {noun} left out" if len(sizes) <= N_PARTS else f"the data left out in five parts, by {noun}"
        return cls(folds % N_PARTS, weights, np.ones(len(folds)), "refit", how, speaks_for)

    @classmethod
    def of_periods(cls, shares: Float[np.ndarray, " n"], weights: np.ndarray, how: str, speaks_for: str) -> "Holdout":
        """`shares` is how much of the data comes before each row. The second half is predicted, in thirds."""
        folds = np.maximum((2 * _PERIODS * shares + 1e-9).astype(np.int64) - _PERIODS + 1, 0)
        return cls(folds, np.where(folds > 0, weights, 0), np.ones(len(folds)), "forward", how, speaks_for)

    @property
    def refits(self) -> bool:
        return self.way != "closed"

    @property
    def parts(self) -> Int[np.ndarray, " n"]:
        return self.folds % N_PARTS

    def splits(self) -> Iterator[tuple[Bool[np.ndarray, " n"], Bool[np.ndarray, " n"]]]:
        """Where it refits, the masks of the rows to learn from and of those to predict."""
        for fold in np.unique(self.folds):
            learned = self.folds < fold if self.way == "forward" else self.folds != fold
            if learned.any():
                yield learned, self.folds == fold

    def take(self, rows: Int[np.ndarray, " m"]) -> "Holdout":
        tuning = None if self.tuning is None else self.tuning.take(rows)
        folds, weights = self.folds[rows], self.weights[rows]
        if self.way == "forward":  # These rows may start later.
            folds = folds - folds.min()
            weights = weights * (folds > 0)
        return replace(self, folds=folds, weights=weights, masses=self.masses[rows], tuning=tuning)

    def with_masses(self, masses: Float[np.ndarray, " n"]) -> "Holdout":
        tuning = None if self.tuning is None else self.tuning.with_masses(masses)
        return replace(self, weights=self.weights * masses, tuning=tuning, masses=masses / masses.mean())


def owners_of(graphs: Graphs, per: Per, items: Int[np.ndarray, " n"]) -> Int[np.ndarray, " n"]:
    """The graphs of these graphs or vertices."""
    return items if per == "graph" else graphs.graph_index[items]


def at_random(graphs: Graphs, per: Per, items: Int[np.ndarray, " n"], vary_within_graphs: bool) -> Holdout:
    """For these graphs or vertices, where new data is drawn as they were."""
    repeats, owners = Repeats.of(graphs), owners_of(graphs, per, items)
    weights, kinds = shared_by_copies(repeats.kinds, owners), repeats.kinds[owners]
    if vary_within_graphs and are_sequences(graphs):
        sizes, places = np.bincount(owners), np.empty(len(owners), np.int64)
        places[np.lexsort((graphs.heights[items], owners))] = positions_in_runs(sizes)
        how = "later steps predicted from earlier ones"
        return Holdout.of_periods(places / sizes[owners], weights, how, "the next steps of these sequences")
    if per == "vertex" and len(np.unique(kinds)) < (_FEWEST_GRAPHS if vary_within_graphs else 2):
        places = counterparts(graphs, repeats.kinds)[items]
        return Holdout.of_groups(places, weights, "vertex", "other vertices of these very graphs")
    if repeats.are_cases:
        how = "each graph left out alone, as all are copies of a few"
        return Holdout.of_groups(kinds, weights, "graph", "more copies of these few graphs", how)
    speaks_for = "new graphs that are drawn as these were, with as many close relatives among them"
    if weights.mean() < _MOSTLY_DISTINCT:
        speaks_for = "graphs that the data lacks; copies count once, so a test set with repeats may score otherwise"
    holdout = Holdout.of_groups(kinds, weights, "graph", speaks_for, "each graph left out with its copies")
    if holdout.refits or np.array_equal(repeats.kinds, repeats.rare_kinds):
        return holdout
    # A penalty that suits only new graphs could forget the answers for those that keep coming.
    rare = repeats.rare_kinds
    return replace(holdout, tuning=Holdout(rare[owners], shared_by_copies(rare, owners), holdout.masses))


def shared_by_copies(kinds: Int[np.ndarray, " G"], owners: Int[np.ndarray, " n"]) -> Float[np.ndarray, " n"]:
    """For rows of the graphs `owners`, one over the number of those graphs that are of its kind."""
    return 1 / np.bincount(kinds[np.unique(owners)])[kinds[owners]]
