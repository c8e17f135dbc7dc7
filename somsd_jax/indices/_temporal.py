"""How much of a sequence's past its winner tells. Both measures are means over the units, weighted by their hits."""

from collections.abc import Iterator

import numpy as np
from jaxtyping import Int
from numpy.typing import ArrayLike

from .._base.errors import check_whole
from .._base.tracing import AnyArray, as_number, as_real, count_by, max_by, namespace
from .._data import fingerprints
from .._data.checks import error_in
from .._data.graphs import Graphs
from .._inputs.plan import MAX_LENGTH, Labelled
from ..core._internal import Index, as_winners, variance_by_unit

LAGS = 30


def temporal_error(graphs: Graphs, winners: ArrayLike, n_units: int, lags: int = LAGS) -> np.ndarray:
    """(lags,) for each lag k from 0, the standard deviation of x(t − k) about the mean of the item t's unit.

    That is the root of the units' mean variance. Its mean over the lags is the usual single figure. Items with fewer
    than `lags` − 1 before them are left out.
    """
    items, units, hits = _full_histories(graphs, winners, n_units, lags)
    labels, variances = Labelled.of(graphs).centred(), []
    for past in _pasts(graphs, items, lags):
        variances.append((variance_by_unit(labels, units, past, n_units).per_unit * as_real(hits)).sum() / len(items))
    return namespace(variances).stack(variances) ** 0.5


def memory_depth(graphs: Graphs, winners: ArrayLike, n_units: int, lags: int = LAGS) -> Index:
    """The length, up to `lags`, of the longest suffix that all the histories of a unit share. It is meant for symbols.

    Items with fewer than `lags` − 1 before them are left out.
    """
    items, units, hits = _full_histories(graphs, winners, n_units, lags)
    symbols = np.unique(fingerprints.of_labels(graphs), return_inverse=True)[1]
    is_shared, depths = hits > 0, as_real(0 * hits)
    for past in _pasts(graphs, items, lags):
        greatest = max_by(units, symbols[past], n_units)
        is_shared &= max_by(units, as_real(greatest[units] != symbols[past]).astype(int), n_units) == 0
        depths += as_real(is_shared)
    return Index(as_number((depths * as_real(hits)).sum() / len(items)), depths, hits)


def has_histories(graphs: Graphs) -> bool:
    """Whether the measures are defined at their defaults."""
    return graphs.out_degrees.max() == 1 and (graphs.depth or 0) >= LAGS - 1


def _full_histories(
    graphs: Graphs, winners: ArrayLike, n_units: int, lags: int
) -> tuple[Int[np.ndarray, " n"], Int[AnyArray, " n"], Int[AnyArray, " N"]]:
    """The rows of the items that count, their winners, and each unit's hits among them."""
    check_whole("lags", lags, 1, MAX_LENGTH)
    if graphs.out_degrees.max() > 1:
        v = int((graphs.out_degrees > 1).argmax())
        raise error_in(graphs, f"it has {graphs.out_degrees[v]} children, and this measure is for sequences", vertex=v)
    items = np.flatnonzero(graphs.heights >= lags - 1)
    if not len(items):
        raise error_in(graphs, f"the longest sequence has {graphs.heights.max() + 1} items; use no more lags than that")
    units = as_winners(winners, graphs.n_vertices, n_units)[items]
    return items, units, count_by(units, n_units)


def _pasts(graphs: Graphs, items: np.ndarray, lags: int) -> Iterator[np.ndarray]:
    previous = np.zeros(graphs.n_vertices, int)
    previous[graphs.edges.parent] = graphs.edges.child
    for _ in range(lags):
        yield items
        items = previous[items]
