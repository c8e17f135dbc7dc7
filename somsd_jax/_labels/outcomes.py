"""What a table says besides its labels: classes, targets, and the attributes that are only kept."""

import re
import warnings
from collections.abc import Collection, Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from jaxtyping import Float, Shaped

from .._base.conversion import is_given, narrowed, without_zero_fraction
from .._base.errors import InputError
from .._data.attributes import Attributes, Column
from .._data.checks import error_in
from .._data.graphs import Graphs
from .label_columns import as_number
from .table import Items, Values
from .values import Bound, Numeral, Symbols, as_category, is_gap, is_number, shown, to_number, untyped

_NO_QUANTITY = re.compile(r"[-+]?0[0-9].*|[0-9]+[eE][0-9]+|[-+]?[0-9]{16,}")
"""A code such as 007 or 1E3, or an id that a float would round."""
_MOST_WHOLE_CLASSES, _MOST_FRACTIONAL_CLASSES = 100, 10


def classes_of(items: Items, name: str | None) -> Shaped[np.ndarray, " size"]:
    if name and name in items.broken:
        raise items.broken[name]
    classes, values = np.full(items.size, None), items.attributes.get(name, {}) if name else {}
    # NA may be a class among words, but not among numbers.
    numbers = {position: value for position, value in values.items() if is_number(value)}
    has_gaps = bool(numbers) and all(is_gap(value) for position, value in values.items() if position not in numbers)
    for position, value in (numbers if has_gaps else values).items():
        if not isinstance(value, Hashable):
            raise items.error(position, f"the class must be text or a number; got {shown(value)}")
        classes[position] = _class(value)
    return classes


def _class(value: Any) -> Any:
    if isinstance(value, str):
        return without_zero_fraction(as_category(value)) or None
    return value


def with_graph_classes(graphs: Graphs, classes: Shaped[np.ndarray, " G"]) -> Graphs:
    """Put each graph's class on those of its roots that have none."""
    placed = graphs.with_classes(classes).vertex_classes
    is_classed = is_given(graphs.vertex_classes)
    return replace(graphs, vertex_classes=np.where(is_classed, graphs.vertex_classes, placed))


def targets_of(items: Items, name: str | None) -> Float[np.ndarray, " size"] | None:
    if name is None:
        return None
    if name in items.broken:
        raise items.broken[name]
    if name not in items.attributes:
        return None
    targets = np.full(items.size, np.nan)
    for position, value in items.attributes[name].items():
        try:
            targets[position] = as_number(untyped(value) if type(value) is str else value, "targets")
        except InputError as error:
            if isinstance(value, Numeral | Bound):
                raise items.error(position, f"the target {name} {error}") from None
            is_stray = any(map(is_number, items.attributes[name].values()))
            cure = "Mend it, or leave it empty if it is not known" if is_stray else "For categories, use --class"
            cause = f"the target {name} must be a finite number; got {shown(value)}. {cure}"
            raise items.error(position, cause) from None
    return targets


def with_shared_targets(graphs: Graphs) -> Graphs:
    """Where no two vertices of a graph differ in their targets, those are the graphs' too, as with classes."""
    least, most = (reduce.reduceat(graphs.vertex_targets, graphs.offsets[:-1]) for reduce in (np.fmin, np.fmax))
    is_shared = np.isnan(graphs.targets).all() and np.array_equal(least, most, equal_nan=True)
    return graphs.with_targets(least) if is_shared else graphs


def warn_of_numeric_classes(graphs: Graphs, name: str) -> None:
    classes = set(graphs.vertex_classes.tolist()) - {None}
    numbers = np.array([to_number(str(value).replace(",", ".")) for value in classes])
    if np.isfinite(numbers).sum() < max(0.9 * len(classes), 3):
        return
    classed = is_given(graphs.vertex_classes).sum()
    is_fractional = np.any(numbers % 1 > 0) and len(classes) > min(_MOST_FRACTIONAL_CLASSES, classed / 2)
    if is_fractional or (len(classes) > max(_MOST_WHOLE_CLASSES, classed / 10) and np.ptp(numbers) > 2 * len(classes)):
        cause = f"the numbers of {name} make {len(classes):,} classes; to predict them as a quantity, use --target"
        warnings.warn(str(error_in(graphs, cause)), stacklevel=1)


def kept_attributes(attributes: Values, size: int, used: Collection[str | None] = ()) -> Attributes:
    """Of this many items, all that are not used."""
    columns = {}
    used = set(used)
    for name, values in attributes.items():
        if name in used or not values:
            continue
        if isinstance(values, Symbols):
            columns[name] = Column(values.as_array())
        else:
            places = sorted(values)
            plain = _plain([values[place] for place in places])
            columns[name] = Column(plain, None if len(places) == size else np.array(places))
    return Attributes(size, columns)


def _plain(values: list[Any]) -> Shaped[np.ndarray, " n"]:
    """Numbers if all are, and otherwise the values as the file has them, with each distinct text stored once."""
    if all(map(_is_quantity, values)):
        numbers = [_quantity(value) for value in values]
        return narrowed(np.fromiter(numbers if len(set(map(type, numbers))) == 1 else map(float, numbers), object))
    texts: dict[str, str] = {}
    return np.fromiter((texts.setdefault(v, str(v)) if isinstance(v, str) else v for v in values), object, len(values))


def _is_quantity(value: Any) -> bool:
    if isinstance(value, Numeral):
        return value.value == value.value and not _NO_QUANTITY.fullmatch(value)
    return is_number(value) and (isinstance(value, float) or abs(value) < 2**53)


def _quantity(value: Any) -> float:
    if not isinstance(value, Numeral):
        return value
    return int(value.value) if value.lstrip("+-").isdigit() else value.value
