"""Checkpoints. One is an ordinary model file, marked so that a later run may replace it."""

import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._base.errors import InputError
from .._base.files import PathLike, check_writable, read_bytes, write_bytes
from .._base.team import processes
from ..core._internal import describe_parts, is_same_part
from .files.storage import as_bytes, header_in, kind_of_file, parse
from .model import Model, on_every_level, spec_of
from .run import Run, identity_of

_WORK_PER_SAVE = 20
"""Train this many times as long as a save takes before the next, so that saving costs at most 5%."""


class Checkpoints:
    """Keeps the newest finished epoch on the first process's disk; `flush` writes one that is still waiting."""

    def __init__(self, path: PathLike | None) -> None:
        self._path, self._team, self._due = path, processes(), 0.0
        if path is not None and not self._team.rank:
            check_writable(path)
        self._waiting: Model | None = None

    def offer(self, model: Model) -> None:
        self._waiting = model
        if time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        if self._path is not None and self._waiting is not None and not self._team.rank:
            start = time.monotonic()
            write_bytes(self._path, as_bytes(self._waiting, is_checkpoint=True))
            self._waiting, self._due = None, start + (_WORK_PER_SAVE + 1) * (time.monotonic() - start)

    def start_afresh(self) -> tuple[Model, ...]:
        """No levels; and an error if the file holds something that must not be lost."""
        if self._path is not None and not self._team.rank:
            check_replaceable(self._path)
        return ()

    def restore(self, run: Run) -> tuple[Model, ...]:
        """The levels that the same run has begun; the last may be unfinished."""
        if self._path is None:
            raise InputError("to resume, name the checkpoint")
        own = None if self._team.rank or not Path(self._path).exists() else read_bytes(self._path).hex()
        if (content := self._team.gather(own)[0]) is None:
            warnings.warn(f"{self._path}: there is no checkpoint yet; training from the start", stacklevel=3)
            return ()
        header, given = header_in(bytes.fromhex(content), self._path), describe_parts(run.spec)
        self._check_same([f"own {role}" for role in header["parts"].keys() ^ given.keys()])
        saved = parse(bytes.fromhex(content), self._path, parts={role: getattr(run.spec, role) for role in given})
        then, now = identity_of(spec_of(saved), saved.settings), run.identity
        self._check_same([name for name in now | then if not _is_same_setting(then.get(name), now.get(name))])
        if len(saved.levels) < run.spec.n_levels and not (header["checkpoint"] or header["version"] < 3):
            check_replaceable(self._path)
        return on_every_level(saved, _spec=run.spec, _unfinished=None).levels

    def _check_same(self, differing: list[str]) -> None:
        if differing:
            raise InputError(
                f"{self._path}: the checkpoint is of a run that differs in: {', '.join(differing)}; repeat that run's "
                "data and settings, or go on from its model with start= (--start)"
            )


def _is_same_setting(stored: Any, given: Any) -> bool:
    """A part of the user's own is known by results that another device may round differently."""
    are_parts = all(isinstance(setting, dict) and "results" in setting for setting in (stored, given))
    return is_same_part(stored, given) if are_parts else stored == given


def check_replaceable(path: PathLike, kinds: Sequence[str] = ("finished",)) -> None:
    """For a run that starts afresh."""
    kind = kind_of_file(path)
    if kind == "unfinished":
        raise InputError(f"{path} holds an unfinished run; add --resume (resume=True) to go on from it, or remove it")
    if kind not in (None, *kinds):
        held = "something other than a checkpoint" if kind == "other" else "a finished model"
        raise InputError(f"{path}: the file holds {held}, which a checkpoint would replace; choose another name")
