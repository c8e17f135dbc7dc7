"""How time and memory grow: with real files, with the vertices, and with a stack's sizes."""

import multiprocessing
import re
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import somsd_jax as somsd
from somsd_jax import core, indices
from somsd_jax._model.memory import estimate
from somsd_jax._model.model import spec_of

from .timing import GRID, Options, Row, distinct, timed, warm_median


def _in_a_new_process(work: Callable[[], Row]) -> Row:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work).result()


def _peak_gigabytes() -> float:
    """Linux's own figure. `getrusage` would count the parent's peak too."""
    return int(re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) * 1024 / 1e9


def _read_and_train(path: Path) -> Row:
    with warnings.catch_warnings(action="ignore"):
        graphs, reading = timed(partial(somsd.read, path))
        model, training = timed(partial(somsd.fit, graphs, seed=0, progress=False))
    sizes = {"vertices": graphs.n_vertices, "slots": model.n_slots, "units": model.lattice.n_units}
    return {"data": path.name, **sizes, "read_s": reading, "train_s": training, "peak_gb": _peak_gigabytes()}


def real_files(options: Options) -> Iterator[Row]:
    """With default settings, and with compilation."""
    for name in ("newick/tol-2010-02-18.nhx", "xml", "sst/train.txt") if options.real else ():
        yield _in_a_new_process(partial(_read_and_train, options.real / name))


def _train_map_and_evaluate(count: int) -> Row:
    graphs = distinct(count)
    model, training = timed(partial(somsd.fit, graphs, seed=0, grid=GRID, rule=somsd.Batch(epochs=10), progress=False))
    times = {
        "map_s": timed(partial(model.encode, graphs))[1],
        "evaluate_s": timed(partial(somsd.evaluate, model, graphs))[1],
    }
    return {"vertices": graphs.n_vertices, "train_s": training, **times, "peak_gb": _peak_gigabytes()}


def scale(_: Options) -> Iterator[Row]:
    for count in (12_650, 126_500, 1_265_000):
        yield _in_a_new_process(partial(_train_map_and_evaluate, count))


def _memory(options: dict[str, Any]) -> Row:
    graphs, fit = distinct(126_500), partial(somsd.fit, seed=0, rule=somsd.Batch(epochs=2), progress=False)
    fit(graphs[:100], grid=(5, 4))
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from the present size.
    before = _peak_gigabytes()
    model = fit(graphs, grid=GRID, **options)
    return {
        "measured_gb": _peak_gigabytes() - before,
        "estimate_gb": sum(estimate(spec_of(model), graphs)) / 1e9,
    }


def memory(_: Options) -> Iterator[Row]:
    """What `fit` adds to the process on 10⁶ vertices, beside the estimate by which it refuses a run."""
    cases: dict[str, dict[str, Any]] = {
        "plain": {},
        "stack of 2": {"context": somsd.Context(levels=2)},
        "pooled": {"context": somsd.Context("pooled")},
        "4,000 slots": {"slots": 4000},
    }
    for name, options in cases.items():
        yield {"model": name} | _in_a_new_process(partial(_memory, options))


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


def index_cost(_: Options) -> Iterator[Row]:
    model = somsd.fit(distinct(), seed=0, grid=GRID, progress=False)
    for copies in (1, 10):
        data = distinct(3750 * copies)
        (found,) = model.encode_levels(data)
        epoch = warm_median(partial(core.batch_epoch, model.som, found.packed, 1.0), 9)
        every = warm_median(partial(every_index, data, found, model.som), 9)
        yield {
            "vertices": data.n_vertices,
            "batch_epoch_seconds": epoch,
            "indices_seconds": every,
            "epochs": every / epoch,
        }


def stacks(_: Options) -> Iterator[Row]:
    """The contextual stack, with one of its three sizes doubled at a time."""
    sizes = [(1, 32, 2), (2, 32, 2), (4, 32, 2), (1, 64, 2), (1, 128, 2), (1, 32, 4), (1, 32, 8)]
    for rule in somsd.Batch(epochs=20), somsd.Online(epochs=2):
        for copies, width, levels in sizes:
            data, context = distinct(3750 * copies), somsd.Context(levels=levels)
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
