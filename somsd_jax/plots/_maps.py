"""Pictures of the lattice, one cell for each unit."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from .._lattice import Lattice
from ..indices import usage

_IDLE = "#e8e8e8"


def hit_map(ax: Axes, lattice: Lattice, winners: ArrayLike) -> Axes:
    """Colour each unit by the vertices that it wins, on a logarithmic scale. Idle units are grey."""
    hits = usage(winners, lattice.n_units).counts
    cells = _draw_cells(ax, lattice)
    cells.set_array(np.ma.masked_equal(hits, 0))
    cells.set_cmap(colormaps["viridis"].with_extremes(bad=_IDLE))
    cells.set_norm(LogNorm(1, max(hits.max(), 2)))
    bar = ax.figure.colorbar(cells, cax=ax.inset_axes((1.02, 0, 0.025, 1)), label="vertices won (grey: none)")
    bar.ax.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_locator=NullLocator(), major_formatter="{x:g}")
    return ax


def _draw_cells(ax: Axes, lattice: Lattice) -> PolyCollection:
    """Cells centred on the units' positions, with axes in the units' (x, y)."""
    if lattice.topology == "hexagonal":
        angles, radius, column_step = np.arange(6) * np.pi / 3, 1 / np.sqrt(3), np.sqrt(3) / 2
    else:
        angles, radius, column_step = (np.arange(4) + 0.5) * np.pi / 2, 1 / np.sqrt(2), 1
    outline = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    cells = PolyCollection(list(lattice.positions[:, None] + outline), edgecolors="face", linewidths=0.1)
    ax.add_collection(cells)
    ax.set(aspect="equal", xlabel="x", ylabel="y", xmargin=0, ymargin=0)
    ax.autoscale_view()
    for axis, side, step in (ax.xaxis, lattice.width, column_step), (ax.yaxis, lattice.height, 1):
        ticks = np.unique(np.round(MaxNLocator(integer=True).tick_values(0, side - 1)))
        axis.set_ticks(ticks[(ticks >= 0) & (ticks < side)] * step)
        axis.set_major_formatter(FuncFormatter(lambda place, _, step=step: str(round(place / step))))
    ax.spines[:].set_visible(False)
    return cells
