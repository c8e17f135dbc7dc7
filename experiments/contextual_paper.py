"""The contextual paper's Figure 1 and Table 1, and its claim that larger maps raise E."""

import json
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

import somsd_jax as somsd
from somsd_jax import plots

from .common import Experiment, Setup, spread

MU = (0.016, 0.42, 0.564)
"""The paper gives none. This one comes from `contextual-mu`, which uses other seeds."""
STACK = somsd.Context(levels=3)
PUBLISHED = {"e": [0.923, 0.947, 0.904], "E": [0.278, 0.488, 0.448]}
MEASURES = ["e", "E", "E_somsd_per_vertex"]


def _rule(setup: Setup, epochs: int = 200, decay: str = "exponential") -> somsd.Online:
    """The paper gives the first radius and rate, but not how they fall."""
    return somsd.Online(epochs=setup.epochs(epochs), radius=somsd.Decay(29, 1, decay), rate=1)


def _sweep(setup: Setup, **settings: object) -> pd.DataFrame:
    return setup.sweep(setup.ships._replace(test=None), contexts=[STACK], recipe="papers", **settings)


def _draw_measures(table: pd.DataFrame, x: str, by: str, **band: Any) -> Figure:
    figure, axes = plots.subplots(1, 3, size=(4, 3.4))
    for ax, column in zip(axes, MEASURES, strict=True):
        plots.sweep_curves(ax, table, x, column, by=by, **band)
        ax.get_legend().set_visible(column == "E_somsd_per_vertex")
    figure.suptitle(f"Data: {table['source'][0]}")
    return figure


def compute_mu(setup: Setup) -> pd.DataFrame:
    mus = [(mu1, *MU[1:]) for mu1 in setup.values(0.008, 0.016, 0.032, 0.128)]
    return _sweep(setup, seeds=setup.seeds(2, 100), mus=mus, grids=[setup.grid(24, 16)], rules=[_rule(setup, 100)])


def draw_mu(table: pd.DataFrame) -> Figure:
    figure, ticks = _draw_measures(table, "mu1", "level", band=None), np.unique(table["mu1"])
    for ax in figure.axes:
        ax.set(xscale="log", xlabel=rf"$\mu_1$, with $\mu_2$ = {MU[1]} and $\mu_3$ = {MU[2]}")
        ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        ax.set_xticks([], minor=True)
    return figure


def compute_table(setup: Setup) -> pd.DataFrame:
    """The chosen settings, and two that each differ from them in one thing."""
    parts = []
    for mu1, decay in (MU[0], "exponential"), (2 * MU[0], "exponential"), (MU[0], "linear"):
        settings = {"mus": [(mu1, *MU[1:])], "rules": [_rule(setup, decay=decay)], "grids": [setup.grid(24, 16)]}
        parts.append(_sweep(setup, seeds=setup.seeds(10), **settings).assign(setting=f"μ1 = {mu1}, {decay}"))
    return pd.concat(parts)


def draw_table(table: pd.DataFrame) -> Figure:
    figure = _draw_measures(table, "level", "setting")
    for ax, published in zip(figure.axes, PUBLISHED.values(), strict=False):
        marks = ax.plot(range(3), published, "k*", markersize=9)
        ax.legend(marks, ["published"], fontsize="small", loc="lower center")
    return figure


def compute_sizes(setup: Setup) -> pd.DataFrame:
    grids = [setup.grid(24, 16), setup.grid(36, 24), setup.grid(48, 32)]
    return _sweep(setup, seeds=setup.seeds(3), mus=[MU], grids=grids, rules=[_rule(setup, 50)])


def draw_sizes(table: pd.DataFrame) -> Figure:
    table = table.assign(grid=table["width"].astype(str) + "×" + table["height"].astype(str))
    return _draw_measures(table, "grid", "level")


def _shape(children: np.ndarray, vertex: int) -> list:
    return [_shape(children, child) for child in children[vertex] if child >= 0]


def _preorder(children: np.ndarray, vertex: int) -> list[int]:
    return [vertex, *(row for child in children[vertex] if child >= 0 for row in _preorder(children, child))]


