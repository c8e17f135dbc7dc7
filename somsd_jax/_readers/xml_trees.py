"""An XML document as the tree of its elements."""

import re
from collections.abc import Mapping
from typing import Any

from .._base.errors import InputError
from .._labels.table import Table
from .._labels.values import untyped
from .source import Source

_CHUNK = 2**16
_DIALECTS = {
    "graphml": "GraphML; give --format graphml",
    "gexf": "GEXF; give --format gexf",
    "phyloxml": "PhyloXML; convert it to Newick",
    "nexml": "NeXML; convert it to Newick or NEXUS",
    "gxl": "GXL; convert it to GraphML",
    "graph": "XGMML or another list of nodes and edges; convert it to GraphML",
    "cml": "Chemical Markup Language; convert it to SDF",
}
"""By their root: documents whose elements describe a graph other than their own tree."""


class _Elements:
    """Takes the parser's events: libxml2 itself builds no tree deeper than 2,048."""

    def __init__(self, source: Source) -> None:
        self.source, self.path = source, list[int]()
        self.table = Table(str(source.path), label=("tag",), default_class=None)
        self.table.open_graph()
        self.pieces: list[str] = []
        self.holder = "#text", 0
        """The attribute and the row that the text being read belongs to."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._keep_text()
        self.path.append(row := self.table.add_vertex(None, self.path[-1] if self.path else None))
        self.source.check_depth(len(self.path), None)
        self.table.attributes["tag"][row] = local_name(tag)
        for full_name, value in reversed(list(attributes.items())):
            name = "@tag" if local_name(full_name) == "tag" else local_name(full_name)
            # Of `href` and `xlink:href`, the earlier goes by `@` and its full name.
            self.table.attributes[f"@{full_name}" if row in self.table.attributes[name] else name][row] = untyped(value)
        self.holder = "#text", row

    def data(self, text: str) -> None:
        self.pieces.append(text)

    def end(self, tag: str) -> None:
        self._keep_text()
        self.holder = "#tail", self.path.pop()

    def _keep_text(self) -> None:
        if text := "".join(self.pieces).strip(" \t\r\n"):
            name, row = self.holder
            self.table.attributes[name][row] = untyped(text)
        self.pieces.clear()

    def close(self) -> Table:
        return self.table


def parse(source: Source) -> Table:
    table: Table = parse_xml(source, _Elements(source))
    return table


def check_no_dialect(table: Table) -> None:
    tags = table.attributes["tag"]
    root = tags[0].lower()
    if root in _DIALECTS and (root != "graph" or {"node", "edge"} <= set(tags.values())):
        raise InputError(f"{table.source}: it is {_DIALECTS[root]}, or read its elements as a tree with --format xml")


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def parse_xml(source: Source, target: Any = None) -> Any:
    """The root element, or what the target makes of the document. Nothing outside the file is ever loaded."""
    from lxml import etree

    content = source.text.encode() if source.encoding else source.content
    parser = etree.XMLParser(
        target=target,
        encoding="utf-8" if source.encoding else None,
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        huge_tree=True,
    )
    try:
        for start in range(0, len(content) or 1, _CHUNK):
            parser.feed(content[start : start + _CHUNK])
        return parser.close()
    except etree.XMLSyntaxError as error:
        cause = " ".join(error.msg.rpartition(", line ")[0].split()) or error.msg
        if "Entity" in cause:
            cause += " (external entities and DTDs are never loaded)"
        if re.search("encod|invalid bytes", cause, re.IGNORECASE):
            cause += (
                "; if the file is not in the encoding that it declares, name its own with --encoding, such as cp932"
            )
        raise source.error(error.lineno or 1, f"not readable as XML: {cause}") from None
