"""Structures as their owners know them: what figures, the explorer and the commands all show."""

from typing import Literal

import numpy as np
from jaxtyping import Float, Shaped

from .._data.chemistry import Molecules, as_molecules
from .._data.graphs import Graphs
from .._data.legends import text_column
from .._data.sketches import label_texts
from .layouts.layered import layered
from .layouts.molecular import Formulas, by_rdkit

Kind = Literal["molecule", "sentence", "tree", "graph"]

ELEMENT_COLOURS = {
    "N": "#1f4fd8",
    "O": "#d01c1c",
    "S": "#8a6d00",
    "P": "#b35400",
    "F": "#00788a",
    "Cl": "#1a7f37",
    "Br": "#8b3a1a",
    "I": "#7b2fa3",
}
"""The usual hues, dark enough to read on white."""


def kind_of(graphs: Graphs) -> Kind:
    """A "tree" is any directed graph without a cycle, and a "sentence" is one with words."""
    if as_molecules(graphs):
        return "molecule"
    if not graphs.directed or graphs.depth is None:
        return "graph"
    return "tree" if words_of(graphs) is None else "sentence"


def words_of(graphs: Graphs) -> Shaped[np.ndarray, " V"] | None:
    """A phrase has "". None unless most leaves have one: an XML element may have a `form` too."""
    for words in (text_column(graphs, name) for name in ("form", "word")):
        if words is not None and graphs.directed and 2 * np.sum(words != "") > np.sum(graphs.out_degrees == 0):
            return words
    return None


def vertex_texts(graphs: Graphs) -> Shaped[np.ndarray, " V"]:
    """An atom's element and charge, a sentence's word, or else the label."""
    if molecules := as_molecules(graphs):
        return molecules.elements + molecules.charges
    words = words_of(graphs)
    return label_texts(graphs) if words is None or graphs.depth is None else words


def atom_texts(graphs: Graphs) -> Shaped[np.ndarray, " V"]:
    """What a skeletal formula writes: nothing for a plain carbon, and else such as "OH" or "NH3+"."""
    molecules, hydrogens = as_molecules(graphs), text_column(graphs, "hydrogens")
    if molecules is None:
        return vertex_texts(graphs)
    counts = {f"H{count}": f"H{count}".removesuffix("1") for count in range(1, 7)}
    known = "" if hydrogens is None else np.array([counts.get(text, "") for text in hydrogens], object)
    is_corner = (molecules.elements + molecules.charges == "C") & (graphs.out_degrees > 0)
    return np.where(is_corner, "", molecules.elements + known + molecules.charges)


def bond_orders(graphs: Graphs) -> Float[np.ndarray, " E"]:
    """1, 2, 3, or 1.5 for an aromatic bond; 1 where it is unknown."""
    molecules = as_molecules(graphs)
    return molecules.orders if molecules else np.ones(len(graphs.edges.child))


def coordinates(graphs: Graphs) -> Float[np.ndarray, "V 2"]:
    """Edges are about 1 long, and y points upwards. Each graph has an origin of its own."""
    if graphs.directed and graphs.depth is not None:
        words = words_of(graphs)
        return layered(graphs, None if words is None else words != "")
    molecules = as_molecules(graphs)
    return formulas(graphs, molecules).places if molecules else _by_stress(graphs)


def formulas(graphs: Graphs, molecules: Molecules) -> Formulas:
    """RDKit's. Without it, and for a molecule that is too large for it, those of any graph, with no wedges."""
    try:
        found = by_rdkit(graphs, molecules)
    except ImportError:
        found = Formulas.unknown(graphs)
    is_left = np.isnan(found.places[:, 0])
    if is_left.any():
        found.places[is_left] = _by_stress(graphs[np.unique(graphs.graph_index[is_left])])
    return found


def _by_stress(graphs: Graphs) -> Float[np.ndarray, "V 2"]:
    from .layouts.stress import by_stress  # Numba is slow to import.

    return by_stress(graphs)
