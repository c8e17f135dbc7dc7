"""The indices of a trained level, by name."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from .. import core, indices
from .._base.errors import InputError
from .._data.graphs import Graphs, filled_labels
from .._inputs.plan import Listing
from ..core._internal import index_by_name, label_error_of_numbers, parse_name, squared_errors, winner_distances
from ..indices._temporal import has_histories
from .model import Encoding, Model, check_model, encode_and_warn, spec_of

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
        self._listing = Listing(self.seen)
        self.computed: dict[str, indices.Index] = {}

    @cached_property
    def errors(self) -> np.ndarray:
        """(V,) the weighted squared distance from each input to its winner."""
        inputs = self.encoding.packed.inputs
        return squared_errors(self.som, inputs, self.encoding.winners, np.asarray(self.som.weights))

    @property
    def distances(self) -> np.ndarray:
        """(V,) by the distance that chose the winners, which may be the user's own."""
        inputs = self.encoding.packed.inputs
        return (
            winner_distances(inputs, self.encoding.winners, self.som) if inputs.table.search.is_dense else self.errors
        )

    def index(self, text: str) -> indices.Index:
        name, winners = parse_name(text), self.encoding.winners
        if name.form:
            raise InputError(f"there is no index {text!r} by unit; leave out {name.form}")
        if text in self.computed:
            return self.computed[text]
        if name.kind == "E_somsd" and not self.seen.categories.size:
            # The graphs have the float64 digits that the inputs have lost.
            self.computed[text] = label_error_of_numbers(self.som, filled_labels(self.seen), winners)
        else:
            self.computed[text] = index_by_name(name, self._listing, self.som, self.encoding.packed.inputs, winners)
        return self.computed[text]

    def value(self, text: str) -> float:
        if text == "unsettled":
            return self.encoding.unsettled
        if text in _OF_SEQUENCES:
            return _OF_SEQUENCES[text](self.seen, self.encoding.winners, self.som.lattice.n_units)
        name = parse_name(text)
        return name.value(self.index(text.replace(name.form or "", "")))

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
    seen = spec_of(model).labelling.as_seen(graphs)
    return [Scores(graphs, found, level.som, seen) for level, found in zip(model.levels, encodings, strict=True)]
