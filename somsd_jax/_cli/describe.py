"""`somsd describe`."""

from argparse import Namespace
from typing import Any

import numpy as np

from .._base.display import printable
from .._base.errors import check_whole
from .._data.graphs import Graphs
from .._data.sketches import number_text
from .._drawing.excerpts import Excerpts
from .._model.scores import score_levels
from .._units.contents import contents_of
from .._units.units import Unit, describe_level
from .arguments import Commands, add_command, model_and_data
from .output import print_json, print_text
from .selection import find_unit, whole_numbers

_INDENT = 17


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "describe", _describe, "say what lands on a unit, or on each unit in use")
    parser.add_model()
    parser.add_data()
    parser.add_argument("--unit", type=whole_numbers, metavar="X,Y", help="default: all that win a vertex")
    parser.add_argument("--top", type=int, default=5, metavar="N", help="the commonest N of each kind (default: 5)")
    parser.add_argument("--json", action="store_true", help="print JSON, with all the members")
    parser.add_level()


def _describe(arguments: Namespace) -> None:
    check_whole("--top", arguments.top, 1)
    model, graphs = model_and_data(arguments)
    model = model.level(arguments.level)
    chosen = None if arguments.unit is None else find_unit(model.lattice, arguments.unit)
    contents = contents_of(model, score_levels(model, graphs, warn=True))[-1]
    units = describe_level(contents, arguments.top, named=not arguments.json)
    units = [unit for unit in units if unit.hits] if chosen is None else [units[chosen]]
    excerpt = Excerpts(graphs, contents.reach, contents.sketch)
    if arguments.json:
        print_json([_as_json(unit, _typical(unit, graphs, excerpt)) for unit in units])
    else:
        texts = (_as_text(unit, _typical(unit, graphs, excerpt), graphs, arguments.top) for unit in units)
        print_text("\n\n".join(texts))


def _typical(unit: Unit, graphs: Graphs, excerpt: Excerpts) -> list[dict[str, Any]]:
    return [
        {"graph": graphs.graph_ids[graphs.graph_index[row]], "vertex": graphs.vertex_ids[row], "text": excerpt(row)}
        for row in unit.typical.tolist()
    ]


def _as_json(unit: Unit, typical: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "x": unit.x,
        "y": unit.y,
        "hits": unit.hits,
        "labels": [{"label": label, "count": count} for label, count in unit.labels.items()],
        "substructures": [{"sketch": found.sketch, "count": found.hits} for found in unit.substructures],
        "classes": [{"class": name, "count": count} for name, count in unit.classes.items()],
        "children": [{"x": x, "y": y, "count": count} for (x, y), count in unit.children.items()],
        "parents": [{"x": x, "y": y, "count": count} for (x, y), count in unit.parents.items()],
        "omitted": unit.omitted,
        "typical": typical,
        "members": [{"graph": graph, "vertex": vertex} for graph, vertex in unit.members],
    }


def _as_text(unit: Unit, typical: list[dict[str, Any]], graphs: Graphs, top: int) -> str:
    def counted(name: str) -> list[str]:
        return _and_more([f"{key} ×{count}" for key, count in getattr(unit, name).items()], unit.omitted[name])

    ranges = _ranges(graphs, unit.rows) if unit.hits else []
    in_a_line = {
        "labels": counted("labels"),
        "numbers": _and_more(ranges[:top], len(ranges[top:])),
        "classes": counted("classes"),
        "children" if graphs.directed else "neighbours": counted("children"),
        "parents": counted("parents") if graphs.directed else [],
    }
    parts = [f"{found.sketch} ×{found.hits}" for found in unit.substructures]
    members = ["graph {graph} vertex {vertex}: {text}".format(**member) for member in typical]
    facts = {name: [", ".join(items)] for name, items in in_a_line.items() if items}
    facts["substructures"] = _and_more(parts, unit.omitted["substructures"])
    facts["members"] = _and_more(members, unit.hits - len(members))
    lines = [
        f"  {name if number == 0 else ''}".ljust(_INDENT) + printable(text)
        for name, texts in facts.items()
        for number, text in enumerate(texts)
    ]
    return "\n".join([f"unit ({unit.x}, {unit.y}): {unit.hits} hit(s)", *lines])


def _and_more(items: list[str], left_out: int) -> list[str]:
    return [*items, f"and {left_out} more"] if left_out else items


def _ranges(graphs: Graphs, rows: np.ndarray) -> list[str]:
    """Of each number that these vertices' labels have."""
    low, high = (extreme.reduce(graphs.labels[rows]) for extreme in (np.fmin, np.fmax))
    names = graphs.label_names or [""] * graphs.label_width
    ranges = [" to ".join(dict.fromkeys(map(number_text, ends))) for ends in zip(low, high, strict=True)]
    # Without a name, only its place says which number it is.
    return [f"{names[k]} {ranges[k]}".lstrip() for k in range(len(names)) if not (names[k] and np.isnan(low[k]))]
