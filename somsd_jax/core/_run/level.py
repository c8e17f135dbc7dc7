"""The trainer of one map: its start, and the one definition of an epoch.

`fit` calls `update` from the host, and `core.train` calls it inside a scan. An epoch depends on the run's settings
and on the state before it alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import PRNGKeyArray

from ..._base.errors import InputError
from ..._base.tracing import as_real, in_namespace, is_traced, namespace, sum_by, when
from ..._inputs.lattice import Lattice
from ..._inputs.packing import Inputs
from .._contexts.frozen import Neighbours
from .._contexts.sweeping import encode_level
from .._contexts.wiring import Wiring
from .._measures.plan import Plan
from .._measures.variances import path_variance
from .._steps.backend import uses_kernel
from .._steps.batch import batch_step
from .._steps.idle import SMALL_RADIUS, near_copies, part_idle_units
from .._steps.online import online_obstacles, online_step
from .._steps.search import winners_of
from .._steps.som import EpochInfo, Som, start_between
from .._steps.splitting import SPLIT_RADIUS, count_ones, minorities, split_units
from .._steps.teacher import Teacher
from .examples import Supervised
from .keys import keys_of_level
from .mu_plan import MuPlan, mu_as_written, n_groups, next_mu
from .rules import Rule, values_in_epoch


@dataclass(frozen=True)
class Method:
    """What is static in a run."""

    wiring: Wiring
    is_online: bool
    neighbourhood: Any
    target: float | None
    """The balance that an adaptive μ holds."""
    supervised: Supervised | None

    def __post_init__(self) -> None:
        if self.supervised and self.supervised.form == "repel" and not self.is_online:
            raise InputError("the form repel pushes units away vertex by vertex, and needs the online rule")

    @property
    def backend(self) -> str:
        """The one that runs the rule's inner loop. Asking refuses a back end that cannot."""
        obstacles = online_obstacles(self.wiring.lattice, self.neighbourhood, self.supervised is not None)
        return "numba" if uses_kernel(self.wiring.search, obstacles if self.is_online else []) else "jax"


class Level(NamedTuple):
    """What the epochs of one level read. `plan` is needed only by an adaptive μ."""

    number: int
    inputs: Inputs
    neighbours: Sequence[Neighbours]
    variances: Any
    plan: Plan | None


class LevelState(NamedTuple):
    """A map in training, with the μ and the balance of its last epoch, and the key of its epochs' orders."""

    som: Som
    mu: Any
    balance: Any
    key: PRNGKeyArray
    teacher: Teacher | None


class Epoch(NamedTuple):
    """The settings of one epoch or, with a first axis, of several."""

    number: Any
    is_last: Any
    values: dict[str, Any]
    """The radius and any rate, for each step."""
    given_mu: Any
    progress: Any


class Devices:
    """Where the work on all the graphs is done: here, on one device. Sharding overrides this."""

    def winners(self, som: Som, inputs: Inputs) -> Any:
        return winners_of(som, inputs)

    def batch_epoch(
        self, som: Som, inputs: Inputs, radius: Any, neighbourhood: Any, teacher: Teacher | None
    ) -> tuple[Som, EpochInfo, Teacher | None]:
        som, winners, error = batch_step(som, inputs.table, radius, neighbourhood, teacher and teacher.handicaps())
        teacher = teacher and teacher.after_batch(inputs.table, winners, som.lattice, radius, neighbourhood)
        winners, rows = in_namespace((winners, inputs.rows))
        return som, EpochInfo(winners[rows], error), teacher

    def total(self, values: Any) -> Any:
        """The sum over all the processes."""
        return values

    def mean(self, count: int, own: Any) -> Any:
        """The mean over all the processes, of which this one has `count` values with the mean `own`."""
        return own

    def path_squares(self, plan: Plan, winners: Any, n_units: int) -> tuple[Any, Any]:
        """Over the paths of length 1: the sum of σ_π²(i, p), and their count."""
        index = path_variance(plan.labels, plan.paths[0], winners, n_units)
        return (index.per_unit * as_real(index.counts)).sum(), as_real(index.counts).sum()


def plan_epochs(rule: Rule, mu: MuPlan, lattice: Lattice, n_vertices: int, numbers: np.ndarray) -> Epoch:
    values, given = values_in_epoch(rule, lattice, n_vertices, numbers), mu.given[numbers].astype(np.float32)
    progress = mu.progress[numbers].astype(np.float32)
    return Epoch(numbers.astype(np.int32), numbers == rule.epochs - 1, values, given, progress)


def begin(method: Method, key: PRNGKeyArray, level: int, label_range: tuple[Any, Any], n_classes: int) -> LevelState:
    """The indices paper's start, for the run with this key."""
    layout, lattice, (start_key, order_key) = (
        method.wiring.layouts[level],
        method.wiring.lattice,
        keys_of_level(key, level),
    )
    mu, teacher = np.ones(n_groups(layout), np.float32), None
    if method.supervised:
        held = np.full((lattice.n_units, n_classes), (method.supervised.form == "append") / n_classes, np.float32)
        teacher = Teacher(held, np.float32(method.supervised.strength), method.supervised.form)
    som = start_between(start_key, *label_range, layout, lattice, mu)
    return LevelState(som, mu, np.float32(np.nan), order_key, teacher)


