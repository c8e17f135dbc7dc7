"""What the explorer's scripts read, as JSON values."""

from contextlib import suppress
from typing import Any

import numpy as np

from .._analysis.evaluation import Scores
from .._base.arrays import gather_runs
from .._base.errors import InputError
from .._data import fingerprints
from .._data.classes import are_of_vertices, classes_of_units, numbered_classes, voters
from .._data.sketches import Sketcher, label_text
from .._inputs.lattice import Lattice, period_of
from .outliers import Outliers
from .regions import Clusters
from .units import describe_level

_TOP, _TOP_SKETCHES = 6, 3
_INDICES = {
    "E_somsd": "Label error per vertex (E_somsd)",
    "E_som": "Input error per vertex (E_som)",
    "C_0": "Variance of the children (C_0)",
    "C_pi_1": "Variance by slot (C_pi_1)",
    "C_pi_2": "Variance two steps down (C_pi_2)",
    "e": "Purity of substructures (e)",
    "E": "Purity of whole graphs (E)",
    "topographic_error": "Topographic error",
}


def geometry(lattice: Lattice) -> dict[str, Any]:
    sizes = {"width": lattice.width, "height": lattice.height, "topology": lattice.topology}
    period = period_of(lattice).tolist() if lattice.periodic else None
    return sizes | {"positions": np.round(lattice.positions, 6).tolist(), "period": period}


def colourings(level: Scores, clusters: Clusters) -> list[dict[str, Any]]:
    """Each has a value for every unit, or None. With `names`, the values are places among those."""
    graphs, winners, hits = level.graphs, level.encoding.winners, level.index("usage").counts
    found = [_colouring("hits", "Hits", hits, hits > 0, log=True)]
    voting = {"class": ("Class", np.arange(graphs.n_vertices)), "root_class": ("Class of the roots", voters(graphs))}
    classes, of_vertices = numbered_classes(graphs)
    if not graphs.directed and are_of_vertices(graphs):
        del voting["root_class"]
    for key, (title, rows) in voting.items() if classes else ():
        numbers = classes_of_units(winners[rows], of_vertices[rows], len(hits))
        found.append(_colouring(key, title, numbers, numbers >= 0, names=[str(name) for name in classes]))
    found.append(_colouring("u_matrix", "U-matrix", level.index("u_matrix").per_unit, hits >= 0))
    names = [str(number) for number in range(clusters.units.max() + 1)]
    found.append(_colouring("cluster", "Cluster", clusters.units, hits >= 0, names=names))
    for key, title in _INDICES.items():
        with suppress(InputError):  # Not every index is defined on all data.
            index = level.index(key)
            values = index.per_unit / np.maximum(index.counts, 1) if key.startswith("E_som") else index.per_unit
            found.append(_colouring(key, title, values, index.counts > 0))
    return found


def _colouring(key: str, title: str, values: np.ndarray, defined: np.ndarray, **options: Any) -> dict[str, Any]:
    numbers = [float(f"{value:.4g}") for value in values.tolist()] if values.dtype.kind == "f" else values.tolist()
    shown = [number if is_defined else None for number, is_defined in zip(numbers, defined, strict=True)]
    return {"key": key, "title": title, "values": shown, **options}


def units(level: Scores) -> list[dict[str, Any] | None]:
    """For each unit in use, lists of (value, count)."""
    sketch, width = Sketcher(level.graphs), level.som.lattice.width
    return [
        {
            "labels": list(unit.labels.items()),
            "classes": [(str(name), count) for name, count in unit.classes.items()],
            "substructures": [(sketch(found.row), found.hits) for found in unit.substructures[:_TOP_SKETCHES]],
            "children": [(y * width + x, count) for (x, y), count in unit.children.items()],
            "parents": [(y * width + x, count) for (x, y), count in unit.parents.items()],
        }
        if unit.hits
        else None
        for unit in describe_level(level, _TOP)
    ]


def traces(levels: list[Scores], clusters: list[Clusters], outliers: Outliers, chosen: np.ndarray) -> dict[str, Any]:
    """The graphs at these positions, in columns. Ids are text, since a script's numbers lose digits."""
    graphs, (rows, _) = levels[0].graphs[chosen], gather_runs(levels[0].graphs.offsets, chosen)
    _, examples, kinds = np.unique(fingerprints.of_labels(graphs), return_index=True, return_inverse=True)
    texts, places = np.unique(np.array([label_text(graphs, row) for row in examples], object), return_inverse=True)
    return {
        "directed": graphs.directed,
        "ids": [str(name) for name in graphs.graph_ids],
        "classes": [None if name is None else str(name) for name in graphs.classes],
        "sizes": np.diff(graphs.offsets).tolist(),
        "scores": np.round(outliers.scores[chosen], 1).tolist(),
        "clusters": [found.graphs[chosen].tolist() for found in clusters],
        "vertexIds": [str(name) for name in graphs.vertex_ids],
        "labelTexts": texts.tolist(),
        "labels": places[kinds].tolist(),
        "vertexScores": np.round(outliers.vertex_scores[rows]).astype(int).tolist(),
        "winners": [level.encoding.winners[rows].tolist() for level in levels],
        "degrees": graphs.out_degrees.tolist(),
        # Steps from the parent's row repeat from graph to graph, and so pack far better than rows.
        "steps": (graphs.edges.child - graphs.edges.parent).tolist(),
    }
