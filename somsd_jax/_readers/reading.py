"""A file or a folder as `Graphs`."""

import os
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .._base.conversion import as_objects
from .._base.errors import InputError, check_choice, check_type
from .._base.files import PathLike
from .._base.team import ALONE, Team
from .._data.checks import error_in
from .._data.graphs import Graphs
from .._data.joining import concatenate
from .._labels.building import Choices, Names, builder, finished, rebuilt
from .._labels.table import Table
from .._model.model import Model, spec_of
from . import csv_edges, somsd_data, xml_trees
from .detection import READERS, detect
from .folders import list_folder
from .source import Source

_SHOWN_FILES = 20


def read(
    path: PathLike,
    *,
    like: Model | None = None,
    format: str | None = None,
    label: Names | None = None,
    edge_label: Names | None = None,
    categorical: Names = (),
    class_: str | None = None,
    target: str | None = None,
    names: Mapping[str, Mapping[Any, str] | Sequence[str]] | None = None,
    reverse: bool | None = None,
    undirected: bool | None = None,
    ordered: bool | None = None,
    vertex_table: PathLike | None = None,
    skip_broken: bool = False,
    encoding: str | None = None,
    shard: bool = False,
) -> Graphs:
    """Read graphs from a file, which may be gzipped, or from all the files of a folder. See docs/reading.md.

    Args:
        like: a model, whose training data gives the defaults of the labels, `categorical`, `names` and `reverse`.
        format: somsd, brackets, inex, conllu, newick, xml, graphml, gml, gexf, json, tu, csv, series, smiles or sdf.
            By default the name or the content tells, but never for series.
        label, edge_label: the attribute or attributes that are the label of the vertices, and of the edges, in
            place of the format's own; () for none.
        categorical: attributes of those labels whose numbers are categories.
        class_: the attribute of the graphs or the vertices that is the class; "folder" for a file's subfolder.
        target: the attribute of the graphs or the vertices that is a number to predict.
        names: names for coded categories, as in `Graphs.with_names`.
        reverse: turn every edge around.
        undirected: read every edge as undirected. One that is listed both ways is one edge.
        ordered: whether the file's order of a vertex's children means something. By default it does in trees and
            tables of parents, and not in networks and lists of edges.
        vertex_table: for a CSV list of edges, a table of its vertices.
        skip_broken: warn of each file of a folder, and each molecule, that cannot be read, and read the others.
        encoding: of text that is not UTF-8. XML files declare their own.
        shard: with `jax.distributed`, return this process's share. Of a folder it reads only its own files.
    """
    check_type("the path", path, str | os.PathLike, "the name of a file or a folder")
    if format is not None:
        check_choice("the format", format, READERS)
    if encoding is not None:
        _check_encoding(encoding)
    choices = Choices.of(label, edge_label, categorical, class_, target, bool(reverse))
    choices = replace(choices, undirected=undirected, ordered=ordered)
    if like is not None:
        check_type("like", like, Model, "a Model")
        reverse = like.settings.get("reverse") if reverse is None else reverse
        choices = replace(choices, like=spec_of(like), reverse=bool(reverse))
    team, options = Team(shard), _Options(format, encoding, skip_broken)
    with team.together():
        if not os.path.isdir(path):  # noqa: PTH112, as Path("") would be the working folder
            graphs, is_share = _read_file(Source(path, encoding, vertex_table), choices, options), False
        elif vertex_table is None:
            graphs, is_share = _read_folder(Path(path), choices, options, team)
        else:
            raise InputError(f"{path}: in a folder, nodes.csv goes with edges.csv by itself; leave out --vertex-table")
        graphs = _named(finished(graphs, choices), names, like, class_)
        if not is_share and len(graphs) < team.size:
            raise error_in(graphs, f"{len(graphs)} graph(s) cannot be shared among {team.size} processes")
        return graphs if is_share or team.size == 1 else graphs[team.share(len(graphs))]


class _Options(NamedTuple):
    format: str | None
    encoding: str | None
    skip_broken: bool


def _read_file(source: Source, choices: Choices, options: _Options) -> Graphs:
    found = _parse(source, options.format or detect(Path(source.path), source.content, source.encoding), options)
    if source.vertex_table is not None and not (isinstance(found, Table) and found.has_listing):
        raise source.error(None, "--vertex-table is for a CSV list of edges, with the columns source and target")
    return _builder([found], choices, str(source.path))(found)


def _read_folder(folder: Path, choices: Choices, options: _Options, team: Team) -> tuple[Graphs, bool]:
    """The graphs, and whether they are only this process's share."""
    files, passed_over = list_folder(folder, options.format, options.encoding)
    if passed_over and not team.rank:
        names = [str(file.relative_to(folder)) for file in passed_over[:_SHOWN_FILES]]
        more = f" and {len(passed_over) - len(names)} more" if len(passed_over) > len(names) else ""
        warnings.warn(f"{folder}: not read as data: {', '.join(names)}{more}", stacklevel=3)
    if len(files) < team.size:
        return _read_files(folder, files, choices, options, ALONE), False
    return _read_files(folder, files[team.share(len(files))], choices, options, team), True


