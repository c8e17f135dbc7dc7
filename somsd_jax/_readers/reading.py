"""A file or a folder as `Graphs`."""

import os
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import ArrayLike

from .._base.arrays import commonest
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
from . import somsd_data, xml_trees
from .detection import READERS, detect
from .folders import list_folder
from .source import Hints, Source
from .tables import edges, frames, kinds, workbooks
from .tables import smiles as smiles_files

if TYPE_CHECKING:
    import pandas

_SHOWN_FILES = 20


def read(
    path: "PathLike | ArrayLike | pandas.DataFrame",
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
    smiles: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    skip_broken: bool = False,
    encoding: str | None = None,
    shard: bool = False,
) -> Graphs:
    """Read graphs from a file, which may be gzipped, or from all the files of a folder. See docs/reading.md.

    Args:
        path: or a table in memory: a data frame, an array with a vector in each row, or a list of SMILES.
        like: a model, whose training data gives the defaults of the labels, `categorical`, `names` and `reverse`.
        format: somsd, brackets, inex, conllu, newick, xml, graphml, gml, gexf, json, records, python, tu or sdf; for a
            table parents, edges, series, vectors or smiles. By default the name or the content tells, but never for
            series.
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
        vertex_table: for a list of edges, a table of its vertices.
        smiles: the column of a table that holds the molecules. By default its name or its content tells.
        sheet: the name of the sheet to read in a workbook.
        decimal: "." or ",", for a table whose numbers do not show it. The other one then parts thousands.
        skip_broken: warn of each file of a folder, and each molecule, that cannot be read, and read the others.
        encoding: of text that is not UTF-8 and has no BOM. XML files declare their own.
        shard: with `jax.distributed`, return this process's share. Of a folder it reads only its own files.
    """
    is_in_memory = isinstance(path, list | tuple) or hasattr(path, "__array__") or hasattr(path, "toarray")
    if not is_in_memory:
        check_type("the path", path, str | os.PathLike, "the name of a file or a folder, or a table")
    check_type("smiles", smiles, str | None, "the name of a column")
    check_type("sheet", sheet, str | None, "the name of a sheet")
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be '.' or ','; got {decimal!r}")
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
    hints = Hints(smiles, sheet, decimal, is_for_model=like is not None)
    team, options = Team(shard), _Options(format, encoding, skip_broken, hints)
    with team.together():
        if not isinstance(path, str | os.PathLike):
            graphs, is_share = _read_in_memory(path, vertex_table, choices, options), False
        elif not os.path.isdir(path):  # noqa: PTH112, as Path("") would be the working folder
            graphs, is_share = _read_file(Source(path, encoding, vertex_table, hints), choices, options), False
        elif vertex_table is None:
            graphs, is_share = _read_folder(Path(path), choices, options, team)
        else:
            raise InputError(f"{path}: in a folder, nodes.csv goes with edges.csv by itself; leave out --vertex-table")
        graphs = _named(finished(graphs, choices), names, like, class_)
        if not is_share and len(graphs) < team.size:
            raise error_in(graphs, f"{len(graphs)} graph(s) cannot be shared among {team.size} processes")
        return graphs if is_share or team.size == 1 else graphs[team.share(len(graphs))]


def read_samples(frame: "pandas.DataFrame", label: Names | None = None, categorical: Names = ()) -> Graphs:
    """A graph for each row, whatever the columns are called: a molecule if one holds SMILES, and else a vector."""
    sheet = frames.load(frame, Hints(), None, with_index=False)
    has_molecules = label is None and smiles_files.with_column(sheet, is_needed=False) is not None
    table = kinds.build(sheet, "smiles" if has_molecules else "vectors")
    if table.refusals:
        raise table.refusals[0]
    table.graph_ids = list(range(len(sheet)))
    choices = Choices.of(label, None, categorical, None, None)
    graphs = builder([table], choices, str(sheet.source.path))(table)
    return finished(graphs, choices) if label is None else graphs  # A model warns of the gaps that are new to it.


class _Options(NamedTuple):
    format: str | None
    encoding: str | None
    skip_broken: bool
    hints: Hints


