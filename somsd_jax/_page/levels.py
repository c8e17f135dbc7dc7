"""The counts and indices of a level's units, over all the graphs."""

from contextlib import suppress
from typing import Any

import numpy as np
from jaxtyping import Int

from .._base.arrays import offsets_of
from .._base.errors import InputError
from .._data.classes import Per, classes_of_units, voters
from .._model.scores import Scores
from .._units.contents import Contents

_INDICES = {
    "u_matrix": "U-matrix",
    "E_somsd": "Label error per vertex (E_somsd)",
    "E_som": "Input error per vertex (E_som)",
    "C_0": "Variance of the children (C_0)",
    "C_pi_1": "Variance by slot (C_pi_1)",
    "C_pi_2": "Variance two steps down (C_pi_2)",
    "e": "Subgraph purity (e)",
    "E": "Graph purity (E)",
    "topographic_error": "Topographic error",
}
_ROUNDING = 8 * float(np.finfo(np.float32).eps)


def unit_data(contents: Contents, classes: Int[np.ndarray, " V"], per: Per) -> dict[str, Any]:
    """`classes` has each vertex's class as a number, or -1. A graph's class counts once on a unit, as for a marker."""
    graphs, winners, n_units = contents.graphs, contents.winners, contents.lattice.n_units
    roots = voters(graphs)
    has_roots = graphs.directed and len(roots) < graphs.n_vertices
    counted = np.flatnonzero(classes >= 0)
    if per == "graph":
        pairs = graphs.graph_index[counted].astype(np.int64) * n_units + winners[counted]
        counted = counted[np.unique(pairs, return_index=True)[1]]
    return {
        "reach": contents.reach._asdict(),
        "hits": contents.hits,
        "classes": _class_counts(winners[counted], classes[counted], n_units),
        "rootClasses": classes_of_units(winners[roots], classes[roots], n_units) if has_roots else None,
        "indices": _indices(contents.level),
    }


def _class_counts(winners: np.ndarray, classes: np.ndarray, n_units: int) -> dict[str, np.ndarray]:
    """The page's `Tally`, with each unit's commonest first, and the lowest of equals."""
    keys, counts = np.unique(classes * n_units + winners, return_counts=True)
    values, units = np.divmod(keys, n_units)
    order = np.lexsort((-counts, units))
    return {
        "offsets": offsets_of(np.bincount(units, minlength=n_units)),
        "values": values[order],
        "counts": counts[order],
    }


def _indices(level: Scores) -> list[dict[str, Any]]:
    found = []
    for key, title in _INDICES.items():
        if key in ("e", "E") and level.graphs.depth is None:
            continue  # Their error would first search for a cycle to name.
        with suppress(InputError):  # Not every index is defined on all data.
            index = level.index(key)
            values = index.per_unit / np.maximum(index.counts, 1) if key.startswith("E_som") else index.per_unit
            values = np.where(values > _noise(level, key), values, 0)
            values = np.where((index.counts > 0) | (key == "u_matrix"), values, np.nan)
            found.append({"key": key, "title": title, "values": values.astype(np.float32)})
    return found


def _noise(level: Scores, key: str) -> float:
    """How large the index can be from rounding alone. A legend would spread its colours over that."""
    codebook = np.asarray(level.som.codebook)
    if key == "u_matrix":
        return _ROUNDING * float(np.abs(codebook * np.asarray(level.som.weights)).max(initial=0))
    if key.startswith("C_"):
        return (_ROUNDING * float(np.nanmax(np.abs(level.seen.labels), initial=0))) ** 2
    if key.startswith("E_som"):
        width = None if key == "E_som" else level.encoding.packed.layout.label_width
        return (_ROUNDING * float(np.abs(codebook[:, :width]).max(initial=0))) ** 2
    return 0
