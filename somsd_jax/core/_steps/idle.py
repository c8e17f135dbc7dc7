"""Idle units, kept apart from the used ones.

A small radius leaves the units around a used one as copies of it but for rounding. Rounding then picks the winner,
each device in its own way, and parents and later levels read the wrong place. So idle units are moved a little
towards the middle of the data, where they serve unseen inputs and take none from a used unit.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float

from ..._base.tracing import fenced
from ..._inputs.lattice import adjacent_pairs
from .batch import weighted_means
from .som import Som

SMALL_RADIUS = 0.25
"""Under this, a Gaussian leaves every idle unit a near-copy."""

_WIDE_RADIUS = 2.0
_SHARE, _OWN_SHARE = 0.05, 0.03
_TIE_BREAK = 2e-4
_NEAR = 5e-3
"""Of a unit's distance from the middle of the map. float32 tells apart the squares of wider gaps."""


@jax.jit
def part_idle_units(
    som: Som, hits: Float[ArrayLike, " N"], may_move: Bool[ArrayLike, " N"], is_last: Bool[ArrayLike, ""]
) -> Som:
    """Move the units without hits, of those that `may_move` marks."""
    som, hits = fenced((som, jnp.asarray(hits, jnp.float32)))
    # Counted from a used unit, a column in which all used units agree stays exactly equal.
    origin = som.codebook[jnp.argmax(hits)][None]
    totals = hits[:, None] * jnp.hstack([som.codebook - origin, jnp.ones_like(hits)[:, None]])
    mean = totals[:, :-1].sum(axis=0, keepdims=True) / hits.sum()
    wide = weighted_means(som.lattice, totals, _WIDE_RADIUS, "gaussian", mean)
    # Each also moves its own way towards some other unit, so that those around one input do not copy each other.
    others, shares = wide[np.argsort(_scattered(len(hits)))], _OWN_SHARE * _scattered(len(hits))[:, None]
    parted = origin + (wide + _SHARE * (wide.mean(axis=0, keepdims=True) - wide) + shares * (others - wide))
    moves = (hits == 0) & may_move
    # With units to spare, the used ones equal their inputs, and an unseen input can lie exactly midway between two.
    nudges = (is_last & moves.any()) * (_TIE_BREAK * _scattered(len(hits))[:, None])
    kept = som.codebook + nudges * (origin + mean - som.codebook)
    return fenced(som._replace(codebook=jnp.where(moves[:, None], parted, kept)))


@jax.jit
def near_copies(som: Som) -> Bool[Array, " N"]:
    """The units that equal another, or nearly. Those are neighbours, or mirror images that lie apart on the lattice."""
    (own, beside), vectors = adjacent_pairs(som.lattice), som.codebook * som.weights[None]
    centred = vectors - vectors.mean(axis=0, keepdims=True)
    in_line = jnp.argsort(jnp.sum(centred * _scattered(vectors.shape[1])[None], axis=1))
    first, second = jnp.r_[own, in_line[1:], in_line[:-1]], jnp.r_[beside, in_line[:-1], in_line[1:]]
    gaps = jax.ops.segment_min(jnp.sum((vectors[first] - vectors[second]) ** 2, axis=1), first, len(vectors))
    rounding = jnp.sum((4 * jnp.finfo(jnp.float32).eps * vectors) ** 2, axis=1)
    return gaps <= _NEAR**2 * jnp.sum(centred**2, axis=1) + rounding


def _scattered(count: int) -> np.ndarray:
    """Steps of the golden ratio, which fill [0, 1) evenly."""
    return (np.arange(1, count + 1) * 0.618034 % 1).astype(np.float32)
