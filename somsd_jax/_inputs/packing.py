"""From `Graphs` to device tables. All shapes are static from here on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import jax
import numpy as np

from .._base.arrays import gather_runs, identify_rows, identify_runs, offsets_of
from .._base.errors import check_whole
from .._data.graphs import Graphs
from .._data.topology import Edges, identify_substructures
from .labels import Code, Coded, Labelling
from .slots import child_slots
from .table import Layout, Links, Table, as_links, tabulate

LARGEST_LABEL = 1e15
"""Beyond this, sums of squared differences overflow float32."""


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Packed:
    """Graphs as a pytree for the functions of `somsd_jax.core`. Make it with `pack`; its fields are private."""

    _table: Table
    """The distinct inputs, which are all that encoding and the batch rule read."""
    _rows: jax.Array
    """(V,) each vertex's row in the table."""
    _links: Links
    """From vertices to vertices. Under the online rule, equal subtrees can have different winners."""
    _bottom_up: jax.Array
    """(V,) all vertices, by height and then in input order."""
    _graph_index: jax.Array
    """(V,)"""
    n_graphs: int = field(metadata={"static": True})

    @property
    def n_vertices(self) -> int:
        return len(self._rows)

    @property
    def n_columns(self) -> int:
        """The width of an input, the papers' k."""
        return self._table.layout.n_columns


class Block(NamedTuple):
    """Context that does not change in training."""

    group: int
    values: np.ndarray
    """(V, n)"""


def pack(graphs: Graphs, slots: int | None = None, *, vocabularies: Sequence[Sequence[str]] | None = None) -> Packed:
    """Prepare acyclic graphs for the pure functions. This runs on the host, outside `jit`.

    Args:
        graphs: the data. Its numbers are not scaled.
        slots: the child slots of the map, o; by default `graphs.n_slots`. Further children are folded.
        vocabularies: for each column of categories, those with a one-hot column, which "other" follows.
            By default all that the graphs have, sorted; for other data, give the training set's.
    """
    slots = graphs.n_slots if slots is None else slots
    check_whole("slots", slots, 0)
    known = [names for names, _ in graphs._coded] if vocabularies is None else vocabularies
    coded = Labelling(graphs.label_width, codes=tuple(Code(tuple(names)) for names in known)).apply(graphs)
    return pack_inputs(graphs, coded, [], graphs.heights, child_slots(graphs, slots, strict=False), int(slots))


def pack_inputs(
    graphs: Graphs,
    labels: Coded,
    frozen: list[Block],
    heights: np.ndarray,
    edges: Edges,
    slots: int,
    *,
    merge: bool = True,
) -> Packed:
    """Pack labels, frozen context and any live links that lead to vertices of lower height.

    With `merge`, vertices whose inputs are equal under every map share a row.
    """
    for v in np.flatnonzero((np.abs(labels.numbers) > LARGEST_LABEL).any(axis=1)):
        raise graphs._error(
            f"the label {graphs.labels[v].tolist()} is beyond ±{LARGEST_LABEL:g}, where squared distances "
            "overflow float32; rescale the labels",
            vertex=v,
        )
    groups = tuple(block.group for block in frozen for _ in range(block.values.shape[1]))
    layout = Layout(labels.numbers.shape[1], labels.sizes, groups, slots)
    features = np.hstack([labels.numbers, *(block.values for block in frozen)], dtype=np.float32)
    categories = labels.entries + offsets_of(np.array(labels.sizes))[:-1].astype(np.int32)
    kinds = np.arange(graphs.n_vertices)
    if merge:
        kinds = identify_substructures(identify_rows(np.hstack([features.view(np.int32), categories])), edges, heights)
    links = as_links(edges, graphs.n_vertices)
    table, rows = tabulate(layout, features, categories, links, kinds, heights)
    order, owners = np.argsort(heights, kind="stable").astype(np.int32), graphs.graph_index.astype(np.int32)
    return Packed(*jax.device_put((table, rows, links, order, owners)), n_graphs=len(graphs))  # type: ignore[misc]


def with_frozen(packed: Packed, frozen: list[Block]) -> Packed:
    """Other values for the frozen context of unmerged inputs."""
    table, features = packed._table, np.array(packed._table.features)
    values = np.hstack([block.values for block in frozen])
    features[np.asarray(packed._rows), table.layout.n_numbers :] = values
    return replace(packed, _table=replace(table, features=jax.device_put(features)))


def edges_of(packed: Packed) -> Edges:
    offsets, slots, targets, _ = jax.device_get(packed._links)
    return Edges(np.repeat(np.arange(packed.n_vertices), np.diff(offsets)), slots, targets)


def settled(packed: Packed, winners: np.ndarray, vertices: np.ndarray) -> tuple[Table, np.ndarray]:
    """The inputs of some vertices as a table whose links lead to units, their children's winners; and their rows.

    Vertices that share a row also share their winner.
    """
    table, rows, links = jax.device_get((packed._table, packed._rows, packed._links))
    kept, _ = gather_runs(links.offsets, vertices)
    degrees, rows = np.diff(links.offsets)[vertices], rows[vertices]
    links = Links(offsets_of(degrees), links.slots[kept], winners[links.targets[kept]], links.shares[kept])
    kinds = identify_runs(rows + len(table.counts) * winners[vertices].astype(np.int64), links.targets, degrees)
    return tabulate(table.layout, table.features[rows], table.categories[rows], links, kinds, None)
