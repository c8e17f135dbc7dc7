"""The measures that read a codebook: errors, the topographic error and the U-matrix."""

import numpy as np
from jaxtyping import Float, Int, Shaped

from ..._base.tracing import (
    AnyArray,
    as_number,
    as_real,
    column_blocks,
    count_by,
    in_namespace,
    is_traced,
    max_by,
    namespace,
    sum_by,
)
from ..._inputs.lattice import Lattice, adjacent_pairs, are_apart, places_of
from ..._inputs.packing import Inputs, by_row, mean_over_vertices
from ..._inputs.table import Links, owners_of
from .._fast.batch import category_errors
from .._map import Som
from .._steps import of_vertices, search, search_densely
from .index import Index, counted, mean_over_all_units, means_of


def label_error(som: Som, inputs: Inputs, winners: Int[AnyArray, " V"]) -> Index:
    """E_somsd."""
    is_label = np.arange(inputs.layout.n_columns) < inputs.layout.label_width
    return _summed(squared_errors(som, inputs, winners, is_label), counted(winners, inputs, som), som)


def label_error_of_numbers(som: Som, labels: Float[np.ndarray, "V p"], winners: Int[AnyArray, " V"]) -> Index:
    """E_somsd for any graphs, even those that the map has no slots for."""
    codebook, labels, winners, rows = in_namespace((som.codebook, labels, winners, np.arange(len(labels))))
    return _summed(
        _feature_errors(codebook[:, : labels.shape[1]], np.ones(labels.shape[1], np.float32), labels, rows, winners),
        winners,
        som,
    )


def input_error(som: Som, inputs: Inputs, winners: Int[AnyArray, " V"]) -> Index:
    """E_som."""
    errors = squared_errors(som, inputs, winners, np.ones(inputs.layout.n_columns))
    return _summed(errors, counted(winners, inputs, som), som)


def squared_errors(
    som: Som, inputs: Inputs, winners: Int[AnyArray, " V"], weights: Shaped[np.ndarray, " K"]
) -> Float[AnyArray, " V"]:
    """From each input to its winner, under these weights, at a cost per edge."""
    layout, reads_live = inputs.layout, weights[inputs.layout.first_slot :].any()
    if reads_live and inputs.table.search.live is not None:
        inputs, given = by_row(inputs, winners)
        errors = of_vertices(search_densely(som, inputs.table, given=given, weights=weights).errors, inputs)
        return _if_encoded(as_real(errors), inputs, given, winners)
    codebook, inputs, winners, weights = in_namespace((som.codebook, inputs, winners, as_real(weights) ** 2))
    codebook, table, rows = as_real(codebook), inputs.table, inputs.rows
    errors = as_real(0 * winners)
    errors += category_errors(codebook[:, layout.one_hot], table.categories[rows], winners, weights[layout.one_hot])
    columns = layout.feature_columns
    errors += _feature_errors(codebook[:, columns], weights[columns], table.features, rows, winners)
    if reads_live:
        by_slot = layout.slots, layout.message_width
        slots, weights = codebook[:, layout.first_slot :].reshape(-1, *by_slot), weights[layout.first_slot :]
        errors += _slot_errors(slots, weights.reshape(by_slot), inputs.links, winners, som.lattice)
    return errors


def winner_distances(inputs: Inputs, winners: np.ndarray, som: Som) -> np.ndarray:
    """(V,) by the distance that chose them, on the host."""
    if not inputs.table.search.is_dense:
        return squared_errors(som, inputs, winners, np.asarray(som.weights))
    inputs, given = by_row(inputs, winners)
    return np.asarray(search_densely(som, inputs.table, given=given).distances)[np.asarray(inputs.rows)]


def topographic_error(som: Som, inputs: Inputs, winners: Int[AnyArray, " V"]) -> Index:
    inputs, given = by_row(inputs, winners)
    second, rows, winners = in_namespace((search(som, inputs.table, given=given, barred=given), inputs.rows, winners))
    apart = are_apart(som.lattice, winners, second[rows])
    apart, units = _if_encoded(as_real(apart), inputs, given, winners), counted(winners, inputs, som)
    hits = count_by(units, som.lattice.n_units)
    return Index(as_number(mean_over_vertices(apart, inputs)), means_of(sum_by(units, apart, len(hits)), hits), hits)


