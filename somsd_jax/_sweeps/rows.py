"""The cells of a run's rows."""

import itertools
import json
import platform
from importlib.metadata import version
from typing import Any

import jax
import numpy as np

from .._data import fingerprints
from .._data.graphs import Graphs
from .._evaluation import flatten, report
from .._inputs.labels import Labels
from .._inputs.lattice import Lattice, describe_lattice
from .._model.model import Model
from .._model.run import Run
from .._model.scores import score_levels
from ..core._internal import describe_parts, mu_as_text, name_of
from .choices import Choice
from .columns import PACKAGES
from .table import Row


def measured_cells(model: Model, graphs: Graphs, test: Graphs | None, depth: int) -> list[Row]:
    """Of each level."""
    result = report(model, score_levels(model, graphs), test, depth, most_classes=0)
    levels = result["levels"]
    levels[-1] |= {name: value for name, value in result.get("targets", {}).items() if name in ("rmse", "mae")}
    return [
        {"level": i, **dict(itertools.zip_longest(("mu1", "mu2", "mu3"), level.mu)), **flatten(scores)}
        for i, (level, scores) in enumerate(zip(model.levels, levels, strict=True))
    ]


def history_cell(level: Model) -> Row:
    """Without the radius and the rate, whose names a table uses for their first values."""
    history = {name: values.tolist() for name, values in level.history.items() if name not in ("radius", "rate")}
    history["epoch"] = list(map(int, history["epoch"]))
    return {"history": json.dumps(history, separators=(",", ":"))}


def chosen_cells(choice: Choice, run: Run, graphs: Graphs) -> Row:
    """The settings that a table shows only on request. Defaults are spelled out, so that a baseline can name them."""
    labels, weights = choice.settings.get("labels") or Labels(), choice.settings.get("sample_weight")
    start, restarts = run.settings.get("start", "random"), run.restarts
    weighting = "equal" if weights is None else "w" + fingerprints.digest(graphs, np.asarray(weights, float))[:8]
    cells: dict[str, dict[str, Any]] = {
        "labels": {name: getattr(labels, name) for name in ("scale", "max_categories", "min_count")}
        | ({"vectors": "for " + " ".join(map(str, labels.vectors))} if labels.vectors else {}),
        "recipe": {"recipe": run.recipe.name},
        "slots": {"slots": run.spec.slots},
        "strict": {"strict": run.spec.strict},
        "start": {"start": start if start in ("random", "pca") else "s" + start[:8]},
        "sample_weight": {"sample_weight": weighting},
        "supervised": {} if run.examples.supervised else {"supervised": "none"},
        "restarts": {"restarts": restarts.count, "restarts_by": restarts.by} if restarts else {"restarts": 1},
    }
    row = {name: cell for shown in cells if shown in choice.shown for name, cell in cells[shown].items()}
    if run.settings.keys() & {"emphasis", "last_label_share"}:
        row["recipe"] = run.recipe.name
    if type(run.spec.lattice) is not Lattice:
        row["lattice"] = describe_lattice(run.spec.lattice)
    return row | choice.names


def setting_cells(run: Run) -> Row:
    settings, sizes, parts = run.settings, run.spec.describe(), describe_parts(run.spec)
    context, seed = sizes["context"], settings["seed"]
    row = {"data": "d" + settings["data"][:8], "seed": seed if isinstance(seed, int) else f"key {seed}"}
    row |= {"mu": mu_as_text(settings["mu"]), **sizes["lattice"]}
    if "distance" in parts:
        row["distance"] = parts["distance"]["name"]
    row |= {name: settings[name] for name in ("backend", "rule", "epochs")}
    if "update" in settings:
        row["rule"] = "{name} {code:.6}".format(**settings["update"])
    row["neighbourhood"] = name_of(run.rule.neighbourhood)
    if supervised := run.examples.supervised:
        row |= {"supervised": supervised.form, "strength": supervised.strength}
    for name in ("radius", "rate"):
        schedule = settings.get(name, {})
        row |= {
            name: schedule.get("start"),
            f"final_{name}": schedule.get("end"),
            f"{name}_decay": schedule.get("shape"),
        }
    name = context.pop("name")
    return row | {"context": "none" if run.spec.is_plain else name} | context


def version_cells() -> Row:
    versions = {package: version(package) for package in PACKAGES}
    return versions | {"python": platform.python_version(), "device": jax.devices()[0].device_kind}
