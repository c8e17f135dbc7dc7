"""A table of one or several series: a row for each step, whose child is the step before it."""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..._labels.table import Edge, Table, Vertex
from ..._labels.values import shown
from .ids import respelled
from .roles import OF_SERIES, find_roles
from .sheet import Sheet, rows_by_group
from .times import is_date, is_time_of_day, number_of_part, ranks_in_time

_PARTS = {
    "year": ("year", "yr"),
    "quarter": ("quarter", "qtr"),
    "month": ("month", "mon", "mo"),
    "week": ("week", "wk"),
    "day": ("day", "dy", "doy", "dayofyear", "day_of_year"),
    "hour": ("hour", "hr"),
    "minute": ("minute", "min"),
    "second": ("second", "sec"),
}
"""Of a time that stands in several columns, the coarsest first."""


class _Times(NamedTuple):
    """For each row its id, and what orders it within its series; and the columns that these came from."""

    ids: Sequence[Hashable]
    keys: Sequence[tuple[float, ...]]
    columns: list[int]


def build(sheet: Sheet) -> Table:
    if sheet.header_line is None and not sheet.is_typed:
        raise sheet.error(0, "no header names the columns in words, as in 'series,time,value'")
    roles = find_roles(sheet.names, OF_SERIES)
    groups = (
        respelled(sheet.source.path, [sheet.filled(roles, "series")])[0] if "series" in roles else [""] * len(sheet)
    )
    series, times = rows_by_group(groups), _times(sheet, roles, groups)
    columns = sheet.others([*roles.values(), *(times.columns if times else [])])
    if not set(columns) - {"class"}:
        raise sheet.header_error("the table has no column of values, beside those of the series and the time")

    table = Table(sheet.file, candidates=tuple(columns), is_series=True)
    for name, rows in series.items():
        ids = {row: times.ids[row] if times else step for step, row in enumerate(rows)}
        in_order = sorted(rows, key=times.keys.__getitem__) if times else rows
        vertices = (Vertex(sheet.lines[row], ids[row], {}) for row in rows)
        edges = (Edge(sheet.lines[now], ids[now], ids[before]) for before, now in pairwise(in_order))
        table.open_graph(name or None)
        table.fill_graph(sheet.lines[rows[0]], vertices, edges, directed=True)
    table.set_columns(sheet.take([row for rows in series.values() for row in rows]).values(columns))
    return table


def _times(sheet: Sheet, roles: dict[str, int], groups: list[str]) -> _Times | None:
    """From the column of times, any date that stands apart from it, and as many parts as tell the rows apart."""

    def tells_apart(cells: Sequence[Hashable]) -> bool:
        return len(set(zip(groups, cells, strict=True))) == len(sheet)

    def holds_dates(column: int) -> bool:
        """A date that rows of a series share, such as that of a birth, needs the time of day beside it."""
        cells = sheet.texts(column)
        return (is_date(cells[0]) or is_date(cells[-1])) and (is_clock or tells_apart(cells))

    columns = [roles["time"]] if "time" in roles else []
    texts = sheet.filled(roles, "time") if columns else [""] * len(sheet)
    is_clock = all(map(is_time_of_day, texts))
    if is_clock or not columns:
        others = (k for k, name in enumerate(sheet.names) if k not in roles.values() and name.lower() != "class")
        if (date := next(filter(holds_dates, others), None)) is not None:
            columns, is_clock = [date, *columns], False
            texts = [f"{day} {time}".strip() for day, time in zip(sheet.texts(date), texts, strict=True)]
    if not columns:
        return None
    (texts,) = respelled(sheet.source.path, [texts])

    parts = {part: column for part, column in find_roles(sheet.names, _PARTS).items() if column not in columns}
    if is_clock and "year" in parts:
        dates = _joined(sheet, [parts[part] for part in ("year", "month", "day") if part in parts])
        ranks = ranks_in_time(sheet, texts, list(zip(groups, dates.ids, strict=True)))
        return _extended(dates, _Times(texts, [(rank,) for rank in ranks], columns), " ")
    times = _Times(texts, [(rank,) for rank in ranks_in_time(sheet, texts, groups)], columns)
    if sheet.names[columns[0]].lower() != "year":
        parts = {part: parts[part] for part in ("hour", "minute", "second") if part in parts}
    for column in parts.values():
        if not tells_apart(times.ids):
            times = _extended(times, _joined(sheet, [column]), "-")
    return times


def _joined(sheet: Sheet, columns: list[int]) -> _Times:
    """From columns that each hold one part of a time."""
    cells = list(zip(*map(sheet.texts, columns), strict=True))
    keys = [tuple(map(number_of_part, own)) for own in cells]
    for row, key in enumerate(keys):
        if any(number != number for number in key):
            names = ", ".join(sheet.names[column] for column in columns)
            raise sheet.error(
                row, f"the {names} must be a number or a month's name; got {shown(', '.join(cells[row]))}"
            )
    return _Times(["-".join(own) for own in cells], keys, columns)


def _extended(coarse: _Times, fine: _Times, between: str) -> _Times:
    ids = [f"{one}{between}{other}" for one, other in zip(coarse.ids, fine.ids, strict=True)]
    keys = [one + other for one, other in zip(coarse.keys, fine.keys, strict=True)]
    return _Times(ids, keys, coarse.columns + fine.columns)
