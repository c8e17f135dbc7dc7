"""All the indices of a finished model, or some after every epoch."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ._base.errors import check_type, check_whole
from ._data.classes import Per
from ._data.graphs import Graphs
from ._model.model import Model
from ._model.scores import OTHER_NAMES, Scores, score_levels
from ._prediction.classification import classify_encoded, levels_that_classify
from ._prediction.task import choose_task, has_targets
from .core._internal import parse_name

_OTHER_NAMES = "accuracy", *OTHER_NAMES
_MOST_CLASSES = 10_000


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
        from ._prediction.predictor import Predictor  # It is slow to import, and training does without it.

        extra = {"targets": Predictor(model, graphs, of="targets", per=per).score(test)}
        if all(name is None for name in graphs.vertex_classes):
            return {"levels": levels, "accuracy": None, **extra}
    _, per = choose_task(graphs, "classes", per)
    for summary in levels:
        summary["accuracy"] = None  # It stays so on a level that reads a sequence's future.
    encodings = levels_that_classify(model, graphs, per).encode_levels(test)
    for summary, level, encoded in zip(levels, scores, encodings, strict=False):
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
        if name == "undefined":
            continue
        if isinstance(value, dict):
            flat |= {f"{name}_{j}": entry for j, entry in value.items()}
        else:
            flat[name] = value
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
        scores = score_levels(model, self.graphs)
        return {
            self.prefix + name: self._accuracy(model, scores) if name == "accuracy" else scores[-1].value(name)
            for name in self.names
        }

    def _accuracy(self, model: Model, scores: list[Scores]) -> float:
        train = self.train or self.graphs
        _, per = choose_task(train, "classes", None)
        model = levels_that_classify(model, train, per)
        tested = scores[len(model.levels) - 1].encoding
        winners = (model.encode_levels(train)[-1] if self.train else tested).winners
        return classify_encoded(model.som, train, winners, self.graphs, tested, per).accuracy
