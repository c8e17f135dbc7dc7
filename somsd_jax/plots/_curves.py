"""Curves over the epochs of a run, or over the settings of a sweep."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._base.display import printable
from .._base.errors import InputError
from ._style import add_legend, label_axes, series_style


def training_curves(ax: Axes, history: Mapping[str, np.ndarray], names: Sequence[str] = ("label_error",)) -> Axes:
    """Quantities of a `Model.history` by epoch."""
    names = [names] if isinstance(names, str) else names
    _check_known("the history", ["epoch", *names], history)
    every = max(1, len(history["epoch"]) // 20)
    lines = [
        ax.plot(history["epoch"], history[name], markersize=4, markevery=every, **series_style(i))[0]
        for i, name in enumerate(names)
    ]
    label_axes(ax, "epoch", names[0] if len(names) == 1 else "value")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(names) > 1:
        add_legend(ax, lines, names)
    return ax


def sweep_curves(ax: Axes, table: pd.DataFrame, x: str, y: str, *, by: str | None = None) -> Axes:
    """The mean of the column `y` at each `x`, ± one standard deviation, with a curve for each value of `by`.

    All rows that agree in `x` and `by` are averaged, so first select the level and any other setting. Where
    `x` is text, the means are points with error bars. The spread is cut at the least and greatest value seen.
    """
    _check_known("the table", [x, y] if by is None else [x, y, by], table.columns)
    if not pd.api.types.is_numeric_dtype(table[y]) or table[[x, y]].dropna().empty:
        raise InputError(f"the table has no numbers to draw in the column {y!r}")
    is_text = not pd.api.types.is_numeric_dtype(table[x])
    names = list(table[x].dropna().unique())
    groups = [(None, table)] if by is None else list(table.groupby(by, sort=False, dropna=False))
    handles = []
    for i, (_, rows) in enumerate(groups):
        summary, style = rows.groupby(x)[y].agg(["mean", "std", "min", "max"]), series_style(i)
        mean, spread = summary["mean"], summary["std"].fillna(0)
        low, high = np.maximum(mean - spread, summary["min"]), np.minimum(mean + spread, summary["max"])
        if is_text:
            places = np.array([names.index(name) for name in summary.index]) + 0.6 * ((i + 0.5) / len(groups) - 0.5)
            bars = np.abs([mean - low, high - mean])
            handles.append(ax.errorbar(places, mean, bars, linestyle="none", capsize=2, markersize=5, **style)[0])
        else:
            handles.append(ax.plot(summary.index, mean, markersize=4, **style)[0])
            ax.fill_between(summary.index, low, high, color=style["color"], alpha=0.2, linewidth=0)
    if is_text:
        angle, side = (25, "right") if sum(len(str(name)) for name in names) > 32 else (0, "center")
        ax.set_xticks(range(len(names)), [printable(name) for name in names], parse_math=False, rotation=angle, ha=side)
        ax.set_xlim(-0.5, len(names) - 0.5)
    elif pd.api.types.is_integer_dtype(table[x]):
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    label_axes(ax, x, y)
    if by is not None:
        add_legend(ax, handles, [name for name, _ in groups], by, beside=is_text)
    return ax


def _check_known(place: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{place} has no {name!r}; it has {', '.join(map(str, known)) or 'nothing'}")
