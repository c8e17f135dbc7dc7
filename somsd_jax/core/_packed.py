"""Graphs as a pytree, and what a map on some lattice reads of them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import numpy as np
from jaxtyping import ArrayLike, Float, Int, UInt8

from .._base.errors import InputError, check_type
from .._base.tracing import AnyArray
from .._inputs.lattice import Lattice
from .._inputs.merging import unmerged
from .._inputs.packing import Inputs, with_frozen
from .._inputs.plan import Plan
from .._inputs.table import Backend, Layout
from ._checks import check_indices, check_shape
from ._contexts.neighbours import Neighbours
from ._contexts.spec import Spec
from ._recipe import Recipe

if TYPE_CHECKING:
    from ._supervision import Supervised


class Classes(NamedTuple):
    """What the numbers of a table's classes stand for. They run from 1, and 0 is no class."""

    names: tuple[Any, ...] = ()
    are_of_vertices: bool = False
    are_of_steps: bool = False
    """Whether those vertices are the steps of sequences."""


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Packed:
    """Graphs as a pytree, from `prepare` or `pack`. Its sizes and `weights` are public, and the rest is internal.

    Attributes:
        inputs: those of the first level. An `Encoding` has those of its own.
        neighbours: for each frozen block of the context.
        label_spread, plan, votes, digest: for training and its measures. `votes` is the class of each vertex that
            stands for one.
        plane: where the labels start, if the recipe has them start on their principal plane.
        n_heights, most_links: the length of the longest path, plus 1, and the most children of a vertex.
        reading: JSON; what a model must know to read more data as this was read.
    """

    inputs: Inputs
    neighbours: tuple[Neighbours, ...]
    spec: Spec = field(metadata={"static": True})
    n_heights: int = field(metadata={"static": True})
    most_links: int = field(metadata={"static": True})
    label_spread: Float[AnyArray, ""] | None = None
    plan: Plan | None = None
    votes: Int[AnyArray, " V"] | None = None
    digest: UInt8[AnyArray, " n"] = None
    plane: Float[AnyArray, "3 p"] | None = None
    recipe: Recipe = field(default=Recipe(), metadata={"static": True})
    classes: Classes = field(default=Classes(), metadata={"static": True})
    supervised: "Supervised | None" = field(default=None, metadata={"static": True})
    is_padded: bool = field(default=False, metadata={"static": True})
    reading: str = field(default="{}", metadata={"static": True})

    @property
    def n_graphs(self) -> int:
        """G, with any padding."""
        return self.inputs.n_graphs

    @property
    def n_vertices(self) -> int:
        """V, with any padding."""
        return self.inputs.n_vertices

    @property
    def n_columns(self) -> int:
        """The width of an input, the papers' k."""
        return self.layout.n_columns

    @property
    def layout(self) -> Layout:
        """Which columns of an input hold the label, and which the context."""
        if self.inputs.table.search != self.spec.search or (self.spec.context.sweeps and not self.inputs.layout.frozen):
            raise InputError(f"the columns of the context {self.spec.context.name} depend on the lattice")
        return self.inputs.layout

    @property
    def weights(self) -> Float[AnyArray, " V"]:
        """How much each vertex counts; 0 for padding."""
        return self.inputs.weights


def check_packed(name: str, data: Packed) -> None:
    check_type(name, data, Packed, "the result of core.prepare or core.pack")
    if data.inputs.rows.ndim > 1:
        raise InputError(
            f"{name} holds a stack of parts; map over it, or pick one with jax.tree.map(lambda a: a[0], data)"
        )


def first_inputs(spec: Spec, data: Packed) -> Inputs:
    """Those of level 0 on the spec's lattice. A single map's feedback starts at 0."""
    return _laid_out(data.inputs, spec, 0)


def blank_inputs(spec: Spec, data: Packed, level: int) -> Inputs:
    """Those of a higher level, with a row for each vertex and the frozen context at 0."""
    return _laid_out(unmerged(data.inputs, data.n_heights), spec, level)


def _laid_out(inputs: Inputs, spec: Spec, level: int) -> Inputs:
    layout = spec.layouts[level]
    if layout.frozen:
        inputs = with_frozen(inputs, np.zeros((inputs.n_vertices, len(layout.frozen)), np.float32))
    return inputs.with_table(layout=layout, search=spec.search)


def inputs_on(lattice: Lattice, packed: Packed | Inputs, backend: Backend | None = None) -> Inputs:
    """What one of the single steps reads."""
    if isinstance(packed, Inputs):
        return packed
    check_packed("packed", packed)
    spec = packed.spec.on(lattice, backend=backend or packed.spec.backend)
    if packed.inputs.layout.frozen:
        return packed.inputs.with_table(search=spec.search)
    if spec.context.sweeps:
        raise InputError(f"the context {spec.context.name} reads the map's own winners; use core.encode_levels")
    return first_inputs(spec, packed)


def check_building(packed: Packed, winners: ArrayLike, lattice: Lattice, vertices: ArrayLike | None = None) -> None:
    inputs = inputs_on(lattice, packed)
    if inputs.table.search.live is not None:
        raise InputError("this context's messages do not follow from the winners alone, so its inputs cannot be built")
    check_shape("winners", winners, (inputs.n_vertices,))
    check_indices("winners", winners, lattice.n_units, least=-1)
    if vertices is not None:
        check_indices("vertices", vertices, inputs.n_vertices, least=-inputs.n_vertices)
