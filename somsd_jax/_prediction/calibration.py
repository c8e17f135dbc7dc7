"""From scores to probabilities and intervals, as learned from predictions of rows that were left out."""

from typing import Literal, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.optimize import minimize, nnls
from scipy.special import log_softmax, softmax

Decision = Literal["likeliest", "balanced"]
"""The class with the highest probability, or the one whose probability is the highest multiple of its base rate."""

_COVERAGE, _NARROWEST = 0.9, 0.05
_MOST_CELLS = 10**6
_MOST_SWALLOWED = 0.25
"""Of the rows of the other classes, the share that the commonest may take before decisions are balanced."""
_USUAL_SLOPES, _SLOPE_DOUBT, _BIAS_DOUBT = np.log([2.0, 0.5]), 1.5, 5.0
"""A weak prior, which decides where there are few rows."""


class Odds(NamedTuple):
    """A softmax of the scores. The slopes are positive, so a higher score never means a less likely class.

    Attributes:
        slopes: (2,) of a score, and of its logarithm.
        biases: (C,).
        handicaps: (C,) taken off the logits for a decision: 0, or the logarithms of the base rates.
    """

    slopes: Float[np.ndarray, " 2"]
    biases: Float[np.ndarray, " C"]
    handicaps: Float[np.ndarray, " C"]

    @classmethod
    def fit(
        cls,
        scores: Float[np.ndarray, "n C"],
        truth: Int[np.ndarray, " n"],
        weights: Float[np.ndarray, " n"],
        decide: Decision | None,
    ) -> "Odds":
        """By default the likeliest class is taken, unless that collapses to the commonest."""
        n_classes = scores.shape[1]
        weights = weights * np.count_nonzero(weights) / weights.sum()
        counts = np.bincount(truth, weights, n_classes)
        rates = (counts + 0.5) / (counts + 0.5).sum()
        rows = np.random.default_rng(0).permutation(len(truth))[: _MOST_CELLS // n_classes]
        odds = cls(*_most_likely(_terms(scores[rows]), truth[rows], weights[rows], rates), np.zeros(n_classes))
        if decide is None:
            others = weights * (truth != counts.argmax())
            is_swallowed = odds.margins(scores).argmax(axis=1) == counts.argmax()
            decide = "balanced" if others @ is_swallowed > _MOST_SWALLOWED * others.sum() else "likeliest"
        return odds._replace(handicaps=np.log(rates)) if decide == "balanced" else odds

    def probabilities(self, scores: Float[np.ndarray, "n C"]) -> Float[np.ndarray, "n C"]:
        return softmax(_terms(scores) @ self.slopes + self.biases, axis=1)

    def margins(self, scores: Float[np.ndarray, "n C"]) -> Float[np.ndarray, "n C"]:
        """The class with the highest is predicted."""
        return _terms(scores) @ self.slopes + self.biases - self.handicaps


def _terms(scores: Float[np.ndarray, "n C"]) -> Float[np.ndarray, "n C 2"]:
    """A score is nearly a probability, but may be negative. Its logarithm is that of a smooth positive part."""
    return np.stack([scores, np.log((scores + np.sqrt(scores**2 + 0.01)) / 2)], axis=-1)


def _most_likely(
    terms: Float[np.ndarray, "n C 2"], truth: np.ndarray, weights: np.ndarray, rates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slopes and the biases."""
    centres = np.average(terms, axis=0, weights=weights)
    terms, rows = terms - centres, np.arange(len(truth))
    start = np.concatenate([_USUAL_SLOPES, np.log(rates)])
    doubts = np.concatenate([[_SLOPE_DOUBT] * 2, np.full(len(rates), _BIAS_DOUBT)])

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, strays = np.exp(parameters[:2]), (parameters - start) / doubts
        logs = log_softmax(terms @ slopes + parameters[2:], axis=1)
        misses = np.exp(logs) * weights[:, None]
        misses[rows, truth] -= weights
        gradient = np.concatenate([np.tensordot(misses, terms, 2) * slopes, misses.sum(axis=0)])
        return strays @ strays / 2 - weights @ logs[rows, truth], gradient + strays / doubts

    bounds = [(-10, 10)] * 2 + [(None, None)] * len(rates)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return np.exp(best[:2]), best[2:] - centres @ np.exp(best[:2])


class Widths(NamedTuple):
    """Half an interval's width is a weighted sum of k doubts. The first is 1, and the others grow with the error.

    Attributes:
        terms: (k,) the weights.
        least: () no interval is narrower. A query may be closer to a training row than any that was held out.
    """

    terms: Float[np.ndarray, " k"]
    least: Float[np.ndarray, ""]

    @classmethod
    def fit(
        cls, doubts: Float[np.ndarray, "n k"], misses: Float[np.ndarray, " n"], weights: Float[np.ndarray, " n"]
    ) -> "Widths":
        """The expected size of a miss, scaled to cover 90% of these: a normalised conformal interval."""
        roots = np.sqrt(weights)
        terms = nnls(doubts * roots[:, None], misses * roots)[0]
        usual = np.average(misses, weights=weights)
        expected = cls(terms, np.maximum(np.quantile(doubts @ terms, _NARROWEST), _NARROWEST * usual))
        if not usual:
            return expected
        level = min(_COVERAGE * (1 + 1 / len(misses)), 1)
        scale = np.quantile(misses / expected.halves(doubts), level, weights=weights, method="inverted_cdf")
        return cls(scale * terms, scale * expected.least)

    def halves(self, doubts: Float[np.ndarray, "n k"]) -> Float[np.ndarray, " n"]:
        return np.maximum(doubts @ self.terms, self.least)
