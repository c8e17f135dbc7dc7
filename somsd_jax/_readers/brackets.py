"""Bracketed trees, as in the Penn Treebank and the Stanford Sentiment Treebank."""

import re

from .._labels.table import Table
from .._labels.values import shown
from .source import Source

# Only ASCII spaces part tokens: words may hold a no-break space.
_TOKEN = re.compile(r"[()]|[^\s()]+", re.ASCII)
_TOKEN_WITH_ESCAPES = re.compile(r"(?:\\[()]|[^\s()])+|[()]", re.ASCII)
_ESCAPE = re.compile(r"\\([()])")
_NUMBER = re.compile(r"([0-9]+)\t *(?=\()")
_COMMENT_MARKS = "#", "%", "*x*"


def parse(source: Source) -> Table:
    table = Table(str(source.path), label=("tag",))
    tags, words = table.attributes["tag"], table.attributes["word"]
    path: list[int] = []
    previous, count = "", source.text.count
    # A backslash may be a word, as in (SYM \). It is an escape where the brackets balance with it as one.
    has_escapes = count("\\(") + count("\\)") > 0 and count("(") - count("\\(") == count(")") - count("\\)")
    for line, text in source.lines():
        if not path and text.lstrip().startswith(_COMMENT_MARKS):
            continue
        numbered = None if path else _NUMBER.match(text)
        for match in (_TOKEN_WITH_ESCAPES if has_escapes else _TOKEN).finditer(text, numbered.end() if numbered else 0):
            token = match[0]
            if token == "(":
                if not path:
                    table.open_graph(numbered[1] if numbered else None)
                path.append(table.add_vertex(line, path[-1] if path else None))
                source.check_depth(len(path), line)
            elif not path:
                cause = "a ')' closes nothing" if token == ")" else f"expected '(', found {shown(token)}"
                raise source.error(line, cause)
            elif token == ")":
                path.pop()
            elif previous == "(":
                tags[path[-1]] = _ESCAPE.sub(r"\1", token) if has_escapes else token
            else:
                words.setdefault(path[-1], []).append(token)
            previous = token
    if path:
        raise source.error(table.lines[path[0]], f"the tree that starts here lacks {len(path)} ')'")
    words.update({row: _ESCAPE.sub(r"\1", " ".join(parts)) for row, parts in words.items()})
    return table
