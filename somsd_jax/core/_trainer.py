"""A whole run as one `lax.scan` over the epochs of all its levels."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, get_args

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.tree_util import Partial
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray, PyTree, UInt8

from .._base.errors import InputError, check_choice, check_type, check_whole
from .._base.tracing import AnyArray, is_traced, when
from .._inputs.lattice import Lattice, as_lattice
from .._inputs.packing import Inputs, by_row
from .._inputs.table import Backend, Distance
from ._checks import check_shape, hashable
from ._contexts.spec import Spec
from ._map import Som
from ._measures.names import index_by_name, parse_name
from ._measures.purity import accuracy
from ._mu import Mu, plan_mu
from ._packed import Packed, blank_inputs, check_packed, first_inputs
from ._random import as_key, keys_of_level
from ._rules import Batch, Epoch, Info, Online, Rule, plan_epochs, rule_for, with_defaults, without_schedules
from ._stack import encode_level, encode_stack
from ._steps import check_backend, resolve, whole_inputs
from ._supervision import with_supervision
from ._train import Level, State, close_level, init, open_level, replaced, update

Measure = str | Callable[[Som, Float[Array, "V K"], Int[Array, " V"]], ArrayLike]
History = dict[str, Float[Array, "levels epochs"]]

_TAKEN = re.compile(r"epoch|radius|rate|mu[1-3]?|label_error|balance|unsettled_at_start|test_.*")


class Trainer(NamedTuple):
    """A pair of pure functions, as in optax. `trainer` makes one, and `train` also runs one of your own.

    Attributes:
        init: `(key, data, mu=None) -> state`.
        update: `(state, data) -> (state, info)`, one epoch of the level that the run has reached. `info` has a
            number for each name of the history. After the last epoch, the state stays as it is. A stack
            refuses other data than `init` got; under `jit`, its codebook becomes NaN.
    """

    init: Callable[..., Any]
    update: Callable[[Any, Packed], tuple[Any, dict[str, Array]]]


class _Cache(NamedTuple):
    """A scan's carry cannot change its shape, so it has room for every level from the start."""

    epochs: Epoch
    variances: tuple[Float[AnyArray, " K"], ...]
    inputs: tuple[Inputs, ...]
    """Of each level but the first: blank, until the level below is finished."""
    digest: UInt8[AnyArray, " n"]
    """Of the data that those were made from."""


def trainer(
    lattice: Lattice | tuple[int, int],
    rule: Batch | Online | None = None,
    *,
    measures: Sequence[str] | Mapping[str, Measure] = (),
    test: Packed | None = None,
    backend: Backend = "auto",
    distance: Distance | None = None,
) -> Trainer:
    """The trainer of any model on this lattice. The data says which model, with its levels and its recipe.

    Args:
        lattice: a `Lattice`, or (W, H).
        rule: `Batch(...)` or `Online(...)`, whose numbers and parts may be traced; by default as in `fit`.
        measures: what to take after every epoch: names as for a `Monitor`, such as "C_pi_1" or "accuracy"; or a dict
            from names of your own to those, or to functions `(som, inputs, winners) -> number`, for inputs (V, K).
            One with a parameter `weights` also gets the vertices' weights, (V,), which padded data requires.
        test: from `prepare(graphs, like=data)`. Each measure is taken on it too, as "test_NAME".
        backend: as in `fit`. With "jax" there is no callback.
        distance: as in `fit`.
    """
    check_type("rule", rule, Batch | Online | None, "Batch(...) or Online(...)")
    check_choice("the back end", backend, get_args(Backend))
    named = _checked_measures(measures)
    if test is not None:
        check_packed("test", test)
        if not named:
            raise InputError("test is for the measures; name some, such as measures=['accuracy']")
    # The schedules go into the state as arrays, so runs that differ only in those share a compilation.
    unscheduled = None if rule is None else without_schedules(rule)
    return Trainer(
        partial(_init, as_lattice(lattice), rule, backend, distance), Partial(_Update(unscheduled, named), test)
    )


