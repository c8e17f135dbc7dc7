"""The static side of a table: what its columns hold, and how its winners are chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

LABEL, CHILDREN, PARENTS = range(3)
"""The groups of columns, which μ1, μ2 and μ3 weight."""

Backend = Literal["auto", "numba", "jax"]
Distance = Callable[[Any, Any, Any], Any]
"""From an input (K,), the codebook (N, K) and the weights (K,) to a distance for each unit, (N,)."""


@dataclass(frozen=True)
class Layout:
    """The columns of an input: numbers, a one-hot block for each vocabulary, frozen context, then live context."""

    n_numbers: int
    vocabularies: tuple[int, ...]
    frozen: tuple[int, ...]
    """The group of each frozen column."""
    slots: int
    message_width: int
    """Of what a child sends to its slot."""
    live_width: int
    """The columns that the slots' messages become."""

    @property
    def label_width(self) -> int:
        return self.n_numbers + sum(self.vocabularies)

    @property
    def first_slot(self) -> int:
        return self.label_width + len(self.frozen)

    @property
    def n_columns(self) -> int:
        return self.first_slot + self.live_width

    @property
    def groups(self) -> np.ndarray:
        """(K,) the group of each column."""
        return np.array((LABEL,) * self.label_width + self.frozen + (CHILDREN,) * self.live_width, int)

    @property
    def feature_columns(self) -> np.ndarray:
        """(F,) the columns that are stored densely."""
        return np.r_[: self.n_numbers, self.label_width : self.first_slot]

    @property
    def one_hot(self) -> slice:
        return slice(self.n_numbers, self.label_width)


@dataclass(frozen=True)
class Search:
    """The parts that choose winners. None stands for SOM-SD's own, whose cost follows the edges."""

    live: Any = None
    """The `core.Block` that children send through, unless they send their places by slot."""
    distance: Distance | None = None
    backend: Backend = "auto"

    @property
    def is_dense(self) -> bool:
        """Whether every input is built whole, and compared with every unit."""
        return self.live is not None or self.distance is not None
