"""A fitted estimator as a model, a predictor and JSON values."""

import dataclasses
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._base.errors import InputError, check_type
from .._inputs.labels import Labels
from .._inputs.lattice import Lattice
from .._model.files.model_header import check_form
from .._prediction.storing import Stored
from ..core._internal import AdaptiveMu, Batch, Context, Decay, Online
from ._predictors import SomClassifier, SomRegressor
from ._transformer import DefaultFeatures, SomTransformer

_ESTIMATORS = SomTransformer, DefaultFeatures, SomClassifier, SomRegressor
_KINDS = {kind.__name__: kind for kind in (*_ESTIMATORS, AdaptiveMu, Batch, Context, Decay, Labels, Lattice, Online)}
"""All that a file can have made."""
_COLUMNS = {"label", "categorical", "smiles"}


class _NotStored(Exception):
    """A setting is code, or an array."""


def as_stored(estimator: Any) -> Stored:
    check_type("what is saved", estimator, _ESTIMATORS, "a Model, a Predictor or a fitted estimator of somsd_jax")
    if not hasattr(estimator, "model_" if isinstance(estimator, SomTransformer) else "features_"):
        raise InputError("the estimator has not been fitted yet")
    if hasattr(estimator, "classifier_"):
        raise InputError(
            f"a file holds no code, and so no {type(estimator.classifier_).__name__}; fit with the default read-out, "
            "or save features_ and pickle classifier_"
        )
    features = getattr(estimator, "features_", estimator)
    check_is_fitted(features)
    lost: list[str] = []
    description = {
        "estimator": _of_estimator(estimator, lost),
        "features": _of_estimator(features, lost),
        "columns": estimator._columns,
        "of_sequences": features._of_sequences,
    }
    if lost:
        cause = f"the setting {', '.join(dict.fromkeys(lost))} is not stored"
        warnings.warn(
            f"{cause}; the loaded estimator predicts the same, but needs it again for a new fit", stacklevel=3
        )
    return Stored(features.model_, getattr(estimator, "predictor_", None), description)


def from_stored(stored: Stored, parts: Mapping[str, Any]) -> Any:
    description: Any = stored.estimator
    check_form(description, {"columns": {str: str | list}, "of_sequences": bool}, "estimator")
    estimator, features = _rebuilt(description["estimator"]), _rebuilt(description["features"])
    expected = SomTransformer if stored.predictor is None else (SomClassifier, SomRegressor)
    if not (isinstance(estimator, expected) and isinstance(features, SomTransformer)):
        raise ValueError("its estimator does not fit its read-out")
    if not _COLUMNS.issuperset(description["columns"]):
        raise ValueError("its estimator reads tables in an unknown way")
    estimator._columns = features._columns = description["columns"]
    features.model_, features._of_sequences = stored.model, description["of_sequences"]
    features.distance = parts.get("distance")
    if stored.predictor is None:
        return features
    estimator.features_, estimator.predictor_ = features, stored.predictor
    if isinstance(estimator, SomClassifier):
        estimator.classes_ = np.array(stored.predictor.classes)
    return estimator


def _of_estimator(estimator: Any, lost: list[str]) -> dict[str, Any]:
    """The names of the settings that cannot be stored join `lost`."""
    settings = {}
    for name, value in estimator.get_params(deep=False).items():
        try:
            settings[name] = _of_estimator(value, lost) if isinstance(value, _ESTIMATORS) else _described(value)
        except _NotStored:
            lost.append(name)
    kind = next(kind for kind in type(estimator).__mro__ if kind in _ESTIMATORS)
    return {"kind": kind.__name__, "settings": settings}


def _described(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float | np.number):
        return value.item() if isinstance(value, np.number) else value
    if isinstance(value, tuple | list):
        return list(map(_described, value))
    if type(value) not in _KINDS.values():
        raise _NotStored
    # A setting at its default is left out, so that a later release may rename or drop it.
    fields = [field for field in dataclasses.fields(value) if field.init and not _is_default(field, value)]
    return {"kind": type(value).__name__, "settings": {f.name: _described(getattr(value, f.name)) for f in fields}}


def _is_default(field: dataclasses.Field, holder: Any) -> bool:
    default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
    value = getattr(holder, field.name)
    return type(value) is type(default) and value == default


def _rebuilt(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_rebuilt, value))
    if isinstance(value, dict):
        check_form(value, {"kind": str, "settings": dict}, "setting")
        return _KINDS[value["kind"]](**{name: _rebuilt(own) for name, own in value["settings"].items()})
    return value
