"""Where a run's maps start: at random, on the labels' principal plane, at a codebook, or at a trained model."""

import hashlib
from dataclasses import replace
from typing import Any, Literal

import jax
import numpy as np
import scipy.sparse
from jaxtyping import Float

from .._base.conversion import as_numbers
from .._base.errors import InputError, check_type
from .._base.team import processes
from .._inputs.labelling import Coded
from .._inputs.labels import LARGEST_LABEL, Labels
from .._inputs.lattice import Lattice, MatrixLattice, places_of
from .._inputs.table import Backend
from ..core import Som
from ..core._internal import Context, Examples, Spec
from .model import Model, spec_of

Start = Literal["pca"] | list[np.ndarray]
"""Or the codebooks of the first levels, of which there may be none."""


def checked_start(start: Any, spec: Spec) -> Start:
    """From what `fit` got."""
    if isinstance(start, str):
        if start != "pca":
            raise InputError(f"start must be 'pca', a Model or a codebook; got {start!r}")
        return "pca"
    if isinstance(start, Model):
        return [level.codebook for level in start.levels]
    return [] if start is None else [_checked_codebook(start, spec)]


def describe_start(start: Start) -> dict[str, str]:
    if isinstance(start, str):
        return {"start": start}
    digest = hashlib.sha256(b"".join(codebook.astype("<f4").tobytes() for codebook in start))
    return {"start": digest.hexdigest()} if start else {}


def started(drawn: tuple[Som, ...], start: Start, spec: Spec, examples: Examples) -> tuple[Som, ...]:
    """`drawn` is the random start, of which a principal plane keeps the context."""
    if isinstance(start, str):
        plane = _principal_plane(spec.labelling.apply(examples.graphs, warn=False), examples.masses, spec.lattice)
        start = [np.hstack([plane, np.asarray(som.codebook)[:, plane.shape[1] :]], dtype=np.float32) for som in drawn]
    given = tuple(som._replace(codebook=jax.device_put(own)) for som, own in zip(drawn, start, strict=False))
    return given + drawn[len(given) :]


def brought_by(
    model: Model, grid: Any, context: Any, labels: Any, slots: Any, distance: Any, strict: bool, backend: Backend
) -> Spec:
    """The spec of a model to go on from. The other arguments are those of `fit`, and may only repeat it."""
    spec = spec_of(model)
    own, lattice = replace(spec.context, levels=len(model.levels)), spec.lattice
    check_type("context", context, Context | None, "a Context, such as Context('pooled')")
    if context is not None and context.name == own.name:
        levels = own.levels if context.levels == "auto" else context.levels
        context = replace(context, levels=levels, parent_slots=context.parent_slots or own.parent_slots)
    is_its_grid = grid is None or grid == lattice or np.array_equal(grid, (lattice.width, lattice.height))
    differs = {
        "grid": not is_its_grid,
        "context": context not in (None, own),
        "labels": labels not in (None, Labels()),
        "slots": slots not in (None, "auto", spec.slots),
        "distance": distance not in (None, spec.distance),
    }
    for name, does_differ in differs.items():
        if does_differ:
            raise InputError(f"a model to start from brings its own {name}; leave that setting out")
    return replace(spec, context=own, strict=spec.strict or bool(strict)).on(lattice, spec.distance, backend)


def _checked_codebook(start: Any, spec: Spec) -> np.ndarray:
    codebook, lattice = as_numbers("the codebook to start from", start), spec.lattice
    shape = lattice.n_units, spec.layouts[0].n_columns
    if codebook.shape != shape:
        raise InputError(
            f"a codebook to start from needs the shape {shape}, for the first level on a grid of "
            f"{lattice.width}x{lattice.height}; got {codebook.shape}"
        )
    if not (np.abs(codebook) <= LARGEST_LABEL).all():
        raise InputError(f"a codebook to start from must be finite, and within ±{LARGEST_LABEL:g}")
    return codebook.astype(np.float32)


def _principal_plane(coded: Coded, masses: np.ndarray | None, lattice: Lattice) -> np.ndarray:
    """(N, p) mean + u·√λ₁·e₁ + v·√λ₂·e₂, for u and v evenly spaced in [−1, 1], with u along the longer side."""
    n_vertices, n_numbers = coded.numbers.shape
    masses = np.ones(n_vertices) if masses is None else masses
    shares = masses / processes().total(masses.sum())
    centre = processes().total(shares @ coded.numbers)
    one_hot = [
        scipy.sparse.eye_array(size, format="csr")[own] for own, size in zip(coded.entries.T, coded.sizes, strict=True)
    ]
    labels = (
        scipy.sparse.hstack([scipy.sparse.csr_array(coded.numbers - centre), *one_hot], format="csr")
        if one_hot
        else coded.numbers - centre
    )
    mean = processes().total(shares @ labels)
    products = labels.T @ (labels * shares[:, None])
    covariance = processes().total(products.toarray() if one_hot else products) - np.outer(mean, mean)
    variances, directions = np.linalg.eigh(covariance)
    mean[:n_numbers] += centre

    plane = np.tile(mean, (lattice.n_units, 1))
    for along, variance, direction in zip(_axes(lattice), variances[::-1], directions.T[::-1], strict=False):
        # LAPACK's sign is arbitrary, and the map must not depend on it.
        sign = np.sign(direction[np.abs(direction).round(9).argmax()])
        plane += np.outer(along, sign * np.sqrt(max(variance, 0)) * direction)
    return plane


def _axes(lattice: Lattice) -> list[Float[np.ndarray, " N"]]:
    """u and v."""
    y, x = np.divmod(np.arange(lattice.n_units), lattice.width)
    if isinstance(lattice, MatrixLattice):
        x, y = places_of(lattice).T
    longer_first = (x, y) if x.max() >= y.max() else (y, x)
    return [(2 * axis - axis.max()) / (axis.max() or 1) for axis in longer_first]
