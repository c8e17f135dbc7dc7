"""A unit's immediate receptive field, by the position of the child: the indices paper's Figures 6 and 7."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .._base.display import printable
from .._base.errors import check_whole
from .._data.checks import error_in
from .._data.graphs import Graphs
from .._data.sketches import categories_text
from .._drawing.cells import unit_cells
from .._inputs.lattice import Lattice
from ..core._internal import as_winners
from ._style import COLOURS, IDLE, INK, add_legend, draw_cells, label_axes, outline_units, series_style

_MOST_CATEGORIES, _LARGEST_AREA = 20, 110


def receptive_field(
    ax: Axes, graphs: Graphs, winners: ArrayLike, unit: int, *, columns: tuple[int, int] = (0, 1)
) -> Axes:
    """The children of the unit's vertices, in two columns of the label's numbers. With one, y is the position.

    Labels with no numbers are drawn by category and position, with areas for the counts.
    """
    if graphs.categories.size and not graphs.label_width:
        return _by_category(ax, graphs, as_winners(winners, graphs.n_vertices, None), unit)
    if graphs.label_width != 1:
        for column in columns:
            check_whole("a column of the label", column, 0, graphs.label_width - 1)
    marks = {}
    for slot, children in _children_by_slot(graphs, as_winners(winners, graphs.n_vertices, None), unit):
        labels = graphs.labels[children]
        x, y = (labels[:, 0], np.full(len(labels), slot + 1)) if graphs.label_width == 1 else labels[:, columns].T
        marks[slot + 1] = ax.scatter(x, y, s=28, edgecolors=INK, linewidths=0.3, **series_style(slot))
    names = ("label", "position") if graphs.label_width == 1 else [_name(graphs, column) for column in columns]
    label_axes(ax, *names)
    add_legend(ax, list(marks.values()), list(marks), "child position", beside=True)
    return ax


def receptive_field_on_map(ax: Axes, lattice: Lattice, graphs: Graphs, winners: ArrayLike, unit: int) -> Axes:
    """The winners of the children of the unit's vertices. The unit itself is outlined."""
    units, marks = as_winners(winners, graphs.n_vertices, lattice.n_units), {}
    draw_cells(ax, lattice, facecolors=IDLE, edgecolors="white", linewidths=0.3)
    for slot, children in _children_by_slot(graphs, units, unit):
        x, y = unit_cells(lattice).middles[np.unique(units[children])].T
        marks[slot + 1] = ax.scatter(x, y, s=22, edgecolors=INK, linewidths=0.3, clip_on=False, **series_style(slot))
    outline_units(ax, lattice, [unit])
    add_legend(ax, list(marks.values()), list(marks), "child position", beside=True)
    return ax


def _name(graphs: Graphs, column: int) -> str:
    return graphs.label_names[column] if graphs.label_names else f"label column {column}"


def _by_category(ax: Axes, graphs: Graphs, winners: np.ndarray, unit: int) -> Axes:
    found = [
        (slot + 1, categories_text(categories))
        for slot, children in _children_by_slot(graphs, winners, unit)
        for categories in graphs.categories[children]
    ]
    names = [name for name, _ in Counter(name for _, name in found).most_common()]
    rows = {name: min(row, _MOST_CATEGORIES) for row, name in enumerate(names)}
    if names[_MOST_CATEGORIES + 1 :]:
        names[_MOST_CATEGORIES:] = [f"{len(names) - _MOST_CATEGORIES} rarer"]
    cells, counts = np.unique([(position, rows[name]) for position, name in found], axis=0, return_counts=True)
    ax.scatter(cells[:, 0], cells[:, 1], s=_LARGEST_AREA * counts / counts.max(), color=COLOURS[0])
    ax.set_yticks(range(len(names)), [printable(name) for name in names], parse_math=False, fontsize="small")
    ax.set(xlim=(0.5, cells[:, 0].max() + 0.5), ylim=(len(names) - 0.5, -0.5))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    label_axes(ax, "child position", "/".join(graphs.category_names) or "category")
    sizes = np.unique([counts.min(), counts.max()])
    keys = [
        Line2D([], [], ls="", marker="o", ms=np.sqrt(_LARGEST_AREA * n / sizes[-1]), color=COLOURS[0]) for n in sizes
    ]
    add_legend(ax, keys, sizes.tolist(), "children", beside=True)
    return ax


def _children_by_slot(graphs: Graphs, winners: np.ndarray, unit: int) -> Iterator[tuple[int, np.ndarray]]:
    check_whole("the unit", unit, 0)
    parent, slots, child = graphs.edges
    own = winners[parent] == unit
    if not own.any():
        raise error_in(graphs, f"unit {unit} wins no vertex that has children, so its receptive field is empty")
    for slot in np.unique(slots[own]).tolist():
        yield slot, child[own & (slots == slot)]
