"""How good predictions are, beside the trivial guess."""

import numpy as np
from jaxtyping import Float, Shaped

from .holdout import Holdout


def trivial_guess(values: Shaped[np.ndarray, "n C"], holdout: Holdout) -> Float[np.ndarray, "n C"]:
    """The mean of the other folds, or the base rates of all: without a graph, its class would always be the rarer.

    Forward in time, both are those of the past.
    """
    folds, weights = holdout.folds, holdout.weights
    guesses = np.tile(np.average(values, axis=0, weights=weights), (len(values), 1))
    if holdout.way == "forward":
        for learned, held in holdout.splits():
            guesses[held] = values[learned].mean(axis=0)
    elif values.dtype != bool and np.ptp(folds[weights > 0]):
        surpluses = np.bincount(folds, weights * (values - guesses)[:, 0])
        guesses[:, 0] -= (surpluses / (weights.sum() - np.bincount(folds, weights)))[folds]
    return guesses


def of_numbers(
    truth: np.ndarray, predicted: np.ndarray, guesses: np.ndarray, weights: np.ndarray | None = None
) -> dict[str, float]:
    """All are (n,)."""
    scores = {}
    for prefix, given in ("", predicted), ("trivial_", guesses):
        scores[f"{prefix}rmse"] = float(np.sqrt(np.average((given - truth) ** 2, weights=weights)))
        scores[f"{prefix}mae"] = float(np.average(np.abs(given - truth), weights=weights))
    return scores


def of_classes(
    truth: np.ndarray,
    predicted: np.ndarray,
    probabilities: Float[np.ndarray, "n C"],
    rates: Float[np.ndarray, "n C"],
    weights: np.ndarray | None = None,
) -> dict[str, float]:
    """The classes are (n,) places among the C; a true one may lie beyond them. `rates` are the trivial guess's."""
    weights = np.ones(len(truth)) if weights is None else weights
    counts, n_classes = np.bincount(truth, weights), rates.shape[1]
    is_member = truth[:, None] == np.arange(n_classes)
    # Of two classes, the rarer one is what is looked for.
    sought = [1 - rates[0].argmax()] if n_classes == 2 else range(n_classes)
    sought = [c for c in sought if weights @ is_member[:, c] > 0 and weights @ ~is_member[:, c] > 0]
    scores: dict[str, float] = {}
    for prefix, given, chances in ("", predicted, probabilities), ("trivial_", rates.argmax(axis=1), rates):
        found = np.bincount(truth, weights * (given == truth))
        ranks = [_ranking(is_member[:, c], chances[:, c] if not prefix else 0 * truth, weights) for c in sought]
        squares = ((chances - is_member) ** 2).sum(axis=1) + (truth >= n_classes)
        own = {
            "accuracy": found.sum() / counts.sum(),
            "balanced_accuracy": np.mean(found[counts > 0] / counts[counts > 0]),
            **dict(zip(("auc", "average_precision"), np.mean(ranks or [(np.nan, np.nan)], axis=0), strict=True)),
            "brier": np.average(squares, weights=weights) / (2 if n_classes == 2 else 1),
        }
        scores |= {prefix + name: float(value) for name, value in own.items()}
    return scores


def _ranking(is_member: np.ndarray, chances: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The area under the ROC curve, and the average precision. scikit-learn would take a second to import."""
    ranks = np.unique(-chances, return_inverse=True)[1]
    members, others = np.bincount(ranks, weights * is_member), np.bincount(ranks, weights * ~is_member)
    auc = others @ (members.cumsum() - members / 2) / (members.sum() * others.sum())
    precisions = members.cumsum() / np.maximum((members + others).cumsum(), 1e-300)
    return auc, members @ precisions / members.sum()
