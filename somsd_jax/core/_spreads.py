"""The variance to expect in each column of a level's inputs, from which the automatic weights follow."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Float

from .._base.hosting import hosted
from .._base.team import processes
from .._base.tracing import AnyArray, fenced, in_namespace, namespace
from .._inputs.lattice import Lattice, is_flat, places_of
from .._inputs.packing import Inputs, with_frozen
from .._inputs.table import Table
from ._contexts.blocks import message, sends_places
from ._contexts.context import kind_of
from ._contexts.neighbours import Sent, frozen_columns
from ._contexts.spec import Spec
from ._loops import sums_in_cells
from ._map import Som
from ._packed import Packed
from ._som import distances_to_units
from ._steps import uses_kernel

_TRIAL_UNITS, _ROWS_AT_ONCE = 64, 512
_STRIDE = 1_000_003
"""A prime above the largest N, so its multiples visit every unit."""


def column_variances(spec: Spec, level: int, som: Som, inputs: Inputs, data: Packed) -> Float[AnyArray, " K"]:
    """Of a place, from the lattice; of anything else, measured. The label's first column has the whole label's.

    `som` is the level's map at its start. A single map has no winners yet, so an even spread of units stands in.
    """
    layout, of_place = inputs.layout, _variances_of_a_place(spec.lattice)
    runs = spec.frozen_widths(level)
    is_place = np.repeat([sends_places(block) for block, _ in runs], [width for _, width in runs]).astype(bool)
    frozen: AnyArray = np.full(len(is_place), of_place)
    if not is_place.all():
        if spec.context.sweeps:
            stand_ins = Sent(som, np.arange(inputs.n_vertices) * _STRIDE % spec.lattice.n_units)
            inputs = with_frozen(inputs, frozen_columns(spec, data.neighbours, 0, [stand_ins]))
        moments = partial(hosted, _moments_on_host, _frozen_moments) if uses_kernel(spec.search) else _frozen_moments
        means, measured, mass = in_namespace(moments(inputs.table))
        measured = processes().moments(mass, means, measured)[1] if processes().size > 1 else measured
        frozen = namespace(measured).where(is_place, frozen, measured)
    live: AnyArray = np.full(layout.live_width, of_place)
    if spec.search.live is not None and layout.live_width and kind_of(spec.context).weights is None:
        live = _live_variances(som, inputs.table)
    label = namespace(data.label_spread).where(np.arange(layout.label_width) == 0, data.label_spread, 0)
    return namespace(label, frozen, live).concatenate([label, frozen, live], dtype=np.float32)


def _variances_of_a_place(lattice: Lattice) -> float:
    """For each of its columns. Winners crowd a little more than the units do."""
    if is_flat(lattice):
        return (((lattice.width - 1) / 4) ** 2 + ((lattice.height - 1) / 4) ** 2) / 2
    return 0.75 * float(places_of(lattice).var(axis=0).mean())


@jax.jit
def _frozen_moments(table: Table) -> tuple[Array, Array, Array]:
    """Summed row by row, so the padding changes no bit. Counted from the first row, a constant has no variance."""
    table = fenced(table)
    frozen, rows = slice(table.layout.n_numbers, None), (table.features, table.counts, jnp.zeros_like(table.ends))
    first = table.features[:1, frozen]
    sums, mass = sums_in_cells(*rows, 1, lambda features: features[:, frozen] - first)
    squares, _ = sums_in_cells(*rows, 1, lambda features: (features[:, frozen] - first - sums / mass) ** 2)
    return fenced(((first + sums / mass)[0], (squares / mass)[0], mass[0, 0]))


def _moments_on_host(table: Table) -> tuple[np.ndarray, ...]:
    frozen, counts = table.features[: table.n_rows, table.layout.n_numbers :], table.counts[: table.n_rows]
    parts = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(counts), _ROWS_AT_ONCE)]
    mass = counts.sum(dtype=np.float64)

    def mean_of(term: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        sums = sum(np.einsum("n,nk->k", counts[part], term(frozen[part])).astype(np.float64) for part in parts)
        return (sums / mass).astype(np.float32)

    means = frozen[0] + mean_of(lambda rows: rows - frozen[0])
    return means, mean_of(lambda rows: (rows - means) ** 2), mass.astype(np.float32)


@jax.jit
def _live_variances(som: Som, table: Table) -> Array:
    """Over some units, each of which wins its own vector and fills every slot with its message."""
    block, slots, som = table.search.live, table.layout.slots, som._replace(weights=jnp.ones_like(som.weights))

    def gathered(unit: Array) -> Array:
        sent = (
            message(block, som, unit, distances_to_units(som, som.codebook[unit], table.search.distance)) + block.empty
        )
        by_slot = jnp.tile(sent[None], (slots, 1))
        return block.gather(by_slot, jnp.ones(slots, bool)) if callable(block.gather) else by_slot.ravel()

    return lax.map(gathered, np.linspace(0, som.lattice.n_units - 1, _TRIAL_UNITS).astype(np.int32)).var(axis=0)