def _named(graphs: Graphs, names: Any, like: Model | None, class_: str | None) -> Graphs:
    if isinstance(names, Mapping):
        names = {"class" if column == class_ else column: own for column, own in names.items()}
    if names is None and like is not None:
        columns = *graphs.category_names, *graphs.edge_category_names, "class"
        names = {column: own for column, own in like.settings.get("names", {}).items() if column in columns}
    return graphs.with_names(names) if names else graphs


def _read_files(
    folder: Path, files: Sequence[tuple[Path, str]], choices: Choices, options: _Options, team: Team
) -> Graphs:
    """Any share of the files that `list_folder` gave, as one data set."""

    def parse(file: Path, format: str) -> Table | Graphs:
        return _parse(Source(file, options.encoding, csv_edges.vertices_beside(file)), format, options)

    attempt = partial(_attempt_each, folder, options.skip_broken)
    parsed = attempt(parse, files)
    by_folder = choices.class_ == "folder"
    if by_folder:
        choices = replace(choices, class_=None)
    build = _builder(list(parsed.values()), choices, str(folder))
    built = attempt(lambda _, found: build(found), parsed.items())
    graphs = replace(concatenate(built.values()), source=str(folder))
    places = [file.relative_to(folder) for file, part in built.items() for _ in range(len(part))]
    # Names that are not UTF-8 come from the system with surrogates, which no output could hold.
    names = [place.as_posix().encode(errors="backslashreplace").decode() for place in places]
    subfolders = [name.partition("/")[0] if "/" in name else None for name in names]
    if by_folder and not team.most(any(subfolders)):
        raise InputError(f"{folder}: the class is to be the subfolder, but no data lies in one")
    is_lone_set = files[0][1] == "tu" and len(files) == team.size == 1
    has_classes = team.most(set(graphs.vertex_classes) != {None})
    if by_folder or (choices.class_ is None and not is_lone_set and not has_classes):
        graphs = graphs.with_classes(subfolders)
    return _with_unique_ids(graphs, names, [len(part) for part in built.values() for _ in range(len(part))], team)


def _parse(source: Source, format: str | None, options: _Options) -> Table | Graphs:
    if format is None:
        return _parse_unknown(source)
    found = READERS[format](source)
    if isinstance(found, Table):
        if format == "xml" and options.format is None:
            xml_trees.check_no_dialect(found)
        _report_refusals(found.refusals, options.skip_broken)
    if not len(found):
        raise source.error(None, "the file holds no graphs; it is empty or truncated")
    return found


def _report_refusals(refusals: list[InputError], skip_broken: bool) -> None:
    if refusals and not skip_broken:
        more = f", and {len(refusals) - 1} more" * (len(refusals) > 1)
        raise InputError(f"{refusals[0]}{more} (--skip-broken reads the other molecules)")
    for refusal in refusals:
        warnings.warn(f"skipped {refusal}", stacklevel=1)


def _parse_unknown(source: Source) -> Graphs:
    """The authors' format needs no header, so it is what a file has when nothing shows another."""
    is_blank = not source.text.strip()
    try:
        return somsd_data.parse(source)
    except InputError as error:
        hint = "" if is_blank else "; neither the name nor the content shows the format, so give it with --format"
        raise InputError(f"{error}{hint}") from None


def _builder(found: Sequence[Table | Graphs], choices: Choices, place: str) -> Callable[[Any], Graphs]:
    """The authors' format has no attributes to choose from, so its reader gives finished graphs."""
    if tables := [item for item in found if isinstance(item, Table)]:
        return builder(tables, choices, place)
    if choices.label is not None or choices.edge_label or choices.categorical or choices.class_ not in (None, "class"):
        raise InputError(f"{place}: the authors' format has one label and one class, and no attributes to choose")
    return partial(rebuilt, choices=choices)


def _attempt_each(
    folder: Path, skip_broken: bool, step: Callable[[Path, Any], Any], items: Collection[tuple[Path, Any]]
) -> dict[Path, Any]:
    results = {}
    for file, item in items:
        try:
            results[file] = step(file, item)
        except InputError as error:
            if not skip_broken:
                would_help = len(items) > 1 and "--skip-broken" not in str(error)
                raise InputError(f"{error}" + " (--skip-broken reads the other files)" * would_help) from None
            warnings.warn(f"skipped {error}", stacklevel=1)
    if not results:
        raise InputError(f"{folder}: none of the files can be read")
    return results


def _with_unique_ids(graphs: Graphs, files: list[str], counts: list[int], team: Team) -> Graphs:
    """Unless the files' own names for their graphs tell all apart, put each graph's file before its id."""
    ids = graphs.graph_ids.tolist()
    named = [name for part in team.gather([name if isinstance(name, str) else None for name in ids]) for name in part]
    if None not in named and len(set(named)) == len(named):
        return graphs
    ids = [file if (n, name) == (1, 0) else f"{file}:{name}" for file, n, name in zip(files, counts, ids, strict=True)]
    return replace(graphs, graph_ids=as_objects("graph_ids", ids, len(ids)))


def _check_encoding(encoding: str) -> None:
    try:
        b"text".decode(encoding, "replace")
    except (LookupError, TypeError, ValueError):
        raise InputError(f"the encoding must be a name such as utf-16 or cp1252; got {encoding!r}") from None
