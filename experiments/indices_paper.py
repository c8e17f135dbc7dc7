"""The indices paper's Figures 6 to 10: online training, 20 epochs, on the generated benchmark."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import somsd_jax as somsd
from somsd_jax import indices, plots

from .common import Experiment, Setup, spread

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
    model = somsd.fit(graphs, seed=0, grid=(width, height), rule=somsd.Online(epochs=setup.epochs(20)), mu=0.05)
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


def compute_training(setup: Setup) -> pd.DataFrame:
    graphs, rule = setup.generated.train, somsd.Online(epochs=setup.epochs(20))
    options = {"grid": setup.grid(90, 45), "rule": rule, "monitors": [somsd.Monitor(graphs, MONITORED)]}

    def history(run: tuple[str, float, int]) -> pd.DataFrame:
        reading, mu1, seed = run
        model = somsd.fit(graphs, seed=seed, mu=READINGS[reading](mu1), progress=False, **options)
        return pd.DataFrame(model.history)[["epoch", *MONITORED]].assign(reading=reading, mu1=mu1, seed=seed)

    with ThreadPoolExecutor(2) as pool:
        return pd.concat(pool.map(history, itertools.product(READINGS, (0.01, 0.1), setup.seeds(3))))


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
    rule, mus = somsd.Online(epochs=setup.epochs(20)), [0.01, 0.03, 0.1, 0.25, 0.5, 0.9]
    return setup.sweep(setup.generated, seeds=setup.seeds(10), mus=mus, grids=[setup.grid(90, 45)], rules=[rule])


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
        setup.sweep(setup.generated, mus=[read(0.05)], **options).assign(reading=name)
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
