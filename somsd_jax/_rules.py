"""The two training rules as settings: which epoch function runs, and on what schedule."""

import math
from dataclasses import dataclass
from typing import Any, get_args

import jax
import numpy as np

from . import core
from ._errors import InputError, check_choice, check_whole
from ._lattice import Lattice
from ._schedules import Setting, check_setting, complete, sample
from .core._neighbourhood import Neighbourhood

Values = dict[str, np.ndarray]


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

    def _steps_per_epoch(self, n_vertices: int) -> int:
        return 1

    def _values(self, lattice: Lattice, n_vertices: int, steps: np.ndarray) -> Values:
        radius = complete(self.radius, _first_radius(lattice), lambda start: min(start, 0.2), "exponential")
        return {"radius": sample("radius", radius, steps, self.epochs - 1, math.inf)}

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
        check_setting("rate", self.rate, most=1)

    def _steps_per_epoch(self, n_vertices: int) -> int:
        return n_vertices

    def _values(self, lattice: Lattice, n_vertices: int, steps: np.ndarray) -> Values:
        total = self.epochs * n_vertices
        if total >= 2**31:
            raise InputError(f"{total} presentations are more than a schedule can count (2³¹); use fewer epochs")
        radius = complete(self.radius, _first_radius(lattice), lambda start: min(start, 1), "linear")
        rate = complete(self.rate, 1, lambda start: start * math.exp(-4), "gaussian")
        return {
            "radius": sample("radius", radius, steps, total, math.inf),
            "rate": sample("rate", rate, steps, total, 1),
        }

    def _epoch(
        self, key: jax.Array, som: core.Som, packed: core.Packed, values: Values
    ) -> tuple[core.Som, core.EpochInfo]:
        return core.online_epoch(key, som, packed, values["rate"], values["radius"], neighbourhood=self.neighbourhood)


Rule = Batch | Online


def describe(rule: Rule, lattice: Lattice, n_vertices: int) -> dict[str, Any]:
    """The rule as JSON values. A schedule is known by its value at the start of each epoch."""
    starts = rule._values(lattice, n_vertices, np.arange(rule.epochs) * rule._steps_per_epoch(n_vertices))
    settings = {"rule": type(rule).__name__.lower(), "epochs": int(rule.epochs), "neighbourhood": rule.neighbourhood}
    return settings | {name: values.tolist() for name, values in starts.items()}


def values_in_epoch(rule: Rule, lattice: Lattice, n_vertices: int, epoch: int) -> Values:
    steps = rule._steps_per_epoch(n_vertices)
    return rule._values(lattice, n_vertices, epoch * steps + np.arange(steps))


def _check(rule: Rule) -> None:
    check_whole("epochs", rule.epochs, 1, 100_000)
    check_setting("radius", rule.radius)
    check_choice("the neighbourhood", rule.neighbourhood, get_args(Neighbourhood))


def _first_radius(lattice: Lattice) -> float:
    return max(lattice.width, lattice.height, 3) / 3
