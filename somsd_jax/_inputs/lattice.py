"""The geometry of a map."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import lru_cache
from itertools import chain
from typing import Any, Literal, get_args

import jax
import numpy as np
from jaxtyping import Bool, Float, Int
from numpy.typing import ArrayLike

from .._base.errors import InputError, check_choice, check_type, check_whole
from .._base.tracing import AnyArray, is_traced, namespace
from .geometry import checked_distances, checked_positions, lay_out, spacing_in_plane, unobstructed_pairs

Topology = Literal["hexagonal", "rectangular"]

MAX_SIDE = 1000
MOST_UNITS = 5400
"""Of a default grid."""
TRACE = 1e-5
"""If all inputs choose one unit, a batch update would make all units equal for ever. So the others keep this share."""
LEAST_WEIGHT = 1e-20
"""Below this a unit has no weight. Left to underflow, the limit would depend on the device and the precision."""
_PAIRS_AT_ONCE = 1 << 22
_MOST_NEIGHBOURS = 32
_ROUNDING = 1e-6
"""Squared distances that differ by less than this share are equal."""


@jax.tree_util.register_static
@dataclass(frozen=True)
class Lattice:
    """W columns and H rows of units; unit (x, y) has the index y * W + x. Static under `jit`.

    A hexagonal unit lies at (x·√3/2, y − ½·[x odd]), as in the authors' C program; a rectangular one at (x, y).
    With `periodic`, opposite edges are joined into a torus. For a geometry of your own use `from_distances`, or
    override `squared_distance`, `coordinates` or both, in code that JAX can trace, and `positions` to be drawn off the
    grid. What a subclass holds must not change once it is used. Two lattices are equal only if all that they hold is.
    """

    width: int
    height: int
    topology: Topology = "hexagonal"
    periodic: bool = field(default=False, kw_only=True)

    def __init_subclass__(cls) -> None:
        jax.tree_util.register_static(cls)
        # A dataclass would otherwise get its own, which fail on an array or leave it out.
        for method in "__eq__", "__hash__":
            setattr(cls, method, getattr(Lattice, method))

    def __eq__(self, other: object) -> bool:
        """Equal lattices share their compilations."""
        if type(other) is not type(self):
            return False
        if self is other:
            return True
        (ours, form), (theirs, other_form) = (jax.tree.flatten(own.__getstate__()) for own in (self, other))
        return form == other_form and all(map(_is_same_value, ours, theirs))  # type: ignore[operator]

    def __hash__(self) -> int:
        return hash((self.width, self.height, self.topology, self.periodic))

    def __post_init__(self) -> None:
        for side in ("width", "height"):
            check_whole(f"the grid's {side}", getattr(self, side), 1, MAX_SIDE)
            object.__setattr__(self, side, int(getattr(self, side)))
        check_choice("the lattice", self.topology, get_args(Topology))
        check_type("periodic", self.periodic, bool, "True or False")
        if self.periodic and self.topology == "hexagonal" and self.width % 2:
            raise InputError(f"a hexagonal torus needs an even width, as its columns alternate; got {self.width}")

    @staticmethod
    def from_distances(distances: ArrayLike, positions: ArrayLike | None = None) -> "Lattice":
        """Any N units. A model file holds both arrays, so the commands open it. Unit i is named (i, 0).

        Args:
            distances: (N, N) between the units, not squared. A radius is in the same unit of length.
            positions: (N, 2) where they are drawn, which is also what a parent reads of its child. By default
                they are laid out so that their distances in the plane follow the given ones.
        """
        matrix = checked_distances(distances)
        points = lay_out(matrix) if positions is None else checked_positions(positions, len(matrix))
        return MatrixLattice(len(matrix), 1, "rectangular", distances=matrix, points=points)

    @property
    def n_units(self) -> int:
        """The papers' N."""
        return self.width * self.height

    @property
    def positions(self) -> np.ndarray:
        """(N, 2) where the units lie in the plane. On the built-in lattices, neighbours are 1 apart."""
        column, row = column_and_height(self, np.arange(self.n_units))
        return np.stack([column * math.sqrt(squared_column_step(self)), row], axis=-1)

    def coordinates(self, units: Any) -> Any:
        """(..., 2) the integer (x, y) of unit indices. A parent reads them, unless the lattice is from distances."""
        xp = namespace(units)
        y, x = xp.divmod(xp.asarray(units), self.width)
        return xp.stack([x, y], axis=-1)

    def squared_distance(self, a: Any, b: Any) -> Any:
        """The squared distance between unit indices, broadcast. It is exact, even in float32."""
        return squared_gap(self, column_and_height(self, a), column_and_height(self, b))


