"""Where a run's maps start: at random, on the labels' principal plane, at a codebook, or at a trained model."""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse

from .._base.conversion import as_numbers
from .._base.errors import InputError, check_type
from .._base.team import Team
from .._inputs.labelling import Coded
from .._inputs.labels import Labels
from .._inputs.lattice import Lattice, as_lattice
from .._inputs.layout import Backend
from .._inputs.scaling import LARGEST_LABEL
from ..core._internal import Context, Feed, Wiring
from .model import Model, record_of


class Start:
    """What `fit` got as `start`, checked against the model that is to be trained."""

    def __init__(self, start: Any, wiring: Wiring) -> None:
        self._wiring, self._is_pca = wiring, isinstance(start, str)
        self._codebooks: list[np.ndarray] = []
        if self._is_pca:
            if start != "pca":
                raise InputError(f"start must be 'pca', a Model or a codebook; got {start!r}")
        elif isinstance(start, Model):
            self._codebooks = [level.codebook for level in start.levels]
        elif start is not None:
            self._codebooks = [_checked_codebook(start, wiring)]

    def describe(self) -> dict[str, str]:
        if not self._codebooks:
            return {"start": "pca"} if self._is_pca else {}
        return {"start": hashlib.sha256(b"".join(own.astype("<f4").tobytes() for own in self._codebooks)).hexdigest()}

    def codebook(self, level: int, drawn: np.ndarray, feed: Feed, masses: np.ndarray | None, team: Team) -> np.ndarray:
        """`drawn` is the random start, of which a principal plane keeps the context."""
        if level < len(self._codebooks):
            return self._codebooks[level]
        if not self._is_pca:
            return drawn
        plane = _principal_plane(feed.coded, masses, self._wiring.lattice, team)
        return np.hstack([plane, drawn[:, plane.shape[1] :]], dtype=np.float32)


def brought_by(
    model: Model, grid: Any, context: Any, labels: Any, slots: Any, distance: Any, strict: bool, backend: Backend
) -> Wiring:
    """The wiring of a model to go on from. The other arguments are those of `fit`, and may only repeat it."""
    wiring = record_of(model).wiring
    own, lattice = replace(wiring.context, levels=len(model.levels)), wiring.lattice
    check_type("context", context, Context | None, "a Context, such as Context('pooled')")
    if context is not None and context.name == own.name:
        levels = own.levels if context.levels == "auto" else context.levels
        context = replace(context, levels=levels, parent_slots=context.parent_slots or own.parent_slots)
    sides = Lattice(lattice.width, lattice.height)
    differs = {
        "grid": grid is not None and as_lattice(grid) != (lattice if isinstance(grid, Lattice) else sides),
        "context": context not in (None, own),
        "labels": labels not in (None, Labels()),
        "slots": slots not in (None, "auto", wiring.slots),
        "distance": distance not in (None, wiring.distance),
    }
    for name in (name for name, does in differs.items() if does):
        raise InputError(f"a model to start from brings its own {name}; leave that setting out")
    return replace(wiring, context=own, strict=wiring.strict or bool(strict)).on(lattice, wiring.distance, backend)


def _checked_codebook(start: Any, wiring: Wiring) -> np.ndarray:
    codebook, lattice = as_numbers("the codebook to start from", start), wiring.lattice
    shape = lattice.n_units, wiring.layouts[0].n_columns
    if codebook.shape != shape:
        raise InputError(
            f"a codebook to start from needs the shape {shape}, for the first level on a grid of "
            f"{lattice.width}x{lattice.height}; got {codebook.shape}"
        )
    if not (np.abs(codebook) <= LARGEST_LABEL).all():
        raise InputError(f"a codebook to start from must be finite, and within ±{LARGEST_LABEL:g}")
    return codebook.astype(np.float32)


def _principal_plane(coded: Coded, masses: np.ndarray | None, lattice: Lattice, team: Team) -> np.ndarray:
    """(N, p) mean + u·√λ₁·e₁ + v·√λ₂·e₂, for u and v evenly spaced in [−1, 1], with u along the longer side."""
    n_vertices, n_numbers = coded.numbers.shape
    masses = np.ones(n_vertices) if masses is None else masses
    shares = masses / team.total(masses.sum())
    centre = team.total(shares @ coded.numbers)
    one_hot = [
        scipy.sparse.eye_array(size, format="csr")[own] for own, size in zip(coded.entries.T, coded.sizes, strict=True)
    ]
    labels = (
        scipy.sparse.hstack([scipy.sparse.csr_array(coded.numbers - centre), *one_hot], format="csr")
        if one_hot
        else coded.numbers - centre
    )
    mean = team.total(shares @ labels)
    products = labels.T @ (labels * shares[:, None])
    covariance = team.total(products.toarray() if one_hot else products) - np.outer(mean, mean)
    variances, directions = np.linalg.eigh(covariance)
    mean[:n_numbers] += centre

    y, x = np.divmod(np.arange(lattice.n_units), lattice.width)
    axes = [
        (2 * x - lattice.width + 1) / max(lattice.width - 1, 1),
        (2 * y - lattice.height + 1) / max(lattice.height - 1, 1),
    ]
    plane = np.tile(mean, (lattice.n_units, 1))
    longer_first = axes if lattice.width >= lattice.height else axes[::-1]
    for along, variance, direction in zip(longer_first, variances[::-1], directions.T[::-1], strict=False):
        # LAPACK's sign is arbitrary, and the map must not depend on it.
        sign = np.sign(direction[np.abs(direction).round(9).argmax()])
        plane += np.outer(along, sign * np.sqrt(max(variance, 0)) * direction)
    return plane
