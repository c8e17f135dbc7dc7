"""Means and paired differences over seeds, with Student's t."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from .._base.errors import InputError, check_type
from .columns import BOOKKEEPING, PLACES, SETTINGS

Names = str | Sequence[str]

_ROUNDING = 1e-12


def summarize(table: pd.DataFrame, values: Names, by: Names | None = None, *, confidence: float = 0.95) -> pd.DataFrame:
    """Means over seeds, with their confidence intervals.

    Args:
        table: a sweep's table, or any other with a column `seed` and a row for each seed of each setting.
        values: the columns to average.
        by: the columns that tell the settings apart. By default those of a sweep's settings that vary, any that hold
            text, and the level and the epoch. A seed that comes twice in one setting is an error.
        confidence: of the intervals.

    Returns:
        A row for each setting, indexed by `by`. Under each of `values` are the columns `n`, the seeds that have a
        value, `mean`, `sd`, and the interval's ends, `low` and `high`. One seed gives no `sd` and no interval.
    """
    values = _checked(table, values, confidence)
    by = _settings_of(table, values) if by is None else _columns(table, by, values)
    _check_alike(table, by, values)
    rows = {
        key: [number for name in values for number in interval(own[name], confidence)]
        for key, own in _groups(table, by)
    }
    return _frame(rows, by, values, ["n", "mean", "sd", "low", "high"])


def compare(
    table: pd.DataFrame,
    values: Names,
    baseline: Mapping[str, Any],
    by: Names | None = None,
    *,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Each setting less a baseline, seed by seed, with the interval and the two-sided p of a paired t-test.

    Args:
        table, values, confidence: as in `summarize`.
        baseline: the value of a column, such as {"rule": "batch"}, or of several. None stands for an empty cell.
        by: the other columns that tell the settings apart, as in `summarize`. A row is paired with the baseline's
            row that agrees in these and in the seed. A column that is empty for the whole baseline is passed over.

    Returns:
        A row for each setting but the baseline. Under each of `values` are the columns `n`, the pairs, `difference`,
        `sd`, `low`, `high` and `p`. There is no `p` unless the differences vary. It is not corrected for many tests.
    """
    values = _checked(table, values, confidence)
    check_type("the baseline", baseline, Mapping, "a column and its value, such as {'rule': 'batch'}")
    compared = _columns(table, list(baseline), values)
    others = _settings_of(table, values, compared) if by is None else _columns(table, by, values)
    by = list(dict.fromkeys([*compared, *others]))
    _check_alike(table, by, values)
    is_base = _is_baseline(table, baseline)
    shared = [name for name in by if name not in compared and table.loc[is_base, name].notna().any()]
    bases = {key: own.set_index("seed") for key, own in _groups(table[is_base], shared)}
    rows, unpaired = {}, 0
    for key, own in _groups(table[~is_base], by):
        base = bases.get(tuple(key[by.index(name)] for name in shared), own[:0].set_index("seed"))
        ours, theirs = own.set_index("seed")[values].align(base[values], join="inner")
        unpaired += len(own) + len(base) - 2 * len(ours)
        rows[key] = [number for name in values for number in _paired(ours[name], theirs[name], confidence)]
    if unpaired:
        partner = ", ".join([*shared, "seed"])
        warnings.warn(f"rows with no partner of the same {partner} are left out: {unpaired}", stacklevel=2)
    return _frame(rows, by, values, ["n", "difference", "sd", "low", "high", "p"])


def interval(values: pd.Series, confidence: float) -> tuple[int, float, float, float, float]:
    """The count, the mean, the standard deviation and the ends of the interval, of the values that are there."""
    values = values.astype(float).dropna()
    n, mean, sd = len(values), values.mean(), values.std()
    half = stdtrit(n - 1, (1 + confidence) / 2) * sd / np.sqrt(n) if n > 1 else np.nan
    return n, mean, sd, mean - half, mean + half


def check_confidence(confidence: Any) -> None:
    if not (isinstance(confidence, Real) and 0 < float(confidence) < 1):
        raise InputError(f"the confidence must be between 0 and 1, such as 0.95; got {confidence!r}")


def hidden_settings(table: pd.DataFrame, by: list[str], values: list[str]) -> str:
    """The settings in which rows differ that agree in `by`, as text."""
    return ", ".join(name for name in _settings_of(table, values, by) if name not in by)


def _check_alike(table: pd.DataFrame, by: list[str], values: list[str]) -> None:
    """Rows that agree in `by` should be repeats of one setting."""
    differing = hidden_settings(table, by, values)
    if table.duplicated([*by, "seed"]).any():
        if differing:
            remedy = f"they differ in {differing}, so group by that or select one"
        else:
            remedy = "add a column for what tells them apart and give it as by=, or name the values in the sweep's vary"
        raise InputError(f"rows of the same {', '.join([*by, 'seed'])} would count as separate seeds; {remedy}")
    if differing:
        warnings.warn(f"rows that differ in {differing} are averaged together", stacklevel=3)