@dataclass(frozen=True, kw_only=True)
class MatrixLattice(Lattice):
    """The result of `Lattice.from_distances`."""

    distances: Float[np.ndarray, "N N"]
    points: Float[np.ndarray, "N 2"]

    def __post_init__(self) -> None:
        """`from_distances` has checked the arrays, and they may have more units than a grid's side."""

    def __repr__(self) -> str:
        return f"Lattice.from_distances({self.n_units} units)"

    @property
    def positions(self) -> np.ndarray:
        return self.points

    def squared_distance(self, a: Any, b: Any) -> Any:
        return namespace(a, b).asarray(self.distances)[a, b] ** 2


def _is_same_value(one: Any, other: Any) -> bool:
    if one is other:
        return True
    is_plain = all(isinstance(value, np.ndarray | np.generic | jax.Array | int | float | str) for value in (one, other))
    return is_plain and not is_traced(one, other) and np.array_equal(one, other)


def describe_lattice(lattice: Lattice) -> str:
    """The name of its class and, if it holds more than its sizes, a digest of its geometry."""
    name = f"{lattice.n_units} units" if isinstance(lattice, MatrixLattice) else type(lattice).__name__
    if vars(lattice).keys() <= {own.name for own in fields(Lattice)}:
        return name
    digest = hashlib.sha256(places_of(lattice).tobytes())
    for squares in own_distances(lattice):
        digest.update(squares.astype("<f4").tobytes())
    return f"{name} {digest.hexdigest()[:8]}"


def own_distances(lattice: Lattice) -> Iterator[np.ndarray]:
    """Blocks (n, N) of the matrix of squared distances, if a subclass defines them."""
    if not has_own_distance(lattice):
        return
    for units in _candidates(lattice, math.inf):
        with jax.ensure_compile_time_eval():
            squares = lattice.squared_distance(*np.broadcast_arrays(units, np.arange(lattice.n_units)[None]))
        yield np.asarray(squares, np.float64)


def squared_column_step(lattice: Lattice) -> float:
    return 0.75 if lattice.topology == "hexagonal" else 1.0


def period_of(lattice: Lattice) -> np.ndarray:
    """(2,) the lengths in the plane after which a torus repeats."""
    return np.array([lattice.width * math.sqrt(squared_column_step(lattice)), lattice.height])


def column_and_height(lattice: Lattice, units: Any) -> tuple[Any, Any]:
    """The position in the plane, without its irrational factor."""
    x, y = units % lattice.width, units // lattice.width
    return 1.0 * x, y - (0.5 if lattice.topology == "hexagonal" else 0.0) * (x % 2)


def squared_gap(lattice: Lattice, a: tuple[Any, Any], b: tuple[Any, Any]) -> Any:
    """Between two results of `column_and_height`."""
    across, down = a[0] - b[0], a[1] - b[1]
    if lattice.periodic:
        xp = namespace(across, down)
        across, down = (xp.minimum(abs(d), n - abs(d)) for d, n in ((across, lattice.width), (down, lattice.height)))
    return squared_column_step(lattice) * across**2 + down**2


def has_own_distance(lattice: Lattice) -> bool:
    return type(lattice).squared_distance is not Lattice.squared_distance


def is_flat(lattice: Lattice) -> bool:
    """Whether it is the papers' lattice."""
    return type(lattice) is Lattice and not lattice.periodic


