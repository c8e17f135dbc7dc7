"""What `waits` times in Python. It runs as a script on either checkout, so it uses only the public API."""

import json
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jax.monitoring
import numpy as np

import somsd_jax as somsd

_QUERIES = 200
_events: list[str] = []


def measure(step: str, work: Callable[[], Any], count: int = 1) -> None:
    """Prints a line of JSON. Times are for one of `count` equal parts."""
    _events.clear()
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    times = {"s": (time.perf_counter() - wall) / count, "cpu_s": (time.process_time() - cpu) / count}
    compilations = sum(event.endswith("backend_compile_duration") for event in _events)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(json.dumps({"step": step, **times, "compilations": compilations, "peak_gb": peak}))


def regressor(path: str) -> None:
    from somsd_jax.estimators import SomRegressor

    graphs = somsd.read(path, target="measured log solubility in mols per litre")
    measure("SomRegressor on ESOL, first in its process", partial(SomRegressor().fit, graphs, graphs.targets))
    measure("then on 700 of those molecules", partial(SomRegressor().fit, graphs[:700], graphs.targets[:700]))


def reading(path: str) -> None:
    measure(f"reading {Path(path).stem}", partial(somsd.read, path))


def readout(path: str) -> None:
    graphs, context = somsd.read(path, target="y"), somsd.Context("pooled", levels=5, anchors=6)
    model = somsd.fit(graphs[:5000], seed=0, rule=somsd.Batch(epochs=10), context=context, progress=False)
    measure(f"a Predictor on {len(graphs):,} molecules", partial(somsd.Predictor, model, graphs))


def search(model: str, indexed: str, queried: str) -> None:
    index, queries = somsd.SearchIndex(somsd.load(model), somsd.read(indexed)), somsd.read(queried)
    each = [queries[int(position)] for position in np.linspace(0, len(queries) - 1, _QUERIES)]
    index.similar(queries[1])
    measure("one search query on INEX", lambda: [index.similar(query) for query in each], _QUERIES)


def stack(path: str) -> None:
    context = somsd.Context("pooled", levels=6, anchors=6)
    fit = partial(_fit, somsd.read(path), somsd.Batch(epochs=10), grid=(135, 90), context=context)
    fit()
    measure("six pooled levels on NCI1, once compiled", fit)


def rules(path: str) -> None:
    graphs = somsd.read(path)
    for rule in somsd.Online, somsd.Batch:
        _warm_up(graphs, rule())
        measure(f"{rule.__name__.lower()} on the generated data", partial(_fit, graphs, rule()))


def vectors(*paths: str) -> None:
    for path in paths:
        graphs = somsd.Graphs.from_arrays(np.load(path))
        _warm_up(graphs, somsd.Batch(epochs=10))
        measure(f"batch on {Path(path).stem}", partial(_fit, graphs, somsd.Batch(epochs=10)))


def _warm_up(graphs: somsd.Graphs, rule: Any) -> None:
    """A schedule compiles for each number of epochs, and an epoch for each size of data and grid."""
    _fit(graphs[:20], rule, grid=(2, 2))
    _fit(graphs, type(rule)(epochs=1, radius=0.2))


def _fit(graphs: somsd.Graphs, rule: Any, grid: tuple[int, int] = (90, 45), **settings: Any) -> np.ndarray:
    return somsd.fit(graphs, seed=0, grid=grid, rule=rule, progress=False, **settings).codebook


if __name__ == "__main__":
    jax.monitoring.register_event_duration_secs_listener(lambda event, _, **__: _events.append(event))
    globals()[sys.argv[1]](*sys.argv[2:])
