"""`somsd map`, `embed`, `evaluate` and `export`: the commands that apply a trained model."""

import io
import json
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import numpy as np
import scipy.sparse

from .. import indices
from .._base.errors import InputError
from .._base.files import write_bytes
from .._base.tables import write_csv
from .._data.classes import Per
from .._evaluation import report
from .._model.files.somsd_map import export
from .._model.files.storage import load
from .._model.scores import Scores, score_levels
from .._prediction.embedding import column_names, embed
from .arguments import Commands, add_command, model_and_data, names, read_data
from .output import print_report, print_text
from .selection import find_values
from .sharding import add_shard_flag, own_output, team_of

_MOST_CLASSES_SHOWN, _MOST_CLASSES_IN_JSON = 40, 1000


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "map", _map, "write the winning unit of every vertex")
    parser.add_model()
    parser.add_data()
    parser.add_output("FILE.csv", "with the columns graph,vertex,x,y")
    parser.add_level()
    parser.add_argument("--show", type=names, default=[], metavar="A[,B]", help="add these attributes as columns")
    add_shard_flag(parser)

    parser = add_command(commands, "embed", _embed, "write each graph as a vector of hits, over all levels")
    parser.add_model()
    parser.add_data()
    parser.add_output("FILE.npy", "a row for each graph; .npz is SciPy's sparse format, and .csv has the ids")
    parser.add_argument("--spread", type=float, default=0, metavar="S", help="sigma of a mask around each hit")
    add_shard_flag(parser)

    parser = add_command(commands, "evaluate", _evaluate, "measure the indices of every level, and classify")
    parser.add_model()
    parser.add_data()
    parser.add_argument("--test", metavar="DATA", help="classify these graphs by the classes of DATA")
    parser.add_argument("--per", choices=get_args(Per), help="what to classify, where the vertices have classes")
    parser.add_argument("--depth", type=int, default=2, metavar="J", help="up to C(J-1) and C_pi(J) (default: 2)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--units", metavar="FILE.csv", help="write the indices of each unit")
    parser.add_argument("--paths", metavar="FILE.csv", help="write the statistics of each (unit, path)")

    parser = add_command(commands, "export", _export, "write a one-level model as a map for the authors' C program")
    parser.add_model()
    parser.add_output("FILE.net", "the map")
    parser.add_argument("--level", type=int, default=-1, metavar="L", help="0 takes the first map of a stack")


def _map(arguments: Namespace) -> None:
    output, shard = own_output(arguments), team_of(arguments).shard
    model, graphs = model_and_data(arguments)
    model = model.level(arguments.level)
    shown = [find_values(graphs, name) for name in arguments.show]
    x, y = model.lattice.coordinates(model.encode(graphs, shard=shard)).T.tolist()
    rows = zip(graphs.graph_ids[graphs.graph_index], graphs.vertex_ids, x, y, *shown, strict=True)
    write_csv(output, ["graph", "vertex", "x", "y", *arguments.show], rows)


def _embed(arguments: Namespace) -> None:
    output, shard = own_output(arguments), team_of(arguments).shard
    kind = Path(arguments.output.lower().removesuffix(".gz")).suffix
    if kind not in (".npy", ".npz", ".csv", ""):
        raise InputError(f"{arguments.output}: the name must end in .npy, .npz or .csv")
    model, graphs = model_and_data(arguments)
    rows, content = embed(model, graphs, spread=arguments.spread, shard=shard), io.BytesIO()
    if kind == ".csv":
        cells = (map("{:.7g}".format, rows[[g]].toarray()[0].tolist()) for g in range(len(graphs)))
        lines = ([name, *row] for name, row in zip(graphs.graph_ids, cells, strict=True))
        write_csv(output, ["graph", *column_names(model)], lines)
        return
    if kind == ".npz":
        scipy.sparse.save_npz(content, rows)
    else:
        np.save(content, rows.toarray())
    write_bytes(output, content.getvalue())


def _export(arguments: Namespace) -> None:
    export(load(arguments.model, label_width=arguments.label_width).level(arguments.level), arguments.output)


def _evaluate(arguments: Namespace) -> None:
    model, graphs = model_and_data(arguments)
    test = None if arguments.test is None else read_data(arguments.test, arguments, model)
    scores = score_levels(model, graphs)
    most_classes = _MOST_CLASSES_IN_JSON if arguments.json else _MOST_CLASSES_SHOWN
    result = report(model, scores, test, arguments.depth, most_classes, arguments.per)
    if arguments.units:
        tables = [_unit_columns(level) for level in scores]
        rows = ((i, *row) for i, table in enumerate(tables) for row in zip(*table.values(), strict=True))
        write_csv(arguments.units, ["level", *tables[0]], rows)
    if arguments.paths:
        means = (f"mean_{k}" for k in range(scores[0].seen.label_width))
        header = ["level", "x", "y", "path", "count", "variance", *means]
        write_csv(arguments.paths, header, _path_rows(scores, arguments.depth))
    if arguments.json:
        print_text(json.dumps(result, indent=1))
    else:
        print_report(result)


def _unit_columns(scores: Scores) -> dict[str, list[Any]]:
    lattice = scores.som.lattice
    x, y = lattice.coordinates(np.arange(lattice.n_units)).T
    columns = {"x": x, "y": y, "hits": scores.index("usage").counts}
    for name, index in scores.computed.items():
        columns[name] = index.per_unit
        if name.startswith("C_"):
            columns[f"{name}_count"] = index.counts
    return {name: column.tolist() for name, column in columns.items()}


def _path_rows(scores: list[Scores], depth: int) -> Iterator[list[Any]]:
    for i, level in enumerate(scores):
        for j in range(1, depth + 1):
            found = indices.path_statistics(level.seen, level.encoding.winners, j)
            columns = (
                level.som.lattice.coordinates(found.units),
                found.paths,
                found.counts,
                found.variances,
                found.means,
            )
            for place, path, count, variance, mean in zip(*(column.tolist() for column in columns), strict=True):
                yield [i, *place, " ".join(map(str, path)), count, variance, *mean]
