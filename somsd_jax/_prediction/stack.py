"""The stack of maps that predicts best from a kind of data. `learn` and the estimators both train it."""

from typing import Any, TypeAlias

import numpy as np
from jaxtyping import Float, Int

from .._base.arrays import gather_runs
from .._data.classes import Per
from .._data.graphs import Graphs
from ..core._internal import Batch, Context
from .sequences import are_sequences

Weights: TypeAlias = Float[np.ndarray, " items"] | None

_MOST_VERTICES = 300_000
"""Of the graphs that the stack is trained on. The read-out learns from all."""


def stack_for(graphs: Graphs, per: Per) -> dict[str, Any]:
    """The settings of `fit` that prediction needs to be other than its defaults."""
    if not graphs.n_slots:
        return {}
    if per == "vertex" and are_sequences(graphs):
        return {"context": Context("merge")}
    if per == "vertex" or graphs.depth is None or not graphs.directed:
        return {"context": Context("pooled", 5 if per == "graph" else 2, anchors=6), "rule": Batch(epochs=10)}
    return {"context": Context(levels=2)}


def sample_for_stack(graphs: Graphs, per: Per, weights: Weights) -> tuple[Graphs, Weights]:
    """All of small data, and a part of large. There is a weight for each graph, or each vertex."""
    most = len(graphs) * _MOST_VERTICES // graphs.n_vertices + 1
    if most >= len(graphs):
        return graphs, weights
    return with_weights(graphs, per, weights, np.random.default_rng(0).permutation(len(graphs))[:most])


def with_weights(graphs: Graphs, per: Per, weights: Weights, chosen: Int[np.ndarray, " n"]) -> tuple[Graphs, Weights]:
    """The chosen graphs, and their own or their vertices' weights."""
    items = chosen if per == "graph" else gather_runs(graphs.offsets, chosen)[0]
    return graphs[chosen], None if weights is None else weights[items]
