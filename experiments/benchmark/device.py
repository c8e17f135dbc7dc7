"""The pure JAX path on whatever device JAX finds: does it agree with the CPU's kernel, and how fast is it?"""

from collections.abc import Iterator
from functools import partial

import jax
import numpy as np

import somsd_jax as somsd
from somsd_jax import Batch, Context, Online, core

from .timing import GRID, Options, Row, distinct, seconds, timed

_SEEDS = 8
_LEAST_AGREEMENT = 0.999
_RUNS = {
    "batch, 10 epochs": (Batch(epochs=10), None),
    "online, 1 epoch": (Online(epochs=1), None),
    "pooled, 2 levels of 3 epochs": (Batch(epochs=3), Context("pooled", levels=2, anchors=4)),
}


def check(_: Options) -> Iterator[Row]:
    """Whole runs may part by rounding, so winners are compared on one model, and updates over one epoch."""
    train, test, key = distinct(), distinct(1000, seed=1), jax.random.key(0)
    for name, (rule, context) in _RUNS.items():
        data = core.prepare(train, context)
        run = partial(core.train, core.trainer(GRID, rule, backend="jax"), data=data)
        (state, _), first = timed(partial(run, key))
        seeds = jax.jit(jax.vmap(lambda key, run=run: run(key)[0].maps[-1].codebook))
        keys = jax.random.split(key, _SEEDS)
        times = {"first_s": first, "run_s": seconds(partial(run, key))}
        times[f"{_SEEDS}_seeds_s"] = seconds(partial(seeds.lower(keys).compile(), keys))

        model = somsd.Model.from_state(state, data)
        with jax.default_device(jax.devices("cpu")[0]):
            fit = partial(somsd.fit, train, seed=0, grid=GRID, rule=rule, context=context, progress=False)
            fit(backend="numba")
            on_cpu, times["kernel_s"] = timed(partial(fit, backend="numba"))
        agreement = np.mean(model.with_backend("jax").encode(test) == model.with_backend("numba").encode(test))
        gap = _gap_after_an_epoch(model, train)
        errors = {"label_error": _label_error(model, test), "kernel_label_error": _label_error(on_cpu, test)}
        verdict = "agrees" if agreement >= _LEAST_AGREEMENT and gap < 1e-3 else "DIFFERS"
        found = {"winners_agree_%": 100 * agreement, "update_gap": gap, "verdict": verdict}
        yield {"work": name, "backend": "jax"} | times | errors | found


def _gap_after_an_epoch(model: somsd.Model, graphs: somsd.Graphs) -> float:
    """The largest difference between the two updates, as a share of the codebook's range."""
    packed = model.encode_levels(graphs)[-1].packed
    ours, kernels = (core.batch_epoch(model.som, packed, 2.0, backend=own)[0].codebook for own in ("jax", "numba"))
    return float(np.abs(np.asarray(ours) - np.asarray(kernels)).max() / np.ptp(model.codebook))


def _label_error(model: somsd.Model, graphs: somsd.Graphs) -> float:
    found = model.with_backend("numba").encode_levels(graphs)[-1]
    return float(somsd.indices.label_error(found.packed, found.winners, model.som).value) / graphs.n_vertices
