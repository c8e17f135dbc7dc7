"""An order for children that have none, so that whatever reads slots does not depend on the order of a file's rows."""

from dataclasses import replace

import numpy as np

from . import fingerprints
from .attributes import Attributes
from .graphs import Graphs, coded_categories, heights_off_cycles

_STEPS_ON_CYCLES = 4


def lacks_order(graphs: Graphs) -> bool:
    """Whether some vertex has children whose order means nothing."""
    return graphs.directed and not graphs.ordered and graphs.n_slots > 1


def are_unbranched(graphs: Graphs) -> bool:
    """Whether they are directed and have edges, but no vertex has two children or two parents."""
    return bool(graphs.directed and graphs.out_degrees.max() == 1 and graphs.in_degrees.max() == 1)


def with_sorted_children(graphs: Graphs) -> Graphs:
    """The graphs without their edges' labels, and with the highest child first.

    Children of one height go by their labels, so that like vertices get like orders, and then by all below them.
    Stored models rely on this order.
    """
    bare = replace(graphs.with_edge_labels(None), edge_attributes=Attributes())
    parent, slot, child = bare.edges
    in_one_slot = replace(bare, edges=bare.edges._replace(slot=np.zeros_like(slot)))
    below = fingerprints.of_substructures(in_one_slot, fingerprints.of_labels(bare), _STEPS_ON_CYCLES)
    keys = [-heights_off_cycles(bare), *(places for _, places in coded_categories(bare)), *bare.labels.T, below]
    order = np.lexsort([*(key[child] for key in reversed(keys)), parent])
    return replace(bare, edges=bare.edges._replace(child=child[order]), ordered=True)


def in_some_order(graphs: Graphs) -> Graphs:
    return with_sorted_children(graphs) if lacks_order(graphs) else graphs
