"""C and C_π: the spread of the labels below the vertices of each unit. All of it is `Moments`, by cell."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int

from ..._base.errors import check_whole
from ..._base.tracing import (
    AnyArray,
    as_real,
    column_blocks,
    count_by,
    in_namespace,
    is_traced,
    max_by,
    namespace,
    number_pairs,
    sum_by,
)
from ..._data.checks import error_in
from ..._data.graphs import Graphs
from ..._inputs.plan import MAX_LENGTH, MAX_PATHS, Labelled, Listing, Plan
from .index import Index, mean_over_all_units, means_of
from .moments import Moments, moments_of


def path_variance(facts: Plan | Listing, winners: Int[AnyArray, " V"], n_units: int, j: int) -> Index:
    """E_π²(i, j) and C_π(j). A cell is a unit and a path."""
    labels, paths, winners = in_namespace((_labels(facts, winners), facts.paths_of(j), winners))
    units = winners[paths.starts]
    cells, n_cells = number_pairs(units, n_units + 1, paths.kinds, max(len(paths.slots), 1))
    squares = _squares(labels, cells, paths.ends, n_cells)
    return mean_over_all_units(sum_by(max_by(cells, units, n_cells), squares, n_units), count_by(units, n_units))


def context_variance(facts: Plan | Listing, winners: Int[AnyArray, " V"], n_units: int, j: int) -> Index:
    """σ_γ²(i, j), which is o^j·E_π²(i, j) where it is defined."""
    n_paths, index = facts.complete_paths(j), path_variance(facts, winners, n_units, j)
    return Index(n_paths * index.value, n_paths * index.per_unit, index.counts // n_paths)


def receptive_variance(facts: Plan | Listing, winners: Int[AnyArray, " V"], n_units: int, j: int) -> Index:
    """σ²(i, j) and C(j). A cell is a unit, and its field is a set."""
    if isinstance(facts, Listing) and not is_traced(winners):
        # Known winners merge the fields at every step, which lists far fewer pairs than there are paths.
        fields = receptive_fields(facts.graphs, winners, n_units, j)
        units, members = np.repeat(np.arange(n_units), np.diff(fields.indptr)), fields.indices
    else:
        check_whole("j", j, 0, MAX_LENGTH - 1)
        paths, winners = in_namespace((facts.paths_of(j + 1), winners))
        units, members, places = winners[paths.starts], paths.ends, np.arange(len(paths.ends))
        pairs, n_pairs = number_pairs(units, n_units + 1, members, len(winners))
        is_last_copy = max_by(pairs, places, n_pairs)[pairs] == places
        units = namespace(units).where(is_last_copy, units, n_units)
    return variance_by_unit(_labels(facts, winners), units, members, n_units)


def variance_by_unit(labels: Labelled, units: Int[AnyArray, " n"], members: Int[AnyArray, " n"], n_units: int) -> Index:
    """Of the labels of n members, each in its unit. The unit N is none."""
    labels, units, members = in_namespace((labels, units, members))
    return mean_over_all_units(_squares(labels, units, members, n_units + 1)[:-1], count_by(units, n_units))


def receptive_fields(graphs: Graphs, winners: Int[np.ndarray, " V"], n_units: int, j: int) -> scipy.sparse.csr_array:
    """(N, V), True where the vertex is in the unit's field."""
    check_whole("j", j, 0, MAX_LENGTH)
    n, (parent, _, child) = graphs.n_vertices, graphs.edges
    fields = scipy.sparse.csr_array((np.ones(n, bool), (winners, np.arange(n))), (n_units, n))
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


def moments_by_column(
    labels: Labelled, cells: Int[AnyArray, " n"], vertices: Int[AnyArray, " n"], n_cells: int
) -> Iterator[Moments]:
    """Of the numbers of each cell's vertices."""
    for block in column_blocks(labels.numbers.shape[1], cells):
        yield moments_of(cells, labels.numbers[vertices, block], n_cells)


def category_squares(
    labels: Labelled, cells: Int[AnyArray, " n"], vertices: Int[AnyArray, " n"], n_cells: int
) -> Iterator[Float[AnyArray, " M"]]:
    """`Moments.squares` for each column of one-hot codes: over the vertices, the cell's share of other codes."""
    sizes = count_by(cells, n_cells)
    for places, n_categories in zip(labels.categories, labels.sizes, strict=True):
        pairs, n_pairs = number_pairs(cells, n_cells, places[vertices], n_categories)
        yield means_of(sum_by(cells, as_real(sizes[cells] - count_by(pairs, n_pairs)[pairs]), n_cells), sizes)


def _squares(
    labels: Labelled, cells: Int[AnyArray, " n"], vertices: Int[AnyArray, " n"], n_cells: int
) -> Float[AnyArray, " M"]:
    """The sum of the squared distances from the labels of each cell's vertices to their mean."""
    squares = as_real(0 * count_by(cells, n_cells))
    for moments in moments_by_column(labels, cells, vertices, n_cells):
        squares += moments.squares
    return sum(category_squares(labels, cells, vertices, n_cells), squares)


def _labels(facts: Plan | Listing, winners: Int[AnyArray, " V"]) -> Labelled:
    return facts.labels.centred() if isinstance(facts, Listing) and is_traced(winners) else facts.labels
