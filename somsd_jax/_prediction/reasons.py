"""A prediction's reasons in words: the atoms, words or vertices that count most."""

import numpy as np
from jaxtyping import Float, Shaped

from .._data.chemistry import as_molecules
from .._data.graphs import Graphs
from .._data.legends import text_column
from .._data.sketches import label_texts

_MOST_NAMED, _MOST_TIED, _MOST_WORDS = 3, 4, 6
_LEAST_SHARE = 0.01
"""Of the outcome's standard deviation. A smaller share is no reason."""


def strongest_vertices(
    graphs: Graphs, shares: Float[np.ndarray, " V"], scales: Float[np.ndarray, " G"]
) -> list[list[str]]:
    """For each graph, the vertices that raise its score most, and those that lower it most; "" for none."""
    names, words, texts = _names(graphs), _words(graphs), []

    def name_of(rows: list[int]) -> str:
        """A phrase goes by its words."""
        if words is None or words[rows[0]] or len(rows) > 1 or not graphs.directed:
            return names[rows[0]]
        own = [word for word in _words(graphs.substructure(rows[0])) if word]  # type: ignore[union-attr]
        shown = own if len(own) <= _MOST_WORDS else [*own[:3], "...", *own[-2:]]
        return f'"{" ".join(shown)}"' if own else names[rows[0]]

    def listed(rows: np.ndarray) -> str:
        """Alike vertices with one share are named together, as rounding alone would choose between them."""
        tied: dict[tuple[str, str], list[int]] = {}
        for row in rows[np.argsort(-np.abs(shares[rows]), kind="stable")].tolist():
            tied.setdefault((names[row], f"{shares[row]:+.2g}"), []).append(row)
        parts = []
        for (_, share), own in list(tied.items())[:_MOST_NAMED]:
            ids = [str(graphs.vertex_ids[row]) for row in sorted(own)]
            places = "/".join(ids if len(ids) <= _MOST_TIED else [*ids[:_MOST_TIED], "..."])
            parts.append(f"{name_of(own)} at {places} ({share}{' each' if len(own) > 1 else ''})")
        return ", ".join(parts)

    for start, end, scale in zip(graphs.offsets[:-1], graphs.offsets[1:], scales, strict=True):
        least = _LEAST_SHARE * scale or np.inf
        texts.append([listed(start + np.flatnonzero(sign * shares[start:end] >= least)) for sign in (1, -1)])
    return texts


def _words(graphs: Graphs) -> Shaped[np.ndarray, " V"] | None:
    return next((words for name in ("form", "word") if (words := text_column(graphs, name)) is not None), None)


def _names(graphs: Graphs) -> Shaped[np.ndarray, " V"]:
    if molecules := as_molecules(graphs):
        return molecules.elements + molecules.charges
    words = _words(graphs)
    return label_texts(graphs) if words is None else np.where(words == "", label_texts(graphs), words)
