"""The built-in contexts, each as a tuple of blocks. `KINDS`, at the end, names them."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from ..._base.tracing import AnyArray
from ..._inputs.lattice import Lattice, MatrixLattice, has_own_distance, spacing_of, squared_column_step
from .._map import Som
from .blocks import Block, Kind, Time

EDGE_ANCHORS = 2
"""Of the sum for each kind of edge. The sum over all edges has the fine detail, and more here measured no better."""

_FIRST_MERGE_RATIO, _LAST_MERGE_RATIO = 0.01, 5
"""μ2/μ1 in the first epoch; and in the last, for each unit of 1 − b."""
_RECSOM_A, _RECSOM_B = 0.55, 0.7
"""a, for labels of variance 1, and b."""


@dataclass(frozen=True)
class Bump:
    """Pooling's message: a Gaussian around the winner, sampled on even anchors, with their spacing as its σ."""

    anchors: int

    def __call__(self, som: Som, winner: Int[Array, ""], distances: None) -> Float[Array, " m"]:
        return jnp.asarray(self.of_units(som.lattice))[winner]

    def of_units(self, lattice: Lattice) -> Float[AnyArray, "N m"]:
        """It reads nothing of the map, so there is nothing to compile."""
        return self._bumps(lattice).astype(np.float32)

    def _bumps(self, lattice: Lattice) -> Float[AnyArray, "N m"]:
        if isinstance(lattice, MatrixLattice):
            return self._around_farthest_units(lattice)
        return self._around_even_units(lattice) if has_own_distance(lattice) else self._by_axis(lattice)

    def _by_axis(self, lattice: Lattice) -> Float[np.ndarray, "N m"]:
        factors, steps = [], (np.sqrt(squared_column_step(lattice)), 1)
        for axis, side, step in zip(lattice.positions.T, (lattice.width, lattice.height), steps, strict=True):
            count = min(self.anchors, side)
            if lattice.periodic:
                gaps = (axis[:, None] / (side * step) * count - np.arange(count) + count / 2) % count - count / 2
            else:
                gaps = ((axis - axis.min()) / (np.ptp(axis) or 1) * (count - 1))[:, None] - np.arange(count)
            factors.append(np.exp(-0.5 * gaps**2))
        return np.einsum("nx,ny->nyx", *factors).reshape(lattice.n_units, -1)

    def _around_even_units(self, lattice: Lattice) -> Float[Array, "N m"]:
        """A lattice of the user's has distances only between units, so the anchors are units."""
        sides = lattice.width, lattice.height
        xs, ys = (np.unique((np.arange(self.anchors) + 0.5) * side // self.anchors).astype(int) for side in sides)
        anchors = (ys[:, None] * lattice.width + xs).ravel()
        squares = lattice.squared_distance(*jnp.meshgrid(jnp.arange(lattice.n_units), anchors, indexing="ij"))
        return jnp.exp(-0.5 * squares * len(anchors) / (lattice.n_units * spacing_of(lattice) ** 2))

    def _around_farthest_units(self, lattice: MatrixLattice) -> Float[np.ndarray, "N m"]:
        """With no rows and columns, each anchor is the unit that lies farthest from those before it."""
        anchors, gaps, spacing = [0], lattice.distances[0], 1.0
        while len(anchors) < min(self.anchors**2, lattice.n_units):
            anchors.append(int(gaps.argmax()))
            gaps, spacing = np.minimum(gaps, lattice.distances[anchors[-1]]), gaps.max()
        return np.exp(-0.5 * (lattice.distances[:, anchors] / spacing) ** 2)


@dataclass(frozen=True)
class Merge:
    """Strickert and Hammer's Merge SOM: a child sends its winner's label and context, blended.

    C = (1 − b)·w_r + b·c_r, where b is the memory. On trees, c_r is the mean over the winner's slots.
    """

    memory: float
    label_width: int

    def __call__(self, som: Som, winner: Int[Array, ""], distances: Float[Array, " N"]) -> Float[Array, " p"]:
        label, *slots = som.codebook[winner].reshape(-1, self.label_width)
        return (1 - self.memory) * label + self.memory * sum(slots) / max(len(slots), 1)


@dataclass(frozen=True)
class Leak:
    """The Temporal Kohonen Map of Chappell and Taylor: each unit integrates its own distances, with a leak.

    d(t) = a·‖x − w‖² + (1 − a)·d(t − 1), where 1 − a is the memory. The factor a changes no winner, and is left out.
    """

    memory: float

    def __call__(self, som: Som, winner: Int[Array, ""], distances: Float[Array, " N"]) -> Float[Array, " N"]:
        return self.memory * distances


def activity(som: Som, winner: Int[Array, ""], distances: Float[Array, " N"]) -> Float[Array, " N"]:
    """Voegtlin's RecSOM: a child sends the activity of the whole map, y = exp(−d).

    d = a·‖x − w‖² + b·‖y − c‖², where a = μ1² and b = μ2². Here the size of μ matters, and not only its ratio.
    """
    return jnp.exp(-distances)


def _ancestors(context: Any, _: int) -> tuple[Block, ...]:
    return Block("parents", "level", steps=context.depth), Block(steps=context.depth)


def _pooled(time: Time, context: Any, _: int) -> tuple[Block, ...]:
    # In a sweep all vertices move at once, and neighbours would swap places for ever without damping.
    pooled = partial(Block, time=time, send=Bump(context.anchors), gather="sum", damped=time == "sweep")
    by_edge = partial(pooled, send=Bump(EDGE_ANCHORS), by_edge=True)
    return pooled("children"), pooled("parents"), by_edge("children"), by_edge("parents")


def _merge(context: Any, label_width: int) -> tuple[Block, ...]:
    return (Block(send=Merge(context.memory, label_width), empty=0, width=label_width),)


def _temporal(context: Any, _: int) -> tuple[Block, ...]:
    return (Block(send=Leak(context.memory), empty=0, into="distances"),)


def _merge_mu(context: Any, spreads: Float[Array, " 2"], progress: Float[Array, ""]) -> Float[Array, " 2"]:
    """A context is in the label's units. It means little until the labels are in order, so its weight rises.

    With too much weight, or memory, one unit's message elects that unit again whatever the label.
    """
    ratio = _FIRST_MERGE_RATIO * (_LAST_MERGE_RATIO * (1 - context.memory) / _FIRST_MERGE_RATIO) ** progress
    return jnp.stack([1, ratio]) / (1 + ratio)


def _recsom_mu(context: Any, spreads: Float[Array, " 2"], progress: Float[Array, ""]) -> Float[Array, " 2"]:
    return jnp.sqrt(jnp.stack([_RECSOM_A / jnp.where(spreads[0] > 0, spreads[0], 1), _RECSOM_B]))


KINDS = {
    "parents": Kind(lambda *_: (Block("parents", "level"), Block())),
    "all-levels": Kind(lambda *_: (Block("children", "levels"), Block("parents", "levels"), Block())),
    "ancestors": Kind(_ancestors, {"depth": 2}),
    "single-map": Kind(lambda *_: (Block("parents", "sweep"), Block())),
    # An empty slot reads 0, which must lie among the labels.
    "merge": Kind(_merge, {"memory": 0.5}, _merge_mu, most_offset=2),
    "pooled": Kind(partial(_pooled, "level"), {"anchors": 10}),
    "pooled-single-map": Kind(partial(_pooled, "sweep"), {"anchors": 10}),
    "recsom": Kind(lambda *_: (Block(send=activity, empty=0),), weights=_recsom_mu, online=True, most_units=150),
    "tkm": Kind(_temporal, {"memory": 0.4}, online=True),
}
