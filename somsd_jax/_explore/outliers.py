"""How unusual a graph is, and which of its vertices make it so."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .._base.errors import check_whole
from .._data.graphs import Graphs, coded_categories
from .._data.legends import shown_categories
from .._models.model import Model, record_of
from ..indices._scores import Scores, score_levels

_RARE_UNIT, _FAR, _RARE_CATEGORY = range(3)


class _Evidence(NamedTuple):
    """What the reference says of each vertex on one level.

    Attributes:
        terms: (V, 3) of its score.
        hits: (V,) of its unit.
        ratios: (V,) of its squared distance to the usual one.
        column, sharing: (V,) its oddest column of categories, and how many of those hits have its category there.
    """

    terms: np.ndarray
    hits: np.ndarray
    ratios: np.ndarray
    column: np.ndarray
    sharing: np.ndarray


class _Reasons:
    """A reason names the term that most exceeds its mean in the reference, on the level where it does so most."""

    def __init__(self, graphs: Graphs, levels: list[_Evidence], usual: list[_Evidence]) -> None:
        excess = np.array([own.terms - other.terms.mean(axis=0) for own, other in zip(levels, usual, strict=True)])
        self._terms = excess.mean(axis=0).argmax(axis=1)
        by_level = excess[:, np.arange(graphs.n_vertices), self._terms]
        self._level, self._is_odd = by_level.argmax(axis=0), by_level.mean(axis=0) > 0.1
        self._levels, self._categories, self._n_usual = levels, shown_categories(graphs), len(usual[0].hits)

    def __call__(self, row: int) -> str:
        if not self._is_odd[row]:
            return "nothing about it is unusual"
        found = self._levels[self._level[row]]
        unit, hits = "its unit" + f" on level {self._level[row]}" * (len(self._levels) > 1), found.hits[row]
        if self._terms[row] == _RARE_UNIT:
            return f"{unit} wins {f'only {hits:,}' if hits else 'none'} of the {self._n_usual:,} vertices"
        if self._terms[row] == _FAR:
            return f"it is {np.sqrt(found.ratios[row]):,.1f} times as far from {unit} as is usual"
        category = self._categories[row, found.column[row]] or "an empty category"
        if found.sharing[row] < 0:
            return f"the model does not know {category}"
        share = f"only {found.sharing[row]:,}" if found.sharing[row] else "none"
        return f"{category} is on {share} of the {hits:,} vertices of {unit}"


@dataclass(frozen=True, eq=False)
class Outliers:
    """Scores of 0 or more; the higher, the more unusual. docs/exploring.md defines them.

    Attributes:
        scores: (G,) the highest score among each graph's vertices.
        causes: (G,) the row of that vertex; the first of equals.
        vertex_scores: (V,) the mean over the levels.
        terms: (V, 3) the parts of those: the unit seldom wins, the vertex is far from it, its category is rare there.
    """

    scores: np.ndarray
    causes: np.ndarray
    vertex_scores: np.ndarray
    terms: np.ndarray = field(repr=False, default_factory=lambda: np.empty((0, 3)))
    _reasons: _Reasons | None = field(repr=False, default=None)

    def reason(self, row: int) -> str:
        """Why the vertex in this row has its score, in a few words. A graph's reason is that of its cause."""
        check_whole("the vertex's row", row, 0, len(self.terms) - 1)
        assert self._reasons
        return self._reasons(row)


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
    graphs, found = levels[0].graphs, [_evidence(model, *pair) for pair in zip(levels, usual, strict=True)]
    of_usual = found if usual is levels else [_evidence(model, level, level) for level in usual]
    terms = np.mean([level.terms for level in found], axis=0)
    scores = terms.sum(axis=1)
    causes = np.lexsort((-scores, graphs.graph_index))[graphs.offsets[:-1]]
    return Outliers(scores[causes], causes, scores, terms, _Reasons(graphs, found, of_usual))


def _evidence(model: Model, level: Scores, usual: Scores) -> _Evidence:
    """The terms add up to minus the log of an estimate of each vertex's likelihood."""
    units, usual_units, n_usual = level.encoding.winners, usual.encoding.winners, usual.graphs.n_vertices
    hits, terms = usual.index("usage").counts[units], np.zeros((len(units), 3))
    # A map that fits its data exactly has no error to compare with; rounding sets the floor.
    floor = np.finfo(np.float32).eps * np.mean((np.asarray(level.som.codebook) * np.asarray(level.som.weights)) ** 2)
    ratios = level.errors / max(float(usual.errors.mean()), float(floor), 1e-30)
    terms[:, _RARE_UNIT], terms[:, _FAR] = np.log((n_usual + 1) / (hits + 1)), np.log1p(ratios)
    oddest, sharing, highest = np.zeros(len(units), np.int32), np.zeros(len(units), np.int32), np.full(len(units), -1.0)
    for column, code in enumerate(record_of(model).wiring.labelling.codes):
        own, others = (_places(side.graphs, column, code.known) for side in (level, usual))
        is_known, n_units = own >= 0, model.lattice.n_units
        overall = (_counts(others, own) * is_known + 1) / (n_usual + 1)
        here = _counts(others * n_units + usual_units, own * n_units + units) * is_known
        term = -np.log((here + overall) / (hits + 1))
        terms[:, _RARE_CATEGORY] += term
        is_odder = term > highest
        oddest[is_odder], sharing[is_odder] = column, np.where(is_known, here, -1)[is_odder]
        highest = np.maximum(highest, term)
    return _Evidence(terms, hits, ratios, oddest, sharing)


def _places(graphs: Graphs, column: int, known: tuple[str, ...]) -> np.ndarray:
    """(V,) the place of each vertex's category among the known ones, or -1."""
    (names, codes), places = coded_categories(graphs)[column], {name: place for place, name in enumerate(known)}
    return np.array([places.get(name, -1) for name in names], np.int64)[codes]


def _counts(population: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """How often each of `wanted` is in the population."""
    values, counts = np.unique(population, return_counts=True)
    places = np.minimum(np.searchsorted(values, wanted), len(values) - 1)
    return counts[places] * (values[places] == wanted)
