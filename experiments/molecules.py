"""The pooled model on molecules, beside the Weisfeiler-Lehman kernel and label counts, by nested cross-validation."""

import itertools
import math
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

import somsd_jax as somsd
from somsd_jax import Graphs, plots

from .common import Experiment, Setup, spread, tagged

LEVELS = 2, 4, 6
"""Level l sees as far as l iterations of the kernel do, so these match 1, 3 and 5 iterations."""
PENALTIES = 1, 10, 100

Kernels = dict[str, np.ndarray]
"""For each setting to choose from, the (G, G) similarities of all the graphs."""


def _data_sets(setup: Setup) -> Iterator[tuple[str, Graphs]]:
    if not setup.real:
        graphs = tagged(setup.ships.train[:200])
        once = np.column_stack([graphs.edges.parent, graphs.edges.child])
        sizes = np.diff(graphs.offsets)
        yield (
            "generated",
            Graphs.from_edges(graphs.categories, once, directed=False, sizes=sizes, classes=graphs.classes),
        )
    else:
        yield from ((name, somsd.read(setup.real / name, edge_label=())) for name in ("MUTAG", "PTC_MR", "NCI1"))


def weisfeiler_lehman(graphs: Graphs, iterations: int) -> np.ndarray:
    """GraKeL's, normalised. An entry depends on its two graphs alone, so one matrix serves every fold."""
    from grakel import Graph, VertexHistogram, WeisfeilerLehman

    def converted(graph: Graphs) -> Graph:
        adjacency = np.zeros((graph.n_vertices, graph.n_vertices))
        adjacency[graph.edges.parent, graph.edges.child] = 1
        return Graph(adjacency, dict(enumerate(graph.categories[:, 0])))

    kernel = WeisfeilerLehman(n_iter=iterations, normalize=True) if iterations else VertexHistogram(normalize=True)
    return kernel.fit_transform(map(converted, graphs))


def by_map(setup: Setup, graphs: Graphs, train: np.ndarray, seed: int) -> Kernels:
    """Inner products of the features of a map that saw only the training graphs. It has a unit for ten vertices."""
    height = round(math.sqrt(max(graphs[train].n_vertices / 10, 600) / 1.5))
    context = somsd.Context("pooled", levels=2 if setup.quick else max(LEVELS), anchors=6)
    settings = {"grid": setup.grid(3 * height // 2, height), "rule": somsd.Batch(epochs=setup.epochs(10))}
    model = somsd.fit(graphs[train], seed=seed, context=context, progress=False, **settings)
    hits, kernels = somsd.embed(model, graphs), {}
    for levels, weighting in itertools.product(LEVELS, ("counts", "sqrt")):
        rows = hits[:, : levels * model.lattice.n_units]
        rows = normalize(rows.sqrt() if weighting == "sqrt" else rows)
        kernels[f"{levels} levels, {weighting}"] = (rows @ rows.T).toarray()
    return kernels


def _score(kernels: Kernels, classes: np.ndarray, train: np.ndarray, test: np.ndarray) -> dict[str, Any]:
    """Choose the kernel and C by three folds of the training graphs, and only then classify the test graphs."""

    def inner(choice: tuple[str, int]) -> float:
        svm, folds = SVC(C=choice[1], kernel="precomputed"), StratifiedKFold(3, shuffle=True, random_state=0)
        return cross_val_score(svm, kernels[choice[0]][np.ix_(train, train)], classes[train], cv=folds).mean()

    name, c = max(itertools.product(kernels, PENALTIES), key=inner)
    svm = SVC(C=c, kernel="precomputed").fit(kernels[name][np.ix_(train, train)], classes[train])
    return {"chosen": name, "c": c, "accuracy": svm.score(kernels[name][np.ix_(test, train)], classes[test])}


def _fold(
    setup: Setup, graphs: Graphs, baselines: dict[str, Kernels], seed: int, fold: int, split: tuple[np.ndarray, ...]
) -> list[dict[str, Any]]:
    methods, classes = {"pooled map": by_map(setup, graphs, split[0], seed), **baselines}, graphs.classes.astype(str)
    return [
        {"method": method, "seed": seed, "fold": fold} | _score(kernels, classes, *split)
        for method, kernels in methods.items()
    ]


def compute(setup: Setup) -> pd.DataFrame:
    tables = []
    with warnings.catch_warnings(), ThreadPoolExecutor(2) as pool:
        warnings.filterwarnings("ignore", ".*(rare or unseen|not read as data)")
        for source, graphs in _data_sets(setup):
            baselines = {
                "Weisfeiler-Lehman": {f"{n - 1} iterations": weisfeiler_lehman(graphs, n - 1) for n in LEVELS},
                "label counts": {"counts": weisfeiler_lehman(graphs, 0)},
            }
            classes = graphs.classes.astype(str)
            for seed in setup.seeds(3):
                folds = StratifiedKFold(2 if setup.quick else 10, shuffle=True, random_state=seed)
                work = partial(_fold, setup, graphs, baselines, seed)
                for rows in pool.map(work, range(folds.n_splits), folds.split(classes, classes)):
                    tables.append(pd.DataFrame(rows).assign(source=source))
    return pd.concat(tables)


def _by_seed(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby(["source", "method", "seed"], sort=False, as_index=False)["accuracy"].mean()


def draw(table: pd.DataFrame) -> Figure:
    figure, ax = plots.subplots(size=(6.5, 3.4))
    plots.sweep_curves(ax, _by_seed(table), "source", "accuracy", by="method").set(
        xlabel="", ylabel="accuracy, 10 folds"
    )
    return figure


def summary(table: pd.DataFrame) -> pd.DataFrame:
    return spread(["source", "method"], ["accuracy"])(_by_seed(table))


EXPERIMENTS = [Experiment("molecules", compute, draw, summary)]
