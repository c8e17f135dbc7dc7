"""The order in time of a series' rows, however their times are spelled.

One spelling must fit the whole column: a parser that guesses cell by cell reads 12/03 and 13/03 months apart.
"""

import re
from collections.abc import Hashable, Sequence

import numpy as np
from jaxtyping import Shaped

from ..._base.errors import InputError
from ..._labels.values import is_number, numbers_in_names, shown, to_number, untyped
from .numbers import style_of
from .sheet import Sheet

_CLOCK = re.compile(
    r"T?(?<![0-9])([0-9]{1,2}(?::[0-9]{2}){1,2}(?:[.,][0-9]+)?(?:\s?[AP]M)?|[0-9]{1,2}\s?[AP]M|(?<=T)[0-9]{4,6})"
    r"\s?(?:Z|UTC|GMT)?\s?([-+][0-9]{2}(?::?[0-9]{2})?(?![-/.0-9]))?",
    re.IGNORECASE,
)
_FILLERS = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(?:of|at)\b|(?<=[0-9])(?:st|nd|rd|th)\b")
_MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
_MONTH = re.compile(f"({'|'.join(_MONTHS)})[a-z]*")
_QUARTERS = {"q1": "jan", "q2": "apr", "q3": "jul", "q4": "oct"}
_MONTH_AND_YEAR = re.compile(r"(0[1-9]|1[0-2])\.(19|20)[0-9]{2}")
_YEAR_AND_MONTH = re.compile(r"(19|20)[0-9]{2}\.([1-9]|1[0-2])")

_YEAR_FIRST = "%Y %m %d", "%Y%m%d", "%Y %b %d", "%Y %m", "%Y m %m", "%Y %b", "%G w %V %u"
_YEAR_LAST = "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%m %Y", "%b %Y"
_SHORT_YEAR = "%d %m %y", "%m %d %y", "%d %b %y", "%b %d %y", "%b %y"
_SHORT_YEAR_FIRST = "%y %m %d"
_ADVICE = "write the times year first, as in 2024-03-28 14:30"


def ranks_in_time(sheet: Sheet, texts: list[str], series: Sequence[Hashable]) -> list[float]:
    """From each row's time and series, a number that orders it within that series. Equal times get equal numbers."""
    if (numbers := _numbers(texts, sheet)) is not None:
        return numbers
    readings, n_read = _readings(texts)
    if not readings:
        if is_number(untyped(texts[0])):
            n_read = next((k for k, text in enumerate(texts) if not is_number(untyped(text))), 0)
        cause = f"the time {shown(texts[n_read])} is no number and no date with a year that is spelled like the others"
        raise sheet.error(n_read, f"{cause}; {_ADVICE}, or remove the column to keep the file's order")
    places = {name: place for place, name in enumerate(dict.fromkeys(series))}
    owners = np.array([places[name] for name in series])
    first, *others = (np.lexsort((reading, owners)) for reading in readings)
    for other in others:
        if np.any(other != first):
            row = first[np.argmax(other != first)]
            cause = f"in dates such as {shown(texts[row])}, nothing shows which is the day and which the month or year"
            raise sheet.error(int(row), f"{cause}, and the order depends on it; {_ADVICE}")
    if is_time_of_day(texts[0]):
        by_series = np.argsort(owners, kind="stable")
        steps = np.diff(readings[0][by_series])[np.diff(owners[by_series]) == 0]
        if np.any(steps > 0) and np.any(steps < 0):
            raise sheet.source.error(None, f"the times have no dates, and are out of order or pass midnight; {_ADVICE}")
    return np.unique(readings[0], return_inverse=True)[1].tolist()


def moments_of(texts: list[str]) -> Shaped[np.ndarray, " n"]:
    """Numbers or dates, to sort by. An error says what is wrong with them."""
    numbers = np.array([to_number(text) for text in texts])
    if not np.isnan(numbers).any():
        return numbers
    readings, n_read = _readings(texts)
    if not readings:
        raise InputError(f"{shown(texts[n_read])} is no number and no date that is spelled like the others; {_ADVICE}")
    if any(np.any(np.argsort(other, kind="stable") != np.argsort(readings[0], kind="stable")) for other in readings):
        raise InputError(f"nothing shows which is the day and which the month or year; {_ADVICE}")
    return readings[0]


