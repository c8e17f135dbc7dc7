"""From what the user gave as `mu` to the weights of each epoch."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ..._base.errors import InputError
from ..._models.model import Model
from ..._models.wiring import Wiring
from .adaptive import AdaptiveMu
from .schedules import Decay, describe, sample
from .weights import automatic, check_weights, fill

Mu = float | Sequence[float] | Decay | Callable[[Any], Any] | AdaptiveMu | None


class MuPlan:
    """μ for every epoch of a run. It keeps no state, so a resumed run gets the same weights."""

    def __init__(self, mu: Mu, wiring: Wiring, epochs: int) -> None:
        self.controller = mu if isinstance(mu, AdaptiveMu) else None
        # A pooled model loses accuracy and settles less if the label's share falls, so there it stays.
        self._progress = np.linspace(0, 0 if wiring.context._is_pooled else 1, epochs)
        self._given: list[float] | None = None
        self._scheduled: list[float] | None = None
        if isinstance(mu, AdaptiveMu):
            self._given = None if mu.start is None else [mu.start]
        elif isinstance(mu, Decay) or callable(mu):
            self._scheduled = sample("scheduled mu1", mu, np.arange(epochs), epochs - 1, 1).tolist()
            self._schedule = describe("scheduled mu1", mu, epochs, 1)
        elif mu is not None:
            self._given = _checked(mu, wiring.n_weights)

    def describe(self) -> Any:
        """The plan as JSON values."""
        if self.controller:
            return {"adaptive": asdict(self.controller)}
        return {"schedule": self._schedule} if self._scheduled else self._given or "automatic"

    def __str__(self) -> str:
        if self._scheduled:
            return "{shape} from {start:g} to {end:g}".format(**self._schedule)
        start = " ".join(f"{weight:g}" for weight in self._given) if self._given else "automatic"
        return f"adaptive from {start}, target {self.controller.target:g}" if self.controller else start

    def next_mu(self, spreads: np.ndarray, so_far: Model | None) -> tuple[float, ...]:
        """μ for the epoch that follows `so_far`, on a level whose groups of columns have these variances."""
        epoch = len(so_far._rows) if so_far else 0
        if self._scheduled:
            return fill([self._scheduled[epoch]], spreads)
        if self.controller and so_far:
            # A level with no context that varies, such as a pooled stack's first, has nothing to trade.
            if not spreads[:2].all():
                return so_far.mu
            shares = _label_share(so_far.mu), _label_share(automatic(spreads, 0))
            return fill([self.controller._steer(*shares, so_far._rows[-1]["balance"])], spreads)
        return fill(self._given, spreads) if self._given else automatic(spreads, self._progress[epoch])


def _label_share(mu: tuple[float, ...]) -> float:
    return mu[0] / (mu[0] + mu[1])


def _checked(mu: Any, n_weights: int) -> list[float]:
    weights = check_weights(mu).tolist()
    if len(weights) > n_weights:
        meaning = "label, children and parents" if n_weights == 3 else "label and children; it reads no parents"
        raise InputError(f"mu has {len(weights)} weights, but this model takes at most {n_weights} ({meaning})")
    if len(weights) == 1 and weights[0] > 1:
        raise InputError(f"a single mu means (mu, 1 - mu), so it must be from 0 to 1; got {weights[0]:g}")
    if len(weights) > 1 and not 1e-6 <= max(weights) <= 1e3:
        raise InputError(f"the largest weight in mu must be from 1e-06 to 1000; got {weights}")
    return weights
