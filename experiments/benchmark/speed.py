"""Training beside the plain C loop, a sweep beside its runs, and a command from the shell."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import jax

import somsd_jax as somsd
from somsd_jax import Batch, Online

from ..common import default_backend
from .timing import GRID, REPEATS, Options, Row, baseline, distinct, seconds


def training(options: Options) -> Iterator[Row]:
    rules = {"online": Online(), "batch": Batch()}
    # On an accelerator the kernel is never used. The scan's cost does not depend on the schedule.
    plain = {"online, JAX alone": Online(epochs=1), "batch, JAX alone": Batch()}
    rules |= plain if jax.default_backend() == "cpu" else {}
    yield from _against_baseline("generated", distinct(), GRID, (2, 6), rules, REPEATS)
    if options.real:
        graphs = somsd.read(options.real / "inex2005" / "inex05.train.elastic.tree")
        yield from _against_baseline(
            "INEX 2005", graphs, (60, 40), (366, 32), {"online": Online(), "batch": Batch()}, 3
        )


def _against_baseline(
    data: str,
    graphs: somsd.Graphs,
    grid: tuple[int, int],
    widths: tuple[int, int],
    rules: dict[str, Batch | Online],
    repeats: int,
) -> Iterator[Row]:
    """Whole calls of `fit`, taking turns with the baseline so that both meet the same load."""

    def fit(name: str, rule: Batch | Online) -> float:
        with patch.dict(os.environ, {"SOMSD_KERNEL": "off"} if "JAX alone" in name else {}):
            taken = seconds(partial(somsd.fit, graphs, seed=0, grid=grid, rule=rule, progress=False))
        return 1e6 * taken / (rule.epochs * graphs.n_vertices)

    for name, rule in rules.items():
        fit(name, type(rule)(epochs=1))
    times: dict[str, list[float]] = {name: [] for name in ("plain_loop.c", *rules)}
    with baseline(grid, *widths) as plain_loop:
        for _ in range(repeats):
            times["plain_loop.c"].append(plain_loop(20_000))
            for name, rule in rules.items():
                times[name].append(fit(name, rule))
    for name, found in times.items():
        ratio = statistics.median(times["plain_loop.c"]) / statistics.median(found)
        backend = "C" if name not in rules else "jax" if "JAX alone" in name else default_backend()
        row = {"data": data, "work": name, "unit": "µs a vertex", "backend": backend}
        yield row | _summary(found) | {"times_as_fast": ratio}


def _sweep(graphs: somsd.Graphs, rule: Online) -> Iterator[Row]:
    def one_by_one(seeds: range) -> None:
        for seed in seeds:
            somsd.evaluate(somsd.fit(graphs, seed=seed, grid=GRID, rule=rule, progress=False), graphs)

    one_by_one(range(1))
    sweep = partial(somsd.sweep, graphs, seeds=range(10), grids=[GRID], rules=[rule], progress=False)
    alone, swept = zip(*((seconds(partial(one_by_one, range(10))), seconds(sweep)) for _ in range(3)), strict=True)
    yield {"work": f"ten runs of {rule.epochs} epochs, one by one", "unit": "s", **_summary(alone)}
    ratio = statistics.median(alone) / statistics.median(swept)
    yield {"work": "a sweep of them", "unit": "s", **_summary(swept), "times_as_fast": ratio}


def daily_work(_: Options) -> Iterator[Row]:
    graphs = distinct()
    yield from _sweep(graphs, Online())
    with tempfile.TemporaryDirectory() as folder:
        somsd.save(somsd.fit(graphs, seed=0, grid=GRID, progress=False), Path(folder, "model.npz"))
        somsd.write(distinct(1000, seed=1), Path(folder, "graphs.txt"))
        command = [sys.executable, "-m", "somsd_jax", "map", "model.npz", "graphs.txt", "-o", "winners.csv"]
        _, *later = (seconds(partial(subprocess.run, command, cwd=folder, check=True)) for _ in range(REPEATS + 1))
    yield {"work": "somsd map of 1,000 graphs", "unit": "s", **_summary(later)}


def _summary(values: list[float] | tuple[float, ...]) -> Row:
    return {"median": statistics.median(values), "least": min(values), "most": max(values)}
