"""The picture of `somsd demo`: generated figures and their trees, each joined to its place on the map."""

import numpy as np
from jaxtyping import Int
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import ConnectionPatch, Patch
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from .._data.classes import classes_of_units
from .._data.graphs import Graphs
from .._drawing.depiction import coordinates
from .._drawing.reach import Reach, seen_rows
from .._inputs.lattice import Lattice
from ..datasets._figures import derive_graph
from ..datasets._policemen import DOMAINS, draw_figure
from ..plots._graphs import in_unit_square
from ..plots._style import COLOURS, INK, draw_cells

_KINDS = {"policemen": COLOURS[0], "houses": COLOURS[1], "ships": COLOURS[2], "parts of them": COLOURS[3]}
"""What a unit mostly wins: the roots of one of `DOMAINS`, or inner vertices."""
_PART, _LEAF = 3, 4
_LEAF_COLOUR, _IDLE_COLOUR, _UNSEEN = "#dcdcdc", "#f8f8f8", "#bbbbbb"
_WHOLES = {
    "policeman-raised": "arm raised",
    "policeman-lowered": "arm lowered",
    "house-000": "no window",
    "house-111": "three windows",
    "ship-2-masts": "two masts",
    "ship-3-masts": "three masts",
}
_SIZE, _PANEL = (12, 5), (0.19, 0.25)


def demo_picture(lattice: Lattice, graphs: Graphs, winners: Int[np.ndarray, " V"], seed: int) -> Figure:
    """`graphs` are the first of `datasets.policemen(seed=seed)`, in which the domains take turns."""
    domains = graphs.graph_index % len(DOMAINS)
    kinds = np.select([graphs.in_degrees == 0, graphs.out_degrees > 0], [domains, _PART], _LEAF)
    colours = np.array([*_KINDS.values(), _LEAF_COLOUR, _IDLE_COLOUR])

    figure = Figure(figsize=_SIZE)
    ax = figure.add_axes((0.22, 0.08, 0.56, 0.84))
    draw_cells(ax, lattice, facecolors=colours[classes_of_units(winners, kinds, lattice.n_units)], edgecolors="white")
    ax.set_title("Every tree and subtree has a place on the map, near its like", pad=12)
    ax.set_axis_off()
    names = [*_KINDS, "single pieces", "unused"]
    keys = [Patch(facecolor=colour, edgecolor=_UNSEEN, lw=0.5) for colour in colours]
    figure.legend(keys, names, loc="lower center", ncols=len(names), frameon=False, handlelength=1, columnspacing=1.2)

    groups = {caption: graphs.vertex_classes == name for name, caption in _WHOLES.items()}
    groups["a part of a policeman"] = (kinds == _PART) & (domains == 0)
    groups["a part of a ship"] = (kinds == _PART) & (domains == 2) & (graphs.out_degrees > 1)
    rows = [_on_fullest_unit(np.flatnonzero(group), winners) for group in groups.values()]
    places = lattice.positions[winners[rows]]
    ax.scatter(places[:, 0], places[:, 1], s=45, facecolors="white", edgecolors=INK, zorder=3)

    ends = np.array([(x, (line + 0.5) * _PANEL[1]) for x in (_PANEL[0], 1 - _PANEL[0]) for line in range(4)])
    ax.apply_aspect()
    # Of all the ways to join the places to the panels, the shortest has no crossing.
    _, chosen = linear_sum_assignment(cdist(ax.transData.transform(places), figure.transFigure.transform(ends)))
    for caption, row, place, (x, y) in zip(groups, rows, places, ends[chosen], strict=True):
        left = x - _PANEL[0] if x < 0.5 else x
        _draw_panel(figure, (left, y - _PANEL[1] / 2), graphs, row, seed, colours[kinds[row]])
        figure.text(left + _PANEL[0] / 2, y - 0.46 * _PANEL[1], caption, ha="center", va="bottom")
        figure.add_artist(ConnectionPatch((x, y), place, figure.transFigure, ax.transData, shrinkB=3, lw=0.8, ec=INK))
    return figure


def _on_fullest_unit(rows: np.ndarray, winners: np.ndarray) -> int:
    return int(rows[np.bincount(winners[rows])[winners[rows]].argmax()])


def _draw_panel(figure: Figure, corner: tuple[float, float], graphs: Graphs, row: int, seed: int, colour: str) -> None:
    """A figure beside its tree, with what lies below the vertex in this row in colour."""
    position = int(graphs.graph_index[row])
    graph = graphs[position]
    is_seen = np.zeros(graph.n_vertices, bool)
    is_seen[seen_rows(graph, row - graphs.offsets[position], Reach(steps=0, up=False, below=True))] = True
    fills, lines = np.where(is_seen, colour, "white"), np.where(is_seen, INK, _UNSEEN)

    (x, y), (width, height) = corner, _PANEL
    left = figure.add_axes((x + 0.04 * width, y + 0.2 * height, 0.5 * width, 0.74 * height))
    parts = np.array(draw_figure(list(DOMAINS)[position % len(DOMAINS)], seed, position).parts)
    left.add_collection(PolyCollection(list(parts[derive_graph(parts)[0]]), fc=fills, ec=lines, lw=0.7))
    left.set_aspect("equal")
    left.autoscale_view()
    left.set_axis_off()
    _draw_tree(figure.add_axes((x + 0.58 * width, y + 0.25 * height, 0.38 * width, 0.6 * height)), graph, fills, lines)


def _draw_tree(ax: Axes, graph: Graphs, fills: np.ndarray, lines: np.ndarray) -> None:
    places, (parent, _, child) = in_unit_square(coordinates(graph)), graph.edges
    ax.add_collection(LineCollection(list(np.stack([places[parent], places[child]], 1)), colors=lines[parent], lw=0.8))
    ax.scatter(places[:, 0], places[:, 1], s=28, facecolors=fills, edgecolors=list(lines), lw=0.7, zorder=2)
    ax.set(xlim=(-0.1, 1.1), ylim=(-0.1, 1.1))
    ax.set_axis_off()
