"""Classes and targets of graphs or vertices, from the units that they land on."""

from collections import Counter
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from scipy.sparse import csr_array

from .._base.conversion import is_given
from .._base.errors import InputError, check_choice
from .._data.classes import Per, are_of_vertices, classes_by_vertex
from .._data.graphs import Graphs, error_in
from .._data.joining import check_graphs
from .._models.model import Model, check_model
from .features import Features
from .kernels import Kernel
from .readout import Readout, best_readout

Outcome = Literal["classes", "targets"]

_FEWEST_LEVELS = 3


class Explanation(NamedTuple):
    """Why n graphs, or vertices, got their scores.

    Attributes:
        shares: (V,) each vertex's part in its graph's score. For predictions of vertices, a sparse (V, V) array,
            whose row v has the parts of v and its neighbours.
        constants: (n,) the rest of each score.
        scores: (n,) the predicted number, or the score of the class that is explained.
    """

    shares: Any
    constants: np.ndarray
    scores: np.ndarray


class Predictor:
    """Kernel ridge regression on a trained map's hits. docs/predicting.md describes it.

    The penalty, and whether to leave out the top two levels of a deep stack, are chosen by leave-one-out.

    Args:
        model: a map, or a stack.
        graphs: those to learn from. Graphs and vertices with no class or target are left out.
        of: "targets" or "classes"; by default targets, if there are any.
        per: "graph" or "vertex"; by default graphs, unless the classes are the vertices' own or only
            vertices have targets.
        kernel: "minmax", "linear" or "sqrt"; by default leave-one-out chooses that too.
        spread: as in `embed`.

    Attributes:
        of, per, kernel, levels: what was chosen.
        classes: sorted, or None for targets.
        held_out: the scores of the leave-one-out predictions, as `score` gives them.
    """

    def __init__(
        self,
        model: Model,
        graphs: Graphs,
        *,
        of: Outcome | None = None,
        per: Per | None = None,
        kernel: Kernel | None = None,
        spread: float = 0.0,
    ) -> None:
        check_model(model)
        self.of, self.per = choose_task(graphs, of, per)
        if kernel is not None:
            check_choice("the kernel", kernel, get_args(Kernel))
        outcomes, known = outcomes_of(graphs, self.of, self.per)
        if known.sum() < 2:
            raise error_in(graphs, f"to learn from, at least two need {self.of}, one for each {self.per}")
        rows, n_levels, n_units = (
            Features(model, graphs, self.per, spread).rows[known],
            len(model.levels),
            model.lattice.n_units,
        )
        is_deep = self.per == "graph" and n_levels - 2 >= _FEWEST_LEVELS
        widths = [rows.shape[1], *[(n_levels - 2) * n_units] * is_deep]
        self._readout: Readout = best_readout(rows, outcomes[known], [kernel] if kernel else get_args(Kernel), widths)
        self.kernel, self.classes = self._readout.kernel, self._readout.classes
        self.levels = n_levels if self._readout.width == rows.shape[1] else n_levels - 2
        self._model, self._spread = model.level(self.levels - 1), spread
        self._guess = _trivial_guess(outcomes[known])
        self.held_out = _scores(self._readout.held_out, outcomes[known], self._guess)

    def __repr__(self) -> str:
        return f"Predictor({self.of} per {self.per}, kernel {self.kernel}, {self.levels} level(s))"

    def predict(self, graphs: Graphs) -> np.ndarray:
        """(G,) or (V,) classes or numbers."""
        return self._readout.predict(self._features(graphs).rows)

    def scores(self, graphs: Graphs) -> np.ndarray:
        """(G, C) or (V, C) for each of `classes`, near 1 for the right one; or the numbers, as one column."""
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
        return Features(self._model, graphs, self.per, self._spread)


def choose_task(graphs: Graphs, of: Outcome | None, per: Per | None) -> tuple[Outcome, Per]:
    check_graphs(graphs)
    of = ("targets" if has_targets(graphs) else "classes") if of is None else of
    check_choice("of", of, get_args(Outcome))
    if per is None:
        of_vertices = are_of_vertices(graphs) if of == "classes" else np.isnan(graphs.targets).all()
        per = "vertex" if of_vertices else "graph"
    check_choice("per", per, get_args(Per))
    if not outcomes_of(graphs, of, per)[1].any():
        other: Per = "vertex" if per == "graph" else "graph"
        remedy = (
            f"give --per {other}, in Python per="
            if outcomes_of(graphs, of, other)[1].any()
            else "name them with --class or --target"
        )
        raise error_in(graphs, f"no {per} has any {of}; {remedy}")
    return of, per


def has_targets(graphs: Graphs) -> bool:
    return not (np.isnan(graphs.targets).all() and np.isnan(graphs.vertex_targets).all())


def outcomes_of(graphs: Graphs, of: Outcome, per: Per) -> tuple[np.ndarray, np.ndarray]:
    """Floats, or classes as objects; and where they are known."""
    check_graphs(graphs)
    if of == "targets":
        targets = graphs.targets if per == "graph" else graphs.vertex_targets
        return targets, ~np.isnan(targets)
    classes = graphs.classes.astype(object) if per == "graph" else graphs.vertex_classes
    if per == "vertex" and np.array_equal(classes, graphs.with_classes(graphs.classes).vertex_classes):
        classes = classes_by_vertex(graphs)  # They are the graphs', and only stand on the roots.
    return classes, is_given(classes)


def outputs_for(scores: np.ndarray, classes: list[Any] | None, class_: Any) -> np.ndarray:
    """(n,) the column of the scores to explain."""
    if class_ is None:
        return scores.argmax(axis=1)
    if class_ not in (classes or ()):
        raise InputError(f"there is no class {class_!r} to explain; the classes are {classes or 'none'}")
    return np.full(len(scores), (classes or []).index(class_))


def linear_explanation(
    features: Features, weighted: csr_array, weights: np.ndarray, intercepts: np.ndarray, outputs: np.ndarray
) -> Explanation:
    """Of a linear model, (C, F) and (C,), on `weighted`, which has the cells of the features' rows."""
    cells = weighted.tocoo().astype(np.float64)
    cells.data *= weights[outputs[cells.row], cells.col]
    return Explanation(
        features.vertex_shares(cells.tocsr()), intercepts[outputs], cells.sum(axis=1) + intercepts[outputs]
    )


def _trivial_guess(outcomes: np.ndarray) -> Any:
    return Counter(outcomes.tolist()).most_common(1)[0][0] if outcomes.dtype == object else float(outcomes.mean())


def _scores(predicted: np.ndarray, truth: np.ndarray, guess: Any) -> dict[str, float]:
    scores = {}
    for prefix, given in ("", predicted.astype(truth.dtype)), ("trivial_", np.fromiter([guess], truth.dtype)):
        if truth.dtype == object:
            scores[f"{prefix}accuracy"] = float(np.mean(given == truth))
        else:
            scores[f"{prefix}rmse"] = float(np.sqrt(np.mean((given - truth) ** 2)))
            scores[f"{prefix}mae"] = float(np.mean(np.abs(given - truth)))
    return scores
