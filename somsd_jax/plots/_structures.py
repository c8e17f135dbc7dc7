"""Graphs inside the cells of a map, and the figures behind generated ones."""

from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.patches import Circle, FancyArrowPatch
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from .. import indices
from .._base.display import printable
from .._base.errors import check_whole
from .._data.checks import error_in
from .._data.graphs import Graphs
from .._data.sketches import on_cycle
from .._drawing.cells import unit_cells
from .._drawing.depiction import coordinates, kind_of, vertex_texts
from .._drawing.reach import reach_of
from .._inputs.lattice import Lattice
from .._model.model import Model
from ..core._internal import as_winners
from ..datasets._figures import derive_graph
from ..datasets._policemen import DOMAINS, draw_figure
from ._graphs import MOST_NAMED, check_one, in_unit_square
from ._maps import unit_map
from ._molecules import element_colour
from ._style import (
    COLOURS,
    IDLE,
    INK,
    draw_cells,
    label_axes,
    outline_units,
    plain_text,
    points_per_unit,
    shortest_way,
    size_in_points,
)

_ACTIVITY = LinearSegmentedColormap.from_list("activity", ["#fff7d6", COLOURS[1]])
_WON = "#ffd98a"
_READABLE_CELL, _NARROW_AXES = 22, 100
"""In points."""
_AROUND = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)])


def generated_figure(ax: Axes, graph: Graphs, *, seed: int) -> Axes:
    """The figure behind one graph of `datasets.policemen(seed=seed)`, with each part's vertex at its label."""
    check_one(graph)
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
        if is_covered:
            x -= 22
        ax.text(x, y, printable(vertex), ha="center", va="center", fontsize="small", parse_math=False)
    ax.set_aspect("equal", adjustable="datalim")
    ax.autoscale_view()
    label_axes(ax, "x (pixels)", "y (pixels)")
    return ax


def substructures(
    ax: Axes,
    lattice: Lattice,
    graphs: Graphs,
    vertices: Mapping[int, int],
    *,
    highlight: Iterable[int] = (),
    steps: int | None = None,
) -> Axes:
    """Over a map that is already drawn, put what lies below the row `vertices[unit]` into each unit's cell.

    The units in `highlight` get an outline. With `steps`, only what lies within so many edges is drawn; that is 1
    by default for a vertex that reaches a cycle or an undirected edge.
    """
    _draw_substructures(ax, lattice, graphs, vertices, unit_cells(lattice).sizes, steps)
    return _outline(ax, lattice, highlight)


def _draw_substructures(
    ax: Axes, lattice: Lattice, graphs: Graphs, vertices: Mapping[int, int], sizes: np.ndarray, steps: int | None = None
) -> None:
    cells, dots = unit_cells(lattice), [np.empty((0, 2))]
    diameters: list[float] = []
    lines: list[np.ndarray] = []
    colours: list[str] = []
    is_molecule, is_endless = kind_of(graphs) == "molecule", on_cycle(graphs)
    for unit, vertex in vertices.items():
        check_whole("a unit", unit, 0, lattice.n_units - 1)
        check_whole("the vertex's row", vertex, 0, graphs.n_vertices - 1)
        below = graphs.substructure(vertex, 1 if steps is None and is_endless[vertex] else steps)
        places = cells.middles[unit] + sizes[unit] * _in_a_cell(below)
        colours += map(element_colour, vertex_texts(below)) if is_molecule else [INK] * below.n_vertices
        dots.append(places)
        diameters += [0.12 * sizes[unit]] * below.n_vertices
        lines.extend(np.stack([places[below.edges.parent], places[below.edges.child]], axis=1))
    ax.add_collection(LineCollection(lines, colors=INK, linewidths=0.4, clip_on=False), autolim=False)
    discs = EllipseCollection(
        diameters, diameters, 0, units="xy", offsets=np.vstack(dots), offset_transform=ax.transData
    )
    discs.set(facecolor=colours, zorder=2, clip_on=False)
    ax.add_collection(discs, autolim=False)


def _outline(ax: Axes, lattice: Lattice, highlight: Iterable[int]) -> Axes:
    if marked := list(highlight):
        outline_units(ax, lattice, as_winners(marked, None, lattice.n_units))
    return ax


def activity_map(ax: Axes, model: Model, graphs: Graphs) -> Axes:
    """The contextual paper's Figure 1: the hits, with each unit's best-matching substructure in its cell."""
    found = model.encode_levels(graphs)[-1]
    hits = indices.usage(found.winners, model.lattice.n_units).counts
    unit_map(ax, model.lattice, hits, label="vertices won", log=True, cmap=_ACTIVITY)
    best, reach = indices.best_matches(found.packed, found.winners, model.som), reach_of(model)
    return substructures(ax, model.lattice, graphs, best, steps=None if reach.below else reach.steps)


