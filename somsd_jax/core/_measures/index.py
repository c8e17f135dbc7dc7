"""What an index returns, and the check of what it is given."""

from dataclasses import dataclass

import jax
import numpy as np
from jaxtyping import Float, Int, Shaped
from numpy.typing import ArrayLike

from ..._base.errors import InputError, check_whole
from ..._base.tracing import AnyArray, as_number, as_real, in_namespace, is_traced, namespace
from ..._inputs.packing import Inputs
from .._map import Som


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Index:
    """An index of a map, and its parts by unit. It is a pytree, and under `jit` its fields are traced.

    Attributes:
        value: the figure for the whole map, as its paper defines it.
        per_unit: (N,) each unit's figure; 0 for a unit with nothing to measure.
        counts: (N,) how many vertices or paths each unit's figure rests on.
    """

    value: float
    per_unit: np.ndarray
    counts: np.ndarray

    @property
    def contributing_mean(self) -> float:
        """The mean over the units that have something to measure; 0 if there are none."""
        return as_number(self.per_unit.sum() / namespace(self).maximum((self.counts > 0).sum(), 1))


def mean_over_all_units(sums: Float[AnyArray, " N"], counts: Shaped[AnyArray, " N"]) -> Index:
    per_unit = means_of(sums, counts)
    return Index(as_number(per_unit.mean()), per_unit, counts.astype(int))


def means_of(sums: Float[AnyArray, "M ..."], counts: Shaped[AnyArray, "M ..."]) -> Float[AnyArray, "M ..."]:
    return sums / as_real(namespace(counts).maximum(counts, 1))


def as_winners(winners: ArrayLike, n_vertices: int | None, n_units: int | None) -> Int[AnyArray, " V"]:
    """Under `jit` only the shape and the type can be checked."""
    units = namespace(winners).asarray(winners)
    if units.ndim != 1 or units.dtype.kind not in "iu" or n_vertices not in (None, len(units)):
        raise InputError(
            f"winners must be one integer unit index for each of the {n_vertices or ''} vertices; "
            f"got {units.dtype} of the shape {units.shape}"
        )
    if n_units is not None:
        check_whole("n_units", n_units, 1)
    if not is_traced(units):
        is_wrong = (units < 0) | (units >= (n_units or 2**31))
        if is_wrong.any():
            v = is_wrong.argmax()
            raise InputError(f"the winner of row {v} is {units[v]}, which is not a unit of the map")
    return units.astype(int)


def counted(winners: Int[AnyArray, " V"], inputs: Inputs, som: Som) -> Int[AnyArray, " V"]:
    """With N, which the indices take for no unit, in place of the winners of vertices whose weight is 0."""
    winners, masses = in_namespace((winners, inputs.masses))
    return winners if masses is None else namespace(winners).where(masses > 0, winners, som.lattice.n_units)
