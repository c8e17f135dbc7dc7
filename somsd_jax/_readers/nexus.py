"""The TREES blocks of a NEXUS file."""

import re

from .._labels.table import Table
from .._labels.values import shown
from . import newick
from .newick import COMMENT, QUOTED
from .source import Source

_BEGIN = re.compile(rf"{COMMENT}|(?P<trees>\bbegin\s++trees\s*+;)", re.IGNORECASE)
_TREE = re.compile(rf"u?tree\b(?P<name>(?>(?:{COMMENT}|{QUOTED}|[^=;\[])*))=", re.IGNORECASE)
_COMMAND = re.compile(rf"(?P<name>\w*+)(?P<rest>(?>(?:{COMMENT}|(?<![^\s,]){QUOTED}|[^;\[])*));")
_TAXA = re.compile(rf"\btaxlabels\s(?P<rest>(?>(?:{COMMENT}|(?<![^\s,]){QUOTED}|[^;\[])*));", re.IGNORECASE)
_STOP = re.compile(
    rf"{COMMENT}|(?<![^\s,()]){QUOTED}|(?P<end>;)|(?P<command>\s(?:end(?:block)?\s*+(?:;|$)|u?tree\s[^=;(),]*+=))",
    re.IGNORECASE,
)
_WORD = re.compile(rf"{COMMENT}|({QUOTED}|,|[^\s,\[]++)")


def parse(source: Source) -> Table:
    table, position = newick.new_table(source), 0
    while found := _BEGIN.search(source.text, position):
        position = _add_block(table, source, found.end()) if found["trees"] else found.end()
    if not table.starts:
        raise source.error(None, "it has no tree in a block that starts with 'BEGIN TREES;'")
    return table


def _add_block(table: Table, source: Source, position: int) -> int:
    """A block may lack its END, as it does while a sampler is still writing it."""
    taxa = _numbered_taxa(source.text[:position])
    while (position := newick.skip_gap(source, position)) < len(source.text):
        line = source.line_at(position)
        if tree := _TREE.match(source.text, position):
            name = " ".join(newick.unquoted(word) for word in _words(tree["name"]) if word != "*")
            position = newick.add_tree(table, source, tree.end(), name or None, taxa, _stop(source.text, tree.end()))
            continue
        command = _COMMAND.match(source.text, position)
        if not command:
            raise source.error(line, "this command never ends in ';'")
        position, keyword = command.end(), command["name"].lower()
        if keyword in ("end", "endblock"):
            break
        if keyword == "translate":
            taxa |= _translation(source, line, _words(command["rest"]))
        elif keyword not in ("title", "link", "properties", "blockid") and "(" in command["rest"]:
            raise source.error(line, f"expected 'TREE name = (...);', found {shown(command[0])}")
    return position


def _stop(text: str, start: int) -> int | None:
    """Where the next command starts, if the tree at this position lacks its semicolon."""
    found = next((match for match in _STOP.finditer(text, start) if match["end"] or match["command"]), None)
    return found.start() if found and found["command"] else None


def _numbered_taxa(text: str) -> dict[str, str]:
    """A tree may give a taxon by its place in the last list of them, unless that number is another's name."""
    names = [newick.unquoted(word) for listing in _TAXA.findall(text)[-1:] for word in _words(listing)]
    return {str(place): name for place, name in enumerate(names, 1)} | {name: name for name in names}


def _words(text: str) -> list[str]:
    return list(filter(None, _WORD.findall(text)))


def _translation(source: Source, line: int, words: list[str]) -> dict[str, str]:
    taxa = {}
    for start in range(0, len(words), 3):
        entry = words[start : start + 3]
        if len(entry) < 2 or "," in entry[:2] or entry[2:] not in ([], [","]):
            raise source.error(line, f"TRANSLATE takes 'key name' pairs with commas between; got {shown(entry)}")
        taxa[newick.unquoted(entry[0])] = newick.unquoted(entry[1])
    return taxa
