"""`somsd train`."""

import warnings
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any, get_args

from .._analysis.evaluation import Monitor
from .._base.errors import InputError
from .._base.files import is_stream
from .._data.graphs import Graphs
from .._formats.storage import save
from .._inputs.lattice import Lattice, Topology, default_grid
from .._models.model import Model
from .._training.fit import fit
from ..core._contexts.context import Context, Name
from ..core._run.adaptive import AdaptiveMu
from ..core._run.mu_plan import Mu
from ..core._run.rules import Batch, Online, Rule
from ..core._run.schedules import Decay, Shape
from ..core._run.weights import mu_from_squared
from ..core._steps.neighbourhood import Neighbourhood
from .arguments import Commands, add_command, check_outputs, grid, numbers, read_data
from .labels import add_label_flags, labels_from
from .output import print_table, write_csv
from .sharding import add_shard_flag, team_of


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "train", _train, "train a map, or a contextual model")
    parser.add_data()
    parser.add_output("MODEL", "the model file")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: 0")
    parser.add_argument("--quiet", action="store_true", help="show no progress and no summary")
    add_shard_flag(parser)

    add = parser.add_argument_group("the map").add_argument
    add("--grid", type=grid, metavar="WxH", help="default: about 10 x sqrt(vertices) units")
    add("--lattice", choices=get_args(Topology), default="hexagonal", help="default: hexagonal")
    add("--slots", type=int, metavar="O", help="further children are folded (default: the data's, up to 1024)")
    add("--strict", action="store_true", help="refuse such children, now and when the model is used")
    add_label_flags(parser)

    add = parser.add_argument_group("the rule").add_argument
    add("--rule", choices=("batch", "online"), default="batch", help="default: batch")
    add("--epochs", type=int, metavar="N", help=f"for each level (default: {Batch.epochs}; online {Online.epochs})")
    add("--neighbourhood", choices=get_args(Neighbourhood), default="gaussian", help="default: gaussian")
    add("--radius", type=float, metavar="R", help="where the radius starts")
    add("--final-radius", type=float, metavar="R", help="where it ends")
    add("--radius-decay", choices=get_args(Shape), help="default: exponential; online linear")
    add("--rate", type=float, metavar="A", help="where the online rule's rate starts (default: 1)")
    add("--final-rate", type=float, metavar="A", help="where it ends (default: exp(-4) of its start)")
    add("--rate-decay", choices=get_args(Shape), help="default: gaussian")

    group = parser.add_argument_group("the weights of the label, the children and the parents (default: automatic)")
    add = group.add_mutually_exclusive_group().add_argument
    add("--mu", type=numbers, metavar="A[,B[,C]]", help="as in the papers; A alone means A,1-A")
    add("--mu-squared", type=numbers, metavar="A[,B[,C]]", help="on squared differences, as in the C program")
    add = group.add_mutually_exclusive_group().add_argument
    add("--final-mu", type=float, metavar="A", help="move mu1 geometrically from --mu to this")
    add("--adaptive-mu", action="store_true", help="steer mu1 after each epoch, starting from --mu if given")

    add = parser.add_argument_group("contextual models").add_argument
    add("--context", choices=get_args(Name), help="what a vertex reads (default with --levels: parents)")
    add("--levels", type=_levels, metavar="L|auto", help="the maps of a stack (default with --context: 3)")
    add("--depth", type=int, metavar="D", help="ancestors: the steps up and down (default: 2)")
    add("--sweeps", type=int, metavar="N", help="single maps: the cap on an encoding's sweeps (default: 10)")
    add("--anchors", type=int, metavar="A", help="pooled: sample the bumps on A x A points (default: 10)")
    add("--parent-slots", type=int, metavar="Q", help="default: the largest in-degree")

    add = parser.add_argument_group("following a run").add_argument
    add("--history", metavar="FILE.csv", help="write a row for each epoch")
    add("--monitor", metavar="NAME[,NAME]", help="indices to add to the history, such as E_somsd,C_0,C_pi_1")
    add("--monitor-data", metavar="DATA", help="also measure them on this data, as test_NAME")
    add("--checkpoint", metavar="FILE", help="kept until the model is written (default: MODEL.checkpoint)")
    add("--resume", action="store_true", help="go on from the checkpoint of the same command")


def _levels(text: str) -> int | str:
    if text != "auto" and not text.removeprefix("-").isdecimal():
        raise ArgumentTypeError(f"expected a whole number or auto; got {text!r}")
    return text if text == "auto" else int(text)


