"""How unusual a graph is, and which of its vertices make it so."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from .._base.errors import check_whole
from .._data.graphs import Graphs, coded_categories
from .._data.legends import shown_categories
from .._data.notes import names_given
from .._inputs.labelling import Labelling, places_in, with_label_of
from .._model.model import Model, spec_of
from .._model.scores import Scores, score_levels
from .others import Others, spacing
from .ranges import Excesses

_RARE_UNIT, _FAR, _RARE_CATEGORY = range(3)
_USUAL_SHARE = 0.9
"""What is usual is judged by a quantile, since one gross outlier can carry a mean anywhere."""
_RARE_SHARE = 0.01
"""Of the vertices, for a category that is worth naming on a unit of its own."""
_FEWEST_HITS = 3
"""With fewer, a unit's categories say less than its rarity does."""


class _Evidence(NamedTuple):
    """What the other graphs of the reference say of each vertex on one level.

    Attributes:
        terms: (V, 3) of its score.
        hits: (V,) of its unit.
        column, sharing: (V,) its oddest column of categories, and how many of those hits have its category there.
    """

    terms: Float[np.ndarray, "V 3"]
    hits: Int[np.ndarray, " V"]
    column: Int[np.ndarray, " V"]
    sharing: Int[np.ndarray, " V"]


class _Side:
    """One set of graphs, beside the reference, which is itself by default.

    Attributes:
        graphs: with the model's label.
        places: for each column of categories, (V,) each vertex's among those that the model knows, then "unknown".
        holders: for each column, (V,) the other graphs' vertices that have that category; -1 if it is unknown.
    """

    def __init__(self, labelling: Labelling, levels: list[Scores], reference: "_Side | None" = None) -> None:
        self.graphs = with_label_of(levels[0].graphs, labelling.label_names, labelling.category_names)
        self.levels, self.reference = levels, reference or self
        self.winners = [np.asarray(level.encoding.winners, np.int64) for level in levels]
        self.others = Others(self.graphs, self.reference.graphs)
        self.excesses = Excesses(self.graphs, self.reference.graphs, is_scaled=bool(set(labelling.scales) - {1}))
        self.places, self.holders = list[np.ndarray](), list[np.ndarray]()
        columns = zip(labelling.codes, coded_categories(self.graphs), strict=True)
        for column, (code, (names, codes)) in enumerate(columns):
            legend = None
            if labelling.category_names:
                legend = names_given(self.graphs).get(labelling.category_names[column])
            vocabulary = {name: place for place, name in enumerate(code.known)}
            places = places_in(vocabulary, names, legend).astype(np.int64)[codes]
            self.places.append(places)
            counts = self.others.counts(places, self.reference.places[column])
            self.holders.append(np.where(places < len(code.known), counts, -1))

    def squares(self, level: int, vectors: Float[np.ndarray, "N K"]) -> Float[np.ndarray, " V"]:
        """The squared distances to the nearest vertices of other graphs, by way of the units."""
        gaps = self.others.gaps(vectors, self.winners[level], self.reference.winners[level])
        return self.levels[level].errors + gaps

    def evidence(self, level: int, ratios: Float[np.ndarray, " V"]) -> _Evidence:
        """The terms add up to minus the log of an estimate of each vertex's likelihood."""
        units, usual_units, others = self.winners[level], self.reference.winners[level], self.others
        hits, n_units = others.counts(units, usual_units), self.levels[level].som.lattice.n_units
        terms = np.zeros((len(units), 3))
        terms[:, _RARE_UNIT] = np.log((others.size + 1) / (hits + 1))
        terms[:, _FAR] = np.maximum(ratios, self.excesses.sizes)
        oddest, sharing, highest = np.zeros_like(units), np.zeros_like(units), np.full(len(units), -1.0)
        columns = zip(self.places, self.reference.places, self.holders, strict=True)
        for column, (own, usual, holders) in enumerate(columns):
            here = np.where(holders < 0, 0, others.counts(own * n_units + units, usual * n_units + usual_units))
            overall = (np.maximum(holders, 0) + 1) / (others.size + 1)
            term = -np.log((here + overall) / (hits + 1))
            terms[:, _RARE_CATEGORY] += term
            is_odder = term > highest
            oddest[is_odder], sharing[is_odder] = column, here[is_odder]
            highest = np.maximum(highest, term)
        return _Evidence(terms, hits, oddest, sharing)


