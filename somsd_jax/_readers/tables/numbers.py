"""Which cells of a table are numbers, and how its file spells them."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from jaxtyping import Float, Real

from ..._labels.identifiers import may_name_ids
from ..._labels.table import Values
from ..._labels.values import BOUND, Bound, Measurements, Numeral, is_gap, to_number

Cells: TypeAlias = Sequence[Any]

LOOKS_NUMERIC = re.compile(r"[-+−(]?[$€£]? ?[-−]?[.,]?[0-9][0-9.,'’\s]*+(?:[eE][-+]?[0-9]++)? ?[%$€£)]?")
_OTHER_MARK = {".": ",", ",": "."}
_SIGN, _FIRST_GROUP, _SPACES = "[-+−]?", "[1-9][0-9]{0,2}", "'’ \xa0\u202f"
_CODE = re.compile("[0-9]+[eE][0-9]+")
"""Programs write the sign of an exponent. 1E3 is as likely a well on a plate or an entry of the PDB."""
_ONLY_PLAIN = re.compile(r"[-+.eE0-9\n]*+")
_UNSIGNED_EXPONENT = re.compile("[eE][0-9]")


def _grouped(mark: str) -> str:
    return rf"{_SIGN}{_FIRST_GROUP}(?:[{_OTHER_MARK[mark]}{_SPACES}][0-9]{{3}})+"


def _whole_lines(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"^(?:[<>≤≥]=? ?)?(?:{pattern})$", re.MULTILINE)


_GROUPED = {mark: re.compile(rf"{_grouped(mark)}(?:[{mark}][0-9]+)?") for mark in ".,"}
_THOUSANDS = {mark: rf"{_SIGN}{_FIRST_GROUP}[{mark}][0-9]{{3}}" for mark in ".,"}
_SHOWS_MARK = {
    mark: _whole_lines(rf"(?!{_THOUSANDS[mark]}$){_SIGN}[0-9]*[{mark}][0-9]+(?:[eE][-+]?[0-9]+)?") for mark in ".,"
}
_SHOWS_GROUPS = {
    mark: _whole_lines(rf"{_grouped(mark)}[{mark}][0-9]+|{_THOUSANDS[other]}(?:[{other}][0-9]{{3}})+")
    for mark, other in _OTHER_MARK.items()
}
_PADDED_THOUSANDS = _whole_lines(rf"{_THOUSANDS['.']}(?<=0)")
_SMALL_WHOLE = _whole_lines(_SIGN + _FIRST_GROUP)


class Style(NamedTuple):
    """A file's decimal mark, and whether it is known to part the thousands."""

    mark: str = "."
    has_groups: bool = False

    def value(self, cell: str) -> float:
        """NaN if the cell is no number in this style."""
        is_unclear = " " in cell or _OTHER_MARK[self.mark] in cell
        if (self.has_groups or not is_unclear) and _GROUPED[self.mark].fullmatch(cell):
            cell = re.sub(f"[{_OTHER_MARK[self.mark]}{_SPACES}]", "", cell)
        if _OTHER_MARK[self.mark] in cell:
            return math.nan
        return to_number(cell.replace(self.mark, ".").replace("−", "-"))


def style_of(columns: Sequence[str], delimiter: str, decimal: str | None) -> Style:
    """From the columns' cells, one a line. A number such as 1.200 shows nothing, as it may be 1200."""
    if decimal:
        return Style(decimal, has_groups=True)
    if any(_SHOWS_MARK[","].search(text) for text in columns if "," in text):
        points, commas = (sum(len(_SHOWS_MARK[mark].findall(text)) for text in columns) for mark in ".,")
        marks = "," if commas > points else "."
    else:
        marks = "." if any(_SHOWS_MARK["."].search(text) for text in columns if "." in text) else ".,"
    for mark in marks:
        may_have_groups = (text for text in columns if any(sign in text for sign in _OTHER_MARK[mark] + _SPACES))
        if any(map(_SHOWS_GROUPS[mark].search, may_have_groups)):
            return Style(mark, has_groups=True)
    if len(marks) == 1:
        return Style(marks)
    # What writes 1.200 for a fraction would write 800.000, and not 800.
    has_thousands = any(_PADDED_THOUSANDS.search(text) and _SMALL_WHOLE.search(text) for text in columns if "." in text)
    return Style("," if delimiter == ";" or has_thousands else ".")


def column_values(
    columns: Mapping[str, Cells | Real[np.ndarray, " rows"]],
    delimiter: str,
    decimal: str | None,
    is_typed: bool = False,
    as_arrays: bool = False,
) -> Values:
    """Each column's values by row, without the empty cells. See `Sheet.values`."""
    if is_typed:
        return {name: _typed_values(name, cells, as_arrays) for name, cells in columns.items()}
    texts = {name: "\n".join(cells) for name, cells in columns.items()}
    style, values = style_of(list(texts.values()), delimiter, decimal), dict[str, Mapping[int, Any]]()
    for name, cells in columns.items():
        numbers = _plain_numbers(cells, texts[name]) if as_arrays and style.mark == "." else None
        if numbers is not None and _is_measurement(name, numbers):
            values[name] = Measurements(numbers, cast(Sequence[str], cells))
        else:
            spelled = _spelled(set(cells), style)
            values[name] = {row: spelled.get(cell, cell) for row, cell in enumerate(cells) if cell}
    return values


def _typed_values(name: str, cells: Cells | Real[np.ndarray, " rows"], as_arrays: bool) -> Mapping[int, Any]:
    if isinstance(cells, np.ndarray):
        if as_arrays and _is_measurement(name, cells):
            return Measurements(cells)
        cells = cells.tolist()
    return {row: _typed(cell) for row, cell in enumerate(cells) if cell is not None and cell == cell and cell != ""}


def _typed(cell: Any) -> Any:
    bound = BOUND.fullmatch(cell) if isinstance(cell, str) else None
    return Bound(cell, to_number(bound[1])) if bound else cell


def _plain_numbers(cells: Cells | np.ndarray, text: str) -> Float[np.ndarray, " rows"] | None:
    if not _ONLY_PLAIN.fullmatch(text) or (("e" in text or "E" in text) and _UNSIGNED_EXPONENT.search(text)):
        return None
    try:
        return np.array([cell or "nan" for cell in cells] if "" in cells else cells, float)
    except ValueError:
        return None


def _is_measurement(name: str, numbers: Real[np.ndarray, " rows"]) -> bool:
    """Whether neither its name nor its values leave any doubt: ids are whole numbers, and never repeat."""
    held = numbers[~np.isnan(numbers)]
    if may_name_ids(name) or not np.isfinite(held).all():
        return False
    return bool(np.any(held % 1) or len(np.unique(held)) < len(held))


def _spelled(cells: set[str], style: Style) -> dict[str, str]:
    """Those of a column's cells that are numerals or bounds."""
    numeric = set(filter(LOOKS_NUMERIC.fullmatch, cells))
    others = {cell for cell in cells - numeric if not is_gap(cell)}
    bounds = {cell: Bound(cell, style.value(bound[1])) for cell in others if (bound := BOUND.fullmatch(cell))}
    codes = set(filter(_CODE.fullmatch, numeric))
    if len(others) > len(bounds) or (codes == numeric and all(map(str.isupper, codes))):
        numeric -= codes
    return {**{cell: Numeral(cell, style.value(cell)) for cell in numeric}, **bounds}
