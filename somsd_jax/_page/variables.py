"""The targets, labels and attributes that the page can colour by, search and save."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._data.attributes import Column
from .._data.classes import Per
from .._data.graphs import Graphs
from .._data.legends import as_texts, shown_categories
from .._data.notes import target_name
from .holdings import Holdings
from .packing import coded

_MOST_NUMBERS = 32
"""Of a label's. A longer one is a vector, whose single numbers mean little."""
_LONGEST_TEXT = 120
"""Of a vertex's attribute. One of XML can hold a whole picture."""
_PAGES_OWN = "class", "region", "main region", "outlier score", "vertices", "label", "id", "unit"

Titled = tuple[str, str, Per, Column]
"""A column, with its key and its title."""


def variables_of(graphs: Graphs, holdings: Holdings, class_per: Per, predicted: list[Titled]) -> list[dict[str, Any]]:
    """The page's `Variable`s. Their titles differ, even without their case, as a query names them so."""
    variables, taken = [], set(_PAGES_OWN)
    for key, title, per, column in _columns(graphs, holdings, class_per, predicted):
        if values := _values(column, len(graphs) if per == "graph" else graphs.n_vertices, per):
            while title.lower() in taken:
                title += f" ({per})"
            taken.add(title.lower())
            variables.append({"key": key, "title": title, "per": per, **values})
    return variables


def _columns(graphs: Graphs, holdings: Holdings, class_per: Per, predicted: list[Titled]) -> Iterator[Titled]:
    target = target_name(graphs) or "Target"
    yield "target:graph", target, "graph", Column(graphs.targets)
    yield "target:vertex", target, "vertex", Column(graphs.vertex_targets)
    if class_per == "vertex":
        yield "class:vertex", "Class", "vertex", Column(graphs.vertex_classes)
    yield from predicted
    for name in holdings.of_graphs:
        yield f"graph:{name}", name, "graph", graphs.graph_attributes.columns[name]
    if graphs.categories.shape[1] + graphs.label_width > 1:
        for k, values in enumerate(shown_categories(graphs).T):
            yield f"category:{k}", _title(graphs.category_names, k, "category"), "vertex", Column(values)
    for k, values in enumerate(graphs.labels.T[:_MOST_NUMBERS]):
        yield f"number:{k}", _title(graphs.label_names, k, "number"), "vertex", Column(values)
    for name in holdings.of_vertices:
        yield f"vertex:{name}", name, "vertex", graphs.attributes.columns[name]


def _title(names: tuple[str, ...], k: int, kind: str) -> str:
    """Of a label's column. Those of a vector share its name."""
    if not names:
        return f"{kind} {k}"
    return names[k] if names.count(names[k]) == 1 else f"{names[k]} {names[:k].count(names[k])}"


def _values(column: Column, count: int, per: Per) -> dict[str, Any] | None:
    """Numbers or texts, of the items that have one; None if none has."""
    numbers = _as_numbers(column.values)
    if numbers is None:
        texts = as_texts(column.values)
        is_given = texts != ""
        found = coded(texts[is_given])
        if per == "vertex":
            found["names"] = list(map(_shortened, found["names"]))
    else:
        is_given = np.isfinite(numbers)
        found = {"values": _compact(numbers[is_given], per)}
    items = np.flatnonzero(is_given) if column.places is None else column.places[is_given]
    if not len(items):
        return None
    return found if len(items) == count else found | {"items": items}


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"


def _as_numbers(values: np.ndarray) -> np.ndarray | None:
    """With NaN for a gap. None for texts, and for whole numbers that would lose digits."""
    if values.dtype.kind == "f":
        return values
    is_number = values.dtype.kind in "iu" or set(map(type, values.tolist())) <= {int, float, type(None)}
    if not is_number or any(isinstance(value, int) and abs(value) > 2**53 for value in values.tolist()):
        return None
    return values.astype(np.float64)


def _compact(numbers: np.ndarray, per: Per) -> np.ndarray:
    """A graph's numbers keep every digit, as they can be saved."""
    largest = np.abs(numbers).max(initial=0)
    if largest < 2**31 and np.all(numbers == np.rint(numbers)):
        return numbers.astype(np.int64)
    return numbers.astype(np.float32 if per == "vertex" and largest < 2**24 else np.float64)
