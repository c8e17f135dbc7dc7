"""`--shard`: one flag for several devices, and for several machines."""

import inspect
import re
import signal
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

import jax

from .._base.files import is_stream
from .._base.team import Team

_LAUNCH = re.compile(r"([0-9]+)/([0-9]+)@(\S+:[0-9]+)")
_LEAVING_SECONDS = 20
"""How long a process that has failed waits for the others. Those that succeed leave together."""


def add_shard_flag(parser: Any) -> None:
    meaning = "use all devices; with a value, as process I (from 0) of N, where process 0 listens on HOST:PORT"
    parser.add_argument("--shard", nargs="?", const=(), type=_launch, metavar="I/N@HOST:PORT", help=meaning)


def team_of(arguments: Namespace) -> Team:
    return Team(getattr(arguments, "shard", None) is not None)


def connect(arguments: Namespace) -> None:
    """Before anything touches a device."""
    if launch := getattr(arguments, "shard", None):
        rank, size, address = launch
        # JAX 0.7 lacks the option, and waits its own five minutes.
        can_leave_early = "shutdown_timeout_seconds" in inspect.signature(jax.distributed.initialize).parameters
        leaving: dict[str, Any] = {"shutdown_timeout_seconds": _LEAVING_SECONDS} if can_leave_early else {}
        jax.distributed.initialize(
            address,
            size,
            rank,
            cluster_detection_method="deactivate",
            coordinator_bind_address=address,  # JAX would listen on every interface.
            **leaving,
        )
        # JAX's preemption service has caught the signal, so a scheduler could not stop the job.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def own_output(arguments: Namespace) -> str:
    """With several processes, each writes the results of its own graphs: winners.csv becomes 0-winners.csv."""
    team, path = team_of(arguments), Path(arguments.output)
    return arguments.output if team.size == 1 or is_stream(path) else str(path.parent / f"{team.rank}-{path.name}")


def _launch(text: str) -> tuple[int, int, str]:
    found = _LAUNCH.fullmatch(text)
    if found is None or int(found[1]) >= int(found[2]):
        raise ArgumentTypeError(f"expected I/N@HOST:PORT with I under N, such as 0/2@10.0.0.1:9876; got {text!r}")
    return int(found[1]), int(found[2]), found[3]
