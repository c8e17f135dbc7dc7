"""Which graphs, subtrees and fragments are copies of a query, under one reading of their vertices and edges."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from jaxtyping import Bool, Int, UInt64

from .._base.arrays import gather_runs
from .._data import fingerprints
from .._data.graphs import Graphs, relabelled
from .._data.sketches import on_cycle
from .._data.topology import steps_from
from .isomorphism import Shape, isomorphism, of_distances
from .readings import Reading

STEPS_ON_CYCLES = 8


class Copies:
    """Fingerprints propose the copies. They are proof for trees; anything else is compared vertex by vertex.

    Attributes:
        substructures: (V,) fingerprints of what lies below each vertex.
        wholes: (G,) fingerprints, whatever the order of the rows.
    """

    def __init__(self, graphs: Graphs, reading: Reading) -> None:
        # With the edges' fingerprints as their label, `fingerprints` reads those. A float holds 53 of the bits.
        edge_label: dict[str, Any] = {
            "edge_labels": (reading.edges >> 11).astype(float)[:, None],
            "edge_categories": np.empty(0),
            "edge_category_names": (),
        }
        self.graphs, self._vertices = relabelled(graphs, **edge_label), reading.vertices
        self.substructures = fingerprints.of_substructures(self.graphs, self._vertices, STEPS_ON_CYCLES)
        self.wholes = fingerprints.of_graphs(self.graphs, self.substructures)
        self._surroundings: dict[int, np.ndarray] = {}
        self._distances: dict[int, int] = {}

    def of_parts(self, steps: int | None) -> UInt64[np.ndarray, " V"]:
        """Fingerprints of what so many steps from each vertex meet; with None, of its subtree."""
        if steps is None:
            return self.substructures
        if steps not in self._surroundings:
            self._surroundings[steps] = fingerprints.of_surroundings(self.graphs, self._vertices, steps)
        return self._surroundings[steps]

    def of_graph(self, query: "Copies", position: int, among: Int[np.ndarray, " n"]) -> Iterator[int]:
        """Those of these positions whose graph is the query's at `position`, each found when it is asked for."""
        candidates = among[self.wholes[among] == query.wholes[position]].tolist()
        if not candidates or query.is_forest[position]:
            yield from candidates
            return
        verdicts = {query.listings[position]: True}
        for own in candidates:
            listing = self.listings[own]
            if listing not in verdicts:
                verdicts[listing] = (
                    self.of_distances(own) == query.of_distances(position)
                    and self.pairs(query, position, own) is not None
                )
            if verdicts[listing]:
                yield own

    def of_part(self, query: "Copies", row: int, steps: int | None, among: Int[np.ndarray, " n"]) -> Iterator[int]:
        """Those of these rows whose subtree, or fragment of so many steps, is that of the query's `row`."""
        is_tree, wanted = query.is_forest[query.graphs.graph_index[row]], query.part(row, steps)
        for own in among[self.of_parts(steps)[among] == query.of_parts(steps)[row]].tolist():
            are_trees = is_tree and self.is_forest[self.graphs.graph_index[own]]
            if are_trees or isomorphism(wanted, self.part(own, steps)) is not None:
                yield own

    def pairs(self, query: "Copies", position: int, own: int) -> Int[np.ndarray, " n"] | None:
        """For each vertex of the query's graph at `position`, its place in the graph `own`, if that is a copy."""
        return isomorphism(query.whole(position), self.whole(own))

    def whole(self, position: int) -> Shape:
        start, end = self.graphs.offsets[position : position + 2]
        (parent, _, child), edges = self.graphs.edges, slice(self._offsets[start], self._offsets[end])
        return Shape(self.substructures[start:end], parent[edges] - start, child[edges] - start, self._edges[edges])

    def part(self, row: int, steps: int | None) -> Shape:
        """As `Graphs.substructure` cuts it out, at a cost that follows its own size. Its centre is marked."""
        (parent, _, child), most = self.graphs.edges, self.graphs.n_vertices if steps is None else steps
        reached = steps_from(self._offsets, child, row, most)
        rows = np.array(sorted(reached))
        inner = [own for own, step in reached.items() if step < most]
        edges, _ = gather_runs(self._offsets, rows)
        is_followed = np.isin(parent[edges], inner)
        if not self.graphs.directed:
            is_followed |= np.isin(child[edges], inner)
        edges = edges[is_followed]
        ends = np.searchsorted(rows, parent[edges]), np.searchsorted(rows, child[edges])
        return Shape(self._vertices[rows], *ends, self._edges[edges]).singled_out(int(np.searchsorted(rows, row)))

    def of_distances(self, position: int) -> int:
        if position not in self._distances:
            self._distances[position] = of_distances(self.whole(position))
        return self._distances[position]

    @cached_property
    def listings(self) -> UInt64[np.ndarray, " G"]:
        return fingerprints.of_listings(self.graphs, self._vertices)

    @cached_property
    def is_forest(self) -> Bool[np.ndarray, " G"]:
        """Whether no vertex is shared, or lies on a cycle."""
        graphs = self.graphs
        return np.logical_and.reduceat((graphs.in_degrees <= 1) & ~on_cycle(graphs), graphs.offsets[:-1])

    @cached_property
    def _edges(self) -> np.ndarray:
        return fingerprints.of_edges(self.graphs)

    @cached_property
    def _offsets(self) -> np.ndarray:
        return self.graphs.edges.offsets(self.graphs.n_vertices)
