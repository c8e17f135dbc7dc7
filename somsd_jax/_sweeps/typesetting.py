"""A table as plain text, Markdown or LaTeX. pandas would need two more packages for it, and knows no ±."""

import math
import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, get_args

import pandas as pd

from .._base.display import printable
from .._base.errors import check_choice, check_type, check_whole
from .._drawing.symbols import symbol_of
from .latex import number_in_latex, text_in_latex
from .statistics import cell_text

Style = Literal["text", "markdown", "latex"]

_NOTHING = "-"
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


class _Column(NamedTuple):
    title: Any
    cells: list[str]
    holds_numbers: bool


def format_table(table: pd.DataFrame, style: Style = "markdown", *, decimals: int | None = None) -> str:
    """The result of `summarize` or `compare`, as mean ± half the interval; or any other table, as it is.

    Args:
        table: an index with names becomes the first columns.
        style: "markdown", "text" for a terminal, or "latex" for a `tabular` that needs the package booktabs.
        decimals: of the means and their intervals. By default an interval gets two digits, and its mean ends there.
    """
    check_type("the table", table, pd.DataFrame, "a pandas DataFrame")
    check_choice("the style", style, get_args(Style))
    if decimals is not None:
        check_whole("decimals", decimals, 0, 17)
    names = [(place, name) for place, name in enumerate(table.index.names) if name is not None]
    if not names and not pd.api.types.is_integer_dtype(table.index):
        names = [(place, "") for place in range(table.index.nlevels)]
    columns = [_plain(name, table.index.get_level_values(place)) for place, name in names]
    if _is_summary(table):
        columns += _estimates(table, decimals)
    else:
        titles = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in table]
        columns += [_plain(title, table.iloc[:, place], decimals) for place, title in enumerate(titles)]
    return {"text": _text, "markdown": _markdown, "latex": _latex}[style](columns)


def _is_summary(table: pd.DataFrame) -> bool:
    if table.columns.nlevels != 2 or table.columns.empty:
        return False
    parts = (set(table[name]) for name in table.columns.unique(0))
    return all(own >= {"n", "low", "high"} and own & {"mean", "difference"} for own in parts)


def _plain(title: Any, values: pd.Series | pd.Index, decimals: int | None = None) -> _Column:
    cells = [
        f"{cell:.{decimals}f}" if decimals is not None and isinstance(cell, float) and cell == cell else cell_text(cell)
        for cell in values
    ]
    is_numeric = pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)
    return _Column(title, [cell or _NOTHING for cell in cells], is_numeric)


def _estimates(summary: pd.DataFrame, decimals: int | None) -> list[_Column]:
    """`n` is the most seeds in a row. A cell that rests on fewer says so."""
    most = summary.xs("n", axis=1, level=1).max(axis=1)
    columns = [_plain("n", most)]
    for name in summary.columns.unique(0):
        own = summary[name]
        middles, sign = (own["mean"], "") if "mean" in own else (own["difference"], "+")
        cells = [
            _estimate(middle, half, decimals, sign) + (f" (n = {n:g})" if 0 < n < top else "")
            for middle, half, n, top in zip(middles, (own["high"] - own["low"]) / 2, own["n"], most, strict=True)
        ]
        columns.append(_Column(name, cells, True))
        if "p" in own:
            columns.append(_Column("p", list(map(_p_value, own["p"])), True))
    return columns


def _p_value(p: float) -> str:
    if math.isnan(p):
        return _NOTHING
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _estimate(middle: float, half: float, decimals: int | None, sign: str) -> str:
    if math.isnan(middle):
        return _NOTHING
    size = max(abs(middle), half if half > 0 else 0)
    if decimals is not None:
        forms = [f".{decimals}f"] * 2
    elif not 1e-4 <= size < 1e9:
        # The mean ends where its interval does.
        is_wide = half > 1e-6 * size and middle != 0
        digits = 2 + math.floor(math.log10(abs(middle))) - math.floor(math.log10(half)) if is_wide else 4
        forms = [f".{max(digits, 1)}g", ".2g"]
    else:
        # An interval that is only rounding must not ask for sixteen digits.
        is_wide = half > 1e-6 * size
        places = 1 - math.floor(math.log10(half)) if is_wide else 3 - math.floor(math.log10(size))
        forms = [f".{max(places, 0)}f"] * 2
    return format(middle, sign + forms[0]) + ("" if math.isnan(half) else f" ± {half:{forms[1]}}")


def _aligned(columns: list[_Column], title: Callable[[Any], str], cell: Callable[[str, bool], str]) -> list[list[str]]:
    """The rows, with the titles first, padded so that the source is readable too."""
    padded = []
    for column in columns:
        texts = [title(column.title), *(cell(text, column.holds_numbers) for text in column.cells)]
        width = max(map(len, texts))
        padded.append([text.rjust(width) if column.holds_numbers else text.ljust(width) for text in texts])
    return [list(row) for row in zip(*padded, strict=True)] or [[]]


def _text(columns: list[_Column]) -> str:
    return "\n".join("  ".join(row).rstrip() for row in _aligned(columns, printable, lambda text, _: printable(text)))


def _markdown(columns: list[_Column]) -> str:
    def escaped(text: Any, is_number: bool = False) -> str:
        return text if is_number else _MARKDOWN.sub(r"\\\g<0>", printable(text))

    titles, *rows = _aligned(columns, escaped, escaped)
    ends = [":" if column.holds_numbers else "-" for column in columns]
    rule = [end.rjust(max(len(title), 2), "-") for title, end in zip(titles, ends, strict=True)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [titles, rule, *rows])


def _latex(columns: list[_Column]) -> str:
    def escaped(text: Any, is_number: bool = False) -> str:
        return number_in_latex(text) if is_number and text != _NOTHING else text_in_latex(text)

    def title(name: Any) -> str:
        return f"${name}$" if name in ("n", "p") else symbol_of(name) or escaped(name)

    titles, *rows = (" & ".join(row) + r" \\" for row in _aligned(columns, title, escaped))
    alignments = "".join("r" if column.holds_numbers else "l" for column in columns)
    begin = r"\begin{tabular}{" + alignments + "}"
    return "\n".join([begin, r"\toprule", titles, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"])
