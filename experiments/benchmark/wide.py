"""Plain vectors of growing width, beside fastersom, which is the quickest batch SOM that we know."""

import statistics
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import pairwise_distances_argmin_min

import somsd_jax as somsd

from .peers import EPOCHS, fastersom
from .timing import GRID, Options, Row, timed

ROWS = 30_000


def data_sets(rows: int) -> list[tuple[str, np.ndarray]]:
    rng, digits = np.random.default_rng(0), load_digits().data
    sets = {
        "uniform noise": rng.uniform(size=(rows, 14)),
        "digits with noise": digits[rng.integers(len(digits), size=rows)] + rng.normal(size=(rows, 64)),
        "200 Gaussian blobs": make_blobs(rows, 300, centers=200, random_state=0)[0],
        "Gaussian noise": rng.normal(size=(rows, 300)),
    }
    return [(name, data.astype(np.float32)) for name, data in sets.items()]


def _ours(vectors: np.ndarray, seed: int) -> np.ndarray:
    graphs = somsd.Graphs.from_arrays(vectors)
    return somsd.fit(
        graphs, seed=seed, grid=GRID, rule=somsd.Batch(epochs=EPOCHS), labels=somsd.Labels(scale="none"), progress=False
    ).codebook


def vectors(_: Options) -> Iterator[Row]:
    """The programs take turns, with three seeds. The error is the mean distance to the nearest unit."""
    programs = {"somsd_jax": _ours} | ({"fastersom": fastersom} if find_spec("fastersom") else {})
    for name, data in data_sets(ROWS):
        row = {"data": name, "columns": data.shape[1]}
        _ours(data, 0)
        turns = [[timed(partial(train, data, seed)) for train in programs.values()] for seed in range(3)]
        for program, runs in zip(programs, zip(*turns, strict=True), strict=True):
            times = [1e6 * taken / (ROWS * EPOCHS) for _, taken in runs]
            errors = [
                pairwise_distances_argmin_min(data, units.reshape(-1, data.shape[1]))[1].mean() for units, _ in runs
            ]
            speed = {"median": statistics.median(times), "least": min(times), "most": max(times)}
            yield row | {"program": program} | speed | {"error": np.mean(errors), "error_sd": np.std(errors, ddof=1)}
