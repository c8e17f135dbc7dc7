"""Colours, legends and the lattice's cells."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from .._base.display import printable
from .._drawing.cells import is_drawn_as_grid, unit_cells
from .._drawing.symbols import plain_name, symbol_of
from .._inputs.lattice import Lattice, period_of, squared_column_step

COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"
"""Okabe and Ito's palette, without its black."""
MARKERS = "o", "s", "^", "D", "v", "P", "X", "*"
"""One more than the colours, so that 56 series all differ."""
IDLE, FAINT, INK = "#ececec", "#666666", "#222222"
MARKS = "", "#ffe9a8", "#ffb340"
"""Of a vertex: none, seen by a unit, and the unit's own."""
_LETTER, _LETTERS_OF_A_FORMULA = 0.55, 5
"""Rough widths: of a letter as a share of the type's size, and of a symbol in letters."""
_SMALL_AXES = 200
"""Their width, in points."""
_BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
_COMPACT: dict[str, Any] = {"frameon": False, "fontsize": "x-small", "title_fontsize": "x-small", "borderpad": 0}
_COMPACT |= {"handlelength": 1.4, "handletextpad": 0.4, "columnspacing": 1, "labelspacing": 0.3}


def subplots(rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (5.5, 4)) -> tuple[Figure, Any]:
    """A figure and its axes, as from pyplot but with no window. `size` is one panel's, in inches."""
    figure = Figure(figsize=(columns * size[0], rows * size[1]), layout="constrained")
    return figure, figure.subplots(rows, columns)


