"""Why a vertex is unusual, as a fact about the data that its owner can check. The map says only where to look."""

from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from .._data.columns import KEYS
from .._data.graphs import Graphs
from .._data.sketches import number_text
from .census import Peers, Traits, holders, peers_by_kind, ranges_of
from .ranges import DEVIATIONS
from .wording import outside

_CATEGORY, _LACK, _DEGREE, _TWO_CATEGORIES, _EDGE, _PARTS = 1, 2, 3, 4, 6, (32, 128, 256)
"""What a fact costs for each graph that shares it. A longer one must be so much rarer to be told."""
_OF_A_NEIGHBOUR = 3
"""A fact about a neighbour costs so many times more."""
_RARE_SHARE = 0.1
_LEAST_EXCESS = 0.5
"""In deviations. A number that lies nearer to its range is not worth telling."""
_ROUNDING = 1e-6
_MOST_NUMBERS, _MOST_NEIGHBOURS = 6, 32


class _Fact(NamedTuple):
    cost: float
    text: str


class Reasons:
    """Of all that is true of a vertex and its neighbours, tells what is shortest and rarest.

    Args:
        graphs, reference: with the model's label.
        scores: (V,) which say what neighbours of a hub to look at.
        is_held: (V,) whether the vertex is among the reference's.
        is_unknown: (V, c) the categories that the model does not know.
    """

    def __init__(
        self,
        graphs: Graphs,
        reference: Graphs,
        scores: Float[np.ndarray, " V"],
        is_held: Bool[np.ndarray, " V"],
        is_unknown: Bool[np.ndarray, "V c"],
    ) -> None:
        self._graphs, self._scores, self._own = graphs, scores, Traits(graphs)
        self._reference = self._own if reference is graphs else Traits(reference)
        self._say, self._is_held, self._is_unknown = self._own.wording, is_held, is_unknown
        self._one, self._several = self._reference.wording.nouns(len(reference) == 1)
        self._total = len(reference) if len(reference) > 1 else reference.n_vertices
        self._holders = partial(holders, own=self._own, reference=self._reference)
        self._peers, self._offsets = peers_by_kind(self._reference), graphs.edges.offsets(graphs.n_vertices)
        self._by_child = np.argsort(graphs.edges.child, kind="stable")
        self._child_offsets = np.searchsorted(graphs.edges.child[self._by_child], np.arange(graphs.n_vertices + 1))
        self._best = cache(self._best_of)

    def __call__(self, row: int) -> str:
        parent, _, child = self._graphs.edges
        incoming = self._by_child[self._child_offsets[row] : self._child_offsets[row + 1]]
        neighbours = np.union1d(child[self._edges(row)], parent[incoming])
        neighbours = neighbours[np.argsort(-self._scores[neighbours], kind="stable")[:_MOST_NEIGHBOURS]].tolist()
        above = (_Fact(cost, text + self._say.place(row)) for cost, text in self._of_edges(row, incoming))
        facts = [*self._best(row), *above, *self._of_parts(row)]
        facts += [_Fact(_OF_A_NEIGHBOUR * cost, text) for other in neighbours for cost, text in self._best(other)]
        return min(facts, key=lambda fact: fact.cost).text if facts else self._as_a_whole(row)

    def _best_of(self, row: int) -> list[_Fact]:
        """The cheapest fact about the vertex and its edges, if there is any."""
        peers = self._peers(self._own.kinds[row])
        facts = [*self._of_numbers(row, peers), *self._of_categories(row), *self._of_edges(row, self._edges(row))]
        facts += self._of_children(row, peers) if peers else []
        return [_Fact(cost, text + self._say.place(row)) for cost, text in sorted(facts, key=lambda own: own.cost)[:1]]

    def _of_numbers(self, row: int, peers: Peers | None) -> Iterator[_Fact]:
        values = self._graphs.labels[row]
        for column, cost, text in _outlying(values, peers.ranges if peers else self._ranges):
            yield _Fact(cost, f"{self._say.number(row, column)} is {text}")
        if peers:
            for column in np.flatnonzero(np.isnan(values) & (peers.gaps <= _RARE_SHARE * peers.size)).tolist():
                # A field of another type lacks its number too, and the type says more.
                yield _Fact(_EDGE * max(peers.gaps[column], 1), f"{self._say.number(row, column)} is missing")

    def _of_categories(self, row: int) -> Iterator[_Fact]:
        for column, (alone, with_kind) in self._category_holders.items():
            if self._say.categories[row, column] or not self._say.is_record:
                yield from self._if_rare(row, _CATEGORY, alone[row], self._say.category(row, column))
                if self._is_unknown[row, column]:
                    yield _Fact(_LACK, f"the model does not know {self._say.category(row, column)}")
                if column:
                    yield from self._if_rare(row, _TWO_CATEGORIES, with_kind[row], self._say.kind_with(row, column))

    def _of_children(self, row: int, peers: Peers) -> Iterator[_Fact]:
        kind, degree, (low, high) = self._say.kind(row), self._graphs.out_degrees[row], peers.degrees
        if not low <= degree <= high:
            children = self._say.child if degree == 1 else self._say.children
            text = f"{kind} has {degree:,} {children}, usually {low:,.0f}" + f" to {high:,.0f}" * bool(low < high)
            yield _Fact(_DEGREE * max(self._degree_holders[row], 1), text)
        kinds = self._own.kinds[self._graphs.edges.child[self._edges(row)]]
        for print_, name, count in peers.usual_children if degree else ():
            if print_ not in kinds:
                text = f"{kind} lacks the {self._say.child} {name}, which {count:,} of {peers.size:,} have"
                yield _Fact(_LACK * max(peers.size - count, 1), text)

    def _of_edges(self, row: int, edges: Int[np.ndarray, " e"]) -> Iterator[_Fact]:
        if len(edges):
            rarest = edges[self._edge_holders[edges].argmin()]
            yield from self._if_rare(row, _EDGE, self._edge_holders[rarest], self._say.edge(rarest))
        names = self._graphs.edge_label_names
        for edge in edges if self._edge_ranges.size else ():
            for column, cost, text in _outlying(self._graphs.edge_labels[edge], self._edge_ranges):
                yield _Fact(cost, f"an edge's {names[column] if names else f'label {column}'} is {text}")

    def _of_parts(self, row: int) -> Iterator[_Fact]:
        for steps, (cost, counts) in enumerate(zip(_PARTS, self._part_holders, strict=False), 1):
            part = self._say.part(row, self._own.sketch(row, steps, numbers=False))
            yield from self._if_rare(row, cost, counts[row], part + self._say.place(row))

    def _as_a_whole(self, row: int) -> str:
        """Nothing is rare by itself, so the map has found the combination to be."""
        part = self._own.sketch(row, 1)
        if not self._graphs.out_degrees[row] and 0 < self._graphs.label_width <= _MOST_NUMBERS:
            values = [(column, value) for column, value in enumerate(self._graphs.labels[row]) if not np.isnan(value)]
            part = " with ".join(f"{self._say.number(row, column)} {number_text(value)}" for column, value in values)
        elif self._graphs.in_degrees[row] and self._graphs.directed and self._say.categories.size:
            part += f" under {self._say.kind(self._graphs.edges.parent[self._by_child[self._child_offsets[row]]])}"
        return f"few {self._several} have anything like {part or self._say.kind(row)}{self._say.place(row)}"

    def _if_rare(self, row: int, cost: float, count: int, what: str) -> Iterator[_Fact]:
        if count <= self._is_held[row]:
            yield _Fact(cost, f"no other {self._one} has {what}")
        elif count <= _RARE_SHARE * self._total:
            have = "has" if count == 1 else "have"
            yield _Fact(cost * count, f"only {count:,} of {self._total:,} {self._several} {have} {what}")

    def _edges(self, row: int) -> Int[np.ndarray, " e"]:
        return np.arange(self._offsets[row], self._offsets[row + 1])

    @cached_property
    def _category_holders(self) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        """By column, of each vertex's category, and of that with its kind. An object's children tell its keys."""
        names = self._graphs.category_names
        columns = (column for column in range(len(self._own.columns)) if names[column : column + 1] != (KEYS,))
        return {column: self._holders_in(column) for column in columns}

    def _holders_in(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        alone = self._holders(lambda traits: traits.columns[column])
        return alone, self._holders(lambda traits: traits.kind_with(traits.columns[column])) if column else alone

    @cached_property
    def _degree_holders(self) -> Int[np.ndarray, " V"]:
        return self._holders(lambda traits: traits.kind_with(traits.graphs.out_degrees))

    @cached_property
    def _edge_holders(self) -> Int[np.ndarray, " E"]:
        return self._holders(Traits.edges, of_edges=True)

    @cached_property
    def _part_holders(self) -> list[Int[np.ndarray, " V"]]:
        steps = range(1, len(_PARTS) + 1) if self._own.columns and self._graphs.n_slots else ()
        return [self._holders(partial(Traits.parts, steps=own)) for own in steps]

    @cached_property
    def _ranges(self) -> Float[np.ndarray, "p 2"]:
        return ranges_of(self._reference.graphs.labels)

    @cached_property
    def _edge_ranges(self) -> Float[np.ndarray, "q 2"]:
        """Of no column where the two sets differ in them, as they may for a model that reads none."""
        own, theirs = self._graphs, self._reference.graphs
        is_alike = (own.edge_label_names, own.edge_labels.shape[1]) == (
            theirs.edge_label_names,
            theirs.edge_labels.shape[1],
        )
        return ranges_of(theirs.edge_labels[:, : None if is_alike else 0])


def _outlying(values: Float[np.ndarray, " p"], ranges: Float[np.ndarray, "p 2"]) -> Iterator[tuple[int, float, str]]:
    """The column, the cost and the words for the number that lies furthest outside its range, if any does."""
    low, high = ranges.T
    rounding = np.where(low < high, 0, _ROUNDING * np.maximum(np.abs(high), 1))
    excesses = np.nan_to_num(np.maximum(values - high, low - values) / ((high - low) / DEVIATIONS + rounding))
    if excesses.max(initial=0) >= _LEAST_EXCESS:
        column = int(excesses.argmax())
        yield column, (DEVIATIONS / excesses[column]) ** 2, outside(values[column], *ranges[column])
