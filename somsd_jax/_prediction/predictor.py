"""Classes and targets of graphs or vertices, from the units that they land on."""

from typing import Any, NamedTuple, get_args

import numpy as np
from jaxtyping import Float, Int, Shaped
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from .._base.conversion import as_weights
from .._base.errors import InputError, check_choice
from .._data.checks import error_in
from .._data.classes import Per, class_numbers, sorted_classes
from .._data.graphs import Graphs
from .._model.model import Model, check_model
from .features import Features
from .holdout import Holdout, holdout_for
from .kernels import Kernel
from .readout import Readout, best_of, best_readout
from .sequences import are_sequences, causal_levels
from .task import Outcome, check_outcomes, choose_task, outcomes_of

_FEWEST_LEVELS = 3
_FEWEST_HITS = 4
_HELD_OUT_BY = {
    "graphs": "each graph left out with its copies",
    "cases": "each graph left out alone, as all are copies of a few",
    "vertices": "each vertex left out",
    "parts": "a third of the graphs left out at a time",
    "forward": "later steps predicted from earlier ones",
}


class Explanation(NamedTuple):
    """Why n graphs, or vertices, got their scores.

    Attributes:
        shares: (V,) each vertex's part in its graph's score. For predictions of vertices, a sparse (V, V) array,
            whose row v has the parts of v and its neighbours.
        constants: (n,) the rest of each score.
        scores: (n,) the predicted number, or the score of the class that is explained.
    """

    shares: Float[np.ndarray, " V"] | csr_array
    constants: Float[np.ndarray, " n"]
    scores: Float[np.ndarray, " n"]


