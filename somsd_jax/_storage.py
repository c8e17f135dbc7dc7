"""`save` and `load`, for all that can be stored: a model, a predictor or a fitted estimator."""

from typing import TYPE_CHECKING, Any

from ._base.errors import check_type
from ._base.files import PathLike, write_bytes
from ._base.replacing import PREDICTOR, check_output
from ._inputs.lattice import Lattice
from ._inputs.table import Distance
from ._model.files import storage
from ._model.model import Model
from ._prediction import storing
from ._prediction.predictor import Predictor
from .core._internal import Context

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


def save(model: "Model | Predictor | BaseEstimator", path: PathLike) -> None:
    """Write a model, a predictor or a fitted estimator, atomically. Parts of your own are named, not stored.

    A predictor's file holds the ids, the answers and the hits of its training graphs; docs/formats.md lists it all.
    """
    if isinstance(model, Model):
        storage.save(model, path)
        return
    if isinstance(model, Predictor):
        stored = storing.Stored(model.model, model)
    else:
        from .estimators._storing import as_stored  # scikit-learn is slow to import.

        stored = as_stored(model)
    content = storing.as_bytes(stored)
    check_output(path, PREDICTOR)
    write_bytes(path, content)


def load(
    path: PathLike,
    *,
    label_width: int | None = None,
    lattice: Lattice | None = None,
    distance: Distance | None = None,
    context: Context | None = None,
) -> Any:
    """Read what `save` wrote: a `Model`, a `Predictor` or an estimator. A map of the authors' C program is a `Model`.

    Args:
        path: the file; its content decides the format.
        label_width: the p of the data. The C program's maps need it, since they do not record where the
            label ends. Other files ignore it.
        lattice, distance, context: any parts of your own that the model was trained with. A file holds no code, but
            a few of their results, against which they are checked.
    """
    check_type("lattice", lattice, Lattice | None, "a Lattice")
    check_type("context", context, Context | None, "a Context")
    given = {"lattice": lattice, "distance": distance, "context": context}
    content, parts = storage.read_stored(path), {role: part for role, part in given.items() if part is not None}
    if not storing.is_predictor(content):
        return storage.parse(content, path, label_width, parts)
    stored = storing.parse(content, path, parts)
    if stored.estimator is None:
        return stored.predictor
    from .estimators._storing import from_stored

    with storage.naming_damage(path, "predictor"):
        return from_stored(stored, parts)
