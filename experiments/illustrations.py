"""The indices paper's Figures 1 to 5, which explain its indices and show its data."""

import pandas as pd
from matplotlib.figure import Figure

import somsd_jax as somsd
from somsd_jax import indices, plots

from .common import Experiment, Setup

# Two trees, v4 -> v3 -> (v1, v2) and v9 -> v8 -> (v6 -> v5, v7). A vertex's row is its number minus 1.
CHILDREN = [[-1, -1], [-1, -1], [0, 1], [2, -1], [-1, -1], [4, -1], [-1, -1], [5, 6], [7, -1]]
WON = {1: [3, 6, 8], 2: [3, 8]}
"""For each figure, the vertices that unit 1 wins."""
LABELS = {
    (1, "wide field"): [(1, 8), (1.5, 1.5), (5, 5.5), (9, 4.5), (8.5, 1), (6, 2.5), (3, 9), (6, 6.5), (8.5, 8.5)],
    (1, "narrow field"): [
        (2.5, 4.6),
        (2.7, 3),
        (5, 5.5),
        (9, 4.5),
        (3.8, 1.8),
        (4.6, 3.4),
        (3.2, 6),
        (6, 6.5),
        (8.5, 8.5),
    ],
    (2, "positions mixed"): [(1, 8), (3, 1), (5, 5), (9, 4), (7.5, 1), (4, 1.6), (2, 8.7), (6, 6), (8.5, 8)],
    (2, "positions apart"): [(1, 8), (3, 1), (5, 5), (9, 4), (5, 9.3), (2, 8.7), (4, 1.6), (6, 6), (8.5, 8)],
}


def compute_fields(_: Setup) -> pd.DataFrame:
    parts = []
    for (number, case), labels in LABELS.items():
        graphs = somsd.Graphs.from_arrays(labels, CHILDREN, sizes=[4, 5])
        found = graphs, [int(v + 1 in WON[number]) for v in range(9)], 2
        part = pd.DataFrame(labels, columns=["x", "y"]).assign(figure=number, case=case, won=found[1])
        part["in_field"] = part.index.isin(indices.receptive_fields(*found, 0)[1])
        part["variance"] = indices.receptive_variance(*found, 0).per_unit[1]
        part["path_variance"] = indices.path_variance(*found, 1).per_unit[1]
        parts.append(part)
    return pd.concat(parts)


def draw_fields(table: pd.DataFrame) -> Figure:
    figure, axes = plots.subplots(2, 2, size=(4.6, 4.2))
    for ax, ((number, case), rows) in zip(axes.flat, table.groupby(["figure", "case"], sort=False), strict=True):
        places = rows[["x", "y"]].to_numpy()
        for v, children in enumerate(CHILDREN):
            ax.annotate(f"$v_{v + 1}$", places[v], (-5, 9), textcoords="offset points")
            for slot, child in enumerate(children):
                if child >= 0:
                    arrow = {"arrowstyle": "-|>", "color": "0.45", "shrinkA": 6, "shrinkB": 6}
                    ax.annotate("", places[v], places[child], arrowprops=arrow)
                    box = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
                    ax.text(
                        *(0.6 * places[child] + 0.4 * places[v]),
                        slot + 1,
                        fontsize=8,
                        ha="center",
                        va="center",
                        bbox=box,
                    )
        ax.scatter(*places.T, s=14, color="0.3")
        ax.scatter(*places[rows["in_field"]].T, s=60, color="#0072b2", label="in $R_1(0)$")
        ax.scatter(
            *places[rows["won"] == 1].T, s=130, marker="s", c="none", edgecolors="#d55e00", label="won by unit 1"
        )
        first = rows.iloc[0]
        values = rf"$\sigma^2(1,0)$ = {first['variance']:.2f},  $E_\pi^2(1,1)$ = {first['path_variance']:.2f}"
        ax.set(
            title=f"Figure {number}: {case}\n{values}", xlabel="label x", ylabel="label y", xlim=(0, 10), ylim=(0, 10.5)
        )
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return figure


def compute_examples(_: Setup) -> pd.DataFrame:
    """The first graphs of each domain that differ in class."""
    graphs = somsd.datasets.policemen(30, seed=0)
    table = pd.DataFrame({"number": range(30), "graph": graphs.graph_ids, "class": graphs.classes})
    table = table.assign(domain=table["number"] % 3).drop_duplicates("class")
    return table.groupby("domain").head(2).sort_values(["domain", "number"])


def draw_examples(table: pd.DataFrame) -> Figure:
    graphs = somsd.datasets.policemen(30, seed=0)
    figure, axes = plots.subplots(3, 4, size=(3.3, 3.3))
    for (left, right), number in zip(axes.reshape(6, 2), table["number"], strict=True):
        plots.generated_figure(left, graphs[number], seed=0).set_title(graphs.classes[number])
        plots.graph(right, graphs[number])
    return figure


EXPERIMENTS = [
    Experiment(
        "indices-1-2",
        compute_fields,
        draw_fields,
        lambda table: table.groupby(["figure", "case"])[["variance", "path_variance"]].first(),
    ),
    Experiment("indices-3-5", compute_examples, draw_examples, lambda table: table[["graph", "class"]]),
]
