"""scikit-learn estimators on graphs.

`X` is a `Graphs`, or a list of single graphs, as a split of one is. A data frame, an array and a list of SMILES or of
RDKit's molecules have a graph in each row.
"""

import warnings
from collections.abc import Hashable, Iterable, Sized
from typing import Any, Self, TypeAlias

import numpy as np
import scipy.sparse
from jaxtyping import Bool, Float, Shaped
from numpy.typing import ArrayLike
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin, clone
from sklearn.metrics import accuracy_score, r2_score
from sklearn.preprocessing import normalize
from sklearn.svm import SVC, LinearSVC, NuSVC
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from ._base.arrays import gather_runs
from ._base.conversion import as_classes, as_weights, is_given
from ._base.errors import InputError, check_choice, check_type
from ._data.checks import error_in
from ._data.classes import Per, are_of_vertices
from ._data.graphs import Graphs
from ._data.notes import outcome_names
from ._inputs.labels import Labels
from ._inputs.lattice import Lattice
from ._inputs.slots import Slots
from ._inputs.table import Backend, Distance
from ._model.fit import fit
from ._prediction.embedding import column_names
from ._prediction.features import Features, n_blocks
from ._prediction.kernels import Kernel
from ._prediction.predictor import Explanation, Predictor, linear_explanation, outputs_for
from ._prediction.sequences import are_sequences, causal_levels
from ._prediction.task import Outcome, check_not_in_label, check_outcomes, choose_task, outcomes_of
from ._readers.samples import columns_of_samples, graphs_of_samples
from ._readers.tables.frames import is_frame
from .core._internal import Batch, Context, Mu, Rule

__all__ = ["SomClassifier", "SomRegressor", "SomTransformer"]

Samples: TypeAlias = Graphs | Iterable[Graphs] | ArrayLike

_SETTINGS = "seed", "grid", "rule", "mu", "context", "labels", "slots", "distance", "backend"
_MOST_VERTICES = 300_000
"""Of the graphs that a default stack is trained on. The read-out learns from all."""
_SPREAD_OF_VECTORS = 2.0
"""A vector has one hit, so without a spread it is like no vector on another unit."""
_BY_DATA: Any = "by the data"


class _OnSamples(BaseEstimator):
    """Reads later tables as it read the one that it was fitted on."""

    _columns: dict[str, Any]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def _training_graphs(self, X: Samples, y: ArrayLike | None) -> Graphs:
        graphs = graphs_of_samples(X)
        self._columns = columns_of_samples(X, graphs)
        if isinstance(y, Sized) and "label" in self._columns and is_frame(X):
            _warn_of_unread_answers(X, outcome_names(graphs), y)
        return graphs

    def _graphs(self, X: Samples) -> Graphs:
        check_is_fitted(self)
        return graphs_of_samples(X, **self._columns)


