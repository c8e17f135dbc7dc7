"""The weights μ: their automatic values, and the C program's convention."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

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


def automatic(spreads: Float[Array, " n"], progress: Any) -> Float[Array, " n"]:
    """μ_k² ∝ 1/D_k at first. As the run goes from 0 to 1, the label's share falls geometrically.

    The labels order the map early, and the structure refines it late. A group that cannot vary gets no weight.
    """
    shares = jnp.ones_like(spreads).at[0].set(_LAST_LABEL_SHARE**progress)
    mu = jnp.where(spreads > 0, jnp.sqrt(shares / spreads), 0)
    mu = jnp.where(mu.any(), mu, 1)
    return mu / mu.sum()


def fill(given: Float[Array, " m"], spreads: Float[Array, " n"]) -> Float[Array, " n"]:
    """One level's μ from two or three weights. Left out, μ3 keeps its automatic ratio to μ2."""
    if len(given) >= len(spreads):
        return given[: len(spreads)]
    return jnp.append(given, given[1] * jnp.where(spreads[1:].all(), jnp.sqrt(spreads[1] / spreads[2]), 1))


def check_weights(values: float | Sequence[float] | np.ndarray) -> np.ndarray:
    weights = np.atleast_1d(as_numbers("mu", values))
    if weights.ndim != 1 or not (weights.size and np.isfinite(weights).all() and np.all(weights >= 0)):
        raise InputError(f"mu must be finite weights of at least 0; got {weights.tolist()}")
    return weights


def _normalised(weights: np.ndarray) -> tuple[float, ...]:
    if not weights.any():
        raise InputError("the weights must not all be 0")
    return tuple((weights / weights.sum()).tolist())
