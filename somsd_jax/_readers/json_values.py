"""The JSON values in a text, one after another and to any depth."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from .._labels.values import shown
from .source import Source

_SPACE = re.compile(r"\s*")
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f]..)|.)", re.IGNORECASE)
_KEYWORDS = {"children", "label", "class", "id", "tree", "root", "graph", "directed"}
_KEYWORDS |= {"nodes", "links", "edges", "source", "target"}


def documents(source: Source) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line: one in a JSON file, and many in JSON Lines."""
    text = source.text
    for escape in _ESCAPE.finditer(text):
        if escape["half"]:
            raise source.error(source.line_at(escape.start()), f"{escape[0]} is half of a character")
    position = 0
    while (position := _skip(text, position)) < len(text):
        line = source.line_at(position)
        try:
            try:
                value, position = _DECODER.raw_decode(text, position)
            except RecursionError:
                value, position = _decode_deep(source, position)
        except json.JSONDecodeError as error:
            cause = f"not JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
            start = f"; the value starts on line {line}" if line > 1 else ""
            raise source.error(error.lineno, cause + start) from None
        except _ContentError as error:
            raise source.error(line, str(error)) from None
        yield line, value


class _ContentError(Exception):
    """Well-formed JSON that cannot be used. `documents` adds the place."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key.lower() if key.lower() in _KEYWORDS else key for key, _ in pairs]
    if len(set(keys)) < len(keys):  # Beside `id`, `ID` is an attribute.
        keys = [key if keys.count(folded) > 1 else folded for (key, _), folded in zip(pairs, keys, strict=True)]
    if len(set(keys)) < len(keys):
        raise _ContentError(f"an object has the key {shown(Counter(keys).most_common(1)[0][0])} twice")
    return {key: value for key, (_, value) in zip(keys, pairs, strict=True)}


def _integer(digits: str) -> int:
    if len(digits) > 100:
        raise _ContentError(f"the number {shown(digits)} has over 100 digits")
    return int(digits)


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_int=_integer)


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _decode_deep(source: Source, position: int) -> tuple[Any, int]:
    """`raw_decode` with a stack of its own, for values nested beyond Python's. The decoder still reads the scalars."""
    text = source.text
    path: list[tuple[str, list[Any]]] = []  # The closing mark of each open container, and its keys and values so far.
    while True:
        mark = text[(position := _skip(text, position)) : position + 1]
        if path and path[-1][0] == "}" and len(path[-1][1]) % 2 == 0 and mark != '"' and (path[-1][1] or mark != "}"):
            raise json.JSONDecodeError("Expecting property name enclosed in double quotes", text, position)
        if mark in ("[", "{"):
            path.append(("]" if mark == "[" else "}", []))
            source.check_depth(len(path) // 2, source.line_at(position))  # A vertex is an object and a list.
            position += 1
            continue
        if not (path and mark == path[-1][0] and not path[-1][1]):
            value, position = _DECODER.raw_decode(text, position)
            path[-1][1].append(value)
        while True:
            closing, items = path[-1]
            expected = (":",) if closing == "}" and len(items) % 2 else (",", closing)
            if (mark := text[(position := _skip(text, position)) : position + 1]) not in expected:
                raise json.JSONDecodeError(f"Expecting {expected[0]!r} delimiter", text, position)
            position += 1
            if mark != closing:
                break
            path.pop()
            value = items if closing == "]" else _object(list(zip(items[::2], items[1::2], strict=True)))
            if not path:
                return value, position
            path[-1][1].append(value)
