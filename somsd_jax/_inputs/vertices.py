"""The inputs of a map before equal ones are merged. Wide columns are made a few rows at a time, as they are needed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy.sparse

from .._base.arrays import aligned

_ROWS_A_PASS = 4096


@dataclass(frozen=True)
class Product:
    """`sparse @ dense`, which is worked out only for the rows that are read."""

    sparse: scipy.sparse.csr_array
    dense: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return self.sparse[rows] @ self.dense


@dataclass(frozen=True)
class Taken:
    """`values[places]`, likewise."""

    values: np.ndarray
    places: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return self.values[self.places[rows]]


class Vertices(NamedTuple):
    """The fields of a table that have a value for each input. `features` are runs of float32 columns."""

    features: tuple[np.ndarray | Product | Taken, ...]
    categories: np.ndarray
    masses: np.ndarray | None = None
    classes: np.ndarray | None = None
    emphasis: np.ndarray | None = None


def features_of(vertices: Vertices, chosen: np.ndarray, n_rows: int) -> np.ndarray:
    """(n_rows, F) those of the chosen vertices, and then zeros. JAX takes aligned memory on a CPU without a copy."""
    features = aligned((n_rows, _read(vertices, chosen[:0]).shape[1]))
    for part in _passes(len(chosen)):
        features[part] = _read(vertices, chosen[part])
    return features


def first_of_equals(vertices: Vertices) -> np.ndarray:
    """(V,) for each vertex, the first whose own fields have the same bits: one hash proposes it, and one confirms."""
    own = np.arange(len(vertices.categories))
    proposing, confirming = np.hstack([_hashes(vertices, part) for part in _passes(len(own))])
    _, first, kinds = np.unique(proposing, return_index=True, return_inverse=True)
    return np.where(confirming[first[kinds]] == confirming, first[kinds], own)


def _passes(count: int) -> Iterator[slice]:
    return (slice(start, min(start + _ROWS_A_PASS, count)) for start in range(0, max(count, 1), _ROWS_A_PASS))


def _read(vertices: Vertices, rows: np.ndarray | slice) -> np.ndarray:
    return np.hstack([run[rows] for run in vertices.features], dtype=np.float32)


def _hashes(vertices: Vertices, rows: slice) -> np.ndarray:
    """(2, n) of 64 bits each."""
    classes = [] if vertices.classes is None else [vertices.classes[rows, None]]
    own = np.hstack([_read(vertices, rows).view(np.int32), vertices.categories[rows], *classes], dtype=np.int32)
    # A round number's low bits are all 0, which would leave those of a product unused.
    bits = own.view(np.uint32) ^ (own.view(np.uint32) >> 16)
    return np.einsum("hk,nk->hn", _factors(bits.shape[1]), bits)


@lru_cache(maxsize=16)
def _factors(count: int) -> np.ndarray:
    return np.random.default_rng(0).integers(2**64, size=(2, count), dtype=np.uint64)
