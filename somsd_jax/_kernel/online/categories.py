"""The one-hot columns of a map in training. The distance to a category is ‖m‖² − 2m + 1, which needs float64."""

from typing import Any, NamedTuple

import numpy as np

from ..._base.arrays import aligned
from ..._inputs.table import Layout
from ..compiling import inlined
from .numbers import LEAST_KEPT

LEAST_SCALE = 1e-120
_NEGLIGIBLE = 1e-30


class OneHot(NamedTuple):
    """Columns, each of which is a row over the units."""

    columns: np.ndarray
    """u"""
    squared_weights: np.ndarray
    scale: np.ndarray
    weighted_norms: np.ndarray
    """‖uΛ‖²"""
    norms: np.ndarray
    """‖u‖²"""
    scratch: np.ndarray


def from_codebook(codebook: np.ndarray, weights: np.ndarray, layout: Layout, size: int) -> OneHot:
    """The norms are right once it is rescaled."""
    columns, (scale, *others) = aligned((sum(layout.vocabularies), size), np.float64), aligned((4, size), np.float64)
    columns[:, : len(codebook)], scale[:] = codebook.T[layout.one_hot], 1
    return OneHot(columns, weights[layout.one_hot].astype(np.float64) ** 2, scale, *others)


def into_codebook(one_hot: OneHot, layout: Layout, codebook: np.ndarray) -> None:
    codebook.T[layout.one_hot] = (one_hot.columns * one_hot.scale)[:, : len(codebook)]


@inlined
def measure(one_hot: OneHot, entries: Any, start: int, distances: Any) -> None:
    """Add the squared distances from an input's categories, for the units from `start` on."""
    scale, norms, total = one_hot.scale[start:], one_hot.weighted_norms[start:], one_hot.scratch
    for k in range(len(entries)):
        hot, factor = one_hot.columns[entries[k]][start:], one_hot.squared_weights[entries[k]]
        for i in range(len(distances)):
            so_far = total[i] if k else scale[i] * scale[i] * norms[i]
            total[i] = so_far + factor * (1 - 2 * scale[i] * hot[i])
    for i in range(len(distances)):
        distances[i] += np.float32(abs(total[i]))


@inlined
def error(one_hot: OneHot, entries: Any, unit: int) -> float:
    """The squared distance to one unit, without weights."""
    scale = one_hot.scale[unit]
    total = scale * scale * one_hot.norms[unit]
    for place in entries:
        total += 1 - 2 * scale * one_hot.columns[place, unit]
    return abs(total)


@inlined
def move(one_hot: OneHot, entries: Any, start: int, pull: Any) -> None:
    """m += pull·(x − m), for the units from `start` on."""
    scale, push = one_hot.scale[start:], one_hot.scratch
    weighted, plain = one_hot.weighted_norms[start:], one_hot.norms[start:]
    for i in range(len(pull)):
        scale[i] *= max(1.0 - pull[i], LEAST_KEPT)
        push[i] = pull[i] / scale[i]
    for place in entries:
        hot, factor = one_hot.columns[place][start:], one_hot.squared_weights[place]
        for i in range(len(pull)):
            growth = push[i] * (2 * hot[i] + push[i])
            hot[i], weighted[i], plain[i] = hot[i] + push[i], weighted[i] + factor * growth, plain[i] + growth


@inlined
def rescale(one_hot: OneHot, start: int, stop: int) -> None:
    """Multiply the scales in."""
    scale, weighted, plain = one_hot.scale[start:stop], one_hot.weighted_norms[start:], one_hot.norms[start:]
    for k in range(len(one_hot.columns)):
        column, factor = one_hot.columns[k][start:], one_hot.squared_weights[k]
        for i in range(len(scale)):
            value = column[i] * scale[i]
            column[i] = value = value if abs(value) > _NEGLIGIBLE else 0.0
            weighted[i] = (weighted[i] if k else 0.0) + factor * value * value
            plain[i] = (plain[i] if k else 0.0) + value * value
    for i in range(len(scale)):
        scale[i] = 1
