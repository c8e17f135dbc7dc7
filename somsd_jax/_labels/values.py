"""The values that attributes have."""

import math
import re
import reprlib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from jaxtyping import Int, Real, Shaped

from .._base.conversion import as_text, without_zero_fraction

_NUMBER = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")
_NUMBERED = re.compile(r"([^0-9]*)([0-9]{1,18})([^0-9]*)")
_NO_NUMBER = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "n.a.", "nd", "n.d.", "n.d", "n/d"}
BOUND = re.compile(r"(?:[<>]=?|[≤≥]) ?([-+−]?[.,]?[0-9][0-9.,]*+(?:[eE][-+]?[0-9]++)?)")


class _Spelled(str):
    """Text with the number that it spells; NaN if that is unclear."""

    __slots__ = ("value",)
    value: float

    def __new__(cls, text: str, value: float) -> Self:
        spelled = super().__new__(cls, text)
        spelled.value = value
        return spelled


class Numeral(_Spelled):
    """Text that is a number unless it is asked for as a category, where 007 and 7 differ."""

    __slots__ = ()


class Bound(_Spelled):
    """A censored value, such as >10. It is text, unless it stands where a number must."""

    __slots__ = ()


class Measurements(Mapping[int, Any]):
    """A whole column of plain measurements, which wide tables have millions of. NaN is an empty cell.

    `texts` are the cells as a file spells them.
    """

    def __init__(self, array: Real[np.ndarray, " rows"], texts: Sequence[str] | None = None) -> None:
        self.array, self._texts = array, texts

    def __getitem__(self, row: int) -> Any:
        value = self.array[row].item()
        if value != value:
            raise KeyError(row)
        return value if self._texts is None else Numeral(self._texts[row], value)

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(~np.isnan(self.array)).tolist())

    def __len__(self) -> int:
        return int(np.sum(~np.isnan(self.array)))


class Symbols(Mapping[int, Any]):
    """A whole column of a reader's own words or flags, such as elements. `codes` are places among the `symbols`."""

    def __init__(self, codes: Int[np.ndarray, " rows"], symbols: Sequence[Any]) -> None:
        self.codes, self.symbols = codes, symbols

    def __getitem__(self, row: int) -> Any:
        return self.symbols[self.codes[row]]

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return len(self.codes)

    def spelled(self, spell: Callable[[Any], str]) -> "Symbols":
        return Symbols(self.codes, list(map(spell, self.symbols)))

    def as_array(self) -> Shaped[np.ndarray, " rows"]:
        return np.fromiter(self.symbols, object, len(self.symbols))[self.codes]


def to_number(text: str) -> float:
    """NaN for anything but a plain decimal number: `float` alone would take 1_000 and infinity."""
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def untyped(text: str) -> str:
    """The value of an attribute in a format that does not tell numbers from text."""
    if bound := BOUND.fullmatch(text):
        return Bound(text, to_number(bound[1]))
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
    return in_one_form(as_text(value))


def in_one_form(text: str) -> str:
    """An accented letter may be one character or two, and looks the same."""
    return unicodedata.normalize("NFC", text)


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


def are_quoted_fractions(values: list[Any]) -> bool:
    """As pandas leaves a column with one ND or >10 in it. Whole numbers are common as symbols; 1.5 is not."""
    given = [value for value in values if not is_gap(value)]
    are_quoted = all(isinstance(v, Bound) or (type(v) is str and _NUMBER.fullmatch(v)) for v in given)
    return are_quoted and any("." in value for value in given if type(value) is str)


def as_cells(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else (value,)


def is_scalar(value: Any) -> bool:
    return isinstance(value, str | int | float)


def shown(value: Any) -> str:
    """Short enough for a message, however long or deep the value is."""
    return reprlib.repr(str(value) if isinstance(value, str) else value)
