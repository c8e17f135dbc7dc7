"""The measures of any SOM: quantization error, topographic error, hits and the U-matrix."""

import numpy as np
from jaxtyping import Int
from numpy.typing import ArrayLike

from .._base.tracing import AnyArray, is_traced
from .._data.checks import error_in
from .._data.graphs import Graphs, filled_labels
from .._inputs.labels import Labels, learn_labels
from .._inputs.lattice import places_of
from .._inputs.packing import Inputs
from ..core import Packed, Som
from ..core._internal import (
    Index,
    as_winners,
    check_fits,
    inputs_on,
    prepare_to_encode,
    quantization,
    unscaled_spec,
)
from ..core._internal import usage as usage_of

_USE_PACKED = "in place of the graphs, pass the `packed` that Model.encode_levels gives"


def label_error(graphs: Graphs | Packed, winners: ArrayLike, som: Som) -> Index:
    """The total label error, E_somsd: the sum of the squared distances from each label to its winner's, unweighted.

    Graphs serve for a map of their own numbers. For categories or scaled numbers, pass the model's `Encoding.packed`.
    """
    if not isinstance(graphs, Graphs) or graphs.categories.size:
        return quantization.label_error(som, *_prepare(graphs, winners, som))
    if graphs.label_width > som.codebook.shape[1]:
        raise error_in(graphs, f"labels of width {graphs.label_width} do not fit {som.codebook.shape[1]} columns")
    units = as_winners(winners, graphs.n_vertices, som.lattice.n_units)
    _check_unscaled(graphs, units, som)
    return quantization.label_error_of_numbers(som, filled_labels(graphs), units)


def input_error(graphs: Graphs | Packed, winners: ArrayLike, som: Som) -> Index:
    """The total input error, E_som, also called the quantization error: as `label_error`, over whole inputs.

    For a contextual level, pass its `Encoding.packed`.
    """
    return quantization.input_error(som, *_prepare(graphs, winners, som))


def topographic_error(graphs: Graphs | Packed, winners: ArrayLike, som: Som) -> Index:
    """The share of vertices whose second-best unit is no neighbour of their winner; 0 on a 1×1 map.

    For a contextual level, pass its `Encoding.packed`. Under `jit`, vertices with equal inputs must share their
    winner, as in any encoding; otherwise the result is NaN.
    """
    return quantization.topographic_error(som, *_prepare(graphs, winners, som))


def best_matches(graphs: Graphs | Packed, winners: ArrayLike, som: Som) -> dict[int, int]:
    """For each unit in use, the row of the nearest vertex that it wins, by the map's distance; the first of equals.

    For a contextual level, pass its `Encoding.packed`.
    """
    inputs, units = _prepare(graphs, winners, som)
    nearest_first = np.argsort(quantization.winner_distances(inputs, units, som), kind="stable")
    used, first = np.unique(units[nearest_first], return_index=True)
    return dict(zip(used.tolist(), nearest_first[first].tolist(), strict=True))


def usage(winners: ArrayLike, n_units: int) -> Index:
    """The share of units that win a vertex. `counts` is the hits of each unit, and `per_unit` is 1 or 0."""
    return usage_of(as_winners(winners, None, n_units), n_units)


def u_matrix(som: Som) -> Index:
    """Each unit's mean distance ‖(m_i − m_k)Λ‖ to its neighbours, and the mean of those."""
    return quantization.u_matrix(som)


def _prepare(graphs: Graphs | Packed, winners: ArrayLike, som: Som) -> tuple[Inputs, Int[AnyArray, " V"]]:
    inputs = inputs_on(som.lattice, _pack_for(som, graphs) if isinstance(graphs, Graphs) else graphs)
    check_fits(som, inputs.layout.n_columns)
    units = as_winners(winners, inputs.n_vertices, som.lattice.n_units)
    if isinstance(graphs, Graphs):
        _check_unscaled(graphs, units, som)
    return inputs, units


def _pack_for(som: Som, graphs: Graphs) -> Packed:
    if graphs.categories.size:
        raise error_in(graphs, f"categories are compared in the model's vocabulary; {_USE_PACKED}")
    if graphs.label_width + places_of(som.lattice).shape[1] * graphs.n_slots != som.codebook.shape[1]:
        raise error_in(
            graphs,
            f"labels of width {graphs.label_width} and {graphs.n_slots} slots do not fit {som.codebook.shape[1]} "
            f"columns; {_USE_PACKED}",
        )
    return prepare_to_encode(unscaled_spec(graphs), graphs)


def _check_unscaled(graphs: Graphs, winners: Int[AnyArray, " V"], som: Som) -> None:
    """A map does not say what its labels' units are. Where `fit` would scale them, see which it lies nearer to."""
    if is_traced(winners, som) or not (usual := learn_labels(Labels(), graphs, None)).scales:
        return
    labels, held = filled_labels(graphs), np.asarray(som.codebook)[:, : graphs.label_width][winners]
    if np.sum(((labels - usual.centres) / usual.scales - held) ** 2) < np.sum((labels - held) ** 2) / 2:
        raise error_in(graphs, f"the map fits these labels only once they are scaled or centred; {_USE_PACKED}")
