"""A table of one or several series: a row for each step, whose child is the step before it."""

import csv
import io
from collections import Counter, defaultdict
from itertools import islice, pairwise

from .._labels.table import Edge, Table, Vertex
from .csv_cells import (
    DELIMITERS,
    LOOKS_NUMERIC,
    MOST_TITLE_LINES,
    Header,
    Row,
    mark_numbers,
    named_rows,
    respell_ids,
    with_roles,
    with_unnamed,
)
from .source import Source
from .times import is_date, is_time_of_day, times_of

_ROLES = {
    "series": ("series", "series_id", "sequence", "sequence_id", "graph", "graph_id", "unique_id"),
    "time": ("time", "t", "timestamp", "datetime", "date", "ds", "step", "year"),
}


def parse(source: Source) -> Table:
    header = _find_header(source)
    rows = named_rows(source, header, _ROLES)
    respell_ids(rows, ["series"])
    header = _with_time(header, rows)
    names = [name for name in header.names if name and name not in _ROLES]
    if not set(names) - {"class"}:
        raise source.error(header.line, "the table has no column of values, beside those of the series and the time")
    table = Table(str(source.path), candidates=tuple(names), is_series=True)
    table.attributes.update({name: {} for name in names})
    series: defaultdict[str | None, list[Row]] = defaultdict(list)
    for row in rows:
        series[row.cells.get("series")].append(row)
    if rows and "time" in rows[0].cells:
        respell_ids(rows, ["time"])
        cells = [{row.line: row.cells["time"] for row in own} for own in series.values()]
        times = times_of(source, cells, header.delimiter)
    else:
        times = {row.line: row.line for row in rows}
    for name, rows in series.items():
        ids = {row.line: row.cells.get("time", step) for step, row in enumerate(rows)}
        vertices = (Vertex(line, ids[line], {name: own[name] or None for name in names}) for line, own in rows)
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
            return Header(first + 1, delimiter, with_unnamed(with_roles(rows[first], _ROLES)))
        if delimiter != "," or not any(sizes[:first]):
            raise source.error(first + 1, "no header names the columns in words, as in 'series,time,value'")
    raise source.error(None, "the file holds no series; it is empty or truncated")


def _with_time(header: Header, rows: list[Row]) -> Header:
    """Make the rows' cell `time` their whole time, also where the date stands apart or has a name of its own."""
    has_time = "time" in header.names
    if has_time and not all(is_time_of_day(row.cells["time"]) for row in rows):
        return header

    def dates_rows(name: str) -> bool:
        """A date that rows of a series share, such as that of a birth, needs the time of day beside it."""
        tells_apart = len({(row.cells.get("series"), row.cells[name]) for row in rows}) == len(rows)
        return (has_time or tells_apart) and any(is_date(row.cells[name]) for row in rows[:1] + rows[-1:])

    values = (name for name in header.names if name and name not in (*_ROLES, "class"))
    if (date := next(filter(dates_rows, values), None)) is None:
        return header
    for _, cells in rows:
        cells["time"] = f"{cells.pop(date)} {cells.get('time', '')}".strip()
    return header._replace(names=[name for name in header.names if name != date])
