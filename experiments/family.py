"""SOM-SD among its relatives: on sequences, on trees, and with supervision."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression

import somsd_jax as somsd
from somsd_jax import Batch, Context, Online, Supervised, datasets, indices, plots

from .common import Experiment, Setup, draw_accuracy_by_rule, spread

LAGS = 30
MODELS: dict[str, tuple[type[Batch | Online], dict[str, Any]]] = {
    "plain SOM": (Batch, {"mu": 1.0}),
    "Temporal Kohonen Map": (Online, {"context": Context("tkm")}),
    "RecSOM": (Online, {"context": Context("recsom")}),
    "Merge SOM": (Batch, {"context": Context("merge")}),
    "SOM-SD": (Batch, {}),
}
"""Each with its default rule. The plain SOM is SOM-SD with no weight on the children."""
SERIES = {"binary automaton": datasets.binary_automaton, "Mackey-Glass": datasets.mackey_glass}
TREE_SCORES = {
    "accuracy": "test accuracy",
    "E_somsd_per_vertex": "label error per vertex",
    "C_pi_contributing_1": "var0 over contributing units",
    "C_pi_contributing_2": "var1 over contributing units",
    "e": "subgraph purity, e",
    "usage": "share of units in use",
}


def _windows(series: somsd.Graphs) -> np.ndarray:
    """The last values at each item. The padding is only in items that the measures leave out."""
    return np.lib.stride_tricks.sliding_window_view(np.pad(series.labels[:, 0], (LAGS - 1, 0), "edge"), LAGS)


def _winners(setup: Setup, source: str, seed: int, train: somsd.Graphs, test: somsd.Graphs) -> Iterator[Any]:
    width, height = grid = setup.grid(10, 10)
    for name, (rule, options) in MODELS.items():
        model = somsd.fit(train, seed=seed, grid=grid, rule=setup.rule(rule), progress=False, **options)
        yield name, model.settings["backend"], model.encode(test)
    if source == "Mackey-Glass":
        means = KMeans(width * height, random_state=seed).fit(_windows(train))
        yield "k-means on windows", "scikit-learn", means.predict(_windows(test))


def compute_sequences(setup: Setup) -> pd.DataFrame:
    """A row for each lag of each run, measured on a fresh sequence."""
    n_units, length, parts = int(np.prod(setup.grid(10, 10))), 100 if setup.quick else 10_000, []
    for (source, generate), seed in itertools.product(SERIES.items(), setup.seeds(10)):
        train, test = generate(length, seed=seed), generate(length, seed=1000 + seed)
        for name, backend, winners in _winners(setup, source, seed, train, test):
            errors = indices.temporal_error(test, winners, n_units, LAGS)
            depth = indices.memory_depth(test, winners, n_units, LAGS).value if source == "binary automaton" else np.nan
            run = {"source": source, "model": name, "backend": backend, "seed": seed}
            parts.append(pd.DataFrame(run | {"lag": range(LAGS), "error": errors, "depth": depth}))
    return pd.concat(parts)


def draw_sequences(table: pd.DataFrame) -> Figure:
    figure, axes = plots.subplots(1, 3, size=(4.6, 3.8))
    for ax, (source, rows) in zip(axes, table.groupby("source", sort=False), strict=False):
        plots.sweep_curves(ax, rows, "lag", "error", by="model").set(title=source, ylabel="temporal error")
        legend = ax.get_legend()
        legend.remove()
    names = [text.get_text() for text in legend.get_texts()]
    figure.legend(legend.legend_handles, names, loc="outside lower center", ncols=len(names), frameon=False)
    plots.sweep_curves(axes[2], table[table["lag"] == 0].dropna(), "model", "depth").set_title("binary automaton")
    return figure


def summarise_sequences(table: pd.DataFrame) -> pd.DataFrame:
    runs = table.groupby(["source", "model", "seed"], sort=False, as_index=False)[["error", "depth"]].mean()
    return spread(["source", "model"], ["error", "depth"])(runs)


def _series(length: int, seed: int) -> dict[str, np.ndarray]:
    steps, noise = np.arange(length), np.random.default_rng(seed).normal(size=length)
    return {
        "one season": 5 * np.sin(2 * np.pi * steps / 12) + 1.5 * noise,
        "two seasons": 10 * np.sin(2 * np.pi * steps / 24) + 4 * np.sin(2 * np.pi * steps / 8 + 1) + 2 * noise,
        "Mackey-Glass": datasets.mackey_glass(length, seed=seed).labels[:, 0],
    }


def compute_forecasts(setup: Setup) -> pd.DataFrame:
    """Each method learns the first two thirds of a series, and gives each later value from those before it."""
    length, rows = 90 if setup.quick else 1500, []
    for seed in setup.seeds(5, 10):
        for source, values in list(_series(length, seed).items())[: 1 if setup.quick else None]:
            cut, following = 2 * length // 3, values[1:]
            known, whole = (somsd.Graphs.from_sequences([part[:, None]]) for part in (values[:cut], values[:-1]))
            predictor = somsd.learn(known.with_targets(following[:cut], "vertex"), seed=seed, **setup.tiny())
            windows = _windows(whole)
            forecasts = {
                "the last value": values[:-1],
                "map": predictor.predict(whole),
                "autoregression": LinearRegression().fit(windows[LAGS:cut], following[LAGS:cut]).predict(windows),
            }
            for method, forecast in forecasts.items():
                error = np.sqrt(np.mean((forecast - following)[cut:] ** 2))
                rows.append({"source": source, "method": method, "seed": seed, "rmse": error})
    return pd.DataFrame(rows)


def draw_forecasts(table: pd.DataFrame) -> Figure:
    sources = table.groupby("source", sort=False)
    figure, _ = plots.subplots(1, len(sources), size=(3.6, 3))
    for ax, (source, rows) in zip(figure.axes, sources, strict=True):
        plots.sweep_curves(ax, rows, "method", "rmse").set(title=source, xlabel=None, ylabel="RMSE")
    return figure


def compute_trees(setup: Setup) -> pd.DataFrame:
    """RecSOM's cost grows with N², so it runs on the small grid alone."""
    small, large, parts = setup.grid(15, 10), setup.default_grid, []
    candidates = {name: model for name, model in MODELS.items() if name != "Temporal Kohonen Map"}
    for name, (rule, options) in candidates.items():
        grids = [small] if name == "RecSOM" else list(dict.fromkeys([small, large]))
        settings = {"rules": [setup.rule(rule)], "mus": [options.get("mu")], "contexts": [options.get("context")]}
        parts.append(setup.sweep(setup.benchmarks[0], seeds=setup.seeds(5), grids=grids, **settings).assign(model=name))
    table = pd.concat(parts)
    return table.assign(grid=table["width"].astype(str) + "×" + table["height"].astype(str))


