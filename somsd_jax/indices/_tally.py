"""The variance of one-hot labels, from counts of categories, without the one-hot columns."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from .._data.graphs import Graphs, coded_categories


class Tally(NamedTuple):
    """How often each of M cells has seen each of C categories.

    Attributes:
        names: (C,) the column of the label and the category, sorted.
        counts: (M, C) sparse.
    """

    names: list[tuple[int, str]]
    counts: scipy.sparse.csr_array

    @classmethod
    def of(cls, graphs: Graphs, cells: np.ndarray, vertices: np.ndarray, n_cells: int) -> "Tally":
        """Count the categories of each of these vertices in its cell."""
        names = [(column, name) for column, (known, _) in enumerate(coded_categories(graphs)) for name in known]
        blocks = [
            scipy.sparse.csr_array((np.ones(len(cells)), (cells, places[vertices])), (n_cells, len(known)))
            for known, places in coded_categories(graphs)
        ]
        return cls(names, scipy.sparse.hstack([scipy.sparse.csr_array((n_cells, 0)), *blocks], format="csr"))

    @classmethod
    def from_lists(cls, names: list[Any], counts: list[float], places: list[list[int]], n_cells: int) -> "Tally":
        table = scipy.sparse.csr_array((counts, np.array(places, int)), (n_cells, len(names)))
        return cls([(column, name) for column, name in names], table)

    def as_lists(self) -> tuple[list[Any], ...]:
        """The names, the counts and their places, for JSON."""
        found = self.counts.tocoo()
        return self.names, found.data.tolist(), [found.row.tolist(), found.col.tolist()]

    def moved(self, cells: np.ndarray, n_cells: int, names: list[tuple[int, str]]) -> scipy.sparse.csr_array:
        """The counts, with the rows at these places among more cells, and the columns among more names."""
        places, found = {name: place for place, name in enumerate(names)}, self.counts.tocoo()
        columns = np.array([places[name] for name in self.names], int)
        return scipy.sparse.csr_array((found.data, (cells[found.row], columns[found.col])), (n_cells, len(names)))

    def variances(self, sizes: np.ndarray) -> np.ndarray:
        """(M,) Σ f·(1 − f) over the categories' frequencies f, for cells of these sizes."""
        found = self.counts.tocoo()
        frequencies = found.data / sizes[found.row]
        return np.bincount(found.row, frequencies * (1 - frequencies), len(sizes))
