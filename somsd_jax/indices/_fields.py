"""The simple contextual error: the spread of the labels in each unit's receptive field."""

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike

from .._base.errors import check_whole
from .._base.tracing import is_traced
from .._data.checks import error_in
from .._data.graphs import Graphs
from ..core._internal import (
    MAX_LENGTH,
    MAX_PATHS,
    Index,
    Labelled,
    as_winners,
    field_variance,
    field_variance_by_paths,
    list_paths,
)


def receptive_fields(graphs: Graphs, winners: ArrayLike, n_units: int, j: int) -> list[np.ndarray]:
    """R_i(j) for each unit: the sorted rows of the vertices j + 1 steps below those that it wins, for j ≥ 0."""
    fields = _membership(graphs, winners, n_units, j)
    fields.sort_indices()
    return np.split(fields.indices.astype(np.int64), fields.indptr[1:-1])


def receptive_variance(graphs: Graphs, winners: ArrayLike, n_units: int, j: int) -> Index:
    """σ²(i, j) and C(j), for j ≥ 0. A shared vertex counts once. The paper's "varnode" is j = 0."""
    if is_traced(winners):
        check_whole("j", j, 0, MAX_LENGTH - 1)
        units = as_winners(winners, graphs.n_vertices, n_units)
        return field_variance_by_paths(Labelled.of(graphs).centred(), list_paths(graphs, j + 1), units, n_units)
    # Known winners merge the fields at every step, which lists far fewer pairs than there are paths.
    fields = _membership(graphs, winners, n_units, j)
    units = np.repeat(np.arange(n_units), np.diff(fields.indptr))
    return field_variance(Labelled.of(graphs), units, fields.indices, n_units)


def _membership(graphs: Graphs, winners: ArrayLike, n_units: int, j: int) -> scipy.sparse.csr_array:
    """(N, V), True where the vertex is in the unit's field."""
    check_whole("j", j, 0, MAX_LENGTH)
    n, (parent, _, child) = graphs.n_vertices, graphs.edges
    fields = scipy.sparse.csr_array((np.ones(n, bool), (as_winners(winners, n, n_units), np.arange(n))), (n_units, n))
    step = scipy.sparse.csr_array((np.ones(len(parent), bool), (parent, child)), (n, n))
    limit = max(MAX_PATHS, len(parent))
    for depth in range(j + 1):
        if graphs.out_degrees[fields.indices].sum() > limit:
            raise error_in(
                graphs,
                f"the receptive fields R({depth}) follow more than the limit of {limit:,} links; use j under {depth}",
            )
        fields = fields @ step
    return fields