def series_style(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def as_text(name: object) -> str:
    """Escaped, not marked as plain, so that the user can still put a formula in its place."""
    return printable(name).replace("$", r"\$")


def as_symbol(name: object, room: float = np.inf) -> str:
    """The papers' symbol for an index or a weight. Any other name stays text."""
    return named_symbol(name, room) or as_text(name)


def named_symbol(name: object, room: float = np.inf) -> str | None:
    """An index's plain name and its symbol, on two lines if one would be longer than `room`, in points."""
    words, symbol = plain_name(name), symbol_of(name)
    if words is None or symbol is None:
        return words or symbol
    symbol = symbol.removeprefix("test ")  # The words have that.
    letters = len(words) + len(re.sub(r"\$.*\$", "", symbol)) + _LETTERS_OF_A_FORMULA
    return words + (" " if _LETTER * rcParams["font.size"] * letters <= room else "\n") + symbol


def label_axes(ax: Axes, x: str, y: str) -> None:
    ax.set(xlabel=as_text(x), ylabel=as_text(y))
    ax.spines[["top", "right"]].set_visible(False)


def add_legend(
    ax: Axes, handles: Sequence[Artist], names: Sequence[Any], title: str | None = None, beside: bool = False
) -> Legend:
    texts = [as_text(name) for name in names]
    return ax.legend(handles, texts, title=as_text(title) if title else None, **_usual_legend(len(names), beside))


def _usual_legend(count: int, beside: bool) -> dict[str, Any]:
    place: dict[str, Any] = _BESIDE if beside else {}
    return place | {"ncols": -(-count // 18), "frameon": False, "fontsize": "small", "title_fontsize": "small"}


def add_curves_legend(
    ax: Axes, handles: Sequence[Artist], names: Sequence[str], title: str | None = None, beside: bool = False
) -> None:
    """`names` and `title` may be formulas.

    Small axes have no free corner, so there it goes beside or below them, whichever leaves them more room.
    """
    if size_in_points(ax)[0] >= _SMALL_AXES:
        ax.legend(handles, names, title=title, **_usual_legend(len(names), beside))
        return

    def share(legend: Legend) -> np.ndarray:
        return np.divide(legend.get_window_extent().size, ax.bbox.size)

    def placed(**place: Any) -> Legend:
        return ax.legend(handles, names, title=title, **_COMPACT, **place)

    share_at_side = share(placed(**_BESIDE))[0]
    depth = (ax.bbox.y0 - (ax.xaxis.get_tightbbox() or ax.bbox).y0) / ax.figure.dpi
    under_the_axis = ax.transAxes + ScaledTranslation(0, -depth, ax.figure.dpi_scale_trans)
    below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": under_the_axis}
    for columns in range(min(len(names), 6), 0, -1):
        across, down = share(placed(**below, ncols=columns))
        if across <= 1:
            break
    if share_at_side < down:
        placed(**_BESIDE)


def size_in_points(ax: Axes) -> Float[np.ndarray, " 2"]:
    locator: Any = ax.get_axes_locator()  # An inset has no place of its own until it is drawn.
    box = ax.get_position(original=True) if locator is None else locator(ax, None)
    return np.multiply(box.size, ax.figure.bbox.size) * 72 / ax.figure.dpi


def plain_text(ax: Axes, place: Float[np.ndarray, " 2"] | tuple[float, float], text: object, **style: Any) -> None:
    ax.text(place[0], place[1], printable(text), parse_math=False, **{"ha": "center", "va": "center", **style})


def show_to_scale(ax: Axes, places: Float[np.ndarray, "n 2"]) -> None:
    """Limits around these places, with one scale for both axes. A small graph is not blown up."""
    middle = (places.max(axis=0) + places.min(axis=0)) / 2
    half = np.maximum(np.ptp(places, axis=0) / 2 + 0.7, 2.5)
    xlim, ylim = np.column_stack([middle - half, middle + half])
    ax.set(aspect="equal", xlim=xlim, ylim=ylim)


def points_per_unit(ax: Axes) -> Float[np.ndarray, " 2"]:
    """Along x and y, as the axes are now. Type is sized in points, and must fit what is drawn in units."""
    scales = size_in_points(ax) / np.ptp([ax.get_xlim(), ax.get_ylim()], axis=1)
    return np.full(2, scales.min()) if ax.get_aspect() == 1 else scales


def outlines(lattice: Lattice, units: Iterable[int]) -> list[Float[np.ndarray, "sides 2"]]:
    corners = unit_cells(lattice).corners
    return [corners[unit] for unit in units]


def shortest_way(lattice: Lattice, a: int, b: int) -> list[Float[np.ndarray, "2 2"]]:
    """Lines from one unit to another. One that crosses a torus's seam is repeated on the other side."""
    start, end = ends = unit_cells(lattice).middles[[a, b]]
    if not (lattice.periodic and is_drawn_as_grid(lattice)):
        return [ends]
    period = period_of(lattice)
    wraps = period * np.trunc(1.999 * (end - start) / period)
    shifts = itertools.product(*({0, wrap} for wrap in wraps))
    return [np.stack([start + shift, end - wraps + shift]) for shift in shifts]


def draw_cells(ax: Axes, lattice: Lattice, **style: Any) -> PolyCollection:
    """All the cells, on axes that are marked in the units' (x, y), or else in the lattice's own positions."""
    style = {"edgecolors": "face", "linewidths": 0.1, **style}
    cells = PolyCollection(unit_cells(lattice).corners, **style)
    ax.add_collection(cells)
    ax.set(aspect="equal", xmargin=0, ymargin=0)
    ax.autoscale_view()
    ax.spines[:].set_visible(False)
    if is_drawn_as_grid(lattice):
        _number_units(ax.xaxis, "x", lattice.width, np.sqrt(squared_column_step(lattice)))
        _number_units(ax.yaxis, "y", lattice.height, 1)
    return cells


def _number_units(axis: Axis, name: str, count: int, step: float) -> None:
    round_numbers = MaxNLocator(6, integer=True).tick_values(0, max(count - 1, 1))
    ticks = [int(tick) for tick in round_numbers if 0 <= tick < count]
    axis.set_ticks(np.multiply(ticks, step), [str(tick) for tick in ticks])
    axis.set_label_text(name)


def outline_units(ax: Axes, lattice: Lattice, units: Iterable[int]) -> PolyCollection:
    marks = PolyCollection(outlines(lattice, units), facecolors="none", edgecolors=COLOURS[5], linewidths=2, zorder=3)
    ax.add_collection(marks, autolim=False)
    return marks