@lru_cache(maxsize=16)
def places_of(lattice: Lattice) -> np.ndarray:
    """(N, m) what a parent reads of a child that each unit wins: its coordinates.

    A mean of coordinates across a torus's seam would land mid-map, so there each becomes a point on a circle,
    on which neighbours are still about 1 apart.
    """
    if isinstance(lattice, MatrixLattice):
        # As on a grid: from 0, clear of an empty slot's −1, and with neighbours about 1 apart.
        return ((lattice.points - lattice.points.min(axis=0)) / spacing_in_plane(lattice.points)).astype(np.float32)
    with jax.ensure_compile_time_eval():
        places = np.asarray(lattice.coordinates(np.arange(lattice.n_units)), np.float64)
    if places.ndim != 2 or len(places) != lattice.n_units or not np.isfinite(places).all():
        raise InputError(f"a lattice's coordinates must be finite, of the shape (units, m); got {places.shape}")
    if lattice.periodic and type(lattice).coordinates is Lattice.coordinates:
        radii = np.array([lattice.width, lattice.height]) / (2 * np.pi)
        circles = np.stack([np.cos(places / radii), np.sin(places / radii)], axis=-1)
        places = (radii[:, None] * (1 + circles)).reshape(-1, 4)
    return places.astype(np.float32)


