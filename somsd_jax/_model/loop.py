"""The core's `init` and `update`, called from the host, which can report, save and stop after any epoch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np

from .._base.code import as_numpy
from .._base.errors import InputError, check_type
from .._base.team import ALONE, processes, sharing
from .._base.tracing import is_key
from ..core import Packed, Som
from ..core._internal import (
    Batch,
    State,
    close_level,
    init,
    mu_as_written,
    open_level,
    plan_epochs,
    replaced,
    update,
    with_supervision,
)
from .model import Model, Row, history_row, on_every_level
from .restarts import Restarts, best_of, rank_value
from .run import Run
from .scores import score_levels
from .sharding import ShardedBatch
from .start import started

Watcher = Callable[[Model], Mapping[str, float]]


def check_monitors(monitors: Sequence[Watcher]) -> None:
    check_type("monitors", monitors, Sequence, "a list, such as [Monitor(graphs, ['C_pi_1'])]")
    for monitor in monitors:
        check_type("a monitor", monitor, Callable, "a function, such as Monitor(graphs, ['C_pi_1'])")


def run_to_end(run: Run, begun: tuple[Model, ...], monitors: Sequence[Watcher]) -> Iterator[Model]:
    """The model after each epoch that is still to do, of every restart. The last one is the result."""
    data = run.prepare()
    if run.restarts is None:
        yield from _epochs(run, data, begun, monitors)
    elif begun:
        yield from _epochs(run.keeping(**begun[-1].settings["kept"]), data, begun, monitors)
    else:
        yield from _restarts(run, data, run.restarts, monitors)


def is_trial(model: Model) -> bool:
    """Whether it is of a restart that may yet be dropped."""
    return "restarts" in model.settings and "kept" not in model.settings


def n_epochs(run: Run, begun: tuple[Model, ...], monitors: Sequence[Watcher]) -> int:
    """The models that `run_to_end` gives, with those that `begun` has behind it."""
    each = run.spec.n_levels * run.rule.epochs
    return each if run.restarts is None or begun else each * run.restarts.count + (each if monitors else 1)


def _epochs(run: Run, data: Packed, begun: tuple[Model, ...], monitors: Sequence[Watcher]) -> Iterator[Model]:
    spec, rule = run.spec, with_supervision(run.rule, data.supervised, len(data.classes.names))
    if processes().shard and isinstance(rule, Batch):
        rule = ShardedBatch(rule, spec, run.graphs)
    state = init(run.key, spec, rule, run.rule.epochs, data)
    state = replace(state, maps=started(state.maps, run.codebooks))
    below: tuple[Model, ...] = ()
    for number, (mu, described_mu) in enumerate(zip(run.plans, run.described_mus, strict=True)):
        level, rows = open_level(state, data, number), tuple[Row, ...]()
        if number < len(begun):
            model = begun[number]
            state, rows = _resumed(state, number, model), model._rows
        for epoch in range(len(rows), run.rule.epochs):
            planned = plan_epochs(run.rule, mu, spec.lattice, data.n_vertices, np.array([epoch]))
            state, info = update(rule, state, data, number, level, jax.tree.map(lambda one: one[0], planned))
            model = _model(run, state, number, below, (*rows, history_row(epoch, info, described_mu)))
            model = _watched(model, monitors)
            rows = model._rows
            yield model
        below = model.levels
        if number + 1 < spec.n_levels:
            state = close_level(rule, state, number, level)
        # A wide table is most of a run's memory, so it goes before the next one is made.
        del level


def _restarts(run: Run, data: Packed, restarts: Restarts, monitors: Sequence[Watcher]) -> Iterator[Model]:
    values: list[float] = []
    for restart in range(restarts.count):
        for model in _epochs(run.restarted(restart), data, (), ()):
            yield model
        values.append(rank_value(score_levels(model, run.graphs)[-1], restarts.by))
        if best_of(values, restarts.by) == restart:
            best = model
    kept = run.keeping(best_of(values, restarts.by), values)
    if monitors:
        # A monitor can cost more than its epoch, so only the kept run is watched, on a second pass.
        yield from _epochs(kept, data, (), monitors)
    else:
        yield on_every_level(best, settings=kept.settings)


def _model(run: Run, state: State, number: int, below: tuple[Model, ...], rows: tuple[Row, ...]) -> Model:
    som, supervised = state.maps[number], run.examples.supervised
    has_own_parts = run.spec.search.is_dense or callable(run.rule.neighbourhood) or "update" in run.settings
    if (has_own_parts or supervised) and not np.isfinite(som.codebook).all():
        cause = "lower the strength of the supervision" if supervised else "check what your own parts return"
        raise InputError(f"the codebook of level {number} is not finite after epoch {len(rows)}; {cause}")
    mu, memory = mu_as_written(state.mu[number], run.described_mus[number]), jax.tree.leaves(state.memory[number])
    arrays = tuple(map(as_numpy, memory))
    return Model(som=Som(*som), mu=mu, settings=run.settings, _spec=run.spec, _below=below, _rows=rows, _memory=arrays)


def _resumed(state: State, number: int, model: Model) -> State:
    """The inverse of `_model`."""
    fresh, form = jax.tree.flatten(state.memory[number])
    if len(fresh) != len(model._memory):
        raise InputError("the checkpoint holds another state than this rule has")
    leaves = [
        jax.random.wrap_key_data(jnp.asarray(array), impl=jax.random.key_impl(leaf))
        if is_key(leaf)
        else array.view(leaf.dtype)
        for leaf, array in zip(fresh, model._memory, strict=True)
    ]
    return replace(
        state,
        maps=replaced(state.maps, number, model.som),
        mu=replaced(state.mu, number, np.array(model.mu, np.float32)),
        memory=replaced(state.memory, number, jax.tree.unflatten(form, leaves)),
        balance=np.float32(model._rows[-1].get("balance") if model._rows else None),
    )


def _watched(model: Model, monitors: Sequence[Watcher]) -> Model:
    row = dict(model._rows[-1])
    for monitor in monitors:
        with sharing(ALONE):  # What a monitor does is its own process's affair.
            measured = monitor(model)
        for name, value in measured.items():
            if name in row:
                raise InputError(f"the history already has {name!r}; give the monitor a prefix")
            row[name] = float(value)
    return replace(model, _rows=(*model._rows[:-1], row))
