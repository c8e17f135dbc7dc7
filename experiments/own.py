"""This project's own comparisons: the defaults, the rules, adaptive μ1 and the contextual models."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import somsd_jax as somsd
from somsd_jax import plots

from .common import GEOMETRIC, LINEAR, Data, Experiment, Grid, Setup, draw_accuracy_by_rule, spread

SCORES = ["accuracy", "E_somsd_per_vertex", "C_pi_contributing_1"]
STARTS = 0.9, 0.1, 0.0001
"""Where the controller starts: far too high, near the best fixed μ1, and far too low."""
TARGETS = {somsd.Batch: 1.5, somsd.Online: 2}
"""The default target, and the one that `adaptive-target` finds best for the online rule."""


def _draw_by_source(table: pd.DataFrame, x: str, columns: dict[str, str]) -> Figure:
    sources = table.groupby("source", sort=False)
    figure, _ = plots.subplots(len(columns), len(sources), size=(4, 3))
    panels = iter(figure.axes)
    for column, name in columns.items():
        for source, rows in sources:
            plots.sweep_curves(next(panels), rows, x, column).set(title=source, ylabel=name)
    return figure


def _fixed_mu1(graphs: somsd.Graphs, grid: Grid, share: float) -> float:
    """The automatic rule, held at one share for the label."""
    per_slot = sum(((side - 1) / 4) ** 2 for side in grid)
    return somsd.mu_from_squared((share / graphs.labels.var(axis=0).sum(), 1 / (graphs.n_slots * per_slot)))[0]


def compute_defaults(setup: Setup) -> pd.DataFrame:
    short, default = somsd.Batch(epochs=setup.epochs(20), radius=somsd.Decay(end=0.4)), setup.best_rules()[0]
    parts = []
    for whole, grid in setup.benchmarks():
        data = whole.held_out()
        candidates = {"share 1, short": (short, _fixed_mu1(data.train, grid, 1))}
        candidates |= {
            f"share {share}": (default, _fixed_mu1(data.train, grid, share)) for share in setup.values(1, 0.1, 0.03)
        }
        candidates["1 falling to 0.03"] = default, None
        for name, (rule, mu) in candidates.items():
            table = setup.sweep(data, seeds=setup.seeds(8, 100), grids=[grid], rules=[rule], mus=[mu])
            parts.append(table.assign(candidate=name))
    return pd.concat(parts)


def draw_defaults(table: pd.DataFrame) -> Figure:
    return _draw_by_source(table, "candidate", {"accuracy": "held-out accuracy", SCORES[1]: "label error per vertex"})


def compute_rules(setup: Setup) -> pd.DataFrame:
    """Both rules under both radii for as many epochs, and then each at its best."""
    candidates = {
        f"{rule.__name__.lower()}, {name}": rule(epochs=setup.epochs(20), radius=radius)
        for name, radius in (("linear", LINEAR), ("geometric", GEOMETRIC))
        for rule in (somsd.Batch, somsd.Online)
    }
    candidates |= zip(("batch, geometric, 30 epochs", "online, geometric, low rate"), setup.best_rules(), strict=True)
    return pd.concat(
        setup.sweep(data, seeds=setup.seeds(10), grids=[grid], rules=[rule]).assign(candidate=name)
        for data, grid in setup.benchmarks()
        for name, rule in candidates.items()
    )


def draw_rules(table: pd.DataFrame) -> Figure:
    return _draw_by_source(table, "candidate", {"accuracy": "test accuracy", SCORES[1]: "label error per vertex"})


def _adaptive_sets(setup: Setup) -> list[tuple[Data, Grid]]:
    return [(setup.generated, setup.grid(40, 20)), (setup.ships, setup.grid(24, 16))]


def compute_target(setup: Setup) -> pd.DataFrame:
    options = {"seeds": setup.seeds(5, 100), "rules": setup.best_rules()}
    return pd.concat(
        setup.sweep(data.held_out(), grids=[grid], mus=[somsd.AdaptiveMu(target=goal)], **options).assign(target=goal)
        for data, grid in _adaptive_sets(setup)
        for goal in setup.values(0.75, 1, 1.5, 2, 3, 6)
    )


def draw_target(table: pd.DataFrame) -> Figure:
    return draw_accuracy_by_rule(table, "target", "held-out accuracy", (5, 3.6))


def compute_adaptive(setup: Setup) -> pd.DataFrame:
    parts = []
    for (data, grid), rule in itertools.product(_adaptive_sets(setup), setup.best_rules()):
        adaptive = [somsd.AdaptiveMu(start, TARGETS[type(rule)]) for start in setup.values(*STARTS)]
        mus = [*setup.values(0.003, 0.01, 0.03, 0.1, 0.3, 0.9), *adaptive]
        parts.append(setup.sweep(data, seeds=setup.seeds(8), grids=[grid], rules=[rule], mus=mus))
    return pd.concat(parts)


def draw_adaptive(table: pd.DataFrame) -> Figure:
    figure, axes = plots.subplots(2, 2, size=(5, 3.6))
    for ax, ((source, rule), rows) in zip(axes.flat, table.groupby(["source", "rule"], sort=False), strict=True):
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
    options = {"seeds": setup.seeds(5), "grids": [setup.grid(24, 16)], "rules": setup.best_rules()[:1]}
    table = setup.sweep(setup.ships, contexts=contexts, **options)
    return table[table["level"] == table["levels"] - 1]


def draw_variants(table: pd.DataFrame) -> Figure:
    figure, axes = plots.subplots(2, 2, size=(5, 3.4))
    columns = {"e": "e", "E": "E", "accuracy": "test accuracy", "unsettled": "share of vertices not settled"}
    for ax, (column, name) in zip(axes.flat, columns.items(), strict=True):
        plots.sweep_curves(ax, table, "context", column).set_ylabel(name)
    figure.suptitle(f"The top level of each model. Data: {table['source'][0]}")
    return figure


EXPERIMENTS = [
    Experiment("defaults", compute_defaults, draw_defaults, spread(["source", "candidate"], SCORES)),
    Experiment("rules", compute_rules, draw_rules, spread(["source", "candidate"], SCORES)),
    Experiment("adaptive-target", compute_target, draw_target, spread(["source", "rule", "target"], SCORES)),
    Experiment("adaptive", compute_adaptive, draw_adaptive, spread(["source", "rule", "mu"], [*SCORES, "mu1"])),
    Experiment("variants", compute_variants, draw_variants, spread(["context"], ["e", "E", "unsettled", *SCORES[:2]])),
]
