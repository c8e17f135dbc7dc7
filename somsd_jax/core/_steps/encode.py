"""Inputs from winners, and winners for whole graphs."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Int

from ..._base.errors import InputError
from ..._inputs.lattice import Lattice
from ..._inputs.layout import Backend
from ..._inputs.packing import Inputs
from .checks import check_indices, check_shape
from .columns import fixed_columns, live_context, read_places
from .packed import Packed, unpack
from .search import by_vertex, search
from .som import Som, check_places, inputs_for


def build_inputs(
    packed: Packed, winners: Int[ArrayLike, " V"], lattice: Lattice, vertices: Int[ArrayLike, "..."] | None = None
) -> Float[Array, "... K"]:
    """The inputs x_v = [label, (x, y) of each child's winner], with (−1, −1) for an empty slot.

    An index out of range is refused where it is known. Under `jit`, the inputs that would read it are NaN.

    Args:
        packed: the graphs.
        winners: unit indices; only those of the children are read, so the others may be −1.
        lattice: the map's geometry.
        vertices: the rows to build, by default all.
    """
    inputs = unpack(packed)
    if inputs.table.search.live is not None:
        raise InputError("this context's messages do not follow from the winners alone, so its inputs cannot be built")
    check_places(inputs.table, lattice)
    check_shape("winners", winners, (inputs.n_vertices,))
    check_indices("winners", winners, lattice.n_units, least=-1)
    if vertices is not None:
        check_indices("vertices", vertices, inputs.n_vertices, least=-inputs.n_vertices)
    return _build(inputs, winners, lattice, vertices)


@jax.jit
def _build(inputs: Inputs, winners: Array, lattice: Lattice, vertices: Array | None) -> Array:
    n, offsets = inputs.n_vertices, inputs.links.offsets
    chosen = jnp.arange(n) if vertices is None else jnp.asarray(vertices)
    flat, places = chosen.ravel(), read_places(winners, lattice)

    def read(targets: Array) -> Array:
        is_unit = (winners[targets] >= 0) & (winners[targets] < lattice.n_units)
        return jnp.where(is_unit[..., None], places(targets), jnp.nan)

    context = live_context(inputs.table, inputs.links, offsets[:-1][flat], offsets[1:][flat], read)
    built = jnp.hstack([fixed_columns(inputs.table, inputs.rows[flat]), context])
    built = jnp.where(((flat >= -n) & (flat < n))[:, None], built, jnp.nan)
    return built.reshape(*chosen.shape, inputs.layout.n_columns)


def encode(som: Som, packed: Packed, *, backend: Backend | None = None) -> Int[Array, " V"]:
    """The winner of every vertex, found bottom-up with the codebook held still. Its gradient is 0."""
    inputs = inputs_for(som, packed, backend)
    return by_vertex(search(som, inputs.table), inputs.rows)
