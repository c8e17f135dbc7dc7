"""Kernel ridge regression on sparse rows, which chooses its penalty by leaving each row out.

Ridge regression gives every left-out prediction in closed form, for all penalties, from one eigendecomposition.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg
import scipy.sparse
from scipy.sparse import csr_array

from .._base.arrays import identify_runs
from .._base.conversion import narrowed
from .._data.classes import class_numbers, sorted_classes
from .kernels import Kernel, column_shares, similarities

MOST_EXACT = 5000
"""Beyond this many distinct rows, a few landmarks stand for the kernel (Nyström), and the cost is linear."""
_MOST_LANDMARKS, _FEWEST_LANDMARKS, _MOST_CELLS = 4000, 300, 3 * 10**8
_PENALTIES = np.logspace(-3, 2, 16)
"""As multiples of a row's mean similarity to itself."""
_CHUNK, _SAMPLE = 4096, 3000


class _Basis(NamedTuple):
    """Features of the D distinct rows that are uncorrelated over the training rows, and whose products are the kernel.

    Attributes:
        landmarks: (m, F) the rows that any other is compared with.
        offset: added to the kernel, it gives the model an intercept.
        projection: (m, r) from a row's similarities to its features.
        features: (D, r).
        energies: (r,) each feature's sum of squares.
    """

    landmarks: csr_array
    offset: float
    projection: np.ndarray
    features: np.ndarray
    energies: np.ndarray


class Readout:
    """Learns a number or a class for each row. A class is learned as a column of 0 and 1.

    Args:
        rows: (n, F), with no negative value.
        outcomes: (n,) floats, or classes as objects.
        kernel: how rows are compared.

    Attributes:
        classes: sorted, or None for numbers.
        held_out: (n,) each row's prediction by a model without it.
        error: their mean squared error.
        constant: (C,) the score of a row that is like no other.
    """

    def __init__(self, rows: csr_array, outcomes: np.ndarray, kernel: Kernel) -> None:
        self.kernel, self.width, self.error = kernel, rows.shape[1], np.inf
        self.classes = sorted_classes(outcomes) if outcomes.dtype == object else None
        if self.classes is None:
            values = outcomes[:, None].astype(np.float64)
        else:
            values = class_numbers(outcomes, self.classes)[:, None] == np.arange(len(self.classes))
        mean, (distinct, groups) = values.mean(axis=0), _distinct(rows)
        basis = _basis(kernel, distinct, np.bincount(groups))
        for weights, left_out in _fits(basis, groups, values - mean):
            scores = left_out + mean
            # A score beyond 0 or 1 is no mistake about a class.
            error = float(np.mean(((scores if self.classes is None else scores.clip(0, 1)) - values) ** 2))
            if error < self.error:
                self.error, self.held_out, self._weights = error, self._decide(scores), basis.projection @ weights
        self._landmarks, self.constant = basis.landmarks, mean + basis.offset * self._weights.sum(axis=0)

    def scores(self, rows: csr_array) -> np.ndarray:
        """(n, C) for each class, or the number as one column."""
        distinct, groups = _distinct(rows)
        parts = (similarities(self.kernel, distinct[part], self._landmarks) for part in _chunks(distinct.shape[0]))
        return np.vstack([part @ self._weights for part in parts])[groups] + self.constant

    def predict(self, rows: csr_array) -> np.ndarray:
        return self._decide(self.scores(rows))

    def shares(self, rows: csr_array, outputs: np.ndarray) -> csr_array:
        """What each cell adds to its row's score in the column `outputs`, (n,), besides the constant."""
        parts = _chunks(rows.shape[0])
        found = [column_shares(self.kernel, rows[p], self._landmarks, self._weights.T[outputs[p]]) for p in parts]
        return scipy.sparse.vstack(found, format="csr")

    def _decide(self, scores: np.ndarray) -> Any:
        if self.classes is None:
            return scores[:, 0]
        return narrowed(np.fromiter(self.classes, object))[scores.argmax(axis=1)]