class SomTransformer(TransformerMixin, _OnSamples):
    """Trains a map, and turns each graph into the sparse row of `embed`.

    Args:
        seed, grid, rule, mu, context, labels, slots, distance, backend: as in `somsd_jax.fit`.
        spread: as in `embed`.
        weighting: "sqrt" takes the square roots of the hits and scales each row to length 1; "counts" keeps them.
        per: "vertex" gives a row for each vertex: its own units, then its children's, then any parents'. The steps
            of sequences get nothing from their parents, which are their future.

    Attributes:
        model_: the trained `Model`.
    """

    def __init__(
        self,
        *,
        seed: int = 0,
        grid: tuple[int, int] | Lattice | None = None,
        rule: Rule | None = None,
        mu: Mu = None,
        context: Context | None = None,
        labels: Labels | None = None,
        slots: Slots = None,
        spread: float = 0.0,
        weighting: str = "sqrt",
        distance: Distance | None = None,
        backend: Backend = "auto",
        per: Per = "graph",
    ) -> None:
        self.seed, self.grid, self.rule, self.mu, self.context = seed, grid, rule, mu, context
        self.labels, self.slots, self.spread, self.weighting = labels, slots, spread, weighting
        self.distance, self.backend, self.per = distance, backend, per

    @classmethod
    def suiting(cls, graphs: Graphs, per: Per = "graph") -> Self:
        """The stack that the estimators train by default with a kernel, or for vertices."""
        if not graphs.n_slots:
            return cls(spread=_SPREAD_OF_VECTORS, per=per)
        if per == "vertex" and are_sequences(graphs):
            return cls(context=Context("merge"), per=per)
        if per == "vertex" or graphs.depth is None or not graphs.directed:
            context = Context("pooled", 5 if per == "graph" else 2, anchors=6)
            return cls(context=context, rule=Batch(epochs=10), per=per)
        return cls(context=Context(levels=2), slots="auto")

    def fit(self, X: Samples, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Self:
        """`sample_weight` has a number for each row of the features. A graph counts as its vertices do on average."""
        self._fit(self._training_graphs(X, y), y, sample_weight)
        return self

    def fit_transform(
        self, X: Samples, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> scipy.sparse.csr_array:
        graphs = self._training_graphs(X, y)  # A generator can be read only once.
        self._fit(graphs, y, sample_weight)
        return self._rows(graphs)

    def transform(self, X: Samples) -> scipy.sparse.csr_array:
        """(G, L·N), or a row for each vertex; sparse unless scikit-learn is set to give data frames."""
        return self._rows(self._graphs(X))

    def get_feature_names_out(self, input_features: Any = None) -> Shaped[np.ndarray, " F"]:
        check_is_fitted(self)
        model = causal_levels(self.model_) if self._causal else self.model_
        owners = ["", "children_", "parents_"][: n_blocks(model, self.per, self._causal)]
        return np.array([owner + name for owner in owners for name in column_names(model)], object)

    @property
    def _causal(self) -> bool:
        return self.per == "vertex" and self._of_sequences

    def _fit(self, graphs: Graphs, y: ArrayLike | None, sample_weight: ArrayLike | None) -> None:
        check_choice("the weighting", self.weighting, ("sqrt", "counts"))
        settings = {name: getattr(self, name) for name in _SETTINGS}
        _check_y(graphs, y, self.per)
        weights = _weights_of_graphs(graphs, sample_weight, self.per)
        self.model_ = fit(graphs, sample_weight=weights, progress=False, **settings)
        self._of_sequences = are_sequences(graphs)

    def _features(self, graphs: Graphs) -> Features:
        return Features(self.model_, graphs, self.per, self.spread, self._causal)

    def _rows(self, graphs: Graphs) -> scipy.sparse.csr_array:
        rows = _weighted(self._features(graphs), self.weighting)
        output = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        return rows if output == "default" else rows.toarray()


class _DefaultFeatures(SomTransformer):
    """Changes to an estimator's default stack, which is not known before the data. What is "by the data" stays."""


class _OnFeatures(_OnSamples):
    """What the classifier and the regressor share."""

    features: SomTransformer | None
    kernel: Kernel | None
    per: Per

    def set_params(self, **params: Any) -> Self:
        # A search may name a setting of a part that was left at its default.
        for name, default in self._default_parts().items():
            is_named = any(key.startswith(f"{name}__") for key in params)
            if is_named and params.get(name, getattr(self, name)) is None:
                params[name] = default
        return super().set_params(**params)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags

    def _score(
        self, metric: Any, predicted: Shaped[np.ndarray, " n"], y: ArrayLike, sample_weight: ArrayLike | None
    ) -> float:
        truth = as_classes(_as_column(y), len(predicted))
        known = np.array([value is not None for value in truth])
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(metric(truth[known].tolist(), predicted[known], sample_weight=weights))

    def _default_parts(self) -> dict[str, Any]:
        return {"features": _DefaultFeatures(context=_BY_DATA, rule=_BY_DATA, slots=_BY_DATA, spread=_BY_DATA)}

    def _part(self, name: str) -> Any:
        given = getattr(self, name)
        return self._default_parts()[name] if given is None else given

    def _unfitted_features(self, graphs: Graphs) -> Any:
        """Any transformer serves a classifier of graphs, such as a union of several maps."""
        features = clone(self._part("features"))
        if isinstance(features, _DefaultFeatures):
            settings = features.get_params(deep=False).items()
            changes = {name: value for name, value in settings if not (isinstance(value, str) and value == _BY_DATA)}
            is_stack = self.kernel is not None or self.per == "vertex" or not graphs.n_slots
            features = SomTransformer.suiting(graphs, self.per) if is_stack else SomTransformer()
            features.set_params(**changes)
        return features.set_params(per=self.per) if isinstance(features, SomTransformer) else features

    def _fit_predictor(self, graphs: Graphs, of: Outcome, sample_weight: ArrayLike | None) -> None:
        features = self._unfitted_features(graphs)
        check_type("with a kernel, features", features, SomTransformer, "a SomTransformer")
        most = len(graphs) * _MOST_VERTICES // graphs.n_vertices + 1
        if isinstance(self._part("features"), _DefaultFeatures) and most < len(graphs):
            sample = np.random.default_rng(0).permutation(len(graphs))[:most]
            weights = None if sample_weight is None else as_weights(sample_weight, _count(graphs, self.per))
            rows = sample if self.per == "graph" else gather_runs(graphs.offsets, sample)[0]
            self.features_ = features.fit(graphs[sample], sample_weight=None if weights is None else weights[rows])
        else:
            self.features_ = features.fit(graphs, sample_weight=sample_weight)
        options = {"per": self.per, "kernel": self.kernel, "spread": self.features_.spread}
        self.predictor_ = Predictor(self.features_.model_, graphs, of=of, sample_weight=sample_weight, **options)


class SomClassifier(ClassifierMixin, _OnFeatures):
    """A classifier on the features of a map. Search the map's settings as `features__grid` and so on.

    Args:
        features: by default `SomTransformer()`; with a kernel or per vertex, `SomTransformer.suiting`.
        classifier: any that takes sparse rows; by default `LinearSVC(C=10, dual=False)`, as chosen on INEX 2005.
        kernel: "minmax", "linear" or "sqrt", for a `Predictor` in place of that classifier.
        per: "vertex" to classify vertices. `y` and the predictions then have an entry for each.

    Attributes:
        features_: the fitted transformer.
        classifier_, predictor_: the one that was fitted.
        classes_: the classes.
    """

    def __init__(
        self,
        features: SomTransformer | None = None,
        classifier: Any = None,
        *,
        kernel: Kernel | None = None,
        per: Per = "graph",
    ) -> None:
        self.features, self.classifier, self.kernel, self.per = features, classifier, kernel, per

    def fit(self, X: Samples, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Without `y`, the classes are the data's own. Those that are None or NaN shape only the map."""
        graphs = self._training_graphs(X, y)
        graphs = graphs if y is None else graphs.with_classes(_as_column(y), self.per)
        classes, known = outcomes_of(graphs, "classes", self.per)
        if not known.any():
            hint = ", and these classes are the vertices'; give per='vertex'" if are_of_vertices(graphs) else ""
            raise error_in(graphs, f"each of the {len(graphs)} graphs needs a class, or at least some{hint}")
        check_outcomes(None, graphs, "classes", self.per)
        if self.kernel is None:
            self._fit_classifier(graphs, classes, known, sample_weight)
        elif self.classifier is None:
            self._fit_predictor(graphs, "classes", sample_weight)
            self.classes_ = np.array(self.predictor_.classes)
        else:
            raise InputError("give a kernel or a classifier, and not both")
        return self

    def predict(self, X: Samples) -> Shaped[np.ndarray, " n"]:
        check_is_fitted(self)
        if self.kernel is None:
            return self._call("predict", X)
        return self.classes_[self.predictor_.scores(self._graphs(X)).argmax(axis=1)]

    @available_if(lambda self: self.kernel or hasattr(self._part("classifier"), "decision_function"))
    def decision_function(self, X: Samples) -> Float[np.ndarray, "n ..."]:
        check_is_fitted(self)
        if self.kernel is None:
            return self._call("decision_function", X)
        scores = self.predictor_.scores(self._graphs(X))
        return scores[:, 1] - 0.5 if scores.shape[1] == 2 else scores

    @available_if(lambda self: hasattr(self._part("classifier"), "predict_proba"))
    def predict_proba(self, X: Samples) -> Float[np.ndarray, "n C"]:
        check_is_fitted(self)
        return self._call("predict_proba", X)

    def score(self, X: Samples, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy, over those whose class is known."""
        return self._score(accuracy_score, self.predict(X), y, sample_weight)

    def explain(self, X: Samples, class_: Any = None) -> Explanation:
        """As `Predictor.explain`. It needs a kernel, or a linear classifier."""
        check_is_fitted(self)
        if self.kernel is not None:
            return self.predictor_.explain(self._graphs(X), class_)
        weights, intercepts = self._linear_model()
        features = self.features_._features(self._graphs(X))  # noqa: SLF001
        rows = _weighted(features, self.features_.weighting)
        outputs = outputs_for(rows @ weights.T + intercepts, self.classes_.tolist(), class_)
        return linear_explanation(features, rows, weights, intercepts, outputs)

    def _fit_classifier(
        self,
        graphs: Graphs,
        classes: Shaped[np.ndarray, " n"],
        known: Bool[np.ndarray, " n"],
        sample_weight: ArrayLike | None,
    ) -> None:
        features, classifier = self._unfitted_features(graphs), clone(self._part("classifier"))
        of_features, of_classifier = {}, {}
        if sample_weight is not None:
            if not has_fit_parameter(classifier, "sample_weight"):
                raise InputError(f"{type(classifier).__name__} takes no sample_weight")
            of_classifier["sample_weight"] = as_weights(sample_weight, len(known))[known]
            if has_fit_parameter(features, "sample_weight"):
                of_features["sample_weight"] = sample_weight
        with config_context(transform_output="default"):  # The features stay sparse.
            rows = features.fit_transform(graphs, **of_features)[known]
            classifier.fit(rows, classes[known].tolist(), **of_classifier)
        self.features_, self.classifier_, self.classes_ = features, classifier, classifier.classes_

    def _linear_model(self) -> tuple[Float[np.ndarray, "C F"], Float[np.ndarray, " C"]]:
        """The weights and the intercept of each class's score."""
        classifier = self.classifier_
        if not (hasattr(classifier, "coef_") and isinstance(self.features_, SomTransformer)):
            raise InputError("only a kernel, or a linear classifier on a SomTransformer, can be explained")
        if isinstance(classifier, SVC | NuSVC) and len(self.classes_) > 2:
            raise InputError(
                f"{type(classifier).__name__} sets the classes one against one, so none has a score of its own to "
                "explain; use LinearSVC"
            )
        weights = np.atleast_2d(
            classifier.coef_.toarray() if scipy.sparse.issparse(classifier.coef_) else classifier.coef_
        )
        intercepts = np.resize(classifier.intercept_, len(weights))
        if len(weights) == 1:
            return np.vstack([-weights, weights]), np.r_[-intercepts, intercepts]
        return weights, intercepts

    def _call(self, method: str, X: Samples) -> Shaped[np.ndarray, "n ..."]:
        with config_context(transform_output="default"):
            return getattr(self.classifier_, method)(self.features_.transform(self._graphs(X)))

    def _default_parts(self) -> dict[str, Any]:
        return super()._default_parts() | {"classifier": LinearSVC(C=10, dual=False)}


class SomRegressor(RegressorMixin, _OnFeatures):
    """A `Predictor` of numbers, on a map that it trains. It reads the counts of the hits, which keep a graph's size.

    Args:
        features: by default `SomTransformer.suiting`. Its weighting is not used.
        kernel: "minmax", "linear" or "sqrt".
        per: "vertex" to predict for vertices. `y` and the predictions then have an entry for each.

    Attributes:
        features_, predictor_: the fitted transformer and read-out.
    """

    def __init__(
        self, features: SomTransformer | None = None, *, kernel: Kernel = "minmax", per: Per = "graph"
    ) -> None:
        self.features, self.kernel, self.per = features, kernel, per

    def fit(self, X: Samples, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Without `y`, the targets are the data's own. Those that are NaN shape only the map."""
        graphs = self._training_graphs(X, y)
        graphs = graphs if y is None else graphs.with_targets(_as_column(y), self.per)
        check_outcomes(None, graphs, *choose_task(graphs, "targets", self.per))
        self._fit_predictor(graphs, "targets", sample_weight)
        return self

    def predict(self, X: Samples) -> Float[np.ndarray, " n"]:
        check_is_fitted(self)
        return self.predictor_.predict(self._graphs(X))

    def score(self, X: Samples, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², over those whose target is known."""
        return self._score(r2_score, self.predict(X), y, sample_weight)

    def explain(self, X: Samples) -> Explanation:
        """As `Predictor.explain`."""
        check_is_fitted(self)
        return self.predictor_.explain(self._graphs(X))


def _check_y(graphs: Graphs, y: Any, per: Per) -> None:
    """A pipeline hands a transformer its `y`, which may be classes or numbers, or have any other shape."""
    if not isinstance(y, Sized):
        return
    values, count = _as_column(y), _count(graphs, per)
    if values.shape == (count,) and all(isinstance(value, Hashable) for value in values):
        of: Outcome = "targets" if values.dtype.kind == "f" else "classes"
        outcomes = as_classes(values, count)
        check_not_in_label(None, graphs, of, per, outcomes, is_given(outcomes))


def _warn_of_unread_answers(frame: Any, names: tuple[str, ...], y: Any) -> None:
    """Beside another `y`, a column such as a passenger's `class` may be meant as a feature."""
    for column in frame.columns:
        if str(column).lower() in map(str.lower, names) and not np.array_equal(frame[column], _as_column(y)):
            warnings.warn(f"the column {column} of X is taken as an answer; rename it to have it read", stacklevel=4)


def _weighted(features: Features, weighting: str) -> scipy.sparse.csr_array:
    return features.rows if weighting == "counts" else normalize(features.rows.sqrt())


def _count(graphs: Graphs, per: Per) -> int:
    return len(graphs) if per == "graph" else graphs.n_vertices


def _weights_of_graphs(graphs: Graphs, sample_weight: ArrayLike | None, per: Per) -> Float[np.ndarray, " G"] | None:
    if sample_weight is None:
        return None
    weights = as_weights(sample_weight, _count(graphs, per))
    return weights if per == "graph" else np.bincount(graphs.graph_index, weights) / np.diff(graphs.offsets)


def _as_column(y: Any) -> Shaped[np.ndarray, "n ..."]:
    """None stays None, and a number beside it a number. A table of one column is that column."""
    values = np.asarray(y) if hasattr(y, "__array__") else np.array(list(y), object)
    return values[:, 0] if values.shape[1:] == (1,) else values
