"""A whole run as one `lax.scan`: the levels of a model, one after another, each through `level.update`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, get_args

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, PRNGKeyArray

from ..._base.errors import check_choice, check_type
from ..._base.tracing import when
from ..._inputs.lattice import Lattice, as_lattice
from ..._inputs.layout import Backend, Distance
from ..._inputs.packing import Inputs
from .._contexts.frozen import Sent
from .._contexts.parts import describe_parts
from .._contexts.provenance import marked
from .._contexts.sweeping import encode_level
from .._measures.names import parse_name
from .._steps.backend import resolve
from .._steps.search import winners_of
from .._steps.som import Som, label_range
from . import level
from .data import Data, blank_inputs, inputs_above
from .keys import as_key
from .level import Devices, Epoch, Level, LevelState, Method
from .mu_plan import Mu, plan_mu
from .rules import Online, Rule, describe_rule, rule_for
from .spreads import column_variances


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class State:
    """A run between two epochs, as a pytree. `step`, `n_steps` and `maps` are public, and the rest is internal.

    Attributes:
        step: the epochs done, over all levels.
    """

    step: Array
    key: PRNGKeyArray
    levels: tuple[LevelState, ...]
    variances: tuple[Array, ...]
    winners: tuple[Array, ...]
    """Of each level but the last, once it is finished."""
    inputs: tuple[Inputs, ...]
    """Of each level but the first, once the level below is finished."""
    epochs: Epoch
    history: dict[str, Array]
    method: Method = field(metadata={"static": True})
    measures: tuple[str, ...] = field(metadata={"static": True})
    settings: str = field(metadata={"static": True})
    """JSON: the rule, μ and the back end."""

    @property
    def maps(self) -> tuple[Som, ...]:
        """One for each level. Those that the run has not reached are at their start."""
        return tuple(marked(own.som, self.method.wiring, number) for number, own in enumerate(self.levels))

    @property
    def n_steps(self) -> int:
        """The epochs of the whole run."""
        return len(self.levels) * self.epochs.number.shape[-1]


class Trainer(NamedTuple):
    """A pair of pure functions, as in optax.

    Attributes:
        init: `(key, data, mu=None) -> state`.
        update: `(state, data) -> (state, info)`, one epoch of the level that the run has reached. `info` has a
            number for each name of the history. After the last epoch, the state stays as it is.
    """

    init: Callable[..., State]
    update: Callable[[State, Data], tuple[State, dict[str, Array]]]


def trainer(
    lattice: Lattice | tuple[int, int],
    rule: Rule | None = None,
    *,
    measures: Sequence[str] = (),
    backend: Backend = "auto",
    distance: Distance | None = None,
) -> Trainer:
    """The trainer of any model on this lattice. The data says which model, and how many levels it has.

    Args:
        lattice: a `Lattice`, or (W, H).
        rule: `Batch(...)` or `Online(...)`, whose radius and rate may hold traced numbers; by default as in `fit`.
        measures: indices to take after every epoch, by the names of `Monitor`: "E_somsd", "C_pi_1", "e".
        backend: as in `fit`. With "jax" there is no callback.
        distance: as in `fit`.
    """
    check_type("rule", rule, Rule | None, "Batch(...) or Online(...)")
    check_type("measures", measures, list | tuple, "a list, such as ['E_somsd', 'C_pi_1']")
    check_choice("the back end", backend, get_args(Backend))
    for name in measures:
        parse_name(name)
    return Trainer(partial(_init, as_lattice(lattice), rule, tuple(measures), backend, distance), _update)


def train(trainer: Trainer, key: PRNGKeyArray, data: Data, mu: Mu = None) -> tuple[State, dict[str, Array]]:
    """The last state, and the history: for each measure and each of `fit`'s own columns, (levels, epochs).

    `mu` is as in `fit`, and may be traced. A weight that a level lacks is NaN in the history.
    """
    state, history = _scan(trainer.update, trainer.init(key, data, mu), data)
    return state, {name: values.reshape(len(state.levels), -1, *values.shape[1:]) for name, values in history.items()}


@partial(jax.jit, static_argnames="update")
def _scan(update: Callable[..., Any], state: State, data: Data) -> tuple[State, dict[str, Array]]:
    return lax.scan(lambda state, _: update(state, data), state, length=state.n_steps)


def _init(
    lattice: Lattice,
    rule: Rule | None,
    measures: tuple[str, ...],
    backend: Backend,
    distance: Distance | None,
    key: PRNGKeyArray,
    data: Data,
    mu: Mu = None,
) -> State:
    check_type("the data", data, Data, "the result of core.prepare")
    for name in measures:
        data.plan.check(parse_name(name))
    wiring, rule = data.schema.on(lattice, distance, resolve(backend)), rule_for(data.schema.context, rule)
    describe_parts(wiring)
    plan, n_vertices = plan_mu(mu, wiring, rule.epochs), data.inputs.n_vertices
    method = Method(wiring, isinstance(rule, Online), rule.neighbourhood, plan.target, data.supervised)
    settings = {"mu": plan.described, **describe_rule(rule, lattice, n_vertices), "backend": method.backend}

    key, span, numbers = as_key(key), label_range(data.inputs.table), range(wiring.n_levels)
    levels = tuple(level.begin(method, key, number, span, data.n_classes) for number in numbers)
    first, *above = (blank_inputs(data, wiring, number) for number in numbers)
    variances = column_variances(wiring, 0, levels[0].som, first, data.neighbours, data.label_spread)
    epochs = level.plan_epochs(rule, plan, lattice, n_vertices, np.arange(rule.epochs))
    names = [*epochs.values, *(f"mu{k + 1}" for k in range(len(levels[-1].mu))), "label_error", *measures]
    names += ["unsettled_at_start"] * bool(wiring.context.sweeps) + ["balance"] * (plan.target is not None)
    state = State(
        step=jnp.int32(0),
        key=key,
        levels=levels,
        variances=(variances, *(jnp.zeros(inputs.layout.n_columns, jnp.float32) for inputs in above)),
        winners=(jnp.zeros(n_vertices, jnp.int32),) * len(above),
        inputs=tuple(above),
        epochs=epochs,
        history=dict.fromkeys(names, jnp.full(len(levels) * rule.epochs, jnp.nan, jnp.float32)),
        method=method,
        measures=measures,
        settings=json.dumps(settings),
    )
    return jax.tree.map(jnp.asarray, state)


@jax.jit
def _update(state: State, data: Data) -> tuple[State, dict[str, Array]]:
    def finished(state: State, _: Data) -> tuple[State, dict[str, Array]]:
        return state, dict.fromkeys(state.history, jnp.float32(jnp.nan))

    branches = [partial(_update_level, number) for number in range(len(state.levels))]
    return lax.switch(state.step // len(state.epochs.number), [*branches, finished], state, data)


def _update_level(number: int, state: State, data: Data) -> tuple[State, dict[str, Array]]:
    wiring = state.method.wiring
    epoch = jax.tree.map(lambda by_epoch: by_epoch[state.step % len(by_epoch)], state.epochs)
    inputs = state.inputs[number - 1] if number else blank_inputs(data, wiring, 0)
    reads = Level(number, inputs, data.neighbours, state.variances[number], data.plan)
    own, info = level.update(state.method, state.levels[number], reads, epoch, Devices())
    info |= {f"mu{k}": weight for k, weight in enumerate(info.pop("mu"), 1)}
    if state.measures:
        winners, read, _ = encode_level(wiring, own.som, inputs, data.neighbours, winners_of)
        for text, name in zip(state.measures, map(parse_name, state.measures), strict=True):
            info[text] = name.value(data.plan.index(name, own.som, read, winners), read.n_vertices)
    info = {name: jnp.asarray(info.get(name, jnp.nan), jnp.float32) for name in state.history}
    history = {name: values.at[state.step].set(info[name]) for name, values in state.history.items()}
    state = replace(state, step=state.step + 1, levels=_with(state.levels, number, own), history=history)
    if number + 1 < len(state.levels):
        state = when(epoch.is_last, partial(_climb, number, inputs, data), state)
    return state, info


def _climb(number: int, inputs: Inputs, data: Data, state: State) -> State:
    """From a finished level to the inputs of the next."""
    wiring, maps = state.method.wiring, [own.som for own in state.levels]
    winners = _with(state.winners, number, winners_of(maps[number], inputs))
    above = inputs_above(data, wiring, list(map(Sent, maps, winners[: number + 1])))
    variances = column_variances(wiring, number + 1, maps[number + 1], above, data.neighbours, data.label_spread)
    return replace(
        state,
        winners=winners,
        inputs=_with(state.inputs, number, above),
        variances=_with(state.variances, number + 1, variances),
    )


def _with(items: tuple[Any, ...], place: int, item: Any) -> tuple[Any, ...]:
    return (*items[:place], item, *items[place + 1 :])
