"""Users' Python values as arrays, or an error that says why not."""

import re
from collections.abc import Hashable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError

_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]*))\.00?")
"""Not 007.0, which is a code, nor 1.000, which may be a thousand."""


def as_numbers(name: str, values: Any) -> np.ndarray:
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"got {array.dtype.name}")
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be real numbers, in rows of one length ({error})") from None


def as_whole_numbers(name: str, values: ArrayLike) -> np.ndarray:
    array = as_numbers(name, values)
    if not np.all((array == np.round(array)) & (np.abs(array) < 2**53)):
        raise InputError(f"{name} must be whole numbers")
    return array.astype(np.int64)


def as_objects(name: str, values: Iterable[Any], count: int) -> np.ndarray:
    """The values as they are: NumPy would otherwise turn a mix of numbers and text into text."""
    items = values.tolist() if hasattr(values, "tolist") else list(values)
    if len(items) != count:
        raise InputError(f"{name} must have {count} entries; got {len(items)}")
    if any(issubclass(kind, np.generic) for kind in set(map(type, items))):
        items = [item.item() if isinstance(item, np.generic) else item for item in items]
    return np.fromiter(items, object, count)


def as_classes(values: Iterable[Any], count: int) -> np.ndarray:
    """A missing value, such as NaN or pandas' NA, does not equal itself, and means no class. "1.0" is "1"."""
    classes = as_objects("classes", values, count)
    for i, name in enumerate(classes):
        if not isinstance(name, Hashable):
            raise InputError(f"a class must be a string or a number; got {name!r}")
        if (name == name) is not True:
            classes[i] = None
        elif isinstance(name, str):
            classes[i] = without_zero_fraction(name)
    return classes


def is_given(classes: np.ndarray) -> np.ndarray:
    """Where there is a class."""
    return np.fromiter((name is not None for name in classes), bool, len(classes))


def as_targets(values: ArrayLike, count: int) -> np.ndarray:
    targets = as_numbers("targets", values)
    if targets.shape not in ((count,), (count, 1)):
        raise InputError(f"targets must be {count} numbers; got the shape {targets.shape}")
    if np.isinf(targets).any():
        raise InputError(f"target {np.isinf(targets).argmax()} is infinite; an unknown one is NaN")
    return targets.ravel()


def as_weights(values: ArrayLike, count: int) -> np.ndarray:
    weights = as_numbers("sample_weight", values)
    if weights.shape != (count,) or not (np.all(np.isfinite(weights) & (weights >= 0)) and weights.any()):
        raise InputError(f"sample_weight must be {count} finite numbers from 0, and not all 0; got {weights.shape}")
    return weights


def as_text(value: Any) -> str:
    """A scalar as a category, spelled the same whichever format it came from."""
    if isinstance(value, bool):
        return str(value).lower()
    if value is None or value != value:
        return ""
    return without_zero_fraction(str(value)) if isinstance(value, float) else str(value)


def without_zero_fraction(text: str) -> str:
    """1.0 as 1: pandas writes whole numbers so once their column has a gap."""
    whole = _WHOLE.fullmatch(text)
    return whole[1].replace("-0", "0") if whole else text


def narrowed(objects: np.ndarray) -> np.ndarray:
    """An array of their own type if the objects are all bool, all int or all float, and NumPy can hold them."""
    if set(map(type, objects)) in ({bool}, {int}, {float}):
        with suppress(OverflowError):
            return objects.astype(type(objects[0]))
    return objects
