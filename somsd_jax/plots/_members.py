"""Vertices in their graphs, with what their units see marked."""

from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.offsetbox import AnchoredOffsetbox, HPacker, TextArea
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from .._base.conversion import as_whole_numbers
from .._base.display import printable
from .._base.errors import InputError, check_whole
from .._data.graphs import Graphs
from .._data.joining import check_graphs
from .._data.selecting import part_of
from .._drawing.depiction import kind_of, words_of
from .._drawing.excerpts import words_around
from .._drawing.reach import Reach, reach_of, seen_rows
from .._model.model import Model
from ._graphs import draw_graph
from ._style import FAINT, MARKS, points_per_unit

_MOST_PANELS, _MOST_VERTICES = 36, 16
_LETTER_WIDTH = 4.2
"""Of a title, in points."""


def members(ax: Axes, model: Model, graphs: Graphs, rows: ArrayLike) -> Axes:
    """A panel for the vertex in each of these rows, such as a `Unit.typical`, in reading order.

    The vertex is marked, and so is the part of its graph that the model's top level sees of it. A sentence is shown
    as its words, and a large graph is cut to what lies around the vertex.
    """
    check_graphs(graphs)
    reach, chosen = reach_of(model), as_whole_numbers("rows", rows)
    if chosen.ndim != 1 or not 1 <= len(chosen) <= _MOST_PANELS:
        raise InputError(f"expected the rows of 1 to {_MOST_PANELS} vertices; got the shape {chosen.shape}")
    for row in chosen.tolist():
        check_whole("a vertex's row", row, 0, graphs.n_vertices - 1)
    kind = kind_of(graphs)
    words = words_of(graphs) if kind == "sentence" else None
    columns = 1 if words is not None else int(np.ceil(np.sqrt(len(chosen))))
    lines = max(-(-len(chosen) // columns), 6 if words is not None else 1)
    ax.set(xlim=(0, columns), ylim=(-lines, 0))
    letters = int(points_per_unit(ax)[0] / _LETTER_WIDTH)
    for number, row in enumerate(chosen.tolist()):
        line, column = divmod(number, columns)
        panel = ax.inset_axes(((column + 0.03) / columns, 1 - (line + 1) / lines, 0.94 / columns, 0.85 / lines))
        name = _cut(printable(graphs.graph_ids[graphs.graph_index[row]]), max(letters - 8, 8))
        vertex = f"vertex {_cut(printable(graphs.vertex_ids[row]), 20)}"
        if words is not None:
            _write_sentence(panel, graphs, words, row, reach)
            title = f"graph {name}, {vertex}"
        else:
            title = f"graph {name}\n{vertex}{_draw_member(panel, graphs, row, reach, whole=kind == 'molecule')}"
        ax.text(column + 0.03, -line, title, va="top", fontsize="x-small", color=FAINT, parse_math=False)
    keys = [Patch(color=colour) for colour in MARKS[:0:-1]]
    names = ["the vertex", "what its unit sees"]
    ax.legend(keys, names, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False, fontsize="small")
    ax.set_axis_off()
    return ax


def _cut(name: str, letters: int) -> str:
    """Ids mostly differ at their ends."""
    return name if len(name) <= letters else "…" + name[1 - letters :]


def _draw_member(ax: Axes, graphs: Graphs, row: int, reach: Reach, whole: bool) -> str:
    """Returns what the title must add."""
    position = int(graphs.graph_index[row])
    graph, row = graphs[position], row - graphs.offsets[position]
    (parent, _, child), marks = graph.edges, np.zeros(graph.n_vertices, int)
    marks[seen_rows(graph, row, reach)], marks[row] = 1, 2
    is_shown = _surroundings(graph, marks > 0) | whole
    shown = part_of(graph, np.flatnonzero(is_shown), np.flatnonzero(is_shown[parent] & is_shown[child]))
    draw_graph(ax, shown, marks[is_shown], is_panel=True)
    return f", {shown.n_vertices:,} of {graph.n_vertices:,} drawn" if shown.n_vertices < graph.n_vertices else ""


def _surroundings(graph: Graphs, is_shown: np.ndarray) -> np.ndarray:
    """(V,) these vertices, and ring after ring of their neighbours while there is room."""
    parent, _, child = graph.edges
    while graph.n_vertices > _MOST_VERTICES:
        wider = is_shown.copy()
        wider[parent[is_shown[child]]] = wider[child[is_shown[parent]]] = True
        if not is_shown.sum() < wider.sum() <= _MOST_VERTICES:
            return is_shown
        is_shown = wider
    return np.ones_like(is_shown)


def _write_sentence(ax: Axes, graphs: Graphs, words: np.ndarray, row: int, reach: Reach) -> None:
    colours, runs = dict(zip(("other", "seen", "own"), MARKS, strict=True)), []
    for role, run in groupby(words_around(graphs, words, row, reach), lambda pair: pair[1]):
        box = {"facecolor": colours[role] or "none", "edgecolor": "none", "pad": 1.5}
        text = printable(" ".join(word for word, _ in run))
        runs.append(TextArea(text, textprops={"bbox": box, "parse_math": False, "fontsize": "small"}))
    line = HPacker(children=list(runs), align="baseline", pad=0, sep=3)
    ax.add_artist(AnchoredOffsetbox("center left", child=line, frameon=False, pad=0, borderpad=0))
    ax.set_axis_off()