def pairs_within(lattice: Lattice, reach: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ordered pairs of units at most this far apart, each unit with itself too; and their squared distances."""
    units, found = np.arange(lattice.n_units), []
    for others in _candidates(lattice, reach):
        own, others = np.broadcast_arrays(units[None], others)
        with jax.ensure_compile_time_eval():
            squares = np.asarray(lattice.squared_distance(own, np.maximum(others, 0)), np.float64)
        near = (others >= 0) & (squares <= reach**2 * (1 + _ROUNDING))
        found.append((own[near], others[near], squares[near]))
    first, second, squares = map(np.concatenate, zip(*found, strict=True))
    return first, second, squares


@lru_cache(maxsize=16)
def adjacent_pairs(lattice: Lattice) -> tuple[np.ndarray, np.ndarray]:
    """Each unit with each of its neighbours, which link all units. On the built-in lattices they are 1 away."""
    if has_own_distance(lattice):
        return _bridged(lattice, *unobstructed_pairs(*_nearest_units(lattice), lattice.squared_distance))
    first, second, _ = pairs_within(lattice, 1)
    return first[first != second].astype(np.int32), second[first != second].astype(np.int32)


def are_apart(lattice: Lattice, a: Int[AnyArray, " n"], b: Int[AnyArray, " n"]) -> Bool[AnyArray, " n"]:
    """Whether two units are neither one nor neighbours."""
    xp = namespace(a, b)
    if not has_own_distance(lattice):
        return xp.asarray(lattice.squared_distance(a, b)) > 1 + _ROUNDING
    are_near = np.eye(lattice.n_units, dtype=bool)
    are_near[adjacent_pairs(lattice)] = True
    return ~xp.asarray(are_near)[a, b]


@lru_cache(maxsize=16)
def spacing_of(lattice: Lattice) -> float:
    """The usual distance from a unit to the nearest other. Default radii and spreads are counted in these steps."""
    if not has_own_distance(lattice) or lattice.n_units == 1:
        return 1.0
    nearest = np.sqrt(_nearest_units(lattice)[1][:, 0])
    nearest = nearest[(nearest > 0) & np.isfinite(nearest)]
    return float(np.median(nearest)) if len(nearest) else 1.0


@lru_cache(maxsize=16)
def unit_blocks(lattice: Lattice, side: int) -> Int[np.ndarray, " N"]:
    """Parts the map into blocks that are about `side` steps wide, and names each unit's by one of its units."""
    if not has_own_distance(lattice):
        y, x = np.divmod(np.arange(lattice.n_units), lattice.width)
        return y // side * side * lattice.width + x // side * side
    # A unit that is this far from all the centres so far becomes one, and each unit joins the nearest.
    least = (side * spacing_of(lattice)) ** 2
    centres, squares = np.zeros(lattice.n_units, np.int64), np.full(lattice.n_units, np.inf)
    for unit, row in enumerate(chain.from_iterable(own_distances(lattice))):
        if squares[unit] >= least * (1 - _ROUNDING):
            is_nearer = row < squares * (1 - _ROUNDING)
            centres[is_nearer], squares[is_nearer] = unit, row[is_nearer]
    return centres


def first_radius(lattice: Lattice) -> float:
    """σ₀: a third of the longer side, and at least one step."""
    if isinstance(lattice, MatrixLattice):
        side = 1 + float(lattice.distances.max()) / spacing_of(lattice)
    else:
        side = max(lattice.width, lattice.height)
    return max(side, 3) / 3 * spacing_of(lattice)


@lru_cache(maxsize=4)
def _nearest_units(lattice: Lattice) -> tuple[Int[np.ndarray, "N k"], Float[np.ndarray, "N k"]]:
    """For each unit some others, the nearest first, and the squared distances to them."""
    units, squares, done = [], [], 0
    for block in own_distances(lattice):
        is_itself = np.arange(lattice.n_units) == done + np.arange(len(block))[:, None]
        nearest = np.argsort(np.where(is_itself, -1, block), axis=1, kind="stable")[:, 1 : _MOST_NEIGHBOURS + 1]
        units.append(nearest)
        squares.append(np.take_along_axis(block, nearest, axis=1))
        done += len(block)
    return np.vstack(units), np.vstack(squares)


def _bridged(
    lattice: Lattice, first: Int[np.ndarray, " n"], second: Int[np.ndarray, " n"]
) -> tuple[Int[np.ndarray, " m"], Int[np.ndarray, " m"]]:
    """These pairs, and the shortest links between the groups that they leave apart, as in Borůvka's spanning tree."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    count, groups = connected_components(csr_array((np.ones(len(first)), (first, second)), (lattice.n_units,) * 2))
    if count == 1:
        return first, second
    strangers, squares = np.empty(lattice.n_units, np.int32), np.empty(lattice.n_units)
    for unit, row in enumerate(chain.from_iterable(own_distances(lattice))):
        others = np.flatnonzero(groups != groups[unit])
        strangers[unit] = others[row[others].argmin()]
        squares[unit] = row[strangers[unit]]
    by_distance = np.argsort(squares, kind="stable")
    ends = by_distance[np.unique(groups[by_distance], return_index=True)[1]]
    pairs = np.column_stack([np.r_[first, ends, strangers[ends]], np.r_[second, strangers[ends], ends]])
    return _bridged(lattice, *np.unique(pairs.astype(np.int32), axis=0).T)


def _candidates(lattice: Lattice, reach: float) -> Iterator[np.ndarray]:
    """Blocks (n, N) or (n, 1) of units that may be within reach of each unit, or -1."""
    if has_own_distance(lattice):
        yield from np.array_split(np.arange(lattice.n_units)[:, None], -(-(lattice.n_units**2) // _PAIRS_AT_ONCE))
        return

    def steps(most: float, side: int) -> np.ndarray:
        near = np.arange(-int(min(most, side)), int(min(most, side)) + 1)
        return np.unique(near % side) if lattice.periodic else near

    y, x = np.divmod(np.arange(lattice.n_units), lattice.width)
    rows = y + steps(reach + 0.51, lattice.height)[:, None]
    for step in steps(reach / math.sqrt(squared_column_step(lattice)) + 0.01, lattice.width):
        is_on_map = (x + step >= 0) & (x + step < lattice.width) & (rows >= 0) & (rows < lattice.height)
        others = rows % lattice.height * lattice.width + (x + step) % lattice.width
        yield np.where(is_on_map | lattice.periodic, others, -1)


def as_lattice(grid: tuple[int, int] | Lattice) -> Lattice:
    if isinstance(grid, Lattice):
        return grid
    if np.shape(grid) != (2,):
        raise InputError(f"the grid must be (width, height) or a Lattice; got {grid!r}")
    return Lattice(*grid)


def default_grid(n_vertices: int, most: int = MOST_UNITS) -> tuple[int, int]:
    """About 10·√V units, but no more than V or `most`, with sides near 3:2."""
    units = min(10 * math.sqrt(n_vertices), n_vertices, most)
    height = max(1, round(math.sqrt(units / 1.5)))
    return max(1, int(units / height)), height
