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
from .._inputs.lattice import Topology
from .._models.model import Model, record_of
from .._training.checkpoints import check_replaceable, earlier_release, kind_of_file
from .._training.fit import fit
from ..core._contexts.builtin import KINDS
from ..core._contexts.context import Context
from ..core._contexts.schemas import usual_context
from ..core._run.rules import Batch, Online, rule_for
from ..core._run.schedules import Shape
from ..core._steps.neighbourhood import NAMES
from ..core._steps.teacher import Form
from .arguments import Commands, add_command, check_outputs, grid, numbers, read_data
from .labels import add_label_flags, labels_from
from .output import print_lines, print_table, write_csv
from .settings import context_from, lattice_from, mu_from, rule_from, start_from, supervised_from
from .sharding import add_shard_flag, team_of


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "train", _train, "train a map, or a contextual model")
    parser.add_data()
    parser.add_output("MODEL", "the model file")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: 0")
    parser.add_argument("--quiet", action="store_true", help="show no progress and no summary")
    parser.add_backend()
    add_shard_flag(parser)

    add = parser.add_argument_group("the map").add_argument
    add("--grid", type=grid, metavar="WxH", help="default: about 10 x sqrt(vertices) units")
    add("--lattice", choices=get_args(Topology), help="default: hexagonal")
    add("--periodic", action="store_true", help="join opposite edges into a torus")
    add("--start", metavar="pca|MODEL", help="the labels' principal plane, or a trained model to go on from")
    add(
        "--slots",
        type=_number_or_auto,
        metavar="O|auto",
        help="further children are folded (default: the data's, up to 1024)",
    )
    add("--strict", action="store_true", help="refuse such children, now and when the model is used")
    add_label_flags(parser)

    add = parser.add_argument_group("the rule").add_argument
    add("--rule", choices=("batch", "online"), help="default: batch, unless the context suits online")
    add("--epochs", type=int, metavar="N", help=f"for each level (default: {Batch.epochs}; online {Online.epochs})")
    add("--neighbourhood", choices=NAMES, default="gaussian", help="default: gaussian")
    add("--radius", type=float, metavar="R", help="where the radius starts")
    add("--final-radius", type=float, metavar="R", help="where it ends")
    add("--radius-decay", choices=get_args(Shape), help="default: exponential; online linear")
    add("--rate", type=float, metavar="A", help="where the online rule's rate starts (default: 1)")
    add("--final-rate", type=float, metavar="A", help="where it ends (default: exp(-4) of its start)")
    add("--rate-decay", choices=get_args(Shape), help="default: gaussian")

    add("--supervised", nargs="?", const="append", choices=get_args(Form), help="train with the classes")
    add("--strength", type=float, metavar="S", help="of the supervision")

    group = parser.add_argument_group("the weights of the label, the children and the parents (default: automatic)")
    add = group.add_mutually_exclusive_group().add_argument
    add("--mu", type=numbers, metavar="A[,B[,C]]", help="as in the papers; A alone means A,1-A")
    add("--mu-squared", type=numbers, metavar="A[,B[,C]]", help="on squared differences, as in the C program")
    add = group.add_mutually_exclusive_group().add_argument
    add("--final-mu", type=float, metavar="A", help="move mu1 geometrically from --mu to this")
    add("--adaptive-mu", action="store_true", help="steer mu1 after each epoch, starting from --mu if given")

    add = parser.add_argument_group("contextual models").add_argument
    add("--context", choices=KINDS, help="what a vertex reads (default: pooled for cycles, else parents)")
    add("--levels", type=_number_or_auto, metavar="L|auto", help="the maps of a stack (default with --context: 3)")
    add("--depth", type=int, metavar="D", help="ancestors: the steps up and down (default: 2)")
    add("--sweeps", type=int, metavar="N", help="single maps: the cap on an encoding's sweeps (default: 10)")
    add("--anchors", type=int, metavar="A", help="pooled: sample the bumps on A x A points (default: 10)")
    add("--memory", type=float, metavar="B", help="merge, tkm: the share of the past that each step keeps")
    add("--parent-slots", type=int, metavar="Q", help="default: the largest in-degree")

    add = parser.add_argument_group("following a run").add_argument
    add("--history", metavar="FILE.csv", help="write a row for each epoch")
    add("--monitor", metavar="NAME[,NAME]", help="indices to add to the history, such as E_somsd,C_0,C_pi_1")
    add("--monitor-data", metavar="DATA", help="also measure them on this data, as test_NAME")
    add("--checkpoint", metavar="FILE", help="kept until the model is written (default: MODEL.checkpoint)")
    add("--resume", action="store_true", help="go on from the checkpoint of the same command")


