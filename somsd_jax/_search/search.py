"""Find the graphs, or the subtrees, that are most like a query."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .._base.errors import InputError, check_type, check_whole
from .._base.progress import progress, tracked
from .._data.checks import error_in
from .._data.graphs import Graphs
from .._data.joining import check_graphs
from .._data.sketches import on_cycle
from .._data.topology import steps_from
from .._model.model import Model, check_model
from .fragments import Fragments
from .mapped import Mapped
from .near_duplicates import Pair, find_pairs
from .pairing import pair_up
from .readings import bookkeeping
from .space import Space, spreading_mask
from .subtrees import Subtrees

_DIFFERENT, _EQUIVALENT, _IDENTICAL = range(3)


class Match(NamedTuple):
    """One result of a search.

    Attributes:
        graph: the user's id.
        score: from 0, for no unit in common or near, to 1, for the same units.
        identical: whether nothing that was read differs from the query, apart from ids, classes and targets.
        position: of the graph among the indexed ones.
        vertex: for a subtree or a fragment, the user's id of its top or centre; otherwise None.
        equivalent: whether the labels and the structure are the query's. Words or other attributes may differ.
    """

    graph: Any
    score: float
    identical: bool
    position: int
    vertex: Any = None
    equivalent: bool = False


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
        self._left_out = bookkeeping(graphs)
        with progress("indexing"):
            self._data = Mapped(model, graphs, self._left_out)
            self._space = Space(self._data.counts, self._mask)
            self._vectors = self._space.vectors(self._data.counts)
        self._fragments: dict[int, Fragments] = {}

    def __repr__(self) -> str:
        return f"SearchIndex({self._model!r}, {self._data.graphs!r})"

    def similar(self, queries: Graphs, k: int = 10) -> list[list[Match]]:
        """For each query graph the k best matches, or all the graphs if there are fewer, best first.

        Identical graphs lead, and among them one with the query's id; equivalent ones follow. Other ties go to the
        nearer sum of the labels' numbers, and then to the earlier graph.
        """
        check_whole("k", k, 1)
        query = self._query(queries)
        return [self._similar(query, g, k) for g in tracked(range(len(queries)), "searching", "query")]

    def near_duplicates(self, least: float = 0.95) -> list[Pair]:
        """Every pair of the indexed graphs with at least this score, best first. Each is compared with each."""
        if not (isinstance(least, Real) and 0 < float(least) <= 1):
            raise InputError(f"the least score must be above 0 and at most 1; got {least!r}")
        return find_pairs(self._data, self._space, self._vectors, least)

    def occurrences(self, graphs: Graphs, vertex: int, k: int = 10, *, steps: int | None = None) -> list[Match]:
        """The k subtrees most like the one below this row of `graphs`: identical ones first, then equivalent ones.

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
        data, query = self._data, self._query(graphs[position])
        row = int(vertex - graphs.offsets[position])
        if steps is not None:
            check_whole("steps", steps, 0, 100)
        parts = self._subtrees if steps is None else self._fragments_of(steps)
        rows, scores = parts.scores(query, row, k)
        identical = data.identical_parts.of_part(query.identical_parts, row, steps, rows)
        equivalent = data.equivalent.of_part(query.equivalent, row, steps, rows)
        grades = _grades(data.graphs.n_vertices, k, identical, equivalent)[rows]
        scores[grades > _DIFFERENT] = 1
        is_alike = data.equivalent.of_parts(steps)[rows] == query.equivalent.of_parts(steps)[row]
        best = _best(scores + is_alike + grades, data.graphs.labels[rows], graphs.labels[vertex], k)
        return [self._match_at(rows[i], scores[i], grades[i]) for i in best]

    def matched_vertices(self, query: Graphs, matches: list[Match]) -> list[dict[Any, Any]]:
        """For each match of one query graph, a dict from the query's vertex ids to that graph's, one to one.

        With an equivalent graph the pairs keep every edge, and with an identical one every attribute too. Otherwise
        equal subtrees pair up first, then vertices on the same units, then those within 2 steps on some level.
        """
        check_type("matches", matches, list, "a list of matches, such as similar(query)[0]")
        data, own = self._data, self._query(query)
        if len(query) != 1:
            raise error_in(query, f"expected one graph, such as graphs[0]; got {len(query)}")
        found = []
        for match in matches:
            check_type("a match", match, Match, "a Match of this index")
            check_whole("a match's position", match.position, 0, len(data.graphs) - 1)
            rows = data.rows(match.position)
            same = None
            if match.identical:
                same = data.identical.pairs(own.identical, 0, match.position)
            elif match.equivalent:
                same = data.equivalent.pairs(own.equivalent, 0, match.position)
            if same is None:
                prints = [own.substructures, data.substructures[rows]]
                pairs = pair_up(data.lattice, [own.winners, data.winners[:, rows]], prints)
            else:
                pairs = dict(enumerate(same.tolist()))
            found.append({query.vertex_ids[a]: data.graphs.vertex_ids[rows.start + b] for a, b in pairs.items()})
        return found

    def _query(self, graphs: Graphs) -> Mapped:
        """Compared as the indexed graphs are: the children's order and each attribute count if they do there."""
        check_graphs(graphs)
        indexed = self._data.graphs
        held = {*indexed.attributes, *indexed.edge_attributes, *indexed.graph_attributes}
        left_out = self._left_out | (bookkeeping(graphs) - held)
        alike = graphs if graphs.ordered == indexed.ordered else replace(graphs, ordered=indexed.ordered)
        return Mapped(self._model, alike, left_out)

    def _similar(self, query: Mapped, g: int, k: int) -> list[Match]:
        data, scores = self._data, self._space.cosines_with(self._vectors, query.units(g))
        alike = np.flatnonzero(data.equivalent.wholes == query.equivalent.wholes[g])
        is_namesake = np.array([name == query.graphs.graph_ids[g] for name in data.graphs.graph_ids[alike]], bool)
        identical = data.identical.of_graph(query.identical, g, np.r_[alike[is_namesake], alike[~is_namesake]])
        grades = _grades(len(scores), k, identical, data.equivalent.of_graph(query.equivalent, g, alike))
        scores[alike] = 1
        ranks = scores + grades
        ranks[alike] += 1 + (is_namesake & (grades[alike] == _IDENTICAL))
        return [self._match(i, scores[i], grades[i]) for i in _best(ranks, data.label_sums, query.label_sums[g], k)]

    def _match_at(self, row: int, score: float, grade: int) -> Match:
        graphs = self._data.graphs
        return self._match(graphs.graph_index[row], score, grade)._replace(vertex=graphs.vertex_ids[row])

    def _match(self, position: int, score: float, grade: int) -> Match:
        name, is_identical = self._data.graphs.graph_ids[position], bool(grade == _IDENTICAL)
        return Match(name, float(score), is_identical, int(position), equivalent=bool(grade >= _EQUIVALENT))

    def _fragments_of(self, steps: int) -> Fragments:
        if steps not in self._fragments:
            self._fragments[steps] = Fragments(self._data, steps)
        return self._fragments[steps]

    @cached_property
    def _subtrees(self) -> Subtrees:
        return Subtrees(self._data, self._mask)


def _grades(count: int, k: int, identical: Iterator[int], equivalent: Iterator[int]) -> np.ndarray:
    """(count,) how like the query each is. Comparing takes time, so it stops once the best k are known."""
    grades, best = np.full(count, _DIFFERENT, np.int8), list(islice(identical, k))
    if len(best) < k:
        grades[list(islice(equivalent, k))] = _EQUIVALENT
    grades[best] = _IDENTICAL
    return grades


def _best(ranks: np.ndarray, labels: np.ndarray, wanted: np.ndarray, k: int) -> list[int]:
    """The places of the k highest ranks, (n,); among equals the nearest of `labels`, (n, p), then the first."""
    places = np.flatnonzero(ranks >= np.partition(ranks, -k)[-k]) if k < len(ranks) else np.arange(len(ranks))
    gaps = np.linalg.norm(np.nan_to_num(labels[places] - wanted), axis=1)
    return places[np.lexsort((gaps, -ranks[places]))[:k]].tolist()
