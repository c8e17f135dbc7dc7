"""Extended Newick, which writes a vertex with several parents once under each, with a tag such as #H1."""

import re
from collections import defaultdict
from collections.abc import Collection

from .._labels.table import Table

_TAGGED = re.compile(r"(?P<name>.*?)#(?P<tag>(?P<kind>[A-Za-z]*)[0-9]+)")
_OF_A_BRANCH = "length", "support", "probability"


def merge_hybrids(table: Table, first_edge: int, quoted: Collection[int]) -> None:
    """Make each hybrid of the tree last read one vertex. Its edges keep what the file says of each branch."""
    start, names = table.starts[-1], table.attributes["name"]
    mentions: defaultdict[str, dict[int, re.Match[str]]] = defaultdict(dict)
    for row in range(start, len(table)):
        if row not in quoted and (tagged := _TAGGED.fullmatch(names.get(row, ""))):
            mentions[tagged["tag"]][row] = tagged
    parents = set(table.parents[first_edge:]) if mentions else set()
    merged: dict[int, int] = {}
    for own in mentions.values():
        if (kept := _defining(own, parents)) is not None:
            names[kept] = max((tagged[0] for tagged in own.values()), key=len)
            merged |= dict.fromkeys(own, kept)
    if not merged:
        return
    for edge, child in enumerate(table.children[first_edge:], first_edge):
        for name in _OF_A_BRANCH:
            if child in merged and child in table.attributes.get(name, {}):
                table.edge_attributes[name][edge] = table.attributes[name][child]
    _remove(table, {row: kept for row, kept in merged.items() if row != kept}, first_edge)


def _defining(mentions: dict[int, re.Match[str]], parents: set[int]) -> int | None:
    """The mention that has the children. None for marks on different vertices, as PAML puts #1 on branches."""
    inner = [row for row in mentions if row in parents]
    names = {tagged["name"] for tagged in mentions.values()} - {""}
    if len(mentions) < 2 or len(inner) > 1 or len(names) > 1:
        return None
    is_bare_number = not next(iter(mentions.values()))["kind"]
    if inner and is_bare_number and names and not mentions[inner[0]]["name"]:
        return None
    return inner[0] if inner else max(mentions, key=lambda row: len(mentions[row]["name"]))


def _remove(table: Table, replaced: dict[int, int], first_edge: int) -> None:
    """Take these leaves out of the last graph, and lead their edges to the vertices that replace them."""
    start, end = table.starts[-1], len(table)
    kept = [row for row in range(start, end) if row not in replaced]
    places = {row: place for place, row in enumerate(kept, start)}
    table.parents[first_edge:] = [places[row] for row in table.parents[first_edge:]]
    table.children[first_edge:] = [places[replaced.get(row, row)] for row in table.children[first_edge:]]
    table.lines[start:] = [table.lines[row] for row in kept]
    table.vertex_ids[start:] = range(len(kept))
    for values in table.attributes.values():
        own = {row: values.pop(row) for row in range(start, end) if row in values}
        values.update({places[row]: value for row, value in own.items() if row in places})
        for row in own.keys() & replaced.keys():
            values.setdefault(places[replaced[row]], own[row])
