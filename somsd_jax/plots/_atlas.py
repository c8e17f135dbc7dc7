"""The atlas: a dot for each graph."""

from collections import Counter
from typing import Any

import numpy as np
from jaxtyping import Bool
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from .._base.conversion import as_numbers
from .._base.errors import InputError
from .._data.classes import class_numbers, sorted_classes
from ._colour_bars import add_colour_bar
from ._style import COLOURS, FAINT, add_legend, as_text, series_style

_MOST_KEYS = 35
_NO_VALUE = "#cccccc"


def atlas(ax: Axes, places: ArrayLike, values: ArrayLike | None = None, *, label: str = "") -> Axes:
    """The places of an `Atlas`, (G, 2), coloured by a value for each, such as the classes, targets or an attribute.

    Floats, and integers with more than 35 values, get a colour scale. Anything else gets a key for each value, of
    which the rarest beyond 35 share one. A graph whose value is None or NaN is pale grey.
    """
    points = as_numbers("places", places)
    if points.ndim != 2 or points.shape[1] != 2 or not len(points):
        raise InputError(f"places must have the shape (G, 2); got {points.shape}")
    ax.set(aspect="equal", xticks=[], yticks=[])
    ax.spines[:].set_color(_NO_VALUE)
    if values is None:
        _dots(ax, points, slice(None), color=COLOURS[0])
        return ax
    column = np.asarray(values)
    if column.shape != (len(points),):
        raise InputError(f"expected a value for each of the {len(points)} graphs; got the shape {column.shape}")
    if column.dtype.kind == "f" or (column.dtype.kind in "iu" and len(np.unique(column)) > _MOST_KEYS):
        is_known = np.isfinite(column)
        _dots(ax, points, ~is_known, color=_NO_VALUE)
        add_colour_bar(ax, _dots(ax, points, is_known, c=column[is_known], cmap="viridis"), as_text(label))
    else:
        _by_category(ax, points, column, label)
    return ax


def _dots(ax: Axes, points: np.ndarray, chosen: Bool[np.ndarray, " G"] | slice, **style: Any) -> PathCollection:
    (x, y), size = points[chosen].T, float(np.clip(25_000 / len(points), 1.5, 30))
    return ax.scatter(x, y, s=size, linewidths=0, rasterized=len(points) > 10_000, **style)


def _as_class(value: object) -> object:
    """A list or a dict cannot be counted, but its text can. NaN is no class."""
    if isinstance(value, list | dict):
        return str(value)
    return None if value != value else value


def _by_category(ax: Axes, points: np.ndarray, column: np.ndarray, label: str) -> None:
    values = np.fromiter(map(_as_class, column.tolist()), object, len(column))
    names = sorted_classes(values)
    numbers = class_numbers(values, names)
    ranked = [number for number, _ in Counter(numbers[numbers >= 0].tolist()).most_common()]
    groups = [(names[number], [number], series_style(i)) for i, number in enumerate(sorted(ranked[:_MOST_KEYS]))]
    if rarer := ranked[_MOST_KEYS:]:
        groups.append((f"{len(rarer):,} rarer", rarer, {"color": FAINT, "marker": "."}))
    if (numbers < 0).any():
        groups.append(("none", [-1], {"color": _NO_VALUE, "marker": "o"}))
    # The smaller groups lie on top, and the greys below all.
    chosen = [(np.isin(numbers, members), look) for _, members, look in groups]
    for is_member, look in sorted(chosen, key=lambda pair: (pair[1]["color"] in COLOURS, -pair[0].sum())):
        _dots(ax, points, is_member, alpha=0.8, **look)
    keys = [Line2D([], [], linestyle="", markersize=5, **look) for _, _, look in groups]
    add_legend(ax, keys, [name for name, _, _ in groups], label, beside=True)
