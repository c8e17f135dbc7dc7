"""The measures of any SOM: quantization error, topographic error, hits and the U-matrix."""

import jax
import numpy as np
from numpy.typing import ArrayLike

from .. import core
from .._data.graphs import Graphs
from .._inputs.packing import edges_of, settled
from .._inputs.slots import filled_places
from ..core._steps.encode import search_table
from ..core._steps.som import check_fits
from ._result import Index, as_winners, mean_over_all_units

_USE_PACKED = "in place of the graphs, pass the `packed` that Model.encode_levels gives"


def label_error(graphs: Graphs | core.Packed, winners: ArrayLike, som: core.Som) -> Index:
    """E_somsd: the sum of the squared distances from each label to its winner's, unweighted.

    For a model with categories or scaled numbers, pass its `Encoding.packed`.
    """
    if not isinstance(graphs, Graphs) or graphs.categories.size:
        packed, units = _prepare(graphs, winners, som)
        is_label = np.arange(packed.n_columns) < packed._table.layout.label_width
        return _summed(_squared_distances(packed, units, som, is_label), units, som)
    if graphs.label_width > som.codebook.shape[1]:
        raise graphs._error(f"labels of width {graphs.label_width} do not fit {som.codebook.shape[1]} columns")
    units, errors = as_winners(winners, graphs.n_vertices, som.lattice.n_units), np.zeros(graphs.n_vertices)
    for values, column in zip(graphs.labels.T, np.asarray(som.codebook).T, strict=False):
        errors += (values - column[units]) ** 2
    return _summed(errors, units, som)


def input_error(graphs: Graphs | core.Packed, winners: ArrayLike, som: core.Som) -> Index:
    """E_som: as `label_error`, over whole inputs. For a contextual level, pass its `Encoding.packed`."""
    packed, units = _prepare(graphs, winners, som)
    return _summed(_squared_distances(packed, units, som, np.ones(packed.n_columns)), units, som)


def topographic_error(graphs: Graphs | core.Packed, winners: ArrayLike, som: core.Som) -> Index:
    """The share of vertices whose second-best unit is not at distance 1 from their winner; 0 on a 1×1 map.

    For a contextual level, pass its `Encoding.packed`.
    """
    packed, units = _prepare(graphs, winners, som)
    table, rows = settled(packed, units, np.arange(len(units)))
    barred = np.zeros(len(table.counts), np.int32)
    barred[rows] = units
    second = np.asarray(search_table(som, table, np.ones(som.lattice.n_units, bool), barred))[rows]
    apart = som.lattice.squared_distance(units, second) > 1
    counts = np.bincount(units, minlength=som.lattice.n_units)
    return Index(float(apart.mean()), np.bincount(units, apart, len(counts)) / np.maximum(counts, 1), counts)


def best_matches(graphs: Graphs | core.Packed, winners: ArrayLike, som: core.Som) -> dict[int, int]:
    """For each unit in use, the row of the nearest vertex that it wins, by ‖(x − m)Λ‖; the first of equals.

    For a contextual level, pass its `Encoding.packed`.
    """
    packed, units = _prepare(graphs, winners, som)
    nearest_first = np.argsort(winner_distances(packed, units, som), kind="stable")
    used, first = np.unique(units[nearest_first], return_index=True)
    return dict(zip(used.tolist(), nearest_first[first].tolist(), strict=True))


def winner_distances(packed: core.Packed, winners: np.ndarray, som: core.Som) -> np.ndarray:
    """(V,) ‖(x − m_r)Λ‖, from each vertex's input to its winner."""
    return np.sqrt(_squared_distances(packed, winners, som, np.asarray(som.weights)))


def usage(winners: ArrayLike, n_units: int) -> Index:
    """The share of units that win a vertex. `counts` is the hits of each unit, and `per_unit` is 1 or 0."""
    hits = np.bincount(as_winners(winners, None, n_units), minlength=n_units)
    return Index(float(np.mean(hits > 0)), (hits > 0).astype(float), hits)


def u_matrix(som: core.Som) -> Index:
    """Each unit's mean distance ‖(m_i − m_k)Λ‖ to its neighbours at distance 1, and the mean of those."""
    lattice, units = som.lattice, np.arange(som.lattice.n_units)
    vectors = np.asarray(som.codebook, np.float64) * np.asarray(som.weights)
    sums, counts = np.zeros(len(units)), np.zeros(len(units), np.int64)
    for step in {dy * lattice.width + dx for dx in (-1, 0, 1) for dy in (-1, 0, 1)}:
        others = units + step
        near = (others >= 0) & (others < len(units)) & (lattice.squared_distance(units, others) == 1)
        sums[near] += np.linalg.norm(vectors[near] - vectors[others[near]], axis=1)
        counts[near] += 1
    return mean_over_all_units(sums, counts)


def _prepare(graphs: Graphs | core.Packed, winners: ArrayLike, som: core.Som) -> tuple[core.Packed, np.ndarray]:
    if isinstance(graphs, Graphs):
        if graphs.categories.size:
            raise graphs._error(f"categories are compared in the model's vocabulary; {_USE_PACKED}")
        if graphs.label_width + 2 * graphs.n_slots != som.codebook.shape[1]:
            raise graphs._error(
                f"labels of width {graphs.label_width} and {graphs.n_slots} slots do not fit {som.codebook.shape[1]} "
                f"columns; {_USE_PACKED}"
            )
        graphs = core.pack(graphs)
    check_fits(som, graphs.n_columns)
    return graphs, as_winners(winners, graphs.n_vertices, som.lattice.n_units)


def _squared_distances(packed: core.Packed, winners: np.ndarray, som: core.Som, weights: np.ndarray) -> np.ndarray:
    """(V,) from each input to its winner, under these weights. In float64, so the sparse columns cancel safely."""
    (table, rows), codebook = jax.device_get((packed._table, packed._rows)), np.asarray(som.codebook, np.float64)
    layout, weights, errors = table.layout, weights.astype(np.float64) ** 2, np.zeros(len(winners))
    # Start from an input with no category and no child, then correct for those that each vertex has.
    one_hot, slots = codebook[:, layout.one_hot], codebook[:, layout.first_slot :] + 1
    errors += (one_hot**2 @ weights[layout.one_hot] + slots**2 @ weights[layout.first_slot :])[winners]
    for entries in table.categories[rows].T:
        errors += weights[layout.one_hot][entries] * (1 - 2 * one_hot[winners, entries])
    vertex, slot, places = filled_places(edges_of(packed), winners, som.lattice)
    for axis, values in enumerate(places.T + 1):
        gains = (
            weights[layout.first_slot + 2 * slot + axis]
            * values
            * (values - 2 * slots[winners[vertex], 2 * slot + axis])
        )
        errors += np.bincount(vertex, gains, len(errors))
    errors = np.maximum(errors, 0)
    for column, values in zip(layout.feature_columns, table.features.T, strict=True):
        errors += weights[column] * (values[rows] - codebook[winners, column]) ** 2
    return errors


def _summed(errors: np.ndarray, winners: np.ndarray, som: core.Som) -> Index:
    n_units = som.lattice.n_units
    return Index(float(errors.sum()), np.bincount(winners, errors, n_units), np.bincount(winners, minlength=n_units))
