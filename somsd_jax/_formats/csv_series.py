"""A table of one or several series: a row for each step, whose child is the step before it."""

import csv
import io
import math
import warnings
from collections import Counter, defaultdict
from datetime import UTC, datetime
from itertools import islice, pairwise

from .csv_cells import DELIMITERS, LOOKS_NUMERIC, MOST_TITLE_LINES, Header, Row, mark_numbers, named_rows, with_roles
from .source import Source
from .table import Edge, Table, Vertex
from .values import shown, to_number

_ROLES = {
    "series": ("series", "series_id", "sequence", "sequence_id", "graph", "graph_id", "unique_id"),
    "time": ("time", "t", "timestamp", "datetime", "date", "ds", "step", "year"),
}


def parse(source: Source) -> Table:
    header = _find_header(source)
    names = [name for name in header.names if name and name not in _ROLES]
    if not set(names) - {"class"}:
        raise source.error(header.line, "the table has no column of values, beside those of the series and the time")
    table = Table(str(source.path), candidates=tuple(names))
    table.attributes.update({name: {} for name in names})
    series: defaultdict[str | None, list[Row]] = defaultdict(list)
    for row in named_rows(source, header, _ROLES):
        series[row.cells.get("series")].append(row)
    times = _times(source, [row for rows in series.values() for row in rows])
    for name, rows in series.items():
        ids = {row.line: row.cells.get("time", step) for step, row in enumerate(rows)}
        vertices = (Vertex(line, ids[line], {name: cells[name] or None for name in names}) for line, cells in rows)
        in_order = pairwise(sorted(ids, key=times.__getitem__))
        table.open_graph(name)
        table.fill_graph(rows[0].line, vertices, (Edge(now, ids[now], ids[before]) for before, now in in_order), True)
    mark_numbers(table.attributes, header.delimiter)
    return table


def _find_header(source: Source) -> Header:
    """The first row as full as most are. What is above it is a title. With no delimiter, there is one column."""
    lines = list(islice(io.StringIO(source.text[: 2**16]), 2 * MOST_TITLE_LINES))
    for delimiter in [*sorted(DELIMITERS, key=",".__eq__), "\x1f"]:  # Among other delimiters, a comma is decimal.
        rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines]
        sizes = [max((k for k, cell in enumerate(row, 1) if cell.strip()), default=0) for row in rows]
        width = max(Counter(filter(None, sizes)).items(), key=lambda pair: pair[::-1], default=(0,))[0]
        is_used = width > 1 or delimiter == "\x1f" or all(len(row) > 1 for row in rows if any(row))
        if not (width and is_used):
            continue
        first = next(line for line, size in enumerate(sizes) if size >= width)
        if not any(LOOKS_NUMERIC.fullmatch(cell.strip()) for cell in rows[first]):
            return Header(first + 1, delimiter, with_roles(rows[first], _ROLES))
        if delimiter != "," or not any(sizes[:first]):
            raise source.error(first + 1, "no header names the columns in words, as in 'series,time,value'")
    raise source.error(None, "the file holds no series; it is empty or truncated")


def _times(source: Source, rows: list[Row]) -> dict[int, float]:
    """By line, what orders the rows: numbers or ISO dates in the column of the time, and otherwise the lines."""
    times: dict[int, float] = {}
    for line, cells in rows if rows and "time" in rows[0].cells else ():
        try:
            is_date = math.isnan(number := to_number(cells["time"].replace(",", ".")))
            times[line] = _seconds(datetime.fromisoformat(cells["time"])) if is_date else number
        except ValueError:
            cause = f"the time {shown(cells['time'])} is no number and no ISO date, so the rows keep the file's order"
            warnings.warn(str(source.error(line, cause)), stacklevel=1)
            return {row.line: row.line for row in rows}
    return times or {row.line: row.line for row in rows}


def _seconds(moment: datetime) -> float:
    """A time without a zone must not depend on this machine's."""
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
