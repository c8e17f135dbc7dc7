"""The indices by name: all of them for a finished model, or some after every epoch."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import core, indices
from .._base.errors import InputError, check_type, check_whole
from .._data.classes import Per
from .._data.graphs import Graphs
from .._models.model import Encoding, Model, check_model, encode_and_warn, record_of
from ..core._measures.names import parse_name
from ..core._measures.quantization import squared_errors, winner_distances
from ..core._steps.packed import unpack
from ..core._steps.som import plain
from ..indices._temporal import has_histories
from .classification import choose_per, classify_encoded
from .prediction import Predictor, has_targets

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
_OTHER_NAMES = "unsettled", "accuracy", *_OF_SEQUENCES
_MOST_CLASSES = 10_000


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


def evaluate(
    model: Model, graphs: Graphs, test: Graphs | None = None, *, depth: int = 2, per: Per | None = None
) -> dict[str, Any]:
    """Every index of every level on `graphs`, as JSON values. docs/indices.md lists the keys.

    Args:
        model: the map or the stack.
        graphs: the data to measure; with `test`, also the graphs whose classes the units take.
        test: graphs to classify, and whose targets a `Predictor` predicts. Without them the accuracy is None.
        depth: how many steps down the context indices look: C(0) to C(depth − 1), and C_π(1) to C_π(depth).
        per: as in `classify`.
    """
    return report(model, score_levels(model, graphs), test, depth, _MOST_CLASSES, per)


def report(
    model: Model, scores: list[Scores], test: Graphs | None, depth: int, most_classes: int, per: Per | None = None
) -> dict[str, Any]:
    """Beyond `most_classes`, the confusion matrix is given only as its pairs."""
    check_whole("depth", depth, 1, 100)
    levels = [level.summary(depth) for level in scores]
    if test is None:
        return {"levels": levels, "accuracy": None}
    graphs, extra = scores[0].graphs, {}
    if has_targets(graphs):
        extra = {"targets": Predictor(model, graphs, of="targets", per=per).score(test)}
        if all(name is None for name in graphs.vertex_classes):
            return {"levels": levels, "accuracy": None, **extra}
    per = choose_per(graphs, per)
    for summary, level, encoded in zip(levels, scores, model.encode_levels(test), strict=True):
        result = classify_encoded(level.som, level.graphs, level.encoding.winners, test, encoded, per)
        summary["accuracy"] = result.accuracy
    counts = result.confusion.tolist() if len(result.classes) <= most_classes else None
    confusion = {"classes": result.classes, "counts": counts, "pairs": result.pairs.tolist()}
    unusual = {"per": per} if per == "vertex" else {}
    return {"levels": levels, "accuracy": result.accuracy, "confusion": confusion, **unusual, **extra}


def flatten(level: dict[str, Any]) -> dict[str, Any]:
    """One level of a report, with any j appended to its index's name."""
    flat: dict[str, Any] = {}
    for name, value in level.items():
        if name != "undefined":
            flat |= {f"{name}_{j}": entry for j, entry in value.items()} if isinstance(value, dict) else {name: value}
    return flat


@dataclass(frozen=True)
class Monitor:
    """For `fit(monitors=[...])`: record indices of `graphs` after every epoch. Training is not affected.

    Attributes:
        graphs: the training set, or any other.
        names: keys of a level of `evaluate`, with any j appended: "E_somsd", "C_0", "C_pi_2", "accuracy".
        prefix: put before each name in the history, to tell two monitors apart.
        train: for "accuracy", the graphs whose classes the units take; by default `graphs`.
    """

    graphs: Graphs
    names: Sequence[str]
    _: KW_ONLY
    prefix: str = ""
    train: Graphs | None = None

    def __post_init__(self) -> None:
        check_type("a monitor's graphs", self.graphs, Graphs, "Graphs")
        check_type("a monitor's names", self.names, list | tuple, "a list, such as ['E_somsd', 'C_pi_1']")
        for name in self.names:
            if name not in _OTHER_NAMES:
                parse_name(name, _OTHER_NAMES)

    def __call__(self, model: Model) -> dict[str, float]:
        scores = score_levels(model, self.graphs)[-1]

        def value(name: str) -> float:
            if name != "accuracy":
                return scores.value(name)
            train = self.train or self.graphs
            winners = (model.encode_levels(train)[-1] if self.train else scores.encoding).winners
            return classify_encoded(model.som, train, winners, self.graphs, scores.encoding).accuracy

        return {self.prefix + name: value(name) for name in self.names}
