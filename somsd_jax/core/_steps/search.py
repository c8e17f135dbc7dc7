"""Winners for the rows of a table, on the path that its parts and its back end allow."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Int

from ... import _kernel
from ..._base.tracing import in_namespace, is_traced
from ..._inputs.packing import Inputs
from ..._inputs.table import Table
from .backend import uses_kernel
from .dense import Walk, walk
from .som import Som, as_float32, check_reads
from .sparse import sparse_search


def search(
    som: Som, table: Table, *, given: Any = None, among: Any = None, barred: Any = None, handicaps: Any = None
) -> Int[Array, " D"]:
    """Each row's best unit.

    Args:
        som: the map.
        table: the inputs.
        given: (D,) the winners that parents read; by default those that are found, bottom-up.
        among: (N,) marks the units that may be chosen.
        barred: (D,) a unit that each row may not choose.
        handicaps: (classes + 1, N) added to the distances, by the table's classes.
    """
    arguments = _arguments(som, table, given, among, barred, handicaps)
    if uses_kernel(table.search):
        result = jax.ShapeDtypeStruct(table.ends.shape, jnp.int32)
        return _kernel.call("search", result, (som.lattice,), *arguments[0][:2], *arguments[1:])
    return walk(*arguments, arguments[0].weights).chosen if table.search.is_dense else sparse_search(*arguments)


def search_densely(som: Som, table: Table, *, given: Any = None, handicaps: Any = None, weights: Any = None) -> Walk:
    """`search`, with all that the dense path finds on its way. `weights`, (K,), are those of the errors."""
    uses_kernel(table.search)  # It refuses the back end numba.
    weights = som.weights if weights is None else jnp.asarray(weights, jnp.float32)
    return walk(*_arguments(som, table, given, None, None, handicaps), constant(weights))


def winners_of(som: Som, inputs: Inputs) -> Any:
    """(V,) with the last step on the host where it can be, so that a new number of vertices compiles nothing."""
    winners, rows = in_namespace((search(som, inputs.table), inputs.rows))
    return winners[rows]


@jax.jit
def by_vertex(winners: Int[Array, " D"], rows: Int[Array, " V"]) -> Int[Array, " V"]:
    """Apart from the search, so that this is all that a new number of vertices compiles."""
    return winners[rows]


def constant(values: Any) -> Any:
    """A winner is a step function, so no gradient passes through the search."""
    return lax.stop_gradient(values) if is_traced(values) else values


def _arguments(som: Som, table: Table, given: Any, among: Any, barred: Any, handicaps: Any) -> tuple[Any, ...]:
    check_reads(som, table)
    n_units = som.lattice.n_units
    among = np.ones(n_units, bool) if among is None else among
    handicaps = np.zeros((0, n_units), np.float32) if handicaps is None else handicaps
    return constant((as_float32(som), table, given, among, barred, handicaps))
