"""Classes and targets of graphs or vertices, from the units that they land on."""

import copy
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self, get_args

import numpy as np
from jaxtyping import Bool, Float, Int, Shaped
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from .._base.conversion import as_weights
from .._base.errors import InputError, check_choice, check_whole
from .._base.progress import progress
from .._data.checks import error_in
from .._data.classes import Per
from .._data.graphs import Graphs
from .._data.notes import reading_of
from .._model.model import Model, check_model, on_every_level
from .calibration import Decision, Odds
from .familiarity import Nearest, Seen
from .features import Features, candidates_for, longest_past
from .holdout import owners_of
from .kernels import Kernel
from .readout import Readout, learn_readouts, question_of, scores_of
from .reasons import names_of, nearest_in_words, strongest_vertices
from .sequences import are_sequences, causal_levels
from .splits import Split
from .task import Answers, Outcome, answers_of, check_read_with, outcomes_of

if TYPE_CHECKING:
    import pandas

_NEAREST_NAMED = 3


class Explanation(NamedTuple):
    """Why n graphs, or vertices, got their scores.

    Attributes:
        shares: (V,) each vertex's part in its graph's score. For predictions of vertices, a sparse (V, V) array,
            whose row v has the parts of v and its neighbours.
        constants: (n,) the rest of each score.
        scores: (n,) the predicted number, or the score of the class that is explained.
    """

    shares: Float[np.ndarray, " V"] | csr_array
    constants: Float[np.ndarray, " n"]
    scores: Float[np.ndarray, " n"]


