"""Pictures of graphs, alone and inside the cells of a map."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.patches import FancyArrowPatch
from numpy.typing import ArrayLike

from .. import indices
from .._base.display import printable
from .._base.errors import check_whole
from .._data.graphs import Graphs, error_in
from .._inputs.lattice import Lattice
from .._models.model import Model
from ..core._measures.index import as_winners
from ..datasets._figures import derive_graph
from ..datasets._policemen import DOMAINS, draw_figure
from ._layout import layout
from ._maps import unit_map
from ._style import COLOURS, IDLE, INK, draw_cells, label_axes, outline_units, shortest_way

_MOST_NAMED = 60
"""Beyond this many vertices, ids and arrowheads would hide the graph."""
_TYPE_SIZES = 4, 8.33
_ACTIVITY = LinearSegmentedColormap.from_list("activity", ["#fff7d6", COLOURS[1]])


def graph(ax: Axes, graph: Graphs) -> Axes:
    """One graph, with its vertices' ids and any categories. Parents stand above their children, in slot order."""
    _check_one(graph)
    places, (parent, _, child) = layout(graph), graph.edges
    if graph.n_vertices > _MOST_NAMED:
        ax.add_collection(LineCollection(list(np.stack([places[parent], places[child]], axis=1)), colors=INK, lw=0.4))
        ax.scatter(places[:, 0], places[:, 1], s=4, color=COLOURS[0], zorder=2)
    else:
        pairs = Counter(
            (a, b) for a, b in zip(parent.tolist(), child.tolist(), strict=True) if graph.directed or a <= b
        )
        for (a, b), count in pairs.items():
            for copy in range(count):
                ax.add_patch(_edge(places[a], places[b], copy, graph.directed))
        size = _fitting_size(ax, places, graph.categories)
        for place, name, categories in zip(places, graph.vertex_ids, graph.categories, strict=True):
            _write_vertex(ax, place, printable(name), "\n".join(map(printable, categories)), size)
    ax.set(xlim=(-0.12, 1.12), ylim=(-0.12, 1.12))
    ax.set_axis_off()
    return ax


def generated_figure(ax: Axes, graph: Graphs, *, seed: int) -> Axes:
    """The figure behind one graph of `datasets.policemen(seed=seed)`, with each part's vertex at its label."""
    _check_one(graph)
    name = str(graph.graph_ids[0])
    domain = name.rstrip("0123456789")
    if domain not in DOMAINS or domain == name:
        raise error_in(graph, f"graph {name} is not a generated policeman, house or ship")
    check_whole("the seed", seed, 0)
    parts = np.array(draw_figure(domain, seed, int(name.removeprefix(domain))).parts)
    order, labels, _ = derive_graph(parts)
    if not np.array_equal(labels, graph.labels):
        raise error_in(graph, f"graph {name} was not generated with the seed {seed}")
    colours = [to_rgba(COLOURS[v % len(COLOURS)], 0.8) for v in range(len(order))]
    ax.add_collection(PolyCollection(list(parts[order]), facecolors=colours, edgecolors=INK, linewidths=0.6))
    for v, ((x, y), vertex) in enumerate(zip(labels, graph.vertex_ids, strict=True)):
        # A porthole may lie on the hull's centre.
        is_covered = np.any(np.linalg.norm(labels[v + 1 :] - labels[v], axis=1) < 4)
        ax.text(x - 22 * is_covered, y, printable(vertex), ha="center", va="center", fontsize="small", parse_math=False)
    ax.set_aspect("equal", adjustable="datalim")
    ax.autoscale_view()
    label_axes(ax, "x (pixels)", "y (pixels)")
    return ax


def substructures(
    ax: Axes, lattice: Lattice, graphs: Graphs, vertices: Mapping[int, int], *, highlight: Iterable[int] = ()
) -> Axes:
    """Over a map that is already drawn, put what lies below the row `vertices[unit]` into each unit's cell.

    The units in `highlight` get an outline.
    """
    dots = [np.empty((0, 2))]
    lines: list[np.ndarray] = []
    for unit, vertex in vertices.items():
        check_whole("a unit", unit, 0, lattice.n_units - 1)
        below = graphs.substructure(vertex)
        spread = min(0.66, 0.22 * max(1, int(np.sum(below.out_degrees == 0)) - 1)), 0.58
        places = lattice.positions[unit] + (layout(below) - 0.5) * spread
        dots.append(places)
        lines.extend(np.stack([places[below.edges.parent], places[below.edges.child]], axis=1))
    ax.add_collection(LineCollection(lines, colors=INK, linewidths=0.4), autolim=False)
    discs = EllipseCollection(0.12, 0.12, 0, units="xy", offsets=np.vstack(dots), offset_transform=ax.transData)
    discs.set(facecolor=INK, zorder=2)
    ax.add_collection(discs, autolim=False)
    if marked := list(highlight):
        outline_units(ax, lattice, as_winners(marked, None, lattice.n_units))
    return ax


