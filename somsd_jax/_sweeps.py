"""Many runs in one call, as a tidy table."""

import hashlib
import io
import itertools
import json
import os
import platform
import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jax

from ._classification import check_classes
from ._contexts import Context
from ._errors import InputError, check_type, check_whole
from ._evaluation import evaluate, flatten
from ._files import PathLike, check_writable, read_bytes, write_bytes
from ._graphs import Graphs
from ._labels import Labels
from ._lattice import Lattice
from ._mu_plan import Mu
from ._rules import Rule
from ._run import Run, fingerprint
from ._training import progress_bar
from ._wiring import Inputs
from .indices._paths import check_path_count

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]

_PACKAGES = "somsd_jax", "jax", "numpy"
_TEXT_COLUMNS = "run", "data", "mu", "python", *_PACKAGES


def sweep(
    graphs: Graphs,
    *,
    seeds: Iterable[int],
    mus: Iterable[Mu] = (None,),
    grids: Iterable[tuple[int, int] | Lattice | None] = (None,),
    rules: Iterable[Rule | None] = (None,),
    contexts: Iterable[Context | None] = (None,),
    labels: Labels | None = None,
    slots: int | None = None,
    test: Graphs | None = None,
    depth: int = 2,
    path: PathLike | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> "pd.DataFrame":
    """Fit and evaluate every combination of the settings. Returns a row for each level of each run.

    Args:
        graphs: the training data, on which the indices are measured.
        seeds, mus, grids, rules, contexts: the values to try for `fit`'s seed, mu, grid, rule and context.
        labels, slots: as in `fit`, for every run.
        test: graphs to classify, as in `evaluate`.
        depth: as in `evaluate`.
        path: a CSV file that is brought up to date after every run. Runs that it already holds are not
            repeated, and rows of other sweeps stay in it.
        workers: the runs at a time; by default one for each core, up to 8. Results do not depend on it.
        progress: show a bar on standard error.
    """
    axes = {"contexts": contexts, "grids": grids, "rules": rules, "mus": mus, "seeds": seeds}
    combinations = itertools.product(*(_values(name, values) for name, values in axes.items()))
    runs = [Run(graphs, seed, grid, rule, mu, context, labels, slots) for context, grid, rule, mu, seed in combinations]
    workers = min(os.cpu_count() or 1, 8) if workers is None else workers
    check_whole("workers", workers, 1)
    check_whole("depth", depth, 1, 100)
    _check_data(runs, graphs, test, depth)
    scoring = [depth, *(part and [fingerprint(part), part.classes.tolist()] for part in (test and graphs, test))]
    by_id = {_digest([run.identity, scoring]): run for run in runs}

    table = _Table(path)
    waiting = [run_id for run_id in by_id if run_id not in table.runs]
    stop, versions = threading.Event(), _versions()

    def work(run_id: str) -> None:
        start = time.perf_counter()
        for model in by_id[run_id].epochs((), ()):  # noqa: B007
            if stop.is_set():
                return
        settings, levels = _settings(by_id[run_id]), evaluate(model, graphs, test, depth=depth)["levels"]
        timing = {"seconds": round(time.perf_counter() - start, 2)}
        rows = [
            {"run": run_id, **settings, "level": i, **_weights(level.mu), **flatten(scores), **timing, **versions}
            for i, (level, scores) in enumerate(zip(model.levels, levels, strict=True))
        ]
        table.add(run_id, rows)

    # JAX runs without Python's lock, so threads use every core and still share one compilation for each shape.
    with progress_bar(len(by_id), len(by_id) - len(waiting), "run", progress) as bar:
        pool = ThreadPoolExecutor(workers)
        try:
            for finished in as_completed([pool.submit(work, run_id) for run_id in waiting]):
                finished.result()
                bar.update()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    result = _parse(_as_csv(row for run_id in by_id for row in table.runs[run_id]))
    # Rows from the file also have the columns of its other sweeps, empty.
    deeper = [name for name in result.filter(regex=r"^sigma_gamma_") if int(name.rpartition("_")[2]) > depth]
    empty = [name for name in result.filter(regex=r"^C_|^accuracy$") if result[name].isna().all()]
    return result.drop(columns=deeper + empty)


def _check_data(runs: list[Run], graphs: Graphs, test: Graphs | None, depth: int) -> None:
    """What cannot be scored should fail before anything is trained."""
    check_path_count(graphs, depth)
    if test is not None:
        check_classes(graphs, "training")
        check_classes(test, "test")
    wirings = {run.wiring.context: run.wiring for run in runs}.values()
    for wiring, data in itertools.product(wirings, [graphs] if test is None else [graphs, test]):
        Inputs(wiring, data).check_all_levels()


class _Table:
    """The rows of the finished runs, by the runs' ids, and their file."""

    def __init__(self, path: PathLike | None) -> None:
        self.runs: dict[str, list[Row]] = {}
        self._path, self._lock = path, threading.Lock()
        if path is not None:
            check_writable(path)
        if path is not None and Path(path).is_file() and (content := read_bytes(path)):
            try:
                for run_id, rows in _parse(content).groupby("run", sort=False, dropna=False):
                    if rows["level"].tolist() != list(range(rows["levels"].iloc[0])) or rows["device"].isna().any():
                        raise ValueError(f"the rows of the run {run_id} are not whole")
                    self.runs[run_id] = rows.to_dict("records")
            except (KeyError, TypeError, ValueError) as error:
                cause = f"it has no column {error}" if isinstance(error, KeyError) else str(error).strip()
                raise InputError(f"{path}: not the table of a sweep, or damaged: {cause}") from None

    def add(self, run_id: str, rows: list[Row]) -> None:
        with self._lock:
            self.runs[run_id] = rows
            if self._path is not None:
                write_bytes(self._path, _as_csv(itertools.chain(*self.runs.values())))


def _as_csv(rows: Iterable[Row]) -> bytes:
    import pandas as pd  # Only sweeps need it, and it is slow to import.

    return pd.DataFrame(rows).to_csv(index=False, lineterminator="\n").encode()


def _parse(content: bytes) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_csv(io.BytesIO(content), dtype=dict.fromkeys(_TEXT_COLUMNS, str))


def _values(name: str, values: Iterable[Any]) -> list[Any]:
    check_type(name, values, Iterable, "a list of the values to try")
    if not (listed := list(values)):
        raise InputError(f"{name} holds no value to try")
    return listed


def _digest(value: Any) -> str:
    # The letter keeps a spreadsheet from reading an id as a number.
    return "r" + hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def _settings(run: Run) -> Row:
    settings, lattice, context = run.settings, run.wiring.lattice, asdict(run.wiring.context)
    row = {"data": "d" + settings["data"][:8], "seed": settings["seed"], "mu": str(run.plan), **asdict(lattice)}
    row |= {name: settings[name] for name in ("rule", "epochs", "neighbourhood")}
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
    versions = {package: version(package) for package in _PACKAGES}
    return versions | {"python": platform.python_version(), "device": jax.devices()[0].device_kind}
