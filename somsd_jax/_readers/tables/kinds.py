"""What a table's rows are: molecules, vertices with their parents, edges, steps in time, or plain vectors."""

import re
import warnings

from ..._labels.table import Table
from ..source import Source
from . import delimited, edges, networkx_lines, parents, series, smiles, vectors, workbooks
from .headers import is_numeric
from .roles import OF_EDGES, OF_PARENTS, find_roles, names_edges, names_parents
from .sheet import Sheet

FORMATS = "csv", "xlsx", "parents", "edges", "series", "vectors", "smiles"
"""With the first two, the table itself tells."""
_FRACTION = re.compile(r"-?[0-9]*[.,][0-9]*[1-9][0-9]*(?:[eE]\+00|[eE]-[0-9]+)?")
_MOST_EDGE_COLUMNS = 4


def parse(source: Source, format: str) -> Table:
    if not workbooks.is_workbook(source):
        if format == "smiles":
            return build(smiles.load_lines(source), format)
        if format in ("edges", "csv") and networkx_lines.has_dictionaries(source.text):
            return build(networkx_lines.load(source), "edges")
    return build(load(source, expects_none=format == "edges"), format)


def load(source: Source, *, expects_none: bool = False) -> Sheet:
    if workbooks.is_workbook(source):
        return workbooks.load(source)
    return delimited.load(source, expects_none=expects_none)


def build(sheet: Sheet, format: str) -> Table:
    if not len(sheet):
        raise sheet.header_error("the file holds no graphs; it has a header and no rows")
    if format in ("csv", "xlsx", "smiles"):
        if (found := smiles.with_column(sheet, is_needed=format == "smiles")) is not None:
            return smiles.build(*found)
        format = _kind_of(sheet)
    if format == "edges":
        source = sheet.source
        listing = None if source.vertex_table is None else source.beside(source.vertex_table)
        return edges.build(sheet, None if listing is None else load(listing))
    return {"parents": parents.build, "series": series.build, "vectors": vectors.build}[format](sheet)


def is_bare_table(source: Source) -> bool:
    """Whether a file that nothing else explains has rows of one length, with numbers or recurring names in them."""
    if workbooks.is_workbook(source) or networkx_lines.has_dictionaries(source.text):
        return True
    text = source.text
    header = delimited.header_of(text)
    if header is None or re.search(r"^\s*graph\s*(:|$)", text, re.MULTILINE | re.IGNORECASE):
        return False
    below = text.split("\n", header.line + 2)[header.line : header.line + 2]
    rows = [row.cells for row in delimited.lenient_records(below, header.delimiter) if row.size]
    is_even = bool(rows) and all(header.width in (len(row), len(row) - 1, sum(map(bool, row))) for row in rows)
    return is_even and (header.names is None or any(is_numeric(cell) for row in rows for cell in row))


def _kind_of(sheet: Sheet) -> str:
    if names_parents(sheet.names):
        return "parents"
    if names_edges(sheet.names):
        ends = find_roles(sheet.names, OF_EDGES)
        are_components = sheet.names[ends["source"]].lower() == "u" and _has_fractions(sheet, ends["source"])
        if not are_components and _may_be_features(sheet, ends["source"], ends["target"]):
            cause = "each row is read as an edge; give --format vectors to read it by itself, or else --format edges"
            warnings.warn(str(sheet.header_error(cause)), stacklevel=1)
        return "vectors" if are_components else "edges"
    if "parent" in find_roles(sheet.names, OF_PARENTS):
        cause = "the header names a parent, and no column id; add that, or give --format vectors to read plain rows"
        raise sheet.header_error(cause)
    if sheet.source.vertex_table is not None:
        return "edges"
    if not 2 <= len(sheet.names) <= _MOST_EDGE_COLUMNS or _has_fractions(sheet, 0) or _has_fractions(sheet, 1):
        return "vectors"
    tails, heads = (set(sheet.texts(column)) - {""} for column in (0, 1))
    shared = len(tails & heads) / max(min(len(tails), len(heads)), 1)
    are_words, are_numbers = not any(map(is_numeric, tails | heads)), all(map(is_numeric, tails | heads))
    if sheet.is_bare and sheet.delimiter in (" ", "\t") and shared >= 0.1:
        return "edges"
    # Few distinct words, such as yes and no, are answers.
    are_names = are_words and shared >= 0.5 and len(tails | heads) > max(3, len(sheet) ** 0.5) and not sheet.is_typed
    if are_names or (sheet.is_bare and sheet.header_line is None and (shared or are_numbers)):
        raise sheet.header_error(
            "its first two columns may be the ends of edges, and no header says source and target; "
            "give --format edges, or --format vectors to read each row by itself"
        )
    return "vectors"


def _may_be_features(sheet: Sheet, source: int, target: int) -> bool:
    """A table for learning may have a `source`, such as web or shop, beside its `target`."""
    tails, heads = sheet.texts(source), sheet.texts(target)
    if len(sheet.names) < 3 or "graph" in find_roles(sheet.names, OF_EDGES) or not set(tails).isdisjoint(heads):
        return False
    return _has_fractions(sheet, target) or 4 * len(set(zip(tails, heads, strict=True))) < len(sheet)


def _has_fractions(sheet: Sheet, column: int) -> bool:
    return any(map(_FRACTION.fullmatch, sheet.texts(column)))
