"""On default maps: how even the regions are, beside Ward's linkage, and whether outliers are merely large."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import spearmanr
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import normalized_mutual_info_score

import somsd_jax as somsd
from somsd_jax import Graphs, plots

from .bonds import TABLES
from .common import Experiment, Setup, spread

_PANELS = {
    "largest_region": "the largest region's share of the vertices",
    "agreement": "regions and tags: normalised mutual information",
    "follows_size": "outlier score and size: rank correlation",
}


def _data_sets(setup: Setup) -> Iterator[tuple[str, Graphs]]:
    yield setup.inex.source, setup.inex.train
    if setup.real:
        yield "English treebank", somsd.read(setup.real / "ud-english-ewt" / "en_ewt-ud-dev.conllu")
        yield "GUM", somsd.read(setup.real / "gum")
        yield "BACE", somsd.read(setup.real / "moleculenet" / TABLES["BACE"][0])


def _by_ward(model: somsd.Model, count: int) -> np.ndarray:
    """Of the bare units, joining only neighbours."""
    units = np.arange(model.lattice.n_units)
    are_neighbours = np.asarray(model.lattice.squared_distance(units[:, None], units)) < 1.5
    vectors = model.codebook * np.asarray(model.som.weights)
    return AgglomerativeClustering(count, connectivity=are_neighbours).fit_predict(vectors)


def _rows(model: somsd.Model, graphs: Graphs) -> Iterator[dict[str, str | float]]:
    """The control for outliers is a graph's highest vertex, with no allowance for its size."""
    clusters, found = somsd.cluster(model, graphs), somsd.find_outliers(model, graphs)
    winners = model.encode(graphs)
    for method, of_units, scores in (
        ("default", clusters.units, found.scores),
        ("control", _by_ward(model, len(clusters.regions)), found.vertex_scores[found.causes]),
    ):
        regions = of_units[winners]
        yield {
            "method": method,
            "largest_region": np.bincount(regions).max() / len(regions),
            "agreement": normalized_mutual_info_score(graphs.categories[:, 0], regions),
            "follows_size": spearmanr(scores, np.diff(graphs.offsets)).statistic,
            "unusual": np.mean(~found.ordinary) if method == "default" else np.nan,
        }


def compute(setup: Setup) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return pd.DataFrame(
            {"source": source, "seed": seed} | row
            for source, graphs in _data_sets(setup)
            for seed in setup.seeds(3)
            for row in _rows(somsd.fit(graphs, seed=seed, progress=False, **setup.tiny()), graphs)
        )


def draw(table: pd.DataFrame) -> Figure:
    figure, _ = plots.subplots(1, len(_PANELS), size=(4.8, 3.4))
    for ax, (column, title) in zip(figure.axes, _PANELS.items(), strict=True):
        plots.sweep_curves(ax, table, "source", column, by="method", band="sd").set(title=title, xlabel="", ylabel="")
    return figure


EXPERIMENTS = [Experiment("exploring", compute, draw, spread(["source", "method"], [*_PANELS, "unusual"]))]
