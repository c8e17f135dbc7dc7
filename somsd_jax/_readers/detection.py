"""The formats, and how a file's name or content tells which it has."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .._data.graphs import Graphs
from .._labels.table import Table
from . import (
    brackets,
    conll,
    gexf,
    gml,
    graphml,
    inex,
    json_graphs,
    newick,
    nexus,
    python_source,
    sdf,
    somsd_data,
    tu,
    xml_trees,
)
from .source import Source, decoded
from .tables import delimited, kinds
from .tables.roles import names_a_kind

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
    "gexf": gexf.parse,
    "records": json_graphs.parse_records,
    "python": python_source.parse,
    "sdf": sdf.parse,
    **{format: partial(kinds.parse, format=format) for format in kinds.FORMATS},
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
    "xlsx": ".xlsx .xlsm",
    "edges": ".edgelist .edges",
    "python": ".py",
    "gexf": ".gexf",
    "smiles": ".smi .smiles .ism",
    "sdf": ".sdf .sd .mol",
}
_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

_COMMENTS = r"(?>(?:\s++|(?:#|%|\*x\*).*+)*)"
_SOMSD = re.compile(rf"{_COMMENTS}(?:format|dim_label|dim_target|outdegree|indegree)\s*=", re.IGNORECASE)
_NETWORK = re.compile(r"(?>(?:\s++|<\?.*?\?>|<!--.*?-->|<![^>]*+>)*)<(?:\w+:)?(graphml|gexf)\b", re.DOTALL)
_OPENS = rf"(?=(?>(?:\s++|{newick.COMMENT})*)(?:[0-9]++\s*+)?\((?!\s*\$))"
_SIGNS = [
    ("newick", _NEXUS.pattern),
    ("xml", r"\s*<"),
    ("json", r"\s*(?:\{|\[\s*\{)"),
    ("sdf", r"(?:.*\n){3}.{20,}V[23]000"),
    ("brackets", rf"{_COMMENTS}[0-9]++\t[( ]++[^\s(),]++ [^\t\n]*+(?:\n|$)"),
    (
        "conllu",
        rf"\s*#\s*global\.columns|{_COMMENTS}[0-9][0-9.-]*+\t(?:[^\t\n]*+\t){{2}}[A-Z_][^\t\n]*+(?:\t[^\t\n]*+){{3}}",
    ),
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
    text = decoded(start[:START_BYTES], encoding, "replace").lstrip("\ufeff")
    named = _BY_SUFFIX.get(suffix_of(path))
    if named != "python" and _SOMSD.match(text):
        return "somsd"
    if named in (None, "xml") and (network := _NETWORK.match(text)):
        return network[1]
    if named:
        return named
    if shown := next((name for name, sign in _SIGNS if re.match(sign, text, re.IGNORECASE)), None):
        return shown
    header = None if "\0" in text else delimited.header_of(text)
    return "csv" if header and header.names and names_a_kind(header.names, None) else None
