"""Keys and draws. For a known key of JAX's usual kind, NumPy gives JAX's very bits, and XLA need compile nothing."""

from typing import Any

import jax
import numpy as np
from jaxtyping import Float, PRNGKeyArray, UInt32

from .._base.errors import InputError, check_whole
from .._base.tracing import AnyArray, is_key, is_traced

_USUAL = "threefry2x32"
_ROTATIONS, _PARITY = ((13, 15, 26, 6), (17, 29, 16, 24)), 0x1BD11BDA
_AT_ONCE = 1 << 15


def as_key(seed: Any) -> PRNGKeyArray:
    """From a whole number, a key, or the two words of `jax.random.PRNGKey`."""
    if not isinstance(seed, jax.Array) or (seed.ndim == 0 and not is_key(seed)):
        check_whole("the seed", seed, 0, 2**32 - 1)
        is_usual = jax.config.values["jax_default_prng_impl"] == _USUAL
        return _key_of(np.array([0, seed], np.uint32)) if is_usual else jax.random.key(np.uint32(seed))
    key = jax.random.wrap_key_data(seed) if (seed.shape, seed.dtype) == ((2,), np.uint32) else seed
    if key.ndim or not is_key(key):
        raise InputError(f"the seed must be a whole number or one JAX key; got {key.dtype} of the shape {key.shape}")
    return key


def describe_key(key: PRNGKeyArray) -> int | list[int]:
    """The number s for `jax.random.key(s)`, and the words of any other key."""
    words = np.asarray(jax.random.key_data(key)).tolist()
    return words[1] if words[:-1] == [0] else words


def keys_of_level(key: PRNGKeyArray, level: int) -> tuple[PRNGKeyArray, PRNGKeyArray]:
    """For its start, and for the orders of its epochs."""
    if (words := _known_words(key)) is None:
        start_key, order_key = jax.random.split(jax.random.fold_in(key, level))
        return start_key, order_key
    start_words, order_words = _threefry(_threefry(words, np.array([level]))[:, 0], np.arange(2)).T
    return _key_of(start_words), _key_of(order_words)


def uniform(key: PRNGKeyArray, n_rows: int, n_columns: int) -> Float[AnyArray, "rows columns"]:
    """`jax.random.uniform` in float32."""
    size = n_rows * n_columns
    if (words := _known_words(key)) is None or not 0 < size < 2**32:
        return jax.random.uniform(key, (n_rows, n_columns), np.float32)
    draws = np.empty(size, np.float32)
    for start in range(0, size, _AT_ONCE):
        one, other = _threefry(words, np.arange(start, min(start + _AT_ONCE, size), dtype=np.uint32))
        draws[start : start + _AT_ONCE] = ((one ^ other) >> 9).view(np.int32)
    return draws.reshape(n_rows, n_columns) * np.float32(2**-23)


def _known_words(key: PRNGKeyArray) -> UInt32[np.ndarray, " 2"] | None:
    if is_traced(key) or not is_key(key) or str(jax.random.key_impl(key)) != _USUAL:
        return None
    words = jax.random.key_data(key)
    return np.asarray(words) if jax.config.values["jax_threefry_partitionable"] and not is_traced(words) else None


def _key_of(words: UInt32[np.ndarray, " 2"]) -> PRNGKeyArray:
    return jax.random.wrap_key_data(jax.device_put(words), impl=_USUAL)


def _threefry(words: UInt32[np.ndarray, " 2"], counts: np.ndarray) -> UInt32[np.ndarray, "2 n"]:
    """Threefry-2x32 with 20 rounds, of Salmon, Moraes, Dror and Shaw, on the counters (0, count)."""
    keys = np.array([*words, words[0] ^ words[1] ^ _PARITY], np.uint32)
    one, other = state = np.stack([np.zeros_like(counts), counts]).astype(np.uint32) + keys[:2, None]
    for turn in range(1, 6):
        for bits in _ROTATIONS[1 - turn % 2]:
            one += other
            carried = other >> (32 - bits)
            other <<= bits
            other |= carried
            other ^= one
        one += keys[turn % 3]
        other += np.uint32((int(keys[(turn + 1) % 3]) + turn) % 2**32)
    return state
