"""Newick trees, with NHX and BEAST comments."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping
from enum import IntEnum

from .._labels.table import Table
from .._labels.values import Numeral, shown, to_number, untyped
from .hybrids import merge_hybrids
from .source import Source

COMMENT = r"\[(?>(?:[^\[\]]++|\[[^\[\]]*+\])*)\]"
QUOTED = r"'(?>(?:[^']++|'')*)'"
_DOUBLE_QUOTED = r'"[^"\n]*+"(?=\s*+(?:[(),:;\[]|$))'
# Real files leave spaces and apostrophes in names unquoted, and wrap lines inside names and numbers.
_TOKEN = re.compile(rf"(?P<comment>{COMMENT})|(?P<text>{QUOTED}|{_DOUBLE_QUOTED}|[^\s(),:;\[\]'][^(),:;\[\]]*+)|\S")
_NHX_PAIR = re.compile(r":([^:=]++)=([^:]*+)")
_BEAST_PAIR = re.compile(r"[&,]([^&,=]++)=(\{[^{}]*+\}|\"[^\"]*+\"|[^,]*+)")
_GAP = re.compile(rf"(?>(?:\s++|{COMMENT})*)")
_BRANCH_FIELDS = "length", "support", "probability"
"""Each follows a colon. Networks have the last two."""
_TREE_COUNT = re.compile(r"\s*+([0-9]{1,9})\s*+(?=\()")


class _Seen(IntEnum):
    """The last part of a vertex that has been read. Each is optional, and they come in this order."""

    NOTHING = 0
    CHILDREN = 1
    NAME = 2
    COLON = 3
    LENGTH = 4


def parse(source: Source) -> Table:
    table = new_table(source)
    count = _TREE_COUNT.match(source.text)
    position = end = count.end() if count else 0
    while (position := skip_gap(source, position)) < len(source.text):
        if table.starts and source.text[position] != "(" and source.line_at(position) == source.line_at(end):
            raise source.error(source.line_at(end), "text follows the tree's ';'; quote a name that holds a semicolon")
        position = end = add_tree(table, source, position, None, {})
    if count and int(count[1]) != len(table.starts):
        cause = f"it starts with {count[1]}, taken as PHYLIP's count of trees, but holds {len(table.starts)}"
        warnings.warn(f"{source.path}: {cause}", stacklevel=1)
    return table


def new_table(source: Source) -> Table:
    return Table(str(source.path), edge_label=())


def skip_gap(source: Source, position: int) -> int:
    """The next position outside spaces and comments."""
    gap = _GAP.match(source.text, position)
    return gap.end() if gap else position


def unquoted(token: str) -> str:
    text = token.replace("\n", "")
    if re.fullmatch('"[^"]*"', text):
        return text[1:-1]
    return text[1:-1].replace("''", "'") if text.startswith("'") else text.strip()


def add_tree(
    table: Table, source: Source, start: int, name: str | None, taxa: Mapping[str, str], stop: int | None = None
) -> int:
    """Read the tree at this position, with its leaves' names translated by `taxa`, and return where it ends.

    Without a semicolon it ends at `stop`, or with the text.
    """
    names, lengths, first_edge, quoted = table.attributes["name"], table.attributes["length"], len(table.parents), set()
    table.open_graph(name)
    line, end = source.line_at(start), len(source.text) if stop is None else stop
    path, seen, colons = [table.add_vertex(line)], _Seen.NOTHING, 0
    for match in _TOKEN.finditer(source.text, start, end):
        token, line = match[0], source.line_at(match.start())
        if match["comment"]:
            table.describe(path[-1], _annotations(token))
        elif token == ":" and (seen < _Seen.COLON or colons < len(_BRANCH_FIELDS)):
            colons = 1 if seen < _Seen.COLON else colons + 1
            seen = _Seen.COLON
        elif seen == _Seen.COLON and (colons == 1 or match["text"]):
            table.attributes[_BRANCH_FIELDS[colons - 1]][path[-1]], seen = _length(source, line, token), _Seen.LENGTH
            if len(path) > 1 and colons == 1:
                table.candidates, table.is_standard = ("length",), True
        elif match["text"] and seen < _Seen.NAME:
            text = unquoted(token)
            _check_no_decimal_comma(source, line, match)
            names[path[-1]], seen = taxa.get(text, text) if seen == _Seen.NOTHING else text, _Seen.NAME
            table.lines[path[-1]] = line
            if token[0] in "'\"":
                quoted.add(path[-1])
        elif token == "(" and seen == _Seen.NOTHING:
            path.append(table.add_vertex(line, path[-1]))
            source.check_depth(len(path), line)
        elif token == "," and len(path) > 1:
            path[-1], seen = table.add_vertex(line, path[-2]), _Seen.NOTHING
        elif token == ")" and len(path) > 1:
            path.pop()
            seen = _Seen.CHILDREN
        elif token == ";" and (seen or len(path) > 1):
            end = match.end()
            break
        else:
            raise source.error(line, _unexpected(token, len(path) > 1))
    else:
        if seen == _Seen.COLON or len(table) == path[0] + 1:
            raise source.error(line, "the text ends before a whole Newick tree, such as (A,B);")
    if len(path) > 1:
        raise source.error(line, f"the tree that starts on line {source.line_at(start)} lacks {len(path) - 1} ')'")
    if table.candidates or len(table) == path[0] + 1:
        lengths.setdefault(path[0], 0)
    merge_hybrids(table, first_edge, quoted)
    _name_vertices(table, range(path[0], len(table)))
    return end


def _check_no_decimal_comma(source: Source, line: int, name: re.Match[str]) -> None:
    """In (A:0,5,B:1) the 5 would pass for a leaf without a length."""
    if not name[0].isdigit() or source.text[name.end() : name.end() + 1] == ":":
        return
    if length := re.search(r":(-?[0-9]+),$", source.text[max(name.start() - 20, 0) : name.start()]):
        cause = f"{length[1]},{name[0]} looks like a length with a decimal comma; use a point, or quote the name"
        raise source.error(line, cause)


def _unexpected(token: str, is_inside: bool) -> str:
    if unclosed := {"'": "quoted name", "[": "comment"}.get(token):
        return f"a {unclosed} starts here and never ends"
    expected = "',' or ')'" if is_inside else "one tree and then ';'"
    return f"expected {expected}, found {shown(token)}"


def _length(source: Source, line: int, token: str) -> Numeral:
    text = token.replace("\n", "").strip()
    if (value := to_number(text)) != value:
        raise source.error(line, f"expected a branch length after ':', found {shown(text)}")
    return Numeral(text, value)


def _annotations(comment: str) -> dict[str, str]:
    if not comment.startswith("[&"):
        return {}
    pairs = (_NHX_PAIR if comment[:6].upper() == "[&&NHX" else _BEAST_PAIR).findall(comment[:-1].replace("\n", ""))
    stripped = ((key.strip(), untyped(value.strip(' "'))) for key, value in pairs)
    return {f"&{key}" if key in ("name", "length") else key: value for key, value in stripped}


def _name_vertices(table: Table, rows: range) -> None:
    """Names are the ids. A vertex whose name is missing or repeated gets `#` and its position after it."""
    names = [table.attributes["name"].get(row, "") for row in rows]
    if any(names):
        counts = Counter(names)
        table.vertex_ids[rows.start :] = [
            name if name and counts[name] == 1 and not re.search("#[0-9]+$", name) else f"{name}#{position}"
            for position, name in enumerate(names)
        ]