class Predictor:
    """Kernel ridge regression on a trained map's hits. docs/predicting.md describes it.

    The penalty, and whether to leave out the top two levels of a deep stack, are chosen on held-out data. A prediction
    for a step of a sequence depends on that step and its past alone.

    Args:
        model: a map, or a stack.
        graphs: those to learn from. Graphs and vertices with no class or target are left out.
        of: "targets" or "classes"; by default targets, if there are any.
        per: "graph" or "vertex"; by default graphs, unless the classes are the vertices' own or only
            vertices have targets.
        kernel: "minmax", "linear" or "sqrt"; by default held-out data chooses that too.
        spread: as in `embed`. By default 0, or 1 if that does better where numbers have few vertices to a unit.
        sample_weight: how much each graph, or each vertex, counts in the fit and in `held_out`.

    Attributes:
        of, per, kernel, levels, spread: what was chosen.
        classes: sorted, or None for targets.
        held_out: the scores, as `score` gives them, of predictions for data that was left out of the fit. A
            supervised map has seen the classes, so its accuracy is NaN.
        held_out_by: how it was left out, in words.
    """

    def __init__(
        self,
        model: Model,
        graphs: Graphs,
        *,
        of: Outcome | None = None,
        per: Per | None = None,
        kernel: Kernel | None = None,
        spread: float | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> None:
        check_model(model)
        self.of, self.per = choose_task(graphs, of, per)
        if kernel is not None:
            check_choice("the kernel", kernel, get_args(Kernel))
        outcomes, known = outcomes_of(graphs, self.of, self.per)
        masses = None if sample_weight is None else as_weights(sample_weight, len(known))
        known = known if masses is None else known & (masses > 0)
        if known.sum() < 2:
            raise error_in(graphs, f"to learn from, at least two need {self.of}, one for each {self.per}")
        check_outcomes(model, graphs, self.of, self.per)
        self._causal = self.per == "vertex" and are_sequences(graphs)
        model = causal_levels(model, graphs.source) if self._causal else model
        holdout, outcomes = holdout_for(graphs, self.per, outcomes, known), outcomes[known]
        holdout = holdout if masses is None else holdout.with_masses(masses[known])
        kernels, n_levels = [kernel] if kernel else get_args(Kernel), len(model.levels)

        def readout_with(spread: float) -> Readout:
            rows = Features(model, graphs, self.per, spread, self._causal).rows[known]
            widths = [rows.shape[1]]
            if self.per == "graph" and n_levels - 2 >= _FEWEST_LEVELS:
                widths.append((n_levels - 2) * model.lattice.n_units)
            return best_readout(rows, outcomes, kernels, widths, holdout)

        spreads = _spreads(model, graphs) if spread is None else [spread]
        readouts = [readout_with(own) for own in spreads]
        self._readout = best_of(readouts)
        self.spread = spreads[readouts.index(self._readout)]
        self.kernel, self.classes = self._readout.kernel, self._readout.classes
        self.levels = self._readout.width // model.lattice.n_units if self.per == "graph" else n_levels
        self._model, self._guess = model.level(self.levels - 1), _trivial_guess(outcomes, np.ones(len(outcomes)))
        self.held_out = _scores(self._readout.held_out, outcomes, _held_out_guess(outcomes, holdout), holdout.weights)
        self.held_out_by = _HELD_OUT_BY[holdout.scheme]
        if "supervised" in model.settings and self.of == "classes":
            self.held_out["accuracy"] = np.nan
            self.held_out_by = "nothing to hold out, as the map was trained with the classes; score a test set"

    def __repr__(self) -> str:
        return f"Predictor({self.of} per {self.per}, kernel {self.kernel}, {self.levels} level(s))"

    def predict(self, graphs: Graphs) -> Shaped[np.ndarray, " items"]:
        """Classes or numbers."""
        return self._readout.predict(self._features(graphs).rows)

    def scores(self, graphs: Graphs) -> Float[np.ndarray, "items C"]:
        """For each of `classes`, near 1 for the right one; or the numbers, as one column."""
        return self._readout.scores(self._features(graphs).rows)

    def score(self, graphs: Graphs) -> dict[str, float]:
        """`accuracy`, or `rmse` and `mae`, each beside that of always guessing the commonest class or the mean."""
        outcomes, known = outcomes_of(graphs, self.of, self.per)
        if not known.any():
            raise error_in(graphs, f"there are no {self.of} to score against, one for each {self.per}")
        return _scores(self.predict(graphs)[known], outcomes[known], self._guess)

    def explain(self, graphs: Graphs, class_: Any = None) -> Explanation:
        """Each vertex's share in the predicted number, or in the score of a class: by default the predicted one."""
        features = self._features(graphs)
        scores = self._readout.scores(features.rows)
        outputs = outputs_for(scores, self.classes, class_)
        shares = features.vertex_shares(self._readout.shares(features.rows, outputs))
        return Explanation(shares, self._readout.constant[outputs], scores[np.arange(len(scores)), outputs])

    def _features(self, graphs: Graphs) -> Features:
        return Features(self._model, graphs, self.per, self.spread, self._causal)


def outputs_for(scores: Float[np.ndarray, "n C"], classes: list[Any] | None, class_: Any) -> Int[np.ndarray, " n"]:
    """The column of the scores to explain."""
    if class_ is None:
        return scores.argmax(axis=1)
    if classes is None or class_ not in classes:
        raise InputError(f"there is no class {class_!r} to explain; the classes are {classes or 'none'}")
    return np.full(len(scores), classes.index(class_))


def linear_explanation(
    features: Features,
    weighted: csr_array,
    weights: Float[np.ndarray, "C F"],
    intercepts: Float[np.ndarray, " C"],
    outputs: Int[np.ndarray, " n"],
) -> Explanation:
    """Of a linear model on `weighted`, which has the cells of the features' rows."""
    cells = weighted.tocoo().astype(np.float64)
    cells.data *= weights[outputs[cells.row], cells.col]
    return Explanation(
        features.vertex_shares(cells.tocsr()), intercepts[outputs], cells.sum(axis=1) + intercepts[outputs]
    )


def _spreads(model: Model, graphs: Graphs) -> list[float]:
    """Where near numbers each have a unit to themselves, only the units' places say that they are near."""
    is_sparse = graphs.label_width and graphs.n_vertices < _FEWEST_HITS * model.lattice.n_units
    return [0.0, 1.0] if is_sparse else [0.0]


def _trivial_guess(outcomes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(1,) the mean, or the commonest class and of equals the first that occurs."""
    if outcomes.dtype != object:
        return np.average(outcomes, weights=weights, keepdims=True)
    numbers = class_numbers(outcomes, sorted_classes(outcomes))
    return outcomes[[np.bincount(numbers, weights)[numbers].argmax()]]


def _held_out_guess(outcomes: np.ndarray, holdout: Holdout) -> np.ndarray:
    """(n,) or (1,). Only time holds it out: without one of two equal classes' graphs, it would always be wrong."""
    if holdout.scheme != "forward":
        return _trivial_guess(outcomes, holdout.weights)
    guesses = outcomes.copy()
    for learned, held in holdout.splits():
        guesses[held] = _trivial_guess(outcomes[learned], np.ones(learned.sum()))
    return guesses


def _scores(
    predicted: np.ndarray, truth: np.ndarray, guess: np.ndarray, weights: np.ndarray | None = None
) -> dict[str, float]:
    scores = {}
    for prefix, given in ("", predicted.astype(truth.dtype)), ("trivial_", guess):
        if truth.dtype == object:
            scores[f"{prefix}accuracy"] = float(np.average(given == truth, weights=weights))
        else:
            scores[f"{prefix}rmse"] = float(np.sqrt(np.average((given - truth) ** 2, weights=weights)))
            scores[f"{prefix}mae"] = float(np.average(np.abs(given - truth), weights=weights))
    return scores
