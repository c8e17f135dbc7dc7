"""A list of edges as networkx writes it by default: the two ends, and then a Python dictionary."""

import ast
import re
from typing import Any

from ..._base.conversion import as_text
from ..._labels.values import shown
from ..source import Source
from .sheet import Sheet

_TUPLE = r"\([^(){\n]*+\)"
_END = rf"({_TUPLE}|[^\s,;|{{]++)"
_START = re.compile(rf"(?>(?:\s++|#.*+)*)(?:[^{{\"\n]++(?<=[ \t,;|])\{{(?:\}}|')|{_TUPLE} {_TUPLE})")
_SPACED = re.compile(rf"{_END}[ \t,;|]++{_END}[ \t,;|]*+(\{{.*\}})?\s*+(?:#.*)?")
_DELIMITED = re.compile(r"([^\t,;|{]++)[\t,;|]([^\t,;|{]++)[\t,;|](\{.*\})")
"""Only here can a name hold spaces."""
_NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(([^()]*)\)")


def has_dictionaries(text: str) -> bool:
    return bool(_START.match(text))


def load(source: Source) -> Sheet:
    lines, ends, attributes = [], [], []
    for line, text in source.lines():
        if not text.strip() or text.lstrip().startswith("#"):
            continue
        if not (edge := _SPACED.fullmatch(text.strip()) or _DELIMITED.fullmatch(text.strip())):
            cause = f"expected two ends and a dictionary, as in a b {{}}; got {shown(text)}"
            raise source.error(line, f"{cause}. Where names hold spaces, write tabs between the cells")
        lines.append(line)
        ends.append(edge.group(1, 2))
        attributes.append(_dictionary(source, line, edge[3] or "{}"))
    names = list(dict.fromkeys(name for own in attributes for name in own))
    columns = [[as_text(own.get(name)) for own in attributes] for name in names]
    return Sheet(source, ["source", "target", *map(str, names)], [*zip(*ends, strict=True), *columns], lines)


def _dictionary(source: Source, line: int, text: str) -> dict[Any, Any]:
    try:
        found = {} if text == "{}" else ast.literal_eval(_NUMPY_SCALAR.sub(r"\1", text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        found = None
    if not isinstance(found, dict):
        raise source.error(line, f"expected a dictionary of plain values; got {shown(text)}")
    return found
