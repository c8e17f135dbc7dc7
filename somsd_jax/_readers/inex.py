"""The INEX line format: `class:tag(child child)`, with `($)` for no children."""

import re

from .._labels.table import Table
from .._labels.values import shown
from .source import Source

_CLASS = re.compile(r"\s*([^():]*):")
_TOKEN = re.compile(r"(?P<tag>[^\s()]++)\s*+\((?:\s*+\$(?=\s*\)))?|\)|[^\s()]++|\(")


def parse(source: Source) -> Table:
    table = Table(str(source.path), label=("tag",))
    tags = table.attributes["tag"]
    for line, text in source.lines():
        if not text.strip() or text.lstrip().startswith("#"):
            continue
        prefix = _CLASS.match(text)
        table.open_graph(attributes={"class": prefix[1].strip()} if prefix else None)
        path: list[int] = []
        for token in _TOKEN.finditer(text, prefix.end() if prefix else 0):
            if not path and len(table) > table.starts[-1]:
                raise source.error(line, f"{shown(token[0])} follows the end of the tree; a line holds one tree")
            if token["tag"]:
                path.append(table.add_vertex(line, path[-1] if path else None))
                tags[path[-1]] = token["tag"]
                source.check_depth(len(path), line)
            elif token[0] == ")" and path:
                path.pop()
            else:
                raise source.error(line, f"expected 'tag(children)' or 'tag($)', found {shown(token[0])}")
        if path or len(table) == table.starts[-1]:
            raise source.error(line, f"the tree lacks {len(path)} ')'" if path else "no tree follows the class")
    return table
