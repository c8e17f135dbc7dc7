"""Names for coded categories, such as the numbers that stand for the elements in a TU data set."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from jaxtyping import Shaped

from .._base.arrays import commonest
from .._base.conversion import without_zero_fraction
from .._base.errors import InputError, check_choice, check_type

Names = Mapping[str, Mapping[str, str]]
"""For each column, the name of each code."""


def checked(names: Any, columns: Collection[str]) -> dict[str, dict[str, str]]:
    check_type("names", names, Mapping, "a dict such as {'node_labels': ['C', 'N']}")
    known = {}
    for column, own in names.items():
        check_choice("a column to name", column, dict.fromkeys(columns))
        check_type(f"the names of {column}", own, Mapping | list | tuple, "a dict or a list")
        pairs = own.items() if isinstance(own, Mapping) else enumerate(own)
        known[column] = {_code(code): str(name) for code, name in pairs}
        name, count = commonest(known[column].values())
        if count > 1:
            raise InputError(f"{count} codes of {column} have the name {name!r}, which would make them one")
    return known


def named(table: Shaped[np.ndarray, "n c"], columns: Sequence[str], names: Names) -> Shaped[np.ndarray, "n c"]:
    """The codes under their names. One without a name stays."""
    table = table.copy()
    for codes, column in zip(table.T, columns, strict=False):
        if own := names.get(column):
            present = set(map(_code, codes))
            if taken := {own[code] for code in present & own.keys()} & (present - own.keys()):
                raise InputError(f"{min(taken)!r} is already a value of {column}, and cannot name another")
            codes[:] = [code if code is None else own.get(_code(code), code) for code in codes]
    return table


def _code(value: Any) -> str:
    return without_zero_fraction(str(value))