def number_of_part(text: str) -> float:
    """Of one part of a time, such as 3, Mar, Q1 or W13. NaN for anything else."""
    month = _MONTH.fullmatch(text.lower().removesuffix("."))
    return _MONTHS.index(month[1]) + 1 if month else to_number(text.lstrip("QqWwMm"))


def is_time_of_day(text: str) -> bool:
    return bool(_CLOCK.fullmatch(text))


def is_date(text: str) -> bool:
    """Whether a cell of a column of any name is one. A number never is."""
    is_numeric = re.fullmatch("[-+0-9]?[0-9]*[.,]?[0-9]*", text)
    return not (is_numeric or is_time_of_day(text)) and bool(re.search("[0-9]", text) and _readings([text])[0])


def _numbers(texts: list[str], sheet: Sheet) -> list[float] | None:
    """Also of numbered steps, such as day 7."""
    # 03.2024 and 2024.10 would pass for fractions.
    if all(map(_MONTH_AND_YEAR.fullmatch, texts)) or all(map(_YEAR_AND_MONTH.fullmatch, texts)):
        return None
    style = style_of(["\n".join(texts)], sheet.delimiter, sheet.source.hints.decimal)
    values = list(map(style.value, texts))
    if not np.isnan(values).any():
        return values
    numbers = None if any(map(is_time_of_day, texts)) else numbers_in_names(texts)
    return None if numbers is None else list(numbers)


def _readings(texts: list[str]) -> tuple[list[Shaped[np.ndarray, " n"]], int]:
    """The moments under each spelling that fits all the texts; and how many texts the best one gets through."""
    import pandas as pd

    iso = pd.to_datetime(pd.Series(texts), format="ISO8601", errors="coerce", utc=True)
    if iso.notna().all() and all(re.match("[0-9]{4}", text) for text in texts):
        return [iso.dt.tz_localize(None).to_numpy()], len(texts)
    clocks = [_CLOCK.search(text) for text in texts]
    midnight = "2000-01-01 "
    stamps = [midnight + (clock[1].replace(",", ".") + (clock[2] or "") if clock else "00:00") for clock in clocks]
    of_day = pd.to_datetime(pd.Series(stamps), format="mixed", errors="coerce", utc=True)
    of_day = (of_day - pd.Timestamp(midnight, tz="UTC")).to_numpy()
    days = pd.Series([_fields(_CLOCK.sub(" ", text)) for text in texts])
    if not any(days) and all(clocks) and not np.isnat(of_day).any():
        return [of_day], len(texts)

    readings, n_read = {}, int(np.argmax(iso.isna()))
    for spelling in (*_YEAR_FIRST, *_YEAR_LAST, *_SHORT_YEAR, _SHORT_YEAR_FIRST):
        dates = pd.to_datetime(days + " 1" if "%V" in spelling else days, format=spelling, errors="coerce")
        moments = dates.to_numpy() + of_day
        if np.isnat(moments).any():
            n_read = max(n_read, int(np.argmax(np.isnat(moments))))
        else:
            readings[spelling] = _in_one_run(moments) if "%y" in spelling else moments
    # 28/03/24 could be a day of 2028. That is a reading only where it brings the dates closer together.
    if _SHORT_YEAR_FIRST in readings and np.ptp(readings[_SHORT_YEAR_FIRST]) > min(map(np.ptp, readings.values())):
        del readings[_SHORT_YEAR_FIRST]
    # Mar 24 is a month of 2024 only among other months, and not beside Mar 25.
    if "%b %y" in readings and np.ptp(readings["%b %y"]) > np.timedelta64(100 * len(set(texts)), "D"):
        del readings["%b %y"]
    return list(readings.values()), n_read


def _fields(date: str) -> str:
    """The numbers and the month of a date, with one space between them."""
    text = re.sub("q[1-4]", lambda quarter: f" {_QUARTERS[quarter[0]]} ", _FILLERS.sub(" ", date.lower()))
    return " ".join(re.findall(r"[0-9]+|[^\W\d_]+", _MONTH.sub(r"\1", text)))


def _in_one_run(moments: Shaped[np.ndarray, " n"]) -> Shaped[np.ndarray, " n"]:
    """Years of two digits go round in a circle. The series starts after the longest stretch without a date."""
    century, ordered = np.timedelta64(36525, "D"), np.sort(moments)
    start = ordered[np.argmax(np.diff(ordered, prepend=ordered[-1] - century))]
    return np.where(moments < start, moments + century, moments)
