"""How well the atlas keeps neighbours, beside t-SNE and, if it is installed, UMAP."""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.manifold import TSNE, trustworthiness
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import normalize

import somsd_jax as somsd
from somsd_jax import Context, Graphs, plots

from .bonds import readers
from .common import Experiment, Setup, spread

K = 10
SPACES = {"minmax": "min-max", "euclidean": "Euclidean", "sqrt_cosine": "cosine of roots"}


class Case(NamedTuple):
    """`distances`, (G, G), are 1 less the min-max kernel of the hits, which every method is given."""

    model: somsd.Model
    graphs: Graphs
    distances: np.ndarray
    seed: int


Layout = tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]
"""The places of the graphs at some positions, and a function that places those at others."""


def _atlas(case: Case, known: np.ndarray) -> Layout:
    atlas = somsd.Atlas(case.model, case.graphs[known], seed=case.seed)
    return atlas.places, lambda new: atlas.place(case.graphs[new])


def _tsne(case: Case, known: np.ndarray) -> Layout:
    """It cannot place a new graph, so that gets the place of its nearest."""
    tiny = {"method": "exact", "perplexity": 8, "max_iter": 300} if len(known) < 100 else {}
    method = TSNE(metric="precomputed", init="random", random_state=case.seed, **tiny)
    places = method.fit_transform(case.distances[np.ix_(known, known)])
    return places, lambda new: places[case.distances[np.ix_(new, known)].argmin(axis=1)]


def _umap(case: Case, known: np.ndarray) -> Layout:
    from umap import UMAP

    method = UMAP(metric="precomputed", random_state=case.seed).fit(case.distances[np.ix_(known, known)])
    return method.embedding_, lambda new: method.transform(case.distances[np.ix_(new, known)])


METHODS = {"atlas": _atlas, "t-SNE": _tsne} | ({"UMAP": _umap} if find_spec("umap") else {})


def held_out_trust(distances: np.ndarray, new: np.ndarray, known: np.ndarray) -> float:
    """Trustworthiness, where the neighbours of the `new` places are among the `known`; `distances` is (m, n)."""
    ranks = np.argsort(np.argsort(distances, axis=1), axis=1) + 1
    neighbours = np.argsort(pairwise_distances(new, known), axis=1)[:, :K]
    excess = np.maximum(np.take_along_axis(ranks, neighbours, axis=1) - K, 0)
    return float(1 - 2 * excess.mean() / (2 * len(known) - 3 * K + 1))


def _spaces(hits: Any) -> dict[str, np.ndarray]:
    apart, sizes = pairwise_distances(hits, metric="manhattan"), hits.sum(axis=1)
    return {
        "minmax": 2 * apart / (sizes[:, None] + sizes + apart),
        "euclidean": pairwise_distances(hits),
        "sqrt_cosine": pairwise_distances(normalize(hits.sqrt()), metric="cosine"),
    }


def measure(setup: Setup, graphs: Graphs, seed: int) -> Iterator[dict[str, Any]]:
    """Every fifth graph is held out of the model's training, and of the layout that then places it."""
    everything = np.arange(len(graphs))
    new, known = everything[everything % 5 == 0], everything[everything % 5 > 0]
    settings = {"grid": (6, 4), "context": Context("pooled", 2)} if setup.quick else {"context": Context("pooled")}
    rule = somsd.Batch(epochs=setup.epochs(somsd.Batch.epochs))
    model = somsd.fit(graphs[known], seed=seed, rule=rule, progress=False, **settings)
    spaces = _spaces(somsd.embed(model, graphs).astype(float))
    case = Case(model, graphs, spaces["minmax"], seed)
    for name, method in METHODS.items():
        known_places, place = method(case, known)
        new_places, start = place(new), time.process_time()
        places, _ = method(case, everything)
        seconds, trust = time.process_time() - start, partial(trustworthiness, n_neighbors=K, metric="precomputed")
        yield {
            "method": name,
            "seed": seed,
            **{space: trust(distances, places) for space, distances in spaces.items()},
            "held_out": held_out_trust(case.distances[np.ix_(new, known)], new_places, known_places),
            "moved": np.any(place(new[::2]) != new_places[::2], axis=1).mean(),
            "seconds": seconds,
        }


def sources(setup: Setup) -> Iterator[tuple[str, Graphs]]:
    yield from ((name, read()) for name, read in readers(setup))
    if setup.real:
        yield "NCI1", somsd.read(setup.real / "NCI1" / "NCI1_A.txt")


def compute(setup: Setup) -> pd.DataFrame:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(rare or unseen|precomputed|n_jobs)")
        return pd.DataFrame(
            {"source": source} | row
            for source, graphs in sources(setup)
            for seed in setup.seeds(3)
            for row in measure(setup, graphs, seed)
        )


def draw(table: pd.DataFrame) -> Figure:
    columns = {space: f"trustworthiness, {name}" for space, name in SPACES.items()} | {"held_out": "held out, min-max"}
    figure, axes = plots.subplots(2, 2, size=(4.6, 3))
    for ax, (column, name) in zip(axes.flat, columns.items(), strict=True):
        plots.sweep_curves(ax, table, "source", column, by="method").set(xlabel=None, ylabel=name)
    return figure


EXPERIMENTS = [
    Experiment("atlas", compute, draw, spread(["source", "method"], [*SPACES, "held_out", "moved", "seconds"]))
]