def best_readout(
    rows: csr_array, outcomes: np.ndarray, kernels: Sequence[Kernel], widths: Sequence[int] = ()
) -> Readout:
    """The one with the least error, of these kernels on so many leading columns. Many rows choose by a sample."""
    choices = list(product(kernels, widths or rows.shape[1:]))
    if len(choices) > 1 and len(outcomes) > MOST_EXACT:
        sample = np.random.default_rng(0).permutation(len(outcomes))[:_SAMPLE]
        best = best_readout(rows[sample], outcomes[sample], kernels, widths)
        choices = [(best.kernel, best.width)]
    return min((Readout(rows[:, :width], outcomes, kernel) for kernel, width in choices), key=attrgetter("error"))


def _distinct(rows: csr_array) -> tuple[csr_array, np.ndarray]:
    """The distinct rows, and the place of each row among them."""
    rows = csr_array(rows, dtype=np.float32).sorted_indices()
    cells = rows.indices.astype(np.int64) << 32 | rows.data.view(np.uint32)
    kinds = identify_runs(np.zeros(rows.shape[0], np.int64), cells, np.diff(rows.indptr))
    _, first, groups = np.unique(kinds, return_index=True, return_inverse=True)
    return rows[first], groups


def _basis(kernel: Kernel, rows: csr_array, counts: np.ndarray) -> _Basis:
    n = len(counts)
    if n <= MOST_EXACT:
        gram, roots = similarities(kernel, rows, rows).astype(np.float64), np.sqrt(counts)[:, None]
        offset = float(gram.diagonal().mean())
        energies, directions = _spectrum(roots * (gram + offset) * roots.T)
        scales = np.sqrt(energies)
        return _Basis(rows, offset, directions * roots / scales, directions * scales / roots, energies)

    landmarks = _landmarks(kernel, rows, counts)
    gram = similarities(kernel, landmarks, landmarks).astype(np.float64)
    offset = float(gram.diagonal().mean())
    energies, directions = _spectrum(gram + offset)
    whitening = (directions / np.sqrt(energies)).astype(np.float32)
    features, moments = np.empty((n, len(energies)), np.float32), np.zeros((len(energies), len(energies)))
    for part in _chunks(n):
        features[part] = (similarities(kernel, rows[part], landmarks) + np.float32(offset)) @ whitening
        weighted = features[part] * np.sqrt(counts[part, None], dtype=np.float32)
        moments += weighted.T @ weighted
    energies, rotation = scipy.linalg.eigh(moments, driver="evd")
    for part in _chunks(n):
        features[part] = features[part] @ rotation.astype(np.float32)
    return _Basis(landmarks, offset, whitening @ rotation, features, np.maximum(energies, 0))


def _landmarks(kernel: Kernel, rows: csr_array, counts: np.ndarray) -> csr_array:
    """A sample of the rows. For a product, the commonest columns instead, and an empty row for the intercept."""
    size = int(np.clip(_MOST_CELLS // len(counts), _FEWEST_LANDMARKS, _MOST_LANDMARKS))
    if kernel == "minmax":
        chosen = np.random.default_rng(0).choice(len(counts), min(size, len(counts)), False, counts / counts.sum())
        return rows[chosen]
    holders = counts @ (rows > 0)
    columns = np.argsort(-holders, kind="stable")[: min(size, np.count_nonzero(holders))]
    return csr_array((np.ones(len(columns)), (np.arange(len(columns)), columns)), (len(columns) + 1, rows.shape[1]))


def _spectrum(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues that stand above the rounding of a float32 kernel, and their vectors."""
    energies, directions = scipy.linalg.eigh(gram, driver="evd", overwrite_a=True)
    kept = energies > 1e-8 * energies[-1]
    return energies[kept], directions[:, kept]


def _fits(basis: _Basis, groups: np.ndarray, values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each penalty, the features' weights, (r, C), and each training row's left-out prediction, (n, C)."""
    features, parts = basis.features, list(_chunks(len(basis.features)))
    sums = csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ values
    inverses = 1 / (basis.energies[:, None] + basis.offset * _PENALTIES)
    leverages = np.vstack([features[part] ** 2 @ inverses for part in parts])
    moments = sum(features[part].T @ sums[part] for part in parts)
    for inverse, own in zip(inverses.T, leverages.T, strict=True):
        weights, leverage = moments * inverse[:, None], own[groups, None]
        fitted = (features @ weights.astype(features.dtype))[groups]
        yield weights, (fitted - leverage * values) / (1 - leverage)


def _chunks(n: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, n, _CHUNK))
