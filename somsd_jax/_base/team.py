"""The processes of a sharded run, and the small facts that they exchange. A lone process is a team of one.

What a run learns from its data, such as a range or a count, goes through `processes()`. That is this process alone,
except inside `sharing`, so no other signature knows of sharding.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from .errors import InputError
from .tracing import is_traced


class _SharedError(InputError):
    """One that every process already knows of."""


@dataclass(frozen=True)
class Team:
    """With `shard`, all the processes of `jax.distributed`. Each must make the same calls in the same order."""

    shard: bool = False

    @property
    def size(self) -> int:
        return jax.process_count() if self.shard else 1

    @property
    def rank(self) -> int:
        return jax.process_index() if self.shard else 0

    def share(self, n_items: int) -> slice:
        """This process's run of n items."""
        return slice(n_items * self.rank // self.size, n_items * (self.rank + 1) // self.size)

    def gather(self, value: Any) -> list[Any]:
        """Every process's value, by rank. Between processes it travels as JSON, and arrays arrive as lists."""
        if self.size == 1:
            return [value]
        messages = _exchange({"value": value})
        for rank, message in enumerate(messages):
            if "error" in message:
                raise _SharedError(f"process {rank}: {message['error']}")
        return [message["value"] for message in messages]

    def agree(self, facts: dict[str, Any]) -> None:
        first, *others = self.gather(facts)
        for rank, theirs in enumerate(others, 1):
            for name in first | theirs:
                if first.get(name) != theirs.get(name):
                    raise _SharedError(
                        f"processes 0 and {rank} differ in {name}: {first.get(name)} against {theirs.get(name)}"
                    )

    def total(self, value: Any) -> Any:
        return self._reduced(np.sum, value)

    def least(self, value: Any) -> Any:
        return self._reduced(np.min, value)

    def most(self, value: Any) -> Any:
        return self._reduced(np.max, value)

    def _reduced(self, reduce: Callable[..., Any], value: Any) -> Any:
        return value if self.size == 1 and is_traced(value) else reduce(self.gather(value), axis=0)

    def mean(self, count: int, own: Any) -> Any:
        """The mean of all the processes' values, of which this one has `count` with the mean `own`."""
        return own if self.size == 1 else self.moments(count, own)[0]

    def moments(self, count: float, means: Any, variances: Any = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """The means and variances of all the processes' values, from each one's own."""
        counts, means, variances = map(np.array, zip(*self.gather((count, means, variances)), strict=True))
        # Counted from one of the means, a constant keeps a variance of exactly 0.
        shares, gaps = counts / counts.sum(), means - means[0]
        shift = shares @ gaps
        return means[0] + shift, shares @ variances + shares @ (gaps - shift) ** 2

    @contextmanager
    def together(self) -> Iterator[None]:
        """A mistake in one process's data or settings stops them all with its message, so that none waits."""
        try:
            yield
        except InputError as error:
            if self.size > 1 and not isinstance(error, _SharedError):
                _exchange({"error": str(error)})
                raise _SharedError(str(error)) from None
            raise
        self.gather(None)


ALONE = Team()
_SHARING = ContextVar("sharing", default=ALONE)


def processes() -> Team:
    """Those that hold the data which is being learned from."""
    return _SHARING.get()


@contextmanager
def sharing(team: Team) -> Iterator[None]:
    token = _SHARING.set(team)
    try:
        yield
    finally:
        _SHARING.reset(token)


@contextmanager
def waiting_for_others() -> Iterator[None]:
    """Around a collective. JAX reports a lost process under several types."""
    try:
        yield
    except (ValueError, jax.errors.JaxRuntimeError) as error:
        if jax.process_count() == 1:
            raise
        raise ConnectionAbortedError(f"the exchange with the other processes failed ({error})") from error


def _exchange(message: dict[str, Any]) -> list[dict[str, Any]]:
    from jax.experimental.multihost_utils import process_allgather

    text = json.dumps(message, default=lambda array: array.tolist()).encode()
    with waiting_for_others():
        # Each length is compiled, so there are few.
        length = max(1024, 1 << int(process_allgather(np.int32(len(text))).max()).bit_length())
        rows = process_allgather(np.frombuffer(text.ljust(length), np.uint8))
    return [json.loads(row.tobytes()) for row in rows]
