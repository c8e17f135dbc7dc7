"""The indices by name, as monitors, sweeps and the trainer take them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..._base.errors import InputError
from .index import Index

PLAIN = "E_som", "E_somsd", "e", "E", "topographic_error", "usage", "u_matrix"
BY_LENGTH = "C", "C_pi", "sigma_gamma"

_NAME = re.compile(
    rf"({'|'.join(PLAIN)})((?:(?<=som)|(?<=somsd))_per_vertex)?|({'|'.join(BY_LENGTH)})(_contributing)?_(0|[1-9][0-9]*)"
)


class Name(NamedTuple):
    """Such as C_pi_contributing_2: an index, its j if it has one, and the form of its one number."""

    kind: str
    j: int | None
    form: str | None

    def value(self, index: Index, n_vertices: int) -> Any:
        if self.form == "_contributing":
            return index.contributing_mean
        return index.value / n_vertices if self.form == "_per_vertex" else index.value


def parse_name(name: Any, others: Sequence[str] = ()) -> Name:
    """`others` are further names that the caller takes, for the message."""
    found = _NAME.fullmatch(str(name))
    if found is None:
        raise InputError(
            f"there is no index {name!r}; the names are {', '.join([*PLAIN, *others])}, E_som_per_vertex, "
            "E_somsd_per_vertex, and for a number j: C_j, C_pi_j, sigma_gamma_j, C_contributing_j and "
            "C_pi_contributing_j"
        )
    return Name(found[1], None, found[2]) if found[1] else Name(found[3], int(found[5]), found[4])
