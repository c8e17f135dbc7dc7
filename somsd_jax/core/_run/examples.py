"""What training knows of its graphs besides their labels: how much each one counts, and any class to learn."""

from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..._base.conversion import as_numbers
from ..._base.errors import InputError, check_choice, check_type
from ..._base.team import ALONE, Team
from ..._data import fingerprints
from ..._data.checks import error_in
from ..._data.classes import are_of_vertices, numbered_classes, voters
from ..._data.graphs import Graphs
from ..._data.joining import check_graphs
from ..._data.notes import is_reversed, names_given
from .._contexts.schemas import as_read
from .._contexts.wiring import Schema
from .._steps.teacher import Form

_STRENGTHS = {"append": 0.3, "repel": 0.1}
_MOST = {"append": 1000, "repel": 1}
_MOST_WEIGHT = 1e12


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


class Examples(NamedTuple):
    """The graphs that count.

    Attributes:
        graphs: without those of weight 0.
        masses: (V,) the weight of each vertex, or None.
        classes: (V,) for supervision, each vertex's own class or each root's graph's, from 1; otherwise 0. Or None.
        supervised: how those classes are used.
    """

    graphs: Graphs
    masses: np.ndarray | None
    classes: np.ndarray | None
    supervised: Supervised | None

    @property
    def n_vertices(self) -> int:
        """Counted by their weights."""
        return self.graphs.n_vertices if self.masses is None else round(self.masses.sum())

    @property
    def n_classes(self) -> int:
        return 0 if self.classes is None else int(self.classes.max())


def as_examples(graphs: Graphs, sample_weight: ArrayLike | None, supervised: Any, team: Team = ALONE) -> Examples:
    check_graphs(graphs)
    masses = None
    if sample_weight is not None:
        weights = _checked_weights(graphs, sample_weight)
        graphs = graphs if weights.all() else graphs[weights > 0]
        masses = weights[weights > 0][graphs.graph_index]
        # Whole weights are repeats. Of others only the ratios mean something.
        if team.most(np.any(masses % 1)):
            masses = (
                masses / masses.mean()
                if team.size == 1
                else masses * team.total(len(masses)) / team.total(masses.sum())
            )
    check_type("supervised", supervised, Supervised | bool | None, "True or Supervised(...)")
    if not supervised:
        return Examples(graphs, masses, None, None)
    names, numbers = numbered_classes(graphs)
    if not names:
        raise error_in(graphs, "supervised training needs classes, and no graph has one")
    classes, rows = np.zeros(graphs.n_vertices, np.int32), slice(None) if are_of_vertices(graphs) else voters(graphs)
    classes[rows] = numbers[rows] + 1
    return Examples(graphs, masses, classes, Supervised() if supervised is True else supervised)


def describe_examples(examples: Examples, schema: Schema, team: Team = ALONE) -> dict[str, Any]:
    """As JSON values, with a digest of all that training reads."""
    graphs = as_read(examples.graphs, schema)
    if team.shard:
        # This one does not depend on how the graphs are shared out, so a run can resume on fewer machines.
        own = fingerprints.of_listings(graphs, fingerprints.of_labels(graphs))
        own = (
            own if examples.masses is None else own * (examples.masses[graphs.offsets[:-1]].astype("f4").view("u4") | 1)
        )
        digest = f"{sum(team.gather(int(own.sum()))) % 2**64:016x}"
    else:
        digest = fingerprints.digest(
            graphs, *(array for array in (examples.masses, examples.classes) if array is not None)
        )
    settings: dict[str, Any] = {"data": digest} | ({"reverse": True} if is_reversed(graphs) else {})
    settings |= {"names": dict(names)} if (names := names_given(graphs)) else {}
    return settings | ({"supervised": asdict(examples.supervised)} if examples.supervised else {})


def _checked_weights(graphs: Graphs, sample_weight: ArrayLike) -> np.ndarray:
    weights = as_numbers("sample_weight", sample_weight)
    if weights.shape != (len(graphs),):
        raise error_in(
            graphs, f"sample_weight needs one number for each of the {len(graphs)} graphs; got {weights.shape}"
        )
    for g in np.flatnonzero(~((weights >= 0) & (weights <= _MOST_WEIGHT))):
        cause = f"a weight must be from 0 to {_MOST_WEIGHT:g}; that of graph {graphs.graph_ids[g]} is {weights[g]:g}"
        raise error_in(graphs, cause)
    if not weights.any():
        raise error_in(graphs, "the graphs' weights must not all be 0")
    return weights
