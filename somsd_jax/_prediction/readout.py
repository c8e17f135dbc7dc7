"""Kernel ridge regression on sparse rows, which chooses its penalty by predicting rows that it leaves out.

Ridge regression gives every left-out prediction in closed form, for all penalties, from one eigendecomposition.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import scipy.linalg
import scipy.sparse
from jaxtyping import Float, Int, Shaped
from scipy.sparse import csr_array

from .._base.arrays import identify_runs, offsets_of, pair_numbers
from .._base.conversion import narrowed
from .._data.classes import class_numbers, sorted_classes
from .holdout import Holdout
from .kernels import Kernel, column_shares, similarities

MOST_EXACT = 5000
"""Beyond this many distinct rows, a few landmarks stand for the kernel (Nyström), and the cost is linear."""
_MOST_LANDMARKS, _FEWEST_LANDMARKS, _MOST_CELLS = 4000, 300, 3 * 10**8
_PENALTIES = np.logspace(-3, 2, 16)
"""As multiples of a row's mean similarity to itself."""
_CHUNK, _BATCH, _SAMPLE = 4096, 64, 3000
_PARTS = 5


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
    projection: Float[np.ndarray, "m r"]
    features: Float[np.ndarray, "D r"]
    energies: Float[np.ndarray, " r"]


class _Ridge:
    """The fits of (n, C) values, for all the penalties."""

    def __init__(
        self,
        kernel: Kernel,
        rows: csr_array,
        values: Shaped[np.ndarray, "n C"],
        masses: Float[np.ndarray, " n"] | None = None,
    ) -> None:
        self._masses = np.ones(len(values)) if masses is None else masses
        self.kernel, self.mean = kernel, np.average(values, axis=0, weights=masses)
        self._values, self._are_classes = (values - self.mean) * self._masses[:, None], values.dtype == bool
        distinct, self._groups = _distinct(rows)
        self.basis = _basis(kernel, distinct, np.bincount(self._groups, masses))
        self._moments = self._moments_of(self._values)

    def solution(self, penalty: float) -> tuple[Float[np.ndarray, "m C"], Float[np.ndarray, " C"]]:
        """The landmarks' weights, and the constant."""
        weights = self.basis.projection @ (self._moments * self._inverses(penalty)[:, None])
        return weights, self.mean + self.basis.offset * weights.sum(axis=0)

    def scores(self, rows: csr_array, penalties: Float[np.ndarray, " k"]) -> list[Float[np.ndarray, "n C"]]:
        """For each penalty."""
        weights, constants = zip(*map(self.solution, penalties), strict=True)
        found = _scores(self.kernel, rows, self.basis.landmarks, np.hstack(weights)) + np.hstack(constants)
        return np.hsplit(found, len(penalties))

    def left_out(
        self, folds: Int[np.ndarray, " n"], penalties: Float[np.ndarray, " k"]
    ) -> Iterator[Float[np.ndarray, "n C"]]:
        """For each penalty, the scores of the training rows by fits without their folds.

        A cell is the equal rows of one fold, with their count c and the sum s of their values. If f is the whole
        fit and H its hat matrix on a fold's cells, the fit z without them solves z = f − H (s − c z).
        """
        features, cells = self.basis.features, pair_numbers(folds, self._groups)
        firsts, counts = np.unique(cells, return_index=True)[1], np.bincount(cells, self._masses)
        batches = list(_batches(np.unique(folds[firsts], return_counts=True)[1]))
        values = np.column_stack([self._values, self._masses])
        groups, sums, moments = self._groups[firsts], _sums_by(cells, values), self._moments_of(values)
        others = self._masses.sum() - np.bincount(folds, self._masses)
        # Without a fold, its own class is the rarer one, which would decide every close call against it. The fit of
        # the last column, of ones, takes that tilt out.
        tilts = _sums_by(folds, self._values)[folds] / np.maximum(others, 1)[folds, None]
        for penalty in penalties:
            inverses = self._inverses(penalty).astype(features.dtype)
            fitted = (features @ (moments * inverses[:, None]).astype(features.dtype))[groups].astype(np.float64)
            for batch in batches:
                own = features[groups[batch]]
                hat = ((own * inverses) @ own.mT).astype(np.float64)
                rest = np.eye(batch.shape[1]) - hat * counts[batch][:, None]
                fitted[batch] = np.linalg.solve(rest, fitted[batch] - hat @ sums[batch])
            scores = fitted[cells, :-1] + self.mean
            yield scores + tilts * fitted[cells, -1:] if self._are_classes else scores

    def _moments_of(self, values: np.ndarray) -> np.ndarray:
        sums = _sums_by(self._groups, values)
        return np.sum([self.basis.features[part].T @ sums[part] for part in _chunks(len(sums))], axis=0)

    def _inverses(self, penalty: float) -> np.ndarray:
        return 1 / (self.basis.energies + self.basis.offset * penalty)


