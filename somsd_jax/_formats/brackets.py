"""Bracketed trees, as in the Penn Treebank and the Stanford Sentiment Treebank."""

import re

from .source import Source
from .table import Table
from .values import shown

# Only ASCII spaces part tokens: words may hold a no-break space.
_TOKEN = re.compile(r"[()]|[^\s()]+", re.ASCII)
_COMMENT_MARKS = "#", "%", "*x*"


def parse(source: Source) -> Table:
    table = Table(str(source.path), label=("tag",))
    tags, words = table.attributes["tag"], table.attributes["word"]
    path: list[int] = []
    previous = ""
    for line, text in source.lines():
        if not path and text.lstrip().startswith(_COMMENT_MARKS):
            continue
        for match in _TOKEN.finditer(text):
            token = match[0]
            if token == "(":
                if not path:
                    table.open_graph()
                path.append(table.add_vertex(line, path[-1] if path else None))
                source.check_depth(len(path), line)
            elif not path:
                cause = "a ')' closes nothing" if token == ")" else f"expected '(', found {shown(token)}"
                raise source.error(line, cause)
            elif token == ")":
                path.pop()
            elif previous == "(":
                tags[path[-1]] = token
            else:
                words.setdefault(path[-1], []).append(token)
            previous = token
    if path:
        raise source.error(table.lines[path[0]], f"the tree that starts here lacks {len(path)} ')'")
    words.update({row: " ".join(parts) for row, parts in words.items()})
    return table
