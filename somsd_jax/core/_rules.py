"""The training rules. Each has its schedules, and one epoch as a pure function."""

import inspect
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, PyTree

from .._base.errors import InputError, check_type, check_whole
from .._base.tracing import AnyArray, namespace, when
from .._inputs.lattice import Lattice, first_radius, spacing_of
from .._inputs.packing import Inputs
from ._checks import check_shape, hashable
from ._contexts.blocks import name_of
from ._contexts.context import Context, kind_of
from ._contexts.spec import Spec
from ._fast.batch import mean_label_error
from ._idle import SMALL_RADIUS, SPLIT_RADIUS, break_symmetry, keep_apart, split_categories
from ._map import Som
from ._mu import MuPlan
from ._neighbourhood import Neighbourhood, check_neighbourhood
from ._recipe import Recipe, RecipeName
from ._schedules import Decay, Schedule, Setting, check_setting, complete, sample
from ._steps import (
    Encoder,
    of_vertices,
    online_obstacles,
    update_by_batch,
    update_online,
    whole_inputs,
    winners_and_sums,
    winners_of,
)

MOST = {"radius": math.inf, "rate": 1}

Info = dict[str, AnyArray]
"""An epoch's numbers for the history, by name, and its "winners"."""


class Epoch(NamedTuple):
    """The settings of one epoch as arrays or, with a first axis, those of several."""

    number: Int[AnyArray, ""]
    is_last: Bool[AnyArray, ""]
    radius: Float[AnyArray, " steps"]
    rate: Float[AnyArray, " steps"] | None
    mu: MuPlan
    spread: Float[AnyArray, ""] = None
    """The weighted variance of an input, once this epoch's μ is known."""


class Rule(ABC):
    """What `update` asks of a rule. Its `memory` is any pytree that it carries from one epoch to the next."""

    def begin(self, key: PRNGKeyArray, som: Som) -> PyTree:
        """The memory at a level's start."""
        return ()

    @abstractmethod
    def epoch(self, key: PRNGKeyArray, som: Som, inputs: Inputs, t: Epoch, memory: PyTree) -> tuple[Som, Info, PyTree]:
        """`key` is the level's."""

    def tidy(self, som: Som, inputs: Inputs, winners: Int[AnyArray, " V"], t: Epoch, flags: tuple[int, ...]) -> Som:
        """Look after the idle units, once an epoch has seen these winners."""
        return keep_apart(som, inputs, winners, self.winners, is_narrow=np.False_, is_last=t.is_last)

    def winners(self, som: Som, inputs: Inputs) -> Int[AnyArray, " V"]:
        return winners_of(som, inputs)

    def obstacles(self, lattice: Lattice) -> list[str]:
        """What keeps the kernel from this rule."""
        return []


@dataclass(frozen=True, kw_only=True)
class Batch(Rule):
    """Each epoch encodes all graphs, then sets every unit to the neighbourhood-weighted mean of the inputs.

    Attributes:
        epochs: passes over the data.
        radius: σ. By default it shrinks geometrically to 0.2, which the last epoch uses, from σ₀: a third of the
            longer side, or 0.4 of that after a start on the principal plane. A number sets the start; a schedule
            is a function of the epoch.
        neighbourhood: "gaussian", "bubble", or a function `(squared_distance, radius) -> h`.
        update: a rule of your own in place of that mean: `(som, inputs, winners, counts, radius) -> som`. It gets
            the D distinct inputs, (D, K), their winners, (D,), and how much each counts, (D,): its vertices
            times their emphasis, or 0 for the rows that pad D to a round size.
        init: `(key, som) -> state`, for an update with a state, such as an optimiser's or a key. The update then
            takes it as a last argument, and returns `(som, state)`. Each level starts with its own.
    """

    epochs: int = 30
    radius: Setting = None
    neighbourhood: Neighbourhood = "gaussian"
    update: Callable[..., Any] | None = None
    init: Callable[[PRNGKeyArray, Som], PyTree] | None = None

    def __post_init__(self) -> None:
        _check(self)
        check_type("update", self.update, Callable | None, "a function (som, inputs, winners, counts, radius)")
        check_type("init", self.init, Callable | None, "a function (key, som)")
        if self.update is None and self.init is not None:
            raise InputError("init makes the state of an update of your own; give update= too")
        if self.update is not None and self.neighbourhood != "gaussian":
            raise InputError("an update of your own gets the radius, and applies any neighbourhood itself")
        for name in "update", "init":
            object.__setattr__(self, name, hashable(getattr(self, name)))

    def schedules(self, lattice: Lattice) -> dict[str, Decay | Schedule]:
        last_radius = partial(_at_most, 0.2 * spacing_of(lattice))
        return {"radius": complete(self.radius, first_radius(lattice), last_radius, "exponential")}

    def count_steps(self, n_vertices: int) -> tuple[int, int]:
        """The steps of an epoch, and the step at which a decay ends."""
        return 1, self.epochs - 1

    def begin(self, key: PRNGKeyArray, som: Som) -> PyTree:
        return () if self.init is None else jax.tree.map(jnp.asarray, self.init(key, som))

    def epoch(self, key: PRNGKeyArray, som: Som, inputs: Inputs, t: Epoch, memory: PyTree) -> tuple[Som, Info, PyTree]:
        return self.move(som, inputs, *winners_and_sums(som, inputs.table), t, memory)

    def move(
        self, som: Som, inputs: Inputs, winners: Int[AnyArray, " D"], live_sums: Array | None, t: Epoch, memory: PyTree
    ) -> tuple[Som, Info, PyTree]:
        """The second half of an epoch."""
        table, radius = inputs.table, t.radius[0]
        if self.update is None:
            moved, error = update_by_batch(som, table, winners, live_sums, radius, self.neighbourhood)
        else:
            x, error = whole_inputs(som, table, winners), mean_label_error(som, table, winners)
            moved, memory = _own_update(
                self.update, self.init is not None, som, (x, winners, table.pulls, radius), memory
            )
        return moved, {"winners": of_vertices(winners, inputs), "label_error": error}, memory

    def tidy(self, som: Som, inputs: Inputs, winners: Int[AnyArray, " V"], t: Epoch, flags: tuple[int, ...]) -> Som:
        if self.update is not None:
            return super().tidy(som, inputs, winners, t, flags)
        return tidy_after_means(som, inputs, winners, t, flags, winners_of)


