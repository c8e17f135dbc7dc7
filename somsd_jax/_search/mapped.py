"""Graphs as a search knows them."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from .._data.graphs import Graphs
from .._model.model import Model, encode_and_warn
from .._prediction.embedding import hits_of_levels
from .copies import Copies
from .readings import Reading, readings_of, with_graph_attributes


class Mapped:
    """Graphs with their winners on L levels of N units, and their fingerprints.

    Attributes:
        winners: (L, V).
        substructures: (V,) fingerprints of the labels and the structure below each vertex.
        equivalent: finds the copies by their labels and structure.
    """

    def __init__(self, model: Model, graphs: Graphs, left_out: Collection[str]) -> None:
        """The attributes `left_out` make no difference to a copy."""
        self.graphs, self.lattice = graphs, model.lattice
        self.winners = np.array([found.winners for found in encode_and_warn(model, graphs)])
        self._labels, self._everything = readings_of(model, graphs, left_out)
        self.equivalent, self._left_out = Copies(graphs, self._labels), left_out
        self.substructures = self.equivalent.substructures

    @cached_property
    def counts(self) -> csr_array:
        """(G, L·N) the hits of each graph."""
        return hits_of_levels(self.graphs, self.winners, self.lattice.n_units)

    @cached_property
    def identical_parts(self) -> Copies:
        """Finds them by all that was read of the vertices and the edges."""
        return self._copies(self._everything)

    @cached_property
    def identical(self) -> Copies:
        """Finds them by the graphs' own attributes too."""
        return self._copies(with_graph_attributes(self._everything, self.graphs, self._left_out))

    @cached_property
    def label_sums(self) -> Float[np.ndarray, "G p"]:
        return np.add.reduceat(np.nan_to_num(self.graphs.labels), self.graphs.offsets[:-1])

    @cached_property
    def edge_offsets(self) -> Int[np.ndarray, " offsets"]:
        return self.graphs.edges.offsets(self.graphs.n_vertices)

    def rows(self, position: int) -> slice:
        return slice(*self.graphs.offsets[position : position + 2])

    def units(self, position: int) -> Int[np.ndarray, " hits"]:
        """A graph's winners, as columns of `counts`."""
        firsts = self.lattice.n_units * np.arange(len(self.winners))
        return (self.winners[:, self.rows(position)] + firsts[:, None]).ravel()

    def _copies(self, reading: Reading) -> Copies:
        adds_nothing = all(map(np.array_equal, reading, self._labels))
        return self.equivalent if adds_nothing else Copies(self.graphs, reading)