def trace(ax: Axes, lattice: Lattice, graph: Graphs, winners: ArrayLike, *, highlight: Iterable[int] = ()) -> Axes:
    """Where one graph lands on one level: each substructure in its winner's cell, and an arrow to each child's.

    A cell that wins several vertices shows the first, and all their ids. A cell too small for that is magnified, as
    far as the other winners allow. `highlight` outlines units.
    """
    check_one(graph)
    units = as_winners(winners, graph.n_vertices, lattice.n_units)
    used, first = np.unique(units, return_index=True)
    colours = np.where(np.isin(np.arange(lattice.n_units), used), _WON, IDLE)
    is_narrow = size_in_points(ax)[0] < _NARROW_AXES
    draw_cells(ax, lattice, facecolors=colours.tolist(), edgecolors="face" if is_narrow else "white", linewidths=0.3)
    if is_narrow:  # The numbers would run together.
        ax.set_axis_off()
    sizes = _magnify(ax, lattice, used)
    for a, b in sorted(set(zip(units[graph.edges.parent].tolist(), units[graph.edges.child].tolist(), strict=True))):
        if a != b:
            _draw_arrow(ax, lattice, a, b, sizes)
    if graph.n_vertices <= MOST_NAMED:
        names = [", ".join(map(printable, graph.vertex_ids[units == unit])) for unit in used]
        _name_cells(ax, unit_cells(lattice).middles[used], sizes[used], names, "x-small" if is_narrow else "small")
    _draw_substructures(ax, lattice, graph, dict(zip(used.tolist(), first.tolist(), strict=True)), sizes)
    return _outline(ax, lattice, highlight)


def _magnify(ax: Axes, lattice: Lattice, used: np.ndarray) -> np.ndarray:
    """(N,) the cells' sizes, once those in use that are too small have grown into discs."""
    cells = unit_cells(lattice)
    middles, sizes = cells.middles[used], np.array(cells.sizes, float)
    wanted = min(_READABLE_CELL, size_in_points(ax)[0] / 12) / points_per_unit(ax)[0]
    grown = np.minimum(wanted, KDTree(middles).query(middles, [2])[0][:, 0])
    grows = grown > 1.2 * sizes[used]
    sizes[used[grows]] = grown[grows]
    for middle, size in zip(middles[grows], grown[grows], strict=True):
        ax.add_artist(Circle(middle, size / 2, facecolor=_WON, linewidth=0, clip_on=False))
    return sizes


def _name_cells(ax: Axes, middles: np.ndarray, sizes: np.ndarray, names: list[str], fontsize: str) -> None:
    """Each name goes to the side of its cell that is farthest from the other cells and names, and within the map."""
    taken, gap = middles, 5 / points_per_unit(ax)[0]
    ways = _AROUND / np.linalg.norm(_AROUND, axis=1, keepdims=True)
    low, high = np.transpose([ax.get_xlim(), ax.get_ylim()])
    backing = {"facecolor": "white", "alpha": 0.6, "linewidth": 0, "pad": 0.3}
    for number, (middle, size, name) in enumerate(zip(middles, sizes, names, strict=True)):
        places = middle + (size / 2 + gap) * ways
        distances = np.linalg.norm(places[:, None] - np.delete(taken, number, axis=0), axis=2)
        room = distances.min(axis=1, initial=4 * gap) * np.where(((low < places) & (places < high)).all(axis=1), 1, 0.5)
        best = room.argmax()
        taken, (across, up) = np.vstack([taken, places[best]]), _AROUND[best]
        sides = {"ha": ("right", "center", "left")[across + 1], "va": ("top", "center", "bottom")[up + 1]}
        plain_text(ax, middle + size / 2 * ways[best], name, fontsize=fontsize, bbox=backing, **sides)


def _draw_arrow(ax: Axes, lattice: Lattice, a: int, b: int, sizes: np.ndarray) -> None:
    """It keeps clear of what is drawn in the two cells."""
    for start, end in shortest_way(lattice, a, b):
        step = 0.45 * (end - start) / np.linalg.norm(end - start)
        tail, head = start + sizes[a] * step, end - sizes[b] * step
        arrow = FancyArrowPatch(tail, head, arrowstyle="-|>", mutation_scale=7, shrinkA=0, shrinkB=0)
        # Unlike add_patch, this keeps the axes' limits, which cut an arrow at a torus's seam.
        ax.add_artist(arrow).set(color=COLOURS[0], linewidth=0.7)


def _in_a_cell(part: Graphs) -> np.ndarray:
    """(V, 2) around the middle of a cell of size 1."""
    places = coordinates(part)
    if part.directed and part.depth is not None:
        n_leaves = int(np.sum(part.out_degrees == 0))
        width = min(0.66, 0.22 * max(1, n_leaves - 1))
        return (in_unit_square(places) - 0.5) * [width, 0.58]
    places -= (places.max(axis=0) + places.min(axis=0)) / 2
    return places * min(0.3, 0.38 / max(float(np.linalg.norm(places, axis=1).max()), 1e-9))
