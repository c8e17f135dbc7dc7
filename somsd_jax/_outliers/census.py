"""Counts over the reference: the graphs that have a trait, and what is usual for a kind of vertex."""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np
from jaxtyping import Float, Int, Shaped, UInt64

from .._base.arrays import factorize
from .._data.fingerprints import mix, of_texts
from .._data.graphs import Graphs
from .._data.sketches import Sketcher
from .ranges import usual_range
from .wording import Wording

_FEWEST_PEERS = 10
_NEARLY_ALL = 0.9


class Traits:
    """Fingerprints of what each vertex or edge of a set is. They agree between sets.

    Attributes:
        columns: for each column of categories, (V,) that category's.
        kinds: (V,) the first of those, or one for all.
    """

    def __init__(self, graphs: Graphs) -> None:
        self.graphs, self.wording = graphs, Wording(graphs)
        self.columns = list(map(_prints, self.wording.categories.T))
        self.kinds = self.columns[0] if self.columns else np.zeros(graphs.n_vertices, np.uint64)

    @cached_property
    def sketch(self) -> Sketcher:
        return Sketcher(self.graphs)

    def kind_with(self, prints: Int[np.ndarray, " V"]) -> UInt64[np.ndarray, " V"]:
        return mix(self.kinds) ^ mix(mix(prints))

    def parts(self, steps: int) -> UInt64[np.ndarray, " V"]:
        return self.sketch.prints(steps)

    def edges(self) -> UInt64[np.ndarray, " E"]:
        """Of the kinds at both ends, and of the edge's own."""
        prints = mix(self.kinds[self.graphs.edges.parent]) ^ self.kinds[self.graphs.edges.child]
        for column in self.wording.edge_kinds.T:
            prints = mix(prints) ^ _prints(column)
        return prints


def holders(
    trait: Callable[[Traits], UInt64[np.ndarray, " n"]], own: Traits, reference: Traits, *, of_edges: bool = False
) -> Int[np.ndarray, " n"]:
    """For each vertex or edge, the reference's graphs that have its trait; in a lone graph, the vertices."""
    graphs, theirs = reference.graphs, trait(reference)
    owners = graphs.graph_index if len(graphs) > 1 else np.arange(graphs.n_vertices)
    owners = owners[graphs.edges.parent] if of_edges else owners
    held = np.sort(theirs[np.unique(mix(theirs) ^ mix(owners), return_index=True)[1]])
    asked = theirs if own is reference else trait(own)
    return np.searchsorted(held, asked, "right") - np.searchsorted(held, asked)


class Peers:
    """Vertices of the reference that have one kind, or all of them.

    Attributes:
        size: how many.
    """

    def __init__(self, reference: Traits, rows: Int[np.ndarray, " n"], edges: Int[np.ndarray, " e"]) -> None:
        self._reference, self._graphs, self._rows, self._edges = reference, reference.graphs, rows, edges
        self.size = len(rows)

    @cached_property
    def ranges(self) -> Float[np.ndarray, "p 2"]:
        return ranges_of(self._graphs.labels[self._rows])

    @cached_property
    def gaps(self) -> Int[np.ndarray, " p"]:
        """How many lack each number."""
        return np.isnan(self._graphs.labels[self._rows]).sum(axis=0)

    @cached_property
    def degrees(self) -> tuple[float, float]:
        return usual_range(self._graphs.out_degrees[self._rows].astype(float))

    @cached_property
    def usual_children(self) -> list[tuple[np.uint64, str, int]]:
        """Each kind of child that nearly all have: its fingerprint, its name, and how many have it."""
        parents, children = self._graphs.edges.parent[self._edges], self._graphs.edges.child[self._edges]
        kinds = self._reference.kinds
        children = children[np.unique(mix(parents) ^ kinds[children], return_index=True)[1]]
        _, firsts, counts = np.unique(kinds[children], return_index=True, return_counts=True)
        usual = counts >= _NEARLY_ALL * self.size
        pairs = zip(children[firsts[usual]].tolist(), counts[usual].tolist(), strict=True)
        return [(kinds[row], self._reference.wording.kind(row), count) for row, count in pairs]


def peers_by_kind(reference: Traits) -> Callable[[np.uint64], Peers | None]:
    """A look-up, which gives None for a kind with too few vertices to say what is usual."""
    rows_of, edges_of = _finder(reference.kinds), _finder(reference.kinds[reference.graphs.edges.parent])

    @cache
    def peers(kind: np.uint64) -> Peers | None:
        rows = rows_of(kind)
        return Peers(reference, rows, edges_of(kind)) if len(rows) >= _FEWEST_PEERS else None

    return peers


def ranges_of(numbers: Float[np.ndarray, "n p"]) -> Float[np.ndarray, "p 2"]:
    return np.reshape(list(map(usual_range, numbers.T)), (-1, 2))


def _finder(keys: np.ndarray) -> Callable[[np.uint64], np.ndarray]:
    order = np.argsort(keys)
    ordered = keys[order]
    return lambda key: order[np.searchsorted(ordered, key) : np.searchsorted(ordered, key, "right")]


def _prints(texts: Shaped[np.ndarray, " n"]) -> UInt64[np.ndarray, " n"]:
    names, places = factorize(texts)
    return of_texts(names)[places]
