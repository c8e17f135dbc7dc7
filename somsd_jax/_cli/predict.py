"""`somsd predict` and `somsd markers`."""

from argparse import Namespace
from typing import Any, get_args

from .._base.errors import InputError, check_whole
from .._base.files import is_stream
from .._base.tables import write_csv
from .._data.chemistry import SDF_ATOM, SMILES_ATOM
from .._data.classes import Per
from .._data.graphs import Graphs
from .._data.legends import as_texts
from .._prediction.kernels import Kernel
from .._prediction.predictor import Predictor
from .._prediction.task import choose_task
from .._units.markers import find_markers
from .arguments import Commands, add_command, model_and_data, read_data
from .output import print_json, print_lines, print_scores, print_table


def add_commands(commands: Commands) -> None:
    predict = add_command(commands, "predict", _predict, "learn DATA's classes or --target, and predict the query's")
    markers = add_command(commands, "markers", _markers, "list the units that mark a class or the --target most")
    for parser in predict, markers:
        parser.add_model()
        parser.add_data()
        parser.add_argument("--per", choices=get_args(Per), help="default: graph, unless the vertices have their own")
    predict.add_argument("--query", required=True, metavar="DATA", help="the graphs to predict for")
    predict.add_output("FILE.csv", "with the columns graph,prediction or graph,vertex,prediction")
    predict.add_argument("--kernel", choices=get_args(Kernel), help="default: chosen on held-out data")
    predict.add_argument(
        "--why", metavar="FILE.csv", help="write graph,vertex,share: each vertex's part in its graph's"
    )
    markers.add_argument("--top", type=int, default=10, metavar="N", help="for each class (default: 10)")
    markers.add_argument("--json", action="store_true", help="print JSON")


def _predict(arguments: Namespace) -> None:
    model, graphs = model_and_data(arguments)
    _, per = choose_task(graphs, None, arguments.per)
    if arguments.why and per == "vertex":
        raise InputError("--why explains the predictions for graphs; for vertices, use Predictor.explain in Python")
    query = graphs if arguments.query == arguments.data else read_data(arguments.query, arguments, model, classes=False)
    predictor = Predictor(model, graphs, per=per, kernel=arguments.kernel)
    predicted = predictor.predict(query).tolist()
    ids = _vertices(query) if predictor.per == "vertex" else {"graph": query.graph_ids}
    write_csv(arguments.output, [*ids, "prediction"], zip(*ids.values(), predicted, strict=True))
    if arguments.why:
        columns = _vertices(query) | {"share": predictor.explain(query).shares.tolist()}
        columns |= {
            name: as_texts(query.attributes[name]) for name in (SMILES_ATOM, SDF_ATOM) if name in query.attributes
        }
        write_csv(arguments.why, list(columns), zip(*columns.values(), strict=True))
    how = f"per {per}, kernel {predictor.kernel} on {predictor.levels} level(s); on DATA, with {predictor.held_out_by}"
    print_scores(how, predictor.held_out, to_error=is_stream(arguments.output))


def _vertices(graphs: Graphs) -> dict[str, Any]:
    return {"graph": graphs.graph_ids[graphs.graph_index], "vertex": graphs.vertex_ids}


def _markers(arguments: Namespace) -> None:
    check_whole("--top", arguments.top, 1)
    model, graphs = model_and_data(arguments)
    by_class: dict[Any, list[dict[str, Any]]] = {}
    for marker in find_markers(model, graphs, per=arguments.per):
        entry = {"class": marker.class_} | marker._asdict()
        del entry["class_"], entry["row"]
        by_class.setdefault(marker.class_, []).append(entry)
    entries = [entry for own in by_class.values() for entry in own[: arguments.top]]
    if arguments.json:
        print_json(entries)
    elif entries:
        _print_markers(entries)
        if left_out := sum(map(len, by_class.values())) - len(entries):
            print_lines(f"and {left_out:,} more; --top sets how many are listed")
    else:
        print_lines("no unit differs from the base rate by more than chance would give")


def _print_markers(entries: list[dict[str, Any]]) -> None:
    names = [name for name, cell in entries[0].items() if name != "class" or cell is not None]
    rows = ([f"{entry[n]:.3g}" if isinstance(entry[n], float) else entry[n] for n in names] for entry in entries)
    print_table([names, *rows], ends_in_text=True)
