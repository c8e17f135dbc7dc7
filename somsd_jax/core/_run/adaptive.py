"""A controller for μ1 that needs no classes: the indices paper's proposed future work."""

import math
from dataclasses import dataclass
from numbers import Real

import jax.numpy as jnp
from jaxtyping import Array, Float

from ..._base.errors import InputError

_LARGEST_STEP = 3.0
"""The most that one epoch multiplies or divides μ1/μ2 by."""
_RANGE = 1000.0
"""How far μ1/μ2 may move from its automatic value, either way, if the balance cannot be reached."""


@dataclass(frozen=True)
class AdaptiveMu:
    """Steer μ1 after every epoch, so that the map resolves the children's labels about as well as its own.

    The balance of an epoch is σ_π²(i, p) over the paths of length 1, pooled over all units, divided by the
    mean label error. It rises with μ1, so the controller lowers μ1 when the balance is above the target.

    Attributes:
        start: μ1 in the first epoch, with μ2 = 1 − μ1; by default the automatic weights.
        target: the balance to hold.
    """

    start: float | None = None
    target: float = 1.5

    def __post_init__(self) -> None:
        if self.start is not None and not (isinstance(self.start, Real) and 0 < self.start < 1):
            raise InputError(f"an adaptive mu must start above 0 and below 1; got {self.start!r}")
        if not (isinstance(self.target, Real) and 0 < self.target < math.inf):
            raise InputError(f"the target of an adaptive mu must be above 0 and finite; got {self.target!r}")
        object.__setattr__(self, "start", None if self.start is None else float(self.start))
        object.__setattr__(self, "target", float(self.target))


def steer(mu: Array, automatic: Array, balance: Array, target: float) -> Float[Array, " 2"]:
    """The next epoch's μ1 and μ2, which add up to 1."""
    step = jnp.clip(target / jnp.maximum(balance, 1e-30), 1 / _LARGEST_STEP, _LARGEST_STEP)
    centre = automatic[0] / automatic[1]
    odds = jnp.clip(step * mu[0] / mu[1], centre / _RANGE, centre * _RANGE)
    return jnp.stack([odds, 1]) / (1 + odds)
