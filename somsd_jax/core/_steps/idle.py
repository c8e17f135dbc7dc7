"""Idle units, kept apart from the used ones.

A small radius leaves the units around a used one as copies of it but for rounding. Rounding then picks the winner,
each device in its own way, and parents and later levels read the wrong place. So idle units are moved a little
towards the middle of the data, where they serve unseen inputs and take none from a used unit.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float

from ..._base.tracing import fenced
from ..._inputs.lattice import adjacent_pairs
from .batch import weighted_means
from .som import Som

SMALL_RADIUS = 0.25
"""Under this, a Gaussian leaves every idle unit a near-copy."""

_WIDE_RADIUS = 2.0
_SHARE = 0.05
_NEAR = 1e-3
"""Of a unit's distance from the middle of the map. float32 tells apart the squares of wider gaps."""


@jax.jit
def part_idle_units(som: Som, hits: Float[ArrayLike, " N"], everywhere: Bool[ArrayLike, ""]) -> Som:
    """Move the units without hits: `everywhere`, or only those that nearly copy a neighbour."""
    som, hits = fenced((som, jnp.asarray(hits, jnp.float32)))
    # Counted from a used unit, a column in which all used units agree stays exactly equal.
    origin = som.codebook[jnp.argmax(hits)][None]
    totals = hits[:, None] * jnp.hstack([som.codebook - origin, jnp.ones_like(hits)[:, None]])
    mean = totals[:, :-1].sum(axis=0, keepdims=True) / hits.sum()
    wide = weighted_means(som.lattice, totals, _WIDE_RADIUS, "gaussian", mean)
    # Steps of the golden ratio give units that surround one input different shares, so they copy no other either.
    shares = (_SHARE * (1 + np.arange(len(hits)) * 0.618034 % 1)).astype(np.float32)[:, None]
    parted = origin + (wide + shares * (wide.mean(axis=0, keepdims=True) - wide))
    moves = (hits == 0) & lax.cond(everywhere, lambda _: hits == 0, near_copies, som)
    return fenced(som._replace(codebook=jnp.where(moves[:, None], parted, som.codebook)))


@jax.jit
def near_copies(som: Som) -> Bool[Array, " N"]:
    """The units that equal a neighbour, or nearly."""
    (first, second), vectors = adjacent_pairs(som.lattice), som.codebook * som.weights[None]
    gaps = jax.ops.segment_min(jnp.sum((vectors[first] - vectors[second]) ** 2, axis=1), first, len(vectors))
    from_middle = jnp.sum((vectors - vectors.mean(axis=0, keepdims=True)) ** 2, axis=1)
    rounding = jnp.sum((4 * jnp.finfo(jnp.float32).eps * vectors) ** 2, axis=1)
    return gaps <= _NEAR**2 * from_middle + rounding
