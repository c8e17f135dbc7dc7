"""A prediction's reasons in words: the atoms, words or vertices that count most, and the nearest training graphs."""

from collections.abc import Iterator

import numpy as np
from jaxtyping import Float, Int, Shaped

from .._data.chemistry import as_molecules, smiles_attribute
from .._data.classes import Per
from .._data.graphs import Graphs
from .._data.legends import as_texts, text_column
from .._data.sketches import label_texts
from .familiarity import Nearest
from .holdout import owners_of
from .readout import Readout

_MOST_NAMED, _MOST_TIED, _MOST_WORDS = 3, 4, 6
_LEAST_SHARE = 0.01
"""Of the outcome's standard deviation. A smaller share is no reason."""
_LEAST_ALIKE = 0.005


def names_of(graphs: Graphs, per: Per, items: Int[np.ndarray, " n"]) -> list[str]:
    """How reasons name these training graphs or vertices: by their ids, and a molecule by its SMILES too."""
    ids = as_texts(graphs.graph_ids)[owners_of(graphs, per, items)]
    if per == "vertex":
        return ("graph " + ids + " at " + as_texts(graphs.vertex_ids[items])).tolist()
    if smiles := smiles_attribute(graphs.graph_attributes):
        return (ids + " " + as_texts(graphs.graph_attributes[smiles][items])).tolist()
    return ("graph " + ids).tolist()


def nearest_in_words(readout: Readout, nearest: Nearest, names: list[str]) -> Iterator[str]:
    truth, form = readout.named(readout.truth), "" if readout.classes else ".5g"
    for places, similarities in zip(*nearest, strict=True):
        listed = [
            f"{names[readout.items[place]]} is {truth[place]:{form}} ({similarity:.0%} alike)"
            for place, similarity in zip(places, similarities, strict=True)
            if similarity >= _LEAST_ALIKE
        ]
        yield f"nearest: {', '.join(listed)}" if listed else "like nothing in training"


def strongest_vertices(
    graphs: Graphs, readout: Readout, shares: Float[np.ndarray, " V"], outputs: Int[np.ndarray, " G"]
) -> list[str]:
    """For each graph, the vertices that raise its score in the column `outputs` most, and those that lower it."""
    classes, names, texts = readout.classes, _VertexNames(graphs), []
    variances = readout.guess * (1 - readout.guess) if classes else readout.truth.var(keepdims=True)
    for start, end, output in zip(graphs.offsets[:-1], graphs.offsets[1:], outputs, strict=True):
        least = _LEAST_SHARE * np.sqrt(variances[output]) or np.inf
        heads = (f"for {classes[output]}", "against") if classes else ("raised by", "lowered by")
        parts = []
        for head, sign in zip(heads, (1, -1), strict=True):
            if len(rows := start + np.flatnonzero(sign * shares[start:end] >= least)):
                parts.append(f"{head}: {names.listed(rows, shares[rows])}")
        texts.append("; ".join(parts) or "no vertex counts for much")
    return texts


class _VertexNames:
    """An atom goes by its element, a word by itself, a phrase by its words, and any other vertex by its label."""

    def __init__(self, graphs: Graphs) -> None:
        self._graphs, self._words, molecules = graphs, _words(graphs), as_molecules(graphs)
        labels = molecules.elements + molecules.charges if molecules else label_texts(graphs)
        self._names = np.where(self._words == "", labels, self._words)
        self._are_phrases = (self._words == "") & graphs.directed & np.any(self._words != "")

    def listed(self, rows: Int[np.ndarray, " n"], shares: Float[np.ndarray, " n"]) -> str:
        """The strongest. Alike vertices with one share stand together, as rounding alone would choose between them."""
        tied: dict[tuple[str, str], list[int]] = {}
        for k in np.argsort(-np.abs(shares), kind="stable"):
            tied.setdefault((self._names[rows[k]], f"{shares[k]:+.2g}"), []).append(int(rows[k]))
        texts = []
        for (name, share), own in list(tied.items())[:_MOST_NAMED]:
            ids = [str(self._graphs.vertex_ids[row]) for row in sorted(own)]
            if len(own) > 1:
                texts.append(f"{name} at {'/'.join(_cut(ids, _MOST_TIED))} ({share} each)")
            else:
                texts.append(f"{self._phrase(own[0]) or name} at {ids[0]} ({share})")
        return ", ".join(texts)

    def _phrase(self, row: int) -> str:
        words = [word for word in _words(self._graphs.substructure(row)) if word] if self._are_phrases[row] else []
        return f'"{" ".join(_cut(words, _MOST_WORDS))}"' if words else ""


def _words(graphs: Graphs) -> Shaped[np.ndarray, " V"]:
    columns = (text_column(graphs, name) for name in ("form", "word"))
    return next((words for words in columns if words is not None), np.full(graphs.n_vertices, "", object))


def _cut(texts: list[str], most: int) -> list[str]:
    return texts if len(texts) <= most else [*texts[: most - 1], "...", texts[-1]]
