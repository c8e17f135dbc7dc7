"""Any number of neighbours, in no order, as one vector: a sum of smooth bumps over the map."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import jax.numpy as jnp
import numpy as np

from ...._inputs.lattice import Lattice, has_own_distance, squared_column_step
from ..._steps.som import Som
from ..blocks import Block, Kind, Time

EDGE_ANCHORS = 2
"""Of the sum for each kind of edge. The sum over all edges has the fine detail, and more here measured no better."""


@dataclass(frozen=True)
class Bump:
    """A Gaussian around the winner, sampled on an even grid of anchors, with their spacing as its σ."""

    anchors: int

    def __call__(self, som: Som, winner: Any, distances: Any) -> Any:
        lattice = som.lattice
        bumps = self._by_distance(lattice) if has_own_distance(lattice) else self._by_axis(lattice)
        return jnp.asarray(bumps, jnp.float32)[winner]

    def _by_axis(self, lattice: Lattice) -> np.ndarray:
        factors, steps = [], (np.sqrt(squared_column_step(lattice)), 1)
        for axis, side, step in zip(lattice.positions.T, (lattice.width, lattice.height), steps, strict=True):
            count = min(self.anchors, side)
            if lattice.periodic:
                gaps = (axis[:, None] / (side * step) * count - np.arange(count) + count / 2) % count - count / 2
            else:
                gaps = ((axis - axis.min()) / (np.ptp(axis) or 1) * (count - 1))[:, None] - np.arange(count)
            factors.append(np.exp(-0.5 * gaps**2))
        return np.einsum("nx,ny->nyx", *factors).reshape(lattice.n_units, -1)

    def _by_distance(self, lattice: Lattice) -> Any:
        """A lattice of the user's has distances only between units, so the anchors are units."""
        sides = lattice.width, lattice.height
        xs, ys = (np.unique((np.arange(self.anchors) + 0.5) * side // self.anchors).astype(int) for side in sides)
        anchors = (ys[:, None] * lattice.width + xs).ravel()
        squares = lattice.squared_distance(*jnp.meshgrid(jnp.arange(lattice.n_units), anchors, indexing="ij"))
        return jnp.exp(-0.5 * squares * len(anchors) / lattice.n_units)


def _blocks(time: Time, context: Any, _: int) -> tuple[Block, ...]:
    # In a sweep all vertices move at once, and neighbours would swap places for ever without damping.
    pooled = partial(Block, time=time, send=Bump(context.anchors), gather="sum", damped=time == "sweep")
    by_edge = partial(pooled, send=Bump(EDGE_ANCHORS), by_edge=True)
    return pooled("children"), pooled("parents"), by_edge("children"), by_edge("parents")


KINDS = {
    "pooled": Kind(partial(_blocks, "level"), {"anchors": 10}),
    "pooled-single-map": Kind(partial(_blocks, "sweep"), {"anchors": 10}),
}
