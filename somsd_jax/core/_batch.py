"""The batch rule: every unit becomes the neighbourhood-weighted mean of the inputs."""

from functools import partial

import jax
import jax.numpy as jnp
from jaxtyping import ArrayLike, Float, Int

from .._packing import Packed
from ._encode import build_inputs, encode
from ._neighbourhood import Neighbourhood, smooth
from ._som import EpochInfo, Som, check_fits, labels_of

_LEAST_WEIGHT = 1e-20
"""Below this a unit has no weight. Left to underflow, the limit would depend on the device and the precision."""


@partial(jax.jit, static_argnames="neighbourhood")
def batch_update(
    som: Som,
    inputs: Float[ArrayLike, "V K"],
    winners: Int[ArrayLike, " V"],
    radius: ArrayLike,
    *,
    neighbourhood: Neighbourhood = "gaussian",
) -> Som:
    """m_i = Σ_v h(i, r_v)·x_v / Σ_v h(i, r_v), at the radius σ. A unit with no weight keeps its vector."""
    inputs = jnp.asarray(inputs, jnp.float32)
    check_fits(som, inputs.shape[1])
    sum_by_unit = partial(jax.ops.segment_sum, segment_ids=winners, num_segments=som.lattice.n_units)
    hits = sum_by_unit(jnp.ones(len(inputs), jnp.int32)).astype(jnp.float32)[:, None]
    # A long float32 sum drifts, so a second pass adds what the first one's mean leaves over.
    rough = sum_by_unit(inputs) / jnp.maximum(hits, 1)
    unit_means = rough + sum_by_unit(inputs - rough[winners]) / jnp.maximum(hits, 1)
    totals = smooth(som.lattice, jnp.hstack([hits * unit_means, hits]), radius, neighbourhood)
    sums, weight = totals[:, :-1], totals[:, -1:]
    means = sums / jnp.maximum(weight, _LEAST_WEIGHT)
    return som._replace(codebook=jnp.where(weight > _LEAST_WEIGHT, means, som.codebook))


@partial(jax.jit, static_argnames="neighbourhood")
def batch_epoch(
    som: Som, packed: Packed, radius: ArrayLike, *, neighbourhood: Neighbourhood = "gaussian"
) -> tuple[Som, EpochInfo]:
    """Encode all graphs, then update once. The rule draws no random numbers, so it takes no key."""
    winners = encode(som, packed)
    labels = labels_of(packed)
    errors = jnp.sum((labels - som.codebook[winners, : labels.shape[1]]) ** 2, axis=1)
    inputs = build_inputs(packed, winners, som.lattice)
    return batch_update(som, inputs, winners, radius, neighbourhood=neighbourhood), EpochInfo(winners, errors.mean())
