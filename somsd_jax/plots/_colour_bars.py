"""Colour bars, and one scale for several panels."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import AutoLocator, LogLocator, NullLocator, ScalarFormatter

from .._base.conversion import as_numbers
from .._base.errors import InputError

_ROUNDING = 1e-6
"""About ten steps of a float32."""


def add_colour_bar(
    ax: Axes, colours: Any, label: str, noise: float = 0, shape: tuple[float, float] = (0.025, 1)
) -> None:
    """Beside the axes, this thick and this long. Values that differ only by rounding, or by `noise`, get one colour."""
    thickness, length = shape
    bar = ax.figure.colorbar(colours, cax=ax.inset_axes((1 + thickness, (1 - length) / 2, thickness, length)))
    bar.set_label(label)
    _scale_to(colours, np.ma.compressed(colours.get_array()), noise)


def share_colours(axes: Axes | Iterable[Any], limits: tuple[float, float] | None = None) -> None:
    """Give panels that are already drawn one colour scale, so that a colour means the same number in all.

    Args:
        axes: those of `subplots`, or any of them. Panels with no colour bar are passed over.
        limits: the lowest and the highest value; by default those of all the panels together.
    """
    panels = np.ravel(np.array([axes] if isinstance(axes, Axes) else list(axes), object))
    scales = [colours for ax in panels for colours in ax.collections if colours.colorbar]
    if not scales:
        raise InputError("no panel has a colour bar; draw them first")
    filled = [colours for colours in scales if np.ma.count(colours.get_array())]
    are_logarithmic = {isinstance(colours.norm, LogNorm) for colours in filled}
    if len(are_logarithmic) > 1:
        raise InputError("logarithmic and linear panels cannot share their colours")
    if limits is None:
        values = np.concatenate([np.ma.compressed(colours.get_array()) for colours in scales])
    else:
        values, least = as_numbers("limits", limits), 0 if any(are_logarithmic) else -np.inf
        if values.shape != (2,) or not least < values[0] < values[1] < np.inf:
            raise InputError(f"limits must be a lower and a higher number, over 0 on a logarithmic scale; got {limits}")
    for colours in filled:
        _scale_to(colours, values)


def _scale_to(colours: Any, values: np.ndarray, noise: float = 0) -> None:
    if not len(values):
        return
    low, high, axis = values.min(), values.max(), colours.colorbar.ax.yaxis
    if isinstance(colours.norm, LogNorm):
        colours.set_clim(low, max(high, 2 * low))
        ticks = LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,))
        axis.set(major_locator=ticks, minor_locator=NullLocator(), major_formatter="{x:g}")
    elif high - low <= max(noise, _ROUNDING * np.abs(values).max()):
        value = float(f"{values[0]:.5g}") if np.abs(values).max() > noise else 0
        colours.set_clim(value - (abs(value) or 1), value + (abs(value) or 1))
        colours.colorbar.set_ticks([value], labels=[f"all {value:g}"])
    else:
        colours.set_clim(low, high)
        colours.colorbar.locator, colours.colorbar.formatter = AutoLocator(), ScalarFormatter()
