"""A map as a transformer, and how every estimator reads its `X`."""

import warnings
from collections.abc import Hashable, Iterable, Sized
from typing import Any, Self, TypeAlias

import numpy as np
import scipy.sparse
from jaxtyping import Shaped
from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._base.conversion import as_classes, as_weights, is_given
from .._base.errors import check_choice
from .._data.classes import Per
from .._data.graphs import Graphs
from .._data.notes import outcome_names
from .._inputs.labels import Labels
from .._inputs.lattice import Lattice
from .._inputs.slots import Slots
from .._inputs.table import Backend, Distance
from .._model.fit import fit
from .._prediction.embedding import column_names
from .._prediction.features import Features, n_blocks
from .._prediction.sequences import are_sequences, causal_levels
from .._prediction.stack import stack_for
from .._prediction.task import Outcome, check_not_in_label
from .._readers.samples import columns_of_samples, graphs_of_samples
from .._readers.tables.frames import is_frame
from ..core._internal import Context, Mu, Rule

Samples: TypeAlias = Graphs | Iterable[Graphs] | ArrayLike

_SETTINGS = "seed", "grid", "rule", "mu", "context", "labels", "slots", "distance", "backend"
_SPREAD_OF_VECTORS = 2.0
"""A vector has one hit, so without a spread it is like no vector on another unit."""
BY_DATA: Any = "by the data"


class OnSamples(BaseEstimator):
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


class SomTransformer(TransformerMixin, OnSamples):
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
        """The stack that `learn` and the estimators train by default."""
        return cls(spread=0.0 if graphs.n_slots else _SPREAD_OF_VECTORS, per=per, **stack_for(graphs, per))

    def fit(self, X: Samples, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Self:
        """`sample_weight` has a number for each row of the features."""
        self._fit(self._training_graphs(X, y), y, sample_weight)
        return self

    def fit_transform(
        self, X: Samples, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> scipy.sparse.csr_array:
        """`fit`, and then `transform` of the same graphs."""
        graphs = self._training_graphs(X, y)  # A generator can be read only once.
        self._fit(graphs, y, sample_weight)
        return self._rows(graphs)

    def transform(self, X: Samples) -> scipy.sparse.csr_array:
        """(G, L·N), or a row for each vertex; sparse unless scikit-learn is set to give data frames."""
        return self._rows(self._graphs(X))

    def get_feature_names_out(self, input_features: Any = None) -> Shaped[np.ndarray, " F"]:
        """(F,) a name for each column of the features."""
        check_is_fitted(self)
        model = causal_levels(self.model_) if self._past else self.model_
        owners = ["", "children_", "parents_"][: n_blocks(model, self.per, self._past)]
        return np.array([owner + name for owner in owners for name in column_names(model)], object)

    @property
    def _past(self) -> int:
        return int(self.per == "vertex" and self._of_sequences)

    def _fit(self, graphs: Graphs, y: ArrayLike | None, sample_weight: ArrayLike | None) -> None:
        check_choice("the weighting", self.weighting, ("sqrt", "counts"))
        settings = {name: getattr(self, name) for name in _SETTINGS}
        _check_y(graphs, y, self.per)
        weights = None if sample_weight is None else as_weights(sample_weight, count_of(graphs, self.per))
        self.model_ = fit(graphs, sample_weight=weights, progress=False, **settings)
        self._of_sequences = are_sequences(graphs)

    def _features(self, graphs: Graphs) -> Features:
        return Features(self.model_, graphs, self.per, self.spread, self._past)

    def _rows(self, graphs: Graphs) -> scipy.sparse.csr_array:
        rows = weighted(self._features(graphs), self.weighting)
        output = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        return rows if output == "default" else rows.toarray()


class DefaultFeatures(SomTransformer):
    """Changes to an estimator's default stack, which is not known before the data. What is "by the data" stays."""

    def resolved(self, graphs: Graphs, per: Per) -> SomTransformer:
        changes = {name: value for name, value in self.get_params(deep=False).items() if not is_by_data(value)}
        return SomTransformer.suiting(graphs, per).set_params(**changes)


def is_by_data(value: Any) -> bool:
    return isinstance(value, str) and value == BY_DATA


def _check_y(graphs: Graphs, y: Any, per: Per) -> None:
    """A pipeline hands a transformer its `y`, which may be classes or numbers, or have any other shape."""
    if not isinstance(y, Sized):
        return
    values, count = as_column(y), count_of(graphs, per)
    if values.shape == (count,) and all(isinstance(value, Hashable) for value in values):
        of: Outcome = "targets" if values.dtype.kind == "f" else "classes"
        outcomes = as_classes(values, count)
        check_not_in_label(None, graphs, of, per, outcomes, is_given(outcomes))


def _warn_of_unread_answers(frame: Any, names: tuple[str, ...], y: Any) -> None:
    """Beside another `y`, a column such as a passenger's `class` may be meant as a feature."""
    for column in frame.columns:
        if str(column).lower() in map(str.lower, names) and not np.array_equal(frame[column], as_column(y)):
            warnings.warn(f"the column {column} of X is taken as an answer; rename it to have it read", stacklevel=4)


def weighted(features: Features, weighting: str) -> scipy.sparse.csr_array:
    return features.rows if weighting == "counts" else normalize(features.rows.sqrt())


def count_of(graphs: Graphs, per: Per) -> int:
    return len(graphs) if per == "graph" else graphs.n_vertices


def as_column(y: Any) -> Shaped[np.ndarray, "n ..."]:
    """None stays None, and a number beside it a number. A table of one column is that column."""
    values = np.asarray(y) if hasattr(y, "__array__") else np.array(list(y), object)
    return values[:, 0] if values.shape[1:] == (1,) else values
