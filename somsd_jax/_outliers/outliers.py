"""How unusual a graph is, and which of its vertices make it so."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from jaxtyping import Bool, Float, Int

from .._base.errors import check_whole
from .._data.graphs import Graphs, coded_categories
from .._data.notes import names_given
from .._inputs.labelling import Labelling, places_in, with_label_of
from .._model.model import Model, spec_of
from .._model.scores import Scores, score_levels
from .others import Others, spacing
from .ranges import excesses
from .reasons import Reasons
from .sizes import FEWEST_GRAPHS, SizeTrend

_RARE_UNIT, _FAR, _RARE_CATEGORY = range(3)
_USUAL_SHARE = 0.9
"""What is usual is judged by a quantile, since one gross outlier can carry a mean anywhere."""
_FENCE = 1.5
"""Tukey's, in interquartile ranges above the upper quartile."""
_LEAST_MARGIN = math.log(10)
"""Ten times less likely. Where most scores are alike, noise would otherwise decide which lie above the fence."""


class _Side:
    """One set of graphs, beside the reference, which is itself by default.

    Attributes:
        graphs: with the model's label.
        places: (V, c) each category's among those that the model knows, then "unknown".
        is_unknown: (V, c) whether it is that last.
    """

    def __init__(self, labelling: Labelling, levels: list[Scores], reference: "_Side | None" = None) -> None:
        self.graphs = with_label_of(levels[0].graphs, labelling.label_names, labelling.category_names)
        self.levels, self.reference = levels, reference or self
        self.winners = [np.asarray(level.encoding.winners, np.int64) for level in levels]
        self.others = Others(self.graphs, self.reference.graphs)
        self.places = _places(labelling, self.graphs)
        self.is_unknown = self.places == [len(code.known) for code in labelling.codes]
        self._excesses = excesses(self.graphs, self.reference.graphs, is_scaled=bool(set(labelling.scales) - {1}))
        columns = zip(self.places.T, self.reference.places.T, self.is_unknown.T, strict=True)
        self._holders = [self.others.counts(own, usual) * ~is_unknown for own, usual, is_unknown in columns]

    def squares(self, level: int, vectors: Float[np.ndarray, "N K"]) -> Float[np.ndarray, " V"]:
        """The squared distances to the nearest vertices of other graphs, by way of the units."""
        gaps = self.others.gaps(vectors, self.winners[level], self.reference.winners[level])
        return self.levels[level].errors + gaps

    def terms(self, level: int, ratios: Float[np.ndarray, " V"]) -> Float[np.ndarray, "V 3"]:
        """They add up to minus the log of an estimate of each vertex's likelihood."""
        units, usual_units, others = self.winners[level], self.reference.winners[level], self.others
        hits, n_units = others.counts(units, usual_units), self.levels[level].som.lattice.n_units
        terms = np.zeros((len(units), 3))
        terms[:, _RARE_UNIT] = np.log((others.size + 1) / (hits + 1))
        terms[:, _FAR] = np.maximum(ratios, self._excesses)
        for own, usual, holders in zip(self.places.T, self.reference.places.T, self._holders, strict=True):
            here = others.counts(own * n_units + units, usual * n_units + usual_units) * (holders > 0)
            terms[:, _RARE_CATEGORY] -= np.log((here + (holders + 1) / (others.size + 1)) / (hits + 1))
        return terms


@dataclass(frozen=True, eq=False)
class Outliers:
    """The higher a score, the more unusual. docs/exploring.md defines them.

    Attributes:
        scores: (G,) the highest score among each graph's vertices, less what its size accounts for.
        causes: (G,) the row of that vertex; the first of equals.
        vertex_scores: (V,) the mean over the levels.
        terms: (V, 3) the parts of those: its unit seldom wins, it is far from other vertices, its category is rare.
        ordinary: (G,) whether nothing about the graph stands out.
        vertex_ordinary: (V,) the same of each vertex. A graph is ordinary if its cause is.
    """

    scores: Float[np.ndarray, " G"]
    causes: Int[np.ndarray, " G"]
    vertex_scores: Float[np.ndarray, " V"]
    terms: Float[np.ndarray, "V 3"] = field(repr=False)
    ordinary: Bool[np.ndarray, " G"]
    vertex_ordinary: Bool[np.ndarray, " V"] = field(repr=False)
    _new_reasons: Callable[[], Reasons] = field(repr=False)

    def reason(self, row: int) -> str:
        """What is unusual at the vertex in this row, in the data's own terms. A graph's reason is its cause's."""
        check_whole("the vertex's row", row, 0, len(self.terms) - 1)
        return "nothing about it is unusual" if self.vertex_ordinary[row] else self._reasons(int(row))

    @cached_property
    def _reasons(self) -> Reasons:
        return self._new_reasons()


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
    by_level = zip(*(_on_level(side, level) for level in range(len(levels))), strict=True)
    terms, usual_terms = (np.mean(own, axis=0) for own in by_level)
    scores, usual_scores, graphs = terms.sum(axis=1), usual_terms.sum(axis=1), side.graphs
    highest = np.maximum.reduceat(usual_scores, reference.graphs.offsets[:-1])
    trend = SizeTrend(reference.graphs, highest)
    fence = _fence(highest - trend.allowances(reference.graphs) if len(highest) >= FEWEST_GRAPHS else usual_scores)
    fair = scores - trend.allowances(graphs)[graphs.graph_index]
    causes = np.lexsort((-scores, graphs.graph_index))[graphs.offsets[:-1]]
    is_ordinary = fair <= fence
    new_reasons = partial(Reasons, graphs, reference.graphs, scores, side.others.is_held, side.is_unknown)
    return Outliers(fair[causes], causes, scores, terms, is_ordinary[causes], is_ordinary, new_reasons)


def _places(labelling: Labelling, graphs: Graphs) -> Int[np.ndarray, "V c"]:
    places = np.empty((graphs.n_vertices, len(labelling.codes)), np.int64, order="F")
    for column, (code, (names, codes)) in enumerate(zip(labelling.codes, coded_categories(graphs), strict=True)):
        legend = names_given(graphs).get(labelling.category_names[column]) if labelling.category_names else None
        places[:, column] = places_in({name: place for place, name in enumerate(code.known)}, names, legend)[codes]
    return places


def _on_level(side: _Side, level: int) -> tuple[Float[np.ndarray, "V 3"], Float[np.ndarray, "R 3"]]:
    """The terms of the vertices, and of the reference's."""
    reference, som = side.reference, side.levels[level].som
    weighted = np.asarray(som.codebook, float) * np.asarray(som.weights)
    # An outlier drags its own unit and the idle ones around it, but not the median of the used ones.
    middle = np.median(weighted[np.unique(reference.winners[level])], axis=0)
    vectors = weighted - middle
    squares = reference.squares(level, vectors)
    # Where most vertices lie exactly on their unit, the step between units sets the scale, or else rounding does.
    rounding = max(float(np.finfo(np.float32).eps) ** 2 * 100 * (middle @ middle), 1e-30)
    usual = float(np.quantile(squares, _USUAL_SHARE, method="lower"))
    scale = max(usual, spacing(vectors, reference.winners[level]), rounding)
    own = of_reference = reference.terms(level, np.sqrt(squares / scale))
    if side is not reference:
        own = side.terms(level, np.sqrt(side.squares(level, vectors) / scale))
    return own, of_reference


def _fence(scores: Float[np.ndarray, " n"]) -> float:
    """The highest ordinary score."""
    lower, upper = np.quantile(scores, [0.25, 0.75], method="lower")
    return float(upper + max(_FENCE * (upper - lower), _LEAST_MARGIN))