@dataclass(frozen=True, kw_only=True)
class Online(Rule):
    """The papers' rule: the graphs come in a new order each epoch, and the map moves after every vertex.

    A number sets where the radius or the rate starts. A schedule is a function of t, the vertices presented
    so far, out of T = epochs × vertices.

    Attributes:
        epochs: passes over the data.
        radius: σ. By default it shrinks as that of `Batch` does. The recipe "papers" has 1 + (σ₀ − 1)(1 − t/T).
        rate: α. By default it falls from 0.25 to 0.1. The recipe "papers" has α₀·exp(−4(t/T)²), where α₀ = 1.
        neighbourhood: "gaussian", "bubble", or a function `(squared_distance, radius) -> h`.
    """

    epochs: int = 20
    radius: Setting = None
    rate: Setting = None
    neighbourhood: Neighbourhood = "gaussian"

    def __post_init__(self) -> None:
        _check(self)
        check_setting("rate", self.rate, MOST["rate"])

    def schedules(self, lattice: Lattice) -> dict[str, Decay | Schedule]:
        return {
            "radius": complete(self.radius, first_radius(lattice), partial(_at_most, spacing_of(lattice)), "linear"),
            "rate": complete(self.rate, 1, lambda start: start * math.exp(-4), "gaussian"),
        }

    def count_steps(self, n_vertices: int) -> tuple[int, int]:
        total = self.epochs * n_vertices
        if total >= 2**31:
            raise InputError(f"{total} presentations are more than a schedule can count (2³¹); use fewer epochs")
        return n_vertices, total

    def epoch(self, key: PRNGKeyArray, som: Som, inputs: Inputs, t: Epoch, memory: PyTree) -> tuple[Som, Info, PyTree]:
        assert t.rate is not None
        som, seen = update_online(jax.random.fold_in(key, t.number), som, inputs, t.rate, t.radius, self.neighbourhood)
        return som, seen._asdict(), memory

    def obstacles(self, lattice: Lattice) -> list[str]:
        return online_obstacles(lattice, self.neighbourhood)


def tidy_after_means(
    som: Som, inputs: Inputs, winners: Int[AnyArray, " V"], t: Epoch, flags: tuple[int, ...], encode: Encoder
) -> Som:
    """`Rule.tidy` for the batch rule's own update."""
    steps = t.radius[0] / np.float32(spacing_of(som.lattice))
    som = keep_apart(som, inputs, winners, encode, is_narrow=steps < SMALL_RADIUS, is_last=t.is_last)
    # The parents of what moves need another epoch to follow it.
    may_split = (steps < SPLIT_RADIUS) & ~t.is_last
    if inputs.layout.slots > 1 and inputs.table.search.live is None:
        som = when(may_split & (steps >= SMALL_RADIUS), partial(break_symmetry, inputs, winners), som)
    if flags or inputs.layout.vocabularies:
        som = when(may_split, partial(split_categories, inputs, winners, flags), som)
    return som


def rule_for(context: Context, recipe: RecipeName, rule: Batch | Online | None = None) -> Batch | Online:
    check_type("rule", rule, Batch | Online | None, "Batch(...) or Online(...)")
    return rule or (Online() if kind_of(context).online or recipe == "papers" else Batch())