class Readout:
    """Learns a number or a class for each row. A class is learned as a column of 0 and 1.

    Args:
        rows: (n, F), with no negative value.
        outcomes: (n,) floats, or classes as objects.
        kernel: how rows are compared.
        holdout: by default each row is left out alone.

    Attributes:
        classes: sorted, or None for numbers.
        held_out: (n,) each row's prediction by a model without its fold. It means nothing where the row's weight is 0.
            The rows lie in a few parts, and the penalty for each part's predictions is chosen on the others.
        parts: (n,) the part of each row.
        error: the least mean squared error of held-out predictions, which chose the penalty of the fit itself.
        other_errors: for each part, the least such error on the others.
        constant: (C,) the score of a row that is like no other.
    """

    def __init__(
        self, rows: csr_array, outcomes: Shaped[np.ndarray, " n"], kernel: Kernel, holdout: Holdout | None = None
    ) -> None:
        self.kernel, self.width = kernel, rows.shape[1]
        self.classes = sorted_classes(outcomes) if outcomes.dtype == object else None
        if self.classes is None:
            values = outcomes[:, None].astype(np.float64)
        else:
            values = class_numbers(outcomes, self.classes)[:, None] == np.arange(len(self.classes))
        holdout = holdout or Holdout.of_single_rows(len(outcomes))
        tuning, ridge = holdout.tuning or holdout, _Ridge(kernel, rows, values, holdout.masses)
        trials = _refitted(kernel, rows, values, tuning) if tuning.refits else ridge.left_out(tuning.folds, _PENALTIES)
        self.parts = holdout.folds % _PARTS
        sums, predictions = np.empty((len(_PENALTIES), _PARTS)), []
        for k, scores in enumerate(trials):
            # A score beyond 0 or 1 is no mistake about a class.
            misses = (scores if self.classes is None else scores.clip(0, 1)) - values
            sums[k] = np.bincount(self.parts, (misses**2).mean(axis=1) * tuning.weights, _PARTS) / tuning.weights.sum()
            predictions.append(self._decide(scores))
        errors = sums.sum(axis=1)
        others = errors[:, None] - (1 - 1e-9) * sums  # A part that has no others chooses for itself.
        self.error, self.other_errors, chosen = float(errors.min()), others.min(axis=0), others.argmin(axis=0)
        if holdout.tuning:
            needed = np.unique(chosen)
            for k, scores in zip(needed, ridge.left_out(holdout.folds, _PENALTIES[needed]), strict=True):
                predictions[k] = self._decide(scores)
        self.held_out = np.stack(predictions)[chosen[self.parts], np.arange(len(outcomes))]
        self._landmarks = ridge.basis.landmarks
        self._weights, self.constant = ridge.solution(_PENALTIES[errors.argmin()])

    def scores(self, rows: csr_array) -> Float[np.ndarray, "n C"]:
        """For each class, or the number as one column."""
        return _scores(self.kernel, rows, self._landmarks, self._weights) + self.constant

    def predict(self, rows: csr_array) -> Shaped[np.ndarray, " n"]:
        return self._decide(self.scores(rows))

    def shares(self, rows: csr_array, outputs: Int[np.ndarray, " n"]) -> csr_array:
        """What each cell adds to its row's score in the column `outputs`, besides the constant."""
        parts = _chunks(rows.shape[0])
        found = [column_shares(self.kernel, rows[p], self._landmarks, self._weights.T[outputs[p]]) for p in parts]
        return scipy.sparse.vstack(found, format="csr")

    def _decide(self, scores: Float[np.ndarray, "n C"]) -> Shaped[np.ndarray, " n"]:
        if self.classes is None:
            return scores[:, 0]
        return narrowed(np.fromiter(self.classes, object))[scores.argmax(axis=1)]


def best_readout(
    rows: csr_array,
    outcomes: Shaped[np.ndarray, " n"],
    kernels: Sequence[Kernel],
    widths: Sequence[int] = (),
    holdout: Holdout | None = None,
) -> Readout:
    """The one with the least error, of these kernels on so many leading columns. Many rows choose by a sample."""
    choices = list(product(kernels, widths or rows.shape[1:]))
    if len(choices) > 1 and len(outcomes) > MOST_EXACT:
        sample = np.random.default_rng(0).permutation(len(outcomes))[:_SAMPLE]
        sampled = None if holdout is None else holdout.take(sample)
        best = best_readout(rows[sample], outcomes[sample], kernels, widths, sampled)
        choices = [(best.kernel, best.width)]
    return best_of([Readout(rows[:, :width], outcomes, kernel, holdout) for kernel, width in choices])


def best_of(readouts: Sequence[Readout]) -> Readout:
    """The one with the least error. It takes each part's held-out predictions from the best on the other parts, since
    the best of many tries would flatter itself."""
    best = min(readouts, key=attrgetter("error"))
    others, predictions = np.stack([r.other_errors for r in readouts]), np.stack([r.held_out for r in readouts])
    best.held_out = predictions[others.argmin(axis=0)[best.parts], np.arange(len(best.parts))]
    best.other_errors = others.min(axis=0)
    return best


def _refitted(kernel: Kernel, rows: csr_array, values: np.ndarray, holdout: Holdout) -> Iterator[np.ndarray]:
    """For each penalty, (n, C) the scores of each fold's rows by a new fit; 0 for those that none predicts."""
    scores = np.zeros((len(_PENALTIES), *values.shape))
    for learned, held in holdout.splits():
        masses = holdout.take(np.flatnonzero(learned)).masses
        scores[:, held] = _Ridge(kernel, rows[learned], values[learned], masses).scores(rows[held], _PENALTIES)
    return iter(scores)


def _scores(kernel: Kernel, rows: csr_array, landmarks: csr_array, weights: np.ndarray) -> np.ndarray:
    distinct, groups = _distinct(rows)
    parts = (similarities(kernel, distinct[part], landmarks) for part in _chunks(distinct.shape[0]))
    return np.vstack([part @ weights for part in parts])[groups]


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


def _sums_by(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ values


def _batches(sizes: np.ndarray) -> Iterator[np.ndarray]:
    """The items of consecutive runs of these sizes, as tables with a run in each row, and few enough to stay cached."""
    starts = offsets_of(sizes)[:-1]
    for size in np.unique(sizes):
        runs = starts[sizes == size, None] + np.arange(size)
        yield from np.array_split(runs, min(len(runs), runs.size // _BATCH + 1))


def _chunks(n: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, n, _CHUNK))
