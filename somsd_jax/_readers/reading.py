"""`read`: a file, a folder or a table in memory as `Graphs`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._base.errors import InputError, check_choice, check_type
from .._base.files import PathLike
from .._base.progress import progress
from .._base.team import Team
from .._data.checks import error_in
from .._data.columns import KEY
from .._data.graphs import Graphs
from .._data.notes import with_notes
from .._labels.building import Choices, Names, finished
from .._model.model import Model, spec_of
from .detection import READERS
from .in_memory import read_in_memory
from .single_file import Options, read_file
from .source import Hints, Source
from .whole_folder import read_folder

if TYPE_CHECKING:
    import pandas


def read(
    path: "PathLike | ArrayLike | pandas.DataFrame",
    *,
    like: Model | None = None,
    format: str | None = None,
    label: Names | None = None,
    edge_label: Names | None = None,
    categorical: Names = (),
    class_: Names | None = None,
    target: Names | None = None,
    aside: Names = (),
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
            That of a `Predictor` also gives those of `smiles`, `undirected`, `ordered` and `format`.
        format: somsd, brackets, inex, conllu, newick, xml, graphml, gml, gexf, json, records, python, tu or sdf; for a
            table parents, edges, series, vectors or smiles. By default the name or the content tells, but never for
            series.
        label, edge_label: the attribute or attributes that are the label of the vertices, and of the edges, in
            place of the format's own; () for none.
        categorical: attributes of those labels whose numbers are categories.
        class_: the attribute of the graphs or the vertices that is the class; "folder" for a file's subfolder.
        target: the attribute of the graphs or the vertices that is a number to predict. Of a list of classes or of
            targets, all but the first stay attributes, and a `Predictor` learns them too.
        aside: attributes to keep out of the default label, such as the column of a split.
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
    if encoding is not None:
        _check_encoding(encoding)
    choices = Choices.of(label, edge_label, categorical, class_, target, bool(reverse), aside)
    check_type("like", like, Model | None, "a Model, such as predictor.model")
    given = {"smiles": smiles, "undirected": undirected, "ordered": ordered, "format": format}
    reading = _with_remembered(given, like, "" if is_in_memory else Path(path).suffix)  # type: ignore[arg-type]
    smiles, undirected, ordered, format = map(reading.get, given)
    if format is not None:
        check_choice("the format", format, READERS)
    choices = replace(choices, undirected=undirected, ordered=ordered)
    if like is not None:
        reverse = like.settings.get("reverse") if reverse is None else reverse
        choices = replace(choices, like=spec_of(like), reverse=bool(reverse))
    are_records = format is None and choices.like is not None and KEY in choices.like.labelling.category_names
    hints = Hints(smiles, sheet, decimal, like is not None, are_records)
    team, options = Team(shard), Options(format, encoding, skip_broken, hints)
    with team.together(), progress("reading"):
        if not isinstance(path, str | os.PathLike):
            graphs, is_share = read_in_memory(path, vertex_table, choices, options), False
        elif not os.path.isdir(path):  # noqa: PTH112, as Path("") would be the working folder
            graphs, is_share = read_file(Source(path, encoding, vertex_table, hints), choices, options), False
        elif vertex_table is None:
            graphs, is_share = read_folder(Path(path), choices, options, team)
        else:
            raise InputError(f"{path}: in a folder, nodes.csv goes with edges.csv by itself; leave out --vertex-table")
        graphs = _named(finished(graphs, choices), names, like, choices.class_)
        graphs = with_notes(graphs, reading=smiles_column(graphs) | reading)
        if not is_share and len(graphs) < team.size:
            raise error_in(graphs, f"{len(graphs)} graph(s) cannot be shared among {team.size} processes")
        return graphs if is_share or team.size == 1 else graphs[team.share(len(graphs))]


def smiles_column(graphs: Graphs) -> dict[str, str]:
    """The option that reads molecules from the column that these came from, if they are molecules."""
    own = graphs.graph_attributes
    if "smiles" not in own:
        return {}
    return {"smiles": next((name for name in own if np.array_equal(own[name], own["smiles"])), "smiles")}


def _with_remembered(given: Mapping[str, Any], like: Model | None, ending: str) -> dict[str, Any]:
    """The options that are set. A format is remembered for files whose names end alike."""
    remembered = dict(like.settings.get("reading", {})) if like else {}
    if remembered.pop("ending", None) != ending:
        remembered.pop("format", None)
    reading = remembered | {name: value for name, value in given.items() if value is not None}
    reading |= {name: bool(reading[name]) for name in ("undirected", "ordered") if name in reading}
    return reading | {"ending": ending} if "format" in reading else reading


def _named(graphs: Graphs, names: Any, like: Model | None, class_: str | None) -> Graphs:
    if isinstance(names, Mapping):
        names = {"class" if column == class_ else column: own for column, own in names.items()}
    if names is None and like is not None:
        columns = *graphs.category_names, *graphs.edge_category_names, "class"
        names = {column: own for column, own in like.settings.get("names", {}).items() if column in columns}
    return graphs.with_names(names) if names else graphs


def _check_encoding(encoding: str) -> None:
    try:
        b"text".decode(encoding, "replace")
    except (LookupError, TypeError, ValueError):
        raise InputError(f"the encoding must be a name such as utf-16 or cp1252; got {encoding!r}") from None
