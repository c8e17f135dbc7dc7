"""A run's id: a digest of all that its rows depend on, by which a file's rows are used again."""

import hashlib
import inspect
import json
from contextlib import suppress
from typing import Any

from ..._data import fingerprints
from ..._data.graphs import Graphs
from ..._training.loop import Watcher
from ...core._contexts.blocks import name_of
from ...core._contexts.schemas import as_read
from ...core._contexts.wiring import Schema
from ..classification import choose_per
from ..evaluation import Monitor
from ..prediction import has_targets


def digest(value: Any) -> str:
    # The letter keeps a spreadsheet from reading an id as a number.
    return "r" + hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def describe_monitor(monitor: Watcher) -> list[Any]:
    if isinstance(monitor, Monitor):
        parts = [part for part in (monitor.graphs, monitor.train) if part is not None]
        data = [[fingerprints.digest(part), part.vertex_classes.tolist()] for part in parts]
        return [list(monitor.names), monitor.prefix, data]
    with suppress(OSError, TypeError):
        return [name_of(monitor), inspect.getsource(monitor)]
    return [name_of(monitor)]


def describe_scoring(graphs: Graphs, test: Graphs | None, schema: Schema) -> list[Any]:
    """All that a run's accuracy depends on, besides its model."""
    if test is None:
        return [None, None]
    if has_targets(graphs):
        known = [(part.targets, part.vertex_targets, part.vertex_classes) for part in (graphs, test)]
        return [
            [fingerprints.digest(as_read(part, schema), *own[:2]), own[2].tolist()]
            for part, own in zip((graphs, test), known, strict=True)
        ]
    per_vertex = choose_per(graphs, None) == "vertex"
    classes = [(part.vertex_classes if per_vertex else part.classes).tolist() for part in (graphs, test)]
    return [
        [fingerprints.digest(as_read(part, schema)), own] for part, own in zip((graphs, test), classes, strict=True)
    ]
