"""A prediction's reasons in words: the atoms, words or vertices that count most."""

import numpy as np
from jaxtyping import Float, Shaped

from .._data.chemistry import as_molecules
from .._data.graphs import Graphs
from .._data.legends import text_column
from .._data.sketches import label_texts

_MOST_NAMED, _MOST_TIED = 3, 4
_LEAST_SHARE = 0.01
"""Of the outcome's standard deviation. A smaller share is no reason."""


def strongest_vertices(
    graphs: Graphs, shares: Float[np.ndarray, " V"], scales: Float[np.ndarray, " G"]
) -> list[list[str]]:
    """For each graph, the vertices that raise its score most, and those that lower it most; "" for none."""
    names, ids, texts = _names(graphs), graphs.vertex_ids, []
    for start, end, scale in zip(graphs.offsets[:-1], graphs.offsets[1:], scales, strict=True):
        own = slice(start, end)
        least = max(_LEAST_SHARE * scale, 1e-9 * np.abs(shares[own]).sum()) if scale else np.inf
        texts.append([_listed(names[own], ids[own], shares[own], sign, least) for sign in (1, -1)])
    return texts


def _listed(names: np.ndarray, ids: np.ndarray, shares: np.ndarray, sign: int, least: float) -> str:
    """Alike vertices with one share are named together, as rounding alone would choose between them."""
    tied: dict[tuple[str, str], list[int]] = {}
    rows = np.flatnonzero(sign * shares >= least)
    for row in rows[np.argsort(-sign * shares[rows], kind="stable")]:
        tied.setdefault((names[row], f"{shares[row]:+.2g}"), []).append(row)
    texts = []
    for (name, share), own in list(tied.items())[:_MOST_NAMED]:
        places = "/".join(str(ids[row]) for row in sorted(own)[:_MOST_TIED]) + ("/..." if len(own) > _MOST_TIED else "")
        texts.append(f"{name} at {places} ({share}{' each' if len(own) > 1 else ''})")
    return ", ".join(texts)


def _names(graphs: Graphs) -> Shaped[np.ndarray, " V"]:
    if molecules := as_molecules(graphs):
        return molecules.elements + molecules.charges
    names = label_texts(graphs)
    for words in (text_column(graphs, name) for name in ("word", "form")):
        if words is not None:
            names = np.where(words == "", names, words)
    return names
