"""Telling ids from data. An id in a label lets a map learn the order of the file, which is often that of the classes.

docs/reading.md states the rules.
"""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from jaxtyping import Int

from .table import Observed
from .values import as_category, is_gap, is_number, numbers_in_names, whole_number

_ID = re.compile(r"(.*[ _.:-])?(node|vertex|edge|row|record|graph|tree|u|uu|gu)?id|unnamed: [0-9]+")
_ROW_NUMBERS = re.compile(r"unnamed: 0(\.[0-9]+)*|\.\.\.1|level_0")
"""What pandas and R call them. They repeat once tables have been joined."""
_NUMBER = re.compile(r"(.*[ _.:-])?(node|vertex|edge|row)?(no|nr|num|number|idx|index|row|key|serial)\.?")
_TIME = re.compile(r"t|ts|.*(time|date|year|stamp|epoch).*|.*_at")
_MEASUREMENT = re.compile(r"(.*[ _.-])?(age|height|weight|length|width|depth|size|dose|temp(erature)?|wavelength)\b.*")

IDS_AND_WORDS = {"id", "index", "suid", "word", "form", "lemma", "text"}
FEWEST_TO_BE_SURE = 20
_FEWEST_IN_ORDER = 5
_FEWEST_MISSED_TIES = 10
"""A measurement that should have so many ties has none in one data set of 22,000."""
_SPARSEST = 3
"""How much further than its items a numbering with gaps may count."""
_LONG = 10**6


def may_name_ids(name: str) -> bool:
    """Whether the values of an attribute of this name need a closer look."""
    spelled = _spelled(name)
    return spelled in IDS_AND_WORDS or any(pattern.fullmatch(spelled) for pattern in (_ID, _NUMBER, _ROW_NUMBERS))


def is_row_number(name: str) -> bool:
    return bool(_ROW_NUMBERS.fullmatch(name.casefold()))


def is_named_as_id(name: str, column: Observed) -> bool:
    """`node_id` is one, but not a `type_id` of a few codes, nor an `h_index` that repeats."""
    if is_row_number(name):
        return True
    spelled = _spelled(name)
    if not (_ID.fullmatch(spelled) or _NUMBER.fullmatch(spelled)):
        return False
    if any(is_number(value) and np.isnan(whole_number(value)) for value in column.values):
        return False
    n_values, n_distinct = len(column.values), len(set(map(as_category, column.values)))
    if _ID.fullmatch(spelled):
        return n_distinct == n_values or n_distinct >= max(FEWEST_TO_BE_SURE, n_values / 4)
    return n_distinct == n_values >= _FEWEST_IN_ORDER


def is_row_name_of_r(name: str, column: Observed, others: Iterable[str]) -> bool:
    """R reads its own row numbers back as `X`, and a sample of them has no pattern. Beside `Y`, that is a position."""
    if column.is_series or not re.fullmatch(r"X(\.[0-9]+)?", name) or "y" in map(str.lower, others):
        return False
    numbers = _whole_numbers(column.values)
    return numbers is not None and len(set(numbers)) == len(numbers) >= _FEWEST_IN_ORDER and numbers.min() > 0


def is_numbering(name: str, column: Observed) -> bool:
    """Whether the values number the items or their graphs, as 7, 8, 9 or n7, n8, n9 do."""
    column = column.where([not is_gap(value) for value in column.values])
    numbers = _whole_numbers(column.values)
    if numbers is None or len(numbers) < _FEWEST_IN_ORDER:
        return False
    if _TIME.fullmatch(name.casefold()) and numbers.min() > 1000:
        return False
    graphs = np.split(numbers, np.flatnonzero(np.diff(column.graphs)) + 1)
    if column.is_series:
        return _counts(numbers) or (all(map(_counts, graphs)) and not column.stands_alone)
    if column.stands_alone:
        return _numbers_rows(name, numbers)
    if all(own.min() == own.max() for own in graphs):
        return _runs_through([own[:1] for own in graphs])
    return _runs_through(graphs) or _restarts(graphs)


def _spelled(name: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", name).casefold()


def _numbers_rows(name: str, numbers: Int[np.ndarray, " n"]) -> bool:
    """For graphs of one vertex, whose table may well be sorted by a measurement, or step through a design."""
    if numbers.min() in (0, 1) or re.fullmatch("10{2,}[01]", str(numbers.min())):
        return _runs_through(list(numbers[:, None]))
    if _MEASUREMENT.fullmatch(_spelled(name).replace("_", " ")):
        return False
    steps = set(np.diff(numbers).tolist())
    if steps in ({1}, {-1}):
        return True
    return len(numbers) >= FEWEST_TO_BE_SURE and _runs_through([numbers])


def _whole_numbers(values: list[Any]) -> Int[np.ndarray, " n"] | None:
    numbers = []
    for value in values:
        if not is_number(value):
            named = numbers_in_names(values)
            return None if named is None else np.array(named, np.int64)
        if (number := whole_number(value)) != number or abs(number) >= 2**62:
            return None
        numbers.append(int(value) if isinstance(value, int) or str(value).isdecimal() else int(number))
    return np.array(numbers, np.int64)


def _counts(numbers: Int[np.ndarray, " n"]) -> bool:
    return numbers[0] in (0, 1) and bool(np.all(np.diff(numbers) == 1))


def _runs_through(graphs: list[Int[np.ndarray, " _"]]) -> bool:
    """Whether the numbers are one numbering of all the graphs' items."""
    numbers = np.concatenate(graphs)
    n, steps = len(numbers), np.diff(numbers)
    if n < _FEWEST_IN_ORDER or len(np.unique(numbers)) < n:
        return False
    # One graph may well be sorted by a measurement, but several are not sorted through.
    is_sorted = np.all(steps == steps[0]) or (len(graphs) > 1 and n >= 10 and len(set(np.sign(steps))) == 1)
    spans = sorted((own.min(), own.max()) for own in graphs if len(own) > 1)
    is_in_blocks = len(spans) >= _FEWEST_IN_ORDER and all(low[1] < high[0] for low, high in pairwise(spans))
    is_permutation = n >= 10 and _places(numbers) == n
    never_ties = n * (n - 1) / 2 / _places(numbers) >= _FEWEST_MISSED_TIES
    is_code = n >= FEWEST_TO_BE_SURE and numbers.min() >= _LONG and len(str(numbers.min())) == len(str(numbers.max()))
    return bool(is_sorted or is_in_blocks or is_permutation or never_ties or is_code)


def _restarts(graphs: list[Int[np.ndarray, " _"]]) -> bool:
    """Whether each graph numbers its own items, from a common start."""
    if len(graphs) < 2 or any(len(np.unique(own)) < len(own) for own in graphs):
        return False
    numbers = np.concatenate(graphs)
    start, step = numbers.min(), _step(numbers)
    sizes = np.array([len(own) for own in graphs])
    places = np.array([(own.max() - start) // step + 1 for own in graphs], float)
    if len(numbers) >= 6 and start in (0, 1) and all(map(_counts, graphs)) and sizes.max() > 2:
        return True
    missed_ties = np.sum(sizes * (sizes - 1) / 2) / places.max()
    return bool(places.sum() <= _SPARSEST * sizes.sum() and missed_ties >= _FEWEST_MISSED_TIES)


def _step(numbers: Int[np.ndarray, " n"]) -> int:
    return int(np.gcd.reduce(numbers - numbers.min()))


def _places(numbers: Int[np.ndarray, " n"]) -> int:
    """How many values there could be from the least to the greatest, in the numbers' own step."""
    return int(np.ptp(numbers)) // _step(numbers) + 1
