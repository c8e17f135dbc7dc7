"""Regions of a map, and the graphs in each."""

from dataclasses import dataclass

import numpy as np

from .. import core
from .._analysis.embedding import activation_mask
from .._base.errors import check_whole
from .._data.classes import majority, voters
from .._data.graphs import Graphs
from .._models.model import Model, check_model

_DEFAULT_COUNT = 10


@dataclass(frozen=True, eq=False)
class Clusters:
    """Clusters are numbered from 0, in the order of their first units.

    Attributes:
        units: (N,) the cluster of each unit.
        graphs: (G,) the cluster of each graph: that of its root, or of most of its roots. In an undirected
            graph, or one with no root, every vertex counts as one.
    """

    units: np.ndarray
    graphs: np.ndarray


def cluster(model: Model, graphs: Graphs, n_clusters: int | None = None) -> Clusters:
    """Part the top level into connected regions, by Ward's linkage of the weighted vectors; 10 by default."""
    check_model(model)
    return cluster_level(model.som, graphs, model.encode(graphs), n_clusters)


def cluster_level(som: core.Som, graphs: Graphs, winners: np.ndarray, n_clusters: int | None) -> Clusters:
    n_clusters = min(_DEFAULT_COUNT, som.lattice.n_units) if n_clusters is None else n_clusters
    check_whole("the number of clusters", n_clusters, 1, som.lattice.n_units)
    units = _regions(som, n_clusters) if n_clusters > 1 else np.zeros(som.lattice.n_units, np.int64)
    rows = voters(graphs)
    return Clusters(units, majority(graphs.graph_index[rows], units[winners[rows]], len(graphs)))


def _regions(som: core.Som, count: int) -> np.ndarray:
    from sklearn.cluster import AgglomerativeClustering  # Slow to import, and seldom needed.

    vectors = np.asarray(som.codebook, np.float64) * np.asarray(som.weights)
    # A mask ends at 3σ, so this one joins the units at distance 1.
    found = AgglomerativeClustering(count, connectivity=activation_mask(som.lattice, 1 / 3)).fit_predict(vectors)
    _, first = np.unique(found, return_index=True)
    return np.argsort(np.argsort(first))[found]
