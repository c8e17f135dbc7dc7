"""The features and the slots of a map in training. Each function serves a run of units, in whole blocks of 32."""

from typing import Any, NamedTuple

import numpy as np

from ..._base.arrays import aligned
from ..._inputs.table import Layout
from ..compiling import inlined
from ..lanes import WIDTH, copies, greater, load, multiply_add, store, where_less

LEAST_KEPT = 1e-8
"""A unit keeps this share of its vector even at a rate of 1, so that its scale stays above 0."""
LEAST_SCALE = 1e-11
"""Below this, a square of u could overflow."""
_NEGLIGIBLE = 1e-10
"""Smaller values become 0, before they turn subnormal and slow."""


class Numbers(NamedTuple):
    """Columns, each of which is a row over the units."""

    features: np.ndarray
    feature_weights: np.ndarray
    slots: np.ndarray
    """u"""
    slot_weights: np.ndarray
    scale: np.ndarray
    tails: np.ndarray
    """Row j is ‖uΛ‖² from the jth pair of columns on. It is infinite beyond the last unit, where none may win."""


class Input(NamedTuple):
    features: np.ndarray
    categories: np.ndarray
    slots: np.ndarray
    """Up to the last filled one."""


def from_codebook(codebook: np.ndarray, weights: np.ndarray, layout: Layout, size: int) -> Numbers:
    """The tails are right once it is rescaled."""
    n, own, live = len(codebook), layout.feature_columns, slice(layout.first_slot, None)
    features, slots = aligned((len(own) + 2, size)), aligned((layout.live_width, size))
    scale, tails = aligned((size,)), aligned((layout.live_width // 2 + 1, size))
    features[: len(own), :n], slots[:, :n], scale[:], tails[:, n:] = codebook.T[own], codebook.T[live] + 1, 1, np.inf
    return Numbers(features, weights[own], slots, weights[live].copy(), scale, tails)


def into_codebook(numbers: Numbers, layout: Layout, codebook: np.ndarray) -> None:
    codebook.T[layout.feature_columns] = numbers.features[:-2, : len(codebook)]
    codebook.T[layout.first_slot :] = (numbers.slots * numbers.scale)[:, : len(codebook)] - 1


@inlined
def measure(numbers: Numbers, x: Input, start: int, distances: Any) -> None:
    """Write the squared distances of the units from `start` on. A pass takes two columns, which halves its overhead."""
    blocks = range(0, len(distances), WIDTH)
    for k in range(0, max(len(x.features), 1), 2):
        (by_u, to_u), (by_v, to_v) = _feature(numbers, x, k), _feature(numbers, x, k + 1)
        for i in blocks:
            u, v = load(numbers.features, (k, start + i)), load(numbers.features, (k + 1, start + i))
            so_far = load(distances, (i,)) if k else _to_empty_slots(numbers, len(x.slots) // 2, start + i)
            store(distances, (i,), _add_squares(so_far, by_u * (to_u - u), by_v * (to_v - v)))
    for k in range(0, len(x.slots), 2):
        by_u, by_v, to_u, to_v = numbers.slot_weights[k], numbers.slot_weights[k + 1], x.slots[k], x.slots[k + 1]
        for i in blocks:
            scale = load(numbers.scale, (start + i,))
            gap_u = multiply_add(scale, load(numbers.slots, (k, start + i)), -to_u)
            gap_v = multiply_add(scale, load(numbers.slots, (k + 1, start + i)), -to_v)
            store(distances, (i,), _add_squares(load(distances, (i,)), by_u * gap_u, by_v * gap_v))


@inlined
def move(numbers: Numbers, x: Input, start: int, pulls: Any) -> None:
    """m += pull·(x − m). In the slots, the scale takes the factor 1 − pull, and u what x adds. It uses up `pulls`."""
    blocks = range(0, len(pulls), WIDTH)
    for k in range(0, len(x.features), 2):
        (_, to_u), (_, to_v) = _feature(numbers, x, k), _feature(numbers, x, k + 1)
        for i in blocks:
            pull, at = load(pulls, (i,)), start + i
            u, v = load(numbers.features, (k, at)), load(numbers.features, (k + 1, at))
            store(numbers.features, (k, at), multiply_add(pull, to_u - u, u))
            store(numbers.features, (k + 1, at), multiply_add(pull, to_v - v, v))
    for i in blocks:
        kept = greater(1 - load(pulls, (i,)), LEAST_KEPT)
        scale = load(numbers.scale, (start + i,)) * kept
        store(numbers.scale, (start + i,), scale)
        if len(x.slots):
            store(pulls, (i,), (1 - kept) / scale)
    for k in range(len(x.slots) - 2, -1, -2):
        to_u, to_v, weights = x.slots[k], x.slots[k + 1], (numbers.slot_weights[k], numbers.slot_weights[k + 1])
        for i in blocks:
            push, at = load(pulls, (i,)), start + i
            u, v = load(numbers.slots, (k, at)), load(numbers.slots, (k + 1, at))
            _set_pair(numbers, k, at, multiply_add(push, to_u, u), multiply_add(push, to_v, v), weights)


@inlined
def rescale(numbers: Numbers, start: int, stop: int) -> None:
    """Multiply the scales in."""
    for at in range(start, stop, WIDTH):
        scale = load(numbers.scale, (at,))
        for k in range(len(numbers.slots) - 2, -1, -2):
            u, v = scale * load(numbers.slots, (k, at)), scale * load(numbers.slots, (k + 1, at))
            weights = numbers.slot_weights[k], numbers.slot_weights[k + 1]
            _set_pair(numbers, k, at, _unless_negligible(u), _unless_negligible(v), weights)
        store(numbers.scale, (at,), copies(1))


@inlined
def _feature(numbers: Numbers, x: Input, k: int) -> tuple[Any, Any]:
    """Its weight and its value. The columns that fill up the last pair stay 0."""
    return (numbers.feature_weights[k], x.features[k]) if k < len(x.features) else (np.float32(0), np.float32(0))


@inlined
def _to_empty_slots(numbers: Numbers, first_pair: int, at: int) -> Any:
    scale = load(numbers.scale, (at,))
    return scale * scale * load(numbers.tails, (first_pair, at))


@inlined
def _set_pair(numbers: Numbers, k: int, at: int, u: Any, v: Any, weights: tuple[float, float]) -> None:
    """The slots' columns k and k + 1. Those after them must be set already, as their tail is a part of this one."""
    store(numbers.slots, (k, at), u)
    store(numbers.slots, (k + 1, at), v)
    rest = load(numbers.tails, (k // 2 + 1, at))
    store(numbers.tails, (k // 2, at), _add_squares(rest, weights[0] * u, weights[1] * v))


@inlined
def _add_squares(total: Any, u: Any, v: Any) -> Any:
    return multiply_add(v, v, multiply_add(u, u, total))


@inlined
def _unless_negligible(values: Any) -> Any:
    return where_less(_NEGLIGIBLE, greater(values, 0 - values), values, 0)
