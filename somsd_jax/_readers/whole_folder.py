"""The files of a folder as one data set."""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from .._base.arrays import commonest
from .._base.conversion import as_objects
from .._base.errors import InputError
from .._base.progress import tracked
from .._base.team import ALONE, Team
from .._data.graphs import Graphs
from .._data.joining import concatenate
from .._labels.building import Choices
from .._labels.table import Table
from .folders import list_folder
from .single_file import Options, builder_of, parse_file
from .source import Source
from .tables import edges

_SHOWN_FILES = 20


def read_folder(folder: Path, choices: Choices, options: Options, team: Team) -> tuple[Graphs, bool]:
    """The graphs, and whether they are only this process's share."""
    files, passed_over = list_folder(folder, options.format, options.encoding)
    if passed_over and not team.rank:
        names = [str(file.relative_to(folder)) for file in passed_over[:_SHOWN_FILES]]
        more = f" and {len(passed_over) - len(names)} more" if len(passed_over) > len(names) else ""
        warnings.warn(f"{folder}: not read as data: {', '.join(names)}{more}", stacklevel=3)
    if len(files) < team.size:
        return _read_files(folder, files, choices, options, ALONE), False
    return _read_files(folder, files[team.share(len(files))], choices, options, team), True


def _read_files(
    folder: Path, files: Sequence[tuple[Path, str]], choices: Choices, options: Options, team: Team
) -> Graphs:
    """Any share of the files that `list_folder` gave, as one data set."""

    def parse(file: Path, format: str) -> Table | Graphs:
        return parse_file(Source(file, options.encoding, edges.vertices_beside(file), options.hints), format, options)

    attempt = partial(_attempt_each, folder, options.skip_broken)
    parsed = {file: found for file, found in attempt(parse, files).items() if len(found)}
    if not parsed:
        raise InputError(f"{folder}: the folder holds no graphs; its files have no functions")
    usual, _ = commonest(map(_rows_of, parsed.values()))
    parsed = attempt(lambda file, found: _of_kind(file, found, usual), parsed.items())
    by_folder = choices.class_ == "folder"
    if by_folder:
        choices = replace(choices, class_=None)
    build = builder_of(list(parsed.values()), choices, str(folder))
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


def _attempt_each(
    folder: Path, skip_broken: bool, step: Callable[[Path, Any], Any], items: Collection[tuple[Path, Any]]
) -> dict[Path, Any]:
    results = {}
    for file, item in tracked(items, "reading", "file"):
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
