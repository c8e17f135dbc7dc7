"""JSON records, as APIs and logs give them: every object, list and value is a vertex."""

import re
from collections.abc import Iterable
from typing import Any

from .._base.conversion import as_text
from .._data.columns import KEY, KEYS
from .._labels.table import Table
from .._labels.values import in_one_form, is_scalar
from .source import Source

_KINDS = {dict: "object", list: "list", str: "text", int: "number", float: "number", bool: "boolean"}
_OWN = KEY, "#type", KEYS
_MOST_KEYS = 30
"""An object with more is a look-up table, whose keys are data."""
_ENVELOPES = "data", "results", "records", "rows", "entries", "features", "value", "hits"
_PAGING = re.compile(
    r"total_?(count|results|pages)|has_?more|per_?page|next_?page.*|page_?(size|info)|pagination|skip", re.I
)
_IDS = "id", "_id", "uuid", "guid"


def build(source: Source, documents: Iterable[tuple[int | None, Any]]) -> Table:
    """From a file's top-level values, with their lines."""
    table = Table(str(source.path), label=_OWN, candidates=None, is_ordered=False, rows="records")
    records = _records(list(documents))
    ids = _ids([record for _, record, _ in records])
    for (line, record, envelope), name in zip(records, ids, strict=True):
        fields = record if isinstance(record, dict) else {}
        table.open_graph(name, envelope | {key: value for key, value in fields.items() if is_scalar(value)})
        if is_scalar(fields.get("class")):
            del fields["class"]
        _add_tree(table, source, line, record)
    return table


def _records(documents: list[tuple[int | None, Any]]) -> list[tuple[int | None, Any, dict[str, Any]]]:
    """Each with its line, and with the other fields of an answer such as {"page": 1, "results": […]}."""
    if len(documents) > 1:
        return [(line, document, {}) for line, document in documents]
    ((line, document),) = documents
    if isinstance(document, list):
        return [(line, record, {}) for record in document]
    if not isinstance(document, dict):
        return [(line, document, {})]
    records, envelope = _unwrapped(document) or ([document], {})
    return [(line, record, envelope) for record in records]


def _unwrapped(answer: dict[str, Any], depth: int = 2) -> tuple[list[Any], dict[str, Any]] | None:
    """The records in an API's answer, and its other fields. One order has `items` too, but says nothing of pages."""
    lists = [key for key, value in answer.items() if isinstance(value, list) and set(map(type, value)) == {dict}]
    is_page = len(answer) == 1 or (len(lists) == 1 and "id" not in answer and any(map(_PAGING.fullmatch, answer)))
    for key, value in sorted(answer.items()):
        found, is_named = None, key.lower() in _ENVELOPES
        if key in lists and (is_named or is_page):
            found = value, dict[str, Any]()
        elif is_named and isinstance(value, dict) and depth > 1 and "id" not in answer:
            found = _unwrapped(value, depth - 1)
        if found:
            return found[0], found[1] | {f"../{name}": other for name, other in answer.items() if name != key}
    return None


def _ids(records: list[Any]) -> list[str | None]:
    """From the first field, such as `id` or `order_id`, that tells all the records apart."""
    if not all(isinstance(record, dict) for record in records):
        return [None] * len(records)
    keys = sorted(records[0]) if records else []
    named = [key for key in keys if key.lower() in _IDS]
    named += [key for key in keys if key.lower().endswith(("_id", "-id")) or key.endswith("Id")]
    for key in named:
        ids = [as_text(record[key]) if is_scalar(record.get(key)) else "" for record in records]
        if all(ids) and len(set(ids)) == len(ids):
            return list(ids)
    return [None] * len(records)


def _add_tree(table: Table, source: Source, line: int | None, record: Any) -> None:
    """A field is named by its key and the one above, as `items[].price` is, so that deep records share names."""
    pending: list[tuple[Any, int | None, int, str, str]] = [(record, None, 1, "", "")]
    while pending:
        value, parent, depth, above, key = pending.pop()
        source.check_depth(depth, line)
        row, field = table.add_vertex(line, parent), f"{above}.{key}" if above else key
        table.describe(row, dict(zip(_OWN, (field, _KINDS.get(type(value), "null"), _keys(value)), strict=True)))
        if isinstance(value, dict):
            names = sorted(value, key=in_one_form, reverse=True)
            pending.extend((value[name], row, depth + 1, key, in_one_form(name)) for name in names)
        elif isinstance(value, list):
            item = key if key.endswith("[][]") else f"{key}[]"
            pending.extend((own, row, depth + 1, above, item) for own in reversed(value))
        else:
            table.describe(row, {f"'{field}'" if field in ("", *_OWN) else field: value})


def _keys(value: Any) -> str:
    """What is missing has no vertex, so it shows here: a record without its usual key, or an empty list."""
    if isinstance(value, dict) and len(value) <= _MOST_KEYS:
        return "{" + ", ".join(sorted(map(in_one_form, value))) + "}"
    return "[]" if value == [] else ""
