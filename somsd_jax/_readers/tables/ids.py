"""One spelling for each id in a table, however programs wrote its number."""

import re
import unicodedata
import warnings
from collections.abc import Collection, Sequence
from decimal import Decimal

from ..._labels.values import shown

_FRACTION = re.compile(r"-?[0-9]+[.,][0-9]+")
_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]*))[.,]0+")
_EXPONENT = re.compile(r"-?[0-9](?:[.,][0-9]+)?[eE]\+[0-9]{1,2}")
"""As R writes 100000 and NumPy any number. Without its sign, as in 1E5, it is a code."""
_MAY_BE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,]000")
_ROUNDED = re.compile(r"[0-9][.,][0-9]{1,5}E\+(?:1[1-9]|[2-9][0-9])")
"""What a spreadsheet saves of a number with twelve digits or more."""


def respelled(place: object, columns: Sequence[list[str]], listed: Collection[str] = ()) -> list[list[str]]:
    """These columns, which refer to the same things, with 1.0, 1e+00 and a full-width 1 as 1.

    Beside ids such as 1.1, 1.0 may be a version or a section. It is then 1 only if that occurs, and if the two are not
    both among the ids `listed`.
    """
    cells = {cell for column in columns for cell in column}
    fractions = set(filter(_FRACTION.fullmatch, cells))
    spellings = {cell: str(int(whole[1])) for cell in fractions if (whole := _WHOLE.fullmatch(cell))}
    if len(spellings) < len(cells):
        spellings = {cell: plain for cell, plain in spellings.items() if not _MAY_BE_THOUSANDS.fullmatch(cell)}
    if len(spellings) < len(fractions):
        both = set(listed)
        spellings = {cell: plain for cell, plain in spellings.items() if plain in cells and not {cell, plain} <= both}
    spellings |= {
        cell: unicodedata.normalize("NFKC", cell) for cell in cells if not cell.isascii() and cell.isdecimal()
    }
    for cell in filter(_EXPONENT.fullmatch, cells):
        number = Decimal(cell.replace(",", "."))
        if number == number.to_integral_value():
            spellings[cell] = str(int(number))
    if rounded := min(filter(_ROUNDED.fullmatch, cells), default=None):
        cause = f"a spreadsheet has rounded ids such as {shown(rounded)}, so different ones may have become one"
        warnings.warn(f"{place}: {cause}; export them as text", stacklevel=1)
    return [[spellings.get(cell, cell) for cell in column] for column in columns] if spellings else list(columns)
