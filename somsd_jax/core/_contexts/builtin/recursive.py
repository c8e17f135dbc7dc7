"""Voegtlin's RecSOM: a child sends the activity of the whole map, y = exp(−d).

d = a·‖x − w‖² + b·‖y − c‖², where a = μ1² and b = μ2². Here the size of μ matters, and not only its ratio.
"""

from typing import Any

import jax.numpy as jnp

from ..._steps.som import Som
from ..blocks import Block, Kind

_A, _B = 0.55, 0.7
"""a, for labels of variance 1, and b."""


def activity(som: Som, winner: Any, distances: Any) -> Any:
    return jnp.exp(-distances)


def _weights(context: Any, spreads: Any, progress: Any) -> Any:
    return jnp.sqrt(jnp.stack([_A / jnp.where(spreads[0] > 0, spreads[0], 1), _B]))


KINDS = {"recsom": Kind(lambda *_: (Block(send=activity, empty=0),), weights=_weights, online=True, most_units=150)}
