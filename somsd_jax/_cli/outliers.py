"""`somsd outliers`."""

from argparse import Namespace
from typing import Any

import numpy as np

from .._base.tables import write_csv
from .._data.sketches import label_text
from .._outliers.outliers import find_outliers
from .arguments import Commands, add_command, model_and_data, read_data


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "outliers", _outliers, "score how unusual each graph is, and name the vertex at fault"
    )
    parser.add_model()
    parser.add_data()
    parser.add_output("FILE.csv", "with the columns graph,score,vertex,label, the most unusual first")
    parser.add_argument("--reference", metavar="DATA", help="the graphs that say what is usual (default: DATA)")
    parser.add_argument("--vertices", action="store_true", help="a row for every vertex, not each graph's worst")
    parser.add_argument("--why", action="store_true", help="add the columns reason and ordinary")


def _outliers(arguments: Namespace) -> None:
    model, graphs = model_and_data(arguments)
    reference = None if arguments.reference is None else read_data(arguments.reference, arguments, model, classes=False)
    found = find_outliers(model, graphs, reference=reference)
    rows, scores = found.causes, found.scores
    if arguments.vertices:
        rows, scores = np.arange(graphs.n_vertices), found.vertex_scores
    order = np.argsort(-scores, kind="stable")
    rows = rows[order]
    columns: dict[str, Any] = {
        "graph": graphs.graph_ids[graphs.graph_index[rows]],
        "score": scores[order].round(4).tolist(),
        "vertex": graphs.vertex_ids[rows],
        "label": (label_text(graphs, row) for row in rows),
    }
    if arguments.why:
        columns["reason"] = map(found.reason, rows)
        columns["ordinary"] = np.where(found.vertex_ordinary[rows], "yes", "no")
    write_csv(arguments.output, list(columns), zip(*columns.values(), strict=True))