def with_defaults(rule: Batch | Online, spec: Spec, recipe: Recipe, *, goes_on: bool = False) -> Batch | Online:
    """Where a run that goes on from a model, the context or the recipe departs from the rule's own schedules."""
    step = spacing_of(spec.lattice)
    if goes_on:
        # So small that the map is kept.
        rule = _filled_in(rule, radius=Decay(0.24 * step), rate=Decay(0.05))
    elif recipe.name == "auto" and recipe.starts_on_plane:
        # The plane is in order already, and a wide radius would undo that.
        rule = _filled_in(rule, radius=Decay(max(0.4 * first_radius(spec.lattice), step)))
    if kind_of(spec.context).online and isinstance(rule, Online):
        rule = _filled_in(rule, radius=Decay(end=0.15 * step, shape="exponential"), rate=Decay(0.25, 0.1))
    elif recipe.name == "auto" and isinstance(rule, Online) and not goes_on:
        rule = _filled_in(rule, radius=Decay(end=0.2 * step, shape="exponential"), rate=Decay(0.25, 0.1))
    return rule


def without_schedules(rule: Batch | Online) -> Batch | Online:
    return replace(rule, radius=None) if isinstance(rule, Batch) else replace(rule, radius=None, rate=None)


def plan_epochs(rule: Batch | Online, mu: MuPlan, lattice: Lattice, n_vertices: int, numbers: np.ndarray) -> Epoch:
    """With a row for each of these epochs. Schedules are evaluated here, so a new one compiles no epoch."""
    count, last = rule.count_steps(n_vertices)
    steps = (numbers[:, None] * count + np.arange(count)).ravel()
    values = {
        name: sample(name, schedule, steps, last, MOST[name]).reshape(len(numbers), count)
        for name, schedule in rule.schedules(lattice).items()
    }
    own_mu = jax.tree.map(lambda by_epoch: by_epoch[numbers].astype(np.float32), mu)
    return Epoch(numbers.astype(np.int32), numbers == rule.epochs - 1, values["radius"], values.get("rate"), own_mu)


@partial(jax.jit, static_argnames=("update", "has_state"))
def _own_update(
    update: Callable[..., Any], has_state: bool, som: Som, arrays: tuple[Array, ...], memory: PyTree
) -> tuple[Som, PyTree]:
    """Only the codebook is taken from the result, since μ has a plan of its own."""
    arguments = (som, *arrays, memory) if has_state else (som, *arrays)
    try:
        inspect.signature(update).bind(*arguments)
    except TypeError as error:
        expected = "(som, inputs, winners, counts, radius), and with init= also the state"
        raise InputError(f"the update {name_of(update)} must take {expected}; {error}") from None
    result = update(*arguments) if has_state else (update(*arguments), memory)
    if not (isinstance(result, tuple) and len(result) == 2 and isinstance(result[0], Som)):
        expected = "(som, state)" if has_state else "a Som, such as som._replace(codebook=...)"
        raise InputError(f"the update {name_of(update)} must return {expected}")
    moved, state = result[0], jax.tree.map(jnp.asarray, result[1])
    check_shape(f"the codebook of {name_of(update)}", moved.codebook, som.codebook.shape)
    before, after = (jax.tree.map(lambda leaf: (leaf.shape, str(leaf.dtype)), own) for own in (memory, state))
    if before != after:
        raise InputError(f"the state of {name_of(update)} must keep its form; it went from {before} to {after}")
    return som._replace(codebook=jnp.asarray(moved.codebook, som.codebook.dtype)), state


def _filled_in(rule: Batch | Online, **defaults: Decay) -> Batch | Online:
    """A default end is never above the start, nor a default start below the end."""
    settings: dict[str, Any] = {}
    for name, default in defaults.items():
        if not hasattr(rule, name) or callable(setting := getattr(rule, name)):
            continue
        given = setting if isinstance(setting, Decay) else Decay(setting)
        start, end, xp = given.start, given.end, namespace(given.start, given.end)
        if start is None and default.start is not None:
            start = default.start if end is None else xp.maximum(default.start, end)
        if end is None and default.end is not None:
            end = default.end if start is None else xp.minimum(default.end, start)
        settings[name] = Decay(start, end, given.shape or default.shape)
    return replace(rule, **settings)


def _at_most(limit: float, start: float) -> float:
    return namespace(start).minimum(start, limit)


def _check(rule: Batch | Online) -> None:
    check_whole("epochs", rule.epochs, 1, 100_000)
    check_setting("radius", rule.radius)
    check_neighbourhood(rule.neighbourhood)
    object.__setattr__(rule, "neighbourhood", hashable(rule.neighbourhood))
