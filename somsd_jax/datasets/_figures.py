"""Figures made of convex parts, and the graphs that the indices paper's scan derives from them."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

Point = tuple[float, float] | np.ndarray

_CORNERS = 12
_TOUCHING = 0.5
"""Parts less than this many pixels apart are connected."""


class Figure(NamedTuple):
    parts: list[Float[np.ndarray, "12 2"]]
    """Convex polygons, anticlockwise, in pixels with y upward."""
    class_name: str


def polygon(*corners: Point) -> Float[np.ndarray, "12 2"]:
    """A part with these corners. The last is repeated, so that all parts have one shape."""
    return np.array([*corners, *[corners[-1]] * (_CORNERS - len(corners))], float)


def box(base: Point, width: float, height: float, top_width: float | None = None) -> Float[np.ndarray, "12 2"]:
    """A rectangle or trapezium that stands on the point `base`."""
    (x, y), top = base, width if top_width is None else top_width
    return polygon((x - width / 2, y), (x + width / 2, y), (x + top / 2, y + height), (x - top / 2, y + height))


def disc(centre: Point, radius: float) -> Float[np.ndarray, "12 2"]:
    angles = np.arange(_CORNERS) * 2 * np.pi / _CORNERS
    return centre + radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)


def bar(start: Float[np.ndarray, " 2"], end: Float[np.ndarray, " 2"], thickness: float) -> Float[np.ndarray, "12 2"]:
    dx, dy = (end - start) / np.linalg.norm(end - start) * thickness / 2
    side = np.array([-dy, dx])
    return polygon(start - side, end - side, end + side, start + side)


def derive_graph(parts: Float[np.ndarray, "P 12 2"]) -> tuple[list[int], Float[np.ndarray, "V 2"], list[list[int]]]:
    """Scan the parts from bottom to top and from left to right.

    The first part found is the root, and a part's children are the connected parts that have no parent yet,
    in scan order. Returns each vertex's part, label and children.
    """
    scan = sorted(range(len(parts)), key=lambda part: min((y, x) for x, y in parts[part].tolist()))
    connected = _connected(parts)
    order, children = scan[:1], []
    for part in order:
        found = [other for other in scan if connected[part, other] and other not in order]
        children.append(list(range(len(order), len(order) + len(found))))
        order.extend(found)
    # Rounding keeps files short, and the same on machines whose sines differ in the last bit.
    return order, _centres_of_gravity(parts[order]).round(3), children


def _centres_of_gravity(parts: np.ndarray) -> np.ndarray:
    """(P, 2), by the shoelace formula."""
    following = np.roll(parts, -1, axis=1)
    cross = parts[..., :1] * following[..., 1:] - parts[..., 1:] * following[..., :1]
    return ((parts + following) * cross).sum(axis=1) / (3 * cross.sum(axis=1))


def _connected(parts: np.ndarray) -> np.ndarray:
    """(P, P). Two convex parts are apart exactly if one lies wholly outside an edge of the other."""
    edges = np.roll(parts, -1, axis=1) - parts
    normals = edges[..., ::-1] * (1, -1) / np.maximum(np.linalg.norm(edges, axis=-1, keepdims=True), 1e-9)
    corners = parts.transpose(1, 0, 2).reshape(-1, 2)
    nearest = (corners @ normals.reshape(-1, 2).T).reshape(_CORNERS, len(parts), len(parts), _CORNERS).min(axis=0)
    gaps = (nearest - (normals * parts).sum(axis=-1)).max(axis=-1)
    return np.maximum(gaps, gaps.T) < _TOUCHING
