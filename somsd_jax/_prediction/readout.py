"""The read-out: from rows of hits to classes with their probabilities, and to numbers with their intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int, Shaped
from scipy.sparse import csr_array

from .._base.conversion import narrowed
from .._data.classes import class_numbers, sorted_classes
from . import scores as scoring
from .calibration import Decision, Odds, Widths
from .familiarity import Nearest, Pool
from .holdout import Holdout
from .kernels import Kernel, chunks, column_shares, distinct_rows
from .ridge import Fit, weighted_sums
from .tuning import Question, Setting, Trial, choose

_NEIGHBOURS = 5
_MOST_FOR_INTERVALS = 4000


@dataclass(frozen=True, eq=False)
class Readout:
    """Of one class or target, as learned from n rows. The read-outs of several share their `rows`.

    Attributes:
        setting: how rows are compared.
        pool: the training rows.
        items: (n,) their places among the rows that were given.
        truth: (n,) their numbers, or places in `classes`.
        classes: sorted, or None for a target.
        fit: its landmarks are places in `pool.rows`.
        guess: (C,) the mean, or the base rates.
        held: (n,) each training row's prediction by a fit without its fold, in the form of `truth`.
        held_chances: (n, C) its probabilities; no column for a target.
        held_out: the scores of those.
        odds, widths: what gives the probabilities of classes, or the intervals of a target.
    """

    setting: Setting
    pool: Pool
    items: Int[np.ndarray, " n"]
    truth: Shaped[np.ndarray, " n"]
    classes: list[Any] | None
    fit: Fit
    guess: Float[np.ndarray, " C"]
    held: Shaped[np.ndarray, " n"]
    held_chances: Float[np.ndarray, "n C"]
    held_out: dict[str, float]
    odds: Odds | None = None
    widths: Widths | None = None

    @property
    def width(self) -> int:
        return self.setting.width

    def scores(self, rows: csr_array) -> Float[np.ndarray, "n C"]:
        """For each class, or the number as one column."""
        return scores_of([self], rows)[0]

    def predict(self, rows: csr_array) -> Shaped[np.ndarray, " n"]:
        return self.named(self.decide(self.scores(rows)))

    def decide(self, scores: Float[np.ndarray, "n C"]) -> Shaped[np.ndarray, " n"]:
        """Numbers, or places in `classes`."""
        return scores[:, 0] if self.odds is None else self.odds.margins(scores).argmax(axis=1)

    def named(self, decided: Shaped[np.ndarray, " n"]) -> Shaped[np.ndarray, " n"]:
        return decided if self.classes is None else narrowed(np.fromiter(self.classes, object))[decided]

    def score(self, rows: csr_array, outcomes: Shaped[np.ndarray, " n"]) -> dict[str, float]:
        scores = self.scores(rows)
        if self.odds is None:
            return scoring.of_numbers(outcomes, scores[:, 0], self.guess)
        known = self.classes or []
        truth = class_numbers(outcomes, known + [name for name in sorted_classes(outcomes) if name not in known])
        rates = np.broadcast_to(self.guess, scores.shape)
        return scoring.of_classes(truth, self.decide(scores), self.odds.probabilities(scores), rates)

    def nearest(self, rows: csr_array | None) -> Nearest:
        """As many as `half_widths` needs. Without rows, for the training rows, each outside its fold."""
        k = 1 if self.classes else _NEIGHBOURS
        return self.pool.nearest_held_out(np.arange(len(self.items)), k) if rows is None else self.pool.nearest(rows, k)

    def half_widths(self, predicted: Float[np.ndarray, " n"], nearest: Nearest) -> Float[np.ndarray, " n"]:
        """Of a target's intervals."""
        assert self.widths is not None
        return self.widths.halves(_doubts(predicted, nearest, self.truth))

    def shares(self, rows: csr_array, outputs: Int[np.ndarray, " n"]) -> csr_array:
        """What each cell adds to its row's score in the column `outputs`, besides the constant."""
        kernel, landmarks, weights = self.setting.kernel, self.pool.rows[self.fit.landmarks], self.fit.weights.T
        found = [column_shares(kernel, rows[part], landmarks, weights[outputs[part]]) for part in chunks(len(outputs))]
        return scipy.sparse.vstack(found, format="csr")


def scores_of(readouts: Sequence[Readout], rows: csr_array) -> list[Float[np.ndarray, "n C"]]:
    """Of read-outs that were learned together, from one kernel."""
    used = np.unique(np.concatenate([own.fit.landmarks for own in readouts]))
    weights = [np.zeros((len(used), len(own.guess))) for own in readouts]
    for own, table in zip(readouts, weights, strict=True):
        table[np.searchsorted(used, own.fit.landmarks)] = own.fit.weights
    sums = weighted_sums(readouts[0].setting.kernel, rows, readouts[0].pool.rows[used], np.hstack(weights))
    parts = np.hsplit(sums, np.cumsum([len(own.guess) for own in readouts])[:-1])
    return [part + own.fit.constant for part, own in zip(parts, readouts, strict=True)]


