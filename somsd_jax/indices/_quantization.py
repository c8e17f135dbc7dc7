"""The measures of any SOM: quantization error, topographic error, hits and the U-matrix."""

import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from .. import core
from .._graphs import Graphs
from ..core._encode import runners_up
from ..core._som import check_fits
from ._result import Index, as_winners, mean_over_all_units


def label_error(graphs: Graphs, winners: ArrayLike, som: core.Som) -> Index:
    """E_somsd: the sum of the squared distances from each label to its winner's, unweighted."""
    if graphs.label_width > som.codebook.shape[1]:
        raise graphs._error(f"labels of width {graphs.label_width} do not fit {som.codebook.shape[1]} columns")
    return _summed_error(graphs.labels, as_winners(winners, graphs.n_vertices, som.lattice.n_units), som)


def input_error(graphs: Graphs | core.Packed, winners: ArrayLike, som: core.Som) -> Index:
    """E_som: as `label_error`, over whole inputs. For a contextual level, pass its `Encoding.packed`."""
    packed, units = _prepare(graphs, winners, som)
    return _summed_error(np.asarray(core.build_inputs(packed, units.astype(np.int32), som.lattice)), units, som)


def topographic_error(graphs: Graphs | core.Packed, winners: ArrayLike, som: core.Som) -> Index:
    """The share of vertices whose second-best unit is not at distance 1 from their winner; 0 on a 1×1 map.

    For a contextual level, pass its `Encoding.packed`.
    """
    packed, units = _prepare(graphs, winners, som)
    second = np.asarray(runners_up(som, packed, jnp.asarray(units.astype(np.int32))))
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
    inputs = np.asarray(core.build_inputs(packed, winners.astype(np.int32), som.lattice))
    return np.linalg.norm((inputs - np.asarray(som.codebook)[winners]) * np.asarray(som.weights), axis=1)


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
        if graphs.label_width + 2 * graphs.n_slots != som.codebook.shape[1]:
            raise graphs._error(
                f"labels of width {graphs.label_width} and {graphs.n_slots} slots do not fit {som.codebook.shape[1]} "
                "columns; in place of the graphs, pass the `packed` that Model.encode_levels gives"
            )
        graphs = core.pack(graphs)
    check_fits(som, graphs.n_columns)
    return graphs, as_winners(winners, graphs.n_vertices, som.lattice.n_units)


def _summed_error(inputs: np.ndarray, winners: np.ndarray, som: core.Som) -> Index:
    errors = np.zeros(len(winners))
    for values, column in zip(inputs.T, np.asarray(som.codebook, np.float64).T, strict=False):
        errors += (values - column[winners]) ** 2
    n_units = som.lattice.n_units
    return Index(float(errors.sum()), np.bincount(winners, errors, n_units), np.bincount(winners, minlength=n_units))
