"""Curves over the epochs of a run, or over the settings of a sweep."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._base.display import printable
from .._base.errors import InputError, check_choice
from .._sweeps.statistics import check_confidence, hidden_settings, interval
from ._style import add_curves_legend, as_symbol, as_text, label_axes, series_style, size_in_points

Band = Literal["interval", "sd"]


def training_curves(ax: Axes, history: Mapping[str, np.ndarray], names: Sequence[str] = ("label_error",)) -> Axes:
    """A curve over the epochs for each of these `names` in a `Model.history`, such as those of a `Monitor`."""
    names = [names] if isinstance(names, str) else names
    _check_known("the history", ["epoch", *names], history)
    every = max(1, len(history["epoch"]) // 20)
    lines = [
        ax.plot(history["epoch"], history[name], markersize=4, markevery=every, **series_style(i))[0]
        for i, name in enumerate(names)
    ]
    _label_with_symbols(ax, "epoch", names[0] if len(names) == 1 else "value")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(names) > 1:
        add_curves_legend(ax, lines, [as_symbol(name) for name in names])
    return ax


def sweep_curves(
    ax: Axes,
    table: pd.DataFrame,
    x: str,
    y: str,
    *,
    by: str | None = None,
    band: Band | None = "interval",
    confidence: float = 0.95,
) -> Axes:
    """The mean of the column `y` at each `x`, with a curve for each value of `by`.

    The band is the mean's `confidence` interval by Student's t, as in `summarize`, or with "sd" ± one standard
    deviation. Where `x` is text, the means are points with error bars. Rows that agree in `x` and `by` are repeats;
    a sweep's that differ in their level or another setting are refused.
    """
    keys = [x] if by is None else [x, by]
    _check_known("the table", [*keys, y], table.columns)
    if band is not None:
        check_choice("the band", band, get_args(Band))
    check_confidence(confidence)
    if not pd.api.types.is_numeric_dtype(table[y]) or table[[x, y]].dropna().empty:
        raise InputError(f"the table has no numbers to draw in the column {y!r}")
    _check_unmixed(table.dropna(subset=[x, y]), keys, y)
    is_text = not pd.api.types.is_numeric_dtype(table[x])
    names = list(table[x].dropna().unique())
    groups = [(None, table)] if by is None else list(table.groupby(by, sort=False, dropna=False))
    handles = []
    for i, (_, rows) in enumerate(groups):
        (at, mean, half), style = _means(rows, x, y, band, confidence), series_style(i)
        if is_text:
            places = np.array([names.index(name) for name in at]) + 0.6 * ((i + 0.5) / len(groups) - 0.5)
            bars = half if band else None
            handles.append(ax.errorbar(places, mean, bars, linestyle="none", capsize=2, markersize=5, **style)[0])
        else:
            handles.append(ax.plot(at, mean, markersize=4, **style)[0])
            if band:
                ax.fill_between(at, mean - half, mean + half, color=style["color"], alpha=0.2, linewidth=0)
    if is_text:
        letters = len(names) * max(len(str(name)) for name in names)  # Each name has the same room.
        angle, side = (25, "right") if letters > 36 else (0, "center")
        ax.set_xticks(range(len(names)), [printable(name) for name in names], parse_math=False, rotation=angle, ha=side)
        ax.set_xlim(-0.5, len(names) - 0.5)
    elif pd.api.types.is_integer_dtype(table[x]):
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    _label_with_symbols(ax, x, y)
    if by is not None:
        add_curves_legend(ax, handles, [as_text(name) for name, _ in groups], as_symbol(by), beside=is_text)
    return ax


def _means(
    rows: pd.DataFrame, x: str, y: str, band: Band | None, confidence: float
) -> tuple[list[Any], np.ndarray, np.ndarray]:
    """The values of `x`, the means there, and half the band's width, which is NaN for a single row."""
    found = {place: interval(own, confidence) for place, own in rows.groupby(x, observed=True)[y]}
    _, mean, sd, _, high = np.reshape(list(found.values()), (-1, 5)).T
    return list(found), mean, sd if band == "sd" else high - mean


def _check_unmixed(table: pd.DataFrame, keys: list[str], y: str) -> None:
    """A sweep's levels or settings would pass for more seeds, and narrow the band."""
    is_repeated = {"run", "seed"} <= set(table) and table.duplicated([*keys, "seed"]).any()
    if is_repeated and (hidden := hidden_settings(table, keys, [y])):
        raise InputError(f"rows that differ in {hidden} would count as separate seeds; select one, or give by=")


def _label_with_symbols(ax: Axes, x: str, y: str) -> None:
    label_axes(ax, x, y)
    width, height = size_in_points(ax)
    ax.set(xlabel=as_symbol(x, width), ylabel=as_symbol(y, 0.7 * height))  # A legend may take the rest.


def _check_known(place: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{place} has no {name!r}; it has {', '.join(map(str, known)) or 'nothing'}")
