"""Where a run's maps start: at random, on the labels' principal plane, at a codebook, or at a trained model."""

import hashlib
from dataclasses import replace
from typing import Any

import jax
import numpy as np

from .._base.conversion import as_numbers
from .._base.errors import InputError, check_type
from .._inputs.labels import LARGEST_LABEL, Labels
from .._inputs.table import Backend
from ..core import Som
from ..core._internal import Context, Recipe, Spec
from .model import Model, spec_of


def codebooks_of(start: Any, spec: Spec) -> list[np.ndarray]:
    """Those that `fit`'s start gives to the first levels; none, if it is a name."""
    if isinstance(start, Model):
        return [level.codebook for level in start.levels]
    return [] if start is None or isinstance(start, str) else [_checked_codebook(start, spec)]


def with_start(recipe: Recipe, start: Any) -> Recipe:
    """For the levels that get no codebook."""
    if isinstance(start, str) and start not in ("pca", "random"):
        raise InputError(f"start must be 'pca', 'random', a Model or a codebook; got {start!r}")
    return recipe if start is None else recipe._replace(starts_on_plane=isinstance(start, str) and start == "pca")


def describe_start(recipe: Recipe, codebooks: list[np.ndarray]) -> dict[str, str]:
    if codebooks:
        return {"start": hashlib.sha256(b"".join(own.astype("<f4").tobytes() for own in codebooks)).hexdigest()}
    return {"start": "pca"} if recipe.starts_on_plane else {}


def started(drawn: tuple[Som, ...], codebooks: list[np.ndarray]) -> tuple[Som, ...]:
    given = tuple(som._replace(codebook=jax.device_put(own)) for som, own in zip(drawn, codebooks, strict=False))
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
