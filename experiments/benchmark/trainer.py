"""`core.train` beside `fit`."""

import statistics
from collections.abc import Iterator
from functools import partial

import jax

import somsd_jax as somsd
from somsd_jax import Batch, Context, Online, core

from ..common import default_backend
from .timing import GRID, Options, Row, distinct, seconds, warm_median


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
        used = default_backend() if backend == "auto" else backend
        yield {"work": name, "backend": used, "fit_s": fitted, "train_s": scanned, "first_train_s": first}