def cell_text(cell: Any) -> str:
    """A column with gaps holds its whole numbers as floats."""
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float | np.floating):
        return f"{cell:.0f}" if float(cell).is_integer() and abs(float(cell)) < 1e15 else f"{cell:g}"
    return str(cell)


def _paired(ours: pd.Series, theirs: pd.Series, confidence: float) -> list[float]:
    n, mean, sd, low, high = interval(ours.astype(float) - theirs.astype(float), confidence)
    varies = sd > _ROUNDING * ours.astype(float).abs().max()
    p = 2 * stdtr(n - 1, -abs(mean) * np.sqrt(n) / sd) if varies else np.nan
    return [n, mean, sd, low, high, p]


def _is_baseline(table: pd.DataFrame, baseline: Mapping[str, Any]) -> np.ndarray:
    found = np.ones(len(table), bool)
    for name, value in baseline.items():
        cells = table[name].astype(object)
        # A sweep's `mu` is text, but a number once it is read from a file.
        is_equal = np.array([pd.notna(cell) is True and cell == value for cell in cells], bool)
        texts = cells.map(cell_text)
        found &= is_equal if is_equal.any() else (texts == cell_text(value)).to_numpy(bool)
        if not found.any():
            known = ", ".join(text or "None" for text in texts.unique()[:12])
            raise InputError(f"no row is the baseline {dict(baseline)}; {name} has the values {known}")
    if found.all():
        raise InputError(f"every row is the baseline {dict(baseline)}, so there is nothing to compare")
    return found


def _settings_of(table: pd.DataFrame, values: list[str], given: Iterable[str] = ()) -> list[str]:
    """`given`, and each further setting that tells more rows apart than those before it."""
    own = [name for name in table if name not in (*SETTINGS, *BOOKKEEPING) and holds_names(table[name])]
    is_sweep = "run" in table
    known = [name for name in SETTINGS if name in table and (is_sweep or holds_names(table[name]))]
    found = list(given)
    for name in [*own, *known, *(name for name in PLACES if name in table)]:
        if name not in [*found, *values] and _count(table, [*found, name]) > _count(table, found):
            found.append(name)
            if name == "width" and "height" in table and "height" not in found:
                found.append("height")
    return found


def holds_names(column: pd.Series) -> bool:
    column = column.dropna().infer_objects()
    return pd.api.types.is_bool_dtype(column) or not pd.api.types.is_numeric_dtype(column)


def _count(table: pd.DataFrame, by: list[str]) -> int:
    return len(table.drop_duplicates(by)) if by else 1


def _groups(table: pd.DataFrame, by: list[str]) -> Iterator[tuple[tuple[Any, ...], pd.DataFrame]]:
    """In the table's order. An empty cell is None in a key, as NaN would not equal itself."""
    if not by:
        yield (), table
        return
    for key, rows in table.groupby(by, sort=False, dropna=False, observed=True):
        yield tuple(None if pd.isna(cell) is True else cell for cell in key), rows


def _frame(
    rows: dict[tuple[Any, ...], list[float]], by: list[str], values: list[str], parts: list[str]
) -> pd.DataFrame:
    index = pd.DataFrame(list(rows), columns=by).set_index(by).index if by else None
    return pd.DataFrame(list(rows.values()), index, pd.MultiIndex.from_product([values, parts]))


def _checked(table: pd.DataFrame, values: Names, confidence: float) -> list[str]:
    check_type("the table", table, pd.DataFrame, "a pandas DataFrame")
    check_confidence(confidence)
    _columns(table, "seed")
    values = _columns(table, values, ["seed"])
    if table.empty or not values:
        raise InputError("the table has no rows" if values else "name a column to average")
    if table["seed"].isna().any():
        raise InputError("the table has rows with no seed")
    for name in values:
        present = table[name].dropna().infer_objects()
        if len(present) and not (pd.api.types.is_numeric_dtype(present) and np.isfinite(present).all()):
            raise InputError(f"the column {name!r} must hold finite numbers, or empty cells")
    return values


def _columns(table: pd.DataFrame, names: Names, averaged: Sequence[str] = ()) -> list[str]:
    names = [names] if isinstance(names, str) else list(dict.fromkeys(names))
    for name in names:
        if name not in table:
            raise InputError(f"the table has no {name!r}; it has {', '.join(map(str, table)) or 'nothing'}")
        if name in averaged:
            raise InputError(f"{name!r} cannot both tell rows apart and be averaged")
    return names