def activity_map(ax: Axes, model: Model, graphs: Graphs) -> Axes:
    """The contextual paper's Figure 1: the hits, with each unit's best-matching substructure in its cell."""
    found = model.encode_levels(graphs)[-1]
    hits = indices.usage(found.winners, model.lattice.n_units).counts
    unit_map(ax, model.lattice, hits, label="vertices won", log=True, cmap=_ACTIVITY)
    return substructures(ax, model.lattice, graphs, indices.best_matches(found.packed, found.winners, model.som))


def trace(ax: Axes, lattice: Lattice, graph: Graphs, winners: ArrayLike, *, highlight: Iterable[int] = ()) -> Axes:
    """Where one graph lands on one level: each substructure in its winner's cell, and an arrow to each child's.

    A cell that wins several vertices shows the first, and all their ids. `highlight` outlines units.
    """
    _check_one(graph)
    units = as_winners(winners, graph.n_vertices, lattice.n_units)
    used, first = np.unique(units, return_index=True)
    colours = np.where(np.isin(np.arange(lattice.n_units), used), "#ffd98a", IDLE)
    draw_cells(ax, lattice, facecolors=colours.tolist(), edgecolors="white", linewidths=0.3)
    for a, b in sorted(set(zip(units[graph.edges.parent].tolist(), units[graph.edges.child].tolist(), strict=True))):
        for start, end in shortest_way(lattice, a, b) if a != b else ():
            step = 0.45 * (end - start) / np.linalg.norm(end - start)
            arrow = FancyArrowPatch(start + step, end - step, arrowstyle="-|>", mutation_scale=7, shrinkA=0, shrinkB=0)
            # Unlike add_patch, this keeps the axes' limits, which cut an arrow at a torus's seam.
            ax.add_artist(arrow).set(color=COLOURS[0], linewidth=0.7)
    for unit in used if graph.n_vertices <= _MOST_NAMED else ():
        names, (x, y) = ", ".join(map(printable, graph.vertex_ids[units == unit])), lattice.positions[unit]
        ax.text(x + 0.45, y + 0.35, names, fontsize="x-small", parse_math=False)
    return substructures(ax, lattice, graph, dict(zip(used.tolist(), first.tolist(), strict=True)), highlight=highlight)


def _check_one(graph: Graphs) -> None:
    if len(graph) != 1:
        raise error_in(graph, f"expected one graph, such as graphs[0]; got {len(graph)}")


def _edge(start: np.ndarray, end: np.ndarray, copy: int, directed: bool) -> FancyArrowPatch:
    """An arrow, bent further for each parallel copy; a self-loop stands above its vertex."""
    bend, gap = 0.25 * copy, 9
    if np.array_equal(start, end):
        start, end, bend, gap = start + np.array([0.02, 0.03]), end + np.array([-0.02, 0.03]), 3 + copy, 0
    head = "-|>" if directed else "-"
    arrow = FancyArrowPatch(tuple(start), tuple(end), arrowstyle=head, mutation_scale=9, shrinkA=gap, shrinkB=gap)
    arrow.set(connectionstyle=f"arc3,rad={bend}", color=INK, linewidth=0.8)
    return arrow


def _fitting_size(ax: Axes, places: np.ndarray, categories: np.ndarray) -> float:
    """The size of type, in points, at which the categories of vertices side by side stay apart."""
    letters = np.array([max(map(len, row), default=0) for row in categories])
    order = np.lexsort(places.T)
    gaps, rises = np.diff(places[order], axis=0).T
    ems = 0.3 * (letters[order][1:] + letters[order][:-1]) + 1
    room = (gaps / ems)[(rises == 0) & letters.any()] * ax.bbox.width * 72 / ax.figure.dpi
    return float(np.clip(room.min(initial=np.inf), *_TYPE_SIZES))


def _write_vertex(ax: Axes, place: np.ndarray, name: str, categories: str, size: float) -> None:
    """The categories in a box with the id at its corner or, without any, the id in the box."""
    text = categories or name
    box = {"boxstyle": "circle" if len(text) < 3 else "round", "facecolor": "#d6ebf8", "edgecolor": COLOURS[0]}
    boxed = ax.text(place[0], place[1], text, ha="center", va="center", fontsize=size, bbox=box, parse_math=False)
    if categories:
        ax.annotate(name, (1, 1), (3, 3), boxed, "offset points", fontsize=0.7 * size, parse_math=False)
