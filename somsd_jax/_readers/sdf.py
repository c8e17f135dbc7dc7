"""SDF and MOL files. RDKit reads each molecule; its own reader of their properties drops some without a word."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from .._base.progress import tracked
from .._labels.table import Table
from .molecules import MoleculeTable, distinct_names, import_rdkit, name_of, parsed_or_refused
from .source import Source
from .tables.numbers import column_values

_COUNTS = re.compile(r"[ 0-9]{6}.{14,}V[23]000\s*")
_HEADER_LINES = 3
_NAMED = re.compile(r">(?:\s[^<]*)?<(.*)>.*")
"""A value such as >10 has no name in angle brackets."""


class _Record(NamedTuple):
    line: int
    lines: list[str]


def parse(source: Source) -> Table:
    chem, found = import_rdkit(f"{source.path}: "), MoleculeTable(str(source.path))
    table = found.table

    def read(block: str, sanitize: bool) -> Any:
        supplier = chem.SDMolSupplier()  # It says why it refuses a molecule, which MolFromMolBlock does not.
        supplier.SetData(f"{block}\n$$$$\n", sanitize=sanitize, removeHs=sanitize)
        return next(iter(supplier), None)

    for position, (line, lines) in enumerate(tracked(list(_records(source)), "reading", "molecule")):
        end = next((k for k, text in enumerate(lines, 1) if text.startswith("M  END")), len(lines))
        block = "\n".join(lines[:end])
        molecule, cause = parsed_or_refused(block, read)
        if molecule is None:
            table.refusals.append(source.error(line, f"RDKit refuses record {position + 1}: {cause}"))
            continue
        pairs = _properties(lines[end:])
        names = distinct_names(table, [name for name, _ in pairs], partial(source.error, line))
        properties = {name: value for name, (_, value) in zip(names, pairs, strict=True) if value}
        numbers = _numbers_in_file(molecule, read(block, False))
        found.add(line, name_of(molecule) or position, molecule, properties, numbers)

    graphs = range(len(table.starts))
    cells = {name: [own.get(graph, "") for graph in graphs] for name, own in table.graph_attributes.items()}
    for name, values in column_values(cells, "", source.hints.decimal).items():
        table.graph_attributes[name] = dict(values)
    return found.finished()


def _records(source: Source) -> Iterator[_Record]:
    """A record ends at `$$$$`, or where the next starts, as in MOL files that were joined."""
    start, lines, last_end = 1, list[str](), None
    for line, text in [*source.lines(), (0, "$$$$")]:
        if text.startswith("$$$$"):
            if any(map(str.strip, lines)):
                yield _aligned(start, lines)
            start, lines, last_end = line + 1, [], None
            continue
        if last_end is not None and _COUNTS.fullmatch(text) and len(lines) - _HEADER_LINES >= last_end:
            yield _aligned(start, lines[:-_HEADER_LINES])
            start, lines, last_end = line - _HEADER_LINES, lines[-_HEADER_LINES:], None
        lines.append(text)
        if text.startswith("M  END"):
            last_end = len(lines)


def _aligned(line: int, lines: list[str]) -> _Record:
    """With three lines above the counts, though an editor has added a blank one or stripped an empty title."""
    counts = next((k for k, text in enumerate(lines) if _COUNTS.fullmatch(text)), _HEADER_LINES)
    extra = counts - _HEADER_LINES
    if extra > 0 and not any(map(str.strip, lines[:extra])):
        return _Record(line + extra, lines[extra:])
    return _Record(line, [""] * max(-extra, 0) + lines)


def _properties(lines: list[str]) -> list[tuple[str, str]]:
    """Each name with its value, which runs up to the next name."""
    found: list[tuple[str, list[str]]] = []
    follows_blank = True
    for text in lines:
        named = _NAMED.fullmatch(text.strip())
        if named or (follows_blank and text.startswith("> ")):
            found.append((named[1].strip() if named else text[1:].strip(), []))
        elif found:
            found[-1][1].append(text.rstrip())
        elif text.strip():
            found.append(("", [text.rstrip()]))
        follows_blank = not text.strip()
    return [(name or f"unnamed: {k}", "\n".join(value).strip()) for k, (name, value) in enumerate(found)]


def _numbers_in_file(molecule: Any, whole: Any) -> list[int]:
    """Each atom's number there. `whole` still has the hydrogens that RDKit takes out."""
    from rdkit import Chem, rdBase

    count = molecule.GetNumAtoms()
    if whole.GetNumAtoms() == count:
        return list(range(1, count + 1))
    for atom in whole.GetAtoms():
        atom.SetIntProp("number", atom.GetIdx() + 1)
    with rdBase.BlockLogs():
        kept = [atom.GetIntProp("number") for atom in Chem.RemoveHs(whole, sanitize=False).GetAtoms()]
    if len(kept) == count:
        return kept
    # A hydrogen that fixes a double bond's side stays only once the stereo is known. Its place tells which it is.
    places = {tuple(place): number for number, place in enumerate(whole.GetConformer().GetPositions().tolist(), 1)}
    return [places[tuple(place)] for place in molecule.GetConformer().GetPositions().tolist()]