def _trees(shapes: pd.Series) -> somsd.Graphs:
    def vertex(shape: list) -> tuple:
        return 0, [vertex(child) for child in shape]

    return somsd.Graphs.from_nested(vertex(json.loads(shape)) for shape in shapes)


def compute_figure(setup: Setup) -> pd.DataFrame:
    """A row for each unit in use, and for each vertex of two trees. It holds shapes, but none of the labels."""
    graphs, (width, height) = setup.ships.train, setup.grid(24, 16)
    model = somsd.fit(graphs, seed=0, grid=(width, height), rule=_rule(setup), mu=MU, context=STACK, recipe="papers")
    encodings, children, rows = model.encode_levels(graphs), graphs.children(), []
    shapes = np.array([json.dumps(_shape(children, v), separators=(",", ":")) for v in range(graphs.n_vertices)])
    for level, found in enumerate(encodings):
        hits = np.bincount(found.winners)
        for unit, v in somsd.indices.best_matches(found.packed, found.winners, model.levels[level].som).items():
            rows.append({"panel": f"level {level}", "unit": unit, "hits": hits[unit], "shape": shapes[v]})

    roots = graphs.roots[graphs.graph_index]
    vertices = pd.DataFrame({"first": encodings[0].winners, "last": encodings[-1].winners, "tree": shapes[roots]})
    # As in the paper: a unit of level 0 that holds one inner substructure from trees of many shapes.
    inner = vertices[(graphs.heights == 1) & (graphs.in_degrees > 0)].assign(shape=lambda own: shapes[own.index])
    unit, shape = inner.groupby(["first", "shape"])["tree"].nunique().idxmax()
    sizes = inner.loc[(inner["first"] == unit) & (inner["shape"] == shape), "tree"].str.len()
    for name, chosen in ("smallest", sizes.idxmin()), ("largest", sizes.idxmax()):
        for v in _preorder(children, roots[chosen]):
            rows.append({"panel": name, "unit": vertices["last"][v], "shape": shapes[v], "marked": v == chosen})

    def unlike_pairs(*levels: str) -> int:
        return sum(
            sign * (vertices.groupby(keys).size() ** 2).sum()
            for sign, keys in ((1, [*levels]), (-1, [*levels, "tree"]))
        )

    table = pd.DataFrame(rows).assign(width=width, height=height, source=setup.ships.source)
    table["marked"] = table["marked"].eq(True) | ((table["panel"] == "level 0") & (table["unit"] == unit))
    return table.assign(parted=1 - unlike_pairs("first", "last") / unlike_pairs("first"))


def draw_figure(table: pd.DataFrame) -> Figure:
    lattice = somsd.Lattice(table["width"][0], table["height"][0])
    shades = LinearSegmentedColormap.from_list("", ["#fff7d6", "#e69f00"])
    figure, axes = plots.subplots(3, 2, size=(7.4, 5.3))
    axes[1, 1].remove()
    for ax, (panel, rows) in zip(figure.axes, table.groupby("panel", sort=False), strict=True):
        marked = rows.loc[rows["marked"], "unit"]
        if panel.startswith("level"):
            trees, hits = _trees(rows["shape"]), np.bincount(rows["unit"], rows["hits"], lattice.n_units)
            plots.unit_map(ax, lattice, hits, label="vertices won", log=True, cmap=shades).set_title(panel)
            plots.substructures(ax, lattice, trees, dict(zip(rows["unit"], trees.roots, strict=True)), highlight=marked)
        else:
            plots.trace(ax, lattice, _trees(rows["shape"][:1]), rows["unit"], highlight=marked)
            ax.set_title(f"level 2: the {panel} tree with the outlined substructure")
    plots.share_colours(figure.axes)
    figure.suptitle(f"Data: {table['source'][0]}")
    return figure


EXPERIMENTS = [
    Experiment("contextual-mu", compute_mu, draw_mu, spread(["mu1", "level"], MEASURES)),
    Experiment("contextual-table-1", compute_table, draw_table, spread(["setting", "level"], MEASURES)),
    Experiment("contextual-1", compute_figure, draw_figure, lambda table: table[["source", "parted"]][:1]),
    Experiment("contextual-sizes", compute_sizes, draw_sizes, spread(["width", "level"], MEASURES)),
]
