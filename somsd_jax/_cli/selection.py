"""A graph, a vertex or a unit that the command line names."""

from argparse import ArgumentTypeError

import numpy as np

from .._base.errors import InputError
from .._data.graphs import Graphs, error_in
from .._inputs.lattice import Lattice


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
