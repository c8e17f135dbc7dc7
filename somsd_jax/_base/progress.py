"""One line on standard error that says what is being done, once the screen has been silent for two seconds.

    with progress("fitting the read-out", len(folds), "fold") as task:
        for fold in folds:
            ...
            task.done += 1

A thread draws the line, so its clock runs during a single long call too, and counting costs nothing. Tasks nest.
"""

import shutil
import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")

_PATIENCE, _TICK = 2.0, 1.0


@dataclass(eq=False)
class Task:
    """Its owner keeps `done` up to date, and may set `total` and a short `note`."""

    name: str
    total: int | None
    unit: str
    done: int
    is_shown: bool
    note: str = ""
    _done_before: int = field(init=False)
    _start: float = field(init=False, default_factory=time.monotonic)

    def __post_init__(self) -> None:
        self._done_before = self.done

    def text(self, width: int) -> str:
        from tqdm import tqdm  # Most commands end before they need it.

        elapsed = time.monotonic() - self._start
        if not self.total:
            return f"{self.name} [{tqdm.format_interval(elapsed)}]"[:width]
        counts = {"unit": self.unit, "initial": self._done_before, "postfix": self.note}
        return tqdm.format_meter(self.done, self.total, elapsed, width, self.name, **counts)  # type: ignore[arg-type]


@contextmanager
def progress(
    name: str, total: int | None = None, unit: str = "it", *, done: int = 0, shown: bool | None = None
) -> Iterator[Task]:
    """A task, with a bar if it has a `total`. `name` is the project's own text.

    By default it is shown on a terminal, in a notebook, and inside a task that is shown, as all of a command is.
    `shown=False` also hides the tasks inside it. Those of other threads than the main one are hidden.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if shown is None:
        shown = is_main and (_LINE.tasks[-1].is_shown if _LINE.tasks else _is_watched())
    task = Task(name, total, unit, done, shown)
    if not (is_main or shown):
        yield task
        return
    with _LINE.showing(task):
        yield task


def tracked(items: Collection[T], name: str, unit: str = "it") -> Iterator[T]:
    """The items, as a task that counts them. For a `for` loop."""
    with progress(name, len(items), unit) as task:
        for item in items:
            yield item
            task.done += 1


@contextmanager
def line_wiped() -> Iterator[None]:
    """Around other output, which would run into the line."""
    with _LINE.lock:
        _LINE.draw("")
        yield
        _LINE.silent_since = time.monotonic()


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class _Line:
    def __init__(self) -> None:
        self.tasks: list[Task] = []
        self.lock, self.silent_since, self._width = threading.RLock(), 0.0, 0

    @contextmanager
    def showing(self, task: Task) -> Iterator[None]:
        ended = threading.Event()
        if task.is_shown and not any(outer.is_shown for outer in self.tasks):
            self.silent_since = time.monotonic()
            threading.Thread(target=self._tick, args=(ended,), daemon=True).start()
        self.tasks.append(task)
        try:
            yield
        finally:
            with self.lock:
                ended.set()
                self.tasks.remove(task)
                if not any(outer.is_shown for outer in self.tasks):
                    self.draw("")

    def _tick(self, ended: threading.Event) -> None:
        while not ended.wait(_TICK):
            with self.lock:
                shown = [task for task in self.tasks if task.is_shown]
                if shown and time.monotonic() - self.silent_since >= _PATIENCE:
                    # The outermost count says best how much is left.
                    task = next((task for task in shown if task.total), shown[-1])
                    self.draw(task.text(min(shutil.get_terminal_size().columns - 1, 120)))

    def draw(self, text: str) -> None:
        if text or self._width:
            with suppress(OSError, ValueError):  # A closed stream is no reason to stop the work.
                print("\r" + text.ljust(self._width), end="" if text else "\r", file=sys.stderr, flush=True)
            self._width = len(text)


_LINE = _Line()
