"""A controller for μ1 that needs no classes: the indices paper's proposed future work."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ... import core
from ..._base.errors import InputError
from ..._base.team import Team
from ..._data.graphs import Graphs
from ...indices import path_statistics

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

    def _steer(self, mu1: float, automatic_mu1: float, balance: float | None) -> float:
        """The next epoch's μ1, where μ2 = 1 − μ1."""
        if balance is None or not 0 < automatic_mu1 < 1:
            return mu1
        step = np.clip(self.target / max(balance, 1e-30), 1 / _LARGEST_STEP, _LARGEST_STEP)
        centre = automatic_mu1 / (1 - automatic_mu1)
        odds = np.clip(step * mu1 / (1 - mu1), centre / _RANGE, centre * _RANGE)
        return min(float(odds / (1 + odds)), math.nextafter(1, 0))


def balance(graphs: Graphs, info: core.EpochInfo, team: Team) -> float | None:
    """None where there is nothing to weigh: no edges, or no label error."""
    paths = path_statistics(graphs, np.asarray(info.winners), 1, shard=team.shard)
    if not (len(paths.counts) and info.label_error > 0):
        return None
    return float(np.average(paths.variances, weights=paths.counts)) / float(info.label_error)
