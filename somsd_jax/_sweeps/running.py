"""Many runs in one call, as a tidy table."""

import itertools
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any, Literal, NamedTuple

import jax
import pandas as pd
from numpy.typing import ArrayLike

from .._base.errors import check_whole
from .._base.files import PathLike
from .._base.machine import check_not_forked, n_cores
from .._base.progress import Task, progress
from .._base.team import Team
from .._data.classes import check_classes
from .._data.graphs import Graphs
from .._inputs.labels import Labels
from .._inputs.lattice import Lattice
from .._inputs.plan import check_path_count
from .._inputs.slots import Slots
from .._inputs.table import Backend, Distance
from .._model.loop import Watcher, check_monitors, run_to_end
from .._model.memory import check_memory
from .._model.model import Model
from .._model.restarts import Restarts
from .._model.run import Run
from .._prediction.task import has_targets
from ..core._internal import Batch, Context, Mu, Online, RecipeName, Supervised, prepare_to_encode
from .choices import Choice, combine
from .columns import NAMED, OCCASIONAL
from .identity import describe_monitor, describe_scoring, digest, revision_cell
from .rows import chosen_cells, history_cell, measured_cells, setting_cells, version_cells
from .table import Row, SweepTable


def sweep(
    graphs: Graphs,
    *,
    seeds: Iterable[int],
    mus: Iterable[Mu] = (None,),
    grids: Iterable[tuple[int, int] | Lattice | None] = (None,),
    rules: Iterable[Batch | Online | None] = (None,),
    contexts: Iterable[Context | None] = (None,),
    vary: Mapping[str, Iterable[Any]] | None = None,
    recipe: RecipeName = "auto",
    labels: Labels | None = None,
    slots: Slots = None,
    strict: bool = False,
    distance: Distance | None = None,
    backend: Backend = "auto",
    start: Literal["pca", "random"] | Model | ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    supervised: Supervised | bool | None = None,
    restarts: int | Restarts = 1,
    monitors: Sequence[Watcher] = (),
    test: Graphs | None = None,
    depth: int = 2,
    path: PathLike | None = None,
    workers: int | None = None,
    progress: bool = True,
    shard: bool = False,
) -> pd.DataFrame:
    """Fit and evaluate every combination of the settings. Returns a row for each level of each run.

    Args:
        graphs: the training data, on which the indices are measured.
        seeds, mus, grids, rules, contexts: the values to try for `fit`'s seed, mu, grid, rule and context.
        vary: the values to try for any setting of `fit`, such as {"slots": [2, 4]}. A dict in place of a list
            names them, in a column such as `slots_name`.
        recipe, labels, slots, strict, distance, backend, start, sample_weight, supervised, restarts: as in `fit`, for
            every run.
        monitors: as in `fit`; several runs may call one at the same time. `by_epoch` gives their values.
        test: graphs to classify, as in `evaluate`.
        depth: as in `evaluate`.
        path: a CSV file that is brought up to date after every run. Runs that it already holds are not
            repeated. Rows of other sweeps stay in it, even of those that run at the same time.
        workers: the runs at a time; by default one for each core, up to 8. Results do not depend on it.
        progress: show a bar on standard error.
        shard: share the runs among all devices. With `jax.distributed`, every process calls this with all the
            data and gets the whole table; the first keeps the file.
    """
    fixed: dict[str, Any] = {"labels": labels, "slots": slots, "strict": strict, "distance": distance, "start": start}
    fixed |= {"backend": backend, "sample_weight": sample_weight, "supervised": supervised, "restarts": restarts}
    fixed["recipe"] = recipe
    check_not_forked()
    team = Team(shard)
    with team.together():
        choices = combine(seeds, {"context": contexts, "grid": grids, "rule": rules, "mu": mus}, fixed, vary)
        return run_choices(choices, Measuring(graphs, test, depth, monitors), path, workers, progress, team)


class Measuring(NamedTuple):
    """The arguments of `sweep` that say what is measured."""

    graphs: Graphs
    test: Graphs | None
    depth: int
    monitors: Sequence[Watcher]


class _Job(NamedTuple):
    run: Run
    cells: Row


