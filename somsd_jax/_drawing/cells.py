"""The cell in which a figure or the page draws each unit."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from .._inputs.geometry import checked_positions
from .._inputs.lattice import Lattice

_ANGLES = np.arange(32) * 2 * np.pi / 32
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_SURROUNDING, _REACH = 4, 0.8
"""A cell reaches this share of the way to the fourth nearest unit, which closes the gaps of any regular grid."""
_MOST_STEPS = 3
"""The reach of a unit that stands apart, so that the room around it stays empty."""


class Cells(NamedTuple):
    """N convex polygons that do not overlap, in the unit of length of the lattice's positions.

    Attributes:
        corners: of each cell, anticlockwise.
        middles, sizes: the centre and the diameter of a disc inside each cell, in which marks are drawn.
        shape: how many usual cells would span the map, across and upwards.
        across: for each side, which starts at the corner of its number, the unit beyond it or -1. None on a grid.
    """

    corners: list[Float[np.ndarray, "sides 2"]]
    middles: Float[np.ndarray, "N 2"]
    sizes: Float[np.ndarray, " N"]
    shape: tuple[float, float]
    across: list[Int[np.ndarray, " sides"]] | None = None


def is_drawn_as_grid(lattice: Lattice) -> bool:
    """Whether unit (x, y) lies in column x and row y, whatever its distances are."""
    return type(lattice).positions is Lattice.positions


@lru_cache(maxsize=4)
def unit_cells(lattice: Lattice) -> Cells:
    if is_drawn_as_grid(lattice):
        return _tiles(lattice)
    return _voronoi_cells(checked_positions(lattice.positions, lattice.n_units).astype(np.float64))


def _tiles(lattice: Lattice) -> Cells:
    sides, turn = (6, 0) if lattice.topology == "hexagonal" else (4, 0.5)
    angles = (np.arange(sides) + turn) * 2 * np.pi / sides
    tile = np.column_stack([np.cos(angles), np.sin(angles)]) * 0.5 / np.cos(np.pi / sides)
    middles = lattice.positions
    return Cells(list(middles[:, None] + tile), middles, np.ones(lattice.n_units), (lattice.width, lattice.height))


def _voronoi_cells(points: Float[np.ndarray, "N 2"]) -> Cells:
    """What is nearer to a unit than to any other, within its reach and at most half a step outside the whole map."""
    from scipy.spatial import KDTree

    tree = KDTree(points)
    gaps, _ = tree.query(points, k=[2, 1 + _SURROUNDING])  # The first is the unit itself, and a missing one is inf.
    nearest = gaps[:, 0] if len(points) > 1 else np.ones(1)
    steps = np.maximum(nearest, np.median(nearest))
    reaches = np.clip(_REACH * gaps[:, 1], steps / 2, _MOST_STEPS * steps)
    along = points @ _DIRECTIONS.T
    rims = np.minimum(along.max(axis=0) - along + steps[:, None] / 2, reaches[:, None])

    corners, across = [], []
    for unit, rivals in enumerate(tree.query_ball_point(points, 2.1 * reaches)):
        others = np.setdiff1d(rivals, unit)
        ways = points[others] - points[unit]
        bisectors = 2 * ways / (ways**2).sum(axis=1, keepdims=True)
        polygon, sides = _intersection(np.vstack([bisectors, _DIRECTIONS / rims[unit, :, None]]))
        corners.append(points[unit] + polygon)
        across.append(np.append(others, np.full(len(_DIRECTIONS), -1))[sides])
    middles, sizes = map(np.array, zip(*map(_inner_disc, corners), strict=True))
    width, height = np.ptp(np.vstack(corners), axis=0) / np.median(sizes)
    return Cells(corners, middles, sizes, (width, height), across)


def _intersection(bounds: Float[np.ndarray, "n 2"]) -> tuple[Float[np.ndarray, "sides 2"], Int[np.ndarray, " sides"]]:
    """The corners of the polygon where x·b ≤ 1 for every bound b, and the bound of the side that each one starts.

    By duality, the bounds that count are the corners of their own convex hull, in the same order.
    """
    from scipy.spatial import ConvexHull

    sides = ConvexHull(bounds).vertices
    meeting = np.stack([bounds[np.roll(sides, 1)], bounds[sides]], axis=1)
    return np.linalg.solve(meeting, np.ones(2)), sides


def _inner_disc(corners: Float[np.ndarray, "sides 2"]) -> tuple[Float[np.ndarray, " 2"], float]:
    """The centre of gravity, and the diameter of the largest disc around it."""
    points = (corners - corners[0]) @ [1, 1j]
    sides = np.roll(points, -1) - points
    areas = (points.conj() * sides).imag
    middle = areas @ (2 * points + sides) / (3 * areas.sum())
    is_long = abs(sides) > 1e-6 * abs(sides).max()  # Rounding decides the direction of the others.
    gaps = ((points - middle).conj() * sides).imag[is_long] / abs(sides[is_long])
    return corners[0] + [middle.real, middle.imag], 2 * float(gaps.min())
