"""The two training rules as settings: which epoch function runs, and on what schedule."""

import math
from dataclasses import dataclass
from typing import Any, get_args

import jax
import numpy as np

from ... import core
from ..._base.errors import InputError, check_choice, check_whole
from ..._inputs.lattice import Lattice
from .._steps.neighbourhood import Neighbourhood
from .schedules import Decay, Schedule, Setting, check_setting, complete, describe, sample

Values = dict[str, np.ndarray]
Schedules = dict[str, Decay | Schedule]

_MOST = {"radius": math.inf, "rate": 1}


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Each epoch encodes all graphs, then sets every unit to the neighbourhood-weighted mean of the inputs.

    Attributes:
        epochs: passes over the data.
        radius: σ. By default it shrinks geometrically from a third of the longer side to 0.2, which the last
            epoch uses. A number sets the start; a schedule is a function of the epoch.
        neighbourhood: "gaussian" or "bubble".
    """

    epochs: int = 30
    radius: Setting = None
    neighbourhood: Neighbourhood = "gaussian"

    def __post_init__(self) -> None:
        _check(self)

    def _schedules(self, lattice: Lattice) -> Schedules:
        return {"radius": complete(self.radius, _first_radius(lattice), lambda start: min(start, 0.2), "exponential")}

    def _steps(self, n_vertices: int) -> tuple[int, int]:
        """The steps of an epoch, and the step at which a decay ends."""
        return 1, self.epochs - 1

    def _epoch(
        self, key: jax.Array, som: core.Som, packed: core.Packed, values: Values
    ) -> tuple[core.Som, core.EpochInfo]:
        return core.batch_epoch(som, packed, values["radius"][0], neighbourhood=self.neighbourhood)


@dataclass(frozen=True, kw_only=True)
class Online:
    """The papers' rule: the graphs come in a new order each epoch, and the map moves after every vertex.

    A number sets where the radius or the rate starts. A schedule is a function of t, the vertices presented
    so far, out of T = epochs × vertices.

    Attributes:
        epochs: passes over the data.
        radius: σ. By default 1 + (σ₀ − 1)(1 − t/T), where σ₀ is a third of the longer side.
        rate: α. By default α₀·exp(−4(t/T)²), where α₀ = 1.
        neighbourhood: "gaussian" or "bubble".
    """

    epochs: int = 20
    radius: Setting = None
    rate: Setting = None
    neighbourhood: Neighbourhood = "gaussian"

    def __post_init__(self) -> None:
        _check(self)
        check_setting("rate", self.rate, _MOST["rate"])

    def _schedules(self, lattice: Lattice) -> Schedules:
        return {
            "radius": complete(self.radius, _first_radius(lattice), lambda start: min(start, 1), "linear"),
            "rate": complete(self.rate, 1, lambda start: start * math.exp(-4), "gaussian"),
        }

    def _steps(self, n_vertices: int) -> tuple[int, int]:
        total = self.epochs * n_vertices
        if total >= 2**31:
            raise InputError(f"{total} presentations are more than a schedule can count (2³¹); use fewer epochs")
        return n_vertices, total

    def _epoch(
        self, key: jax.Array, som: core.Som, packed: core.Packed, values: Values
    ) -> tuple[core.Som, core.EpochInfo]:
        return core.online_epoch(key, som, packed, values["rate"], values["radius"], neighbourhood=self.neighbourhood)


Rule = Batch | Online


def describe_rule(rule: Rule, lattice: Lattice, n_vertices: int) -> dict[str, Any]:
    settings = {"rule": type(rule).__name__.lower(), "epochs": int(rule.epochs), "neighbourhood": rule.neighbourhood}
    n_steps = rule.epochs * rule._steps(n_vertices)[0]
    return settings | {
        name: describe(name, own, n_steps, _MOST[name]) for name, own in rule._schedules(lattice).items()
    }


def values_in_epoch(rule: Rule, lattice: Lattice, n_vertices: int, epoch: int) -> Values:
    count, last = rule._steps(n_vertices)
    steps = epoch * count + np.arange(count)
    return {name: sample(name, own, steps, last, _MOST[name]) for name, own in rule._schedules(lattice).items()}


def _check(rule: Rule) -> None:
    check_whole("epochs", rule.epochs, 1, 100_000)
    check_setting("radius", rule.radius)
    check_choice("the neighbourhood", rule.neighbourhood, get_args(Neighbourhood))


def _first_radius(lattice: Lattice) -> float:
    return max(lattice.width, lattice.height, 3) / 3
