"""Graphs as a search knows them."""

from functools import cached_property

import numpy as np

from .._analysis.embedding import hits_of_levels
from .._data import fingerprints
from .._data.graphs import Graphs
from .._models.model import Model, encode_and_warn

_STEPS_ON_CYCLES = 8


class Mapped:
    """Graphs with their winners on L levels of N units, and their fingerprints.

    Attributes:
        winners: (L, V).
        counts: (G, L·N) the hits of each graph.
        substructures: (V,) fingerprints.
        contents, listings: (G,) fingerprints, without and with the order of the rows.
    """

    def __init__(self, model: Model, graphs: Graphs) -> None:
        self.graphs, self.lattice = graphs, model.lattice
        self.winners = np.array([found.winners for found in encode_and_warn(model, graphs)])
        self.counts = hits_of_levels(graphs, self.winners, model.lattice.n_units)
        labels = fingerprints.of_labels(graphs)
        self.substructures = fingerprints.of_substructures(graphs, labels, _STEPS_ON_CYCLES)
        self.contents = fingerprints.of_graphs(graphs, self.substructures)
        self.listings = fingerprints.of_listings(graphs, labels)

    @cached_property
    def label_sums(self) -> np.ndarray:
        """(G, p)."""
        return np.add.reduceat(np.nan_to_num(self.graphs.labels), self.graphs.offsets[:-1])

    @cached_property
    def edge_offsets(self) -> np.ndarray:
        return self.graphs.edges.offsets(self.graphs.n_vertices)

    def rows(self, position: int) -> slice:
        return slice(*self.graphs.offsets[position : position + 2])
