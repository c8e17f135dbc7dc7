"""`somsd outliers` and `somsd cluster`."""

import sys
from argparse import Namespace
from typing import Any

import numpy as np

from .._base.files import is_stream
from .._base.tables import write_csv
from .._data.sketches import label_text
from .._outliers.outliers import find_outliers
from .._units.regions import cluster
from .arguments import Commands, add_command, model_and_data, read_data
from .output import print_lines


def add_commands(commands: Commands) -> None:
    outliers, clusters = parsers = [
        add_command(commands, "outliers", _outliers, "score how unusual each graph is, and name the vertex at fault"),
        add_command(commands, "cluster", _cluster, "part the map into named regions, and give each graph its cluster"),
    ]
    for parser in parsers:
        parser.add_model()
        parser.add_data()
    outliers.add_output("FILE.csv", "with the columns graph,score,vertex,label, the most unusual first")
    outliers.add_argument("--reference", metavar="DATA", help="the graphs that say what is usual (default: DATA)")
    outliers.add_argument("--vertices", action="store_true", help="a row for every vertex, not each graph's worst")
    outliers.add_argument("--why", action="store_true", help="add the column reason")
    clusters.add_output("FILE.csv", "with the columns graph,cluster")
    clusters.add_argument("--units", metavar="FILE.csv", help="write x,y,cluster for each unit")
    clusters.add_argument("--clusters", type=int, metavar="N", help="how many regions (default: 10)")
    clusters.add_level()


def _outliers(arguments: Namespace) -> None:
    model, graphs = model_and_data(arguments)
    reference = None if arguments.reference is None else read_data(arguments.reference, arguments, model, classes=False)
    found = find_outliers(model, graphs, reference=reference)
    rows = np.arange(graphs.n_vertices) if arguments.vertices else found.causes
    rows = rows[np.argsort(-found.vertex_scores[rows], kind="stable")]
    columns: dict[str, Any] = {
        "graph": graphs.graph_ids[graphs.graph_index[rows]],
        "score": found.vertex_scores[rows].round(4).tolist(),
        "vertex": graphs.vertex_ids[rows],
        "label": (label_text(graphs, row) for row in rows),
    }
    columns |= {"reason": map(found.reason, rows)} if arguments.why else {}
    write_csv(arguments.output, list(columns), zip(*columns.values(), strict=True))


def _cluster(arguments: Namespace) -> None:
    model, graphs = model_and_data(arguments)
    model = model.level(arguments.level)
    found = cluster(model, graphs, arguments.clusters)
    write_csv(arguments.output, ["graph", "cluster"], zip(graphs.graph_ids, found.graphs.tolist(), strict=True))
    if arguments.units:
        places = model.lattice.coordinates(np.arange(model.lattice.n_units))
        write_csv(arguments.units, ["x", "y", "cluster"], np.column_stack([places, found.units]).tolist())
    is_taken = any(path and is_stream(path) for path in (arguments.output, arguments.units))
    for number, region in enumerate(found.regions):
        sizes = f"{region.hits:,} vertices of {region.graphs:,} graphs on {region.units:,} units"
        print_lines(f"{number}: {region.name} ({sizes})", f"   {region.summary}", file=sys.stderr if is_taken else None)
