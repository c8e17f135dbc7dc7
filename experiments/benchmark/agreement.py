"""How often the kernel, plain JAX and float64 choose the same winner on unseen data."""

import itertools
import warnings
from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

import somsd_jax as somsd
from somsd_jax import Batch, Context, Online, core

from .timing import Options, Row

_SEEDS = range(3)
_ROWS_AT_ONCE = 2000


def agreement(options: Options) -> Iterator[Row]:
    """The least share, over the seeds and the levels."""
    if not options.real:
        return
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        inex = [somsd.read(options.real / "inex2005" / f"inex05.{part}.elastic.tree") for part in ("train", "test")]
        english = [somsd.read(options.real / "ud-english-ewt" / f"en_ewt-ud-{part}.conllu") for part in ("dev", "test")]
        mutag = somsd.read(options.real / "MUTAG")
        cases = [
            ("INEX 2005", inex, None),
            ("English treebank", english, None),
            ("English treebank", english, Context(levels=2)),
            ("MUTAG", (mutag[::2], mutag[1::2]), Context("pooled")),
        ]
        for (name, (train, test), context), rule in itertools.product(cases, (Batch(), Online())):
            models = (somsd.fit(train, seed=seed, rule=rule, context=context, progress=False) for seed in _SEEDS)
            in_jax, in_float64 = np.min([shares for model in models for shares in _shares(model, test)], axis=0)
            row = {"data": name, "context": context.name if context else "none", "rule": type(rule).__name__.lower()}
            yield row | {"vertices": test.n_vertices, "jax_%": 100 * in_jax, "float64_%": 100 * in_float64}


def _shares(model: somsd.Model, graphs: somsd.Graphs) -> Iterator[tuple[float, float]]:
    on_kernel, in_jax = (model.with_backend(backend).encode_levels(graphs) for backend in ("numba", "jax"))
    for level, found, other in zip(model.levels, on_kernel, in_jax, strict=True):
        inputs = np.asarray(core.build_inputs(found.packed, found.winners, model.lattice))
        distinct, rows = np.unique(inputs, axis=0, return_inverse=True)
        weights = np.asarray(level.som.weights, np.float64)
        chunks = np.split(distinct * weights, range(_ROWS_AT_ONCE, len(distinct), _ROWS_AT_ONCE))
        exact = np.concatenate([cdist(x, level.codebook * weights, "sqeuclidean").argmin(axis=1) for x in chunks])
        yield float(np.mean(found.winners == other.winners)), float(np.mean(found.winners == exact[rows.ravel()]))
