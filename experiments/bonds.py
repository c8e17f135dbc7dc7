"""What a molecule's label should hold, and how its bonds are best read."""

import itertools
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.linear_model import RidgeCV

import somsd_jax as somsd
from somsd_jax import Context, Graphs, plots

from .common import Experiment, Setup, spread

TABLES = {
    "ESOL": ("ESOL_delaney-processed.csv", "measured log solubility in mols per litre"),
    "BACE": ("bace.csv", "pIC50"),
}
RICH = "element", "charge", "chirality", "hydrogens", "aromatic", "ring", "degree"

Reader = Callable[..., Graphs]


def readers(setup: Setup) -> Iterator[tuple[str, Reader]]:
    """Each takes the options of `read`. Without the tables, a small one of chains has their length as its target."""
    if setup.real:
        for name, (file, target) in TABLES.items():
            yield name, partial(somsd.read, setup.real / "moleculenet" / file, target=target)
        return
    chains = ["".join(parts) for n in (1, 2, 3) for parts in itertools.product(["C", "C=C", "CO"], repeat=n)]
    with TemporaryDirectory() as folder:
        (path := Path(folder, "chains.csv")).write_text("smiles,y\n" + "".join(f"{s},{len(s)}\n" for s in chains))
        yield "generated chains", partial(somsd.read, path, target="y")


def bonds_as_vertices(graphs: Graphs) -> Graphs:
    def split(graph: Graphs) -> Graphs:
        (one, _, other), n = graph.edges, graph.n_vertices
        once = one < other
        middles = n + np.arange(once.sum())
        labels = [*map("/".join, graph.categories), *map("/".join, graph.edge_categories[once])]
        edges = np.column_stack([np.r_[one[once], other[once]], np.r_[middles, middles]])
        return Graphs.from_edges(labels, edges, directed=False, targets=graph.targets)

    return somsd.concatenate(map(split, graphs))


def _variants(read: Reader) -> Iterator[tuple[str, Graphs, int]]:
    """With the levels that see two bonds away."""
    yield "the defaults", read(), 3
    yield "no bonds", read(edge_label=()), 3
    yield "bonds as vertices", bonds_as_vertices(read()), 5
    yield "no stereo", read(label=RICH[:2], edge_label="bond"), 3
    yield "element alone", read(label="element"), 3
    yield "with hydrogens", read(label=RICH[:4]), 3
    yield "seven attributes", read(label=RICH), 3


def _errors(setup: Setup, graphs: Graphs, levels: int, seed: int) -> dict[str, Any]:
    is_test, rule = np.arange(len(graphs)) % 5 == 0, somsd.Batch(epochs=setup.epochs(somsd.Batch.epochs))
    settings = (
        {"grid": (6, 4), "context": Context("pooled", 2)} if setup.quick else {"context": Context("pooled", levels)}
    )
    hits = somsd.embed(somsd.fit(graphs[~is_test], seed=seed, rule=rule, progress=False, **settings), graphs)
    ridge = RidgeCV(np.logspace(-1, 3, 13)).fit(hits[~is_test].astype(float), graphs.targets[~is_test])
    misses = ridge.predict(hits[is_test]) - graphs.targets[is_test]
    return {"training": np.sqrt(-ridge.best_score_), "test": np.sqrt(np.mean(misses**2))}


def compute(setup: Setup) -> pd.DataFrame:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*rare or unseen")
        return pd.DataFrame(
            {"source": source, "reading": name, "seed": seed, "vertices": graphs.n_vertices}
            | _errors(setup, graphs, levels, seed)
            for source, read in readers(setup)
            for name, graphs, levels in itertools.islice(_variants(read), 3 if setup.quick else None)
            for seed in setup.seeds(5)
        )


def draw(table: pd.DataFrame) -> Figure:
    figure, axes = plots.subplots(1, 2, size=(5, 3.6))
    for ax, (column, name) in zip(axes, {"training": "leave-one-out RMSE", "test": "test RMSE"}.items(), strict=True):
        plots.sweep_curves(ax, table, "reading", column, by="source").set(xlabel=None, ylabel=name)
    return figure


EXPERIMENTS = [Experiment("bonds", compute, draw, spread(["source", "reading"], ["training", "test"]))]
