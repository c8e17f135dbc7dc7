"""Find the graphs, or the subtrees, that are most like a query."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._base.errors import check_type, check_whole
from .._data.graphs import Graphs, error_in
from .._data.joining import check_graphs
from .._data.sketches import on_cycle
from .._data.topology import steps_from
from .._models.model import Model, check_model
from .fragments import Fragments
from .isomorphism import isomorphism
from .mapped import Mapped
from .pairing import pair_up
from .space import Space, spreading_mask
from .subtrees import Subtrees

_MOST_COMPARED = 10
"""Beyond k, the look-alikes of a query with cycles that are compared with it vertex by vertex."""


class Match(NamedTuple):
    """One result of a search.

    Attributes:
        graph: the user's id.
        score: from 0, for no unit in common or near, to 1, for the same units.
        identical: whether the labels and the structure are the query's too.
        position: of the graph among the indexed ones.
        vertex: for a subtree or a fragment, the user's id of its top or centre; otherwise None.
    """

    graph: Any
    score: float
    identical: bool
    position: int
    vertex: Any = None


class SearchIndex:
    """Graphs, ready to be searched by the units that all their vertices land on, on every level.

    Time and memory are linear in the vertices. docs/exploring.md defines the score.

    Args:
        model: a map, or a stack.
        graphs: the graphs to search.
        spread: σ of the activation mask, as in `embed`. With 0, only hits on the very same unit count. By
            default 1 for labels with categories, and 2 for numbers alone.
    """

    def __init__(self, model: Model, graphs: Graphs, *, spread: float | None = None) -> None:
        check_model(model)
        check_graphs(graphs)
        self._model, self._mask = model, spreading_mask(graphs, model.lattice, spread)
        self._data = Mapped(model, graphs)
        self._space = Space(self._data.counts, self._mask)
        self._vectors = self._space.vectors(self._data.counts)
        self._fragments: dict[int, Fragments] = {}

    def __repr__(self) -> str:
        return f"SearchIndex({self._model!r}, {self._data.graphs!r})"

    def similar(self, queries: Graphs, k: int = 10) -> list[list[Match]]:
        """For each query graph the k best matches, or all the graphs if there are fewer, best first.

        Identical graphs lead, and among them one with the query's id. Other ties go to the nearer sum of
        the labels' numbers, and then to the earlier graph.
        """
        check_whole("k", k, 1)
        query = Mapped(self._model, queries)
        vectors = self._space.vectors(query.counts)
        return [self._similar(query, g, vectors[[g]].toarray()[0], k) for g in range(len(queries))]

    def occurrences(self, graphs: Graphs, vertex: int, k: int = 10, *, steps: int | None = None) -> list[Match]:
        """The k subtrees most like the one below this row of `graphs`, identical ones first.

        With `steps`, they are the fragments within so many steps of a vertex. A vertex that reaches a cycle or an
        undirected edge has no subtree, so its default is as far as the model sees: its levels less 1, or at least 1,
        but no further than its own graph reaches.
        """
        check_graphs(graphs)
        check_whole("the vertex's row", vertex, 0, graphs.n_vertices - 1)
        check_whole("k", k, 1)
        if steps is None and on_cycle(graphs)[vertex]:
            offsets, most = graphs.edges.offsets(graphs.n_vertices), max(len(self._model.levels) - 1, 1)
            steps = max(steps_from(offsets, graphs.edges.child, vertex, most).values())
        position = int(graphs.graph_index[vertex])
        data, query, row = self._data, Mapped(self._model, graphs[position]), vertex - graphs.offsets[position]
        if steps is not None:
            check_whole("steps", steps, 0, 100)
            return self._like_fragment(query, int(row), k, steps)
        rows, scores = self._subtrees.scores(query, int(row), k)
        identical = data.substructures[rows] == query.substructures[row]
        scores[identical] = 1
        best = _best(scores + identical, data.graphs.labels[rows], graphs.labels[vertex], k)
        return [self._match_at(rows[i], scores[i], identical[i]) for i in best]

    def matched_vertices(self, query: Graphs, matches: list[Match]) -> list[dict[Any, Any]]:
        """For each match of one query graph, a dict from the query's vertex ids to that graph's, one to one.

        With an identical graph, the pairs keep every edge. Otherwise equal subtrees pair up first, then vertices
        on the same units, then those at most 2 apart on some level.
        """
        check_type("matches", matches, list, "a list of matches, such as similar(query)[0]")
        data, own = self._data, Mapped(self._model, query)
        if len(query) != 1:
            raise error_in(query, f"expected one graph, such as graphs[0]; got {len(query)}")
        found = []
        for match in matches:
            check_type("a match", match, Match, "a Match of this index")
            check_whole("a match's position", match.position, 0, len(data.graphs) - 1)
            rows = data.rows(match.position)
            prints = [own.substructures, data.substructures[rows]]
            pairs = pair_up(data.lattice, [own.winners, data.winners[:, rows]], prints)
            if match.identical and (same := isomorphism(query, data.graphs[match.position])) is not None:
                pairs = dict(enumerate(same.tolist()))
            found.append({query.vertex_ids[a]: data.graphs.vertex_ids[rows.start + b] for a, b in pairs.items()})
        return found

    def _like_fragment(self, query: Mapped, row: int, k: int, steps: int) -> list[Match]:
        if steps not in self._fragments:
            self._fragments[steps] = Fragments(self._data, steps)
        fragments, graphs, wanted = self._fragments[steps], self._data.graphs, query.graphs.substructure(row, steps)
        rows, scores = fragments.scores(query, row, k)
        alike = fragments.prints[rows] == fragments.prints_of(query)[row]
        # A ring and a chain can look alike from one vertex, so the first look-alikes are compared.
        identical = np.zeros(len(rows), bool)
        for i in np.flatnonzero(alike)[: k + _MOST_COMPARED]:
            if identical.sum() < k:
                identical[i] = isomorphism(wanted, graphs.substructure(int(rows[i]), steps)) is not None
        scores[identical] = 1
        best = _best(scores + alike + identical, graphs.labels[rows], query.graphs.labels[row], k)
        return [self._match_at(rows[i], scores[i], identical[i]) for i in best]

    def _similar(self, query: Mapped, g: int, vector: np.ndarray, k: int) -> list[Match]:
        data, scores = self._data, self._space.cosines(self._vectors, vector)
        alike = data.contents == query.contents[g]
        identical = self._copies(query, g, alike, k) if on_cycle(query.graphs)[query.rows(g)].any() else alike
        scores[alike] = 1
        ranks = scores + alike + identical
        ranks[identical] += [name == query.graphs.graph_ids[g] for name in data.graphs.graph_ids[identical]]
        return [self._match(i, scores[i], identical[i]) for i in _best(ranks, data.label_sums, query.label_sums[g], k)]

    def _copies(self, query: Mapped, g: int, alike: np.ndarray, k: int) -> np.ndarray:
        """(G,) which of the look-alikes are the query. With cycles, different graphs can share a fingerprint."""
        data, same = self._data, [query.listings[g]]
        others = np.flatnonzero(alike & (data.listings != same[0]))
        firsts = others[np.sort(np.unique(data.listings[others], return_index=True)[1])][: k + _MOST_COMPARED]
        same += [data.listings[i] for i in firsts if isomorphism(query.graphs[g], data.graphs[i]) is not None]
        return np.isin(data.listings, same)

    def _match_at(self, row: int, score: float, identical: bool) -> Match:
        graphs = self._data.graphs
        return self._match(graphs.graph_index[row], score, identical)._replace(vertex=graphs.vertex_ids[row])

    def _match(self, position: int, score: float, identical: bool) -> Match:
        return Match(self._data.graphs.graph_ids[position], float(score), bool(identical), int(position))

    @cached_property
    def _subtrees(self) -> Subtrees:
        return Subtrees(self._data, self._mask)


def _best(ranks: np.ndarray, labels: np.ndarray, wanted: np.ndarray, k: int) -> list[int]:
    """The places of the k highest ranks, (n,); among equals the nearest of `labels`, (n, p), then the first."""
    places = np.flatnonzero(ranks >= np.partition(ranks, -k)[-k]) if k < len(ranks) else np.arange(len(ranks))
    return places[
        np.lexsort((np.linalg.norm(np.nan_to_num(labels[places] - wanted), axis=1), -ranks[places]))[:k]
    ].tolist()
