"""The measures of any SOM: quantization error, topographic error, hits and the U-matrix."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base.tracing import as_real, column_blocks, in_namespace
from .._data.checks import error_in
from .._data.graphs import Graphs, filled_labels
from .._inputs.lattice import places_of
from .._inputs.packing import Inputs
from ..core import Packed, Som, pack
from ..core._internal import Feed, Index, as_winners, check_reads, unpack, wiring_of
from ..core._measures import purity, quantization

_USE_PACKED = "in place of the graphs, pass the `packed` that Model.encode_levels gives"


def label_error(graphs: Graphs | Packed, winners: ArrayLike, som: Som) -> Index:
    """E_somsd: the sum of the squared distances from each label to its winner's, unweighted.

    With a `Model.som`, the labels are scaled as that model scales them. For categories, pass its `Encoding.packed`.
    """
    if not isinstance(graphs, Graphs) or graphs.categories.size:
        return quantization.label_error(som, *_prepare(graphs, winners, som))
    wiring = wiring_of(som, _USE_PACKED, for_labels=True)
    labels = filled_labels(graphs) if wiring is None else wiring.labelling.apply(graphs).numbers
    if labels.shape[1] > som.codebook.shape[1]:
        raise error_in(graphs, f"labels of width {graphs.label_width} do not fit {som.codebook.shape[1]} columns")
    return label_error_of(labels, as_winners(winners, graphs.n_vertices, som.lattice.n_units), som)


def label_error_of(labels: np.ndarray, winners: Any, som: Som) -> Index:
    """For numbers as the map reads them, which keep their float64 digits on the host."""
    labels, winners, units = in_namespace((labels, winners, in_namespace(som.codebook)[:, : labels.shape[1]]))
    errors = as_real(0 * winners)
    for block in column_blocks(labels.shape[1], winners):
        errors += ((labels[:, block] - units[winners, block]) ** 2).sum(axis=1)
    return quantization.summed(errors, winners, len(units))


def input_error(graphs: Graphs | Packed, winners: ArrayLike, som: Som) -> Index:
    """E_som: as `label_error`, over whole inputs. For a contextual level, pass its `Encoding.packed`."""
    return quantization.input_error(som, *_prepare(graphs, winners, som))


def topographic_error(graphs: Graphs | Packed, winners: ArrayLike, som: Som) -> Index:
    """The share of vertices whose second-best unit is not at distance 1 from their winner; 0 on a 1×1 map.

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
    return purity.usage(as_winners(winners, None, n_units), n_units)


def u_matrix(som: Som) -> Index:
    """Each unit's mean distance ‖(m_i − m_k)Λ‖ to its neighbours at distance 1, and the mean of those."""
    return quantization.u_matrix(som)


def _prepare(graphs: Graphs | Packed, winners: ArrayLike, som: Som) -> tuple[Inputs, Any]:
    inputs = _pack_for(som, graphs) if isinstance(graphs, Graphs) else unpack(graphs)
    check_reads(som, inputs.table)
    return inputs, as_winners(winners, inputs.n_vertices, som.lattice.n_units)


def _pack_for(som: Som, graphs: Graphs) -> Inputs:
    if (wiring := wiring_of(som, _USE_PACKED)) is not None:
        if wiring.layouts[0].frozen or wiring.layouts[0].n_columns != som.codebook.shape[1]:
            raise error_in(graphs, f"this map reads the winners of earlier levels or sweeps; {_USE_PACKED}")
        return Feed(wiring, graphs).level(wiring, [])
    if graphs.categories.size:
        raise error_in(graphs, f"categories are compared in the model's vocabulary; {_USE_PACKED}")
    if graphs.label_width + places_of(som.lattice).shape[1] * graphs.n_slots != som.codebook.shape[1]:
        raise error_in(
            graphs,
            f"labels of width {graphs.label_width} and {graphs.n_slots} slots do not fit {som.codebook.shape[1]} "
            f"columns; {_USE_PACKED}",
        )
    return unpack(pack(graphs, lattice=som.lattice))
