"""The classes of graphs, and the vertices and units that stand for them."""

from typing import Any

import numpy as np

from .graphs import Graphs, error_in


def check_classes(graphs: Graphs, role: str) -> None:
    if all(name is None for name in graphs.classes):
        raise error_in(graphs, f"classification needs classes, and no graph of the {role} set has one")


def sorted_classes(*sets: Graphs) -> list[Any]:
    names = {name for graphs in sets for name in graphs.classes.tolist()} - {None}
    return sorted(names, key=lambda name: (0, name) if isinstance(name, int | float) else (1, str(name)))


def voters(graphs: Graphs) -> np.ndarray:
    """The rows of the vertices that stand for their graphs."""
    is_root = (graphs.in_degrees == 0) & graphs.directed
    has_root = np.bincount(graphs.graph_index, is_root) > 0
    return np.flatnonzero(is_root | ~has_root[graphs.graph_index])


def classes_of_units(
    graphs: Graphs, winners: np.ndarray, rows: np.ndarray, classes: list[Any], n_units: int
) -> np.ndarray:
    """(N,) for each unit, the place in `classes` of the commonest class among these rows; -1 where none has one."""
    votes = class_numbers(graphs, classes)[graphs.graph_index[rows]]
    return majority(winners[rows][votes >= 0], votes[votes >= 0], n_units)


def class_numbers(graphs: Graphs, classes: list[Any]) -> np.ndarray:
    """(G,) the place of each graph's class in `classes`, or -1."""
    numbers = {None: -1} | {name: number for number, name in enumerate(classes)}
    return np.array([numbers[name] for name in graphs.classes.tolist()])


def majority(groups: np.ndarray, votes: np.ndarray, n_groups: int) -> np.ndarray:
    """(n_groups,) the commonest vote in each group, the lowest of equals; -1 for a group with none."""
    pairs, counts = np.unique(np.column_stack([groups, votes]), axis=0, return_counts=True)
    ranked = pairs[np.argsort(-counts, kind="stable")]
    voted, first = np.unique(ranked[:, 0], return_index=True)
    commonest = np.full(n_groups, -1)
    commonest[voted] = ranked[first, 1]
    return commonest
