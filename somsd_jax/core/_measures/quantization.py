"""The measures that read a codebook: errors, the topographic error and the U-matrix."""

from typing import Any

import numpy as np

from ..._base.tracing import (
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
from ..._inputs.packing import Inputs, by_row
from ..._inputs.table import Links, owners_of
from .._steps.batch import category_errors
from .._steps.search import search, search_densely
from .._steps.som import Som
from .index import Index, mean_over_all_units, means_of


def summed(errors: Any, winners: Any, n_units: int) -> Index:
    return Index(as_number(errors.sum()), sum_by(winners, errors, n_units), count_by(winners, n_units))


def label_error(som: Som, inputs: Inputs, winners: Any) -> Index:
    """E_somsd."""
    is_label = np.arange(inputs.layout.n_columns) < inputs.layout.label_width
    return summed(squared_errors(som, inputs, winners, is_label), winners, som.lattice.n_units)


def input_error(som: Som, inputs: Inputs, winners: Any) -> Index:
    """E_som."""
    return summed(squared_errors(som, inputs, winners, np.ones(inputs.layout.n_columns)), winners, som.lattice.n_units)


def squared_errors(som: Som, inputs: Inputs, winners: Any, weights: np.ndarray) -> Any:
    """(V,) from each input to its winner, under these weights, (K,), at a cost per edge."""
    layout, reads_live = inputs.layout, weights[inputs.layout.first_slot :].any()
    if reads_live and inputs.table.search.live is not None:
        inputs, given = by_row(inputs, winners)
        errors, rows = in_namespace(
            (search_densely(som, inputs.table, given=given, weights=weights).errors, inputs.rows)
        )
        return _if_encoded(as_real(errors)[rows], inputs, given, winners)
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


def topographic_error(som: Som, inputs: Inputs, winners: Any) -> Index:
    inputs, given = by_row(inputs, winners)
    second, rows, winners = in_namespace((search(som, inputs.table, given=given, barred=given), inputs.rows, winners))
    apart = are_apart(som.lattice, winners, second[rows])
    apart, hits = _if_encoded(as_real(apart), inputs, given, winners), count_by(winners, som.lattice.n_units)
    return Index(as_number(apart.mean()), means_of(sum_by(winners, apart, len(hits)), hits), hits)


def u_matrix(som: Som) -> Index:
    codebook, weights, (first, second) = in_namespace((som.codebook, som.weights, adjacent_pairs(som.lattice)))
    by_column, squares = (as_real(codebook) * weights[None]).T, as_real(0 * first)
    for block in column_blocks(len(weights), codebook):
        squares += ((by_column[block, first] - by_column[block, second]) ** 2).sum(axis=0)
    return mean_over_all_units(sum_by(first, squares**0.5, len(codebook)), count_by(first, len(codebook)))


def _feature_errors(units: Any, weights: Any, features: Any, rows: Any, winners: Any) -> Any:
    """(V,) for the units' features, (N, F). Where equal inputs share their winner, each row is measured once."""

    def measure(rows: Any, winners: Any) -> Any:
        errors = as_real(0 * winners)
        for block in column_blocks(len(weights), winners):
            errors += (weights[None, block] * (features[rows, block] - units[:, block][winners]) ** 2).sum(axis=1)
        return errors

    if not is_traced(rows, winners):
        of_rows = max_by(rows, winners, len(features))
        if np.array_equal(of_rows[rows], winners):
            return measure(slice(None), of_rows)[rows]
    return measure(rows, winners)


def _slot_errors(slots: Any, weights: Any, links: Links, winners: Any, lattice: Lattice) -> Any:
    """(V,) for the units' slots, (N, o, m). Filled and empty slots are summed apart, so that nothing cancels."""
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


def _if_encoded(values: Any, inputs: Inputs, of_rows: Any, winners: Any) -> Any:
    """Under `jit` a table cannot be split, so winners that part equal inputs give NaN."""
    values, rows, of_rows, winners = in_namespace((values, inputs.rows, of_rows, winners))
    return namespace(values).where(of_rows[rows] == winners, values, np.nan)
