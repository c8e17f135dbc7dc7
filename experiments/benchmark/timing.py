"""What the parts share: the data, the clock and the baseline."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

import somsd_jax as somsd

GRID = 90, 45
REPEATS = 5

Row = dict[str, Any]


class Options(NamedTuple):
    real: Path | None
    somsd: Path | None
    against: str | None


def distinct(count: int = 3750, seed: int = 0) -> somsd.Graphs:
    """Generated graphs, repeated beyond 3,750, with noise on the labels so that no two vertices are equal."""
    graphs = somsd.datasets.policemen(min(count, 3750), seed=seed)
    graphs = graphs[np.arange(count) % len(graphs)]
    return graphs.with_labels(graphs.labels + np.random.default_rng(seed).normal(0, 0.5, graphs.labels.shape))


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return jax.block_until_ready(work()), time.perf_counter() - start


def seconds(work: Callable[[], Any]) -> float:
    return timed(work)[1]


def warm_median(work: Callable[[], Any], repeats: int = REPEATS) -> float:
    seconds(work)
    return statistics.median(seconds(work) for _ in range(repeats))


@contextmanager
def baseline(grid: tuple[int, int], label_width: int, slots: int) -> Iterator[Callable[[int], float]]:
    """Builds plain_loop.c. The function that it gives runs that many vertices, and returns µs a vertex."""
    with tempfile.TemporaryDirectory() as folder:
        sizes = f"-DW={grid[0]}", f"-DH={grid[1]}", f"-DP={label_width}", f"-DO={slots}"
        source, program = Path(__file__).with_name("plain_loop.c"), f"{folder}/loop"
        subprocess.run(["cc", "-O3", "-march=native", "-ffast-math", *sizes, source, "-lm", "-o", program], check=True)
        yield lambda vertices: float(subprocess.check_output([program, str(vertices)]))
