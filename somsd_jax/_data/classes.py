"""The classes of graphs and of vertices, and the vertices and units that stand for them."""

from typing import Any, Literal

import numpy as np
from jaxtyping import Int, Shaped

from .checks import error_in
from .graphs import Graphs, classed_rows

Per = Literal["graph", "vertex"]


def are_of_vertices(graphs: Graphs) -> bool:
    """Whether the classes are the vertices' own, as they are once two vertices of a graph differ in theirs."""
    rows = classed_rows(graphs)
    classes, owners = graphs.vertex_classes[rows], graphs.graph_index[rows]
    return bool(np.any((classes[1:] != classes[:-1]) & (owners[1:] == owners[:-1])))


def classes_by_vertex(graphs: Graphs, own: bool | None = None) -> Shaped[np.ndarray, " V"]:
    """Each vertex's own class, or its graph's; by default as `are_of_vertices` says."""
    own = are_of_vertices(graphs) if own is None else own
    return graphs.vertex_classes if own else graphs.classes.astype(object)[graphs.graph_index]


def check_classes(graphs: Graphs, role: str) -> None:
    if all(name is None for name in graphs.vertex_classes):
        raise error_in(graphs, f"classification needs classes, and no graph of the {role} set has one")


def sorted_classes(*listings: Shaped[np.ndarray, " _"]) -> list[Any]:
    names = {name for listing in listings for name in listing.tolist()} - {None}
    return sorted(names, key=lambda name: (0, name) if isinstance(name, int | float) else (1, str(name)))


def class_numbers(listing: Shaped[np.ndarray, " n"], classes: list[Any]) -> Int[np.ndarray, " n"]:
    """The place of each class of the listing in `classes`, or -1."""
    numbers = {None: -1} | {name: number for number, name in enumerate(classes)}
    return np.fromiter(map(numbers.__getitem__, listing.tolist()), np.int64, len(listing))


def numbered_classes(graphs: Graphs) -> tuple[list[Any], Int[np.ndarray, " V"]]:
    """The sorted classes, and the place among them of each of `classes_by_vertex`, or -1."""
    own = are_of_vertices(graphs)
    classes = sorted_classes(listing := graphs.vertex_classes if own else graphs.classes.astype(object))
    numbers = class_numbers(listing, classes)
    return classes, numbers if own else numbers[graphs.graph_index]


def voters(graphs: Graphs) -> Int[np.ndarray, " n"]:
    """The rows of the vertices that stand for their graphs."""
    is_root = (graphs.in_degrees == 0) & graphs.directed
    has_root = np.bincount(graphs.graph_index, is_root) > 0
    return np.flatnonzero(is_root | ~has_root[graphs.graph_index])


def classes_of_units(
    winners: Int[np.ndarray, " n"], numbers: Int[np.ndarray, " n"], n_units: int
) -> Int[np.ndarray, " N"]:
    """For each unit, the commonest of these vertices' class numbers; -1 where none has one."""
    return majority(winners[numbers >= 0], numbers[numbers >= 0], n_units)


def majority(groups: Int[np.ndarray, " n"], votes: Int[np.ndarray, " n"], n_groups: int) -> Int[np.ndarray, " groups"]:
    """The commonest vote in each group, the lowest of equals; -1 for a group with none."""
    width = int(votes.max(initial=0)) + 1
    pairs, counts = np.unique(groups.astype(np.int64) * width + votes, return_counts=True)
    owners, ranked = np.divmod(pairs[np.argsort(-counts, kind="stable")], width)
    voted, first = np.unique(owners, return_index=True)
    commonest = np.full(n_groups, -1)
    commonest[voted] = ranked[first]
    return commonest
