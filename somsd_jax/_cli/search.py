"""`somsd similar`."""

from argparse import Namespace
from typing import Any

from .._base.errors import InputError, check_whole
from .._data.graphs import Graphs, error_in
from .._explore.search import Match, SearchIndex
from .arguments import Commands, add_command, model_and_data, read_data
from .output import print_json, print_lines
from .selection import find_graph, find_vertex


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "similar", _similar, "find the graphs, or the subtrees, most like a query")
    parser.add_model()
    parser.add_data()
    add = parser.add_argument
    add("--query", required=True, metavar="DATA", help="the graphs to look for; may be DATA itself")
    add("-k", type=int, default=10, metavar="K", help="the matches for each query (default: 10)")
    add("--graph", metavar="ID", help="only this graph of the query")
    add("--vertex", metavar="ID", help="look for the subtree below this vertex, anywhere in DATA")
    add("--steps", type=int, metavar="N", help="with --vertex: the fragment within so many steps, as with cycles")
    add("--matched", action="store_true", help="show which vertices matched")
    add("--spread", type=float, metavar="S", help="of a hit on the map (default: 1 with categories, else 2)")
    add("--json", action="store_true", help="print JSON: a list of matches for each query")


def _similar(arguments: Namespace) -> None:
    check_whole("-k", arguments.k, 1)
    if arguments.steps is not None and arguments.vertex is None:
        raise InputError("--steps is the reach of a fragment; name its centre with --vertex")
    model, graphs = model_and_data(arguments)
    is_data = arguments.query == arguments.data
    queries = graphs if is_data else read_data(arguments.query, arguments, model, classes=False)
    queries = queries if arguments.graph is None else find_graph(queries, arguments.graph)
    vertex = None if arguments.vertex is None else _vertex(queries, arguments)
    index = SearchIndex(model, graphs, spread=arguments.spread)
    found = (
        index.similar(queries, arguments.k)
        if vertex is None
        else [index.occurrences(queries, vertex, arguments.k, steps=arguments.steps)]
    )
    results = [[_entry(match) for match in matches] for matches in found]
    for query, matches, entries in zip(queries, found, results, strict=True) if arguments.matched else ():
        for entry, pairs in zip(entries, index.matched_vertices(query, matches), strict=True):
            entry["matched"] = list(pairs.items())
    if arguments.json:
        print_json(results)
    else:
        for name, entries in zip(queries.graph_ids, results, strict=True):
            print_lines(f"query {name}", *(line for entry in entries for line in _as_lines(entry)))


def _vertex(queries: Graphs, arguments: Namespace) -> int:
    if arguments.matched:
        raise InputError("--matched is for whole graphs, and --vertex looks for a subtree; give one of them")
    if len(queries) > 1:
        raise error_in(queries, f"--vertex needs one query graph, and there are {len(queries)}; choose with --graph")
    return find_vertex(queries, arguments.vertex)


def _entry(match: Match) -> dict[str, Any]:
    vertex = {} if match.vertex is None else {"vertex": match.vertex}
    return {"graph": match.graph, **vertex, "score": match.score, "identical": match.identical}


def _as_lines(entry: dict[str, Any]) -> list[str]:
    vertex = f", vertex {entry['vertex']}" if "vertex" in entry else ""
    line = f"  {entry['score']:.4f}  {entry['graph']}{vertex}{'  (identical)' * entry['identical']}"
    pairs = " ".join(f"{own}={other}" for own, other in entry.get("matched", []))
    return [line, f"          matched {pairs or 'none'}"] if "matched" in entry else [line]
