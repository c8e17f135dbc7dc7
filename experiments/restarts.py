"""Which index tells a map that classifies well, and what restarts chosen by it gain."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import somsd_jax as somsd
from somsd_jax import plots

from .common import Experiment, Setup, draw_accuracy_by_rule, spread

PATH_VARIANCES = [f"C_pi_{length}" for length in range(1, 5)]
ERRORS = ["E_som", "E_somsd", "topographic_error", "u_matrix", "C_0", "C_1", *PATH_VARIANCES, "C_pi"]
MERITS = ["e", "E", "usage"]


def compute_index(setup: Setup) -> pd.DataFrame:
    options = {"seeds": setup.seeds(48, 100), "rules": [setup.rule()], "depth": len(PATH_VARIANCES)}
    return pd.concat(setup.sweep(data.held_out(), grids=[setup.default_grid], **options) for data in setup.benchmarks)


def correlations(table: pd.DataFrame) -> pd.DataFrame:
    """Spearman's ρ with the held-out accuracy, positive where the better index goes with the better accuracy."""
    logarithms = np.log(table[PATH_VARIANCES].replace(0, np.nan))
    table = table.assign(C_pi=np.exp(logarithms.mean(axis=1)))
    goodness = pd.concat([-table[ERRORS], table[[*MERITS, "accuracy"]]], axis=1)
    by_source = goodness.groupby(table["source"], sort=False).corr(method="spearman")["accuracy"]
    return by_source.unstack(0).loc[[*ERRORS, *MERITS]].round(2)


def draw_index(table: pd.DataFrame) -> Figure:
    figure, ax = plots.subplots(size=(7, 5))
    correlations(table)[::-1].plot.barh(ax=ax, width=0.8)
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set_xlabel("rank correlation of a better index with held-out accuracy")
    return figure


def compute_gain(setup: Setup) -> pd.DataFrame:
    rows = []
    for data, seed in itertools.product(setup.benchmarks, setup.seeds(10)):
        options = {"seed": seed, "grid": setup.default_grid, "rule": setup.rule(), "progress": False}
        for count in (1, 2) if setup.quick else (1, 8):
            model = somsd.fit(data.train, restarts=count, **options)
            row = {"source": data.source, "rule": model.settings["rule"], "restarts": count, "seed": seed}
            rows.append(row | {"accuracy": somsd.classify(model, data.train, data.test).accuracy})
    return pd.DataFrame(rows)


def draw_gain(table: pd.DataFrame) -> Figure:
    return draw_accuracy_by_rule(table.astype({"restarts": str}), "restarts", "test accuracy", (4, 3.4))


EXPERIMENTS = [
    Experiment("restarts-index", compute_index, draw_index, correlations),
    Experiment("restarts", compute_gain, draw_gain, spread(["source", "rule", "restarts"], ["accuracy"])),
]
