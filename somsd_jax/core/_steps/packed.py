"""Graphs for the pure functions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import jax

from ..._base.errors import check_type, check_whole
from ..._data.graphs import Graphs, coded_categories
from ..._data.siblings import in_some_order
from ..._inputs.labelling import Code, Labelling
from ..._inputs.lattice import Lattice, places_of
from ..._inputs.layout import Backend, Distance, Layout, Search
from ..._inputs.packing import Inputs, pack_inputs, vertices_of
from ..._inputs.slots import child_slots


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Packed:
    """Graphs as a pytree for the functions of `somsd_jax.core`. Make it with `pack`; its fields are private."""

    _inputs: Inputs
    is_raw: bool = field(default=False, metadata={"static": True})
    """Whether `pack` made it, and not a model."""

    @property
    def n_graphs(self) -> int:
        return self._inputs.n_graphs

    @property
    def n_vertices(self) -> int:
        return self._inputs.n_vertices

    @property
    def n_columns(self) -> int:
        """The width of an input, the papers' k."""
        return self._inputs.layout.n_columns


def pack(
    graphs: Graphs,
    slots: int | None = None,
    *,
    vocabularies: Sequence[Sequence[str]] | None = None,
    lattice: Lattice | None = None,
    distance: Distance | None = None,
) -> Packed:
    """Prepare acyclic graphs for the functions on one plain map. This runs on the host, outside `jit`.

    Args:
        graphs: the data. Its numbers are not scaled.
        slots: the child slots of the map, o; by default `graphs.n_slots`. Further children are folded.
        vocabularies: for each column of categories, those with a one-hot column, which "other" follows.
            By default all that the graphs have, sorted; for other data, give the training set's.
        lattice: needed where a place is not two columns, as on a torus.
        distance: a function `(x, codebook, weights) -> (N,)` that chooses the winners.
    """
    slots = graphs.n_slots if slots is None else slots
    check_whole("slots", slots, 0)
    known = [names for names, _ in coded_categories(graphs)] if vocabularies is None else vocabularies
    coded = Labelling(graphs.label_width, codes=tuple(Code(tuple(names)) for names in known)).apply(graphs)
    width = 2 if lattice is None else places_of(lattice).shape[1]
    layout = Layout(graphs.label_width, coded.sizes, (), int(slots), width, int(slots) * width)
    heights, edges = graphs.heights, child_slots(in_some_order(graphs), slots, strict=False)
    inputs = pack_inputs(graphs, vertices_of(graphs, coded), edges, heights, layout, Search(distance=distance))
    return Packed(inputs, is_raw=True)


def unpack(packed: Packed, backend: Backend | None = None) -> Inputs:
    check_type("packed", packed, Packed, "the result of core.pack, or an Encoding's")
    inputs = packed._inputs
    return inputs if backend is None else inputs.with_table(search=replace(inputs.table.search, backend=backend))
