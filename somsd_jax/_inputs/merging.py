"""Equal inputs parted and merged under `jit`, where a table keeps its size and only its count of rows shrinks.

The rows come out as `pack_inputs` orders them on the host, so a batch update sums the same terms in the same order.
"""

from dataclasses import replace
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .._base.tracing import number_pairs
from .packing import Inputs
from .table import Links, Table, chunk_size_for, owners_of, rounded_up

_SEEDS = np.array([[0x9E3779B9, 0x7F4A7C15]], np.uint32)
"""Two hashes of 32 bits, since JAX has no wider integers by default."""
_EDGES_A_PASS = 512


@partial(jax.jit, static_argnames="n_heights")
def unmerged(inputs: Inputs, n_heights: int) -> Inputs:
    """With a row for each vertex, so that each can have a context of its own."""
    table, links, n_vertices = inputs.table, inputs.links, inputs.n_vertices
    chunk_size = chunk_size_for(n_vertices, n_heights)
    n_rows, n_edges = rounded_up(n_vertices + chunk_size), rounded_up(len(links.slots))
    is_real, degrees = inputs.rows < table.n_rows, jnp.diff(links.offsets)
    heights = jnp.where(is_real, table.ends[inputs.rows], len(table.ends))
    widths = jnp.where(degrees > 0, jnp.append(0, links.slots + 1)[links.offsets[1:]], 0)
    heights, _, order = lax.sort((heights, widths, jnp.arange(n_vertices, dtype=jnp.int32)), num_keys=2)
    new_row = jnp.zeros_like(order).at[order].set(jnp.arange(n_vertices, dtype=jnp.int32))

    def by_row(by_vertex: Array) -> Array:
        return _take(by_vertex, jnp.pad(order, (0, n_rows - n_vertices), constant_values=n_vertices))

    offsets, owners = _totals_before(by_row(degrees)), owners_of(links)
    edges = jnp.arange(len(owners))
    places = jnp.where(edges < links.offsets[-1], offsets[new_row[owners]] + edges - links.offsets[owners], n_edges)

    def by_edge(values: Array) -> Array:
        return jnp.zeros(n_edges, values.dtype).at[places].set(values, mode="drop")

    is_last = jnp.append(jnp.diff(heights) > 0, True)
    ends = lax.cummin(jnp.where(is_last, jnp.arange(1, n_vertices + 1, dtype=jnp.int32), n_vertices), reverse=True)
    table = replace(
        table,
        features=by_row(table.features[inputs.rows]),
        categories=by_row(table.categories[inputs.rows]),
        classes=None if table.classes is None else by_row(table.classes[inputs.rows]),
        emphasis=None if table.emphasis is None else by_row(table.emphasis[inputs.rows]),
        counts=by_row(jnp.asarray(inputs.weights)),
        links=Links(offsets, by_edge(links.slots), by_edge(new_row[links.targets]), by_edge(links.shares)),
        owners=by_edge(new_row[owners]),
        ends=jnp.pad(ends, (0, n_rows - n_vertices)),
        n_rows=is_real.sum(dtype=jnp.int32),
        chunk_size=chunk_size,
    )
    return replace(inputs, table=table, rows=new_row)


def merged(inputs: Inputs) -> Inputs:
    """Keep the first of each set of rows whose inputs are equal under every map."""
    table = jax.tree.map(jnp.asarray, inputs.table)
    links, places = table.links, jnp.arange(len(table.counts), dtype=jnp.int32)
    first = _first_of_equals(_fingerprints(table))
    is_kept = (first == places) & (places < table.n_rows)
    kept_before = _totals_before(is_kept)
    new_row, kept = kept_before[first], _compact(is_kept)

    edge_is_kept = is_kept[table.owners] & (jnp.arange(len(table.owners)) < links.offsets[-1])
    by_edge = table.owners, links.slots, links.targets, links.shares
    owners, slots, targets, shares = (_take(array, _compact(edge_is_kept)) for array in by_edge)
    table = replace(
        table,
        features=_take(table.features, kept),
        categories=_take(table.categories, kept),
        classes=None if table.classes is None else _take(table.classes, kept),
        emphasis=None if table.emphasis is None else _take(table.emphasis, kept),
        counts=jax.ops.segment_sum(table.counts, new_row, len(places)),
        links=Links(_totals_before(_take(jnp.diff(links.offsets), kept)), slots, new_row[targets], shares),
        owners=new_row[owners],
        ends=kept_before[_take(table.ends, kept)],
        n_rows=kept_before[-1],
    )
    return replace(inputs, table=table, rows=new_row[inputs.rows])


def _fingerprints(table: Table) -> Array:
    """(D, 2) of each row's own columns and, bottom-up, of its links in their order."""
    classes = [] if table.classes is None else [table.classes[:, None]]
    own = jnp.hstack([lax.bitcast_convert_type(table.features, jnp.int32), table.categories, *classes])
    columns = _mix(_SEEDS, jnp.arange(own.shape[1])[:, None])
    prints = _mix(columns[None], own[:, :, None]).sum(axis=1, dtype=jnp.uint32)
    links, owners = table.links, table.owners
    roles = _mix(_mix(~_SEEDS, links.slots[:, None]), (jnp.arange(len(owners)) - links.offsets[owners])[:, None])

    def add_links(state: tuple[Array, Array]) -> tuple[Array, Array]:
        first, prints = state
        stop = jnp.minimum(first + _EDGES_A_PASS, links.offsets[table.ends[owners[first]]])
        edges = first + jnp.arange(_EDGES_A_PASS, dtype=jnp.int32)
        terms = _mix(prints[links.targets[edges]], roles[edges])
        return stop, prints.at[owners[edges]].add(jnp.where(edges[:, None] < stop, terms, 0))

    return lax.while_loop(lambda state: state[0] < links.offsets[-1], add_links, (jnp.int32(0), prints))[1]


def _mix(prints: Array | np.ndarray, values: Array) -> Array:
    """MurmurHash3's finaliser: every bit of the result depends on every bit of the two."""
    mixed = prints ^ values.astype(jnp.uint32)
    mixed = (mixed ^ (mixed >> 16)) * jnp.uint32(0x85EBCA6B)
    mixed = (mixed ^ (mixed >> 13)) * jnp.uint32(0xC2B2AE35)
    return mixed ^ (mixed >> 16)


def _first_of_equals(prints: Array) -> Array:
    cells, n_cells = number_pairs(prints[:, 0], 2**32, prints[:, 1], 2**32)
    return jax.ops.segment_min(jnp.arange(len(prints), dtype=jnp.int32), cells, n_cells)[cells]


def _totals_before(sizes: Array) -> Array:
    return jnp.cumulative_sum(sizes, dtype=jnp.int32, include_initial=True)


def _compact(is_kept: Array) -> Array:
    """The places of the kept items, and then places beyond the end."""
    return jnp.flatnonzero(is_kept, size=len(is_kept), fill_value=len(is_kept))


def _take(array: Array, places: Array) -> Array:
    return array.at[places].get(mode="fill", fill_value=0)
