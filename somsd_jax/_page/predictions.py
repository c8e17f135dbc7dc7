"""A predictor's part of the page."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from jaxtyping import Int

from .._data.attributes import Column
from .._data.classes import Per
from .._data.graphs import Graphs
from .._drawing.layouts.molecular import smiles_of
from .._prediction.predictor import Predictor
from .._prediction.review import activity_cliffs, are_known, predicted_places, review
from .variables import Titled

_DIGITS = np.float16
"""A share is only a colour, and there is one for each vertex."""


class Predictions:
    """Of one answer, for all the graphs.

    Attributes:
        cliffs: of molecules, as `activity_cliffs` gives them.
    """

    def __init__(self, predictor: Predictor, graphs: Graphs, are_molecules: bool) -> None:
        self._predictor, self._review, self.cliffs = predictor, review(predictor, graphs), []
        if are_molecules and predictor.per == "graph":
            identities = np.array([text or str(g) for g, text in enumerate(smiles_of(graphs))])
            self.cliffs = activity_cliffs(self._review, identities)
        self._columns = list(self._all_columns())

    def data(self, chosen: Int[np.ndarray, " g"]) -> dict[str, Any]:
        """The page's `Prediction`, with the cliffs among these graphs."""
        predictor, found, places = self._predictor, self._review, {g: k for k, g in enumerate(chosen.tolist())}
        classes = predictor.classes or []
        return {
            "answer": predictor.answers[0],
            "per": predictor.per,
            "isMeasured": bool(are_known(found.truth).any()),
            "sharesOf": str(classes[1]) if len(classes) == 2 else None,
            "heldOutBy": predictor.held_out_by,
            "speaksFor": predictor.speaks_for,
            "learned": int(found.is_learned.sum()),
            "new": int((~found.is_learned).sum()),
            "heldOutScores": _finite(predictor.held_out),
            "newScores": _finite(found.new_scores),
            "cliffs": [
                {"high": places[high], "low": places[low], "similarity": similarity}
                for high, low, similarity in self.cliffs
                if high in places and low in places
            ],
        }

    def columns(self, chosen: Int[np.ndarray, " g"], rows: Int[np.ndarray, " v"]) -> list[Titled]:
        """For these graphs, which have these vertices."""
        return [
            (f"prediction:{key}", title, per, Column(values[chosen if per == "graph" else rows]))
            for key, title, per, values in self._columns
        ]

    def _all_columns(self) -> Iterator[tuple[str, str, Per, np.ndarray]]:
        (table, truth, is_learned, _, shares, _), per = self._review, self._predictor.per
        if classes := self._predictor.classes:
            places, items = predicted_places(self._predictor, table), np.arange(len(table))
            chances = np.column_stack([table[[f"p_{name}" for name in classes]].to_numpy(float), 0 * items])
            yield "value", "Predicted", per, np.array([*map(str, classes), ""], object)[places]
            yield "probability", "Probability", per, np.where(places < 0, np.nan, chances[items, places])
            yield "error", "Error", per, np.where((truth < 0) | (places < 0), np.nan, 1 - chances[items, truth])
        else:
            predicted = table["prediction"].to_numpy(float)
            yield "value", "Predicted", per, predicted
            yield "error", "Error", per, np.abs(predicted - truth)
            yield "low", "Low", per, table["low"].to_numpy(float)
            yield "high", "High", per, table["high"].to_numpy(float)
        yield "familiarity", "Familiarity", per, table["familiarity"].to_numpy(float)
        yield "origin", "Predicted as", per, np.where(is_learned, "held out", "new").astype(object)
        if shares is not None:
            scale = 2.0 ** np.ceil(np.log2(np.nanmax(np.abs(shares), initial=1e-30)))
            yield "share", "Share", "vertex", (shares / scale).astype(_DIGITS).astype(float) * scale


def _finite(scores: dict[str, float]) -> dict[str, float]:
    return {name: value for name, value in scores.items() if np.isfinite(value)}
