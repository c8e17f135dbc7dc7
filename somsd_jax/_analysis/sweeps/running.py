"""Many runs in one call, as a tidy table."""

import hashlib
import itertools
import json
import platform
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import jax
from tqdm import tqdm

from ..._base.errors import InputError, check_type, check_whole
from ..._base.files import PathLike
from ..._base.machine import check_not_forked, n_cores
from ..._base.team import Team
from ..._data import fingerprints
from ..._data.classes import check_classes
from ..._data.graphs import Graphs
from ..._inputs.labels import Labels
from ..._inputs.lattice import Lattice
from ..._inputs.layout import Backend, Distance
from ..._inputs.slots import Slots
from ..._models.model import Model
from ..._training.fit import progress_bar
from ..._training.loop import run_epochs
from ..._training.memory import check_memory
from ..._training.run import Run
from ...core._contexts.blocks import name_of
from ...core._contexts.context import Context
from ...core._contexts.feed import Feed
from ...core._contexts.parts import describe_parts
from ...core._contexts.schemas import as_read
from ...core._contexts.wiring import Schema
from ...core._measures.paths import check_path_count
from ...core._run.examples import Supervised
from ...core._run.mu_plan import Mu, mu_as_text
from ...core._run.rules import Rule
from ...indices._scores import score_levels
from ..classification import choose_per
from ..evaluation import flatten, report
from ..prediction import has_targets
from .columns import PACKAGES
from .table import Row, SweepTable

if TYPE_CHECKING:
    import pandas as pd


def sweep(
    graphs: Graphs,
    *,
    seeds: Iterable[int],
    mus: Iterable[Mu] = (None,),
    grids: Iterable[tuple[int, int] | Lattice | None] = (None,),
    rules: Iterable[Rule | None] = (None,),
    contexts: Iterable[Context | None] = (None,),
    labels: Labels | None = None,
    slots: Slots = None,
    distance: Distance | None = None,
    backend: Backend = "auto",
    supervised: Supervised | bool | None = None,
    test: Graphs | None = None,
    depth: int = 2,
    path: PathLike | None = None,
    workers: int | None = None,
    progress: bool = True,
    shard: bool = False,
) -> "pd.DataFrame":
    """Fit and evaluate every combination of the settings. Returns a row for each level of each run.

    Args:
        graphs: the training data, on which the indices are measured.
        seeds, mus, grids, rules, contexts: the values to try for `fit`'s seed, mu, grid, rule and context.
        labels, slots, distance, backend, supervised: as in `fit`, for every run.
        test: graphs to classify, as in `evaluate`.
        depth: as in `evaluate`.
        path: a CSV file that is brought up to date after every run. Runs that it already holds are not
            repeated, and rows of other sweeps stay in it.
        workers: the runs at a time; by default one for each core, up to 8. Results do not depend on it.
        progress: show a bar on standard error.
        shard: share the runs among all devices. With `jax.distributed`, every process calls this with all the
            data and gets the whole table; the first keeps the file.
    """
    axes = {"contexts": contexts, "grids": grids, "rules": rules, "mus": mus, "seeds": seeds}
    shared: dict[str, Any] = {
        "labels": labels,
        "slots": slots,
        "distance": distance,
        "backend": backend,
        "supervised": supervised,
    }
    check_not_forked()
    team = Team(shard)
    with team.together():
        combinations = itertools.product(*(_values(name, values) for name, values in axes.items()))
        runs = [
            Run(graphs, seed, grid=grid, rule=rule, mu=mu, context=c, **shared)
            for c, grid, rule, mu, seed in combinations
        ]
        workers = max(min(n_cores(), 8), len(_devices(team))) if workers is None else workers
        check_whole("workers", workers, 1)
        check_whole("depth", depth, 1, 100)
        _check_data(runs, graphs, test, depth, min(workers, len(runs)))
        scorings = {schema: _scoring(graphs, test, schema) for schema in {run.wiring for run in runs}}
        settings = [] if backend == "auto" else [backend]
        by_id = {_digest([run.identity, [depth, *scorings[run.wiring], *settings]]): run for run in runs}
        team.agree({"the runs": _digest(list(by_id))})
        table = SweepTable(None if team.rank else path)
        table.runs = team.gather(table.runs)[0]

        def score(model: Model) -> dict[str, Any]:
            return report(model, score_levels(model, graphs), test, depth, most_classes=0)

        waiting = {run_id: run for run_id, run in by_id.items() if run_id not in table.runs}
        with progress_bar(len(by_id), len(by_id) - len(waiting), "run", progress and not team.rank) as bar:
            _run_all(waiting, score, workers, team, table, bar)
    result = table.frame(by_id)
    # Rows from the file also have the columns of its other sweeps, empty.
    deeper = [name for name in result.filter(regex=r"^sigma_gamma_") if int(name.rpartition("_")[2]) > depth]
    empty = [
        name
        for name in result.filter(
            regex=r"^C_|^(accuracy|rmse|mae|temporal_error|memory_depth|memory|distance|lattice|periodic|supervised|strength)$"
        )
        if result[name].isna().all()
    ]
    return result.drop(columns=deeper + empty)


