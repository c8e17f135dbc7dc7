"""scikit-learn estimators on graphs. `X` is a `Graphs`, or a list of single graphs, as a split of one is."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ._analysis.embedding import column_names, embed
from ._base.errors import InputError, check_choice
from ._data.classes import are_of_vertices
from ._data.graphs import Graphs, error_in
from ._data.joining import concatenate
from ._inputs.labels import Labels
from ._inputs.lattice import Lattice
from ._inputs.layout import Backend, Distance
from ._training.fit import fit
from .core._contexts.context import Context
from .core._run.mu_plan import Mu
from .core._run.rules import Rule

__all__ = ["SomClassifier", "SomTransformer"]

_SETTINGS = "seed", "grid", "rule", "mu", "context", "labels", "slots", "distance", "backend"


class SomTransformer(TransformerMixin, BaseEstimator):
    """Trains a map, and turns each graph into the sparse row of `embed`.

    Args:
        seed, grid, rule, mu, context, labels, slots, distance, backend: as in `somsd_jax.fit`.
        spread: as in `embed`.
        weighting: "sqrt" takes the square roots of the hits and scales each row to length 1; "counts" keeps them.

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
        slots: int | None = None,
        spread: float = 0.0,
        weighting: str = "sqrt",
        distance: Distance | None = None,
        backend: Backend = "auto",
    ) -> None:
        self.seed, self.grid, self.rule, self.mu, self.context = seed, grid, rule, mu, context
        self.labels, self.slots, self.spread, self.weighting = labels, slots, spread, weighting
        self.distance, self.backend = distance, backend

    def fit(self, X: Graphs | Iterable[Graphs], y: ArrayLike | None = None) -> Self:
        check_choice("the weighting", self.weighting, ("sqrt", "counts"))
        settings = {name: getattr(self, name) for name in _SETTINGS}
        self.model_ = fit(_as_graphs(X), progress=False, **settings)
        return self

    def fit_transform(self, X: Graphs | Iterable[Graphs], y: ArrayLike | None = None) -> scipy.sparse.csr_array:
        graphs = _as_graphs(X)  # A generator can be read only once.
        return self.fit(graphs).transform(graphs)

    def transform(self, X: Graphs | Iterable[Graphs]) -> scipy.sparse.csr_array:
        """(G, L·N), sparse unless scikit-learn is set to give data frames."""
        check_is_fitted(self)
        rows = embed(self.model_, _as_graphs(X), spread=self.spread)
        rows = rows if self.weighting == "counts" else normalize(rows.sqrt())
        output = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        return rows if output == "default" else rows.toarray()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(column_names(self.model_), object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


class SomClassifier(ClassifierMixin, BaseEstimator):
    """A classifier on the features of a map. Search the map's settings as `features__grid` and so on.

    Args:
        features: by default `SomTransformer()`.
        classifier: any that takes sparse rows; by default `LinearSVC(C=10, dual=False)`, as chosen on INEX 2005.

    Attributes:
        features_, classifier_: the fitted copies.
        classes_: the classes.
    """

    def __init__(self, features: SomTransformer | None = None, classifier: Any = None) -> None:
        self.features, self.classifier = features, classifier

    def set_params(self, **params: Any) -> Self:
        # A search may name a setting of a part that was left at its default.
        for name, part in self._parts().items():
            if any(key.startswith(f"{name}__") for key in params):
                params.setdefault(name, part)
        return super().set_params(**params)

    def fit(self, X: Graphs | Iterable[Graphs], y: ArrayLike | None = None) -> Self:
        """Without `y`, the classes are the graphs' own."""
        graphs = _as_graphs(X)
        classes = np.asarray(graphs.classes if y is None else list(y) if isinstance(y, Iterator) else y).tolist()
        if len(classes) != len(graphs) or None in classes:
            hint = ", and these classes are the vertices'" * (y is None and are_of_vertices(graphs))
            raise error_in(graphs, f"each of the {len(graphs)} graphs needs a class{hint}")
        self.features_, classifier = map(clone, self._parts().values())
        with config_context(transform_output="default"):  # The features stay sparse.
            self.classifier_ = classifier.fit(self.features_.fit_transform(graphs), classes)
        self.classes_ = self.classifier_.classes_
        return self

    def predict(self, X: Graphs | Iterable[Graphs]) -> np.ndarray:
        return self._call("predict", X)

    @available_if(lambda self: hasattr(self._parts()["classifier"], "decision_function"))
    def decision_function(self, X: Graphs | Iterable[Graphs]) -> np.ndarray:
        return self._call("decision_function", X)

    @available_if(lambda self: hasattr(self._parts()["classifier"], "predict_proba"))
    def predict_proba(self, X: Graphs | Iterable[Graphs]) -> np.ndarray:
        return self._call("predict_proba", X)

    def _call(self, method: str, X: Graphs | Iterable[Graphs]) -> np.ndarray:
        check_is_fitted(self)
        with config_context(transform_output="default"):
            return getattr(self.classifier_, method)(self.features_.transform(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = tags.target_tags.required = False
        return tags

    def _parts(self) -> dict[str, Any]:
        return {
            "features": SomTransformer() if self.features is None else self.features,
            "classifier": LinearSVC(C=10, dual=False) if self.classifier is None else self.classifier,
        }


def _as_graphs(X: Graphs | Iterable[Graphs]) -> Graphs:
    if isinstance(X, Graphs):
        return X
    items = list(X)
    graphs = concatenate(items)
    if len(graphs) != len(items):
        raise InputError(f"each item of a list must be one graph; got {len(graphs)} graphs in {len(items)} items")
    return graphs
