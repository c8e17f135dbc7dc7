"""Kernel ridge regression on sparse rows. One Cholesky factor gives the fit, and every fit without a fold."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, Shaped
from scipy.linalg import blas, cho_solve, lapack
from scipy.sparse import csr_array

from .._base.arrays import offsets_of, pair_numbers
from .kernels import Kernel, chunks, distinct_rows, similarities

MOST_EXACT = 8000
"""Beyond this many distinct rows, a few landmarks stand for the kernel (Nyström), and the cost is linear."""
_MOST_LANDMARKS, _FEWEST_LANDMARKS, _MOST_CELLS = 4000, 300, 3 * 10**8
_JITTER = 1e-5
"""A diagonal grows by this share, so that the rounding of float32 leaves its matrix positive definite."""
_FEWEST_IN_FLOAT32, _STEADY = 1000, 3e-3
"""A large matrix whose penalty is this share of its diagonal is factored in float32, which takes half the time."""
_BATCH = 64

_Hat = Callable[[Int[np.ndarray, "b s"]], Float[np.ndarray, "b s s"]]
"""For b sets of distinct rows, how the sum of the values on each row moves the fit on the others of its set."""


class Fit(NamedTuple):
    """A row's scores are its similarities to the landmarks, times the weights, plus the constant.

    Attributes:
        landmarks: (m,) places among the training rows.
        weights: (m, C).
        constant: (C,) the scores of a row that is like no other.
    """

    landmarks: Int[np.ndarray, " m"]
    weights: Float[np.ndarray, "m C"]
    constant: Float[np.ndarray, " C"]


class Ridge:
    """The fits of (n, C) values: numbers, or bools with a column for each class. Equal rows are fitted as one."""

    def __init__(
        self, kernel: Kernel, rows: csr_array, values: Shaped[np.ndarray, "n C"], masses: Float[np.ndarray, " n"]
    ) -> None:
        self._kernel, self._masses, self._are_classes = kernel, masses, values.dtype == bool
        self._mean = np.average(values, axis=0, weights=masses)
        # `_left_out` needs the fit of a column of ones too.
        self._values = np.column_stack([values - self._mean, np.ones(len(values))]) * masses[:, None]
        self._firsts, self._groups = distinct_rows(rows)
        self._rows, self._counts = rows[self._firsts], np.bincount(self._groups, masses)
        self._sums = _sums_by(self._groups, self._values)
        self._landmarks = _landmarks(self._rows, self._counts)
        self._gram = similarities(kernel, self._rows[self._landmarks], self._rows[self._landmarks])
        # Added to the kernel, the offset gives the model an intercept.
        self._offset = float(self._gram.diagonal().mean())

    def solve(self, penalty: float, *folds: Int[np.ndarray, " n"]) -> tuple[Fit, list[Float[np.ndarray, "n C"]]]:
        """The fit; and for each array of folds, the scores of the training rows by fits without their own.

        The penalty is a multiple of a row's mean similarity to itself.
        """
        solver = self._exactly if len(self._landmarks) == len(self._counts) else self._by_landmarks
        weights, fitted, make_hat = solver(penalty * self._offset)
        weights = weights[:, :-1]
        fit = Fit(self._firsts[self._landmarks], weights, self._mean + self._offset * weights.sum(axis=0))
        if not folds:
            return fit, []
        hat = make_hat()
        return fit, [self._left_out(own, fitted, hat) for own in folds]

    def _exactly(self, penalty: float) -> tuple[np.ndarray, np.ndarray, Callable[[], _Hat]]:
        noise, means = penalty / self._counts, self._sums / self._counts[:, None]
        is_steady = len(noise) > _FEWEST_IN_FLOAT32 and np.all(noise > _STEADY * self._gram.diagonal())
        factor = _cholesky(np.add(self._gram, self._offset, dtype=np.float32 if is_steady else np.float64), noise)
        weights = _solved(factor, means)

        def make_hat() -> _Hat:
            features = _inverse(factor).T
            features *= (noise / np.sqrt(penalty))[:, None]
            return lambda rows: np.eye(rows.shape[1]) / self._counts[rows][:, None] - _products(features[rows])

        return weights, means - noise[:, None] * weights, make_hat

    def _by_landmarks(self, penalty: float) -> tuple[np.ndarray, np.ndarray, Callable[[], _Hat]]:
        """The similarities to the landmarks are whitened, and the fit is a linear one on those features."""
        whitening = _inverse(_cholesky(np.add(self._gram, self._offset, dtype=np.float64), 0)).astype(np.float32)
        landmarks, parts = self._rows[self._landmarks], list(chunks(len(self._counts)))
        features = np.empty((len(self._counts), len(whitening)), np.float32)
        moments, products = np.zeros_like(whitening, np.float64), np.zeros((len(whitening), self._sums.shape[1]))
        for part in parts:
            found = similarities(self._kernel, self._rows[part], landmarks)
            features[part] = _through(whitening, found + np.float32(self._offset))
            weighted = features[part] * np.sqrt(self._counts[part, None], dtype=np.float32)
            moments += blas.ssyrk(1, weighted.T, lower=True)
            products += features[part].T @ self._sums[part]
        factor = _cholesky(moments.T, penalty)
        coefficients = _solved(factor, products)
        fitted = np.vstack([features[part] @ coefficients for part in parts])

        def make_hat() -> _Hat:
            inverse = _inverse(factor).astype(np.float32)
            for part in parts:
                features[part] = _through(inverse, features[part])
            return lambda rows: _products(features[rows])

        return whitening.T @ coefficients, fitted, make_hat

    def _left_out(self, folds: Int[np.ndarray, " n"], fitted: np.ndarray, hat: _Hat) -> Float[np.ndarray, "n C"]:
        """A cell is the equal rows of one fold, with their count c and the sum s of their values. If f is the whole
        fit and H its hat matrix on a fold's cells, the fit z without them solves z = f − H (s − c z).
        """
        cells = pair_numbers(folds, self._groups)
        firsts, sums = np.unique(cells, return_index=True)[1], _sums_by(cells, self._values)
        groups = self._groups[firsts]
        fitted = fitted[groups]
        for batch in _batches(np.unique(folds[firsts], return_counts=True)[1]):
            own = hat(groups[batch])
            rest = np.eye(batch.shape[1]) - own * sums[batch, -1][:, None]
            fitted[batch] = np.linalg.solve(rest, fitted[batch] - own @ sums[batch])
        # The values were centred on a mean that has the fold in it. The fit of the ones centres them on the others'.
        of_folds = _sums_by(folds, self._values)[folds]
        shifts = of_folds[:, :-1] / np.maximum(self._masses.sum() - of_folds[:, -1:], 1)
        scores = fitted[cells, :-1] + shifts * fitted[cells, -1:] + self._mean
        # Without a fold, its own class is the rarer one, and the others' rates would decide each close call against it.
        return scores if self._are_classes else scores - shifts


def weighted_sums(
    kernel: Kernel, rows: csr_array, landmarks: csr_array, weights: Float[np.ndarray, "m C"]
) -> Float[np.ndarray, "n C"]:
    """The rows' scores, less the constant."""
    firsts, groups = distinct_rows(rows)
    parts = (similarities(kernel, rows[firsts[part]], landmarks) @ weights for part in chunks(len(firsts)))
    return np.vstack(list(parts))[groups]


