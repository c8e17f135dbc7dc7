"""How well the training data knows a query: its nearest rows, and what it holds that none of them did."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.sparse import csr_array

from .._base.arrays import factorize, pair_numbers, positions_in_runs
from .._base.progress import tracked
from .._data.classes import Per
from .._data.graphs import Graphs, edge_columns, vertex_columns
from .._data.notes import names_given
from .._inputs.labelling import places_in, spelled_as, with_label_of
from .._model.model import Model, spec_of
from .kernels import chunks, distinct_rows, similarities

_MOST_CELLS, _MOST_NAMED = 2**24, 3
_MOST_BEYOND = 0.5
"""How far a number may lie outside those of the training data, as a share of their range."""


class Nearest(NamedTuple):
    """For n queries, the places of the k most similar rows, best first; and their min-max similarities, or 0."""

    places: Int[np.ndarray, "n k"]
    similarities: Float[np.ndarray, "n k"]


class Pool(NamedTuple):
    """Training rows to look among. Row i is `rows[groups[i]]`."""

    rows: csr_array
    groups: Int[np.ndarray, " n"]
    folds: Int[np.ndarray, " n"]
    is_forward: bool

    def nearest(self, queries: csr_array, k: int) -> Nearest:
        firsts, groups = distinct_rows(queries)
        return Nearest(*(part[groups] for part in self._nearest(queries[firsts], k, None)))

    def nearest_held_out(self, places: Int[np.ndarray, " m"], k: int) -> Nearest:
        """For these of its own rows, among those that a fit without their fold has."""
        return self._nearest(self.rows[self.groups[places]], k, self.folds[places])

    def _nearest(self, queries: csr_array, k: int, folds: np.ndarray | None) -> Nearest:
        # Of equal rows, k + 1 from different folds are enough, and the earliest serve a forward split.
        cells = np.unique(pair_numbers(self.groups, self.folds), return_index=True)[1]
        kept = cells[positions_in_runs(np.bincount(self.groups[cells])) <= k]
        others, places, values = self.rows[self.groups[kept]], [], []
        parts = list(chunks(queries.shape[0], _MOST_CELLS // len(kept) + 1))
        for part in tracked(parts, "finding the nearest training graphs", "part"):
            found = similarities("minmax", others, queries[part]).T.copy()
            if folds is not None:
                is_barred = np.greater_equal if self.is_forward else np.equal
                found[is_barred(self.folds[kept], folds[part, None])] = 0
            best, highest = _highest(found, k)
            places.append(kept[best])
            values.append(highest)
        return Nearest(np.vstack(places), np.vstack(values).round(5).clip(0, 1))


def _highest(table: Float[np.ndarray, "n m"], k: int) -> tuple[Int[np.ndarray, "n k"], Float[np.ndarray, "n k"]]:
    """The columns and values of each row's k highest cells, the first of equals first. It overwrites them with 0."""
    rows, columns, values = np.arange(len(table)), [], []
    for _ in range(k):
        columns.append(table.argmax(axis=1))
        values.append(table[rows, columns[-1]])
        table[rows, columns[-1]] = 0
    return np.column_stack(columns), np.column_stack(values).astype(np.float64)


class Seen(NamedTuple):
    """The labels of the training data. A column is None where most graphs bring a category of their own, as words do.

    Attributes:
        categories, edge_categories: for each column that the model reads, those that occurred.
        ranges: for each number of the vertices' label, the least and the greatest.
    """

    categories: list[list[str] | None]
    edge_categories: list[list[str] | None]
    ranges: list[list[float]]

    @classmethod
    def of(cls, model: Model, graphs: Graphs) -> "Seen":
        of_vertices, of_edges, numbers = _columns(model, graphs)
        owners = graphs.graph_index
        ranges = [[np.fmin.reduce(column), np.fmax.reduce(column)] for _, column in numbers]
        return cls(
            [_closed_set(column, owners) for _, column in of_vertices],
            [_closed_set(column, owners[graphs.edges.parent]) for _, column in of_edges],
            np.nan_to_num(ranges).tolist(),
        )

    def novelties(self, model: Model, graphs: Graphs, per: Per) -> dict[int, str]:
        """By the place of a graph or a vertex, what is new in it, in words."""
        found: dict[int, dict[str, None]] = {}
        for rows, texts in self._novelties(model, graphs):
            for place, text in zip((graphs.graph_index[rows] if per == "graph" else rows).tolist(), texts, strict=True):
                found.setdefault(place, {})[text] = None
        return {place: ", ".join(list(texts)[:_MOST_NAMED]) for place, texts in found.items()}

    def _novelties(self, model: Model, graphs: Graphs) -> Iterator[tuple[np.ndarray, list[str]]]:
        of_vertices, of_edges, numbers = _columns(model, graphs)
        for (name, column), (low, high) in zip(numbers, self.ranges, strict=True):
            margin = _MOST_BEYOND * (high - low)
            rows = np.flatnonzero((column < low - margin) | (column > high + margin))
            yield rows, [f"{name} {value:g} (seen: {low:g} to {high:g})" for value in column[rows]]
        sets = (
            (of_vertices, self.categories, np.arange(graphs.n_vertices)),
            (of_edges, self.edge_categories, graphs.edges.parent),
        )
        for columns, seen, vertices in sets:
            for (name, column), known in zip(columns, seen, strict=True):
                if known is not None:
                    rows = np.flatnonzero(_are_unseen(graphs, name, column, known))
                    yield vertices[rows], [f"{name} {value}" for value in column[rows]]


_Named = list[tuple[str, np.ndarray]]


def _columns(model: Model, graphs: Graphs) -> tuple[_Named, _Named, _Named]:
    """What the model reads: the vertices' categories, the edges', and the vertices' numbers."""
    spec = spec_of(model)
    own = vertex_columns(with_label_of(graphs, spec.labelling.label_names, spec.labelling.category_names))
    of_edges: _Named = []
    if labelling := spec.edge_labelling:
        edges = spelled_as(edge_columns(graphs), tuple(labelling.names)).by_name((), labelling.category_names)
        of_edges = _named(labelling.category_names, edges.categories, "edge")
    return (
        _named(own.category_names, own.categories, "category"),
        of_edges,
        _named(own.label_names, own.labels, "label"),
    )


def _named(names: tuple[str, ...], table: np.ndarray, noun: str) -> _Named:
    return [(names[k] if names else noun, column) for k, column in enumerate(table.T)]


def _closed_set(column: np.ndarray, owners: np.ndarray) -> list[str] | None:
    names, places = factorize(column)
    if not names:
        return names
    firsts = np.unique(pair_numbers(places, owners), return_index=True)[1]
    is_its_own = np.bincount(places[firsts])[places] == 1
    n_graphs = len(np.unique(owners))
    return None if n_graphs > 1 and len(np.unique(owners[is_its_own])) > n_graphs / 2 else names


def _are_unseen(graphs: Graphs, name: str, column: np.ndarray, known: list[str]) -> Bool[np.ndarray, " n"]:
    """A gap is no category."""
    names, places = factorize(column)
    found = places_in({category: k for k, category in enumerate(known)}, names, names_given(graphs).get(name))
    return (found == len(known))[places] & (column != "")
