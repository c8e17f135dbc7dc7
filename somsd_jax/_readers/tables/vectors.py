"""A plain table, in which each row is a graph of one vertex."""

from ..._labels.label_columns import kinds_of
from ..._labels.table import Table
from .sheet import Sheet


def build(sheet: Sheet) -> Table:
    columns, id_column = sheet.others(keep_case=True), sheet.id_column()
    if len(columns) == 1:
        id_column = None
    table = Table(sheet.file, candidates=tuple(columns), rows="vectors")
    table.set_columns(sheet.values(columns, as_arrays=True))
    table.starts, table.lines, table.vertex_ids = list(range(len(sheet))), list(sheet.lines), [0] * len(sheet)
    table.graph_ids = sheet.row_ids(id_column)
    if id_column is not None:
        table.shared_by_vertices = (list(columns)[id_column],)
    if len(columns) - len(table.shared_by_vertices) > 1:
        _find_answers(table, {name.lower(): name for name in columns})
    return table


def _find_answers(table: Table, spellings: dict[str, str]) -> None:
    """Tables for learning call their answer `class`, `label` or `target`, which a map must not read."""
    target = spellings.get("target")
    if target and kinds_of(list(table.attributes[target].values()), categorical=False) == (True,):
        table.default_target = spellings.pop("target")
    table.default_class = next((spellings[name] for name in ("class", "label", "target") if name in spellings), "class")
