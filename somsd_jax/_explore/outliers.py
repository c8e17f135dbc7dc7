"""How unusual a graph is, and which of its vertices make it so."""

from dataclasses import dataclass

import numpy as np

from .._analysis.evaluation import Scores, score_levels
from .._data.graphs import Graphs, coded_categories
from .._models.model import Model, record_of
from ..core._measures.quantization import squared_errors
from ..core._steps.packed import unpack


@dataclass(frozen=True, eq=False)
class Outliers:
    """Scores of 0 or more; the higher, the more unusual. docs/exploring.md defines them.

    Attributes:
        scores: (G,) the highest score among each graph's vertices.
        causes: (G,) the row of that vertex; the first of equals.
        vertex_scores: (V,) the mean over the levels.
    """

    scores: np.ndarray
    causes: np.ndarray
    vertex_scores: np.ndarray


def find_outliers(model: Model, graphs: Graphs, *, reference: Graphs | None = None) -> Outliers:
    """Score each vertex by how far it is from its winner, how seldom that unit wins, and how rare its categories are.

    Args:
        model: a map, or a stack.
        graphs: the graphs to score.
        reference: the graphs that say what is usual, such as the training set; by default `graphs`.
    """
    levels = score_levels(model, graphs, warn=True)
    return outliers_of_levels(model, levels, levels if reference is None else score_levels(model, reference, warn=True))


def outliers_of_levels(model: Model, levels: list[Scores], usual: list[Scores]) -> Outliers:
    graphs = levels[0].graphs
    scores = np.mean([_surprise(model, *pair) for pair in zip(levels, usual, strict=True)], axis=0)
    causes = np.lexsort((-scores, graphs.graph_index))[graphs.offsets[:-1]]
    return Outliers(scores[causes], causes, scores)


def _surprise(model: Model, level: Scores, usual: Scores) -> np.ndarray:
    """(V,) minus the log of an estimate of each vertex's likelihood on one level."""
    units, usual_units, n_usual = level.encoding.winners, usual.encoding.winners, usual.graphs.n_vertices
    hits, errors = usual.index("usage").counts[units], _squared_errors(level)
    # A map that fits its data exactly has no error to compare with; rounding sets the floor.
    floor = np.finfo(np.float32).eps * np.mean((np.asarray(level.som.codebook) * np.asarray(level.som.weights)) ** 2)
    typical = max(float((errors if usual is level else _squared_errors(usual)).mean()), float(floor), 1e-30)
    surprise = np.log((n_usual + 1) / (hits + 1)) + np.log1p(errors / typical)
    for column, code in enumerate(record_of(model).wiring.labelling.codes):
        own, others = (_places(side.graphs, column, code.known) for side in (level, usual))
        is_known, n_units = own >= 0, model.lattice.n_units
        overall = (_counts(others, own) * is_known + 1) / (n_usual + 1)
        here = _counts(others * n_units + usual_units, own * n_units + units) * is_known
        surprise -= np.log((here + overall) / (hits + 1))
    return surprise


def _squared_errors(level: Scores) -> np.ndarray:
    return squared_errors(
        level.som, unpack(level.encoding.packed), level.encoding.winners, np.asarray(level.som.weights)
    )


def _places(graphs: Graphs, column: int, known: tuple[str, ...]) -> np.ndarray:
    """(V,) the place of each vertex's category among the known ones, or -1."""
    (names, codes), places = coded_categories(graphs)[column], {name: place for place, name in enumerate(known)}
    return np.array([places.get(name, -1) for name in names], np.int64)[codes]


def _counts(population: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    ordered = np.sort(population)
    return np.searchsorted(ordered, wanted, "right") - np.searchsorted(ordered, wanted, "left")
