"""Joining neighbouring units into regions."""

import heapq

import numpy as np
from jaxtyping import Float, Int

from ..._inputs.lattice import Lattice, adjacent_pairs

_FLOOR = 0.3
"""Of the variance, added to each squared distance. Two mixtures of many categories would else look equal, and join."""


def link(
    vectors: Float[np.ndarray, "N K"], masses: Float[np.ndarray, " N"], lattice: Lattice, count: int
) -> Int[np.ndarray, " N"]:
    """Each unit's region, numbered in the order of their first units.

    Each step joins the two adjacent regions with the least product of their masses and of the squared distance between
    their centres. Ward's cost divides that by the joint mass, which lets a large region swallow all that lies near it.
    """
    centres, masses, regions = np.array(vectors, float), np.array(masses, float), np.arange(lattice.n_units)
    middle = np.average(centres, axis=0, weights=masses)
    floor = _FLOOR * np.average(np.sum((centres - middle) ** 2, axis=1), weights=masses)
    neighbours: list[set[int]] = [set() for _ in regions]
    for one, other in np.column_stack(adjacent_pairs(lattice)).tolist():
        neighbours[one].add(other)
        neighbours[other].add(one)
    changed_at, offers = [0] * lattice.n_units, list[tuple[float, int, int, int]]()

    def offer(region: int, step: int) -> None:
        others = list(neighbours[region])
        costs = masses[region] * masses[others] * (floor + np.sum((centres[others] - centres[region]) ** 2, axis=1))
        for cost, other in zip(costs.tolist(), others, strict=True):
            heapq.heappush(offers, (cost, min(region, other), max(region, other), step))

    for unit in range(lattice.n_units):
        offer(unit, 0)
    for step in range(1, lattice.n_units - count + 1):
        _, kept, gone, made_at = heapq.heappop(offers)
        while made_at < max(changed_at[kept], changed_at[gone]):
            _, kept, gone, made_at = heapq.heappop(offers)
        masses[kept] += masses[gone]
        centres[kept] += (centres[gone] - centres[kept]) * masses[gone] / masses[kept]
        for other in neighbours[gone]:
            neighbours[other].remove(gone)
            neighbours[other].add(kept)
        neighbours[kept] = (neighbours[kept] | neighbours[gone]) - {kept, gone}
        regions[gone], changed_at[kept], changed_at[gone] = kept, step, step
        offer(kept, step)
    # A unit points at an earlier one, whose region is final by then.
    for unit in range(lattice.n_units):
        regions[unit] = regions[regions[unit]]
    return np.unique(regions, return_inverse=True)[1]
