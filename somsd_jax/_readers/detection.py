"""The formats, and how a file's name or content tells which it has."""

import re
from collections.abc import Callable
from pathlib import Path

from .._data.graphs import Graphs
from .._labels.table import Table
from . import (
    brackets,
    conll,
    csv_edges,
    csv_series,
    csv_table,
    gexf,
    gml,
    graphml,
    inex,
    json_graphs,
    molecule_files,
    newick,
    nexus,
    somsd_data,
    tu,
    xml_trees,
)
from .source import Source

START_BYTES = 2**16
_NEXUS = re.compile(r"\s*#nexus", re.IGNORECASE)


def _parse_csv(source: Source) -> Table:
    """The header tells what the rows are."""
    if header := csv_table.header_of(source.text):
        return csv_table.parse(source, header)
    of_molecules, header = molecule_files.header_of(source.text), csv_edges.header_of(source.text)
    if of_molecules and not (header and header.line < of_molecules.line):
        return molecule_files.parse_table(source, of_molecules)
    if header:
        listing = None if source.vertex_table is None else Source(source.vertex_table, source.encoding)
        return csv_edges.parse(source, header, listing)
    if header := molecule_files.loose_header_of(source.text):
        return molecule_files.parse_table(source, header)
    raise source.error(
        1,
        "no header names the columns id and parent, as in 'graph,id,parent,label,class', or source and target, or "
        "smiles; for a table of series, give --format series",
    )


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
    "csv": _parse_csv,
    "series": csv_series.parse,
    "gexf": gexf.parse,
    "smiles": molecule_files.parse_smiles,
    "sdf": molecule_files.parse_sdf,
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
    text = start[:START_BYTES].decode(encoding or "utf-8", "replace").lstrip("\ufeff")
    text = re.sub("\r\n?", "\n", text)
    named = _BY_SUFFIX.get(suffix_of(path))
    if _SOMSD.match(text):
        return "somsd"
    if named in (None, "xml") and (network := _NETWORK.match(text)):
        return network[1]
    if named:
        return named
    shown = next((name for name, sign in _SIGNS if re.match(sign, text, re.IGNORECASE)), None)
    return shown or ("csv" if any(kind.header_of(text) for kind in (csv_table, molecule_files, csv_edges)) else None)
