"""A table of vertices, as spreadsheets save it."""

import csv
import io
import math
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from itertools import islice, product
from typing import NamedTuple

from .source import Source
from .table import Edge, Table, Vertex
from .values import Numeral, shown, to_number

_ROLES = {
    "graph": ("graph", "graph_id", "tree", "tree_id"),
    "id": ("id", "vertex_id", "node_id", "vertex", "node"),
    "parent": ("parent", "parent_id"),
}
_NO_PARENT = {"", "-", "-1", "0", "na", "n/a", "nan", "null", "none"}
_MOST_TITLE_LINES = 100
_LOOKS_NUMERIC = re.compile(r"[-+−(]?[$€£]? ?[-−]?[.,]?[0-9][0-9.,'’\s]*+(?:[eE][-+]?[0-9]++)? ?[%$€£)]?")
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    """In lower case, with the roles under their first names."""


def find_header(text: str) -> Header | None:
    """The first line with the columns id and parent. What is above it is a title."""
    lines = enumerate(islice(io.StringIO(text[: 2**16], newline=None), _MOST_TITLE_LINES), 1)
    for (number, line), delimiter in product(lines, ",;\t|"):
        names = [cell.strip().lower() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
        spelled = [re.sub("[ _-]?id$", "_id", name).removeprefix("_") for name in names]
        for role, aliases in _ROLES.items():
            for alias in [alias for alias in aliases if alias in spelled][:1]:
                names[spelled.index(alias)] = role
        if {"id", "parent"} <= set(names):
            return Header(number, delimiter, names)
    return None


def parse(source: Source) -> Table:
    header = find_header(source.text)
    if header is None:
        raise source.error(1, "no header names the columns id and parent, as in 'graph,id,parent,label,class'")
    for name, count in Counter(filter(None, header.names)).most_common(1):
        if count > 1:
            raise source.error(header.line, f"{count} columns are named {shown(name)}")
    rows = list(_rows(source, header))
    if any(cell for _, cells in rows for name, cell in zip(header.names, cells, strict=True) if not name):
        warnings.warn(f"{source.path}, line {header.line}: columns without a name are left out", stacklevel=1)
    names = [name for name in header.names if name and name not in _ROLES]
    table = Table(str(source.path), label=("label",), candidates=tuple(names))
    table.attributes.update({name: {} for name in names})
    graphs: defaultdict[str | None, list[tuple[int, dict[str, str]]]] = defaultdict(list)
    for line, cells in rows:
        row = dict(zip(header.names, cells, strict=True))
        for role in ("graph", "id"):
            if row.get(role) == "":
                raise source.error(line, f"the cell for {role} is empty")
        graphs[row.get("graph")].append((line, row))
    for graph, members in graphs.items():
        ids = {row["id"] for _, row in members}
        vertices = (Vertex(line, row["id"], {name: row[name] or None for name in names}) for line, row in members)
        edges = (Edge(line, parent, row["id"]) for line, row in members if (parent := _parent(row["parent"], ids)))
        table.open_graph(graph)
        table.fill_graph(members[0][0], vertices, edges, directed=True)
    _mark_numbers(table, header.delimiter)
    return table


def _rows(source: Source, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header with their lines, without blank rows and repeats of the header."""
    lines = islice(io.StringIO(source.text), header.line - 1, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    width, needed = len(header.names), max(i for i, name in enumerate(header.names, 1) if name)
    line, first = header.line, None
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            first = first or cells
            if any(cells) and cells != first:
                if len(cells) < needed or any(cells[width:]):
                    hint = "; quote a cell that holds the delimiter" if len(cells) > width else ""
                    raise source.error(line, f"expected {needed} cells like the header, found {len(cells)}{hint}")
                yield line, (cells + [""] * width)[:width]
            line = header.line + reader.line_num
    except csv.Error as error:
        raise source.error(line, f"a quote is out of place or never closed ({error})") from None


def _parent(cell: str, ids: Container[str]) -> str | None:
    # pandas writes whole numbers as 1.0 in a column that has gaps.
    name = cell if cell in ids else re.sub(r"(?<=[0-9])[.,]0$", "", cell)
    return name if name in ids else None if name.lower() in _NO_PARENT else cell


def _mark_numbers(table: Table, delimiter: str) -> None:
    """Cells that look like numbers become numerals. The file has one decimal mark, and no thousands separators."""
    cells = {cell for column in table.attributes.values() for cell in column.values() if _LOOKS_NUMERIC.fullmatch(cell)}
    clear = (cell for cell in cells if not _MAY_BE_THOUSANDS.fullmatch(cell))
    marks = Counter(mark for cell in clear for mark in ".," if mark in cell and not math.isnan(_value(cell, mark)))
    uses_comma = marks[","] > marks["."] if marks else delimiter == ";" and any("," in cell for cell in cells)
    numerals = {cell: Numeral(cell, _value(cell, "," if uses_comma else ".")) for cell in cells}
    for column in table.attributes.values():
        column.update({row: numerals[cell] for row, cell in column.items() if cell in numerals})


def _value(cell: str, mark: str) -> float:
    if mark == "," and "." in cell:
        return math.nan
    return to_number(cell.replace(mark, ".").replace("−", "-"))
