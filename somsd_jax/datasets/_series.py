"""The two sequences on which recursive maps are usually compared."""

import numpy as np

from .._base.errors import check_whole
from .._data.graphs import Graphs

_ONE_AFTER = 0.3, 0.6
"""The chance of a 1 after a 0, and after a 1."""

_DELAY, _SAMPLING, _STEPS_A_UNIT = 17, 3, 10
_TRANSIENT = 200
"""Samples that are dropped while the series finds its attractor."""


def binary_automaton(length: int = 10_000, *, seed: int) -> Graphs:
    """One sequence of bits, as numbers. A 1 follows a 0 with the chance 0.3, and a 0 follows a 1 with 0.4."""
    draws, bits = _generator(length, seed).random(length + 1), []
    bit = int(draws[0] < 3 / 7)  # The share of ones in the long run.
    for draw in draws[1:].tolist():
        bits.append(bit := int(draw < _ONE_AFTER[bit]))
    return _chain(np.array(bits), "bit", f"automaton{seed}")


def mackey_glass(length: int = 10_000, *, seed: int) -> Graphs:
    """One sequence from x′ = 0.2·x(τ − 17)/(1 + x(τ − 17)¹⁰) − 0.1·x, sampled every 3. The seed draws its past."""
    delay, stride, step = _DELAY * _STEPS_A_UNIT, _SAMPLING * _STEPS_A_UNIT, 1 / _STEPS_A_UNIT
    x = [_generator(length, seed).uniform(0.5, 1.3)] * (delay + 1)

    def growth(delayed: float) -> float:
        return 0.2 * delayed / (1 + delayed**10)

    for _ in range((length + _TRANSIENT) * stride):
        # The trapezoidal rule, solved for the new value.
        gain = (growth(x[-delay - 1]) + growth(x[-delay])) / 2
        x.append((x[-1] * (1 - 0.05 * step) + step * gain) / (1 + 0.05 * step))
    return _chain(np.array(x[::stride][-length:]), "x", f"mackey-glass{seed}")


def _generator(length: int, seed: int) -> np.random.Generator:
    check_whole("the length", length, 1)
    check_whole("the seed", seed, 0)
    return np.random.default_rng(seed)


def _chain(values: np.ndarray, name: str, graph_id: str) -> Graphs:
    return Graphs.from_arrays({name: values}, np.arange(-1, len(values) - 1)[:, None], graph_ids=[graph_id])
