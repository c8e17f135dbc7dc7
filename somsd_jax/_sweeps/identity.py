"""A run's id: a digest of all that its rows depend on, by which a file's rows are used again."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import jax
import numpy as np

from .._base.code import as_numpy, held_by, source_of
from .._data import fingerprints
from .._data.classes import are_of_vertices
from .._data.graphs import Graphs
from .._data.siblings import lacks_order
from .._evaluation import Monitor
from .._model.loop import Watcher
from .._model.run import Run
from .._prediction.task import has_targets
from ..core._internal import Batch, Spec, as_read, name_of

REVISION = 4
"""Of training and scoring. It marks the runs whose settings gave other results in tables of format version 3."""

_DEEPEST = 6
"""A function may hold itself, or a whole library."""


def digest(value: Any) -> str:
    # The letter keeps a spreadsheet from reading an id as a number.
    return "r" + hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def revision_cell(run: Run, is_scored: bool) -> dict[str, int]:
    """Empty where the run comes out as it does in earlier tables, whose rows then still serve."""
    graphs, labelling = run.graphs, run.spec.labelling
    splits_units = isinstance(run.rule, Batch) and bool(labelling.flags or labelling.vocabularies)
    if is_scored and has_targets(graphs):
        return {"revision": REVISION + 1}  # The read-out of targets has changed since.
    scores_changed = is_scored and are_of_vertices(graphs)
    return {"revision": REVISION} if splits_units or scores_changed or lacks_order(graphs) else {}


def describe_monitor(monitor: Watcher) -> Any:
    if not isinstance(monitor, Monitor):
        return describe_value(monitor)
    parts = [part for part in (monitor.graphs, monitor.train) if part is not None]
    data = [[fingerprints.digest(part), part.vertex_classes.tolist()] for part in parts]
    return [list(monitor.names), monitor.prefix, data]


def describe_scoring(graphs: Graphs, test: Graphs | None, spec: Spec) -> list[Any]:
    """All that a run's accuracy depends on, besides its model."""
    if test is None:
        return [None, None]
    parts = [as_read(part, spec) for part in (graphs, test)]
    if has_targets(graphs) or are_of_vertices(graphs):
        return [describe_value(part) for part in parts]
    return [[fingerprints.digest(part), part.classes.tolist()] for part in parts]


def describe_value(value: Any, depth: int = _DEEPEST) -> Any:
    """JSON values that are the same in every process: data by its content, and code with the values that it holds."""
    if isinstance(value, float):
        return f"{value:.10g}"  # Machines differ in the last bits of a mean.
    if value is None or isinstance(value, str | int | np.generic):
        return value
    if isinstance(value, Graphs):
        texts = value.label_names, value.category_names, value.vertex_classes.tolist()
        return [fingerprints.digest(value, value.targets, value.vertex_targets), digest(texts)]
    if isinstance(value, np.ndarray | jax.Array):
        value = as_numpy(value)
        is_of_objects = value.dtype == object
        return [value.shape, digest(value.tolist()) if is_of_objects else hashlib.sha256(value.tobytes()).hexdigest()]
    if not depth:
        return name_of(value)
    if isinstance(value, list | tuple):
        return [describe_value(item, depth - 1) for item in value]
    if isinstance(value, Mapping):
        return describe_value([part for pair in value.items() for part in pair], depth)
    return [name_of(value), source_of(value), describe_value(held_by(value), depth)]
