"""The values that attributes have."""

import math
import re
import reprlib
from collections.abc import Iterable, Sequence
from typing import Any

from .._base.conversion import as_text, without_zero_fraction

_NUMBER = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")
_NUMBERED = re.compile(r"([^0-9]*)([0-9]{1,18})([^0-9]*)")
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


def as_category(value: Any) -> str:
    """A scalar as a category or a class. 1.0 is 1, but 007 is not 7, nor is 1.10 1.1."""
    if isinstance(value, Numeral) and value.value % 1 == 0:
        plain = without_zero_fraction(value.replace(",", "."))
        return str(value) if "." in plain else plain
    return as_text(value)


def numbers_in_names(values: Iterable[Any]) -> list[int] | None:
    """The numbers of names that differ in nothing else, such as n7 and n10."""
    numbers, frames = [], set()
    for value in values:
        if not (isinstance(value, str) and (parts := _NUMBERED.fullmatch(value))):
            return None
        numbers.append(int(parts[2]))
        frames.add((parts[1], parts[3]))
    return numbers if len(frames) == 1 else None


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
