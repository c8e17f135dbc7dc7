"""Graphs as their owners know them: molecules, sentences, trees and networks."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Int
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch

from .._base.display import printable
from .._data.checks import error_in
from .._data.columns import CONSTANT
from .._data.graphs import Graphs
from .._data.legends import shown_categories
from .._drawing.depiction import coordinates, kind_of, vertex_texts
from ._molecules import draw_molecule
from ._style import COLOURS, FAINT, INK, MARKS, plain_text, points_per_unit, show_to_scale

MOST_NAMED = 60
"""Beyond this many vertices, or words, names and arrowheads would hide the graph."""
_MOST_ATOMS = 300
_TYPE_SIZES = 4, 8.33
_BOX = "#d6ebf8"


def graph(ax: Axes, graph: Graphs) -> Axes:
    """One graph, with its vertices' ids and any categories.

    A molecule is a skeletal formula, a sentence stands over its words, and in a tree the parents stand above their
    children, in slot order. In any other graph, distances follow those along the edges.
    """
    check_one(graph)
    return draw_graph(ax, graph, np.zeros(graph.n_vertices, int), is_panel=False)


def check_one(graph: Graphs) -> None:
    if len(graph) != 1:
        raise error_in(graph, f"expected one graph, such as graphs[0]; got {len(graph)}")


def draw_graph(
    ax: Axes, graph: Graphs, marks: Int[np.ndarray, " V"], is_panel: bool, fills: Sequence[str] = ()
) -> Axes:
    """`marks` are places in `MARKS`, and `fills` any colours in their stead.

    In a panel, labels have no ids, and long ones turn a tree sideways.
    """
    kind, places, texts = kind_of(graph), coordinates(graph), vertex_texts(graph)
    ax.set_axis_off()
    if kind == "molecule" and graph.n_vertices <= _MOST_ATOMS:
        return draw_molecule(ax, graph, places, marks, with_ids=not is_panel, fills=fills)
    tags = np.array(["\n".join(map(printable, filter(None, row))) for row in shown_categories(graph)], object)
    if graph.category_names == (CONSTANT,):
        tags[:] = ""
    ids = np.array([printable(name) for name in graph.vertex_ids], object)
    boxed, is_named = np.where(tags == "", ids, tags), graph.n_vertices <= MOST_NAMED
    if kind == "sentence" and np.sum(texts != "") <= MOST_NAMED:
        places, is_named = _write_words(ax, places, texts, tags), True
    elif kind in ("sentence", "tree"):
        places = in_unit_square(-places[:, ::-1] if is_panel and _letters(boxed).max() > 2 else places)
        ax.set(xlim=(-0.12, 1.12), ylim=(-0.06, 1.06) if is_panel else (-0.12, 1.12))
    else:
        show_to_scale(ax, places)
    if not is_named:
        if fills:
            ax.scatter(places[:, 0], places[:, 1], s=30, color=fills, edgecolors=FAINT, linewidths=0.3, zorder=3)
        return _draw_dots(ax, graph, places, marks)
    size = _fitting_size(ax, places, boxed)
    parent, child = graph.edges.parent.tolist(), graph.edges.child.tolist()
    links = Counter((a, b) for a, b in zip(parent, child, strict=True) if graph.directed or a <= b)
    for (a, b), count in links.items():
        for copy in range(count):
            ax.add_patch(_edge(ax, places[a], places[b], copy, graph.directed, size))
    for place, name, tag, fill in zip(places, ids, tags, fills or [MARKS[mark] or _BOX for mark in marks], strict=True):
        _write_vertex(ax, place, "" if is_panel and tag else name, tag, size, fill)
    return ax


def in_unit_square(places: Float[np.ndarray, "n 2"]) -> Float[np.ndarray, "n 2"]:
    """Each axis stretched from 0 to 1."""
    spans = np.ptp(places, axis=0)
    return np.where(spans > 0, (places - places.min(axis=0)) / np.where(spans > 0, spans, 1), 0.5)


def _draw_dots(ax: Axes, graph: Graphs, places: np.ndarray, marks: np.ndarray) -> Axes:
    lines = np.stack([places[graph.edges.parent], places[graph.edges.child]], axis=1)
    ax.add_collection(LineCollection(list(lines), colors=INK, lw=0.4), autolim=False)
    for mark, (size, colour) in enumerate([(4, COLOURS[0]), (10, MARKS[1]), (50, MARKS[2])]):
        ax.scatter(places[marks == mark, 0], places[marks == mark, 1], s=size, color=colour, zorder=2)
    return ax


def _write_words(ax: Axes, places: np.ndarray, words: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """The words on one line, each with room for its letters and its tag. Returns the vertices' places above them."""
    rows = np.flatnonzero(words != "")
    ems = 0.6 * np.maximum(_letters(words[rows]), _letters(tags[rows])) + 1.2
    x = np.interp(places[:, 0], places[rows, 0], np.cumsum(ems) - ems / 2)
    y, line = places[:, 1], places[:, 1].min() - 0.8
    ax.set(xlim=(0, ems.sum()), ylim=(line - 0.4, 0.5))
    size = float(np.clip(1.1 * points_per_unit(ax)[0], 1, 11))
    ax.vlines(x[rows], line, y[rows], colors=FAINT, linewidths=0.5, linestyles="dotted")
    for row in rows:
        plain_text(ax, (x[row], line), words[row], va="top", fontsize=size)
    return np.column_stack([x, y])


