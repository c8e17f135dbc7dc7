"""Which graphs or vertices count as one observation in a test, because they are not independent."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Int

from .._base.arrays import pair_numbers
from .._data.classes import Per
from .._data.graphs import Graphs
from .._prediction.repeats import Repeats, counterparts
from .._prediction.sequences import are_sequences

_ENOUGH_GRAPHS = 20
"""So many can show a difference with one vote each."""
_SIGMAS = 2
"""A likeness beyond so many standard errors is taken for real."""


def observations_of(
    graphs: Graphs, per: Per, known: Bool[np.ndarray, " items"], traits: Sequence[Bool[np.ndarray, " n"]]
) -> Int[np.ndarray, " n"]:
    """For the known graphs or vertices, numbers from 0 that agree within an observation.

    Args:
        graphs, per: the data, and what is tested.
        known: (G,) or (V,), true for the n that have an outcome.
        traits: each (n,) and boolean, such as having a class.
    """
    kinds = Repeats.of(graphs).kinds
    owners = np.flatnonzero(known) if per == "graph" else graphs.graph_index[known]
    numbers = np.unique(kinds[owners], return_inverse=True)[1]
    if per == "graph":
        return numbers
    if are_sequences(graphs):
        steps = graphs.heights[known]
        order = np.lexsort((steps, owners))
        memory = max((_memory(trait[order], owners[order]) for trait in traits), default=0)
        ranks = np.empty(len(order), np.int64)
        ranks[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
        return pair_numbers(numbers, ranks // (2 * memory + 1))
    if numbers.max() + 1 >= _ENOUGH_GRAPHS or any(_differs_by_graph(trait, numbers) for trait in traits):
        return numbers
    return np.unique(counterparts(graphs, kinds)[known], return_inverse=True)[1]


def _memory(trait: np.ndarray, owners: np.ndarray) -> int:
    """A lag, 0 or a power of two, from which on the steps of a sequence are no more alike than any others."""
    centred, lag = trait - trait.mean(), 1
    while (is_pair := owners[lag:] == owners[:-lag]).any():
        if (centred[lag:] * centred[:-lag])[is_pair].sum() <= _SIGMAS * centred.var() * np.sqrt(is_pair.sum()):
            break
        lag *= 2
    return lag if lag > 1 else 0


def _differs_by_graph(trait: np.ndarray, numbers: np.ndarray) -> bool:
    """Pearson's statistic for the graphs' shares of the trait, against its mean and its spread by chance."""
    freedom, sums = numbers.max(), np.bincount(numbers, trait - trait.mean())
    statistic = (sums**2 / np.bincount(numbers)).sum()
    by_chance = trait.var() * (freedom + _SIGMAS * np.sqrt(2 * freedom))
    return bool(freedom > 0 and statistic > by_chance)
