"""The PRNG keys of a run, all from its seed."""

from typing import Any

import jax
import numpy as np
from jaxtyping import PRNGKeyArray

from ..._base.errors import InputError, check_whole


def as_key(seed: Any) -> PRNGKeyArray:
    """From a whole number, a key, or the two words of `jax.random.PRNGKey`."""
    if not isinstance(seed, jax.Array) or (seed.ndim == 0 and not _is_key(seed)):
        check_whole("the seed", seed, 0, 2**32 - 1)
        return jax.random.key(np.uint32(seed))
    key = jax.random.wrap_key_data(seed) if (seed.shape, seed.dtype) == ((2,), np.uint32) else seed
    if key.ndim or not _is_key(key):
        raise InputError(f"the seed must be a whole number or one JAX key; got {key.dtype} of the shape {key.shape}")
    return key


def describe_key(key: PRNGKeyArray) -> int | list[int]:
    """The number s for `jax.random.key(s)`, and the words of any other key."""
    words = np.asarray(jax.random.key_data(key)).tolist()
    return words[1] if words[:-1] == [0] else words


def keys_of_level(key: PRNGKeyArray, level: int) -> tuple[PRNGKeyArray, PRNGKeyArray]:
    """For its start, and for the orders of its epochs."""
    start_key, order_key = jax.random.split(jax.random.fold_in(key, level))
    return start_key, order_key


def _is_key(array: jax.Array) -> bool:
    return jax.dtypes.issubdtype(array.dtype, jax.dtypes.prng_key)
