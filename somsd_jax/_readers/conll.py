"""CoNLL-U dependency trees. Lines are parsed one by one, so that a broken one can be named."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from .._labels.table import Edge, Table, Vertex
from .._labels.values import shown
from .source import Source


def parse(source: Source) -> Table:
    from conllu import parser

    table = Table(str(source.path), label=("upos", "deprel"))
    fields: Sequence[str] = parser.DEFAULT_FIELDS
    comments: dict[str, Any] = {}
    for is_blank, block in groupby(source.lines(), lambda numbered: not numbered[1].strip()):
        if is_blank:
            continue
        words: list[Vertex] = []
        edges: list[Edge] = []
        for line, text in block:
            if text.lstrip().startswith("#"):
                comments.update(parser.parse_comment_line(text))
                fields = comments.pop("global.columns", "").lower().split() or fields
                continue
            cells = _cells(source, line, text, fields)
            number, head = _place(source, line, cells.pop("id", ""), cells.pop("head", ""), len(words) + 1)
            if number:
                values = {name: c if c != "_" or name in ("form", "lemma") else "" for name, c in cells.items()}
                words.append(Vertex(line, number, (parser.parse_dict_value(cells.get("feats", "")) or {}) | values))
                if head:
                    edges.append(Edge(line, head, number))
        if words:
            table.open_graph(comments.get("sent_id"), comments)
            table.fill_graph(words[0].line, words, edges, directed=True)
            comments = {}
    if "sent_id" in comments:
        raise source.error(line, f"the sentence {comments['sent_id']} has no words; is the file truncated?")
    return table


def _cells(source: Source, line: int, text: str, fields: Sequence[str]) -> dict[str, str]:
    cells = [cell.strip(" ") for cell in text.strip().split("\t")]
    if len(cells) != len(fields):
        raise source.error(line, f"expected {len(fields)} columns with tabs between them, found {len(cells)}")
    return dict(zip(fields, cells, strict=True))


def _place(source: Source, line: int, number: str, head: str, expected: int) -> tuple[int, int]:
    """A word's number and its head's; zeros for a multiword range or an empty node, which are not vertices."""
    from conllu import exceptions, parser

    try:
        parsed, parent = parser.parse_id_value(number), parser.parse_int_value(head)
    except (exceptions.ParseException, ValueError):
        raise source.error(line, f"ID and HEAD must be numbers; got {shown(number)} and {shown(head)}") from None
    if isinstance(parsed, tuple):
        return 0, 0
    if parsed != expected:
        raise source.error(line, f"expected word {expected}, found {shown(number)}; only a blank line ends a sentence")
    if parent is None:
        raise source.error(line, "the word has no HEAD, so the sentence is not a tree")
    return expected, parent