def _number_or_auto(text: str) -> int | str:
    if text != "auto" and not text.removeprefix("-").isdecimal():
        raise ArgumentTypeError(f"expected a whole number or auto; got {text!r}")
    return text if text == "auto" else int(text)


def _train(arguments: Namespace) -> None:
    mu, start = mu_from(arguments), start_from(arguments)
    like = start if isinstance(start, Model) else None
    checkpoint = arguments.checkpoint or (None if is_stream(arguments.output) else f"{arguments.output}.checkpoint")
    team = team_of(arguments)
    if team.size > 1 and arguments.monitor:
        raise InputError("--monitor would see only one process's graphs; evaluate the finished model")
    outputs = [] if team.rank else [arguments.output, checkpoint, arguments.history]
    check_outputs(
        outputs, [arguments.data, arguments.monitor_data, arguments.vectors, arguments.start if like else None]
    )
    is_afresh = not (arguments.resume or team.rank)
    if checkpoint and is_afresh:
        check_replaceable(checkpoint, ["unfinished"])
    graphs = read_data(arguments.data, arguments, like or (earlier_release(checkpoint) if arguments.resume else None))
    is_chosen = like or arguments.context or arguments.slots not in (None, "auto") or arguments.parent_slots is not None
    context = context_from(arguments, "parents" if is_chosen else usual_context(graphs, team))
    model_context = context or (like and like.context) or Context()
    rule = rule_from(arguments, rule_for(model_context))
    monitors = _monitors(arguments, graphs, like)
    if checkpoint and is_afresh and Path(checkpoint).is_file():
        warnings.warn(f"starting afresh, which replaces {checkpoint}; --resume would go on from it", stacklevel=1)
    try:
        model = fit(
            graphs,
            seed=arguments.seed,
            grid=lattice_from(arguments, int(team.total(graphs.n_vertices)), model_context, like),
            rule=rule,
            mu=mu,
            context=context,
            labels=labels_from(arguments, graphs),
            slots=arguments.slots,
            strict=arguments.strict,
            backend=arguments.backend,
            start=start,
            supervised=supervised_from(arguments),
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
    if checkpoint and kind_of_file(checkpoint) == "finished":
        Path(checkpoint).unlink()
    if not (arguments.quiet or is_stream(arguments.output)):
        print_lines(f"wrote {arguments.output}: {model}, label error {model.history['label_error'][-1]:.6g}")


def _monitors(arguments: Namespace, graphs: Graphs, like: Model | None) -> list[Monitor]:
    if arguments.monitor is None:
        if arguments.monitor_data:
            raise InputError("--monitor-data needs --monitor, to say what to measure")
        return []
    names = [name.strip() for name in arguments.monitor.split(",")]
    monitors = [Monitor(graphs, names)]
    if arguments.monitor_data:
        other = read_data(arguments.monitor_data, arguments, like)
        monitors.append(Monitor(other, names, prefix="test_", train=graphs))
    return monitors


def _history(model: Model) -> tuple[list[str], list[list[Any]]]:
    rows = [{"level": i, **row} for i, level in enumerate(model.levels) for row in record_of(level).rows]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return names, [[row.get(name) for name in names] for row in rows]
