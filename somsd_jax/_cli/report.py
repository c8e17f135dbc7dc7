"""`somsd report`: the explorer's page."""

import sys
from argparse import Namespace

from .._base.files import is_stream
from .._page.explorer import MEGABYTES, write_report
from .._page.holdings import as_model_reads, holdings_of
from .arguments import Commands, add_command, model_and_data, names
from .output import print_lines

_MOST_NAMES = 20


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "report", _report, "write a page that explores the map in a browser, offline")
    parser.add_model()
    parser.add_data()
    parser.add_output("FILE.html", "the page")
    meaning = "attributes for the page to hold, besides the ids, labels, class, target, words and SMILES"
    parser.add_argument("--show", type=names, action="extend", default=[], metavar="A[,B]", help=meaning)
    parser.add_argument("--clusters", type=int, metavar="N", help="how many regions (default: 10)")
    meaning = f"the file's size, beyond which it holds a sample of the graphs (default: {MEGABYTES})"
    parser.add_argument("--megabytes", type=int, default=MEGABYTES, metavar="N", help=meaning)


def _report(arguments: Namespace) -> None:
    model, graphs = model_and_data(arguments)
    path, show = arguments.output, arguments.show
    write_report(model, graphs, path, show=show, n_clusters=arguments.clusters, megabytes=arguments.megabytes)
    holdings = holdings_of(as_model_reads(model, graphs), show)
    lines = [f"wrote {path}, which holds: {', '.join(holdings.held)}"]
    if left_out := holdings.left_out:
        more = f" and {len(left_out) - _MOST_NAMES:,} more" if len(left_out) > _MOST_NAMES else ""
        lines.append(f"left out: {', '.join(left_out[:_MOST_NAMES])}{more}; --show adds those of graphs and vertices")
    print_lines(*lines, file=sys.stderr if is_stream(path) else None)