def train(
    trainer: Trainer, key: PRNGKeyArray, data: Packed, mu: Mu = None, *, n_steps: int | None = None
) -> tuple[Any, History]:
    """The last state, and the history: for each measure and each of `fit`'s own columns, (levels, epochs).

    `mu` is as in `fit`, and may be traced. A weight that a level lacks is NaN in the history.
    For a `Trainer` with a state of your own, give `n_steps`, unless the state has it; its history is (1, n_steps).
    """
    check_type("the trainer", trainer, Trainer, "a Trainer, such as core.trainer(lattice)")
    state = trainer.init(key, data) if mu is None else trainer.init(key, data, mu)
    own_steps = getattr(state, "n_steps", None)
    n_steps = own_steps if n_steps is None else n_steps
    if n_steps is None:
        raise InputError("the state does not say how long the run is; give core.train n_steps=")
    check_whole("n_steps", n_steps, 1)
    n_levels = len(state.maps) if isinstance(state, State) and n_steps == own_steps else 1
    update = trainer.update if isinstance(trainer.update, Partial) else Partial(hashable(trainer.update))
    state, history = _scan(update, state, data, n_steps)
    return state, jax.tree.map(lambda values: values.reshape(n_levels, -1, *values.shape[1:]), history)


def encode_levels(state: State, data: Packed) -> Int[Array, "levels V"]:
    """The winners on every level, for the training data or for that of `prepare(graphs, like=data)`."""
    check_type("the state", state, State, "one from core.train")
    check_read_alike(state.spec, data)
    return _encode_levels(state.maps, state.spec, data)


def check_read_alike(spec: Spec, data: Packed) -> None:
    _check_prepared(data)
    if data.spec.on(spec.lattice, spec.distance, spec.backend) != spec:
        raise InputError("the state was not trained on this data, nor on any that it is like; use prepare(like=)")


@partial(jax.jit, static_argnames="spec")
def _encode_levels(maps: tuple[Som, ...], spec: Spec, data: Packed) -> Int[Array, "levels V"]:
    return jnp.stack([level.winners for level in encode_stack(maps, spec, data)])


@partial(jax.jit, static_argnames="n_steps")
def _scan(update: Partial, state: PyTree, data: Packed, n_steps: int) -> tuple[PyTree, PyTree]:
    return lax.scan(lambda state, _: update(state, data), state, length=n_steps)


def _init(
    lattice: Lattice,
    rule: Batch | Online | None,
    backend: Backend,
    distance: Distance | None,
    key: PRNGKeyArray,
    data: Packed,
    mu: Mu = None,
) -> State:
    _check_prepared(data)
    spec = data.spec.on(lattice, distance, resolve(backend))
    rule = with_defaults(rule_for(spec.context, data.recipe.name, rule), spec, data.recipe)
    mu_plan = plan_mu(mu, spec, data.recipe, rule.epochs)
    epochs = plan_epochs(rule, mu_plan, lattice, data.n_vertices, np.arange(rule.epochs))
    state = init(as_key(key), spec, with_supervision(rule, data.supervised, len(data.classes.names)), rule.epochs, data)
    above = tuple(blank_inputs(spec, data, number) for number in range(1, spec.n_levels))
    variances = open_level(state, data, 0).variances, *(np.zeros(own.layout.n_columns, np.float32) for own in above)
    return jax.device_put(replace(state, cache=_Cache(epochs, variances, above, data.digest)))