def update(
    method: Method, state: LevelState, level: Level, epoch: Epoch, devices: Devices
) -> tuple[LevelState, dict[str, Any]]:
    """One epoch, and its numbers for the history."""
    state = _with_weights(method, state, level, epoch)
    som, teacher, inputs, n_units = state.som, state.teacher, level.inputs, method.wiring.lattice.n_units
    info = {name: values[0] for name, values in epoch.values.items()} | {"mu": state.mu}
    if method.wiring.context.sweeps:
        # The epoch reads the very context that encoding would give, and a checkpoint needs no more state.
        _, inputs, unsettled = encode_level(method.wiring, som, inputs, level.neighbours, devices.winners)
        info["unsettled_at_start"] = devices.mean(inputs.n_vertices, unsettled)

    if method.is_online:
        som, seen, teacher = _online_epoch(method, state, inputs, epoch)
    else:
        som, seen, teacher = devices.batch_epoch(som, inputs, info["radius"], method.neighbourhood, teacher)
    info["label_error"] = seen.label_error
    if method.target is not None and level.plan is not None:
        info["balance"] = _balance(*devices.path_squares(level.plan, seen.winners, n_units), seen.label_error)

    is_narrow = (info["radius"] < SMALL_RADIUS) & (not method.is_online)

    def part(som: Som) -> Som:
        # A narrow update leaves each winner on its inputs. After another, a fresh encoding shows which are needed.
        winners = when(~is_narrow, lambda _: devices.winners(som, inputs), seen.winners)
        masses = np.ones(inputs.n_vertices, np.float32) if inputs.masses is None else inputs.masses
        hits = devices.total(sum_by(winners, masses, n_units)).astype(np.float32)
        may_move = when(~is_narrow, lambda _: near_copies(som), np.ones(n_units, bool))
        return part_idle_units(som, hits, may_move, epoch.is_last)

    som = when(is_narrow | epoch.is_last, part, som)
    if not method.is_online and (method.wiring.labelling.flags or inputs.layout.vocabularies):
        # The parents of what moves need another epoch to follow it.
        is_due = (info["radius"] < SPLIT_RADIUS) & ~epoch.is_last
        som = when(is_due, partial(_split, method.wiring.labelling.flags, inputs, seen.winners, devices), som)
    return state._replace(som=som, teacher=teacher, balance=info.get("balance", state.balance)), info


def history_row(number: int, info: Mapping[str, Any], described_mu: Any) -> dict[str, float | None]:
    """An epoch's numbers as a model keeps them."""
    row: dict[str, float | None] = {"epoch": number + 1}
    for name, value in info.items():
        if name == "mu":
            row |= {f"mu{k}": weight for k, weight in enumerate(mu_as_written(value, described_mu), 1)}
        else:
            row[name] = None if name == "balance" and np.isnan(value) else float(value)
    return row


def _with_weights(method: Method, state: LevelState, level: Level, epoch: Epoch) -> LevelState:
    layout, past = level.inputs.layout, None if method.target is None else (epoch.number, state.mu, state.balance)
    context = method.wiring.context
    mu, weights, spread = next_mu(epoch.given_mu, epoch.progress, level.variances, past, layout, context, method.target)
    if not (is_traced(weights) or np.asarray(weights).any()):
        raise InputError(f"mu={mu_as_written(mu, None)} gives no weight to any column that level {level.number} has")
    teacher = state.teacher
    if teacher and method.supervised and teacher.form == "append":
        teacher = replace(teacher, strength=method.supervised.strength * spread)
    return state._replace(som=state.som._replace(weights=weights), mu=mu, teacher=teacher)


def _split(flags: tuple[int, ...], inputs: Inputs, winners: Any, devices: Devices, som: Som) -> Som:
    n_units, layout = som.lattice.n_units, inputs.layout
    masses = np.ones(inputs.n_vertices, np.float32) if inputs.masses is None else inputs.masses
    hits = devices.total(sum_by(winners, masses, n_units)).astype(np.float32)
    ones = devices.total(count_ones(inputs, winners, masses, flags, n_units)).astype(np.float32)
    columns = np.array([*flags, *range(layout.n_numbers, layout.label_width)], np.int32)
    can_split = minorities(ones, hits).any() & (hits == 0).any()
    return when(can_split, lambda som: split_units(som, ones, hits, columns), som)


def _online_epoch(method: Method, state: LevelState, inputs: Inputs, epoch: Epoch) -> tuple[Som, EpochInfo, Any]:
    key, rate, radius = jax.random.fold_in(state.key, epoch.number), epoch.values["rate"], epoch.values["radius"]
    som, seen, teacher = online_step(key, state.som, inputs, rate, radius, method.neighbourhood, state.teacher)
    if teacher and teacher.form == "repel":
        masses = np.ones(inputs.n_vertices, np.float32) if inputs.masses is None else inputs.masses
        teacher = teacher.with_votes(inputs.table.classes[inputs.rows], masses, seen.winners)
    return som, seen, teacher


def _balance(squares: Any, n_paths: Any, label_error: Any) -> Any:
    """NaN where there is nothing to weigh: no edges, or no label error."""
    xp = namespace(squares, label_error)
    divisor = n_paths * as_real(label_error)
    return xp.float32(squares / xp.where(divisor > 0, divisor, np.nan))