def _train(arguments: Namespace) -> None:
    rule, mu, context = _rule(arguments), _mu(arguments), _context(arguments)
    checkpoint = arguments.checkpoint or (None if is_stream(arguments.output) else f"{arguments.output}.checkpoint")
    team = team_of(arguments)
    if team.size > 1 and arguments.monitor:
        raise InputError("--monitor would see only one process's graphs; evaluate the finished model")
    outputs = [] if team.rank else [arguments.output, checkpoint, arguments.history]
    check_outputs(outputs, [arguments.data, arguments.monitor_data, arguments.vectors])
    graphs = read_data(arguments.data, arguments)
    width, height = arguments.grid or default_grid(int(team.total(graphs.n_vertices)))
    monitors = _monitors(arguments, graphs)
    if checkpoint and Path(checkpoint).is_file() and not (arguments.resume or team.rank):
        warnings.warn(f"starting afresh, which replaces {checkpoint}; --resume would go on from it", stacklevel=1)
    try:
        model = fit(
            graphs,
            seed=arguments.seed,
            grid=Lattice(width, height, arguments.lattice),
            rule=rule,
            mu=mu,
            context=context,
            labels=labels_from(arguments, graphs),
            slots=arguments.slots,
            strict=arguments.strict,
            monitors=monitors,
            checkpoint=checkpoint,
            resume=arguments.resume,
            progress=not arguments.quiet,
            shard=team.shard,
        )
    except (KeyboardInterrupt, ConnectionAbortedError) as interrupt:
        if checkpoint and Path(checkpoint).is_file():
            interrupt.add_note(f"repeat the command with --resume to go on from {checkpoint}")
        raise
    if team.rank:
        return
    save(model, arguments.output)
    if arguments.history:
        write_csv(arguments.history, *_history(model))
    elif monitors:
        names, rows = _history(model)
        print_table([names, *rows])
    if checkpoint and not is_stream(checkpoint):
        Path(checkpoint).unlink(missing_ok=True)
    if not (arguments.quiet or is_stream(arguments.output)):
        print(f"wrote {arguments.output}: {model}, label error {model.history['label_error'][-1]:.6g}")


def _rule(arguments: Namespace) -> Rule:
    radius = Decay(arguments.radius, arguments.final_radius, arguments.radius_decay)
    rate = Decay(arguments.rate, arguments.final_rate, arguments.rate_decay)
    options: dict[str, Any] = {"radius": radius, "neighbourhood": arguments.neighbourhood}
    if arguments.epochs is not None:
        options["epochs"] = arguments.epochs
    if arguments.rule == "online":
        return Online(rate=rate, **options)
    if rate != Decay():
        raise InputError("the batch rule has no rate; add --rule online, or leave the rate out")
    return Batch(**options)


def _mu(arguments: Namespace) -> Mu:
    mu = arguments.mu
    if squared := arguments.mu_squared:
        if len(squared) == 1 and squared[0] > 1:
            raise InputError(f"a single --mu-squared A means A,1-A, so it must be from 0 to 1; got {squared[0]:g}")
        mu = mu_from_squared(squared if len(squared) > 1 else (squared[0], 1 - squared[0]))
    if not arguments.adaptive_mu and arguments.final_mu is None:
        return mu
    if arguments.mu_squared or len(mu or ()) > 1 or (mu is None and not arguments.adaptive_mu):
        raise InputError("--adaptive-mu and --final-mu start from one weight, given as --mu A")
    start = mu[0] if mu else None
    return AdaptiveMu(start) if arguments.adaptive_mu else Decay(start, arguments.final_mu, "exponential")


def _context(arguments: Namespace) -> Context | None:
    options = {name: getattr(arguments, name) for name in ("levels", "depth", "sweeps", "anchors", "parent_slots")}
    if arguments.context is not None or arguments.levels is not None:
        return Context(arguments.context or "parents", **options)
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} is for a contextual model; add --context or --levels")
    return None


def _monitors(arguments: Namespace, graphs: Graphs) -> list[Monitor]:
    if arguments.monitor is None:
        if arguments.monitor_data:
            raise InputError("--monitor-data needs --monitor, to say what to measure")
        return []
    names = [name.strip() for name in arguments.monitor.split(",")]
    monitors = [Monitor(graphs, names)]
    if arguments.monitor_data:
        other = read_data(arguments.monitor_data, arguments)
        monitors.append(Monitor(other, names, prefix="test_", train=graphs))
    return monitors


def _history(model: Model) -> tuple[list[str], list[list[Any]]]:
    rows = [{"level": i, **row} for i, level in enumerate(model.levels) for row in level._rows]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return names, [[row.get(name) for name in names] for row in rows]
