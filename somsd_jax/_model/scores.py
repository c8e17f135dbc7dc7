"""The indices of a trained level, by name."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from .. import core, indices
from .._base.errors import InputError
from .._data.graphs import Graphs
from ..core._internal import parse_name, plain, squared_errors, unpack, winner_distances
from ..indices._temporal import has_histories
from .model import Encoding, Model, check_model, encode_and_warn, record_of

_BY_LENGTH = {"C": indices.receptive_variance, "C_pi": indices.path_variance, "sigma_gamma": indices.context_variance}
_PLAIN: dict[str, Callable[[Graphs, Encoding, core.Som], indices.Index]] = {
    "E_som": lambda _, found, som: indices.input_error(found.packed, found.winners, som),
    "E_somsd": lambda seen, found, som: indices.label_error(
        found.packed if seen.categories.size else seen, found.winners, plain(som)
    ),
    "e": lambda seen, found, som: indices.subgraph_purity(seen, found.winners, som.lattice.n_units),
    "E": lambda seen, found, som: indices.graph_purity(seen, found.winners, som.lattice.n_units),
    "topographic_error": lambda _, found, som: indices.topographic_error(found.packed, found.winners, som),
    "usage": lambda _, found, som: indices.usage(found.winners, som.lattice.n_units),
    "u_matrix": lambda _, __, som: indices.u_matrix(som),
}
_OF_SEQUENCES: dict[str, Callable[[Graphs, Any, int], float]] = {
    "temporal_error": lambda *given: float(indices.temporal_error(*given).mean()),
    "memory_depth": lambda *given: indices.memory_depth(*given).value,
}
OTHER_NAMES = "unsettled", *_OF_SEQUENCES
"""What `Scores.value` takes besides the names of `parse_name`."""


class Scores:
    """The indices of one level on one set of graphs, each computed once. `seen` has the map's own labels."""

    def __init__(self, graphs: Graphs, encoding: Encoding, som: core.Som, seen: Graphs | None = None) -> None:
        self.graphs, self.encoding, self.som, self.seen = graphs, encoding, som, seen or graphs
        self.computed: dict[str, indices.Index] = {}

    @cached_property
    def errors(self) -> np.ndarray:
        """(V,) the weighted squared distance from each input to its winner."""
        inputs = unpack(self.encoding.packed)
        return squared_errors(self.som, inputs, self.encoding.winners, np.asarray(self.som.weights))

    @property
    def distances(self) -> np.ndarray:
        """(V,) by the distance that chose the winners, which may be the user's own."""
        inputs = unpack(self.encoding.packed)
        return (
            winner_distances(inputs, self.encoding.winners, self.som) if inputs.table.search.is_dense else self.errors
        )

    def index(self, text: str) -> indices.Index:
        kind, j, form = parse_name(text)
        if form:
            raise InputError(f"there is no index {text!r} by unit; leave out {form}")
        if text not in self.computed:
            if j is None:
                self.computed[text] = _PLAIN[kind](self.seen, self.encoding, self.som)
            else:
                self.computed[text] = _BY_LENGTH[kind](self.seen, self.encoding.winners, self.som.lattice.n_units, j)
        return self.computed[text]

    def value(self, text: str) -> float:
        if text == "unsettled":
            return self.encoding.unsettled
        if text in _OF_SEQUENCES:
            return _OF_SEQUENCES[text](self.seen, self.encoding.winners, self.som.lattice.n_units)
        name = parse_name(text)
        return name.value(self.index(text.replace(name.form or "", "")), self.graphs.n_vertices)

    def summary(self, depth: int) -> dict[str, Any]:
        undefined: dict[str, str] = {}

        def if_defined(name: str) -> float | None:
            try:
                return self.value(name)
            except InputError as error:
                undefined[name] = str(error)
                return None

        summary: dict[str, Any] = {
            name: self.value(name) for name in ("E_som", "E_somsd", "E_som_per_vertex", "E_somsd_per_vertex")
        }
        for kind, first in ("C", 0), ("C_contributing", 0), ("C_pi", 1), ("C_pi_contributing", 1):
            summary[kind] = {str(j): self.value(f"{kind}_{j}") for j in range(first, first + depth)}
        summary["sigma_gamma"] = {str(j): if_defined(f"sigma_gamma_{j}") for j in range(1, depth + 1)}
        if self.graphs.depth is None:
            undefined |= dict.fromkeys("eE", "it compares the shapes of acyclic graphs, and the data has a cycle")
        summary |= {name: None if name in undefined else self.value(name) for name in "eE"}
        summary |= {name: self.value(name) for name in ("topographic_error", "usage", "u_matrix", "unsettled")}
        summary |= {name: self.value(name) for name in _OF_SEQUENCES if has_histories(self.graphs)}
        return summary | {"undefined": undefined}


def score_levels(model: Model, graphs: Graphs, *, warn: bool = False) -> list[Scores]:
    check_model(model)
    encodings = encode_and_warn(model, graphs) if warn else model.encode_levels(graphs)
    seen = record_of(model).wiring.labelling.as_seen(graphs)
    return [Scores(graphs, found, level.som, seen) for level, found in zip(model.levels, encodings, strict=True)]
