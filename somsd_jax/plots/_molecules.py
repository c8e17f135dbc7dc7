"""Skeletal formulas."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Int
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection

from .._data.chemistry import AROMATIC
from .._data.graphs import Graphs
from .._drawing.depiction import ELEMENT_COLOURS, atom_texts, bond_orders, vertex_texts
from ._style import FAINT, INK, MARKS, plain_text, points_per_unit, show_to_scale

_GAP, _CLEARANCE = 0.17, 0.26
"""In bonds: between the lines of a double one, and around an atom's symbol."""


def draw_molecule(
    ax: Axes,
    molecule: Graphs,
    places: Float[np.ndarray, "V 2"],
    marks: Int[np.ndarray, " V"],
    with_ids: bool,
    fills: Sequence[str] = (),
) -> Axes:
    """A carbon is a corner, and an aromatic bond has a dashed second line."""
    show_to_scale(ax, places)
    bond, texts = points_per_unit(ax)[0], atom_texts(molecule)
    _mark(ax, molecule, places, marks, bond)
    if fills:
        _draw_discs(ax, places, fills, 0.9)
    solid, dashed = _bond_lines(molecule, places, np.array([len(text) for text in texts]))
    for lines, style in (solid, "solid"), (dashed, (0, (2, 1.5))):
        ax.add_collection(LineCollection(lines, colors=INK, lw=min(bond / 16, 1.3), linestyle=style), autolim=False)
    for place, text, atom in zip(places, texts, vertex_texts(molecule), strict=True):
        if text:
            plain_text(ax, place, text, fontsize=min(0.45 * bond, 13), color=element_colour(atom))
    if with_ids:
        for place, name in zip(places + 0.4 * _free_ways(molecule, places), molecule.vertex_ids, strict=True):
            plain_text(ax, place, name, fontsize=min(0.25 * bond, 7), color=FAINT)
    return ax


def element_colour(text: str) -> str:
    return ELEMENT_COLOURS.get(text.rstrip("+-0123456789"), INK)


def _mark(ax: Axes, molecule: Graphs, places: np.ndarray, marks: np.ndarray, bond: float) -> None:
    (one, _, other), rows = molecule.edges, np.flatnonzero(marks)[np.argsort(marks[marks > 0])]
    lines = np.stack([places[one], places[other]], axis=1)[(marks[one] > 0) & (marks[other] > 0)]
    ax.add_collection(LineCollection(list(lines), colors=MARKS[1], lw=0.4 * bond, zorder=0), autolim=False)
    _draw_discs(ax, places[rows], [MARKS[mark] for mark in marks[rows]], 0.7)


def _draw_discs(ax: Axes, places: np.ndarray, colours: Sequence[str], size: float) -> None:
    discs = EllipseCollection(size, size, 0, units="xy", offsets=places, offset_transform=ax.transData)
    discs.set(facecolor=colours, zorder=0.5)
    ax.add_collection(discs, autolim=False)


def _bond_lines(molecule: Graphs, places: np.ndarray, letters: np.ndarray) -> tuple[list, list]:
    """The solid lines and the dashed ones, each (2, 2)."""
    (ones, _, others), orders = molecule.edges, bond_orders(molecule)
    solid, dashed = list[np.ndarray](), list[np.ndarray]()
    for one, other, order in zip(ones[ones < others], others[ones < others], orders[ones < others], strict=True):
        along = (places[other] - places[one]) / max(float(np.linalg.norm(places[other] - places[one])), 1e-9)
        inwards, across = np.array([along, -along]), _GAP * np.array([-along[1], along[0]])
        own = letters[[one, other], None]
        cleared = np.where(own, _CLEARANCE + 0.1 * abs(along[0]) * (own - 1), 0)
        line = places[[one, other]] + cleared * inwards
        if order == 3:
            solid += [line - across, line, line + across]
        elif order == 2 and molecule.out_degrees[[one, other]].min() == 1:
            solid += [line - across / 2, line + across / 2]
        else:
            solid.append(line)
            if order != 1:
                # The second line lies on the side of the next bonds, which is inside a ring.
                is_next = np.isin(ones, [one, other]) & ((orders == AROMATIC) | (order == 2))
                side = 1 if np.sum((places[others[is_next]] - places[one]) @ across) >= 0 else -1
                inner = places[[one, other]] + np.maximum(cleared, 0.13) * inwards + side * across
                (solid if order == 2 else dashed).append(inner)
    return solid, dashed


def _free_ways(molecule: Graphs, places: np.ndarray) -> np.ndarray:
    """(V, 2) for each atom, the direction that is furthest from its bonds."""
    (one, _, other), angles = molecule.edges, np.arange(24) * np.pi / 12
    ways = np.column_stack([np.sin(angles), np.cos(angles)])
    nearness = np.full((len(places), len(angles)), -np.inf)
    np.maximum.at(nearness, one, (places[other] - places[one]) @ ways.T)
    return ways[nearness.argmin(axis=1)]
