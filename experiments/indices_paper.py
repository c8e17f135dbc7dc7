"""The indices paper's Figures 6 to 10: online training, 20 epochs, on the generated benchmark."""

import itertools
from collections.abc import Sequence
from functools import partial

import jax
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import somsd_jax as somsd
from somsd_jax import core, indices, plots

from .common import Experiment, Grid, Setup, spread

READINGS = {"inside the norm": lambda mu1: mu1, "on squares": lambda mu1: somsd.mu_from_squared((mu1, 1 - mu1))[0]}
"""The paper's formula has μ1 inside the norm; the authors' program applies it to squared differences."""
CURVES = {
    "all units": ["E_somsd_per_vertex", "C_0", "C_pi_1", "C_pi_2"],
    "contributing units": ["E_somsd_per_vertex", "C_contributing_0", "C_pi_contributing_1", "C_pi_contributing_2"],
}
MONITORED = [*dict.fromkeys(itertools.chain(*CURVES.values())), "usage"]
PANELS = {
    "E_somsd_per_vertex": "$E_{somsd}$ per vertex",
    "accuracy": "test accuracy",
    "usage": "share of units in use",
    "C_pi_1": r"var0, $C_\pi(1)$, over all units",
    "C_pi_2": r"var1, $C_\pi(2)$, over all units",
    "C_0": "varnode, $C(0)$, over all units",
    "C_pi_contributing_1": "var0 over contributing units",
    "C_pi_contributing_2": "var1 over contributing units",
    "C_contributing_0": "varnode over contributing units",
}


def compute_field(setup: Setup) -> pd.DataFrame:
    """The unit with the largest immediate receptive field."""
    graphs, (width, height) = setup.generated.train, setup.grid(60, 30)
    model = somsd.fit(
        graphs, seed=0, grid=(width, height), rule=somsd.Online(epochs=setup.epochs(20)), mu=0.05, recipe="papers"
    )
    winners = model.encode(graphs)
    unit = indices.receptive_variance(graphs, winners, width * height, 0).counts.argmax()
    _, slots, children = (column[winners[graphs.edges.parent] == unit] for column in graphs.edges)
    table = pd.DataFrame(graphs.labels[children], columns=["x", "y"])
    return table.assign(slot=slots, winner=winners[children], unit=unit, width=width, height=height)


def draw_field(table: pd.DataFrame) -> Figure:
    # Each row becomes a parent with one child, which is all that these plots read.
    nested = [((0, 0), [None] * row.slot + [(row.x, row.y)]) for row in table.itertuples()]
    found = somsd.Graphs.from_nested(nested), table[["unit", "winner"]].to_numpy().ravel(), table["unit"][0]
    lattice = somsd.Lattice(table["width"][0], table["height"][0])
    figure, (left, right) = plots.subplots(1, 2, size=(6.2, 4))
    plots.receptive_field(left, *found).set(
        title="Figure 6: the children's labels", xlabel="x (pixels)", ylabel="y (pixels)"
    )
    plots.receptive_field_on_map(right, lattice, *found).set(title="Figure 7: their winners")
    figure.suptitle("Unit ({}, {}), outlined; $\\mu_1$ = 0.05 inside the norm".format(*lattice.coordinates(found[2])))
    return figure


def summarise_field(table: pd.DataFrame) -> pd.DataFrame:
    labels = table[["x", "y"]]
    by_position = labels - labels.groupby(table["slot"]).transform("mean")
    variances = {"variance": labels.var(ddof=0).sum(), "path_variance": by_position.var(ddof=0).sum()}
    return pd.DataFrame([{"children": len(table), **variances}])


def _histories(setup: Setup, mus: Sequence[float], seeds: range) -> pd.DataFrame:
    """A row for each μ1 inside the norm, seed and epoch, from a `vmap` over the scan of `core.train`."""
    data = core.prepare(setup.generated.train, recipe="papers")
    test = core.prepare(setup.generated.test, like=data)
    grid, rule = setup.grid(90, 45), somsd.Online(epochs=setup.epochs(20))
    keys = jax.vmap(jax.random.key)(np.array(seeds))
    # The kernel takes the runs of a vmap in turn, so wider ones would cost memory and gain nothing.
    parts = [_train_all(grid, rule, keys, pair, data, test) for pair in np.reshape(mus, (-1, 2))]
    columns = {name: np.ravel([part[name] for part in parts]) for name in MONITORED}
    columns["accuracy"] = np.ravel([part["test_accuracy"] for part in parts])
    runs = pd.MultiIndex.from_product([mus, seeds, range(1, rule.epochs + 1)], names=["mu1", "seed", "epoch"])
    return pd.DataFrame(columns, runs).reset_index()


