"""The geometry of a map."""

import math
from dataclasses import dataclass
from typing import Literal, TypeVar, get_args

import jax
import numpy as np
from numpy.typing import ArrayLike

from .._base.errors import InputError, check_choice, check_whole

Topology = Literal["hexagonal", "rectangular"]
Units = TypeVar("Units", np.ndarray, jax.Array)

MAX_SIDE = 1000


@jax.tree_util.register_static
@dataclass(frozen=True)
class Lattice:
    """W columns and H rows of units; unit (x, y) has the index y * W + x. Static under `jit`.

    A hexagonal unit lies at (x·√3/2, y − ½·[x odd]), as in the authors' C program; a rectangular one at (x, y).
    """

    width: int
    height: int
    topology: Topology = "hexagonal"

    def __post_init__(self) -> None:
        for side in ("width", "height"):
            check_whole(f"the grid's {side}", getattr(self, side), 1, MAX_SIDE)
            object.__setattr__(self, side, int(getattr(self, side)))
        check_choice("the lattice", self.topology, get_args(Topology))

    @property
    def n_units(self) -> int:
        """The papers' N."""
        return self.width * self.height

    @property
    def positions(self) -> np.ndarray:
        """(N, 2) where the units lie in the plane. Neighbours are 1 apart."""
        column, row = self._place(np.arange(self.n_units))
        return np.stack([column * math.sqrt(self._squared_column_step), row], axis=-1)

    def coordinates(self, units: ArrayLike) -> np.ndarray:
        """(..., 2) the integer (x, y) of unit indices."""
        y, x = np.divmod(np.asarray(units), self.width)
        return np.stack([x, y], axis=-1)

    def squared_distance(self, a: Units, b: Units) -> Units:
        """The squared distance in the plane between unit indices, broadcast. It is exact, even in float32."""
        return self._squared_gap(self._place(a), self._place(b))

    @property
    def _squared_column_step(self) -> float:
        return 0.75 if self.topology == "hexagonal" else 1.0

    def _place(self, units: Units) -> tuple[Units, Units]:
        """The column and the height in the plane: the position without its irrational factor."""
        x, y = units % self.width, units // self.width
        return 1.0 * x, y - (0.5 if self.topology == "hexagonal" else 0.0) * (x % 2)

    def _squared_gap(self, a: tuple[Units, Units], b: tuple[Units, Units]) -> Units:
        return self._squared_column_step * (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2


def as_lattice(grid: tuple[int, int] | Lattice) -> Lattice:
    if isinstance(grid, Lattice):
        return grid
    if np.shape(grid) != (2,):
        raise InputError(f"the grid must be (width, height) or a Lattice; got {grid!r}")
    return Lattice(*grid)


def default_grid(n_vertices: int) -> tuple[int, int]:
    """About 10·√V units, but no more than V or 5,400, with sides near 3:2."""
    units = min(10 * math.sqrt(n_vertices), n_vertices, 5400)
    height = max(1, round(math.sqrt(units / 1.5)))
    return max(1, int(units / height)), height
