"""The weights μ: given, automatic or scheduled, and in the C program's convention."""

from collections.abc import Sequence

import numpy as np

from ..._base.conversion import as_numbers
from ..._base.errors import InputError

_LAST_LABEL_SHARE = 0.03
"""The label's final part in a distance, against the children's. docs/training.md has the measurements."""


def mu_from_squared(weights: Sequence[float]) -> tuple[float, ...]:
    """The papers' μ, adding up to 1, from weights on squared differences such as the C program's."""
    return _normalised(np.sqrt(check_weights(weights)))


def mu_to_squared(mu: Sequence[float]) -> tuple[float, ...]:
    """Weights on squared differences, adding up to 1, such as the C program takes, from the papers' μ."""
    return _normalised(check_weights(mu) ** 2)


def automatic(spreads: np.ndarray, progress: float) -> tuple[float, ...]:
    """μ_k² ∝ 1/D_k at first. As the run goes from 0 to 1, the label's share falls geometrically.

    The labels order the map early, and the structure refines it late. A group that cannot vary gets no weight.
    """
    shares = np.array([_LAST_LABEL_SHARE**progress, 1, 1])[: len(spreads)]
    mu = np.sqrt(np.divide(shares, spreads, out=np.zeros(len(spreads)), where=spreads > 0))
    return _normalised(mu if mu.any() else np.ones(len(spreads)))


def fill(given: Sequence[float], spreads: np.ndarray) -> tuple[float, ...]:
    """One level's μ from the leading weights: μ2 = 1 − μ1, and μ3 in its automatic ratio to μ2."""
    mu = [float(weight) for weight in given]
    if len(mu) == 1:
        mu.append(1 - mu[0])
    if len(mu) < len(spreads):
        mu.append(mu[1] * float(np.sqrt(spreads[1] / spreads[2]) if spreads[1:].all() else 1))
    return tuple(mu[: len(spreads)])


def check_weights(values: float | Sequence[float] | np.ndarray) -> np.ndarray:
    weights = np.atleast_1d(as_numbers("mu", values))
    if weights.ndim != 1 or not (weights.size and np.isfinite(weights).all() and np.all(weights >= 0)):
        raise InputError(f"mu must be finite weights of at least 0; got {weights.tolist()}")
    return weights


def _normalised(weights: np.ndarray) -> tuple[float, ...]:
    if not weights.any():
        raise InputError("the weights must not all be 0")
    return tuple((weights / weights.sum()).tolist())
