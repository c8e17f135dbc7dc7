"""`somsd describe`, `somsd outliers` and `somsd cluster`: what a map means."""

from argparse import Namespace
from typing import Any

import numpy as np

from .._base.display import printable
from .._data.sketches import label_text
from .._explore.outliers import find_outliers
from .._explore.regions import cluster
from .._explore.units import Unit, describe_units
from .arguments import Commands, add_command, check_outputs, model_and_data, read_data
from .output import print_json, write_csv
from .selection import find_unit, whole_numbers


def add_commands(commands: Commands) -> None:
    describe, outliers, clusters = parsers = [
        add_command(commands, "describe", _describe, "say what lands on a unit, or on each unit in use"),
        add_command(commands, "outliers", _outliers, "score how unusual each graph is, and name the vertex at fault"),
        add_command(commands, "cluster", _cluster, "part the map into regions, and give each graph its cluster"),
    ]
    for parser in parsers:
        parser.add_model()
        parser.add_data()
    describe.add_argument("--unit", type=whole_numbers, metavar="X,Y", help="default: all that win a vertex")
    describe.add_argument("--top", type=int, default=5, metavar="N", help="the commonest N of each kind (default: 5)")
    describe.add_argument("--json", action="store_true", help="print JSON, with all the members")
    outliers.add_output("FILE.csv", "with the columns graph,score,vertex,label, the most unusual first")
    outliers.add_argument("--reference", metavar="DATA", help="the graphs that say what is usual (default: DATA)")
    outliers.add_argument("--vertices", action="store_true", help="a row for every vertex, not each graph's worst")
    clusters.add_output("FILE.csv", "with the columns graph,cluster")
    clusters.add_argument("--units", metavar="FILE.csv", help="write x,y,cluster for each unit")
    clusters.add_argument("--clusters", type=int, metavar="N", help="how many regions (default: 10)")
    for parser in (describe, clusters):
        parser.add_argument("--level", type=int, default=-1, metavar="L", help="counted from 0 (default: the last)")


def _describe(arguments: Namespace) -> None:
    model, graphs = model_and_data(arguments)
    model = model.level(arguments.level)
    chosen = None if arguments.unit is None else find_unit(model.lattice, arguments.unit)
    units = describe_units(model, graphs, top=arguments.top)
    units = [unit for unit in units if unit.hits] if chosen is None else [units[chosen]]
    if arguments.json:
        print_json([_as_json(unit) for unit in units])
    else:
        print("\n\n".join(_as_text(unit, arguments.top, graphs.directed) for unit in units))


def _as_json(unit: Unit) -> dict[str, Any]:
    return {
        "x": unit.x,
        "y": unit.y,
        "hits": unit.hits,
        "labels": [{"label": label, "count": count} for label, count in unit.labels.items()],
        "substructures": [{"sketch": found.sketch, "count": found.hits} for found in unit.substructures],
        "classes": [{"class": name, "count": count} for name, count in unit.classes.items()],
        "children": [{"x": x, "y": y, "count": count} for (x, y), count in unit.children.items()],
        "parents": [{"x": x, "y": y, "count": count} for (x, y), count in unit.parents.items()],
        "members": [{"graph": graph, "vertex": vertex} for graph, vertex in unit.members],
    }


def _as_text(unit: Unit, top: int, directed: bool) -> str:
    tallies: dict[str, dict[Any, int]] = {"labels": unit.labels, "classes": unit.classes}
    tallies |= {"children": unit.children, "parents": unit.parents} if directed else {"neighbours": unit.children}
    lines = {
        name: ", ".join(f"{printable(key)} ×{count}" for key, count in tally.items()) for name, tally in tallies.items()
    }
    lines["substructures"] = ("\n" + " " * 17).join(
        f"{printable(found.sketch)} ×{found.hits}" for found in unit.substructures
    )
    members = [printable(f"graph {graph} vertex {vertex}") for graph, vertex in unit.members[:top]]
    lines["members"] = ", ".join(members + [f"and {unit.hits - top} more"] * (unit.hits > top))
    facts = (f"  {name:15}{text}" for name, text in lines.items() if text)
    return "\n".join([f"unit ({unit.x}, {unit.y}): {unit.hits} hit(s)", *facts])


def _outliers(arguments: Namespace) -> None:
    check_outputs([arguments.output], [arguments.model, arguments.data, arguments.reference])
    model, graphs = model_and_data(arguments)
    reference = None if arguments.reference is None else read_data(arguments.reference, arguments, model, classes=False)
    found = find_outliers(model, graphs, reference=reference)
    rows = np.arange(graphs.n_vertices) if arguments.vertices else found.causes
    rows = rows[np.argsort(-found.vertex_scores[rows], kind="stable")]
    scores, labels = found.vertex_scores[rows].round(4).tolist(), (label_text(graphs, row) for row in rows)
    table = zip(graphs.graph_ids[graphs.graph_index[rows]], scores, graphs.vertex_ids[rows], labels, strict=True)
    write_csv(arguments.output, ["graph", "score", "vertex", "label"], table)


def _cluster(arguments: Namespace) -> None:
    check_outputs([arguments.output, arguments.units], [arguments.model, arguments.data])
    model, graphs = model_and_data(arguments)
    model = model.level(arguments.level)
    found = cluster(model, graphs, arguments.clusters)
    write_csv(arguments.output, ["graph", "cluster"], zip(graphs.graph_ids, found.graphs.tolist(), strict=True))
    if arguments.units:
        places = model.lattice.coordinates(np.arange(model.lattice.n_units))
        write_csv(arguments.units, ["x", "y", "cluster"], np.column_stack([places, found.units]).tolist())