def _read_in_memory(data: Any, vertex_table: PathLike | None, choices: Choices, options: _Options) -> Graphs:
    check_choice("the format of a table", options.format or "csv", kinds.FORMATS)
    is_array = not (frames.is_frame(data) or frames.are_texts(data))
    if is_array and not (options.format or choices.label or choices.categorical or choices.class_ or choices.target):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*a number is missing")  # It is said once, of the finished graphs.
            return Graphs.from_arrays(data)
    sheet = frames.load(data, options.hints, vertex_table)
    table = kinds.build(sheet, options.format or ("vectors" if is_array else "csv"))
    _check_table(table, sheet.source, options)
    return builder([table], choices, str(sheet.source.path))(table)


def _read_file(source: Source, choices: Choices, options: _Options) -> Graphs:
    found = _parse(source, options.format or detect(Path(source.path), source.content, source.encoding), options)
    if not len(found):
        raise source.error(None, "the file holds no graphs; it has no functions")
    if source.vertex_table is not None and not (isinstance(found, Table) and found.vertex_source):
        raise source.error(None, "--vertex-table is for a list of edges, with the columns source and target")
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
        return _parse(Source(file, options.encoding, edges.vertices_beside(file), options.hints), format, options)

    attempt = partial(_attempt_each, folder, options.skip_broken)
    parsed = {file: found for file, found in attempt(parse, files).items() if len(found)}
    if not parsed:
        raise InputError(f"{folder}: the folder holds no graphs; its files have no functions")
    usual, _ = commonest(map(_rows_of, parsed.values()))
    parsed = attempt(lambda file, found: _of_kind(file, found, usual), parsed.items())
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
    if usual != "functions" and _have_own_names(graphs, team):
        return graphs
    return _with_files_in_ids(graphs, names, [len(part) for part in built.values() for _ in range(len(part))])


def _rows_of(found: Table | Graphs) -> str:
    return found.rows if isinstance(found, Table) else "graphs"


def _of_kind(file: Path, found: Table | Graphs, usual: object) -> Table | Graphs:
    """Any table can be read as vectors and any JSON as records, but among other data it is a stray."""
    if _rows_of(found) != usual:
        raise InputError(f"{file}: it holds {_rows_of(found)}, and most files of the folder hold {usual}")
    return found


def _parse(source: Source, format: str | None, options: _Options) -> Table | Graphs:
    """Only Python source may hold no graphs, as many files of a package do."""
    if format not in ("tu", "python") and not source.content.strip(b" \t\r\n\0\xef\xbb\xbf\xfe\xff"):
        raise source.error(None, "the file holds no graphs; it is empty")
    found = _parse_unknown(source) if format is None else READERS[format](source)
    if isinstance(found, Table):
        if format == "xml" and options.format is None:
            xml_trees.check_no_dialect(found)
        _check_table(found, source, options)
    return found


def _check_table(table: Table, source: Source, options: _Options) -> None:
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
                raise InputError(
                    f"{error} (--skip-broken reads the other files)" if would_help else str(error)
                ) from None
            warnings.warn(f"skipped {error}", stacklevel=1)
    if not results:
        raise InputError(f"{folder}: none of the files can be read")
    return results


def _have_own_names(graphs: Graphs, team: Team) -> bool:
    """Whether the files' own names for their graphs tell all apart."""
    own = [name if isinstance(name, str) else None for name in graphs.graph_ids.tolist()]
    names = [name for part in team.gather(own) for name in part]
    return None not in names and len(set(names)) == len(names)


def _with_files_in_ids(graphs: Graphs, files: list[str], counts: list[int]) -> Graphs:
    """For each graph, `files` has its file, and `counts` how many graphs that holds."""
    ids = graphs.graph_ids.tolist()
    ids = [file if (n, name) == (1, 0) else f"{file}:{name}" for file, n, name in zip(files, counts, ids, strict=True)]
    return replace(graphs, graph_ids=as_objects("graph_ids", ids, len(ids)))


def _check_encoding(encoding: str) -> None:
    try:
        b"text".decode(encoding, "replace")
    except (LookupError, TypeError, ValueError):
        raise InputError(f"the encoding must be a name such as utf-16 or cp1252; got {encoding!r}") from None
