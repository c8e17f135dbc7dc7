"""`somsd report`: the explorer's page."""

import sys
from argparse import Namespace

from .._base.errors import InputError
from .._base.files import is_stream
from .._data.graphs import Graphs
from .._model.files.storage import read_stored
from .._model.model import Model
from .._page.explorer import MEGABYTES, write_report
from .._page.holdings import holdings_of, shown_of
from .._prediction import storing
from .._prediction.predictor import Predictor
from .arguments import Commands, add_command, model_and_data, names
from .output import print_lines

_MOST_NAMES = 20


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "report", _report, "write a page that explores a map or a predictor, offline")
    parser.add_model()
    parser.add_data()
    parser.add_output("FILE.html", "the page")
    meaning = "attributes for the page to hold, besides the ids, labels, class, target, words and SMILES"
    parser.add_argument("--show", type=names, action="extend", default=[], metavar="A[,B]", help=meaning)
    parser.add_argument("--answer", metavar="A", help="if MODEL is a predictor of several, the one to show")
    parser.add_argument("--clusters", type=int, metavar="N", help="how many regions (default: 10)")
    meaning = f"the file's size, beyond which it holds a sample of the graphs (default: {MEGABYTES})"
    parser.add_argument("--megabytes", type=int, default=MEGABYTES, metavar="N", help=meaning)


def _report(arguments: Namespace) -> None:
    model, graphs = _learned_and_data(arguments)
    path, show = arguments.output, arguments.show
    write_report(model, graphs, path, show=show, n_clusters=arguments.clusters, megabytes=arguments.megabytes)
    _, predictor, graphs = shown_of(model, graphs)
    holdings = holdings_of(graphs, show)
    held = holdings.held + ([f"predictions ({predictor.answers[0]})"] if predictor else [])
    lines = [f"wrote {path}, which holds: {', '.join(held)}"]
    if isinstance(model, Predictor) and len(model.answers) > 1:
        lines.append(f"--answer chooses another: {', '.join(model.answers[1:])}")
    if left_out := holdings.left_out:
        more = f" and {len(left_out) - _MOST_NAMES:,} more" if len(left_out) > _MOST_NAMES else ""
        lines.append(f"left out: {', '.join(left_out[:_MOST_NAMES])}{more}; --show adds those of graphs and vertices")
    print_lines(*lines, file=sys.stderr if is_stream(path) else None)


def _learned_and_data(arguments: Namespace) -> tuple[Model | Predictor, Graphs]:
    """For a predictor, the data is read with its answer if it has that column."""
    path, content = arguments.model, read_stored(arguments.model)
    predictor = storing.parse(content, path).predictor if storing.is_predictor(content) else None
    if predictor is None:
        if arguments.answer is not None:
            raise InputError(f"--answer is for a file of somsd learn, and {path} holds only a map")
        return model_and_data(arguments)

    predictor = predictor if arguments.answer is None else predictor[arguments.answer]
    answer = predictor.answers[0]
    option = "class_" if predictor[answer].of == "classes" else "target"
    try:
        model, graphs = model_and_data(Namespace(**vars(arguments) | {option: getattr(arguments, option) or answer}))
    except InputError:  # New data need not have been measured. Any other fault comes again.
        model, graphs = model_and_data(arguments)
    predictor.model = model.level(predictor.levels - 1)
    return predictor, graphs