def draw_trees(table: pd.DataFrame) -> Figure:
    figure, axes = plots.subplots(2, 3, size=(4.6, 3.2))
    for ax, (column, name) in zip(axes.flat, TREE_SCORES.items(), strict=True):
        plots.sweep_curves(ax, table, "model", column, by="grid").set(xlabel=None, ylabel=name)
    figure.suptitle(f"Data: {table['source'][0]}")
    return figure


def compute_supervised(setup: Setup) -> pd.DataFrame:
    sets = [*setup.benchmarks, setup.inex]
    forms = [(Batch, None), (Batch, "append"), (Online, None), (Online, "append"), (Online, "repel")]
    parts = []
    for data, (rule, form) in itertools.product(sets[: 1 if setup.quick else None], forms):
        # Supervised online training has no kernel, and INEX's wide inputs would take it hours.
        if not (rule is Online and data is setup.inex):
            settings = {"grids": [setup.default_grid], "rules": [setup.rule(rule)], "seeds": setup.seeds(5)}
            table = setup.sweep(data, **settings, supervised=form and Supervised(form))
            parts.append(table.assign(supervised=form or "none"))
    return pd.concat(parts)


def draw_supervised(table: pd.DataFrame) -> Figure:
    return draw_accuracy_by_rule(table, "supervised", "test accuracy", (3.8, 3.2))


EXPERIMENTS = [
    Experiment("sequences", compute_sequences, draw_sequences, summarise_sequences),
    Experiment("forecasts", compute_forecasts, draw_forecasts, spread(["source", "method"], ["rmse"])),
    Experiment("trees", compute_trees, draw_trees, spread(["grid", "model"], list(TREE_SCORES))),
    Experiment(
        "supervised", compute_supervised, draw_supervised, spread(["source", "rule", "supervised"], ["accuracy"])
    ),
]
