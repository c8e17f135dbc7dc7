"""This project's own comparisons: the default recipe, adaptive μ1 and the contextual models."""

import itertools
import warnings

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import somsd_jax as somsd
from somsd_jax import Batch, Online, plots

from .common import Experiment, Setup, spread

SCORES = {"accuracy": "test accuracy", "E_somsd_per_vertex": "label error", "topographic_error": "topographic error"}
RECIPES = {
    "papers, online": (Online, {"recipe": "papers"}),
    "papers, batch": (Batch, {"recipe": "papers"}),
    "that, on the plane": (Batch, {"recipe": "papers", "start": "pca"}),
    "default, at random": (Batch, {"start": "random"}),
    "default": (Batch, {}),
    "default, online": (Online, {}),
}
RECIPES_FOR_TAGS = {
    "papers, batch": RECIPES["papers, batch"],
    "that, with 3 slots": (Batch, {"recipe": "papers", "slots": 3}),
    "default": RECIPES["default"],
}
STARTS = 0.9, 0.1, 0.0001
"""Where the controller starts: far too high, near the best fixed μ1, and far too low."""


def compute_defaults(setup: Setup) -> pd.DataFrame:
    tasks = [*((data, RECIPES, 8) for data in setup.benchmarks), (setup.inex, RECIPES_FOR_TAGS, 3)]
    parts = []
    for data, recipes, n_seeds in tasks[: 1 if setup.quick else None]:
        for name, (rule, settings) in recipes.items():
            options = {"seeds": setup.seeds(n_seeds), "grids": [setup.default_grid], "rules": [setup.rule(rule)]}
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*folded into the last")
                table = setup.sweep(data, **options, **settings)
            parts.append(table[["seed", "width", "height", "backend", "source", *SCORES]].assign(recipe=name))
    return pd.concat(parts)


def draw_defaults(table: pd.DataFrame) -> Figure:
    sources = table.groupby("source", sort=False)
    figure, _ = plots.subplots(len(SCORES), len(sources), size=(4, 3))
    for ax, (column, (source, rows)) in zip(figure.axes, itertools.product(SCORES, sources), strict=True):
        plots.sweep_curves(ax, rows, "recipe", column).set(title=source, xlabel=None, ylabel=SCORES[column])
    return figure


def compute_adaptive(setup: Setup) -> pd.DataFrame:
    fixed, adaptive = setup.values(0.003, 0.01, 0.03, 0.1, 0.3, 0.9), map(somsd.AdaptiveMu, setup.values(*STARTS))
    options = {"seeds": setup.seeds(8), "grids": [setup.default_grid], "mus": [*fixed, *adaptive]}
    rules = [setup.rule(Batch), setup.rule(Online)]
    return pd.concat(setup.sweep(data, rules=rules, **options) for data in setup.benchmarks[:2])


def draw_adaptive(table: pd.DataFrame) -> Figure:
    panels = table.groupby(["source", "rule"], sort=False)
    figure, _ = plots.subplots(len(panels) // 2, 2, size=(5, 3.6))
    for ax, ((source, rule), rows) in zip(figure.axes, panels, strict=True):
        adaptive = rows["mu"].str.extract(r"from ([0-9.]+)")[0].astype(float)
        rows = rows.assign(start=adaptive.fillna(rows["mu1"]), weights=np.where(adaptive.isna(), "fixed", "adaptive"))
        plots.sweep_curves(ax, rows, "start", "accuracy", by="weights")
        ax.set(title=f"{source}, {rule}", xscale="log", ylabel="test accuracy")
        ax.set_xlabel(r"$\mu_1$ in the first epoch")
    return figure


def compute_variants(setup: Setup) -> pd.DataFrame:
    levels = 2 if setup.quick else 3
    contexts = [None, *(somsd.Context(name, levels) for name in ("parents", "all-levels", "ancestors"))]
    contexts += [somsd.Context("single-map"), somsd.Context("pooled", levels, anchors=6)]
    contexts += [somsd.Context("pooled-single-map", anchors=6)]
    options = {"seeds": setup.seeds(5), "grids": [setup.grid(24, 16)], "rules": [setup.rule()]}
    table = setup.sweep(setup.ships, contexts=contexts, **options)
    return table[table["level"] == table["levels"] - 1]


def draw_variants(table: pd.DataFrame) -> Figure:
    figure, axes = plots.subplots(2, 2, size=(5, 3.4))
    for ax, column in zip(axes.flat, ("e", "E", "accuracy", "unsettled"), strict=True):
        plots.sweep_curves(ax, table, "context", column)
    axes[1, 0].set_ylabel("test accuracy")
    axes[1, 1].set_ylabel("share of vertices not settled")
    figure.suptitle(f"The top level of each model. Data: {table['source'][0]}")
    return figure


EXPERIMENTS = [
    Experiment("defaults", compute_defaults, draw_defaults, spread(["source", "recipe"], list(SCORES))),
    Experiment("adaptive", compute_adaptive, draw_adaptive, spread(["source", "rule", "mu"], ["accuracy", "mu1"])),
    Experiment("variants", compute_variants, draw_variants, spread(["context"], ["e", "E", "unsettled", "accuracy"])),
]
