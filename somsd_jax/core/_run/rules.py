"""The two training rules as settings, and their radius and rate in each epoch."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._base.errors import InputError, check_type, check_whole
from ..._base.tracing import namespace
from ..._inputs.lattice import Lattice, first_radius, spacing_of
from .._contexts.context import Context, kind_of
from .._contexts.parts import describe_neighbourhood
from .._steps.neighbourhood import Neighbourhood, check_neighbourhood
from .schedules import Decay, Schedule, Setting, check_setting, complete, describe, sample

_MOST = {"radius": math.inf, "rate": 1}
_FINE = {"radius": Decay(end=0.15, shape="exponential"), "rate": Decay(0.25, 0.1)}
"""The online schedule of the contexts that ask for it."""
_GENTLE = {"radius": Decay(0.24), "rate": Decay(0.05)}
"""Where a run from a trained model starts, so that the map is kept."""


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Each epoch encodes all graphs, then sets every unit to the neighbourhood-weighted mean of the inputs.

    Attributes:
        epochs: passes over the data.
        radius: σ. By default it shrinks geometrically from a third of the longer side to 0.2, which the last
            epoch uses. A number sets the start; a schedule is a function of the epoch.
        neighbourhood: "gaussian", "bubble", or a function `(squared_distance, radius) -> h`.
    """

    epochs: int = 30
    radius: Setting = None
    neighbourhood: Neighbourhood = "gaussian"

    def __post_init__(self) -> None:
        _check(self)


@dataclass(frozen=True, kw_only=True)
class Online:
    """The papers' rule: the graphs come in a new order each epoch, and the map moves after every vertex.

    A number sets where the radius or the rate starts. A schedule is a function of t, the vertices presented
    so far, out of T = epochs × vertices.

    Attributes:
        epochs: passes over the data.
        radius: σ. By default 1 + (σ₀ − 1)(1 − t/T), where σ₀ is a third of the longer side.
        rate: α. By default α₀·exp(−4(t/T)²), where α₀ = 1.
        neighbourhood: "gaussian", "bubble", or a function `(squared_distance, radius) -> h`.
    """

    epochs: int = 20
    radius: Setting = None
    rate: Setting = None
    neighbourhood: Neighbourhood = "gaussian"

    def __post_init__(self) -> None:
        _check(self)
        check_setting("rate", self.rate, _MOST["rate"])


Rule = Batch | Online


def rule_for(context: Context, rule: Rule | None = None, *, goes_on: bool = False) -> Rule:
    """The rule, or the context's own, with the defaults of that context and of a run that goes on from a model."""
    check_type("rule", rule, Rule | None, "Batch(...) or Online(...)")
    is_fine = kind_of(context).online
    rule = rule or (Online() if is_fine else Batch())
    if goes_on:
        rule = _with_defaults(rule, _GENTLE)
    return _with_defaults(rule, _FINE) if is_fine and isinstance(rule, Online) else rule


def _with_defaults(rule: Rule, defaults: Mapping[str, Decay]) -> Rule:
    """A default end is never above the start, nor a default start below the end."""
    settings: dict[str, Any] = {}
    for name, default in defaults.items():
        if hasattr(rule, name) and not callable(setting := getattr(rule, name)):
            given = setting if isinstance(setting, Decay) else Decay(setting)
            start, end, xp = given.start, given.end, namespace(given.start, given.end)
            if start is None and default.start is not None:
                start = default.start if end is None else xp.maximum(default.start, end)
            if end is None and default.end is not None:
                end = default.end if start is None else xp.minimum(default.end, start)
            settings[name] = Decay(start, end, given.shape or default.shape)
    return replace(rule, **settings)


def describe_rule(rule: Rule, lattice: Lattice, n_vertices: int) -> dict[str, Any]:
    settings: dict[str, Any] = {"rule": "online" if isinstance(rule, Online) else "batch", "epochs": int(rule.epochs)}
    settings["neighbourhood"] = describe_neighbourhood(rule.neighbourhood)
    n_steps = rule.epochs * _steps(rule, n_vertices)[0]
    return settings | {
        name: describe(name, own, n_steps, _MOST[name]) for name, own in _schedules(rule, lattice).items()
    }


def values_in_epoch(rule: Rule, lattice: Lattice, n_vertices: int, epochs: np.ndarray) -> dict[str, Any]:
    """The radius and any rate, with a row for each of these epochs and a column for each of its steps."""
    count, last = _steps(rule, n_vertices)
    steps = (epochs[:, None] * count + np.arange(count)).ravel()
    return {
        name: sample(name, own, steps, last, _MOST[name]).reshape(len(epochs), count)
        for name, own in _schedules(rule, lattice).items()
    }


def _schedules(rule: Rule, lattice: Lattice) -> dict[str, Decay | Schedule]:
    step, first = spacing_of(lattice), first_radius(lattice)

    def at_most(limit: float) -> Callable[[Any], Any]:
        return lambda start: namespace(start).minimum(start, limit)

    if isinstance(rule, Batch):
        return {"radius": complete(rule.radius, first, at_most(0.2 * step), "exponential")}
    return {
        "radius": complete(rule.radius, first, at_most(step), "linear"),
        "rate": complete(rule.rate, 1, lambda start: start * math.exp(-4), "gaussian"),
    }


def _steps(rule: Rule, n_vertices: int) -> tuple[int, int]:
    """The steps of an epoch, and the step at which a decay ends."""
    if isinstance(rule, Batch):
        return 1, rule.epochs - 1
    total = rule.epochs * n_vertices
    if total >= 2**31:
        raise InputError(f"{total} presentations are more than a schedule can count (2³¹); use fewer epochs")
    return n_vertices, total


def _check(rule: Rule) -> None:
    check_whole("epochs", rule.epochs, 1, 100_000)
    check_setting("radius", rule.radius)
    check_neighbourhood(rule.neighbourhood)
