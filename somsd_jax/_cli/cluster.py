"""`somsd cluster`."""

import sys
from argparse import Namespace

import numpy as np

from .._base.files import is_stream
from .._base.tables import write_csv
from .._units.regions import cluster
from .arguments import Commands, add_command, model_and_data
from .output import print_lines


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "cluster", _cluster, "part the map into named regions, and give each graph its cluster"
    )
    parser.add_model()
    parser.add_data()
    parser.add_output("FILE.csv", "with the columns graph,cluster")
    parser.add_argument("--units", metavar="FILE.csv", help="write x,y,cluster for each unit")
    parser.add_argument("--clusters", type=int, metavar="N", help="how many regions (default: 10)")
    parser.add_level()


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
