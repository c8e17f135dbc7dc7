"""Vectorised helpers for ragged data on the host."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np


def offsets_of(sizes: np.ndarray) -> np.ndarray:
    """Where each of n consecutive runs starts, and where the last ends: (n + 1,)."""
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)


def gather_runs(offsets: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The items of the chosen runs, one run after another, and each item's position in `runs`."""
    sizes = offsets[runs + 1] - offsets[runs]
    owners = np.repeat(np.arange(len(runs)), sizes)
    shifts = offsets[runs] - (np.cumsum(sizes) - sizes)
    return np.arange(len(owners)) + shifts[owners], owners


def positions_in_runs(sizes: np.ndarray) -> np.ndarray:
    """0, 1, 2, … within each of consecutive runs of these sizes."""
    return np.arange(sizes.sum()) - np.repeat(offsets_of(sizes)[:-1], sizes)


def factorize(texts: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The distinct strings in sorted order, and each one's place among them. Quicker than `np.unique` on objects."""
    items = texts.tolist()
    places = {text: place for place, text in enumerate(sorted(set(items)))}
    return list(places), np.fromiter(map(places.__getitem__, items), np.int32, len(items))


def pair_numbers(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(n,) numbers from 0 that agree where both of these do."""
    return np.unique(first.astype(np.int64) * (int(second.max()) + 1) + second, return_inverse=True)[1]


def commonest(values: Iterable[Hashable]) -> tuple[Hashable, int]:
    """The first of the values that occur most often, and how often; None and 0 if there is none."""
    return max(Counter(values).items(), key=lambda pair: pair[1], default=(None, 0))


def identify_rows(table: np.ndarray) -> np.ndarray:
    """Number the n rows of an int32 table from 0 to under n, so that equal ones agree."""
    if table.shape[1] <= 2:
        keys = table.astype(np.int64) @ np.array([1, 1 << 32])[: table.shape[1]]
    else:
        keys = np.ascontiguousarray(table).view(f"V{table.shape[1] * table.itemsize}").ravel()
    return np.unique(keys, return_inverse=True)[1]


def identify_runs(heads: np.ndarray, items: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Number n sequences, each a head and a run of `items`, from 0 to under n so that equal ones agree."""
    starts, numbers, used = offsets_of(sizes), np.zeros(len(heads), np.int64), 0
    for size in np.unique(sizes):
        runs = np.flatnonzero(sizes == size)
        table = np.column_stack([heads[runs], items[starts[runs, None] + np.arange(size)]])
        order = np.lexsort(table.T) if len(runs) > 1 else [0]
        is_new = np.any(np.diff(table[order], axis=0), axis=1)
        numbers[runs[order]] = used + offsets_of(is_new)
        used += len(runs)
    return numbers


def aligned(shape: tuple[int, ...], dtype: type = np.float32, *, is_zeroed: bool = True) -> np.ndarray:
    """Zeros that start at a cache line, so that no load of whole vectors straddles two."""
    memory: np.ndarray = (np.zeros if is_zeroed else np.empty)(math.prod(shape) + 64, dtype)
    return memory[-memory.ctypes.data % 64 // memory.itemsize :][: math.prod(shape)].reshape(shape)
