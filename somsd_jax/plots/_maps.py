"""Pictures of the lattice with one colour for each unit."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import Colormap, LogNorm
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from .. import core, indices
from .._base.conversion import as_numbers, as_whole_numbers
from .._base.errors import InputError, check_whole
from .._data.checks import error_in
from .._data.classes import classes_of_units, numbered_classes, voters
from .._data.graphs import Graphs
from .._drawing.cells import unit_cells
from .._inputs.lattice import Lattice
from ..core._internal import as_winners
from ._colour_bars import add_colour_bar
from ._style import (
    COLOURS,
    IDLE,
    INK,
    add_legend,
    as_text,
    draw_cells,
    named_symbol,
    outlines,
    plain_text,
    size_in_points,
)

_HATCHES = "", "//////", "......", "xxxxx", "||||||"
_NOISE = 1e-6
"""What float32 leaves of a difference between equal numbers near 1."""


def unit_map(
    ax: Axes,
    lattice: Lattice,
    values: indices.Index | ArrayLike,
    *,
    label: str,
    log: bool = False,
    cmap: str | Colormap = "viridis",
) -> Axes:
    """Colour the units by any `Index`, or by (N,) numbers. Units with nothing to measure, or NaN, are grey.

    Values that differ only by rounding get one colour, and so does an `Index` that is under 1e-12 a vertex everywhere.
    A `label` that names an index, such as "C_pi_1", becomes its plain name and the papers' symbol.
    """
    noise = _NOISE**2 * values.counts.max() if isinstance(values, indices.Index) else 0
    return _colour_units(ax, lattice, values, named_symbol(label, size_in_points(ax)[1]) or label, noise, log, cmap)


def _colour_units(
    ax: Axes,
    lattice: Lattice,
    values: indices.Index | ArrayLike,
    label: str,
    noise: float,
    log: bool = False,
    cmap: str | Colormap = "viridis",
) -> Axes:
    if isinstance(values, indices.Index):
        values = np.where(values.counts > 0, values.per_unit, np.nan)
    numbers = as_numbers("the units' values", values)
    if numbers.shape != (lattice.n_units,):
        raise InputError(f"expected a value for each of the {lattice.n_units} units; got the shape {numbers.shape}")
    shown = np.ma.masked_where(~np.isfinite(numbers) | (log & (numbers <= 0)), numbers)
    cells = draw_cells(ax, lattice, array=shown, cmap=colormaps.get_cmap(cmap).with_extremes(bad=IDLE))
    if log and shown.count():
        cells.set_norm(LogNorm(shown.min(), max(shown.max(), 2 * shown.min())))
    # Below 0.02 of the map's height, the bar of a tall and narrow map would vanish.
    width, height = unit_cells(lattice).shape
    thickness, length = max(0.025, 0.02 * height / width), max(1, 0.3 * width / height)
    add_colour_bar(ax, cells, label, noise, (thickness, length))
    return ax


def hit_map(ax: Axes, lattice: Lattice, winners: ArrayLike) -> Axes:
    """The vertices that each unit wins, on a logarithmic scale. Idle units are grey."""
    return unit_map(ax, lattice, indices.usage(winners, lattice.n_units).counts, label="vertices won", log=True)


def u_matrix(ax: Axes, som: core.Som) -> Axes:
    """Each unit's distance to its neighbours; bright ridges part the clusters."""
    noise = _NOISE * float(np.abs(np.asarray(som.codebook) * np.asarray(som.weights)).max())
    return _colour_units(ax, som.lattice, indices.u_matrix(som), "distance to the neighbours", noise, cmap="cividis")


def component_plane(ax: Axes, som: core.Som, column: int, *, name: str | None = None) -> Axes:
    """One column of the codebook, counted from 0. The label's come first, and `Model.label_columns` names them."""
    check_whole("the column", column, 0, som.codebook.shape[1] - 1)
    if name is not None:
        ax.set_title(as_text(name))
    codebook = np.asarray(som.codebook)
    noise = _NOISE**2 * float(np.abs(codebook).max())
    return _colour_units(ax, som.lattice, codebook[:, column], f"column {column} of the codebook", noise)


def class_map(ax: Axes, lattice: Lattice, graphs: Graphs, winners: ArrayLike, *, roots_only: bool = False) -> Axes:
    """Each unit in the commonest class of the vertices or roots that it wins: their own, or else their graphs'."""
    units = as_winners(winners, graphs.n_vertices, lattice.n_units)
    classes, numbers = numbered_classes(graphs)
    if not classes:
        raise error_in(graphs, "a class map needs classes, and no graph has one")
    rows = voters(graphs) if roots_only else np.arange(graphs.n_vertices)
    return _colour_groups(ax, lattice, classes_of_units(units[rows], numbers[rows], lattice.n_units), classes, "class")


def region_map(ax: Axes, lattice: Lattice, clusters: ArrayLike, names: Sequence[str] | None = None) -> Axes:
    """Each unit in the colour of its cluster, (N,), as in `Clusters.units`, with their numbers and any names."""
    numbers = as_whole_numbers("clusters", clusters)
    if numbers.shape != (lattice.n_units,) or not 0 <= numbers.min() <= numbers.max() < lattice.n_units:
        raise InputError(f"expected a cluster from 0 to {lattice.n_units - 1} for each of the {lattice.n_units} units")
    if names is not None and len(names) <= numbers.max():
        raise InputError(f"expected a name for each of the {numbers.max() + 1} clusters; got {len(names)}")
    keys = [number if names is None else f"{number}: {names[number]}" for number in range(numbers.max() + 1)]
    _colour_groups(ax, lattice, numbers, keys, "region")
    for number in np.unique(numbers):
        own = unit_cells(lattice).middles[numbers == number]
        middle = own[np.linalg.norm(own - own.mean(axis=0), axis=1).argmin()]
        plain_text(ax, middle, number, fontsize="x-small", bbox={"boxstyle": "round", "fc": "white", "lw": 0})
    return ax


def _colour_groups(ax: Axes, lattice: Lattice, numbers: np.ndarray, names: Sequence[Any], title: str) -> Axes:
    """`numbers`, (N,), are places in `names`, or -1."""
    present = [number for number, _ in Counter(numbers[numbers >= 0].tolist()).most_common()]
    room = len(COLOURS) * len(_HATCHES)
    groups: list[tuple[Any, list[int], dict[str, Any]]] = [
        (names[number], [number], {"facecolor": COLOURS[i % len(COLOURS)], "hatch": _HATCHES[i // len(COLOURS)]})
        for i, number in enumerate(sorted(present[:room]))
    ]
    if present[room:]:
        rest = "rarer classes" if title == "class" else "smaller regions"
        groups.append((f"{len(present) - room} {rest}", present[room:], {"facecolor": INK}))
    draw_cells(ax, lattice, facecolors=IDLE)
    for _, members, style in groups:
        cells = outlines(lattice, np.flatnonzero(np.isin(numbers, members)))
        ax.add_collection(PolyCollection(cells, edgecolor=INK, linewidth=0, hatch_linewidth=0.4, **style))
    keys = [Patch(edgecolor=INK, linewidth=0, hatch_linewidth=0.4, **style) for _, _, style in groups]
    add_legend(ax, keys, [name for name, _, _ in groups], title, beside=True)
    return ax