@dataclass(frozen=True)
class _Update:
    """`Trainer.update`. It is a value, so that equal trainers share their compilations."""

    rule: Batch | Online | None
    measures: tuple[tuple[str, Measure], ...]

    def __call__(self, test: Packed | None, state: State, data: Packed) -> tuple[State, dict[str, Array]]:
        for own in [data] if test is None else [data, test]:
            check_read_alike(state.spec, own)
        _check_goes_on(state, data)
        return self._step(test, state, data)

    @partial(jax.jit, static_argnames="self")
    def _step(self, test: Packed | None, state: State, data: Packed) -> tuple[State, dict[str, Array]]:
        branches = [jax.jit(partial(self._of_level, number)) for number in range(len(state.maps))]
        _, info = jax.eval_shape(branches[-1], test, state, data)

        def finished(test: Packed | None, state: State, data: Packed) -> tuple[State, dict[str, Array]]:
            return state, dict.fromkeys(info, jnp.float32(jnp.nan))

        return lax.switch(state.step // len(state.cache.epochs.number), [*branches, finished], test, state, data)

    def _of_level(self, number: int, test: Packed | None, state: State, data: Packed) -> tuple[State, dict[str, Array]]:
        spec, cache = state.spec, state.cache
        unsupervised = rule_for(spec.context, data.recipe.name, self.rule)
        rule = with_supervision(unsupervised, data.supervised, len(data.classes.names))
        check_backend(spec.search, rule.obstacles(spec.lattice))
        inputs = cache.inputs[number - 1] if number else first_inputs(spec, data)
        level = Level(inputs, cache.variances[number], keys_of_level(state.key, number)[1])
        t = jax.tree.map(lambda by_epoch: by_epoch[state.step % len(by_epoch)], cache.epochs)

        state, info = update(rule, state, data, number, level, t)
        if len(state.maps) > 1:
            som, is_its_data = state.maps[number], jnp.all(data.digest == cache.digest)
            som = som._replace(codebook=jnp.where(is_its_data, som.codebook, jnp.nan))
            state = replace(state, maps=replaced(state.maps, number, som))
        weights = dict(enumerate(info.pop("mu"), 1))
        info |= {f"mu{k}": weights.get(k, jnp.nan) for k in range(1, len(state.mu[-1]) + 1)}
        if self.measures:
            info |= self._measured(state.maps[: number + 1], inputs, spec, data, test)
        if number + 1 < len(state.maps):
            state = when(t.is_last, partial(_climb, rule, data, number, level), state)
        return state, {name: jnp.asarray(value, jnp.float32) for name, value in info.items()}

    def _measured(self, maps: tuple[Som, ...], inputs: Inputs, spec: Spec, data: Packed, test: Packed | None) -> Info:
        som = maps[-1]
        trained = encode_level(som, inputs, spec, data)
        sets = {"": (data, trained)}
        if test is not None:
            sets["test_"] = test, encode_stack(maps, spec, test)[-1]
        info = {}
        for prefix, (own, (winners, read, _)) in sets.items():
            for name, measure in self.measures:
                if callable(measure):
                    info[prefix + name] = _own_measure(name, measure, som, replace(own, inputs=read), winners)
                elif measure == "accuracy":
                    info[prefix + name] = accuracy(som, data, trained.winners, replace(own, inputs=read), winners)
                else:
                    index = parse_name(measure)
                    assert own.plan is not None
                    info[prefix + name] = index.value(index_by_name(index, own.plan, som, read, winners))
        return info


def _own_measure(name: str, measure: Callable[..., ArrayLike], som: Som, data: Packed, winners: Array) -> ArrayLike:
    takes_weights = "weights" in inspect.signature(measure).parameters
    if data.is_padded and not takes_weights:
        raise InputError(f"the measure {name} would count the padding; give it a parameter weights, which is 0 there")
    x = whole_inputs(som, data.inputs.table, by_row(data.inputs, winners)[1])[data.inputs.rows]
    value = measure(som, x, winners, weights=jnp.asarray(data.weights)) if takes_weights else measure(som, x, winners)
    check_shape(f"the measure {name}", value, (), ", a number")
    return value


def _check_goes_on(state: State, data: Packed) -> None:
    """Other data than `init` got may train a single level, if the schedule fits it."""
    if state.cache.epochs.rate is not None and state.cache.epochs.rate.shape[-1] != data.n_vertices:
        raise InputError("the online schedule was made for another number of vertices; use core.pad_and_stack")
    if len(state.maps) == 1:
        return
    is_known = not is_traced(data.digest, state.cache.digest)
    if len(state.winners[0]) != data.n_vertices or (is_known and not np.array_equal(data.digest, state.cache.digest)):
        raise InputError("a stack keeps its lower levels' winners, so each update needs the data that init got")


def _climb(rule: Rule, data: Packed, number: int, level: Level, state: State) -> State:
    state = close_level(rule, state, number, level)
    above = open_level(state, data, number + 1, state.cache.inputs[number])
    variances, inputs = (
        replaced(state.cache.variances, number + 1, above.variances),
        replaced(state.cache.inputs, number, above.inputs),
    )
    return replace(state, cache=state.cache._replace(variances=variances, inputs=inputs))


def _checked_measures(measures: Sequence[str] | Mapping[str, Measure]) -> tuple[tuple[str, Measure], ...]:
    check_type("measures", measures, list | tuple | Mapping, "a list, such as ['E_somsd', 'C_pi_1'], or a dict")
    named = tuple(measures.items() if isinstance(measures, Mapping) else zip(measures, measures, strict=True))
    for name, measure in named:
        check_type("a measure's name", name, str, "text, as in measures={'mine': function}")
        if not callable(measure) and measure != "accuracy":
            parse_name(measure, ["accuracy"])
        if _TAKEN.fullmatch(name):
            raise InputError(f"the history has its own use for the name {name!r}; give the measure another")
    return tuple((name, hashable(measure)) for name, measure in named)


def _check_prepared(data: Packed) -> None:
    check_packed("the data", data)
    if data.plan is None:
        raise InputError("an Encoding's packed serves only the single steps; use core.prepare")
