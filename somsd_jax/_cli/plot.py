"""`somsd plot`."""

import re
from argparse import ArgumentTypeError, Namespace
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from .._atlas import Atlas
from .._base.display import printable
from .._base.errors import InputError
from .._data.checks import error_in
from .._data.graphs import Graphs
from .._drawing.cells import is_drawn_as_grid, unit_cells
from .._drawing.depiction import coordinates, kind_of
from .._inputs.lattice import Lattice
from .._model.model import Model
from .._model.scores import score_levels
from .._units.contents import contents_of
from .._units.regions import cluster
from .arguments import Commands, add_command, model_and_data
from .selection import find_graph, find_graph_values, find_unit, whole_numbers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OPTIONS = {
    "hits": [],
    "classes": [],
    "regions": ["clusters"],
    "u-matrix": [],
    "components": ["columns"],
    "index": ["index"],
    "activity": [],
    "trace": ["graph"],
    "field": ["unit"],
    "members": ["unit"],
    "history": ["names"],
    "graph": ["graph"],
    "atlas": ["colour", "seed"],
}
"""Each kind of picture, and the options that say what it shows."""
_MOST_PANELS, _MOST_CATEGORIES, _MEMBERS = 36, 9, 6


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "plot", _plot, "draw a map, a graph or a run")
    parser.add_model()
    parser.add_data()
    parser.add_output("FILE", "a PNG, PDF or SVG file")
    add = parser.add_argument
    add("--kind", choices=_OPTIONS, default="hits", help="default: hits")
    parser.add_level()
    add("--size", type=_size, metavar="WxH", help="of the file, in inches (default: that of what is drawn)")
    add("--columns", metavar="K[,K]", help="components: numbers, or names such as tag=NP (default: the label's)")
    add("--index", metavar="NAME", help="index: such as E_somsd, C_0 or e (default: C_pi_1)")
    add("--graph", metavar="ID", help="trace, graph: by the data's id (default: the first)")
    add("--unit", type=whole_numbers, metavar="X,Y", help="members, field: (default: the fullest)")
    add("--clusters", type=int, metavar="N", help="regions: how many (default: 10)")
    add("--colour", "--color", metavar="A", help="atlas: class, target or an attribute (default: target, else class)")
    add("--seed", type=int, metavar="S", help="atlas: of the layout (default: 0)")
    add("--names", metavar="NAME[,NAME]", help="history: the curves (default: label_error)")


def _plot(arguments: Namespace) -> None:
    from .. import plots  # matplotlib is slow to import, and most commands do not draw.
    from ..plots._saving import check_picture_name

    for option in chain.from_iterable(_OPTIONS.values()):
        if getattr(arguments, option) is not None and option not in _OPTIONS[arguments.kind]:
            kinds = " or ".join(kind for kind, own in _OPTIONS.items() if option in own)
            raise InputError(f"--{option} is for --kind {kinds}")
    check_picture_name(arguments.output)
    model, graphs = model_and_data(arguments)
    figure = _draw(arguments, model.level(arguments.level), graphs)
    plots.save(figure, arguments.output, trim=arguments.size is None)


def _size(text: str) -> tuple[float, float]:
    found = re.fullmatch(r"([0-9]+\.?[0-9]*)[xX×]([0-9]+\.?[0-9]*)", text)
    if found is None or not all(1 <= float(side) <= 50 for side in found.groups()):
        raise ArgumentTypeError(f"expected WxH, each from 1 to 50 inches, such as 7x4.4; got {text!r}")
    return float(found[1]), float(found[2])


