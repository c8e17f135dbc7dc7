"""The one error for a user's mistake, and the checks that many arguments share."""

import reprlib
from collections.abc import Collection
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """Data, a file or a setting that cannot be used. The message names the place and the cause."""


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; got {value!r}")


def check_whole(name: str, value: Any, least: int, most: int | None = None) -> None:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or int(value) < least or (most is not None and int(value) > most):
        span = f"of at least {least}" if most is None else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number {span}; got {value!r}")


def check_type(name: str, value: Any, kind: Any, expected: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {expected}; got {reprlib.repr(value)}")
