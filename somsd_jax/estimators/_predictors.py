"""The classifier and the regressor: a `Predictor`, or a classifier of the user's, on a map that they train."""

from typing import Any, Self

import numpy as np
import scipy.sparse
from jaxtyping import Bool, Float, Shaped
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import ClassifierMixin, RegressorMixin, clone
from sklearn.metrics import accuracy_score, r2_score
from sklearn.svm import SVC, LinearSVC, NuSVC
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from .._base.conversion import as_classes, as_weights
from .._base.errors import InputError, check_type
from .._data.checks import error_in
from .._data.classes import Per, are_of_vertices
from .._data.graphs import Graphs
from .._prediction.calibration import Decision
from .._prediction.kernels import Kernel
from .._prediction.predictor import Explanation, Predictor, outputs_for
from .._prediction.stack import sample_for_stack
from .._prediction.task import Outcome, answers_of, check_outcomes, outcomes_of, with_one_answer
from ._transformer import (
    BY_DATA,
    DefaultFeatures,
    OnSamples,
    Samples,
    SomTransformer,
    as_column,
    count_of,
    is_by_data,
    weighted,
)


class _OnFeatures(OnSamples):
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
        truth = as_classes(as_column(y), len(predicted))
        known = np.array([value is not None for value in truth])
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(metric(truth[known].tolist(), predicted[known], sample_weight=weights))

    def _default_parts(self) -> dict[str, Any]:
        return {"features": DefaultFeatures(context=BY_DATA, rule=BY_DATA, slots=BY_DATA, spread=BY_DATA)}

    def _part(self, name: str) -> Any:
        given = getattr(self, name)
        return self._default_parts()[name] if given is None else given

    def _unfitted_features(self, graphs: Graphs) -> Any:
        """Any transformer serves a classifier of graphs, such as a union of several maps."""
        features = clone(self._part("features"))
        if isinstance(features, DefaultFeatures):
            features = features.resolved(graphs, self.per)
        return features.set_params(per=self.per) if isinstance(features, SomTransformer) else features

    def _fit_predictor(self, graphs: Graphs, of: Outcome, sample_weight: ArrayLike | None, **options: Any) -> None:
        graphs, given, features = with_one_answer(graphs), self._part("features"), self._unfitted_features(graphs)
        check_type("with a kernel, features", features, SomTransformer, "a SomTransformer")
        answers_of(None, graphs, of, self.per)  # A mistake should not wait for the map.
        weights = None if sample_weight is None else as_weights(sample_weight, count_of(graphs, self.per))
        is_default = isinstance(given, DefaultFeatures)
        mapped, own = sample_for_stack(graphs, self.per, weights) if is_default else (graphs, weights)
        self.features_ = features.fit(mapped, sample_weight=own)
        options |= {
            "per": self.per,
            "kernel": self.kernel,
            "spread": None if is_by_data(given.spread) else given.spread,
        }
        self.predictor_ = Predictor(features.model_, graphs, of=of, sample_weight=weights, **options)
        features.spread = self.predictor_.spread


