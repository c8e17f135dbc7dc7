"""`somsd train`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from .._base.errors import InputError
from .._base.files import is_stream
from .._base.tables import write_csv
from .._base.team import sharing
from .._model.checkpoints import check_replaceable
from .._model.files.earlier import earlier_release, with_defaults_of
from .._model.files.storage import kind_of_file, save
from .._model.fit import fit
from .._model.model import Model, rows_of
from .arguments import Commands, add_command, check_outputs, read_data
from .destinations import inputs_of
from .fit_flags import add_fit_flags, add_monitor_flags
from .output import print_lines, print_meanings, print_table
from .settings import fit_settings, monitors_from, mu_from, start_from
from .sharding import add_shard_flag, team_of


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "train", _train, "train a map, or a contextual model")
    parser.add_data()
    parser.add_output("MODEL", "the model file")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: 0")
    parser.add_argument("--quiet", action="store_true", help="show no progress and no summary")
    parser.add_backend()
    add_shard_flag(parser)

    add_fit_flags(parser)

    add = parser.add_argument_group("following a run").add_argument
    add_monitor_flags(add)
    add("--checkpoint", metavar="FILE", help="kept until the model is written (default: MODEL.checkpoint)")
    add("--resume", action="store_true", help="go on from the checkpoint of the same command")


def _train(arguments: Namespace) -> None:
    mu_from(arguments)  # A mistake in the weights should not wait for the data.
    start = start_from(arguments)
    like = start if isinstance(start, Model) else None
    checkpoint = arguments.checkpoint or (None if is_stream(arguments.output) else f"{arguments.output}.checkpoint")
    team = team_of(arguments)
    if team.size > 1 and arguments.monitor:
        raise InputError("--monitor would see only one process's graphs; evaluate the finished model")
    if not team.rank:
        check_outputs([arguments.output, arguments.history, checkpoint], inputs_of(arguments))
    if checkpoint and not (arguments.resume or team.rank):
        check_replaceable(checkpoint, [])
    graphs = read_data(arguments.data, arguments, like or (earlier_release(checkpoint) if arguments.resume else None))
    with sharing(team):
        if arguments.resume:
            graphs, _ = with_defaults_of(checkpoint, graphs, None)
        settings = fit_settings(arguments, graphs, start)
    monitors = monitors_from(arguments, graphs, like)
    try:
        model = fit(
            graphs,
            seed=arguments.seed,
            **settings,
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
        print_meanings(names)
    if checkpoint and kind_of_file(checkpoint) == "finished":
        Path(checkpoint).unlink()
    if not (arguments.quiet or is_stream(arguments.output)):
        print_lines(f"wrote {arguments.output}: {model}, mean label error {model.history['label_error'][-1]:.6g}")


def _history(model: Model) -> tuple[list[str], list[list[Any]]]:
    rows = [{"level": i, **row} for i, level in enumerate(model.levels) for row in rows_of(level)]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return names, [[row.get(name) for name in names] for row in rows]
