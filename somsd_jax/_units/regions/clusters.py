"""Regions of a map, the graphs in each, and what to call them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from ..._base.errors import check_whole
from ..._data.classes import majority, voters
from ..._data.graphs import Graphs
from ..._model.model import Model
from ..._model.scores import score_levels
from ..contents import Contents, contents_of
from .linkage import link
from .texts import names_of, summaries_of

_DEFAULT_COUNT = 10
_MASS_OF_ROOTS, _MASS_OF_UNITS = 0.25, 0.01
"""Beside 1 for all the vertices. With the second, an idle unit joins the neighbour that is most like it."""


class Region(NamedTuple):
    """What lands in one cluster.

    Attributes:
        name: the label or the part that best tells its vertices from all others, such as `NP` or `N(O)(=O)c`.
        summary: a few sentences on its labels, parts and any words, classes and targets.
        units, hits, graphs: how many units it has, the vertices that they win, and the graphs that those are in.
        row: a vertex that the name fits; None without hits.
    """

    name: str
    summary: str
    units: int
    hits: int
    graphs: int
    row: int | None


@dataclass(frozen=True, eq=False)
class Clusters:
    """Clusters are numbered from 0, in the order of their first units.

    Attributes:
        units: (N,) the cluster of each unit.
        graphs: (G,) the cluster of each graph: that of its root, or of most of its roots. In an undirected
            graph, or one with no root, every vertex counts as one.
        regions: for each cluster, its name and summary.
    """

    units: Int[np.ndarray, " N"]
    graphs: Int[np.ndarray, " G"]
    regions: list[Region] = field(default_factory=list)


def cluster(model: Model, graphs: Graphs, n_clusters: int | None = None) -> Clusters:
    """Part the top level into connected regions of like units, finer where more vertices land; 10 by default."""
    return cluster_level(contents_of(model, score_levels(model, graphs, warn=True))[-1], n_clusters)


def cluster_level(contents: Contents, n_clusters: int | None, *, outcomes: bool = True) -> Clusters:
    """Without `outcomes`, the summaries leave the classes and targets out."""
    graphs, som = contents.graphs, contents.level.som
    count = min(_DEFAULT_COUNT, som.lattice.n_units) if n_clusters is None else n_clusters
    check_whole("the number of clusters", count, 1, som.lattice.n_units)
    vectors = np.asarray(som.codebook, np.float64) * np.asarray(som.weights)
    rows = voters(graphs)
    units = link(vectors, _masses(contents, rows), som.lattice, count)
    clusters = units[contents.winners]
    holders = np.unique(graphs.graph_index * count + clusters) % count
    sizes = [np.bincount(items, minlength=count).tolist() for items in (units, clusters, holders)]
    names, examples = names_of(contents, clusters, count)
    regions = list(map(Region, names, summaries_of(contents, clusters, count, outcomes), *sizes, examples))
    return Clusters(units, majority(graphs.graph_index[rows], clusters[rows], len(graphs)), regions)


def _masses(contents: Contents, roots: Int[np.ndarray, " n"]) -> Float[np.ndarray, " N"]:
    """Each unit's share of the vertices, and of the roots, which are few and yet give the graphs their clusters."""
    n_units = contents.lattice.n_units
    of_roots = np.bincount(contents.winners[roots], minlength=n_units) / len(roots)
    return contents.hits / len(contents.winners) + _MASS_OF_ROOTS * of_roots + _MASS_OF_UNITS / n_units
