"""The formats, and how a file's name or content tells which it has."""

import re
from collections.abc import Callable
from pathlib import Path

from .._data.graphs import Graphs
from . import (
    brackets,
    conll,
    csv_series,
    csv_table,
    gml,
    graphml,
    inex,
    json_graphs,
    newick,
    nexus,
    somsd_data,
    tu,
    xml_trees,
)
from .source import Source
from .table import Table

START_BYTES = 2**16
_NEXUS = re.compile(r"\s*#nexus", re.IGNORECASE)

READERS: dict[str, Callable[[Source], Table | Graphs]] = {
    "somsd": somsd_data.parse,
    "brackets": brackets.parse,
    "inex": inex.parse,
    "conllu": conll.parse,
    "newick": lambda source: (nexus if _NEXUS.match(source.text) else newick).parse(source),
    "xml": xml_trees.parse,
    "graphml": graphml.parse,
    "gml": gml.parse,
    "json": json_graphs.parse,
    "tu": tu.parse,
    "csv": csv_table.parse,
    "series": csv_series.parse,
}

_SUFFIXES = {
    "brackets": ".ptb .mrg .psd .penn",
    "conllu": ".conllu .conllup",
    "newick": ".newick .nwk .nhx .dnd .treefile .nex .nexus .nxs",
    "xml": ".xml .svg .xhtml .rdf .rss .atom",
    "graphml": ".graphml .graphmlz",
    "gml": ".gml",
    "json": ".json .jsonl .ndjson",
    "csv": ".csv .tsv",
}
_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

_COMMENTS = r"(?:\s++|(?:#|%|\*x\*).*+)*+"
_SOMSD = re.compile(rf"{_COMMENTS}(?:format|dim_label|dim_target|outdegree|indegree)\s*=", re.IGNORECASE)
_GRAPHML = re.compile(r"(?:\s++|<\?.*?\?>|<!--.*?-->|<![^>]*+>)*+<(?:\w+:)?graphml\b", re.DOTALL)
_OPENS = rf"(?=(?:\s++|{newick.COMMENT})*+(?:[0-9]++\s*+)?\((?!\s*\$))"
_SIGNS = [
    ("newick", _NEXUS.pattern),
    ("xml", r"\s*<"),
    ("json", r"\s*(?:\{|\[\s*\{)"),
    ("conllu", rf"{_COMMENTS}[0-9][0-9.-]*+\t"),
    ("inex", rf"(?={_COMMENTS}[^\s()]++\s*+[^\s()]*+\s*+\()(?:[^$]*\(\s*\$\s*\)|{_COMMENTS}[^\s():]++:[^\s()]++\()"),
    # Only Newick has a comma, a colon or a semicolon between subtrees; a treebank has a tag after each '('.
    ("newick", rf"{_OPENS}(?s:.*?)(?:\)[^\s()]*?[,:;]|\)\s*+[,:;]|[^\s(],\s*+\()"),
    ("brackets", rf"{_COMMENTS}[(\s]*\([^\s(),]++(?:\s*+\(|\s[^(),]*+\)|\s[^()]*+\)\s*+\()"),
    ("newick", _OPENS),
    ("brackets", rf"{_COMMENTS}\("),
    ("gml", r"(?s:.*?)\bgraph\s*+\[\s*+[#\w]"),
]


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def detect(path: Path, start: bytes, encoding: str | None) -> str | None:
    """The format of a file that starts with these bytes, if anything shows it."""
    if tu.parts_of(path):
        return "tu"
    text = start[:START_BYTES].decode(encoding or "utf-8", "replace").lstrip("\ufeff").replace("\r", "\n")
    named = _BY_SUFFIX.get(suffix_of(path))
    if _SOMSD.match(text):
        return "somsd"
    if named in (None, "xml") and _GRAPHML.match(text):
        return "graphml"
    if named:
        return named
    shown = next((name for name, sign in _SIGNS if re.match(sign, text, re.IGNORECASE)), None)
    return shown or ("csv" if csv_table.find_header(text) else None)