def _draw(arguments: Namespace, model: Model, graphs: Graphs) -> "Figure":
    from .. import plots

    lattice = model.lattice
    side, size = 7.0, arguments.size
    if arguments.kind == "activity":  # Each cell needs room for a structure.
        side = min(max(side, 0.35 * _columns_to_fit(lattice)), 40)
    figure, ax = plots.subplots(size=size or (side, 0.72 * side))
    match arguments.kind:
        case "hits":
            plots.hit_map(ax, lattice, model.encode(graphs))
        case "classes":
            plots.class_map(ax, lattice, graphs, model.encode(graphs))
        case "u-matrix":
            plots.u_matrix(ax, model.som)
        case "index":
            name = arguments.index or "C_pi_1"
            plots.unit_map(ax, lattice, score_levels(model, graphs)[-1].index(name), label=name)
        case "activity":
            plots.activity_map(ax, model, graphs)
        case "history":
            plots.training_curves(ax, model.history, (arguments.names or "label_error").split(","))
        case "graph":
            graph = find_graph(graphs, arguments.graph)
            if not size and kind_of(graph) in ("sentence", "tree") and graph.n_vertices <= 150:
                figure.set_figwidth(max(side, 0.55 * (np.ptp(coordinates(graph)[:, 0]) + 1)))
            plots.graph(ax, graph)
        case "regions":
            figure.set_size_inches(size or (11, 0.72 * side))
            clusters = cluster(model, graphs, arguments.clusters)
            plots.region_map(ax, lattice, clusters.units, [region.name for region in clusters.regions])
        case "atlas":
            name, values = find_graph_values(graphs, arguments.colour)
            label = {"target": arguments.target, "class": arguments.class_}.get(name) or name
            plots.atlas(ax, Atlas(model, graphs, seed=arguments.seed or 0).places, values, label=label)
        case "members":
            figure.set_size_inches(size or (9, 6.5))
            contents = contents_of(model, score_levels(model, graphs, warn=True))[-1]
            unit = find_unit(lattice, arguments.unit) if arguments.unit else int(contents.hits.argmax())
            rows = contents.typical(_MEMBERS)[unit]
            place = "unit ({}, {})".format(*lattice.coordinates(unit))
            if not len(rows):
                raise error_in(graphs, f"{place} wins no vertex")
            plots.members(ax, model, graphs, rows).set_title(
                f"{len(rows)} of the {contents.hits[unit]:,} vertices of {place}"
            )
        case "components":
            columns, names = _columns(model, arguments.columns), dict(enumerate(model.label_columns))
            figure, axes = _panels(len(columns), 5.5, size, "--columns")
            for ax, column in zip(axes, columns, strict=True):
                plots.component_plane(ax, model.som, column, name=names.get(column))
        case "trace":
            graph = find_graph(graphs, arguments.graph)
            figure, axes = _panels(len(model.levels), side if len(model.levels) == 1 else 4.2, size, "--level")
            figure.suptitle(f"graph {printable(graph.graph_ids[0])}", fontsize="medium", parse_math=False)
            for level, (ax, found) in enumerate(zip(axes, model.encode_levels(graph), strict=True)):
                plots.trace(ax, lattice, graph, found.winners).set_title(f"level {level}", fontsize="small", pad=3)
        case "field":
            scores = score_levels(model, graphs)[-1]
            unit = find_unit(lattice, arguments.unit) if arguments.unit else int(scores.index("C_0").counts.argmax())
            figure, (left, right) = plots.subplots(1, 2)
            figure.set_size_inches(size or (11, 4))
            plots.receptive_field(left, graphs, scores.encoding.winners, unit)
            plots.receptive_field_on_map(right, lattice, graphs, scores.encoding.winners, unit)
            figure.suptitle("The children of the vertices of unit ({}, {})".format(*lattice.coordinates(unit)))
    return figure


def _columns_to_fit(lattice: Lattice) -> float:
    """A picture is 0.72 times as high as wide, and a lattice of one's own may well be higher."""
    width, height = unit_cells(lattice).shape
    return width if is_drawn_as_grid(lattice) else max(width, height / 0.72)


def _panels(count: int, width: float, size: tuple[float, float] | None, option: str) -> tuple["Figure", list]:
    from .. import plots

    if count > _MOST_PANELS:
        raise InputError(f"{count} panels are more than the limit of {_MOST_PANELS}; choose fewer with {option}")
    columns = min(count, 3)
    if size:  # As many as make the panels largest.
        columns = max(range(1, count + 1), key=lambda n: min(size[0] / n, size[1] / -(-count // n) / 0.72))
    figure, _ = plots.subplots(-(-count // columns), columns, size=(width, 0.72 * width))
    if size:
        figure.set_size_inches(size)
    for ax in figure.axes[count:]:
        ax.remove()
    return figure, figure.axes


def _columns(model: Model, wanted: str | None) -> list[int]:
    """By number or by name. By default the label's; of too many categories, those that cover most of the map."""
    if wanted is None and model.vocabularies:
        one_hot = sum(len(known) + 1 for known in model.vocabularies)
        first = model.label_width - one_hot
        commonest = np.argsort(-model.codebook[:, first : model.label_width].sum(axis=0), kind="stable")
        return [*range(first), *(first + commonest[:_MOST_CATEGORIES]).tolist()]
    if wanted is None:
        return list(range(model.label_width or 2))
    places = {name.replace(" = ", "=", 1): place for place, name in enumerate(model.label_columns)}
    parts = [part.strip().replace(" = ", "=", 1) for part in wanted.split(",")]
    for part in parts:
        if not (part.removeprefix("-").isdecimal() or part in places):
            raise InputError(f"there is no column {part!r}; give numbers, or names such as {', '.join([*places][:3])}")
    return [places[part] if part in places else int(part) for part in parts]
