"""Classes in training: the two forms of supervised SOM-SD. Mapping never reads any of this."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from ..._base.tracing import sum_by
from ..._inputs.lattice import Lattice
from ..._inputs.table import Table
from .batch import weighted_means

Form = Literal["append", "repel"]


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Teacher:
    """The classes of a map's units. A vertex's class is a number from 1, or 0 for none.

    "append" keeps class columns beside the codebook. They count in the distance and move with their unit, for the
    vertices that have a class. "repel" pushes away the units near a winner that hold another class.

    Attributes:
        held: (N, C) each unit's class columns or, to repel, the classes that it won in the last epoch.
        strength: the squared weight of the class columns, or the share β of the rate.
    """

    held: Any
    strength: Any
    form: Form = field(metadata={"static": True})

    def handicap(self, class_: Int[Array, ""]) -> Float[Array, " N"]:
        """What a vertex of this class adds to each unit's distance."""
        if self.form == "repel":
            return jnp.zeros(len(self.held), jnp.float32)
        return self.strength * (class_ > 0) * jnp.sum((self._one_hot(class_)[None] - self.held) ** 2, axis=1)

    @jax.jit
    def handicaps(self) -> Float[Array, "H N"]:
        return jax.vmap(self.handicap)(jnp.arange(self.held.shape[1] + 1))

    def present(
        self, class_: Int[Array, ""], pull: Float[Array, " N"], is_near: Bool[Array, " N"]
    ) -> tuple["Teacher", Float[Array, " N"]]:
        """After one vertex under the online rule: the teacher, and α·h as the units are to feel it."""
        if self.form == "append":
            moves = (class_ > 0) * pull[:, None] * (self._one_hot(class_)[None] - self.held)
            return replace(self, held=self.held + moves), pull
        holds_another = (self.held.max(axis=1) > 0) & (self.held[:, class_ - 1] < self.held.max(axis=1))
        return self, jnp.where((class_ > 0) & is_near & holds_another, -self.strength * pull, pull)

    @jax.jit
    def with_votes(self, classes: Array, masses: Array, winners: Array) -> "Teacher":
        """Each unit holds the classes that it has won."""
        return replace(self, held=sum_by(winners, masses[:, None] * self._one_hot(classes), len(self.held)))

    @partial(jax.jit, static_argnames="neighbourhood")
    def after_batch(
        self, table: Table, winners: Array, lattice: Lattice, radius: ArrayLike, neighbourhood: Any
    ) -> "Teacher":
        votes = self.with_votes(table.classes, table.counts, winners).held
        totals = jnp.hstack([votes, votes.sum(axis=1, keepdims=True)])
        return replace(self, held=weighted_means(lattice, totals, radius, neighbourhood, self.held))

    def _one_hot(self, classes: Array) -> Array:
        return jax.nn.one_hot(classes - 1, self.held.shape[1], dtype=jnp.float32)
