"""The trainer's `update`, called from the host, which merges each level's inputs and can stop after any epoch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import jax
import numpy as np

from .._base.errors import InputError
from .._inputs.labels import label_spread
from .._inputs.packing import Inputs
from ..core._internal import (
    Devices,
    Feed,
    Level,
    LevelState,
    Sent,
    begin,
    column_variances,
    history_row,
    label_range,
    make_plan,
    mu_as_written,
    plain,
    plan_epochs,
    update,
)
from .model import Model, record_of
from .record import Record, Row
from .run import Run
from .sharding import ShardedDevices

Watcher = Callable[[Model], Mapping[str, float]]


def run_epochs(run: Run, begun: tuple[Model, ...], monitors: Sequence[Watcher]) -> Iterator[Model]:
    """The model after each epoch that is still to do, level by level."""
    wiring, team, feed = run.wiring, run.team, run.feed()
    neighbours, spread = feed.neighbours, np.float32(label_spread(feed.coded, run.examples.masses, team))
    devices = ShardedDevices(team, run.graphs, wiring.labelling) if team.shard else Devices()
    plan = None if run.method.target is None else make_plan(run.graphs, feed.coded, 1, with_shapes=False)
    finished: tuple[Model, ...] = ()
    below: list[Sent] = []
    for number in range(wiring.n_levels):
        inputs = feed.level(wiring, below)
        state = _start(run, number, inputs, feed)
        variances = column_variances(wiring, number, state.som, inputs, neighbours, spread, team)
        level, model = Level(number, inputs, neighbours, variances, plan), begun[number] if begun[number:] else None
        state, rows = (state, ()) if model is None else (_resumed(state, model), record_of(model).rows)
        while len(rows) < run.rule.epochs:
            planned = plan_epochs(run.rule, run.plans[number], wiring.lattice, inputs.n_vertices, np.array([len(rows)]))
            state, info = update(run.method, state, level, jax.tree.map(lambda one: one[0], planned), devices)
            rows = (*rows, history_row(len(rows), info, run.plans[number].described))
            model = _watched(_model(run, number, state, rows, finished), monitors)
            rows = record_of(model).rows
            yield model
        assert model is not None
        finished = model.levels
        if number + 1 < wiring.n_levels:
            below.append(Sent(state.som, devices.winners(state.som, inputs)))
        # A wide table is most of a run's memory, so it goes before the next one is made.
        del inputs, level


def _start(run: Run, number: int, inputs: Inputs, feed: Feed) -> LevelState:
    low, high = jax.device_get(label_range(inputs.table))
    span = np.float32(run.team.least(low)), np.float32(run.team.most(high))
    state = begin(run.method, run.key, number, span, run.examples.n_classes)
    codebook = run.start.codebook(number, np.asarray(state.som.codebook), feed, run.examples.masses, run.team)
    return state._replace(som=state.som._replace(codebook=jax.device_put(codebook)))


def _resumed(start: LevelState, model: Model) -> LevelState:
    record = record_of(model)
    balance = np.float32(record.rows[-1].get("balance") if record.rows else None)
    teacher = start.teacher and replace(start.teacher, held=record.held)
    return start._replace(som=plain(model.som), mu=np.array(model.mu, np.float32), balance=balance, teacher=teacher)


def _model(run: Run, number: int, state: LevelState, rows: tuple[Row, ...], below: tuple[Model, ...]) -> Model:
    can_diverge = run.wiring.search.is_dense or callable(run.rule.neighbourhood) or state.teacher
    if can_diverge and not np.isfinite(state.som.codebook).all():
        cause = "lower the strength of the supervision" if state.teacher else "check what your own parts return"
        raise InputError(f"the codebook of level {number} is not finite after epoch {len(rows)}; {cause}")
    record = Record(run.wiring, rows, below, np.asarray(state.teacher.held) if state.teacher else None)
    mu = mu_as_written(state.mu, run.plans[number].described)
    return Model(som=state.som, mu=mu, settings=run.settings, _record=record)


def _watched(model: Model, monitors: Sequence[Watcher]) -> Model:
    record = record_of(model)
    row = dict(record.rows[-1])
    for monitor in monitors:
        for name, value in monitor(model).items():
            if name in row:
                raise InputError(f"the history already has {name!r}; give the monitor a prefix")
            row[name] = float(value)
    return replace(model, _record=record._replace(rows=(*record.rows[:-1], row)))
