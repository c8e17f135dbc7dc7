"""The TU Dortmund benchmark format: the files DS_A.txt, DS_graph_indicator.txt and others, side by side."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._base.errors import InputError
from .._data.edge_lists import as_edge_columns, surplus
from .source import Source
from .table import Table
from .values import Numeral, is_gap, shown, to_number

_READ_PARTS: tuple[str, ...] = "A", "graph_indicator", "graph_labels", "node_labels", "node_attributes"
_READ_PARTS += "edge_labels", "edge_attributes", "graph_attributes"
_NAME = re.compile(rf"(.*_)({'|'.join(_READ_PARTS)})(\.txt(?:\.gz)?)", re.IGNORECASE)


class _Part(NamedTuple):
    source: Source
    lines: list[int]
    rows: list[list[Any]]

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
    owners = np.array(_read(sources["graph_indicator"], _whole, 1).rows, np.int64).ravel()
    order = np.argsort(owners, kind="stable")
    numbers, starts = np.unique(owners[order], return_index=True)
    table = Table(str(Path(source.path).parent), label=("node_labels", "node_attributes"))
    table.starts, table.graph_ids = starts.tolist(), list(map(str, numbers))
    table.lines, table.vertex_ids = [None] * len(order), (order + 1).tolist()
    if not len(table):
        return table
    _add_edges(table, _read(sources["A"], _whole, 2), owners, np.argsort(order))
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
    if "graph_labels" in sources:
        part = _read(sources["graph_labels"], str)
        part.check_count(len(numbers), "graphs")
        table.graph_attributes["class"] = dict(enumerate(map(",".join, part.rows)))
    return table


def _add_edges(table: Table, part: _Part, owners: np.ndarray, rows: np.ndarray) -> None:
    """The format lists an undirected edge in both directions."""
    pairs = np.array(part.rows, np.int64).reshape(-1, 2) - 1
    for e in np.flatnonzero(((pairs < 0) | (pairs >= len(table))).any(axis=1)):
        raise part.source.error(part.lines[e], f"the vertices are 1 to {len(table)}; got {part.rows[e]}")
    for e in np.flatnonzero(owners[pairs[:, 0]] != owners[pairs[:, 1]]):
        raise part.source.error(part.lines[e], f"the edge {part.rows[e]} joins two graphs")
    forward, backward = np.sort(pairs @ [len(table), 1]), np.sort(pairs @ [1, len(table)])
    table.directions.add(not np.array_equal(forward, backward))
    table.parents, table.children = rows[pairs].T.tolist()


def _check_both_ways(table: Table) -> None:
    pairs = np.column_stack([table.parents, table.children]).astype(np.int64)
    for name, values in list(table.edge_attributes.items()) if table.directions == {False} else ():
        if len(surplus(pairs, as_edge_columns(list(map(str, values.values())), len(pairs)))):
            del table.edge_attributes[name]
            table.broken["edges"][name] = InputError(f"{table.source}: the {name} differ between an edge's directions")


def _read(source: Source, convert: Callable[[str], Any], width: int | None = None) -> _Part:
    part = _Part(source, [], [])
    for line, text in source.lines():
        if not text.strip():
            continue
        cells = text.split(",") if "," in text else text.split()
        width = width or len(cells)
        try:
            if len(cells) != width:
                raise ValueError(f"expected {width} value(s) with commas between them, found {len(cells)}")
            part.rows.append([convert(cell.strip()) for cell in cells])
        except ValueError as error:
            raise source.error(line, str(error)) from None
        part.lines.append(line)
    return part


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