def _letters(texts: np.ndarray) -> np.ndarray:
    return np.array([max(map(len, text.split("\n"))) for text in texts])


def _edge(
    ax: Axes, start: Float[np.ndarray, " 2"], end: Float[np.ndarray, " 2"], copy: int, directed: bool, size: float
) -> FancyArrowPatch:
    """An arrow, bent further for each parallel copy; a self-loop stands above its vertex."""
    bend, gap = 0.25 * copy, 1.1 * size
    if np.array_equal(start, end):
        right, left = np.array([[0.6, 0.8], [-0.6, 0.8]]) * size / points_per_unit(ax)
        start, end, bend, gap = start + right, end + left, 3 + copy, 0
    head = "-|>" if directed else "-"
    arrow = FancyArrowPatch(tuple(start), tuple(end), arrowstyle=head, mutation_scale=size, shrinkA=gap, shrinkB=gap)
    arrow.set(connectionstyle=f"arc3,rad={bend}", color=INK, linewidth=0.8)
    return arrow


def _fitting_size(ax: Axes, places: np.ndarray, tags: np.ndarray) -> float:
    """The size of type, in points, at which the vertices' boxes stay apart, sideways or upwards."""
    widths = 0.6 * np.maximum(_letters(tags), 1) + 1
    heights = np.array([1.2 * tag.count("\n") + 2 for tag in tags])
    one, other = np.triu_indices(len(places), 1)
    gaps = np.abs(places[one] - places[other]) * points_per_unit(ax)
    room = np.maximum(2 * gaps[:, 0] / (widths[one] + widths[other]), 2 * gaps[:, 1] / (heights[one] + heights[other]))
    return float(np.clip(room.min(initial=np.inf), *_TYPE_SIZES))


def _write_vertex(ax: Axes, place: np.ndarray, name: str, categories: str, size: float, colour: str) -> None:
    """The categories in a box with the id at its corner or, without any, the id in the box."""
    text = categories or name
    box = {"boxstyle": "circle" if len(text) < 3 else "round", "facecolor": colour, "edgecolor": COLOURS[0], "lw": 0.7}
    boxed = ax.text(place[0], place[1], text, ha="center", va="center", fontsize=size, bbox=box, parse_math=False)
    if categories and name:
        ax.annotate(name, (1, 1), (3, 3), boxed, "offset points", fontsize=0.7 * size, parse_math=False)
