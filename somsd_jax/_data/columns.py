"""Users' labels as two tables: the numbers, and the categories."""

import re
from collections import defaultdict, deque
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from jaxtyping import Float, Int, Shaped
from numpy.typing import ArrayLike

from .._base.conversion import as_numbers, without_zero_fraction
from .._base.errors import InputError

LabelsLike: TypeAlias = ArrayLike | Mapping[str, ArrayLike]

CONSTANT = "constant"
KEY, KEYS = "#key", "#keys"
"""In a record, the field that a vertex is, and the fields that it has."""
_CODE_OR_GAP = re.compile(r"-?[0-9]+(\.0)?|nan|<NA>|None|")


class Columns(NamedTuple):
    """The fields of `Graphs` that hold the labels."""

    labels: Float[np.ndarray, "n p"]
    categories: Shaped[np.ndarray, "n c"]
    label_names: tuple[str, ...] = ()
    category_names: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """The attributes, each once."""
        return list(dict.fromkeys(self.label_names + self.category_names))

    def take(self, rows: Int[np.ndarray, " m"]) -> "Columns":
        return self._replace(labels=self.labels[rows], categories=self.categories[rows])

    def by_name(self, label_names: tuple[str, ...], category_names: tuple[str, ...]) -> "Columns":
        """Just these columns, with gaps in those that it lacks."""
        labels = _by_name(self.labels, self.label_names, label_names, np.nan)
        return Columns(
            labels, _by_name(self.categories, self.category_names, category_names, ""), label_names, category_names
        )


def as_columns(labels: LabelsLike) -> Columns:
    """From (V,) or (V, n) values, or a mapping from names to such values. A column of text is a category."""
    header = list(getattr(labels, "columns", ()))
    if header and all(isinstance(name, str) for name in header) and len(set(header)) == len(header):
        labels = {name: labels[name] for name in header}  # type: ignore[index]
    if not isinstance(labels, Mapping):
        return _split("labels", labels)
    parts = {str(name): _split(f"the label {name}", values) for name, values in labels.items()}
    if len({len(part.labels) for part in parts.values()}) != 1:
        sizes = {name: len(part.labels) for name, part in parts.items()}
        raise InputError(f"labels must have one or more columns of one length; got {sizes}")
    return Columns(
        np.hstack([part.labels for part in parts.values()]),
        np.hstack([part.categories for part in parts.values()]),
        tuple(name for name, part in parts.items() for _ in part.labels.T),
        tuple(name for name, part in parts.items() for _ in part.categories.T),
    )


def constant_label(n_vertices: int) -> dict[str, Shaped[np.ndarray, " V"]]:
    """For data that has none, so that a map learns its shape alone."""
    return {CONSTANT: np.full(n_vertices, "vertex", object)}


def stack_labels(graphs: list[list[Any]]) -> Shaped[np.ndarray, "V n"]:
    """One row for each vertex, from a list of labels for each graph."""
    if not graphs:
        raise InputError("there are no graphs")
    rows: list[np.ndarray] = []
    for g, labels in enumerate(graphs):
        if not labels:
            raise InputError(f"graph {g}: it has no vertices")
        for v, label in enumerate(labels):
            place, row = f"graph {g}, vertex {v}", np.atleast_1d(_as_array(label))
            rows.append(row if _is_text(row).any() else np.atleast_1d(as_numbers(f"{place}: labels", label)))
            if rows[-1].shape != (rows[0].size,):
                raise InputError(
                    f"{place}: expected a label of width {rows[0].size}, like the first; got the shape {row.shape}"
                )
            if object in (rows[0].dtype, rows[-1].dtype) and (_is_text(rows[0]) != _is_text(row)).any():
                raise InputError(f"{place}: labels must have text where the first has, {rows[0]}; got {label!r}")
    return np.array(rows)


def _by_name(
    table: Shaped[np.ndarray, "n held"], names: tuple[str, ...], wanted: tuple[str, ...], gap: Any
) -> Shaped[np.ndarray, "n wanted"]:
    if names == wanted:
        return table
    chosen = np.full((len(table), len(wanted)), gap, table.dtype)
    unread: dict[str, deque[int]] = defaultdict(deque)
    for column, name in enumerate(names):
        unread[name].append(column)
    for column, name in enumerate(wanted):
        if unread[name]:
            chosen[:, column] = table[:, unread[name].popleft()]
    return chosen


def _split(name: str, values: Any) -> Columns:
    values = values.toarray() if hasattr(values, "toarray") else values
    table = _as_array(values)
    table = table[:, None] if table.ndim == 1 else table
    if table.dtype == object and table.ndim == 2 and set(map(type, table.flat)) == {str}:
        return Columns(np.empty((len(table), 0)), _as_categories(table))
    is_text = _is_text(table)
    if not is_text.any():
        table = as_numbers(name, values if table.ndim != 2 else table)
    if table.ndim != 2 or len(table) == 0:
        raise InputError(f"{name} must have the shape (V, p), with V >= 1; got {table.shape}")
    if not is_text.any():
        return Columns(table, np.empty((len(table), 0), object))
    has_text, is_missing = is_text.any(axis=0), _is_missing(table)
    is_stray = has_text & ~is_text & ~is_missing
    if is_stray.any():
        row, column = np.argwhere(is_stray)[0]
        first = is_text[:, column].argmax()
        raise InputError(
            f"{name} must be numbers or text, and not both in one column; row {first} has {table[first, column]!r} "
            f"and row {row} has {table[row, column]!r}"
        )
    categories = _as_categories(np.where(is_missing, "", table)[:, has_text])
    return Columns(as_numbers(name, np.where(is_missing, np.nan, table)[:, ~has_text]), categories)


def _as_categories(table: Shaped[np.ndarray, "n c"]) -> Shaped[np.ndarray, "n c"]:
    """Respells whole numbers that became text by way of floats, as with `astype(str)`. Among words, 2.0 is a word."""
    for column in table.T:
        if all(map(_CODE_OR_GAP.fullmatch, codes := set(column.tolist()))):
            spellings = {code: without_zero_fraction(code) for code in codes}
            column[:] = [spellings[code] for code in column]
    return table


def _as_array(values: Any) -> np.ndarray:
    """Numbers as NumPy reads them, and anything else as it is: NumPy would turn numbers beside text into text."""
    is_numeric = hasattr(values, "__array__") and np.asarray(values).dtype.kind not in "OUT"
    return np.asarray(values) if is_numeric else np.array(values, object)


def _is_missing(values: np.ndarray) -> np.ndarray:
    """None, NaN, and pandas' NA, which cannot be compared."""
    gaps = (
        value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT")) for value in values.flat
    )
    return np.fromiter(gaps, bool, values.size).reshape(values.shape)


def _is_text(values: np.ndarray) -> np.ndarray:
    if values.dtype != object:
        return np.broadcast_to(False, values.shape)
    return np.fromiter((isinstance(value, str) for value in values.flat), bool, values.size).reshape(values.shape)
