"""The TU Dortmund benchmark format: the files DS_A.txt, DS_graph_indicator.txt and others, side by side."""

import io
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int

from .._base.errors import InputError
from .._base.files import read_bytes
from .._data.edge_lists import as_edge_columns, surplus
from .._data.legends import NAME_SUFFIX
from .._labels.table import Table
from .._labels.values import Numeral, is_gap, shown, to_number
from .source import Source

_READ_PARTS: tuple[str, ...] = "A", "graph_indicator", "graph_labels", "node_labels", "node_attributes"
_READ_PARTS += "edge_labels", "edge_attributes", "graph_attributes"
_NAME = re.compile(rf"(.*_)({'|'.join(_READ_PARTS)})(\.txt(?:\.gz)?)", re.IGNORECASE)
_LEGEND = re.compile(r"^(Node|Edge) labels:\s*\n((?:[ \t]*[0-9]+[ \t]+\S.*\n)+)", re.MULTILINE)
NOTES, _MOST_NOTES = "README.txt", 2**16


class _Part(NamedTuple):
    source: Source
    lines: Sequence[int]
    rows: Any

    def check_count(self, count: int, what: str) -> None:
        if len(self.rows) != count:
            raise self.source.error(None, f"it has {len(self.rows)} rows, but the data set has {count} {what}")


def parts_of(path: Path) -> dict[str, Path]:
    """The files that are read together with this one, by their kind; none if it is not part of a TU data set."""
    name = _NAME.fullmatch(path.name)
    if not name:
        return {}
    spellings = ((part, spelling) for part in _READ_PARTS for spelling in (part.lower(), part))
    files = (
        (part, path.with_name(name[1] + spelling + end)) for part, spelling in spellings for end in (".txt.gz", ".txt")
    )
    parts = {part: file for part, file in files if file.exists()}
    return parts if len(parts) > 1 else {}


def parse(source: Source) -> Table:
    files = parts_of(Path(source.path))
    if not {"A", "graph_indicator"} <= set(files):
        raise source.error(None, "a TU data set needs the files NAME_A.txt and NAME_graph_indicator.txt side by side")
    sources = {part: Source(file, source.encoding) for part, file in files.items()}
    owners = np.array(_read_whole(sources["graph_indicator"], 1).rows, np.int64).ravel()
    order = np.argsort(owners, kind="stable")
    numbers, starts = np.unique(owners[order], return_index=True)
    table = Table(str(Path(source.path).parent), label=("node_labels", "node_attributes"), is_ordered=False)
    table.edge_label = "edge_attributes", "edge_labels"
    table.starts, table.graph_ids = starts.tolist(), list(map(str, numbers))
    table.lines, table.vertex_ids = [None] * len(order), (order + 1).tolist()
    if not len(table):
        return table
    _add_edges(table, _read_whole(sources["A"], 2), owners, np.argsort(order))
    owners_of = {
        "node": ("vertices", table.attributes, order.tolist()),
        "edge": ("edges", table.edge_attributes, range(len(table.parents))),
        "graph": ("graphs", table.graph_attributes, range(len(numbers))),
    }
    for name in [name for name in _READ_PARTS[3:] if name in sources]:
        noun, attributes, places = owners_of[name.partition("_")[0]]
        try:
            part = _read(sources[name], str if name.endswith("labels") else _numeral)
            part.check_count(len(places), noun)
        except InputError as error:
            table.broken[noun][name] = error
            continue
        rows = [cells[0] if len(cells) == 1 else cells for cells in part.rows]
        attributes[name] = dict(enumerate(map(rows.__getitem__, places)))
    _check_both_ways(table)
    _add_legends(table, Path(source.path).with_name(NOTES))
    if "graph_labels" in sources:
        part = _read(sources["graph_labels"], str)
        part.check_count(len(numbers), "graphs")
        table.graph_attributes["class"] = dict(enumerate(map(",".join, part.rows)))
    return table


