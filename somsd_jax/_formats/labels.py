"""Which attributes are the label, and their values as columns of numbers and categories."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from .._base.errors import InputError
from .._data.graphs import FLOAT32_MAX
from .._inputs.labelling import Labelling
from .table import Table
from .values import Numeral, as_text, is_number, is_scalar, shown, untyped

Layout = dict[str, tuple[bool, ...]]
"""The label's attributes and, for each of their columns, whether it holds numbers."""

_IDS_AND_WORDS = {"id", "index", "suid", "word", "form", "lemma", "text"}
_NO_NUMBER = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_FEWEST_NAMES = 20
_CONSTANT = "constant"


def find_attribute(name: str, known: Collection[str], purpose: str) -> str:
    """The attribute as the data spells it."""
    matches = [name] if name in known else [other for other in known if other.casefold() == name.casefold()]
    if len(matches) != 1:
        listed = ", ".join(sorted(known)[:40]) + (", ..." if len(known) > 40 else "")
        raise InputError(f"there is no attribute {name!r} for {purpose}; the data has {listed or 'none'}")
    return matches[0]


def label_like(
    model: Labelling | None, tables: Sequence[Table], label: Sequence[str] | None, categorical: Sequence[str]
) -> tuple[Sequence[str] | None, Sequence[str]]:
    """`label` and `categorical`, completed from a model's label if the tables have its attributes."""
    if model is None:
        return label, categorical
    known = {name.casefold() for table in tables for name in table.attributes}
    names = list(dict.fromkeys(model.label_names + model.category_names))
    if label is None and names == [_CONSTANT] and _CONSTANT not in known:
        return (), categorical
    if label is None and names and known >= set(map(str.casefold, names)):
        label = names
    categories = set(model.category_names) - set(model.label_names)
    return label, [*categorical, *(name for name in label or () if name in categories)]


def choose_label(
    tables: Sequence[Table], label: Iterable[str] | None, categorical: Iterable[str], class_: str | None, place: str
) -> Layout:
    """One layout for all the tables: the attributes asked for, or else the formats' defaults without the class."""
    known = {name for table in tables for name in table.attributes}
    forced = [find_attribute(name, known, "a category") for name in categorical]
    if label is None:
        names = _default_label(tables, forced, class_, place)
    else:
        names = [find_attribute(name, known, "the label") for name in label]
    for name in forced:
        if name not in names:
            raise InputError(f"{name} is to be a category, but is not in the label; add it with --label")
    for name in names:
        if name not in forced and _are_quoted_fractions(_values(tables, name)):
            cause = f"{name} is a category, as its numbers are written as text; unquote them, or confirm with"
            warnings.warn(f"{place}: {cause} --categorical {name}", stacklevel=1)
    return {name: _kinds(_values(tables, name), name in forced) for name in names}


def label_columns(table: Table, layout: Layout) -> dict[str, np.ndarray]:
    """(V, width) values for each attribute of the layout; without any, one constant category."""
    columns = {name: _columns(table, name, kinds) for name, kinds in layout.items()}
    return columns or {_CONSTANT: np.full(len(table), "vertex", object)}


def _default_label(tables: Sequence[Table], forced: list[str], class_: str | None, place: str) -> list[str]:
    certain = [name for table in tables for name in table.label if name in table.attributes]
    names = [name for table in tables for name in table.candidates or ()]
    names += sorted({name for table in tables if table.candidates is None for name in table.attributes})
    names = [name for name in dict.fromkeys(certain + names + forced) if name not in (class_, "class")]
    certain = [*dict.fromkeys(certain), *forced]
    flaws = {name: flaw for name in names if name not in certain and (flaw := _flaw(tables, name))}
    if flaws:
        listed = ", ".join(f"{name} ({flaw})" for name, flaw in flaws.items())
        warnings.warn(f"{place}: the label leaves out {listed}; to choose its attributes, use --label", stacklevel=1)
    return [name for name in names if name not in flaws]


def _flaw(tables: Sequence[Table], name: str) -> str | None:
    """Why the attribute would make a poor label."""
    values = _values(tables, name)
    if name.casefold() in _IDS_AND_WORDS:
        return "ids or words"
    if not all(is_scalar(value) or _is_vector(value) for value in values):
        return "nested values"
    if any(_kinds(values, False)):
        lacking = (t for t in tables if name not in (t.attributes if t.candidates is None else t.candidates))
        return next((f"{table.source} has none" for table in lacking), None)
    is_name = len(values) >= _FEWEST_NAMES and len(set(map(str, values))) > 0.9 * len(values)
    return "nearly every vertex has its own" if is_name else None


def _values(tables: Sequence[Table], name: str) -> list[Any]:
    return [value for table in tables for value in table.attributes.get(name, {}).values()]


def _cells(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else (value,)


def _are_quoted_fractions(values: list[Any]) -> bool:
    """Whole numbers are common as symbols; 1.5 is not."""
    all_quoted = all(type(value) is str and is_number(untyped(value)) for value in values)
    return all_quoted and any("." in value for value in values)


def _is_vector(value: Any) -> bool:
    return set(map(is_number, _cells(value))) == {True}


def _kinds(values: list[Any], categorical: bool) -> tuple[bool, ...]:
    """The majority decides, so that a stray value is reported and does not turn numbers into categories."""
    if set(map(type, values)) <= {str}:
        return (False,)
    rows = list(map(_cells, values))
    width = Counter(map(len, rows)).most_common(1)[0][0]
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    return tuple(not categorical and _mostly_numbers(column) for column in columns) or (False,)


def _mostly_numbers(column: Sequence[Any]) -> bool:
    others = [cell for cell in column if not is_number(cell)]
    words = sum(cell is not None and not (isinstance(cell, str) and cell.lower() in _NO_NUMBER) for cell in others)
    return len(column) - len(others) >= max(words, 1)


def _columns(table: Table, name: str, kinds: tuple[bool, ...]) -> np.ndarray:
    values = list(map(table.attributes.get(name, {}).get, range(len(table))))
    if kinds == (False,) and set(map(type, values)) <= {str, type(None)}:
        return np.array([value or "" for value in values], object)
    rows = []
    for row, value in enumerate(values):
        cells = [None] * len(kinds) if value is None else _cells(value)
        try:
            if len(cells) != len(kinds):
                raise InputError(f"has {len(cells)} values, where most vertices have {len(kinds)}")
            rows.append([_number(c) if kind else _category(c) for c, kind in zip(cells, kinds, strict=True)])
        except InputError as error:
            other = f", or read it as a category with --categorical {name}" if any(kinds) else ""
            ways = f"mend it, or leave it out with --label (--label '' for no attributes){other}"
            raise table.vertex_error(row, f"{name} {error}; {ways}") from None
    return np.array(rows, float if all(kinds) else object)


def _number(cell: Any) -> float:
    if cell is None:
        raise InputError("is missing, and other vertices have a number")
    if not is_number(cell):
        raise InputError(f"is {shown(cell)}, where most vertices have a number")
    value = cell.value if isinstance(cell, Numeral) else cell
    if value != value:
        raise InputError(f"is {shown(cell)}, which is not a plain number: digits, with the file's one decimal mark")
    if abs(value) > FLOAT32_MAX:
        raise InputError(f"is {shown(cell)}, which is not finite in float32")
    return float(value)


def _category(cell: Any) -> str:
    if cell is not None and not is_scalar(cell):
        raise InputError(f"is {shown(cell)}, which is neither text nor a number")
    return as_text(cell)
