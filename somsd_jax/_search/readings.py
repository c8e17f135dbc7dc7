"""What search compares of a vertex or an edge: its label, and all that was read of it."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import UInt64

from .._base.arrays import factorize
from .._base.conversion import as_text
from .._data import fingerprints
from .._data.attributes import Attributes, Column
from .._data.chemistry import SDF_ATOM, SMILES_ATOM, as_molecules
from .._data.columns import Columns
from .._data.graphs import Graphs, edge_columns, vertex_columns
from .._data.legends import as_texts
from .._data.notes import outcome_names
from .._inputs.edge_labelling import EdgeLabelling
from .._inputs.labelling import Labelling
from .._labels.identifiers import is_row_number
from .._model.model import Model, spec_of

_ID = re.compile(r"(.*[ _-])?id|name", re.IGNORECASE)
_GAP = "\0gap"


class Reading(NamedTuple):
    """Fingerprints of the vertices and the edges."""

    vertices: UInt64[np.ndarray, " V"]
    edges: UInt64[np.ndarray, " E"]


def readings_of(model: Model, graphs: Graphs, left_out: Collection[str]) -> tuple[Reading, Reading]:
    """Of the labels; and of the labels with every other attribute of the vertices and the edges."""
    spec = spec_of(model)
    of_vertices = _prints(vertex_columns(graphs), graphs.attributes, spec.labelling, left_out)
    of_edges = _prints(edge_columns(graphs), graphs.edge_attributes, spec.edge_labelling, {"id", *left_out})
    return Reading(of_vertices[0], of_edges[0]), Reading(of_vertices[1], of_edges[1])


def with_graph_attributes(reading: Reading, graphs: Graphs, left_out: Collection[str]) -> Reading:
    """As if each vertex had its graph's attributes: a column that is constant in each graph is read as one."""
    columns = {(name, 0): own for name, own in _of_graphs_alone(graphs).items() if name not in left_out}
    return reading._replace(vertices=reading.vertices + _of_columns(len(graphs), columns)[graphs.graph_index])


def bookkeeping(graphs: Graphs) -> set[str]:
    """The attributes that are no content: classes, targets, ids and row numbers, and a molecule's other columns."""
    names, ids = set(outcome_names(graphs)), as_texts(graphs.graph_ids)
    names |= set(filter(is_row_number, [*graphs.attributes, *graphs.edge_attributes, *graphs.graph_attributes]))
    of_graphs = _of_graphs_alone(graphs)
    if of_graphs and as_molecules(graphs):
        return names | of_graphs.keys() | {SMILES_ATOM, SDF_ATOM}
    for name, (values, places) in of_graphs.items():
        if _ID.fullmatch(name) or np.array_equal(as_texts(values), ids if places is None else ids[places]):
            names.add(name)
    return names


def _of_graphs_alone(graphs: Graphs) -> dict[str, Column]:
    others = {*vertex_columns(graphs).names, *edge_columns(graphs).names, *graphs.attributes, *graphs.edge_attributes}
    return {name: column for name, column in graphs.graph_attributes.columns.items() if name not in others}


def _prints(
    label: Columns, attributes: Attributes, labelling: Labelling | EdgeLabelling | None, left_out: Collection[str]
) -> tuple[np.ndarray, np.ndarray]:
    """(n,) of the label, by position, and (n,) of that and the rest, by name.

    The label is the model's where the data has its names, so it does not matter which options read the data.
    """
    own = [Column(values) for table in (label.labels, label.categories) for values in table.T]
    named = dict(zip(_numbered(label.label_names + label.category_names), own, strict=False))
    named = {(name, 0): column for name, column in attributes.columns.items()} | named
    wanted = _numbered(labelling.label_names + labelling.category_names) if labelling else []
    if wanted and label.names and named.keys() >= set(wanted):
        own, rest = [named[key] for key in wanted], named.keys() - wanted
    else:
        rest = {(name, 0) for name in attributes if name not in label.names}
    of_label = _of_columns(len(label.labels), dict(enumerate(own)))
    return of_label, of_label + _of_columns(len(of_label), {key: named[key] for key in rest if key[0] not in left_out})


def _numbered(names: Iterable[str]) -> list[tuple[str, int]]:
    """The columns of a vector share its name."""
    seen, keys = Counter[str](), []
    for name in names:
        keys.append((name, seen[name]))
        seen[name] += 1
    return keys


def _of_columns(count: int, columns: Mapping[Any, Column]) -> np.ndarray:
    """A gap adds nothing, so a column that only other graphs fill makes no difference."""
    prints = np.zeros(count, np.uint64)
    for key, (values, places) in columns.items():
        own = _of_values(values)
        mixed = np.where(own == 0, own, fingerprints.mix(own ^ fingerprints.of_texts([repr(key)])))
        prints[slice(None) if places is None else places] += mixed
    return prints


def _of_values(values: np.ndarray) -> np.ndarray:
    """(n,) with 0 for a gap. A reader keeps 5 as text if its column has words too, so "5" is the number 5."""
    if values.dtype.kind == "f":
        return _of_numbers(values)
    items = values.tolist()
    if set(map(type, items)) != {str}:
        values = np.fromiter(map(_text, items), object, len(items))
    texts, places = factorize(values)
    numbers = np.array([_number(text) for text in texts], float)
    prints = np.where(np.isnan(numbers), fingerprints.of_texts(texts), _of_numbers(numbers))
    prints[[place for place, text in enumerate(texts) if text == _GAP]] = 0
    return prints[places]


def _of_numbers(numbers: np.ndarray) -> np.ndarray:
    # Adding 0 turns -0 into 0.
    return np.where(np.isnan(numbers), np.uint64(0), fingerprints.mix((numbers.astype(float) + 0.0).view(np.uint64)))


def _text(value: Any) -> str:
    if value is None or (isinstance(value, float) and value != value):
        return _GAP
    if isinstance(value, str | int | float):
        return as_text(value)
    try:
        return json.dumps(value, sort_keys=True, default=lambda part: part.tolist())
    except (TypeError, ValueError, AttributeError):
        return repr(value)


@lru_cache(maxsize=4096)
def _number(text: str) -> float:
    """NaN unless the number, written out, is this very text: 007 and 1.10 may be codes."""
    with suppress(ValueError):
        if text.removesuffix(".0") == as_text(float(text)):
            return float(text)
    return np.nan
