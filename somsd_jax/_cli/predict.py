"""`somsd predict` and `somsd markers`."""

from argparse import Namespace
from typing import Any, get_args

from .._base.errors import InputError, check_whole
from .._base.files import is_stream
from .._base.tables import write_csv
from .._data.classes import Per
from .._data.graphs import Graphs
from .._model.files.storage import read_stored
from .._prediction import storing
from .._prediction.kernels import Kernel
from .._prediction.predictor import Predictor, ids_of
from .._prediction.task import choose_task
from .._units.markers import find_markers
from .arguments import Commands, add_command, model_and_data, read_data
from .output import print_json, print_lines, print_scores, print_table
from .reasons import add_reason_flags, check_reasons, write_reasons


def add_commands(commands: Commands) -> None:
    summary = "predict with a file of somsd learn; or with a MODEL, from DATA's classes or --target"
    predict = add_command(commands, "predict", _predict, summary)
    markers = add_command(commands, "markers", _markers, "list the units that mark a class or the --target most")
    for parser in predict, markers:
        parser.add_model()
        parser.add_data(is_optional=parser is predict)
        parser.add_argument("--per", choices=get_args(Per), help="default: graph, unless the vertices have their own")
    add = predict.add_argument
    add("--query", required=True, metavar="DATA", help="the graphs to predict for")
    predict.add_output("FILE.csv", "graph,prediction; of a predictor also low,high or p_CLASS, and familiarity")
    add("--kernel", choices=get_args(Kernel), help="with a MODEL (default: chosen on held-out data)")
    add("--answer", metavar="A", help="of a predictor's several, the one to predict")
    add_reason_flags(predict)
    markers.add_argument("--top", type=int, default=10, metavar="N", help="for each class (default: 10)")
    markers.add_argument("--json", action="store_true", help="print JSON")


def _predict(arguments: Namespace) -> None:
    predictor, query = _from_file(arguments) if arguments.data is None else _from_data(arguments)
    if arguments.data is None:
        table = predictor.table(query)
        _write(arguments.output, {name: table[name].tolist() for name in table})
    else:
        _write(arguments.output, ids_of(query, predictor.per) | {"prediction": predictor.predict(query).tolist()})
    write_reasons(arguments, predictor, query)
    if arguments.data is not None:
        how = f"per {predictor.per}, kernel {predictor.kernel} on {predictor.levels} level(s)"
        how += f"; on DATA, with {predictor.held_out_by}"
        print_scores(how, predictor.held_out, to_error=is_stream(arguments.output))


def _from_file(arguments: Namespace) -> tuple[Predictor, Graphs]:
    path, content = arguments.model, read_stored(arguments.model)
    predictor = storing.parse(content, path).predictor if storing.is_predictor(content) else None
    if predictor is None:
        raise InputError(f"{path}: this is no predictor; make one with somsd learn, or give a MODEL its training DATA")
    for flag, value in ("--kernel", arguments.kernel), ("--class", arguments.class_), ("--target", arguments.target):
        if value is not None:
            raise InputError(f"{flag} is for learning, and {path} has learned {', '.join(predictor.answers)}")
    if arguments.per not in (None, predictor.per):
        raise InputError(f"{path} predicts per {predictor.per}; leave out --per")
    predictor = predictor if arguments.answer is None else predictor[arguments.answer]
    check_reasons(arguments, predictor.per, predictor.answers)
    model = predictor.model.with_backend(arguments.backend)
    predictor.model = model.with_strict() if arguments.strict else model
    return predictor, read_data(arguments.query, arguments, model, classes=False)


def _from_data(arguments: Namespace) -> tuple[Predictor, Graphs]:
    if arguments.answer is not None:
        raise InputError("--answer is for a predictor's file; with DATA, give --class or --target")
    model, graphs = model_and_data(arguments)
    of, per = choose_task(graphs, "classes" if arguments.class_ and not arguments.target else None, arguments.per)
    check_reasons(arguments, per, [of])
    query = graphs if arguments.query == arguments.data else read_data(arguments.query, arguments, model, classes=False)
    return Predictor(model, graphs, of=of, per=per, kernel=arguments.kernel), query


def _write(path: str, columns: dict[str, Any]) -> None:
    write_csv(path, list(columns), zip(*columns.values(), strict=True))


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