def _run_all(
    runs: dict[str, Run],
    score: Callable[[Model], Any],
    workers: int,
    team: Team,
    table: SweepTable,
    bar: tqdm,
) -> None:
    """JAX and the kernel run without Python's lock, so threads use every core and share their compilations."""
    stop, versions, turns = threading.Event(), _versions(), itertools.cycle(_devices(team))

    def work(run_id: str, device: Any) -> None:
        start = time.perf_counter()
        with jax.default_device(device):
            for model in run_epochs(runs[run_id], (), ()):  # noqa: B007
                if stop.is_set():
                    return
            settings, result = _settings(runs[run_id]), score(model)
        levels = result["levels"]
        levels[-1] |= {name: value for name, value in result.get("targets", {}).items() if name in ("rmse", "mae")}
        timing = {"seconds": round(time.perf_counter() - start, 2)}
        rows = [
            {"run": run_id, **settings, "level": i, **_weights(level.mu), **flatten(scores), **timing, **versions}
            for i, (level, scores) in enumerate(zip(model.levels, levels, strict=True))
        ]
        table.add({run_id: rows})

    # Processes can exchange rows only when all of them are ready, so they work in rounds.
    ids, size = list(runs), int(team.total(workers)) if team.size > 1 else max(len(runs), 1)
    pool = ThreadPoolExecutor(workers)
    try:
        for first in range(0, len(ids), size):
            everyone = ids[first : first + size]
            own = everyone[team.share(len(everyone))]
            for finished in as_completed([pool.submit(work, run_id, next(turns)) for run_id in own]):
                finished.result()
                bar.update()
            for rows in team.gather({run_id: table.runs[run_id] for run_id in own}):
                table.add(rows)
            bar.update(len(everyone) - len(own))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _devices(team: Team) -> list[Any]:
    return list(jax.local_devices()) if team.shard else [None]


def _check_data(runs: list[Run], graphs: Graphs, test: Graphs | None, depth: int, at_once: int) -> None:
    """What cannot be scored should fail before anything is trained."""
    check_path_count(graphs, depth)
    for run in runs:
        check_memory(run.wiring, graphs, at_once)
    if test is not None and not has_targets(graphs):
        check_classes(graphs, "training")
        check_classes(test, "test")
    wirings = {run.wiring.context: run.wiring for run in runs}.values()
    for wiring, data in itertools.product(wirings, [graphs] if test is None else [graphs, test]):
        _ = Feed(wiring, data).neighbours


def _scoring(graphs: Graphs, test: Graphs | None, schema: Schema) -> list[Any]:
    """All that a run's accuracy depends on, besides its model."""
    if test is None:
        return [None, None]
    if has_targets(graphs):
        known = [(part.targets, part.vertex_targets, part.vertex_classes) for part in (graphs, test)]
        return [
            [fingerprints.digest(as_read(part, schema), *own[:2]), own[2].tolist()]
            for part, own in zip((graphs, test), known, strict=True)
        ]
    per_vertex = choose_per(graphs, None) == "vertex"
    classes = [(part.vertex_classes if per_vertex else part.classes).tolist() for part in (graphs, test)]
    return [
        [fingerprints.digest(as_read(part, schema)), own] for part, own in zip((graphs, test), classes, strict=True)
    ]


def _values(name: str, values: Iterable[Any]) -> list[Any]:
    check_type(name, values, Iterable, "a list of the values to try")
    if not (listed := list(values)):
        raise InputError(f"{name} holds no value to try")
    return listed


def _digest(value: Any) -> str:
    # The letter keeps a spreadsheet from reading an id as a number.
    return "r" + hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def _settings(run: Run) -> Row:
    settings, sizes, parts = run.settings, run.wiring.describe(), describe_parts(run.wiring)
    context, seed = sizes["context"], settings["seed"]
    row = {"data": "d" + settings["data"][:8], "seed": seed if isinstance(seed, int) else f"key {seed}"}
    row |= {"mu": mu_as_text(settings["mu"]), **sizes["lattice"]}
    row |= {role: parts[role]["name"] for role in ("lattice", "distance") if role in parts}
    row |= {name: settings[name] for name in ("backend", "rule", "epochs")}
    row["neighbourhood"] = name_of(run.rule.neighbourhood)
    if supervised := run.examples.supervised:
        row |= {"supervised": supervised.form, "strength": supervised.strength}
    for name in ("radius", "rate"):
        schedule = settings.get(name, {})
        row |= {
            name: schedule.get("start"),
            f"final_{name}": schedule.get("end"),
            f"{name}_decay": schedule.get("shape"),
        }
    name = context.pop("name")
    return row | {"context": "none" if run.wiring.is_plain else name} | context


def _weights(mu: tuple[float, ...]) -> Row:
    return dict(itertools.zip_longest(("mu1", "mu2", "mu3"), mu))


def _versions() -> Row:
    versions = {package: version(package) for package in PACKAGES}
    return versions | {"python": platform.python_version(), "device": jax.devices()[0].device_kind}
