"""Which rows are left out together, so that a held-out score is that of new data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from jaxtyping import Bool, Float, Int, Shaped

from .._base.arrays import positions_in_runs
from .._data.classes import Per
from .._data.graphs import Graphs
from .repeats import Repeats, counterparts
from .sequences import are_sequences

Scheme = Literal["graphs", "cases", "vertices", "parts", "forward"]

_FEWEST_GRAPHS = 5
"""With fewer, the task is to fill in the unknown vertices of these very graphs."""
_LARGEST_FOLD = 512
"""Leaving out a fold in closed form costs the square of its size."""
_PARTS = 3


@dataclass(frozen=True, eq=False)
class Holdout:
    """The folds of n rows.

    Attributes:
        scheme: "graphs", "cases" and "vertices" predict each fold from all the others, in closed form. "parts" does
            so by fitting again. "forward" fits again on the folds with lower numbers, so fold 0 is never predicted.
        folds: (n,) the number of each row's fold.
        weights: (n,) what each row counts in a score. The copies of a graph share one weight.
        tuning: other folds by which to choose the penalty.
        masses: (n,) what each row counts in a fit, if not 1.
    """

    scheme: Scheme
    folds: Int[np.ndarray, " n"]
    weights: Float[np.ndarray, " n"]
    tuning: "Holdout | None" = None
    masses: Float[np.ndarray, " n"] | None = None

    @classmethod
    def of_single_rows(cls, n: int) -> "Holdout":
        return cls("graphs", np.arange(n), np.ones(n))

    @property
    def refits(self) -> bool:
        return self.scheme in ("parts", "forward")

    def splits(self) -> Iterator[tuple[Bool[np.ndarray, " n"], Bool[np.ndarray, " n"]]]:
        """Where it refits, the masks of the rows to learn from and of those to predict."""
        for fold in np.unique(self.folds):
            learned = self.folds < fold if self.scheme == "forward" else self.folds != fold
            if learned.any():
                yield learned, self.folds == fold

    def take(self, rows: Int[np.ndarray, " m"]) -> "Holdout":
        tuning = None if self.tuning is None else self.tuning.take(rows)
        return Holdout(
            self.scheme,
            self.folds[rows],
            self.weights[rows],
            tuning,
            None if self.masses is None else self.masses[rows],
        )

    def with_masses(self, masses: Float[np.ndarray, " n"]) -> "Holdout":
        tuning = None if self.tuning is None else self.tuning.with_masses(masses)
        return replace(self, weights=self.weights * masses, tuning=tuning, masses=masses / masses.mean())


def holdout_for(
    graphs: Graphs, per: Per, outcomes: Shaped[np.ndarray, " items"], known: Bool[np.ndarray, " items"]
) -> Holdout:
    """For the graphs or the vertices that are `known`. Both arrays are (G,) or (V,)."""
    repeats = Repeats.of(graphs)
    owners = np.flatnonzero(known) if per == "graph" else graphs.graph_index[known]
    weights = _weights(repeats.kinds, owners)
    outcomes = outcomes[known]
    vary_within_graphs = np.any((owners[1:] == owners[:-1]) & (outcomes[1:] != outcomes[:-1]))
    if vary_within_graphs and are_sequences(graphs):
        folds = _periods(owners, graphs.heights[known])
        return Holdout("forward", folds, np.where(folds > 0, weights, 0))

    kinds, folds = np.unique(repeats.kinds[owners], return_inverse=True)
    if per == "vertex" and len(kinds) < (_FEWEST_GRAPHS if vary_within_graphs else 2):
        return Holdout("vertices", counterparts(graphs, repeats.kinds)[known], weights)
    if np.bincount(owners).max() > _LARGEST_FOLD:
        return Holdout("parts", folds % _PARTS, weights)
    holdout = Holdout("cases" if repeats.are_cases else "graphs", folds, weights)
    if np.array_equal(repeats.kinds, repeats.rare_kinds):
        return holdout
    # A penalty that suits only new graphs could forget the answers for those that keep coming.
    return replace(holdout, tuning=Holdout("graphs", repeats.rare_kinds[owners], _weights(repeats.rare_kinds, owners)))


def _weights(kinds: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """(n,) for rows of the graphs `owners`, one over the number of those graphs that are of its kind."""
    return 1 / np.bincount(kinds[np.unique(owners)])[kinds[owners]]


def _periods(owners: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """(n,) 0 for the first half of each sequence's rows, then 1, 2 and 3 for the thirds of its second half."""
    sizes, places = np.bincount(owners), np.empty(len(owners), np.int64)
    places[np.lexsort((steps, owners))] = positions_in_runs(sizes)
    return np.maximum(2 * _PARTS * places // sizes[owners] - _PARTS + 1, 0)
