"""Measure speed beside a plain C loop, the cost of the indices, and how time grows. See docs/benchmarks.md."""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
import pandas as pd

import somsd_jax as somsd
from somsd_jax import core, indices

from .common import FIGURES

GRID = 90, 45
REPEATS = 5

Row = dict[str, Any]


def main() -> None:
    parts = {"speed": speed, "indices": index_cost, "scaling": scaling}
    parser = argparse.ArgumentParser("python -m experiments.benchmark", description=__doc__)
    parser.add_argument("--only", choices=parts, help="default: all three")
    parser.add_argument("--out", type=Path, default=FIGURES, metavar="FOLDER", help="default: figures")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    graphs = somsd.datasets.policemen(seed=0)
    for name in [arguments.only] if arguments.only else parts:
        table = pd.DataFrame(parts[name](graphs))
        print(table.to_string(index=False, float_format="{:.3g}".format), end="\n\n", flush=True)
        table = table.assign(jax=jax.__version__, device=jax.devices()[0].device_kind)
        table.to_csv(arguments.out / f"benchmark-{name}.csv", index=False, float_format="%.4g")


def distinct(graphs: somsd.Graphs, copies: int = 1) -> somsd.Graphs:
    """Copies of the graphs, with noise on the labels so that no two vertices are equal."""
    graphs = graphs[np.tile(np.arange(len(graphs)), copies)]
    labels = graphs.labels + np.random.default_rng(0).normal(0, 0.5, graphs.labels.shape)
    return somsd.Graphs.from_arrays(labels, graphs.children(), sizes=np.diff(graphs.offsets))


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    jax.block_until_ready(work())
    return time.perf_counter() - start


def warm_median(work: Callable[[], Any], repeats: int = REPEATS) -> float:
    seconds(work)
    return statistics.median(seconds(work) for _ in range(repeats))


def speed(graphs: somsd.Graphs) -> Iterator[Row]:
    """Whole calls of `fit`, taking turns with the baseline so that both meet the same load."""
    graphs = distinct(graphs)
    fit = partial(somsd.fit, graphs, seed=0, grid=GRID, progress=False)
    rules = {"online": somsd.Online(epochs=4), "batch": somsd.Batch()}
    compiling = {}
    for name, rule in rules.items():
        one_epoch = partial(fit, rule=type(rule)(epochs=1))
        compiling[name] = seconds(one_epoch) - seconds(one_epoch)
    times: dict[str, list[float]] = {name: [] for name in ("plain_loop.c", *rules)}
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-O3", "-march=native", "-ffast-math", f"-DW={GRID[0]}", f"-DH={GRID[1]}", "-DP=2", "-DO=6"]
        subprocess.run(
            ["cc", *flags, Path(__file__).with_name("plain_loop.c"), "-lm", "-o", f"{folder}/loop"], check=True
        )
        for _ in range(REPEATS):
            times["plain_loop.c"].append(float(subprocess.check_output([f"{folder}/loop", str(graphs.n_vertices)])))
            for name, rule in rules.items():
                times[name].append(1e6 * seconds(partial(fit, rule=rule)) / (rule.epochs * graphs.n_vertices))
    for name, found in times.items():
        yield {
            "work": name,
            "microseconds_per_vertex": statistics.median(found),
            "least": min(found),
            "most": max(found),
            "times_as_fast": statistics.median(times["plain_loop.c"]) / statistics.median(found),
            "compile_seconds": compiling.get(name),
        }


def every_index(graphs: somsd.Graphs, found: somsd.Encoding, som: core.Som) -> list[indices.Index]:
    mapped = graphs, found.winners, som.lattice.n_units
    return [
        indices.input_error(found.packed, found.winners, som),
        indices.label_error(graphs, found.winners, som),
        *(indices.receptive_variance(*mapped, j) for j in (0, 1, 2)),
        *(indices.path_variance(*mapped, j) for j in (1, 2)),
        indices.subgraph_purity(*mapped),
        indices.graph_purity(*mapped),
        indices.topographic_error(found.packed, found.winners, som),
        indices.usage(*mapped[1:]),
        indices.u_matrix(som),
    ]


def index_cost(graphs: somsd.Graphs) -> Iterator[Row]:
    model = somsd.fit(distinct(graphs), seed=0, grid=GRID, progress=False)
    for copies in (1, 10):
        data = distinct(graphs, copies)
        (found,) = model.encode_levels(data)
        epoch = warm_median(partial(core.batch_epoch, model.som, found.packed, 1.0), 9)
        every = warm_median(partial(every_index, data, found, model.som), 9)
        yield {
            "vertices": data.n_vertices,
            "batch_epoch_seconds": epoch,
            "indices_seconds": every,
            "epochs": every / epoch,
        }


def scaling(graphs: somsd.Graphs) -> Iterator[Row]:
    """The contextual stack, with one of its three sizes doubled at a time."""
    sizes = [(1, 32, 2), (2, 32, 2), (4, 32, 2), (1, 64, 2), (1, 128, 2), (1, 32, 4), (1, 32, 8)]
    for rule in somsd.Batch(epochs=20), somsd.Online(epochs=2):
        for copies, width, levels in sizes:
            data, context = distinct(graphs, copies), somsd.Context(levels=levels)
            taken = warm_median(
                partial(somsd.fit, data, seed=0, grid=(width, 32), rule=rule, context=context, progress=False), 3
            )
            yield {
                "rule": type(rule).__name__.lower(),
                "vertices": data.n_vertices,
                "units": 32 * width,
                "levels": levels,
                "seconds": taken,
                "nanoseconds_per_comparison": 1e9 * taken / (data.n_vertices * 32 * width * levels * rule.epochs),
            }


if __name__ == "__main__":
    main()
