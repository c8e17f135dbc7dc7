"""Restarts as a setting: several runs from one seed, of which an index keeps one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

import jax
import numpy as np
from jaxtyping import PRNGKeyArray

from .._base.errors import InputError, check_whole
from .._data.graphs import Graphs
from .._inputs.plan import check_path_count
from ..core._internal import parse_name
from .scores import OTHER_NAMES, Scores

_BETTER_WHEN_HIGH = "e", "E", "usage", "memory_depth"
_ALL_LENGTHS, _LONGEST = "C_pi", 4
"""Which length predicts accuracy best depends on the data, so the default takes several."""


@dataclass(frozen=True)
class Restarts:
    """Train several maps, and keep the one that an index of the training data ranks best. No class is read.

    Attributes:
        count: how many. The first is the run that the seed gives alone.
        by: "C_pi" is the geometric mean of C_π(1) to C_π(4), as far as the data has such paths, and E_som for data
            with no edges. Or any index of the top level, named as for a `Monitor`. The highest e, E, usage or
            memory_depth wins, and the lowest of any other.
    """

    count: int
    by: str = _ALL_LENGTHS

    def __post_init__(self) -> None:
        check_whole("the number of restarts", self.count, 1, 10_000)
        object.__setattr__(self, "count", int(self.count))
        if self.by not in (others := (_ALL_LENGTHS, *OTHER_NAMES)):
            parse_name(self.by, others)


def as_restarts(restarts: int | Restarts) -> Restarts | None:
    """None for a single run."""
    restarts = restarts if isinstance(restarts, Restarts) else Restarts(restarts)
    return restarts if restarts.count > 1 else None


def rank_value(scores: Scores, index: str) -> float:
    if index != _ALL_LENGTHS:
        return float(scores.value(index))
    variances = [scores.value(f"C_pi_{length}") for length in _path_lengths(scores.graphs)]
    if not variances:
        return float(scores.value("E_som"))
    # Without a floor, a length at which every map is exact would hide the others.
    return geometric_mean(max(variance, 1e-30) for variance in variances)


def _path_lengths(graphs: Graphs) -> Iterator[int]:
    """Those of which the data has some paths, but not too many to measure."""
    for length in range(1, _LONGEST + 1):
        try:
            if check_path_count(graphs, length).any():
                yield length
        except InputError:
            return


def best_of(values: Sequence[float], index: str) -> int:
    """The earliest, among equals."""
    return int(np.argmax(values) if index in _BETTER_WHEN_HIGH else np.argmin(values))


def key_of_restart(key: PRNGKeyArray, restart: int) -> PRNGKeyArray:
    """Levels fold in their numbers from 0 upwards, so restarts count down from 2³²."""
    return jax.random.fold_in(key, np.uint32(2**32 - restart)) if restart else key
