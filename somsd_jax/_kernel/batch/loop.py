"""The update of `core._fast.batch`, for a Gaussian on a built-in lattice. Its sums are in float64."""

from typing import Any, NamedTuple

import numpy as np

from ..._base.arrays import aligned
from ..._inputs.lattice import TRACE
from ..._inputs.table import Links, Table
from ..compiling import inlined, lean_entry, use_wide_vectors
from ..slots import places_from_empty
from .smoothing import smoothed, with_room


class _Source(NamedTuple):
    """The rows of a table, without its padding."""

    features: np.ndarray
    categories: np.ndarray
    links: Links
    counts: np.ndarray
    pulls: np.ndarray
    winners: np.ndarray
    places: np.ndarray
    n_numbers: int
    label_width: int
    first_slot: int


def run(som: Any, table: Table, winners: Any, _live_sums: None, radius: Any) -> tuple[Any, np.float32]:
    """The new map, and the mean label error of the old one."""
    (codebook, _, lattice), layout, (n_units, n_columns) = som, table.layout, som.codebook.shape
    winners = winners[: table.n_rows].astype(np.int32)
    counts, pulls = (own[: table.n_rows].astype(np.float64) for own in (table.counts, table.pulls))
    rows = table.features, table.categories, table.links, counts, pulls, winners, places_from_empty(lattice)
    source = _Source(*rows, layout.n_numbers, layout.label_width, layout.first_slot)
    # The rows of one unit are read together, so that its sums stay in the nearest cache.
    order = np.argsort(winners.astype(np.min_scalar_type(n_units)), kind="stable")
    means, hits, errors = with_room(n_units, n_columns), np.zeros(n_units), np.zeros(layout.label_width)
    _average(source, order, codebook, np.zeros((2, n_columns)), means, hits, errors)

    means, has_weight = smoothed(lattice, means, hits, radius)
    means[:, layout.first_slot : n_columns] -= 1
    moved = aligned(codebook.shape, is_zeroed=False)  # JAX takes it without a copy.
    moved[:], moved[~has_weight] = means[:, :n_columns], codebook[~has_weight]
    if np.count_nonzero(hits) == 1 and table.n_rows > 1:
        moved += np.float32(TRACE) * (hits == 0)[:, None] * (codebook - moved)
    return som._replace(codebook=moved), np.float32(errors.sum() / counts.sum())


@lean_entry
def _average(source: _Source, order: Any, codebook: Any, room: Any, means: Any, hits: Any, errors: Any) -> None:
    """Fill in each unit's mean input, with slots counted from an empty one; its hits; and each column's label error."""
    use_wide_vectors()
    sums, ones, count = room[0], room[1], 0.0
    for turn in range(len(order)):
        row = order[turn]
        unit = source.winners[row]
        _add_row(source, row, codebook[unit], sums, ones, errors)
        hits[unit], count = hits[unit] + source.pulls[row], count + source.counts[row]
        if turn + 1 < len(order) and source.winners[order[turn + 1]] == unit:
            continue
        vector, mean, scale = codebook[unit], means[unit], 1 / hits[unit] if hits[unit] else 0.0
        for k in range(len(sums)):
            mean[k], sums[k] = sums[k] * scale, 0
        for k in range(source.n_numbers, source.label_width):
            errors[k] += ones[k] * (1.0 - vector[k]) ** 2 + (count - ones[k]) * (1.0 * vector[k]) ** 2
            ones[k] = 0
        count = 0.0


@inlined
def _add_row(source: _Source, row: int, vector: Any, sums: Any, ones: Any, errors: Any) -> None:
    count, pull, features, links = source.counts[row], source.pulls[row], source.features[row], source.links
    for k in range(source.n_numbers):
        sums[k] += pull * features[k]
        errors[k] += count * (1.0 * features[k] - vector[k]) ** 2
    for j in range(source.categories.shape[1]):
        sums[source.n_numbers + source.categories[row, j]] += pull
        ones[source.n_numbers + source.categories[row, j]] += count
    frozen, own = sums[source.label_width :], features[source.n_numbers :]
    for k in range(len(own)):
        frozen[k] += pull * own[k]
    width = source.places.shape[1]
    for edge in range(links.offsets[row], links.offsets[row + 1]):
        start, child = source.first_slot + width * links.slots[edge], source.winners[links.targets[edge]]
        for k in range(width):
            sums[start + k] += pull * links.shares[edge] * source.places[child, k]
