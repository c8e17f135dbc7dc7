"""The values that attributes have."""

import math
import re
import reprlib
from collections.abc import Sequence
from typing import Any

_NUMBER = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")
_NO_NUMBER = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"}


class Numeral(str):
    """Text that is a number unless it is asked for as a category, where 007 and 7 differ. NaN if it is unclear."""

    value: float

    def __new__(cls, text: str, value: float) -> "Numeral":
        numeral = super().__new__(cls, text)
        numeral.value = value
        return numeral


def to_number(text: str) -> float:
    """NaN for anything but a plain decimal number: `float` alone would take 1_000 and infinity."""
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def untyped(text: str) -> str:
    """The value of an attribute in a format that does not tell numbers from text."""
    return Numeral(text, float(text)) if _NUMBER.fullmatch(text) else text


def is_number(value: Any) -> bool:
    return isinstance(value, Numeral | int | float) and not isinstance(value, bool)


def whole_number(value: Any) -> float:
    """NaN for anything but a whole number."""
    number = value.value if isinstance(value, Numeral) else value
    return float(number) if is_number(number) and abs(number) < 2**64 and number % 1 == 0 else math.nan


def is_gap(value: Any) -> bool:
    """Whether it stands for no number."""
    return value is None or (value.lower() in _NO_NUMBER if isinstance(value, str) else value != value)


def as_cells(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else (value,)


def is_scalar(value: Any) -> bool:
    return isinstance(value, str | int | float)


def shown(value: Any) -> str:
    """Short enough for a message, however long or deep the value is."""
    return reprlib.repr(str(value) if isinstance(value, str) else value)