class _Reasons:
    """A reason names the term that most exceeds what is usual, on the level where it does so most."""

    def __init__(self, side: _Side, levels: list[_Evidence], usual: list[np.ndarray]) -> None:
        excess = np.array([level.terms - terms for level, terms in zip(levels, usual, strict=True)])
        self._terms = excess.mean(axis=0).argmax(axis=1)
        by_level = excess[:, np.arange(len(self._terms)), self._terms]
        self._level, self._is_odd = by_level.argmax(axis=0), by_level.mean(axis=0) > 0.1
        self._levels, self._holders, self._sizes = levels, side.holders, side.others.size
        self._categories, self._columns = shown_categories(side.graphs), side.graphs.category_names
        self._excesses = side.excesses
        self._others = "other vertices" if side.others.is_one_graph else "vertices of other graphs"

    def __call__(self, row: int) -> str:
        if not self._is_odd[row]:
            return "nothing about it is unusual"
        found, term = self._levels[self._level[row]], self._terms[row]
        level = f" on level {self._level[row]}" if len(self._levels) > 1 else ""
        hits, everything = found.hits[row], f"the {self._sizes[row]:,} {self._others}"
        if term == _FAR and found.terms[row, _FAR] == self._excesses.sizes[row]:
            return self._excesses.reason(row)
        if term == _FAR:
            times = np.floor(10 * found.terms[row, _FAR]) / 10
            return f"it lies at least {times:,.1f} times as far from the {self._others}{level} as is usual"
        if term == _RARE_CATEGORY:
            category, holders = self._category(row, found.column[row]), self._holders[found.column[row]][row]
            if holders < 0:
                return f"the model does not know {category}"
            if holders <= _RARE_SHARE * self._sizes[row] and (hits < _FEWEST_HITS or not holders):
                return f"{category} is on {_few(holders)} of {everything}"
            if hits >= _FEWEST_HITS and found.sharing[row] < hits:
                return f"{category} is on {_few(found.sharing[row])} of the {hits:,} {self._others} on its unit{level}"
        return f"its unit{level} wins {_few(hits)} of {everything}"

    def _category(self, row: int, column: int) -> str:
        """With its column's name, where the label has several."""
        category = self._categories[row, column]
        if len(self._columns) > 1:
            return f"{self._columns[column]} {category}" if category else f"an empty {self._columns[column]}"
        return category or "an empty category"


def _few(count: int) -> str:
    return f"only {count:,}" if count else "none"


@dataclass(frozen=True, eq=False)
class Outliers:
    """Scores of 0 or more; the higher, the more unusual. docs/exploring.md defines them.

    Attributes:
        scores: (G,) the highest score among each graph's vertices.
        causes: (G,) the row of that vertex; the first of equals.
        vertex_scores: (V,) the mean over the levels.
        terms: (V, 3) the parts of those: its unit seldom wins, it is far from other vertices, its category is rare.
    """

    scores: Float[np.ndarray, " G"]
    causes: Int[np.ndarray, " G"]
    vertex_scores: Float[np.ndarray, " V"]
    terms: Float[np.ndarray, "V 3"] = field(repr=False, default_factory=lambda: np.empty((0, 3)))
    _reasons: _Reasons | None = field(repr=False, default=None)

    def reason(self, row: int) -> str:
        """Why the vertex in this row has its score, in a few words. A graph's reason is that of its cause."""
        check_whole("the vertex's row", row, 0, len(self.terms) - 1)
        assert self._reasons
        return self._reasons(row)


def find_outliers(model: Model, graphs: Graphs, *, reference: Graphs | None = None) -> Outliers:
    """Score each vertex by how seldom its unit wins, how far it is from others, and how rare its categories are.

    Its own graph is left out of the reference, so an outlier that has won a unit for itself still stands out.

    Args:
        model: a map, or a stack.
        graphs: the graphs to score.
        reference: the graphs that say what is usual, such as the training set; by default `graphs`.
    """
    levels = score_levels(model, graphs, warn=True)
    return outliers_of_levels(model, levels, levels if reference is None else score_levels(model, reference, warn=True))


def outliers_of_levels(model: Model, levels: list[Scores], usual: list[Scores]) -> Outliers:
    labelling = spec_of(model).labelling
    reference = _Side(labelling, usual)
    side = reference if levels is usual else _Side(labelling, levels, reference)
    found, usual_terms = zip(*(_on_level(side, level) for level in range(len(levels))), strict=True)
    terms = np.mean([level.terms for level in found], axis=0)
    scores = terms.sum(axis=1)
    causes = np.lexsort((-scores, side.graphs.graph_index))[side.graphs.offsets[:-1]]
    return Outliers(scores[causes], causes, scores, terms, _Reasons(side, list(found), list(usual_terms)))


def _on_level(side: _Side, level: int) -> tuple[_Evidence, np.ndarray]:
    """The evidence, and (3,) the terms up to which a vertex is usual."""
    reference, som = side.reference, side.levels[level].som
    weighted = np.asarray(som.codebook, float) * np.asarray(som.weights)
    # An outlier drags its own unit and the idle ones around it, but not the median of the used ones.
    middle = np.median(weighted[np.unique(reference.winners[level])], axis=0)
    vectors = weighted - middle
    squares = reference.squares(level, vectors)
    # Where most vertices lie exactly on their unit, the step between units sets the scale, or else rounding does.
    rounding = max(float(np.finfo(np.float32).eps) ** 2 * 100 * (middle @ middle), 1e-30)
    scale = max(float(_usual(squares)), spacing(vectors, reference.winners[level]), rounding)
    own = of_reference = reference.evidence(level, np.sqrt(squares / scale))
    if side is not reference:
        own = side.evidence(level, np.sqrt(side.squares(level, vectors) / scale))
    usual = _usual(of_reference.terms)
    usual[_FAR] = 1
    return own, usual


def _usual(values: Float[np.ndarray, "V ..."]) -> Float[np.ndarray, "..."]:
    return np.quantile(values, _USUAL_SHARE, axis=0, method="lower")
