"""Choosing the kernel, the features and the penalty by predictions of rows that a fit leaves out.

The best of many tries flatters itself. So the folds lie in a few parts, and a part's held-out scores come from the try
that is best on the other parts. Errors have a *view* for each part, without it, and a last one of all the parts.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int, Shaped
from scipy.sparse import csr_array

from .._base.progress import tracked
from .holdout import N_PARTS, Holdout
from .kernels import Kernel, distinct_rows
from .ridge import Fit, Ridge, weighted_sums

_PENALTIES = np.logspace(-3, 2, 11)
_FIRST_TRIED = 4
_FOR_SETTING, _FOR_PENALTY, _MOST_REPEATED = 2000, 3000, 20_000
"""The distinct rows of the samples that choose, and all their rows."""


class Setting(NamedTuple):
    """How graphs are compared: by a kernel on the first `width` columns of their hits, with this spread."""

    kernel: Kernel
    width: int
    spread: float = 0.0


@dataclass(frozen=True, eq=False)
class Question:
    """One class or target, as it is known for n of the training rows.

    Attributes:
        items: (n,) the places of those rows.
        truth: (n,) the numbers, or the places in `classes`.
        classes: sorted, or None for a target.
        holdout: of the n rows.
    """

    items: Int[np.ndarray, " n"]
    truth: Shaped[np.ndarray, " n"]
    classes: list[Any] | None
    holdout: Holdout

    @cached_property
    def values(self) -> Shaped[np.ndarray, "n C"]:
        """What is fitted: the numbers as one column, or a column of bools for each class."""
        return self.truth[:, None] if self.classes is None else self.truth[:, None] == np.arange(len(self.classes))

    def sample(self, rows: csr_array, most: int) -> "Question":
        """Itself, or a random part with so many distinct rows."""
        order = np.random.default_rng(0).permutation(len(self.items))[:_MOST_REPEATED]
        firsts = np.sort(distinct_rows(rows[self.items[order]])[0])
        kept = np.sort(order[: firsts[most]] if len(firsts) > most else order)
        if len(kept) == len(self.items):
            return self
        return Question(self.items[kept], self.truth[kept], self.classes, self.holdout.take(kept))


class Trial(NamedTuple):
    """A fit with one of the penalties.

    Attributes:
        step: the penalty's place among them.
        held: (n, C) each row's scores by a fit without its fold; the mean where no fit predicts it.
        tuned: the same by the folds that choose.
        errors: for each view, the mean square of those scores' misses, as a share of the values' variance.
    """

    step: int
    fit: Fit
    held: Float[np.ndarray, "n C"]
    tuned: Float[np.ndarray, "n C"]
    errors: Float[np.ndarray, " views"]


def choose(candidates: Mapping[Setting, csr_array], questions: Sequence[Question]) -> tuple[Setting, list[list[Trial]]]:
    """The best setting for all the questions together; and for each of them, the trial that each view chooses."""
    # A fit costs the cube of its rows, so this many cost what one does.
    most, widest = int(_FOR_SETTING / len(questions) ** (1 / 3)), next(iter(candidates.values()))
    samples = [question.sample(widest, most) for question in questions]
    tried = {
        setting: [_search(setting.kernel, candidates[setting], sample, _FIRST_TRIED) for sample in samples]
        for setting in tracked(candidates, "choosing the kernel", "kernel")
    }
    errors = [np.sum([_own_errors(trials) for trials in own], axis=0) for own in tried.values()]
    by_view = [list(tried)[best] for best in np.argmin(errors, axis=0)]
    setting, chosen = by_view[-1], []
    for k in tracked(range(len(questions)), "fitting the read-out", "answer"):
        trials = [tried[own][k][view] for view, own in enumerate(by_view)]
        if samples[k] is not questions[k]:
            trials = _on_all_rows(setting.kernel, candidates[setting], questions[k], trials[-1].step)
        chosen.append(trials)
    return setting, chosen


def _own_errors(trials: list[Trial]) -> list[float]:
    return [trial.errors[view] for view, trial in enumerate(trials)]


def _on_all_rows(kernel: Kernel, rows: csr_array, question: Question, step: int) -> list[Trial]:
    sample = question.sample(rows, _FOR_PENALTY)
    trials = _search(kernel, rows, sample, step)
    if sample is question:
        return trials
    return [_trier(kernel, rows, question)(trials[-1].step)] * len(trials)


def _search(kernel: Kernel, rows: csr_array, question: Question, step: int) -> list[Trial]:
    """For each view, the best penalty's trial. The error has one valley, so it is followed downhill from `step`."""
    attempt = _trier(kernel, rows, question)
    trials = {step: attempt(step)}
    while True:
        best = [min(trials.values(), key=lambda trial: trial.errors[view]) for view in range(N_PARTS + 1)]
        beside = {trial.step + side for trial in best for side in (-1, 1)}
        untried = beside.intersection(range(len(_PENALTIES))) - trials.keys()
        if not untried:
            return best
        trials[min(untried)] = attempt(min(untried))


def _trier(kernel: Kernel, rows: csr_array, question: Question) -> Callable[[int], Trial]:
    rows, values, holdout = rows[question.items], question.values, question.holdout
    tuning, ridge = holdout.tuning or holdout, Ridge(kernel, rows, values, holdout.masses)

    def ridges() -> Iterator[Ridge]:
        return (Ridge(kernel, rows[own], values[own], holdout.masses[own]) for own, _ in holdout.splits())

    # Small kernels are kept for the next penalty.
    kept = list(ridges()) if holdout.refits and len(values) <= _FOR_SETTING else None

    def refitted(penalty: float) -> np.ndarray:
        scores = np.tile(values.mean(axis=0), (len(values), 1))
        for (learned, held), own in zip(holdout.splits(), kept or ridges(), strict=True):
            fit, _ = own.solve(penalty)
            scores[held] = weighted_sums(kernel, rows[held], rows[learned][fit.landmarks], fit.weights) + fit.constant
        return scores

    def attempt(step: int) -> Trial:
        penalty = _PENALTIES[step]
        if holdout.refits:
            fit, scores = ridge.solve(penalty)[0], [refitted(penalty)]
        else:
            fit, scores = ridge.solve(penalty, *(own.folds for own in dict.fromkeys([holdout, tuning])))
        # A score beyond 0 or 1 is no mistake about a class.
        misses = (scores[-1] if question.classes is None else scores[-1].clip(0, 1)) - values
        squares = (misses**2).sum(axis=1) * tuning.weights / (tuning.weights.sum() * values.var(axis=0).sum() or 1)
        sums = np.bincount(holdout.parts, squares, N_PARTS)
        # A part that has no others chooses for itself.
        return Trial(step, fit, scores[0], scores[-1], sums.sum() - np.append((1 - 1e-9) * sums, 0))

    return attempt
