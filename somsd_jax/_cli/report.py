"""`somsd report`: the explorer's page."""

from argparse import Namespace

from .._explore.report.explorer import MEGABYTES, write_report
from .arguments import Commands, add_command, model_and_data


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "report", _report, "write a page that explores the map in a browser, offline")
    parser.add_model()
    parser.add_data()
    parser.add_output("FILE.html", "the page")
    parser.add_argument("--clusters", type=int, metavar="N", help="how many regions (default: 10)")
    meaning = f"the file's size, beyond which it holds a sample of the graphs (default: {MEGABYTES})"
    parser.add_argument("--megabytes", type=int, default=MEGABYTES, metavar="N", help=meaning)


def _report(arguments: Namespace) -> None:
    model, graphs = model_and_data(arguments)
    write_report(model, graphs, arguments.output, n_clusters=arguments.clusters, megabytes=arguments.megabytes)
