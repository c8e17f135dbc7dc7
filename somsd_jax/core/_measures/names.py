"""The indices by name, as monitors, sweeps and the trainer take them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from jaxtyping import Float, Int

from ..._base.errors import InputError
from ..._base.tracing import AnyArray, as_number
from ..._inputs.packing import Inputs
from ..._inputs.plan import Listing, Plan
from .._map import Som
from .index import Index, counted
from .purity import purity, usage
from .quantization import input_error, label_error, topographic_error, u_matrix
from .variances import context_variance, path_variance, receptive_variance

_PLAIN = "E_som", "E_somsd", "e", "E", "topographic_error", "usage", "u_matrix"
_BY_LENGTH = {"C": receptive_variance, "C_pi": path_variance, "sigma_gamma": context_variance}

_NAME = re.compile(
    rf"({'|'.join(_PLAIN)})((?:(?<=som)|(?<=somsd))_per_vertex)?|({'|'.join(_BY_LENGTH)})(_contributing)?_(0|[1-9][0-9]*)"
)


class Name(NamedTuple):
    """Such as C_pi_contributing_2: an index, its j if it has one, and the form of its one number."""

    kind: str
    j: int | None
    form: str | None

    def value(self, index: Index) -> Float[AnyArray, ""]:
        if self.form == "_contributing":
            return index.contributing_mean
        return index.value / as_number(index.counts.sum()) if self.form == "_per_vertex" else index.value


def parse_name(name: Any, others: Sequence[str] = ()) -> Name:
    """`others` are further names that the caller takes, for the message."""
    found = _NAME.fullmatch(str(name))
    if found is None:
        raise InputError(
            f"there is no index {name!r}; the names are {', '.join([*_PLAIN, *others])}, E_som_per_vertex, "
            "E_somsd_per_vertex, and for a number j: C_j, C_pi_j, sigma_gamma_j, C_contributing_j and "
            "C_pi_contributing_j"
        )
    return Name(found[1], None, found[2]) if found[1] else Name(found[3], int(found[5]), found[4])


def index_by_name(name: Name, facts: Plan | Listing, som: Som, inputs: Inputs, winners: Int[AnyArray, " V"]) -> Index:
    """On the host, and inside a scan."""
    units, n_units = counted(winners, inputs, som), som.lattice.n_units
    if name.j is not None:
        return _BY_LENGTH[name.kind](facts, units, n_units, name.j)
    match name.kind:
        case "E_som":
            return input_error(som, inputs, winners)
        case "E_somsd":
            return label_error(som, inputs, winners)
        case "topographic_error":
            return topographic_error(som, inputs, winners)
        case "u_matrix":
            return u_matrix(som)
        case "usage":
            return usage(units, n_units)
    return purity(facts.shapes_for(name.kind), units, n_units)
