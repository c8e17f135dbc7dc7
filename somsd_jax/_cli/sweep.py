"""`somsd sweep`."""

import itertools
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from .._base.errors import InputError, check_whole
from .._base.files import is_stream
from .._data.graphs import Graphs
from .._inputs.labels import Labels
from .._model.model import Model
from .arguments import Commands, add_command, grid, names, numbers, read_data
from .fit_flags import add_fit_flags, add_monitor_flags
from .labels import Add
from .settings import fit_settings, monitors_from, start_from
from .sharding import add_shard_flag, team_of

if TYPE_CHECKING:
    from .._sweeps.choices import Choice

_DEPTH = 2


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "sweep", _sweep, "train with several seeds and settings, and compare the results")
    parser.add_data()
    parser.add_output("FILE.csv", "a row for each level of each run; runs that it already holds are not repeated")
    add: Add = parser.add_argument
    add("--seeds", type=int, required=True, metavar="N", help="the runs of each combination of settings")
    add("--seed", type=int, default=0, metavar="S", help="the first seed (default: 0)")
    add("--test", metavar="DATA", help="graphs to classify, or whose target to predict")
    add("--per", choices=("graph",), help="classify the graphs by their roots' classes, where all vertices have one")
    add("--workers", type=int, metavar="N", help="the runs at a time (default: one for each core, up to 8)")
    add("--quiet", action="store_true", help="show no progress and no summary")
    parser.add_backend()
    add_shard_flag(parser)

    add = parser.add_argument_group("the summary").add_argument
    add("--show", type=names, action="extend", metavar="NAME[,NAME]", help="the columns to average")
    meaning = "also give each setting's difference from this one, such as rule=batch"
    add("--baseline", type=_baseline, action="extend", nargs="+", metavar="SETTING=VALUE", help=meaning)
    add("--style", choices=("text", "markdown", "latex"), default="text", help="default: text")
    add("--confidence", type=float, default=0.95, metavar="C", help="of the intervals (default: 0.95)")
    add("--decimals", type=int, metavar="N", help="default: as many as give an interval two digits")

    defaults: dict[str, Any] = {}
    add_fit_flags(parser, lambda group: partial(_add_with_many_values, group, defaults))
    parser.set_defaults(varied=defaults)
    add_monitor_flags(parser.add_argument_group("following the runs").add_argument)
    parser.epilog = "Give a setting several values, as in --mu 0.1 0.5, and every combination is tried."


def _add_with_many_values(group: Any, defaults: dict[str, Any], flag: str, **options: Any) -> None:
    """Notes the flag's default in `defaults`, so that a flag which is left out parses as None."""
    if "action" not in options and flag != "--vectors":
        defaults[flag[2:].replace("-", "_")] = options.pop("default", None)
        options |= {"nargs": "*" if options.pop("const", None) else "+", "action": "extend"}
    group.add_argument(flag, **options)


def _baseline(text: str) -> dict[str, Any]:
    """A flag and its value, as the table's columns spell them."""
    name, has_value, value = text.partition("=")
    if not (name and has_value):
        raise ArgumentTypeError(f"expected a setting and its value, such as rule=batch; got {text!r}")
    if name == "grid":
        return dict(zip(("width", "height"), grid(value), strict=True))
    if name == "lattice":
        return {"topology": value}
    try:
        value = " ".join(f"{number:g}" for number in numbers(value))
    except ArgumentTypeError:
        value = "automatic" if (name, value) == ("mu", "auto") else value
    return {name.replace("-", "_"): value}


def _sweep(arguments: Namespace) -> None:
    # pandas is slow to import, and the other commands do not need it.
    from .._sweeps import by_epoch
    from .._sweeps.running import Measuring, run_choices
    from .._sweeps.table import merge_into
    from .sweep_summary import check_summary_flags, print_summary

    team, starts = team_of(arguments), {text: start_from(Namespace(start=text)) for text in arguments.start or [None]}
    models = {text: start for text, start in starts.items() if isinstance(start, Model)}
    check_whole("--seeds", arguments.seeds, 1, 100_000)
    check_summary_flags(arguments)
    if arguments.history and not arguments.monitor:
        raise InputError("--history needs --monitor, to say what to measure")

    # The processes share out the runs, so each reads all the data.
    whole, like = Namespace(**vars(arguments) | {"shard": None}), next(iter(models.values()), None)
    graphs = read_data(arguments.data, whole, like)
    test = read_data(arguments.test, whole, like) if arguments.test else None
    if arguments.per:
        graphs = graphs.with_classes(graphs.classes)
        test = None if test is None else test.with_classes(test.classes)
    measuring = Measuring(graphs, test, _DEPTH, monitors_from(whole, graphs, like))
    choices, path = list(_choices(arguments, graphs, starts)), None if is_stream(arguments.output) else arguments.output
    try:
        table = run_choices(choices, measuring, path, arguments.workers, not arguments.quiet, team)
    except KeyboardInterrupt as interrupt:
        if path:
            interrupt.add_note(f"the same command goes on from the finished runs in {path}")
        raise
    if team.rank:
        return
    if path is None:
        merge_into(arguments.output, table)
    if arguments.history:
        merge_into(arguments.history, by_epoch(table))
    if path and not arguments.quiet:
        print_summary(table, arguments)


def _choices(arguments: Namespace, graphs: Graphs, starts: dict[str | None, Any]) -> Iterator["Choice"]:
    from .._sweeps.choices import Choice

    tried = [fit_settings(own, graphs, starts[own.start]) for own in _combinations(arguments)]
    shown = {name for name in ("slots", "strict", "start", "supervised", "restarts") if getattr(arguments, name)}
    if len(arguments.recipe or ()) > 1:
        shown.add("recipe")
    if any(settings["labels"] != Labels() for settings in tried):
        shown.add("labels")
    for settings, seed in itertools.product(tried, range(arguments.seed, arguments.seed + arguments.seeds)):
        yield Choice(settings | {"seed": seed}, shown, {})


def _combinations(arguments: Namespace) -> Iterator[Namespace]:
    """The flags of one `somsd train` after the other. A rate or a strength goes only to the runs that have one."""
    values = {name: getattr(arguments, name) or [default] for name, default in arguments.varied.items()}
    if arguments.supervised == []:
        values["supervised"] = ["append"]
    for combination in itertools.product(*values.values()):
        own = dict(zip(values, combination, strict=True))
        if own["rule"] == "batch" and "online" in values["rule"]:
            own |= dict.fromkeys(["rate", "final_rate", "rate_decay"])
        if own["supervised"] == "none" and set(values["supervised"]) != {"none"}:
            own["strength"] = None
        yield Namespace(**vars(arguments) | own)