def question_of(outcomes: Shaped[np.ndarray, " n"], items: Int[np.ndarray, " n"], holdout: Holdout) -> Question:
    """The outcomes are floats, or classes as objects."""
    if outcomes.dtype != object:
        return Question(items, outcomes.astype(np.float64), None, holdout)
    classes = sorted_classes(outcomes)
    return Question(items, class_numbers(outcomes, classes), classes, holdout)


def learn_readouts(
    candidates: Mapping[Setting, csr_array], questions: Sequence[Question], decide: Decision | None = None
) -> list[Readout]:
    """One for each question, all with the setting that suits them best. The candidates have the rows under each."""
    setting, chosen = choose(candidates, questions)
    firsts, groups = distinct_rows(candidates[setting])
    rows = csr_array(candidates[setting][firsts], dtype=np.float32)
    return [_readout(setting, rows, groups, *pair, decide) for pair in zip(questions, chosen, strict=True)]


def best_readout(
    rows: csr_array,
    outcomes: Shaped[np.ndarray, " n"],
    kernels: Sequence[Kernel],
    widths: Sequence[int] = (),
    holdout: Holdout | None = None,
) -> Readout:
    """For any counts, such as a control's: the best of these kernels on so many leading columns."""
    candidates = {Setting(*pair): rows[:, : pair[1]] for pair in product(kernels, widths or rows.shape[1:])}
    n = len(outcomes)
    return learn_readouts(candidates, [question_of(outcomes, np.arange(n), holdout or Holdout.of_single_rows(n))])[0]


def _readout(
    setting: Setting,
    rows: csr_array,
    groups: np.ndarray,
    question: Question,
    trials: list[Trial],
    decide: Decision | None,
) -> Readout:
    """`trials` has one for each part's held-out predictions, and a last one for the fit itself."""
    truth, holdout, final = question.truth, question.holdout, trials[-1]
    tuning, guesses = holdout.tuning or holdout, scoring.trivial_guess(question.values, holdout)
    pool = Pool(rows, groups[question.items], holdout.folds, holdout.way == "forward")
    if question.classes is None:
        held, chances = np.choose(holdout.parts, [trial.held[:, 0] for trial in trials[:-1]]), np.empty((len(truth), 0))
        held_out = scoring.of_numbers(truth, held, guesses[:, 0], holdout.weights)
        odds, widths = None, _widths(pool._replace(folds=tuning.folds), truth, final.tuned[:, 0], tuning.weights)
    else:
        held, chances = _held_classes(question, trials, decide)
        held_out = scoring.of_classes(truth, held, chances, guesses, holdout.weights)
        odds, widths = Odds.fit(final.tuned, truth, tuning.weights, decide), None
    fit = final.fit._replace(landmarks=pool.groups[final.fit.landmarks])
    guess = np.average(question.values, axis=0, weights=holdout.masses)
    return Readout(
        setting, pool, question.items, truth, question.classes, fit, guess, held, chances, held_out, odds, widths
    )


def _held_classes(question: Question, trials: list[Trial], decide: Decision | None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class and probabilities, under a calibration on the other parts."""
    holdout, truth = question.holdout, question.truth
    held, chances = np.empty_like(truth), np.empty(question.values.shape)
    for part in np.unique(holdout.parts):
        own, scores = holdout.parts == part, trials[part].held
        weights = holdout.weights * ~own
        odds = Odds.fit(scores, truth, weights if weights.any() else holdout.weights, decide)
        held[own], chances[own] = odds.margins(scores[own]).argmax(axis=1), odds.probabilities(scores[own])
    return held, chances


def _widths(pool: Pool, truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> Widths:
    places = np.random.default_rng(0).permutation(np.flatnonzero(weights))[:_MOST_FOR_INTERVALS]
    doubts = _doubts(predicted[places], pool.nearest_held_out(places, _NEIGHBOURS), truth)
    return Widths.fit(doubts, np.abs(predicted - truth)[places], weights[places])


def _doubts(predicted: Float[np.ndarray, " n"], nearest: Nearest, truth: np.ndarray) -> Float[np.ndarray, "n 3"]:
    """1; how unlike the nearest training row is; and how far the numbers of the nearest lie from the prediction."""
    weights = nearest.similarities**2
    squares = ((truth[nearest.places] - predicted[:, None]) ** 2 * weights).sum(axis=1)
    apart = np.sqrt((squares + 1e-6 * truth.var()) / (weights.sum(axis=1) + 1e-6))
    return np.column_stack([np.ones(len(predicted)), 1 - nearest.similarities[:, 0], apart])
