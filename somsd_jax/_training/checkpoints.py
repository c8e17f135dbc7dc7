"""Checkpoints. One is an ordinary model file whose history is shorter than its settings promise."""

import time
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._base.errors import InputError
from .._base.files import PathLike, check_writable, read_bytes
from .._base.team import Team
from .._formats.storage import parse, save
from .._models.model import Model
from .run import identity_of

_WORK_PER_SAVE = 20
"""Train this many times as long as a save takes before the next, so that saving costs at most 5%."""


class Checkpoints:
    """Keeps the newest finished epoch on the first process's disk; `flush` writes one that is still waiting."""

    def __init__(self, path: PathLike | None, team: Team) -> None:
        self._path, self._team, self._due = path, team, 0.0
        if path is not None and not team.rank:
            check_writable(path)
        self._waiting: Model | None = None

    def offer(self, model: Model) -> None:
        self._waiting = model
        if time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        if self._path is not None and self._waiting is not None and not self._team.rank:
            start = time.monotonic()
            save(self._waiting, self._path)
            self._waiting, self._due = None, start + (_WORK_PER_SAVE + 1) * (time.monotonic() - start)

    def restore(self, identity: Mapping[str, Any]) -> tuple[Model, ...]:
        """The levels that the same run has begun; the last may be unfinished."""
        if self._path is None:
            raise InputError("to resume, name the checkpoint")
        own = None if self._team.rank or not Path(self._path).exists() else read_bytes(self._path).hex()
        if (content := self._team.gather(own)[0]) is None:
            warnings.warn(f"{self._path}: there is no checkpoint yet; training from the start", stacklevel=3)
            return ()
        saved = parse(bytes.fromhex(content), self._path)
        then = identity_of(saved._wiring, saved.settings)
        differing = [name for name in {**identity, **then} if then.get(name) != identity.get(name)]
        if differing:
            raise InputError(
                f"{self._path}: the checkpoint is of a run that differs in: {', '.join(differing)}; "
                "repeat that run's data and settings, or do not resume"
            )
        return saved.levels
