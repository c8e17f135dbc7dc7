"""A run's state, its start, and the one definition of an epoch.

`fit` calls these from a Python loop, and `core.train` from a scan. An epoch depends on the run's settings and on the
state before it alone.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

import jax
import numpy as np
from jaxtyping import Float, Int, PRNGKeyArray, PyTree

from .._base.errors import InputError
from .._base.team import processes
from .._base.tracing import AnyArray, is_traced
from .._inputs.packing import Inputs
from ._contexts.neighbours import Sent
from ._contexts.spec import Spec
from ._map import Som, SomWithDistance, label_range, random_start
from ._measures.index import counted
from ._measures.variances import path_variance
from ._mu import balance_of, mu_as_written, n_groups, next_mu
from ._packed import Packed
from ._random import keys_of_level
from ._rules import Epoch, Info, Rule
from ._spreads import column_variances
from ._stack import encode_level, inputs_above
from ._steps import uses_kernel

T = TypeVar("T")


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class State:
    """A run between two epochs, as a pytree. `step`, `n_steps`, `maps` and `mu` are public, and the rest is internal.

    Attributes:
        step: the epochs done, over all levels.
        key: the run's.
        maps: one for each level. Those that the run has not reached are at their start.
        mu: each level's weights in its last epoch.
        memory: what the rule keeps of each level.
        balance: that of the last epoch, for an adaptive μ.
        winners: those of each level but the last, once it is finished.
        cache: what a scan works out ahead, and `fit` as it goes.
        spec: what the maps read.
        n_steps: the epochs of the whole run.
    """

    step: Int[AnyArray, ""]
    key: PRNGKeyArray
    maps: tuple[Som, ...]
    mu: tuple[Float[AnyArray, " n"], ...]
    memory: tuple[PyTree, ...]
    balance: Float[AnyArray, ""]
    winners: tuple[Int[AnyArray, " V"], ...]
    cache: PyTree
    spec: Spec = field(metadata={"static": True})
    n_steps: int = field(metadata={"static": True})


class Level(NamedTuple):
    """What all the epochs of one level read: its inputs, the variance of each column, and the key of its orders."""

    inputs: Inputs
    variances: Float[AnyArray, " K"]
    key: PRNGKeyArray


def init(key: PRNGKeyArray, spec: Spec, rule: Rule, epochs: int, data: Packed) -> State:
    """Every level at its start."""
    low, high = label_range(data.inputs.table)
    low, high = processes().least(low).astype(np.float32), processes().most(high).astype(np.float32)
    mu = tuple(np.ones(n_groups(layout), np.float32) for layout in spec.layouts)
    maps, memory = [], []
    for number, layout in enumerate(spec.layouts):
        start_key, order_key = keys_of_level(key, number)
        som = random_start(start_key, low, high, layout, spec.lattice, mu[number], data.plane)
        maps.append(som if spec.distance is None else SomWithDistance(*som))
        memory.append(rule.begin(order_key, som))
    winners = (np.zeros(data.n_vertices, np.int32),) * (spec.n_levels - 1)
    return State(
        np.int32(0), key, tuple(maps), mu, tuple(memory), np.float32(np.nan), winners, None, spec, len(maps) * epochs
    )


def open_level(state: State, data: Packed, number: int, blank: Inputs | None = None) -> Level:
    """Once those below it are closed, and while its own map is still at its start."""
    below = list(map(Sent, state.maps[:number], state.winners))
    inputs = inputs_above(below, state.spec, data, blank)
    variances = column_variances(state.spec, number, state.maps[number], inputs, data)
    return Level(inputs, variances, keys_of_level(state.key, number)[1])


def update(rule: Rule, state: State, data: Packed, number: int, level: Level, t: Epoch) -> tuple[State, Info]:
    """One epoch of the level `number`, and its numbers for the history."""
    spec, inputs = state.spec, level.inputs
    info: Info = {"radius": t.radius[0]} if t.rate is None else {"radius": t.radius[0], "rate": t.rate[0]}

    past = t.number, state.mu[number], state.balance
    static = {"layout": inputs.layout, "context": spec.context, "on_host": uses_kernel(spec.search)}
    mu, weights, spread = next_mu(t.mu, level.variances, past, **static)
    if not (is_traced(weights) or np.asarray(weights).any()):
        raise InputError(f"mu={mu_as_written(mu)} gives no weight to any column that level {number} has")
    som, info["mu"] = Som(state.maps[number].codebook, weights, spec.lattice), mu

    if spec.context.sweeps:
        # The epoch reads the very context that encoding would give, and a checkpoint needs no more state.
        _, inputs, unsettled = encode_level(som, inputs, spec, data, rule.winners)
        info["unsettled_at_start"] = processes().mean(inputs.n_vertices, unsettled)

    som, seen, memory = rule.epoch(level.key, som, inputs, t._replace(spread=spread), state.memory[number])
    winners = seen.pop("winners")
    info |= seen
    if t.mu.target is not None and "balance" not in info:
        assert data.plan is not None
        paths = path_variance(data.plan, counted(winners, inputs, som), som.lattice.n_units, 1)
        info["balance"] = balance_of(paths, info["label_error"])
    som = rule.tidy(som, inputs, winners, t, spec.labelling.flags)

    return replace(
        state,
        step=state.step + 1,
        maps=replaced(state.maps, number, type(state.maps[number])(*som)),
        mu=replaced(state.mu, number, mu),
        memory=replaced(state.memory, number, memory),
        balance=info.get("balance", state.balance),
    ), info


def close_level(rule: Rule, state: State, number: int, level: Level) -> State:
    """Hold the level still, and keep its winners for those above."""
    return replace(state, winners=replaced(state.winners, number, rule.winners(state.maps[number], level.inputs)))


def replaced(items: tuple[T, ...], place: int, item: T) -> tuple[T, ...]:
    return (*items[:place], item, *items[place + 1 :])