class Predictor:
    """Kernel ridge regression on a trained map's hits. docs/predicting.md describes it.

    With several answers, `table` has them all, and `predictor[name]` is the predictor of one. A prediction for a step
    of a sequence depends on that step and its past alone.

    Args:
        model: a map, or a stack.
        graphs: those to learn from. Graphs and vertices with no class or target are left out.
        of: "targets", "classes" or "both"; by default targets, if there are any.
        per: "graph" or "vertex"; by default graphs, unless the classes are the vertices' own or only
            vertices have targets.
        split: what is held out: "random", "scaffold", "group:COLUMN", "time:COLUMN", or a column of train and test.
        kernel: "minmax", "linear" or "sqrt"; by default held-out data chooses.
        spread: as in `embed`. By default held-out data chooses, where labels have numbers.
        decide: "likeliest" for the most probable class, or "balanced" to decide at the base rates. By default the
            first, unless that collapses to the commonest class and there are no weights.
        sample_weight: how much each graph, or each vertex, counts in the fit and in `held_out`.

    Attributes:
        model: the levels that it reads. Give it to `read` as `like`.
        per, kernel, levels, spread: what was chosen.
        held_out_by, speaks_for: in words, what was left out, and the kind of new data that `held_out` stands for.
    """

    model: Model
    per: Per
    held_out_by: str
    speaks_for: str
    _past: int
    _readouts: dict[str, Readout]
    _items: Int[np.ndarray, " n"]
    """The training graphs or vertices, by their places in the data. A read-out's `items` are places in this."""
    _names: list[str]
    """Of each of those."""
    _seen: Seen

    def __init__(
        self,
        model: Model,
        graphs: Graphs,
        *,
        of: Answers | None = None,
        per: Per | None = None,
        split: str = "random",
        kernel: Kernel | None = None,
        spread: float | None = None,
        decide: Decision | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> None:
        check_model(model)
        check_choices(kernel, decide)
        self.per, answers = answers_of(model, graphs, of, per)
        parting, masses = Split.parse(split), weights_of(graphs, self.per, sample_weight)
        is_test = parting.test_set(graphs, self.per)
        learned = _to_learn_from(graphs, self.per, answers, masses, is_test)
        items = np.flatnonzero(np.any(list(learned.values()), axis=0))

        varies = any(_varies_within_graphs(graphs, self.per, answers[name][0], own) for name, own in learned.items())
        holdout = parting.holdout(graphs, self.per, items, varies)
        if masses is not None:
            holdout, decide = holdout.with_masses(masses[items]), decide or "likeliest"
        questions = []
        for name, own in learned.items():
            places = np.flatnonzero(own[items])
            if not holdout.weights[places].any():
                raise error_in(graphs, f"the split holds out no {self.per} whose {name} is known")
            questions.append(question_of(answers[name][0][own], places, holdout.take(places)))

        past = longest_past(graphs) if self.per == "vertex" and are_sequences(graphs) else 0
        model = causal_levels(model, graphs.source) if past else model
        with progress("learning the read-out"):
            features = Features(model, graphs, self.per, 0.0, past)
            candidates = candidates_for(features, items, kernel, spread)
            self._readouts = dict(zip(answers, learn_readouts(candidates, questions, decide), strict=True))
        setting = self._first.setting
        self._past = setting.width // (len(model.levels) * model.lattice.n_units) - 1 if past else 0
        top = model.level(setting.width // model.lattice.n_units - 1) if self.per == "graph" else model
        self.model = on_every_level(top, settings={**top.settings, "reading": reading_of(graphs)})
        self._items, self._names = items, names_of(graphs, self.per, items)
        owners = np.unique(owners_of(graphs, self.per, items))
        self._seen = Seen.of(model, graphs if len(owners) == len(graphs) else graphs[owners])

        self.held_out_by, self.speaks_for = holdout.how, holdout.speaks_for
        if is_test is not None:
            self._score_test_set(features.spread_by(setting.spread).rows[:, : setting.width], answers, is_test)
            self.held_out_by = f"the test set of {is_test.sum():,} in the column {parting.column} never learned"
            self.speaks_for = "data that stands to the training set as that test set does"
        if "supervised" in model.settings:
            self._withdraw_class_scores()

    def __repr__(self) -> str:
        what = self.of if len(self._readouts) == 1 else f"{len(self._readouts)} answers"
        return f"Predictor({what} per {self.per}, kernel {self.kernel}, {self.levels} level(s))"

    def __getitem__(self, answer: str) -> Self:
        check_choice("the answer", answer, self.answers)
        one = copy.copy(self)
        one._readouts = {answer: self._readouts[answer]}
        return one

    @property
    def answers(self) -> list[str]:
        """The names of the classes and targets that it predicts."""
        return list(self._readouts)

    @property
    def kernel(self) -> Kernel:
        """The kernel that was given or chosen."""
        return self._first.setting.kernel

    @property
    def spread(self) -> float:
        """The spread that was given or chosen, as in `embed`."""
        return self._first.setting.spread

    @property
    def levels(self) -> int:
        """How many of the model's levels it reads."""
        return len(self.model.levels)

    @property
    def of(self) -> Outcome:
        """Whether it predicts "targets" or "classes", for a predictor of one answer."""
        return "targets" if self._only.classes is None else "classes"

    @property
    def classes(self) -> list[Any] | None:
        """Sorted, or None for a target."""
        return self._only.classes

    @property
    def decide(self) -> Decision | None:
        """None for a target."""
        odds = self._only.odds
        return odds and ("balanced" if odds.handicaps.any() else "likeliest")

    @property
    def held_out(self) -> dict[str, float]:
        """As `score`, for data that was left out of the fit. NaN for classes that a supervised map has seen."""
        return self._only.held_out

    def predict(self, graphs: Graphs) -> Shaped[np.ndarray, " items"]:
        """Classes or numbers."""
        return self._only.predict(self._features(graphs).rows)

    def probabilities(self, graphs: Graphs) -> Float[np.ndarray, "items C"]:
        """For each of `classes`, calibrated on held-out data."""
        return self._odds.probabilities(self.scores(graphs))

    def margins(self, graphs: Graphs) -> Float[np.ndarray, "items C"]:
        """For each of `classes`, the logit that decides: the highest is predicted."""
        return self._odds.margins(self.scores(graphs))

    def scores(self, graphs: Graphs) -> Float[np.ndarray, "items C"]:
        """For each of `classes`, near 1 for the right one; or the numbers, as one column."""
        return self._only.scores(self._features(graphs).rows)

    def table(self, graphs: Graphs) -> "pandas.DataFrame":
        """The columns of `somsd predict`: the ids; `prediction`, then `low` and `high` or `p_CLASS`; `familiarity`."""
        rows, columns, closest = self._features(graphs).rows, dict[str, np.ndarray](), []
        readouts = list(self._readouts.values())
        for name, own, scores in zip(self.answers, readouts, scores_of(readouts, rows), strict=True):
            nearest, chances = own.nearest(rows), own.odds and own.odds.probabilities(scores)
            prefix = f"{name}_" if len(readouts) > 1 else ""
            columns |= {
                prefix + key: value for key, value in _columns(own, own.decide(scores), chances, nearest).items()
            }
            closest.append(nearest.similarities[:, 0])
        familiarity = np.max(closest, axis=0)
        if novelties := self._seen.novelties(self.model, graphs, self.per):
            familiarity[list(novelties)] = 0
            _warn_of_novelties(graphs, self.per, novelties)
        return _frame(ids_of(graphs, self.per) | columns | {"familiarity": familiarity})

    def held_out_table(self) -> "pandas.DataFrame":
        """The `truth`, and the columns of `table`, for each training graph or vertex as if it were new.

        The index has their places in the data. Under a split in time, the first half is not among them.
        """
        own = self._only
        nearest = own.nearest(None)
        columns = {"truth": own.named(own.truth), **_columns(own, own.held, own.held_chances, nearest)}
        table = _frame(columns | {"familiarity": nearest.similarities[:, 0]}).set_index(self._items[own.items])
        return table[own.pool.folds > 0] if own.pool.is_forward else table

    def score(self, graphs: Graphs) -> dict[str, float]:
        """`rmse` and `mae`; or `accuracy`, `balanced_accuracy`, `auc`, `average_precision` and `brier`.

        Each stands beside that of always guessing the mean or the base rates, such as `trivial_rmse`.
        """
        check_read_with(graphs, self.of, self.answers[0])
        outcomes, known = outcomes_of(graphs, self.of, self.per, self.answers[0])
        if not known.any():
            raise error_in(graphs, f"there are no {self.of} to score against, one for each {self.per}")
        return self._only.score(self._features(graphs).rows[known], outcomes[known])

    def explain(self, graphs: Graphs, class_: Any = None) -> Explanation:
        """Each vertex's share in the predicted number, or in the score of a class: by default the predicted one."""
        return self._explain(self._features(graphs), class_)[0]

    def nearest(self, graphs: Graphs, k: int = _NEAREST_NAMED) -> Nearest:
        """For each graph or vertex, the `places` in the training data of the k most alike, and their `similarities`."""
        check_whole("k", k, 1, len(self._only.items))
        found = self._only.pool.nearest(self._features(graphs).rows, k)
        return found._replace(places=self._items[self._only.items[found.places]])

    def reasons(self, graphs: Graphs) -> list[str]:
        """For each graph or vertex, in words: what is new in it, which vertices count most, and its nearest."""
        own, features = self._only, self._features(graphs)
        nearest = own.pool.nearest(features.rows, _NEAREST_NAMED)
        novelties, strongest = self._seen.novelties(self.model, graphs, self.per), [""] * len(nearest.places)
        if self.per == "graph" and graphs.n_vertices > len(graphs):
            why, outputs = self._explain(features, None)
            strongest = strongest_vertices(graphs, own, why.shares, outputs)
        parts = zip(
            (f"never seen in training: {novelties[k]}" if k in novelties else "" for k in range(len(strongest))),
            strongest,
            nearest_in_words(own, nearest, self._names),
            strict=True,
        )
        return ["; ".join(filter(None, texts)) for texts in parts]

    def anonymous(self) -> Self:
        """The same predictor, with the training graphs' places in the data instead of their ids and SMILES."""
        other = copy.copy(self)
        other._names = [f"{self.per} {item}" for item in self._items]
        return other

    @property
    def _first(self) -> Readout:
        return next(iter(self._readouts.values()))

    @property
    def _only(self) -> Readout:
        if len(self._readouts) > 1:
            cure = f"use table, or take one as in predictor[{self.answers[0]!r}]"
            raise InputError(f"the predictor has {len(self._readouts)} answers; {cure}")
        return self._first

    @property
    def _odds(self) -> Odds:
        if self._only.odds is None:
            raise InputError("a target has no probabilities; its intervals are the columns low and high of table")
        return self._only.odds

    def _features(self, graphs: Graphs) -> Features:
        return Features(self.model, graphs, self.per, self.spread, self._past)

    def _explain(self, features: Features, class_: Any) -> tuple[Explanation, Int[np.ndarray, " n"]]:
        """With the column of the scores that each row explains."""
        own = self._only
        scores = own.scores(features.rows)
        outputs = outputs_for(scores if own.odds is None else own.odds.margins(scores), own.classes, class_)
        shares = features.vertex_shares(own.shares(features.rows, outputs))
        return Explanation(shares, own.fit.constant[outputs], scores[np.arange(len(scores)), outputs]), outputs

    def _score_test_set(self, rows: csr_array, answers: Mapping[str, Any], is_test: Bool[np.ndarray, " items"]) -> None:
        for name, (outcomes, known) in answers.items():
            own, tested = self._readouts[name], known & is_test
            own.held_out.update(own.score(rows[tested], outcomes[tested]))

    def _withdraw_class_scores(self) -> None:
        for own in self._readouts.values():
            if own.classes:
                own.held_out.update({name: np.nan for name in own.held_out if not name.startswith("trivial_")})
                self.held_out_by = "nothing to hold out, as the map was trained with the classes; score a test set"
                self.speaks_for = "no new data"


def ids_of(graphs: Graphs, per: Per) -> dict[str, np.ndarray]:
    if per == "graph":
        return {"graph": graphs.graph_ids}
    return {"graph": graphs.graph_ids[graphs.graph_index], "vertex": graphs.vertex_ids}


def outputs_for(scores: Float[np.ndarray, "n C"], classes: list[Any] | None, class_: Any) -> Int[np.ndarray, " n"]:
    """The column of the scores to explain."""
    if class_ is None:
        return scores.argmax(axis=1)
    if classes is None or class_ not in classes:
        raise InputError(f"there is no class {class_!r} to explain; the classes are {classes or 'none'}")
    return np.full(len(scores), classes.index(class_))


def check_choices(kernel: Kernel | None, decide: Decision | None) -> None:
    if kernel is not None:
        check_choice("the kernel", kernel, get_args(Kernel))
    if decide is not None:
        check_choice("decide", decide, get_args(Decision))


def weights_of(graphs: Graphs, per: Per, given: ArrayLike | None) -> Float[np.ndarray, " items"] | None:
    return None if given is None else as_weights(given, len(graphs) if per == "graph" else graphs.n_vertices)


def _to_learn_from(
    graphs: Graphs, per: Per, answers: Mapping[str, Any], masses: np.ndarray | None, is_test: np.ndarray | None
) -> dict[str, Bool[np.ndarray, " items"]]:
    """For each answer, where it is known, has weight, and is not of the test set."""
    learned = {}
    for name, (outcomes, known) in answers.items():
        if is_test is not None and not (known & is_test).any():
            raise error_in(graphs, f"the split's test set has no {per} whose {name} is known")
        learned[name] = known & (True if masses is None else masses > 0) & (True if is_test is None else ~is_test)
        if learned[name].sum() < 2:
            what = name if len(answers) > 1 else "classes" if outcomes.dtype == object else "targets"
            raise error_in(graphs, f"to learn from, at least two need {what}, one for each {per}")
    return learned


def _varies_within_graphs(graphs: Graphs, per: Per, outcomes: np.ndarray, known: np.ndarray) -> bool:
    owners, outcomes = owners_of(graphs, per, np.flatnonzero(known)), outcomes[known]
    return bool(np.any((owners[1:] == owners[:-1]) & (outcomes[1:] != outcomes[:-1])))


def _columns(readout: Readout, decided: np.ndarray, chances: Any, nearest: Nearest) -> dict[str, np.ndarray]:
    if readout.classes is None:
        margins = readout.half_widths(decided, nearest)
        return {"prediction": decided, "low": decided - margins, "high": decided + margins}
    return {"prediction": readout.named(decided)} | {
        f"p_{name}": chances[:, k] for k, name in enumerate(readout.classes)
    }


def _frame(columns: dict[str, np.ndarray]) -> "pandas.DataFrame":
    import pandas  # It is slow to import.

    return pandas.DataFrame(columns)


def _warn_of_novelties(graphs: Graphs, per: Per, novelties: dict[int, str]) -> None:
    first = min(novelties)
    graph = graphs.graph_ids[owners_of(graphs, per, np.array(first))]
    count = f"{len(novelties):,} {'graph(s)' if per == 'graph' else 'vertices'}"
    cause = f"{count} hold what the training data did not, such as {novelties[first]} in graph {graph}"
    warnings.warn(str(error_in(graphs, f"{cause}; their familiarity is 0")), stacklevel=3)
