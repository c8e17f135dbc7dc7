"""One file, in the format that it was found to have."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .._base.errors import InputError
from .._data.graphs import Graphs
from .._labels.building import Choices, builder, rebuilt
from .._labels.table import Table
from . import somsd_data, xml_trees
from .detection import READERS, detect
from .source import Hints, Source
from .tables import kinds, workbooks
from .tables import smiles as smiles_files


class Options(NamedTuple):
    format: str | None
    encoding: str | None
    skip_broken: bool
    hints: Hints


def read_file(source: Source, choices: Choices, options: Options) -> Graphs:
    found = parse_file(source, options.format or detect(Path(source.path), source.content, source.encoding), options)
    if not len(found):
        raise source.error(None, "the file holds no graphs; it has no functions")
    if source.vertex_table is not None and not (isinstance(found, Table) and found.vertex_source):
        raise source.error(None, "--vertex-table is for a list of edges, with the columns source and target")
    return builder_of([found], choices, str(source.path))(found)


def parse_file(source: Source, format: str | None, options: Options) -> Table | Graphs:
    """Only Python source may hold no graphs, as many files of a package do."""
    if format not in ("tu", "python") and not source.content.strip(b" \t\r\n\0\xef\xbb\xbf\xfe\xff"):
        raise source.error(None, "the file holds no graphs; it is empty")
    found = _parse_unknown(source) if format is None else READERS[format](source)
    if isinstance(found, Table):
        if format == "xml" and options.format is None:
            xml_trees.check_no_dialect(found)
        check_table(found, source, options)
    return found


def check_table(table: Table, source: Source, options: Options) -> None:
    if table.refusals and not options.skip_broken:
        more = f", and {len(table.refusals) - 1} more" if len(table.refusals) > 1 else ""
        raise InputError(f"{table.refusals[0]}{more} (--skip-broken reads the other molecules)")
    for refusal in table.refusals:
        warnings.warn(f"skipped {refusal}", stacklevel=1)
    if not len(table) and table.rows != "functions":
        raise source.error(None, "the file holds no graphs; it is empty or truncated")


def _parse_unknown(source: Source) -> Table | Graphs:
    """Neither a table nor the authors' format needs a header, so a file has one of them when nothing shows another."""
    if not workbooks.is_workbook(source) and smiles_files.starts_with_smiles(source.text):
        return kinds.parse(source, "smiles")
    if source.hints.smiles or kinds.is_bare_table(source):
        return kinds.parse(source, "csv")
    try:
        return somsd_data.parse(source)
    except InputError as error:
        hint = "neither the name nor the content shows the format, so give it with --format"
        raise InputError(f"{error}; {hint}") from None


def builder_of(found: Sequence[Table | Graphs], choices: Choices, place: str) -> Callable[[Any], Graphs]:
    """The authors' format has no attributes to choose from, so its reader gives finished graphs."""
    if tables := [item for item in found if isinstance(item, Table)]:
        return builder(tables, choices, place)
    if choices.label is not None or choices.edge_label or choices.categorical or choices.class_ not in (None, "class"):
        raise InputError(f"{place}: the authors' format has one label and one class, and no attributes to choose")
    return partial(rebuilt, choices=choices)