def _landmarks(rows: csr_array, counts: np.ndarray) -> np.ndarray:
    """All the rows, or a sample that favours those with rare columns, which no other could stand for."""
    n = len(counts)
    if n <= MOST_EXACT:
        return np.arange(n)
    size = int(np.clip(_MOST_CELLS // n, _FEWEST_LANDMARKS, _MOST_LANDMARKS))
    holds = rows > 0
    chances = counts * (holds @ (1 / np.maximum(counts @ holds, 1e-30)))
    return np.random.default_rng(0).choice(n, min(size, n), False, chances / chances.sum())


def _cholesky(matrix: np.ndarray, diagonal: np.ndarray | float) -> np.ndarray:
    """The lower factor of matrix + diagonal, in the matrix's own memory. Only its upper triangle is read."""
    np.fill_diagonal(matrix, matrix.diagonal() * (1 + _JITTER) + diagonal)
    factor, failure = lapack.get_lapack_funcs("potrf", [matrix])(matrix.T, lower=True, overwrite_a=True)
    if failure:
        raise np.linalg.LinAlgError("the kernel is not positive definite")
    return factor


def _solved(factor: np.ndarray, values: np.ndarray) -> np.ndarray:
    scale = np.abs(values).max(axis=0) + 1e-300  # A target may be in any units.
    return cho_solve((factor, True), (values / scale).astype(factor.dtype), check_finite=False) * scale


def _inverse(factor: np.ndarray) -> np.ndarray:
    return lapack.get_lapack_funcs("trtri", [factor])(factor, lower=True, overwrite_c=True)[0]


def _through(lower: Float[np.ndarray, "m m"], rows: Float[np.ndarray, "n m"]) -> Float[np.ndarray, "n m"]:
    """rows · lowerᵀ in float32, at half the cost of a full matrix."""
    return blas.strmm(1, lower, rows.T, lower=True, overwrite_b=True).T


def _products(features: Float[np.ndarray, "b s r"]) -> Float[np.ndarray, "b s s"]:
    return features @ features.mT


def _sums_by(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ values


def _batches(sizes: np.ndarray) -> Iterator[np.ndarray]:
    """The items of consecutive runs of these sizes, as tables with a run in each row, and few enough to stay cached."""
    starts = offsets_of(sizes)[:-1]
    for size in np.unique(sizes):
        runs = starts[sizes == size, None] + np.arange(size)
        yield from np.array_split(runs, min(len(runs), runs.size // _BATCH + 1))
