"""Whole graphs as vectors."""

import math
from numbers import Real

import numpy as np
import scipy.sparse
from jaxtyping import Int

from .._base.errors import InputError
from .._data.graphs import Graphs
from .._inputs.lattice import Lattice, pairs_within, spacing_of
from .._model.model import Model, check_model, encode_and_warn

_REACH = 3
"""A hit spreads this many σ; beyond, a Gaussian is about 1% of its peak."""


def embed(model: Model, graphs: Graphs, *, spread: float = 0.0, shard: bool = False) -> scipy.sparse.csr_array:
    """(G, L·N) float32: how many of each graph's vertices each unit wins. Unit i of level l is column l·N + i.

    Args:
        model: a map, or a stack of L maps.
        graphs: the data; a row for each graph, in their order.
        spread: σ of an activation mask, in steps between neighbouring units. A hit then adds exp(−d²/2σ²) to every
            unit within d ≤ 3σ of it.
        shard: as in `Model.encode`.
    """
    check_model(model)
    mask, encodings = activation_mask(model.lattice, spread), encode_and_warn(model, graphs, shard)
    levels = [hits(graphs, found.winners, model.lattice.n_units) for found in encodings]
    if spread:
        levels = [level @ mask for level in levels]
    return scipy.sparse.hstack(levels, format="csr")


def column_names(model: Model) -> list[str]:
    places = [divmod(unit, model.lattice.width) for unit in range(model.lattice.n_units)]
    return [f"level{i}_x{x}_y{y}" for i in range(len(model.levels)) for y, x in places]


def hits(graphs: Graphs, winners: Int[np.ndarray, " V"], n_units: int) -> scipy.sparse.csr_array:
    """(G, N) the vertices of each graph that each unit wins."""
    # scikit-learn's linear models take 32-bit indices only.
    cells = graphs.graph_index.astype(np.int32), winners.astype(np.int32)
    return scipy.sparse.csr_array((np.ones(len(winners), np.float32), cells), shape=(len(graphs), n_units))


def hits_of_levels(graphs: Graphs, winners: Int[np.ndarray, "L V"], n_units: int) -> scipy.sparse.csr_array:
    """(G, L·N) the hits of all levels, side by side."""
    return scipy.sparse.hstack([hits(graphs, own, n_units) for own in winners], format="csr")


def activation_mask(lattice: Lattice, spread: float) -> scipy.sparse.csr_array:
    """(N, N) what a hit on one unit adds to each other one."""
    if not (isinstance(spread, Real) and 0 <= spread < math.inf):
        raise InputError(f"the spread must be a finite number of at least 0; got {spread!r}")
    if not spread:
        return scipy.sparse.eye_array(lattice.n_units, dtype=np.float32, format="csr")
    sigma = spread * spacing_of(lattice)
    first, second, squares = pairs_within(lattice, _REACH * sigma)
    cells, shape = (first.astype(np.int32), second.astype(np.int32)), (lattice.n_units, lattice.n_units)
    return scipy.sparse.csr_array((np.exp(-0.5 * squares / sigma**2).astype(np.float32), cells), shape)
