"""A unit's immediate receptive field, by the position of the child: the indices paper's Figures 6 and 7."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._errors import check_whole
from .._graphs import Graphs
from .._lattice import Lattice
from ..indices._result import as_winners
from ._style import IDLE, INK, add_legend, draw_cells, label_axes, outline_units, series_style


def receptive_field(
    ax: Axes, graphs: Graphs, winners: ArrayLike, unit: int, *, columns: tuple[int, int] = (0, 1)
) -> Axes:
    """The children of the unit's vertices, in two columns of the label. With one column, y is the position."""
    for column in columns if graphs.label_width != 1 else ():
        check_whole("a column of the label", column, 0, graphs.label_width - 1)
    marks = {}
    for slot, children in _children_by_slot(graphs, as_winners(winners, graphs.n_vertices, None), unit):
        labels = graphs.labels[children]
        x, y = (labels[:, 0], np.full(len(labels), slot + 1)) if graphs.label_width == 1 else labels[:, columns].T
        marks[slot + 1] = ax.scatter(x, y, s=28, edgecolors=INK, linewidths=0.3, **series_style(slot))
    names = ("label", "position") if graphs.label_width == 1 else [f"label column {column}" for column in columns]
    label_axes(ax, *names)
    add_legend(ax, list(marks.values()), list(marks), "child position", beside=True)
    return ax


def receptive_field_on_map(ax: Axes, lattice: Lattice, graphs: Graphs, winners: ArrayLike, unit: int) -> Axes:
    """The winners of the children of the unit's vertices. The unit itself is outlined."""
    units, marks = as_winners(winners, graphs.n_vertices, lattice.n_units), {}
    draw_cells(ax, lattice, facecolors=IDLE, edgecolors="white", linewidths=0.3)
    for slot, children in _children_by_slot(graphs, units, unit):
        x, y = lattice.positions[np.unique(units[children])].T
        marks[slot + 1] = ax.scatter(x, y, s=22, edgecolors=INK, linewidths=0.3, clip_on=False, **series_style(slot))
    outline_units(ax, lattice, [unit])
    add_legend(ax, list(marks.values()), list(marks), "child position", beside=True)
    return ax


def _children_by_slot(graphs: Graphs, winners: np.ndarray, unit: int) -> Iterator[tuple[int, np.ndarray]]:
    check_whole("the unit", unit, 0)
    parent, slots, child = graphs.edges
    own = winners[parent] == unit
    if not own.any():
        raise graphs._error(f"unit {unit} wins no vertex that has children, so its receptive field is empty")
    for slot in np.unique(slots[own]).tolist():
        yield slot, child[own & (slots == slot)]
