"""`somsd similar`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from .._base.errors import InputError, check_whole
from .._data.checks import error_in
from .._data.graphs import Graphs
from .._data.sketches import Sketcher
from .._drawing.depiction import kind_of, words_of
from .._drawing.excerpts import Excerpts
from .._drawing.layouts.molecular import smiles_of
from .._drawing.reach import Reach
from .._search.near_duplicates import Pair
from .._search.search import Match, SearchIndex
from .arguments import Commands, add_command, model_and_data, read_data
from .output import print_json, print_lines
from .selection import find_graph, find_vertex

_INDENT, _MOST_LETTERS = " " * 10, 110


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "similar", _similar, "find the graphs, or the subtrees, most like a query")
    parser.add_model()
    parser.add_data()
    add = parser.add_argument
    task = parser.add_mutually_exclusive_group(required=True).add_argument
    task("--query", metavar="DATA", help="the graphs to look for; may be DATA itself")
    task(
        "--pairs", type=float, nargs="?", const=0.95, metavar="S", help="list DATA's pairs that score S or more (0.95)"
    )
    add("-k", type=int, default=10, metavar="K", help="the matches for each query (default: 10)")
    add("--graph", metavar="ID", help="only this graph of the query")
    add("--vertex", metavar="ID", help="look for the subtree below this vertex, anywhere in DATA")
    add("--steps", type=int, metavar="N", help="with --vertex: the fragment within so many steps, as with cycles")
    add("--matched", action="store_true", help="show which vertices matched")
    add("--spread", type=float, metavar="S", help="of a hit on the map (default: 1 with categories, else 2)")
    add("--json", action="store_true", help="print JSON: a list of matches for each query")


def _similar(arguments: Namespace) -> None:
    if arguments.pairs is not None:
        _pairs(arguments)
        return
    check_whole("-k", arguments.k, 1)
    if arguments.steps is not None and arguments.vertex is None:
        raise InputError("--steps is the reach of a fragment; name its centre with --vertex")
    model, graphs = model_and_data(arguments)
    is_data = arguments.query == arguments.data
    queries = graphs if is_data else read_data(arguments.query, arguments, model, classes=False)
    queries = queries if arguments.graph is None else find_graph(queries, arguments.graph)
    vertex = None if arguments.vertex is None else _vertex(queries, arguments)
    index = SearchIndex(model, graphs, spread=arguments.spread)
    if vertex is None:
        found = index.similar(queries, arguments.k)
    else:
        found = [index.occurrences(queries, vertex, arguments.k, steps=arguments.steps)]
    results = [[_entry(match) for match in matches] for matches in found]
    if arguments.matched:
        for query, matches, entries in zip(queries, found, results, strict=True):
            for entry, pairs in zip(entries, index.matched_vertices(query, matches), strict=True):
                entry["matched"] = list(pairs.items())
    if arguments.json:
        print_json(results)
        return
    own_text, text = _Texts(queries, arguments.steps), _Texts(graphs, arguments.steps)
    for position, (matches, entries) in enumerate(zip(found, results, strict=True)):
        print_lines(f"query {queries.graph_ids[position]}", *own_text(position, arguments.vertex))
        for match, entry in zip(matches, entries, strict=True):
            print_lines(_headline(match), *text(match.position, match.vertex), *_matched(entry))


def _pairs(arguments: Namespace) -> None:
    if arguments.graph or arguments.vertex or arguments.steps is not None or arguments.matched:
        raise InputError("--pairs compares all the graphs; --graph, --vertex, --steps and --matched are for --query")
    pairs = SearchIndex(*model_and_data(arguments), spread=arguments.spread).near_duplicates(arguments.pairs)
    if arguments.json:
        print_json([pair._asdict() for pair in pairs])
        return
    for pair in pairs:
        print_lines(f"{pair.score:.4f}  {pair.first}  {pair.second}{_sameness(pair)}")
    if not pairs:
        print_lines(f"no two graphs have a score of {arguments.pairs:g} or more")


class _Texts:
    """A line with a graph's words or SMILES, as an id alone says little. Other graphs get none."""

    def __init__(self, graphs: Graphs, steps: int | None) -> None:
        self._graphs, self._smiles = graphs, smiles_of(graphs)
        self._words = words_of(graphs) if kind_of(graphs) == "sentence" else None
        self._excerpt = Excerpts(graphs, Reach(steps or 0, up=False, below=steps is None), Sketcher(graphs))

    def __call__(self, position: int, vertex: Any) -> Iterator[str]:
        start, end = self._graphs.offsets[position : position + 2]
        if self._words is None:
            text = self._smiles[position]
        elif vertex is None:
            text = " ".join(filter(None, self._words[start:end]))
        else:
            text = self._excerpt(start + find_vertex(self._graphs[position], str(vertex)))
        if text:
            yield _INDENT + (text if len(text) <= _MOST_LETTERS else f"{text[:_MOST_LETTERS]}…")


def _vertex(queries: Graphs, arguments: Namespace) -> int:
    if arguments.matched:
        raise InputError("--matched is for whole graphs, and --vertex looks for a subtree; give one of them")
    if len(queries) > 1:
        raise error_in(queries, f"--vertex needs one query graph, and there are {len(queries)}; choose with --graph")
    return find_vertex(queries, arguments.vertex)


def _entry(match: Match) -> dict[str, Any]:
    vertex = {} if match.vertex is None else {"vertex": match.vertex}
    sameness = {"identical": match.identical, "equivalent": match.equivalent}
    return {"graph": match.graph, **vertex, "score": match.score, **sameness}


def _headline(match: Match) -> str:
    vertex = "" if match.vertex is None else f", vertex {match.vertex}"
    return f"  {match.score:.4f}  {match.graph}{vertex}{_sameness(match)}"


def _sameness(found: Match | Pair) -> str:
    if found.identical:
        return "  (identical)"
    return "  (equivalent: other attributes differ)" if found.equivalent else ""


def _matched(entry: dict[str, Any]) -> Iterator[str]:
    if "matched" in entry:
        pairs = " ".join(f"{own}={other}" for own, other in entry["matched"])
        yield f"{_INDENT}matched {pairs or 'none'}"
