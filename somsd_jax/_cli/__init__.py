"""The `somsd` command. Results go to standard output; progress, warnings and errors to standard error."""

import importlib
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .._base import interrupts
from .._base.errors import InputError
from .._base.progress import progress
from .._inputs.notices import LOG
from .arguments import Parser
from .compilations import keep_compilations
from .destinations import check_destinations
from .output import print_lines
from .sharding import connect, team_of

_MODULES = {
    "demo": ["demo"],
    "data": ["generate", "info"],
    "train": ["train"],
    "sweep": ["sweep"],
    "apply": ["map", "embed", "evaluate", "export"],
    "learn": ["learn"],
    "predict": ["predict", "markers"],
    "search": ["similar"],
    "describe": ["describe"],
    "outliers": ["outliers"],
    "cluster": ["cluster"],
    "atlas": ["atlas"],
    "report": ["report"],
    "plot": ["plot"],
}


def main(argv: Sequence[str] | None = None, *, is_program: bool = False) -> int:
    """Run one command, and return its exit status. As the program, it keeps compilations and shows its progress."""
    from .. import __version__

    parser = Parser(prog="somsd", description="Self-organizing maps for trees and graphs.")
    parser.add_argument("--version", action="version", version=f"somsd {__version__}")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    argv = sys.argv[1:] if argv is None else argv
    # A command waits only for its own imports.
    for module in [module for module, own in _MODULES.items() if set(argv[:1]) & set(own)] or _MODULES:
        importlib.import_module(f"{__name__}.{module}").add_commands(commands)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(), _showing_notes():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = _show_warning
            arguments = parser.parse_args(argv)
            if is_program:
                keep_compilations()
            connect(arguments)
            team = team_of(arguments)
            is_shown = is_program and not (team.rank or getattr(arguments, "quiet", False))
            with team.together(), progress(f"somsd {arguments.command}", shown=is_shown):
                check_destinations(arguments)
                arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        print_lines(f"somsd: error: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("somsd: error: out of memory; use a smaller grid or less data", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print_lines("; ".join([interrupts.MESSAGE, *getattr(interrupt, "__notes__", [])]), file=sys.stderr)
        return interrupts.STATUS
    except ConnectionAbortedError as error:
        print_lines("; ".join([f"somsd: error: {error}", *getattr(error, "__notes__", [])]), file=sys.stderr)
        os._exit(1)  # At a normal exit, JAX would wait for the process that has gone, and then abort.
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print_lines(f"somsd: warning: {message}", file=sys.stderr)


@contextmanager
def _showing_notes() -> Iterator[None]:
    """Each one once, as a command may map the same data several times."""
    shown: set[str] = set()

    def show(record: logging.LogRecord) -> bool:
        if record.msg not in shown:
            shown.add(record.msg)
            print_lines(f"somsd: note: {record.msg}", file=sys.stderr)
        return False

    level = LOG.level
    LOG.setLevel(logging.INFO)
    LOG.addFilter(show)
    try:
        yield
    finally:
        LOG.removeFilter(show)
        LOG.setLevel(level)
