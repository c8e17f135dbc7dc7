"""`somsd plot`."""

from argparse import ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from .._errors import InputError
from .._evaluation import score_levels
from .._graphs import Graphs
from .._model import Model
from .arguments import Commands, add_command, check_outputs, load_for, read_data

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OPTIONS = {
    "hits": None,
    "classes": None,
    "u-matrix": None,
    "components": "columns",
    "index": "index",
    "activity": None,
    "trace": "graph",
    "field": "unit",
    "history": "names",
    "graph": "graph",
}
"""Each kind of picture, and the option that says what it shows."""
_MOST_PANELS = 36


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "plot", _plot, "draw a map, a graph or a run")
    parser.add_model()
    parser.add_data()
    parser.add_output("FILE", "a PNG, PDF or SVG file")
    add = parser.add_argument
    add("--kind", choices=_OPTIONS, default="hits", help="default: hits")
    add("--level", type=int, default=-1, metavar="L", help="counted from 0 (default: the last)")
    add("--columns", type=_whole_numbers, metavar="K[,K]", help="components: of the codebook (default: the label's)")
    add("--index", metavar="NAME", help="index: such as E_somsd, C_0 or e (default: C_pi_1)")
    add("--graph", metavar="ID", help="trace, graph: by the data's id (default: the first)")
    add("--unit", type=_whole_numbers, metavar="X,Y", help="field: (default: the one with the largest field)")
    add("--names", metavar="NAME[,NAME]", help="history: the curves (default: label_error)")


def _whole_numbers(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise ArgumentTypeError(f"expected whole numbers with commas between them; got {text!r}") from None


def _plot(arguments: Namespace) -> None:
    from .. import plots  # matplotlib is slow to import, and most commands do not draw.

    for option in set(_OPTIONS.values()) - {_OPTIONS[arguments.kind]}:
        if option and getattr(arguments, option) is not None:
            kinds = " or ".join(kind for kind, own in _OPTIONS.items() if own == option)
            raise InputError(f"--{option} is for --kind {kinds}")
    plots._style.check_picture_name(arguments.output)
    check_outputs([arguments.output], [arguments.model, arguments.data])
    graphs = read_data(arguments.data, arguments)
    plots.save(_draw(arguments, load_for(graphs, arguments).level(arguments.level), graphs), arguments.output)


def _draw(arguments: Namespace, model: Model, graphs: Graphs) -> "Figure":
    from .. import plots

    lattice = model.lattice
    side = min(max(7, 0.35 * lattice.width), 40) if arguments.kind in ("activity", "trace") else 7
    figure, ax = plots.subplots(size=(side, 0.72 * side))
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
            plots.graph(ax, _graph(graphs, arguments.graph))
        case "components":
            columns = arguments.columns or range(model.label_width or 2)
            figure, axes = _panels(len(columns), 5.5, "--columns")
            for ax, column in zip(axes, columns, strict=True):
                plots.component_plane(ax, model.som, column)
        case "trace":
            graph = _graph(graphs, arguments.graph)
            figure, axes = _panels(len(model.levels), side, "--level")
            for level, (ax, found) in enumerate(zip(axes, model.encode_levels(graph), strict=True)):
                title = f"graph {graph.graph_ids[0]}, level {level}"
                plots.trace(ax, lattice, graph, found.winners).set_title(title, parse_math=False)
        case "field":
            scores = score_levels(model, graphs)[-1]
            unit = _unit(model, arguments.unit) if arguments.unit else int(scores.index("C_0").counts.argmax())
            figure, (left, right) = plots.subplots(1, 2)
            plots.receptive_field(left, graphs, scores.encoding.winners, unit)
            plots.receptive_field_on_map(right, lattice, graphs, scores.encoding.winners, unit)
            figure.suptitle("The children of the vertices of unit ({}, {})".format(*lattice.coordinates(unit)))
    return figure


def _panels(count: int, width: float, option: str) -> tuple["Figure", list]:
    from .. import plots

    if count > _MOST_PANELS:
        raise InputError(f"{count} panels are more than the limit of {_MOST_PANELS}; choose fewer with {option}")
    figure, _ = plots.subplots(-(-count // 3), min(count, 3), size=(width, 0.72 * width))
    for ax in figure.axes[count:]:
        ax.remove()
    return figure, figure.axes


def _graph(graphs: Graphs, wanted: str | None) -> Graphs:
    ids = [str(graph_id) for graph_id in graphs.graph_ids]
    if wanted is not None and wanted not in ids:
        raise graphs._error(f"there is no graph {wanted!r}; the ids begin {', '.join(ids[:3])}")
    return graphs[0 if wanted is None else ids.index(wanted)]


def _unit(model: Model, place: list[int]) -> int:
    width, height = model.lattice.width, model.lattice.height
    if len(place) != 2 or not (0 <= place[0] < width and 0 <= place[1] < height):
        raise InputError(f"--unit must be X,Y from 0,0 to {width - 1},{height - 1}; got {','.join(map(str, place))}")
    return place[1] * width + place[0]
