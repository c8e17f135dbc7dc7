"""`core.train` beside `fit`, and `fit` beside that of another checkout."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import jax

import somsd_jax as somsd
from somsd_jax import Batch, Context, Online, core

from .timing import GRID, REPEATS, Options, Row, distinct, seconds, warm_median

_FITS = {
    "batch": "{}",
    "online": "{'rule': Online()}",
    "three levels": "{'context': Context(levels=3)}",
    "pooled, two levels, 24x16": "{'context': Context('pooled', levels=2, anchors=6), 'grid': (24, 16)}",
    "batch, JAX alone": "{}",
}
_TIMED_FITS = """
import json, time
import somsd_jax as somsd
from somsd_jax import Context, Online, fit

graphs, times = somsd.read("train.txt"), []
for _ in range(3):
    start = time.perf_counter()
    model = fit(graphs, seed=0, progress=False, **dict(grid={grid}) | {options})
    model.codebook
    times.append(time.perf_counter() - start)
somsd.save(model, "model.npz")
print(json.dumps([times[0], min(times[1:])]))
"""


def scan(_: Options) -> Iterator[Row]:
    graphs, key = distinct(), jax.random.key(0)
    runs = {
        "batch": (Batch(), None, "auto", ()),
        "online": (Online(), None, "auto", ()),
        "three levels": (Batch(), Context(levels=3), "auto", ()),
        "three levels, with E_somsd and C_pi_1": (Batch(), Context(levels=3), "auto", ("E_somsd", "C_pi_1")),
        "batch, JAX alone": (Batch(), None, "jax", ()),
    }
    for name, (rule, context, backend, measures) in runs.items():
        monitors = [somsd.Monitor(graphs, measures)] if measures else []
        settings = {"grid": GRID, "rule": rule, "context": context, "backend": backend, "monitors": monitors}
        fitted = warm_median(partial(somsd.fit, graphs, seed=0, progress=False, **settings), 3)
        trainer = core.trainer(GRID, rule, measures=measures, backend=backend)
        train = partial(core.train, trainer, key, core.prepare(graphs, context))
        first, scanned = seconds(train), statistics.median(seconds(train) for _ in range(3))
        yield {"work": name, "fit_s": fitted, "train_s": scanned, "first_train_s": first}


def against(options: Options) -> Iterator[Row]:
    """The two checkouts take turns, each time in a new process. The first turn fills their caches on disk."""
    if not options.against:
        return
    checkouts = {"other": options.against.resolve(), "this": Path(somsd.__file__).parents[1]}
    with tempfile.TemporaryDirectory() as folder:
        somsd.write(distinct(), Path(folder, "train.txt"))
        somsd.write(distinct(1000, seed=1), Path(folder, "test.txt"))
        for work, settings in _FITS.items():
            times: dict[str, list[list[float]]] = {name: [] for name in checkouts}
            for _ in range(REPEATS + 1):
                for name, checkout in checkouts.items():
                    times[name].append(_fit_and_map(checkout, folder, settings, "JAX alone" in work))
            for column, step in enumerate(("first fit", "later fit", "somsd map")):
                row: Row = {"work": work, "step": step}
                for name, turns in times.items():
                    found = [turn[column] for turn in turns[1:]]
                    row |= {name: statistics.median(found), f"{name}_least": min(found), f"{name}_most": max(found)}
                yield row


def _fit_and_map(checkout: Path, folder: str, settings: str, is_jax_alone: bool) -> list[float]:
    environment = os.environ | {"PYTHONPATH": str(checkout), "SOMSD_KERNEL": "off" if is_jax_alone else "on"}

    def python(*arguments: str) -> bytes:
        return subprocess.check_output([sys.executable, *arguments], cwd=folder, env=environment)

    fits = json.loads(python("-c", _TIMED_FITS.format(grid=GRID, options=settings)))
    return [*fits, seconds(partial(python, "-m", "somsd_jax", "map", "model.npz", "test.txt", "-o", "winners.csv"))]
