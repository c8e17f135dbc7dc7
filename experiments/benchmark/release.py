"""This checkout beside another. They take turns, each time in a new process; a first turn fills their caches."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import somsd_jax as somsd

from .timing import GRID, Options, Row, distinct, seconds

_TURNS = 3
_STACK = "grid=(135, 90), context=Context('pooled', levels=6, anchors=6), rule=Batch(epochs=10)"
_TIMED_FITS = """
import json, sys, time
from somsd_jax import Batch, Context, fit, read

graphs, times = read(sys.argv[1]), {{}}
for step in "first fit", "later fit":
    start = time.perf_counter()
    fit(graphs, seed=0, progress=False, {settings}).codebook
    times[step] = time.perf_counter() - start
print(json.dumps(times))
"""

Python = Callable[..., bytes]
"""Runs the interpreter with these arguments, on one checkout."""


def against(options: Options) -> Iterator[Row]:
    if not options.against:
        return
    works = {"generated": partial(_fits, "train.txt", f"grid={GRID}")}
    with tempfile.TemporaryDirectory() as folder:
        checkouts = {"other": options.against.resolve(), "this": Path(somsd.__file__).parents[1]}
        pythons = {name: partial(_python, checkout, folder) for name, checkout in checkouts.items()}
        somsd.write(distinct(), Path(folder, "train.txt"))
        if options.real:
            nci1 = str((options.real / "NCI1").resolve())
            pythons["other"]("-m", "somsd_jax", "train", nci1, "--context", "pooled", "-o", "model.npz")
            works |= {"NCI1, six levels": partial(_fits, nci1, _STACK), "NCI1": partial(_report, nci1)}
        for work, run in works.items():
            _, *turns = ({name: run(python) for name, python in pythons.items()} for _ in range(_TURNS + 1))
            for step in turns[0]["this"]:
                row: Row = {"work": work, "step": step}
                for name in pythons:
                    found = [turn[name][step] for turn in turns]
                    row |= {name: statistics.median(found), f"{name}_least": min(found), f"{name}_most": max(found)}
                yield row


def _python(checkout: Path, folder: str, *arguments: str) -> bytes:
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONWARNINGS": "ignore"}
    return subprocess.check_output([sys.executable, *arguments], cwd=folder, env=environment)


def _fits(data: str, settings: str, python: Python) -> dict[str, float]:
    return json.loads(python("-c", _TIMED_FITS.format(settings=settings), data))


def _report(data: str, python: Python) -> dict[str, float]:
    return {"somsd report": seconds(partial(python, "-m", "somsd_jax", "report", "model.npz", data, "-o", "map.html"))}
