"""Classes in training: the two forms of supervised SOM-SD, as a rule of their own. Mapping never reads any of this."""

from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from typing import Literal, get_args

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray, PyTree

from .._base.errors import InputError, check_choice
from .._base.tracing import AnyArray, sum_by
from .._inputs.lattice import Lattice
from .._inputs.packing import Inputs
from .._inputs.table import Table
from ._fast.online import present_by_columns
from ._loops import take_turns
from ._map import Som
from ._neighbourhood import Neighbourhood, means_or, smooth
from ._rules import Batch, Epoch, Info, Online, Rule
from ._steps import of_vertices, winners_and_sums

Form = Literal["append", "repel"]

_STRENGTHS = {"append": 0.3, "repel": 0.1}
_MOST = {"append": 1000, "repel": 1}


@dataclass(frozen=True)
class Supervised:
    """Supervised SOM-SD, after Hagenbuchner and Tsoi. Graphs without a class train as usual, and mapping needs none.

    Attributes:
        form: "append" adds the class to the input. "repel", under the online rule, pushes away the units within
            σ of the winner that hold another class.
        strength: the class's share of a distance, against all the other columns' together; or the share β of the
            rate at which units are pushed, at most 1.
    """

    form: Form = "append"
    strength: float | None = None

    def __post_init__(self) -> None:
        check_choice("the form of supervision", self.form, get_args(Form))
        strength, most = _STRENGTHS[self.form] if self.strength is None else self.strength, _MOST[self.form]
        if not (isinstance(strength, Real) and 0 <= strength <= most):
            raise InputError(f"the strength of the form {self.form} must be from 0 to {most:g}; got {strength!r}")
        object.__setattr__(self, "strength", float(strength))


@dataclass(frozen=True)
class Taught(Rule):
    """Its memory is the classes that the units hold, (N, C), and then that of the rule."""

    rule: Batch | Online
    supervised: Supervised
    n_classes: int

    def __post_init__(self) -> None:
        if self.supervised.form == "repel" and not isinstance(self.rule, Online):
            raise InputError("the form repel pushes units away vertex by vertex, and needs the online rule")

    def begin(self, key: PRNGKeyArray, som: Som) -> PyTree:
        share = 1 / self.n_classes if self.supervised.form == "append" else 0
        return np.full((som.lattice.n_units, self.n_classes), share, np.float32), self.rule.begin(key, som)

    def epoch(self, key: PRNGKeyArray, som: Som, inputs: Inputs, t: Epoch, memory: PyTree) -> tuple[Som, Info, PyTree]:
        held, own = memory
        form, strength, table = self.supervised.form, np.float32(self.supervised.strength), inputs.table
        teacher = Teacher(held, strength * t.spread if form == "append" else strength, form)
        if isinstance(self.rule, Batch):
            winners, live_sums = winners_and_sums(som, table, teacher.handicaps())
            som, info, own = self.rule.move(som, inputs, winners, live_sums, t, own)
            teacher = teacher.after_batch(table, winners, som.lattice, t.radius[0], self.rule.neighbourhood)
            return som, info, (teacher.held, own)
        turns = take_turns(jax.random.fold_in(key, t.number), inputs, t.rate, t.radius)
        codebook, winners, error, teacher = present_by_columns(som, inputs, turns, self.rule.neighbourhood, teacher)
        if form == "repel":
            teacher = teacher.with_votes(of_vertices(table.classes, inputs), inputs.weights, winners)
        return som._replace(codebook=codebook), {"winners": winners, "label_error": error}, (teacher.held, own)

    def tidy(self, som: Som, inputs: Inputs, winners: Int[AnyArray, " V"], t: Epoch, flags: tuple[int, ...]) -> Som:
        return self.rule.tidy(som, inputs, winners, t, flags)

    def obstacles(self, lattice: Lattice) -> list[str]:
        return (
            [*self.rule.obstacles(lattice), "the online rule with supervision"] if isinstance(self.rule, Online) else []
        )


def with_supervision(rule: Batch | Online, supervised: Supervised | None, n_classes: int) -> Rule:
    return rule if supervised is None else Taught(rule, supervised, n_classes)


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

    held: Float[AnyArray, "N C"]
    strength: Float[AnyArray, ""]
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
        self, table: Table, winners: Array, lattice: Lattice, radius: ArrayLike, neighbourhood: Neighbourhood
    ) -> "Teacher":
        votes = self.with_votes(table.classes, table.pulls, winners).held
        votes, hits = smooth(lattice, votes, votes.sum(axis=1, keepdims=True), radius, neighbourhood)
        return replace(self, held=means_or(votes, hits, self.held))

    def _one_hot(self, classes: Array) -> Array:
        return jax.nn.one_hot(classes - 1, self.held.shape[1], dtype=jnp.float32)