class SomClassifier(ClassifierMixin, _OnFeatures):
    """A `Predictor` of classes, on a map that it trains. Search the map's settings as `features__grid` and so on.

    Args:
        features: by default `SomTransformer.suiting`. Any other kind of transformer gets a `classifier`.
        classifier: any that takes sparse rows, in place of the predictor. Where one is needed and none is given,
            `LinearSVC(C=10, dual=False)`.
        kernel, decide: as in `Predictor`.
        per: "vertex" to classify vertices. `y` and the predictions then have an entry for each.

    Attributes:
        features_: the fitted transformer.
        predictor_, classifier_: the one that was fitted.
        classes_: the classes.
    """

    def __init__(
        self,
        features: SomTransformer | None = None,
        classifier: Any = None,
        *,
        kernel: Kernel | None = None,
        per: Per = "graph",
        decide: Decision | None = None,
    ) -> None:
        self.features, self.classifier, self.kernel, self.per, self.decide = features, classifier, kernel, per, decide

    def fit(self, X: Samples, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Without `y`, the classes are the data's own. Those that are None or NaN shape only the map."""
        graphs = self._training_graphs(X, y)
        graphs = graphs if y is None else graphs.with_classes(as_column(y), self.per)
        classes, known = outcomes_of(graphs, "classes", self.per)
        if not known.any():
            hint = ", and these classes are the vertices'; give per='vertex'" if are_of_vertices(graphs) else ""
            raise error_in(graphs, f"each of the {len(graphs)} graphs needs a class, or at least some{hint}")
        if self.classifier is not None and (self.kernel or self.decide):
            raise InputError(f"give {'a kernel' if self.kernel else 'decide'} or a classifier, and not both")
        for earlier in "predictor_", "classifier_":
            self.__dict__.pop(earlier, None)
        if self._has_predictor:
            self._fit_predictor(graphs, "classes", sample_weight, decide=self.decide)
            self.classes_ = np.array(self.predictor_.classes)
        else:
            check_outcomes(None, graphs, "classes", self.per)
            self._fit_classifier(graphs, classes, known, sample_weight)
        return self

    def predict(self, X: Samples) -> Shaped[np.ndarray, " n"]:
        """(n,) the class of each graph, or of each vertex."""
        check_is_fitted(self)
        if not self._has_predictor:
            return self._call("predict", X)
        return self.classes_[self.predictor_.margins(self._graphs(X)).argmax(axis=1)]

    @available_if(lambda self: self._has_predictor or hasattr(self._part("classifier"), "decision_function"))
    def decision_function(self, X: Samples) -> Float[np.ndarray, "n ..."]:
        """(n, C) a margin for each class; with two classes (n,), which is positive for the second."""
        check_is_fitted(self)
        if not self._has_predictor:
            return self._call("decision_function", X)
        margins = self.predictor_.margins(self._graphs(X))
        return margins[:, 1] - margins[:, 0] if margins.shape[1] == 2 else margins

    @available_if(lambda self: self._has_predictor or hasattr(self._part("classifier"), "predict_proba"))
    def predict_proba(self, X: Samples) -> Float[np.ndarray, "n C"]:
        """(n, C) the probability of each of `classes_`."""
        check_is_fitted(self)
        if not self._has_predictor:
            return self._call("predict_proba", X)
        return self.predictor_.probabilities(self._graphs(X))

    def score(self, X: Samples, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy, over those whose class is known."""
        return self._score(accuracy_score, self.predict(X), y, sample_weight)

    def explain(self, X: Samples, class_: Any = None) -> Explanation:
        """As `Predictor.explain`. A classifier of your own must be linear."""
        check_is_fitted(self)
        if self._has_predictor:
            return self.predictor_.explain(self._graphs(X), class_)
        weights, intercepts = self._linear_model()
        features = self.features_._features(self._graphs(X))  # noqa: SLF001
        rows = weighted(features, self.features_.weighting)
        outputs = outputs_for(rows @ weights.T + intercepts, self.classes_.tolist(), class_)
        cells = rows.tocoo().astype(np.float64)
        cells.data *= weights[outputs[cells.row], cells.col]
        scores = cells.sum(axis=1) + intercepts[outputs]
        return Explanation(features.vertex_shares(cells.tocsr()), intercepts[outputs], scores)

    @property
    def _has_predictor(self) -> bool:
        is_asked_for = bool(self.kernel or self.decide)
        return self.classifier is None and (is_asked_for or isinstance(self.features, SomTransformer | None))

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
            raise InputError("only the predictor, or a linear classifier on a SomTransformer, can be explained")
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
        kernel: as in `Predictor`.
        per: "vertex" to predict for vertices. `y` and the predictions then have an entry for each.

    Attributes:
        features_, predictor_: the fitted transformer and read-out.
    """

    def __init__(
        self, features: SomTransformer | None = None, *, kernel: Kernel | None = None, per: Per = "graph"
    ) -> None:
        self.features, self.kernel, self.per = features, kernel, per

    def fit(self, X: Samples, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Without `y`, the targets are the data's own. Those that are NaN shape only the map."""
        graphs = self._training_graphs(X, y)
        graphs = graphs if y is None else graphs.with_targets(as_column(y), self.per)
        self._fit_predictor(graphs, "targets", sample_weight)
        return self

    def predict(self, X: Samples) -> Float[np.ndarray, " n"]:
        """(n,) the target of each graph, or of each vertex."""
        check_is_fitted(self)
        return self.predictor_.predict(self._graphs(X))

    def score(self, X: Samples, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², over those whose target is known."""
        return self._score(r2_score, self.predict(X), y, sample_weight)

    def explain(self, X: Samples) -> Explanation:
        """As `Predictor.explain`."""
        check_is_fitted(self)
        return self.predictor_.explain(self._graphs(X))
