"""`somsd generate` and `somsd info`."""

import json
from argparse import Namespace

import numpy as np

from .. import datasets
from .._data.classes import are_of_vertices
from .._data.notes import left_out
from .._readers import write
from .arguments import Commands, add_command, read_data
from .output import print_table, print_text


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "generate", _generate, "write the policemen benchmark in the authors' data format")
    parser.add_output("FILE", "the data file; gzipped if its name ends in .gz")
    parser.add_argument("--graphs", type=int, default=3750, metavar="N", help="how many (default: 3750)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="use another for a test set (default: 0)")

    parser = add_command(commands, "info", _info, "count the graphs, vertices and classes of a data set")
    parser.add_data()
    parser.add_argument("--json", action="store_true", help="print JSON")


def _generate(arguments: Namespace) -> None:
    graphs = datasets.policemen(arguments.graphs, seed=arguments.seed)
    write(graphs, arguments.output)


def _info(arguments: Namespace) -> None:
    graphs = read_data(arguments.data, arguments)
    facts = {
        "graphs": len(graphs),
        "vertices": graphs.n_vertices,
        "edges": len(graphs.edges.child),
        "label_width": graphs.label_width,
        "label_names": list(graphs.label_names),
        "category_names": list(graphs.category_names),
        "categories": sum(len(set(column)) for column in graphs.categories.T),
        "slots": graphs.n_slots,
        "max_out_degree": int(graphs.out_degrees.max()),
        "max_in_degree": int(graphs.in_degrees.max()),
        "depth": graphs.depth,
        "classes": len(set(graphs.vertex_classes) - {None}),
        "classes_of": "vertices" if are_of_vertices(graphs) else "graphs",
        "directed": graphs.directed,
        "ordered": graphs.ordered,
        "edge_label_names": list(graphs.edge_label_names),
        "edge_category_names": list(graphs.edge_category_names),
        "gaps": int(np.isnan(graphs.labels).sum()),
        "targets": int(np.isfinite(graphs.targets).sum()),
        "vertex_targets": int(np.isfinite(graphs.vertex_targets).sum()),
        **{name: list(getattr(graphs, name)) for name in ("attributes", "edge_attributes", "graph_attributes")},
        "left_out": dict(left_out(graphs)),
    }
    if arguments.json:
        print_text(json.dumps(facts))
    else:
        shown = {name: _shown(value) for name, value in facts.items()}
        if not graphs.directed:
            shown["edges"] = f"{facts['edges']} (counted in both directions)"
        print_table(list(shown.items()), ends_in_text=True)


def _shown(fact: object) -> object:
    if isinstance(fact, dict):
        return ", ".join(f"{name} ({reason})" for name, reason in fact.items()) or "-"
    if isinstance(fact, list):
        return ",".join(dict.fromkeys(fact)) or "-"
    return "none (cyclic)" if fact is None else fact
