"""`learn`, and the stack of maps that predicts best from a kind of data, which the estimators train too."""

from typing import Any, TypeAlias

import numpy as np
from jaxtyping import Float, Int
from numpy.typing import ArrayLike

from .._base.arrays import gather_runs
from .._base.progress import progress as showing
from .._data.classes import Per
from .._data.graphs import Graphs
from .._model.fit import fit
from ..core._internal import Batch, Context
from .calibration import Decision
from .holdout import owners_of
from .kernels import Kernel
from .predictor import Predictor, check_choices, weights_of
from .sequences import are_sequences
from .splits import Split
from .task import Answers, answers_of

Weights: TypeAlias = Float[np.ndarray, " items"] | None

_MOST_VERTICES = 300_000
"""Of the graphs that the stack is trained on. The read-out learns from all."""


def learn(
    graphs: Graphs,
    *,
    seed: int,
    of: Answers | None = None,
    per: Per | None = None,
    split: str = "random",
    kernel: Kernel | None = None,
    decide: Decision | None = None,
    sample_weight: ArrayLike | None = None,
    progress: bool = True,
    **settings: Any,
) -> Predictor:
    """Train the stack of maps that suits the data, and a `Predictor` on it.

    `seed`, `progress` and any other `settings`, such as `grid`, are `fit`'s. The rest are the predictor's.
    """
    per, _ = answers_of(None, graphs, of, per)
    check_choices(kernel, decide)
    mapped, weights = graphs, weights_of(graphs, per, sample_weight)
    if (is_test := Split.parse(split).test_set(graphs, per)) is not None:
        mapped, weights = with_weights(
            graphs, per, weights, np.unique(owners_of(graphs, per, np.flatnonzero(~is_test)))
        )
    mapped, weights = sample_for_stack(mapped, per, weights)
    model = fit(mapped, seed=seed, sample_weight=weights, progress=progress, **stack_for(graphs, per) | settings)
    choices = {"of": of, "per": per, "split": split, "kernel": kernel, "decide": decide}
    with showing("learning", shown=None if progress else False):
        return Predictor(model, graphs, sample_weight=sample_weight, **choices)  # type: ignore[arg-type]


def stack_for(graphs: Graphs, per: Per) -> dict[str, Any]:
    """The settings of `fit` that prediction needs to be other than its defaults."""
    if not graphs.n_slots or (per == "vertex" and are_sequences(graphs)):
        return {}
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