def _add_edges(table: Table, part: _Part, owners: Int[np.ndarray, " V"], rows: Int[np.ndarray, " V"]) -> None:
    """The format lists an undirected edge in both directions."""
    pairs = np.array(part.rows, np.int64).reshape(-1, 2) - 1
    is_outside = ((pairs < 0) | (pairs >= len(table))).any(axis=1)
    if is_outside.any():
        e = int(is_outside.argmax())
        raise part.source.error(part.lines[e], f"the vertices are 1 to {len(table)}; got {(pairs[e] + 1).tolist()}")
    joins_two = owners[pairs[:, 0]] != owners[pairs[:, 1]]
    if joins_two.any():
        e = int(joins_two.argmax())
        raise part.source.error(part.lines[e], f"the edge {(pairs[e] + 1).tolist()} joins two graphs")
    forward, backward = np.sort(pairs @ [len(table), 1]), np.sort(pairs @ [1, len(table)])
    table.directions.add(not np.array_equal(forward, backward))
    table.parents, table.children = rows[pairs].T.tolist()


def _check_both_ways(table: Table) -> None:
    if table.directions != {False}:
        return
    pairs = np.column_stack([table.parents, table.children]).astype(np.int64)
    for name, values in list(table.edge_attributes.items()):
        if len(surplus(pairs, as_edge_columns(list(map(str, values.values())), len(pairs)))):
            del table.edge_attributes[name]
            table.broken["edges"][name] = InputError(f"{table.source}: the {name} differ between an edge's directions")


def _add_legends(table: Table, notes: Path) -> None:
    """The collection's notes say what the codes stand for. The label keeps the codes, and the names are to show."""
    text = read_bytes(notes, _MOST_NOTES).decode(errors="replace") if notes.is_file() else ""
    for owner, lines in _LEGEND.findall(text + "\n"):
        names = dict(line.strip().split(None, 1) for line in lines.splitlines() if line.strip())
        attributes, column = table.attributes if owner == "Node" else table.edge_attributes, f"{owner.lower()}_labels"
        codes = attributes.get(column, {})
        if codes and len(set(names.values())) == len(names) and names.keys() >= set(map(str, codes.values())):
            attributes[column + NAME_SUFFIX] = {place: names[code] for place, code in codes.items()}


def _read_whole(source: Source, width: int) -> _Part:
    """A file that is written as the collection writes it is read at once; any other by the line, to name a fault."""
    text = source.text.rstrip("\n")
    if text[:1].isdigit() and not re.search("[^0-9, \n]", text):
        with suppress(ValueError):
            rows = np.loadtxt(io.StringIO(text), np.int64, delimiter=",", ndmin=2)
            if rows.shape == (text.count("\n") + 1, width):
                return _Part(source, range(1, len(rows) + 1), rows)
    return _read(source, _whole, width)


def _read(source: Source, convert: Callable[[str], Any], width: int | None = None) -> _Part:
    lines, rows, known = [], [], dict[str, list[Any]]()
    for line, text in source.lines():
        if not text.strip():
            continue
        if text not in known:  # A file of labels has few distinct lines.
            cells = text.split(",") if "," in text else text.split()
            width = width or len(cells)
            try:
                if len(cells) != width:
                    raise ValueError(f"expected {width} value(s) with commas between them, found {len(cells)}")
                known[text] = [convert(cell.strip()) for cell in cells]
            except ValueError as error:
                raise source.error(line, str(error)) from None
        lines.append(line)
        rows.append(known[text])
    return _Part(source, lines, rows)


def _whole(cell: str) -> int:
    if not (cell.isascii() and cell.isdigit() and len(cell) <= 18):
        raise ValueError(f"expected a whole number, found {shown(cell)}")
    return int(cell)


def _numeral(cell: str) -> Numeral | None:
    if is_gap(cell):
        return None
    if (value := to_number(cell)) != value:
        raise ValueError(f"expected a number, found {shown(cell)}")
    return Numeral(cell, value)