@partial(jax.jit, static_argnames=("grid", "rule"))
def _train_all(
    grid: Grid, rule: somsd.Online, keys: jax.Array, mus: jax.Array, data: core.Packed, test: core.Packed
) -> dict[str, jax.Array]:
    """For each measure, (μ, seeds, levels, epochs)."""
    trainer = core.trainer(grid, rule, measures=[*MONITORED, "accuracy"], test=test)

    def history(mu1: jax.Array, key: jax.Array) -> dict[str, jax.Array]:
        return core.train(trainer, key, data, mu1)[1]

    return jax.vmap(jax.vmap(history, (None, 0)), (0, None))(mus, keys)


def compute_training(setup: Setup) -> pd.DataFrame:
    parts = []
    for reading, read in READINGS.items():
        as_named = {read(mu1): mu1 for mu1 in (0.01, 0.1)}
        table = _histories(setup, list(as_named), setup.seeds(3))
        parts.append(table.assign(mu1=table["mu1"].map(as_named), reading=reading))
    return pd.concat(parts)


def draw_training(table: pd.DataFrame) -> Figure:
    figure, axes = plots.subplots(2, 4, size=(3.6, 3.2))
    names = ["E_somsd per vertex", "varnode", "var0", "var1"]
    for row, (units, columns) in zip(axes, CURVES.items(), strict=True):
        for ax, ((reading, mu1), rows) in zip(row, table.groupby(["reading", "mu1"]), strict=True):
            curves = rows.rename(columns=dict(zip(columns, names, strict=True))).melt("epoch", names, "index")
            plots.sweep_curves(ax, curves, "epoch", "value", by="index", band="sd").get_legend().remove()
            ax.set(title=rf"$\mu_1$ = {mu1} {reading}", yscale="log", ylabel=f"mean over {units}", ylim=(5, 2e4))
    figure.legend(ax.lines, names, loc="outside lower center", ncols=4, frameon=False)
    return figure


def summarise_training(table: pd.DataFrame) -> pd.DataFrame:
    ends = table[table["epoch"].isin([1, table["epoch"].max()])]
    return spread(["reading", "mu1", "epoch"], MONITORED)(ends)


def compute_weights(setup: Setup) -> pd.DataFrame:
    """The two readings name the same maps by different numbers, so one sweep serves both."""
    table = _histories(setup, setup.values(0.01, 0.03, 0.1, 0.25, 0.5, 0.9), setup.seeds(10))
    return table[table["epoch"] == table["epoch"].max()]


def draw_weights(table: pd.DataFrame) -> Figure:
    figure, axes = _panels(table, "mu1")
    ticks = np.unique(table["mu1"])
    for ax in axes.flat:
        ax.set(xscale="log", xlabel=r"$\mu_1$ inside the norm")
        ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        ax.set_xticks([], minor=True)
    for ax in axes[0]:
        top = ax.secondary_xaxis("top", xlabel=r"$\mu_1$ on squares")
        top.set_xticks(ticks, [f"{somsd.mu_to_squared((tick, 1 - tick))[0]:.2g}" for tick in ticks], fontsize=8)
        top.set_xticks([], minor=True)
    return figure


def compute_sizes(setup: Setup) -> pd.DataFrame:
    grids = [setup.grid(width, width // 2) for width in range(20, 61, 4)]
    options = {"seeds": setup.seeds(3), "grids": grids, "rules": [somsd.Online(epochs=setup.epochs(20))]}
    return pd.concat(
        setup.sweep(setup.generated, mus=[read(0.05)], recipe="papers", **options).assign(reading=name)
        for name, read in READINGS.items()
    )


def draw_sizes(table: pd.DataFrame) -> Figure:
    figure, axes = _panels(table, "width", by="reading")
    for ax in axes.flat:
        ax.set_xlabel("width of the map; its height is half")
        ax.get_legend().set(title=r"$\mu_1$ = 0.05", visible=ax is axes[0, 0])
    return figure


def _panels(table: pd.DataFrame, x: str, by: str | None = None) -> tuple[Figure, np.ndarray]:
    figure, axes = plots.subplots(3, 3, size=(4, 3))
    for ax, (column, name) in zip(axes.flat, PANELS.items(), strict=True):
        plots.sweep_curves(ax, table, x, column, by=by).set_ylabel(name)
    return figure, axes


EXPERIMENTS = [
    Experiment("indices-6-7", compute_field, draw_field, summarise_field),
    Experiment("indices-8", compute_training, draw_training, summarise_training),
    Experiment("indices-9", compute_weights, draw_weights, spread(["mu1"], list(PANELS))),
    Experiment("indices-10", compute_sizes, draw_sizes, spread(["reading", "width"], list(PANELS))),
]
