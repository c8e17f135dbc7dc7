"""A run's restarts, one after the other, and the choice among them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from .loop import Watcher, run_epochs
from .model import Model, record_of
from .restarts import Restarts, best_of, rank_value
from .run import Run
from .scores import score_levels


def run_to_end(run: Run, begun: tuple[Model, ...], monitors: Sequence[Watcher]) -> Iterator[Model]:
    """The model after each epoch of every restart. The last one is the result."""
    if run.restarts is None:
        yield from run_epochs(run, begun, monitors)
    elif begun:
        yield from run_epochs(run.keeping(**begun[-1].settings["kept"]), begun, monitors)
    else:
        yield from _choose(run, run.restarts, monitors)


def is_trial(model: Model) -> bool:
    """Whether it is of a restart that may yet be dropped."""
    return "restarts" in model.settings and "kept" not in model.settings


def n_epochs(run: Run, begun: tuple[Model, ...], monitors: Sequence[Watcher]) -> int:
    """The models that `run_to_end` gives, with those that `begun` has behind it."""
    each = run.wiring.n_levels * run.rule.epochs
    return each if run.restarts is None or begun else each * run.restarts.count + (each if monitors else 1)


def _choose(run: Run, restarts: Restarts, monitors: Sequence[Watcher]) -> Iterator[Model]:
    values: list[float] = []
    for restart in range(restarts.count):
        for model in run_epochs(run.restarted(restart), (), ()):
            yield model
        values.append(rank_value(score_levels(model, run.graphs)[-1], restarts.by))
        if best_of(values, restarts.by) == restart:
            best = model
    kept = run.keeping(best_of(values, restarts.by), values)
    if monitors:
        # A monitor can cost more than its epoch, so only the kept run is watched, on a second pass.
        yield from run_epochs(kept, (), monitors)
    else:
        yield _with_settings(best, kept)


def _with_settings(model: Model, run: Run) -> Model:
    levels: tuple[Model, ...] = ()
    for level in model.levels:
        levels += (replace(level, settings=run.settings, _record=record_of(level)._replace(below=levels)),)
    return levels[-1]
