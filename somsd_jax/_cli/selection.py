"""A graph, a vertex, an attribute or a unit that the command line names."""

from argparse import ArgumentTypeError
from typing import Any

import numpy as np
from jaxtyping import Shaped

from .._base.conversion import is_given
from .._base.errors import InputError
from .._data.checks import error_in
from .._data.classes import classes_by_vertex
from .._data.graphs import Graphs
from .._inputs.lattice import Lattice
from .._labels.labels import find_attribute


def whole_numbers(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise ArgumentTypeError(f"expected whole numbers with commas between them; got {text!r}") from None


def find_graph(graphs: Graphs, wanted: str | None) -> Graphs:
    """The first graph with this id, or without one the first of all."""
    return graphs[0 if wanted is None else _position(graphs, "graph", graphs.graph_ids, wanted)]


def find_vertex(graph: Graphs, wanted: str) -> int:
    return _position(graph, "vertex", graph.vertex_ids, wanted)


def find_values(graphs: Graphs, wanted: str) -> list[Any]:
    """For each vertex, its own or its graph's attribute, or a column of its label; None where it has none."""
    label = zip(graphs.label_names + graphs.category_names, [*graphs.labels.T, *graphs.categories.T], strict=False)
    own = {"class": classes_by_vertex(graphs)} | dict(label)
    name = find_attribute(wanted, dict.fromkeys([*graphs.graph_attributes, *own, *graphs.attributes]), "--show")
    if name in graphs.attributes:
        values = graphs.attributes[name]
    elif name in own:
        values = own[name]
    else:
        values = graphs.graph_attributes[name][graphs.graph_index]
    return [value if value == value else None for value in values.tolist()]


def find_graph_values(graphs: Graphs, wanted: str | None) -> tuple[str, Shaped[np.ndarray, " G"] | None]:
    """The name and the (G,) values of the graphs' target, class or attribute; by default the first two, if any."""
    columns = {} if np.isnan(graphs.targets).all() else {"target": graphs.targets}
    classes = graphs.classes.astype(object)
    if is_given(classes).any():
        columns["class"] = classes
    if wanted is None:
        return next(iter(columns.items()), ("", None))
    name = find_attribute(wanted, [*columns, *graphs.graph_attributes], "--colour")
    return name, columns[name] if name in columns else graphs.graph_attributes[name]


def find_unit(lattice: Lattice, place: list[int]) -> int:
    width, height = lattice.width, lattice.height
    if len(place) != 2 or not (0 <= place[0] < width and 0 <= place[1] < height):
        raise InputError(f"--unit must be X,Y from 0,0 to {width - 1},{height - 1}; got {','.join(map(str, place))}")
    return place[1] * width + place[0]


def _position(graphs: Graphs, kind: str, ids: np.ndarray, wanted: str) -> int:
    texts = [str(name) for name in ids]
    if wanted not in texts:
        raise error_in(graphs, f"there is no {kind} {wanted!r}; the ids begin {', '.join(texts[:3])}")
    return texts.index(wanted)
