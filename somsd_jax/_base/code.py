"""Users' functions, known by their text and by the values that they hold. No code is ever stored."""

import dataclasses
import functools
import hashlib
import inspect
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import jax
import numpy as np

from .tracing import is_key

_LIBRARIES = sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")


def digest_of_code(*parts: Any) -> str:
    """Of a library's closure, where an optimiser keeps its rate, it takes only the name and the values."""
    return hashlib.sha256("\n".join(_facts(parts, {})).encode()).hexdigest()[:16]


def _facts(value: Any, seen: dict[int, Any]) -> Iterator[str]:
    if value is None or isinstance(value, str | bytes | int | float | np.generic):
        yield str(value)
    elif isinstance(value, np.ndarray | jax.Array):
        array = as_numpy(value)
        yield str(array.tolist()) if array.dtype == object else hashlib.sha256(array.tobytes()).hexdigest()
    elif id(value) not in seen:
        seen[id(value)] = value  # Holding it keeps its id from being used again.
        if isinstance(value, list | tuple | Mapping):
            for item in value.items() if isinstance(value, Mapping) else value:
                yield from _facts(item, seen)
        elif inspect.isfunction(value) and value.__code__.co_filename.startswith(_LIBRARIES):
            yield from _facts((value.__qualname__, inspect.getclosurevars(value).nonlocals), seen)
        else:
            yield "".join((source_of(value) or getattr(value, "__name__", type(value).__name__)).split())
            yield from _facts(getattr(value, "__wrapped__", None) or held_by(value), seen)


def as_numpy(array: np.ndarray | jax.Array) -> np.ndarray:
    """A PRNG key as its words."""
    return np.asarray(jax.random.key_data(array) if is_key(array) else array)


def source_of(value: Any) -> str | None:
    """Of a function. One that was typed at a prompt has only its compiled form."""
    if not inspect.isfunction(value):
        return None
    with suppress(OSError):
        return inspect.getsource(value)
    code = value.__code__
    return repr([code.co_code, code.co_names, [own for own in code.co_consts if not inspect.iscode(own)]])


def held_by(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if inspect.isfunction(value):
        read = inspect.getclosurevars(value)
        return [value.__defaults__, value.__kwdefaults__, dict(sorted({**read.globals, **read.nonlocals}.items()))]
    return getattr(value, "__dict__", None) if callable(value) and not isinstance(value, type) else None
