"""As many of the graphs as there is room for."""

from typing import Any

import numpy as np

from .._base.arrays import gather_runs, offsets_of
from .._data.chemistry import as_molecules
from .._data.classes import class_numbers
from .._data.graphs import Graphs
from .._data.legends import shown_edge_categories
from .._data.sketches import label_texts, label_words, texts_of_rows
from .._drawing.depiction import bond_orders, formulas, vertex_texts
from .._drawing.layouts.molecular import Formulas
from .findings import Findings
from .packing import coded, packed
from .variables import variables_of

_UNUSUAL = 0.05
"""The share of the graphs, by their outlier scores, that a sample takes first."""
_LEAST_BYTES = 2
"""Of room for each vertex on each level. Repetitive data packs into less, but a browser must still unpack it."""
_LEAST_SHARE = 0.1
"""Of the room, for the graphs, however much the units of a tall stack have taken."""


def packed_within(findings: Findings, room: int) -> str:
    """The page's `PageData`, in about `room` bytes at most. One graph is always kept."""
    graphs, order = findings.graphs, _by_priority(findings)
    sizes = np.cumsum(np.diff(graphs.offsets)[order])

    def first(vertices: float) -> np.ndarray:
        return np.sort(order[: max(1, np.searchsorted(sizes, vertices, "right"))])

    chosen = first(room / _LEAST_BYTES / len(findings.contents))
    drawn = _formulas(graphs, chosen) if findings.kind == "molecule" else None
    while True:
        text = packed(findings.overview() | _Sample(findings, chosen).data(drawn))
        if len(text) <= room or len(chosen) == 1:
            return text
        fixed = len(packed([findings.overview(), findings.units]))
        share = max(room - fixed, _LEAST_SHARE * room) / (len(text) - fixed)
        if share >= 1:
            return text
        chosen = first(0.97 * share * sizes[len(chosen) - 1])


def _formulas(graphs: Graphs, chosen: np.ndarray) -> Formulas | None:
    """Of molecules: for all the rows and edges, but known only in the chosen graphs."""
    part = graphs[chosen]
    if not (molecules := as_molecules(part)):
        return None
    found, rows = Formulas.unknown(graphs), gather_runs(graphs.offsets, chosen)[0]
    found.places[rows], found.stereo[_edges_from(graphs, rows)] = formulas(part, molecules)
    return found


def _edges_from(graphs: Graphs, rows: np.ndarray) -> np.ndarray:
    return gather_runs(graphs.edges.offsets(graphs.n_vertices), rows)[0]


def _by_priority(findings: Findings) -> np.ndarray:
    """The graphs in the order in which a sample takes them: the unusual, cliffs, the most typical, then any."""
    scores, owners = findings.outliers.scores, findings.graphs.graph_index
    unusual = np.argsort(-scores, kind="stable")[: int(np.ceil(_UNUSUAL * len(scores)))]
    typical = owners[np.concatenate([rows[:1] for level in findings.typical[::-1] for rows in level])]
    cliffs = [g for *pair, _ in findings.predictions.cliffs for g in pair] if findings.predictions else []
    listed = np.concatenate(
        [unusual, np.array(cliffs, int), typical, np.random.default_rng(0).permutation(len(scores))]
    )
    return listed[np.sort(np.unique(listed, return_index=True)[1])]


class _Sample:
    """The graphs at some sorted positions, numbered anew."""

    def __init__(self, findings: Findings, chosen: np.ndarray) -> None:
        whole = findings.graphs
        self._findings, self._chosen, self._rows = findings, chosen, gather_runs(whole.offsets, chosen)[0]
        self._graphs = whole if len(chosen) == len(whole) else whole[chosen]
        self._new_rows = np.full(whole.n_vertices, -1)
        self._new_rows[self._rows] = np.arange(len(self._rows))

    def data(self, drawn: Formulas | None) -> dict[str, Any]:
        """`drawn` is of all the rows of molecules. The page lays other kinds out when it shows them."""
        findings, graphs, rows = self._findings, self._graphs, self._rows
        predictions = findings.predictions
        predicted = predictions.columns(self._chosen, rows) if predictions else []
        edge_texts = np.empty(0, object) if drawn else texts_of_rows(shown_edge_categories(graphs))
        # Steps from the row or the atom before repeat from graph to graph, and so pack far better than places.
        moves = np.diff(np.rint(64 * drawn.places[rows]).astype(int), axis=0, prepend=0) if drawn else None
        return {
            "levels": [self._level(number) for number in range(len(findings.contents))],
            "variables": variables_of(graphs, findings.holdings, findings.class_per, predicted),
            "prediction": predictions and predictions.data(self._chosen),
            "graphs": self._graph_columns(),
            "vertices": {
                "ids": _ids(graphs.vertex_ids.tolist()),
                "labels": coded(label_texts(graphs)),
                "categories": coded(label_words(graphs)) if graphs.label_width and graphs.categories.size else None,
                "texts": coded(vertex_texts(graphs)) if findings.kind in ("molecule", "sentence") else None,
                "scores": np.rint(10 * findings.outliers.vertex_scores[self._rows]).astype(int),
                "degrees": graphs.out_degrees,
                "moves": moves,
            },
            "edges": {
                "steps": graphs.edges.child - graphs.edges.parent,
                "labels": coded(edge_texts),
                "bonds": np.rint(2 * bond_orders(graphs)).astype(int) if drawn else None,
                "stereo": drawn.stereo[_edges_from(findings.graphs, rows)] if drawn else None,
            },
        }

    def _graph_columns(self) -> dict[str, Any]:
        findings, graphs, chosen = self._findings, self._graphs, self._chosen
        causes = findings.outliers.causes[chosen]
        return {
            "ids": list(map(str, graphs.graph_ids.tolist())),
            "sizes": np.diff(graphs.offsets),
            "classes": class_numbers(graphs.classes, findings.classes),
            "scores": findings.outliers.scores[chosen].astype(np.float64),
            "causes": causes - findings.graphs.offsets[chosen],
            "ordinary": findings.outliers.ordinary[chosen].astype(int),
            "reasons": coded(np.array(list(map(findings.outliers.reason, causes.tolist())), object)),
            "places": findings.places[chosen].astype(np.float32),
        }

    def _level(self, number: int) -> dict[str, Any]:
        findings = self._findings
        contents, clusters = findings.contents[number], findings.clusters[number]
        typical = np.concatenate(findings.typical[number])
        typical = typical[self._new_rows[typical] >= 0]
        offsets = offsets_of(np.bincount(contents.winners[typical], minlength=len(contents.hits)))
        return findings.units[number] | {
            "winners": contents.winners[self._rows],
            "typical": {"offsets": offsets, "values": self._new_rows[typical], "counts": contents.alike[typical]},
            "regions": [
                {"name": own.name, "summary": own.summary, "row": int(self._new_rows[own.row]) if own.hits else -1}
                for own in clusters.regions
            ],
            "regionOfUnit": clusters.units,
            "regionOfGraph": clusters.graphs[self._chosen],
        }


def _ids(ids: list[Any]) -> dict[str, Any]:
    """Each as the step from the one before: small whole numbers as they are, and others by their place among texts."""
    if set(map(type, ids)) == {int} and max(max(ids), -min(ids)) < 2**30:
        found: dict[str, Any] = {"names": None, "values": np.array(ids)}
    else:
        found = coded(np.array(list(map(str, ids)), object))
    return {"names": found["names"], "steps": np.diff(found["values"], prepend=0)}
