"""The explorer: the files of `page/` and the data, joined into one HTML file."""

import base64
import gzip
import json
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from .._analysis.evaluation import score_levels
from .._base.files import PathLike, write_bytes
from .._data.graphs import Graphs
from .._models.model import Model
from . import report_data
from .outliers import outliers_of_levels
from .regions import cluster_level

_SCRIPTS = "elements.js", "colours.js", "map.js", "graphs.js", "panels.js", "main.js"
_MOST_BYTES = 9_500_000
_MOST_WINNERS = 2_000_000
"""Repetitive data packs into little room, but a browser must still unpack it quickly."""
_LEAST_BYTES = 1_000_000
"""The graphs' room, however much the units of a tall stack have taken."""
_UNUSUAL = 0.05
"""The share of the graphs, by their outlier scores, that a sample takes first."""


def write_report(model: Model, graphs: Graphs, path: PathLike, *, n_clusters: int | None = None) -> None:
    """Write a page that explores the map, offline, in any recent browser.

    Colours and counts cover all the graphs. Where they would not fit into 10 MB, the page lists and traces the
    most unusual ones and a sample of the rest, and says so. `n_clusters` is as in `cluster`.
    """
    levels = score_levels(model, graphs, warn=True)
    clusters = [cluster_level(level.som, graphs, level.encoding.winners, n_clusters) for level in levels]
    outliers = outliers_of_levels(model, levels, levels)
    overview = {
        "title": Path(graphs.source).name if graphs.source else "SOM-SD explorer",
        "model": repr(model),
        "graphs": len(graphs),
        "vertices": graphs.n_vertices,
        **report_data.geometry(model.lattice),
        "colourings": [report_data.colourings(*pair) for pair in zip(levels, clusters, strict=True)],
    }
    # No text of the user's can end the script element once it has no "<".
    parts = {"overview": _as_json(overview).replace("<", r"\u003c")}
    parts["units"] = _packed([report_data.units(level) for level in levels])
    room = max(_MOST_BYTES - sum(map(len, parts.values())), _LEAST_BYTES)

    order = _by_priority(outliers.scores)
    sizes = np.cumsum(np.diff(graphs.offsets)[order])
    vertices = min(graphs.n_vertices, _MOST_WINNERS / len(levels))
    while True:
        chosen = np.sort(order[: max(1, np.searchsorted(sizes, vertices, "right"))])
        parts["graphs"] = _packed(report_data.traces(levels, clusters, outliers, chosen))
        if len(parts["graphs"]) <= room or len(chosen) == 1:
            break
        vertices *= 0.95 * room / len(parts["graphs"])

    parts |= {"style": _source("page.css"), "script": "\n".join(map(_source, _SCRIPTS))}
    write_bytes(path, Template(_source("page.html")).substitute(parts).encode())


def _by_priority(scores: np.ndarray) -> np.ndarray:
    """The graphs in the order in which a sample takes them."""
    unusual, rest = np.split(np.argsort(-scores, kind="stable"), [int(np.ceil(_UNUSUAL * len(scores)))])
    return np.concatenate([unusual, np.random.default_rng(0).permutation(rest)])


def _as_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def _packed(value: Any) -> str:
    return base64.b64encode(gzip.compress(_as_json(value).encode(), 5, mtime=0)).decode()


def _source(name: str) -> str:
    return (files(__package__) / "page" / name).read_text("utf-8")