def run_choices(
    choices: list[Choice], measuring: Measuring, path: PathLike | None, workers: int | None, shown: bool, team: Team
) -> pd.DataFrame:
    runs = [Run(measuring.graphs, **choice.settings) for choice in choices]
    workers = max(min(n_cores(), 8), len(_devices(team))) if workers is None else workers
    check_whole("workers", workers, 1)
    _check_measuring(runs, measuring, min(workers, len(runs)))
    jobs = _jobs_by_id(choices, runs, measuring)
    team.agree({"the runs": digest(list(jobs))})
    table = SweepTable(None if team.rank else path)
    table.runs = team.gather(table.runs)[0]
    waiting = {run_id: job for run_id, job in jobs.items() if run_id not in table.runs}
    with progress("sweep", len(jobs), "run", done=len(jobs) - len(waiting), shown=shown and not team.rank) as task:
        _run_all(waiting, measuring, workers, team, table, task)
    return _without_others_columns(table.frame(jobs), measuring.depth)


def _jobs_by_id(choices: list[Choice], runs: list[Run], measuring: Measuring) -> dict[str, _Job]:
    """What a run does not use is left out of its digest, so the ids in stored tables still hold."""
    graphs, test, depth, monitors = measuring
    scorings = {spec: describe_scoring(graphs, test, spec) for spec in {run.spec for run in runs}}
    watched = [digest([describe_monitor(monitor) for monitor in monitors])] if monitors else []
    jobs = {}
    for choice, run in zip(choices, runs, strict=True):
        cells = chosen_cells(choice, run, graphs) | revision_cell(run, is_scored=test is not None or bool(monitors))
        backend = choice.settings["backend"]
        unusual = [part for part in (None if backend == "auto" else backend, cells, *watched) if part]
        jobs[digest([run.identity, [depth, *scorings[run.spec], *unusual]])] = _Job(run, cells)
    return jobs


def _without_others_columns(table: pd.DataFrame, depth: int) -> pd.DataFrame:
    """Rows from the file also have the columns of its other sweeps, empty."""
    deeper = [name for name in table.filter(regex=r"^sigma_gamma_") if int(name.rpartition("_")[2]) > depth]
    occasional = [name for name in table if name in OCCASIONAL or name.startswith("C_") or name.endswith(NAMED)]
    return table.drop(columns=deeper + [name for name in occasional if table[name].isna().all()])


def _run_all(
    jobs: dict[str, _Job], measuring: Measuring, workers: int, team: Team, table: SweepTable, task: Task
) -> None:
    """JAX and the kernel run without Python's lock, so threads use every core and share their compilations."""
    graphs, test, depth, monitors = measuring
    stop, versions, turns = threading.Event(), version_cells(), itertools.cycle(_devices(team))

    def work(run_id: str, device: Any) -> None:
        start, (run, cells) = time.perf_counter(), jobs[run_id]
        with jax.default_device(device):
            for model in run_to_end(run, (), monitors):  # noqa: B007
                if stop.is_set():
                    return
            settings = {"run": run_id, **setting_cells(run), **cells}
            levels = measured_cells(model, graphs, test, depth)
        timing = {"seconds": round(time.perf_counter() - start, 2)}
        rows = [
            settings | measured | timing | (history_cell(level) if monitors else {}) | versions
            for level, measured in zip(model.levels, levels, strict=True)
        ]
        table.add({run_id: rows})

    # Processes can exchange rows only when all of them are ready, so they work in rounds.
    ids, size = list(jobs), int(team.total(workers)) if team.size > 1 else max(len(jobs), 1)
    pool = ThreadPoolExecutor(workers)
    try:
        for first in range(0, len(ids), size):
            everyone = ids[first : first + size]
            own = everyone[team.share(len(everyone))]
            for finished in as_completed([pool.submit(work, run_id, next(turns)) for run_id in own]):
                finished.result()
                task.done += 1
            for rows in team.gather({run_id: table.runs[run_id] for run_id in own}):
                table.add(rows)
            task.done += len(everyone) - len(own)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _devices(team: Team) -> list[Any]:
    return list(jax.local_devices()) if team.shard else [None]


def _check_measuring(runs: list[Run], measuring: Measuring, at_once: int) -> None:
    """What cannot be scored should fail before anything is trained."""
    graphs, test, depth, monitors = measuring
    check_monitors(monitors)
    check_whole("depth", depth, 1, 100)
    check_path_count(graphs, depth)
    for run in runs:
        check_memory(run, at_once)
    if test is not None and not has_targets(graphs):
        check_classes(graphs, "training")
        check_classes(test, "test")
    specs = {run.spec.context: run.spec for run in runs}.values()
    for spec, data in itertools.product(specs, [graphs] if test is None else [graphs, test]):
        prepare_to_encode(spec, data)