def u_matrix(som: Som) -> Index:
    codebook, weights, (first, second) = in_namespace((som.codebook, som.weights, adjacent_pairs(som.lattice)))
    by_column, squares = (as_real(codebook) * weights[None]).T, as_real(0 * first)
    for block in column_blocks(len(weights), codebook):
        squares += ((by_column[block, first] - by_column[block, second]) ** 2).sum(axis=0)
    return mean_over_all_units(sum_by(first, squares**0.5, len(codebook)), count_by(first, len(codebook)))


def _summed(errors: Float[AnyArray, " V"], units: Int[AnyArray, " V"], som: Som) -> Index:
    n_units = som.lattice.n_units
    total = namespace(errors, units).where(units < n_units, errors, 0).sum()
    return Index(as_number(total), sum_by(units, errors, n_units), count_by(units, n_units))


def _feature_errors(
    units: Float[AnyArray, "N F"],
    weights: Float[AnyArray, " F"],
    features: Float[AnyArray, "D F"],
    rows: Int[AnyArray, " V"],
    winners: Int[AnyArray, " V"],
) -> Float[AnyArray, " V"]:
    """Where equal inputs share their winner, each row is measured once."""

    def measure(rows: AnyArray | slice, winners: AnyArray) -> AnyArray:
        errors = as_real(0 * winners)
        for block in column_blocks(len(weights), winners):
            errors += (weights[None, block] * (features[rows, block] - units[:, block][winners]) ** 2).sum(axis=1)
        return errors

    if not is_traced(rows, winners):
        of_rows = max_by(rows, winners, len(features))
        if np.array_equal(of_rows[rows], winners):
            return measure(slice(None), of_rows)[rows]
    return measure(rows, winners)


def _slot_errors(
    slots: Float[AnyArray, "N o m"],
    weights: Float[AnyArray, "o m"],
    links: Links,
    winners: Int[AnyArray, " V"],
    lattice: Lattice,
) -> Float[AnyArray, " V"]:
    """Filled and empty slots are summed apart, so that nothing cancels."""
    xp = namespace(winners)
    empty = (weights[None] * (slots + 1) ** 2).sum(axis=2)
    empty_tails = xp.pad(xp.cumsum(empty[:, ::-1], axis=1)[:, ::-1], ((0, 0), (0, 1)))
    owners = owners_of(links)
    units, is_first = winners[owners], xp.arange(len(owners)) == links.offsets[owners]
    unread = xp.where(is_first, 0, xp.roll(links.slots, 1) + 1)
    opens_slot = unread <= links.slots
    cells, n_cells = xp.cumsum(opens_slot) - 1, max(len(owners), 1)
    sums = sum_by(cells, xp.asarray(places_of(lattice))[winners[links.targets]], n_cells)
    places = means_of(sums, count_by(cells, n_cells)[:, None])[cells]
    filled = (weights[links.slots] * (places - slots[units, links.slots]) ** 2).sum(axis=1)
    skipped = empty_tails[units, unread] - empty_tails[units, links.slots]
    reaches = max_by(owners, links.slots + 1, len(winners))
    return sum_by(owners, xp.where(opens_slot, filled + skipped, 0), len(winners)) + empty_tails[winners, reaches]


def _if_encoded(
    values: Float[AnyArray, " V"], inputs: Inputs, of_rows: Int[AnyArray, " D"], winners: Int[AnyArray, " V"]
) -> Float[AnyArray, " V"]:
    """Under `jit` a table cannot be split, so winners that part equal inputs give NaN."""
    values, rows, of_rows, winners = in_namespace((values, inputs.rows, of_rows, winners))
    return namespace(values).where(of_rows[rows] == winners, values, np.nan)
