"""Molecules as RDKit draws them."""

import re
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Float

from ..._data.chemistry import AROMATIC, ELEMENTS, Molecules
from ..._data.graphs import Graphs

if TYPE_CHECKING:
    from rdkit.Chem import Mol

_BOND_LENGTH = 1.5
"""RDKit's."""


def by_rdkit(graphs: Graphs, molecules: Molecules) -> Float[np.ndarray, "V 2"]:
    """It raises ImportError without RDKit."""
    from rdkit import rdBase
    from rdkit.Chem import rdDepictor

    places, (parent, _, child), texts = np.empty((graphs.n_vertices, 2)), graphs.edges, smiles_of(graphs)
    edge_offsets = np.searchsorted(parent, graphs.offsets)
    with rdBase.BlockLogs():
        for g, text in enumerate(texts):
            rows, edges = slice(*graphs.offsets[g : g + 2]), slice(*edge_offsets[g : g + 2])
            bonds = np.column_stack([parent[edges], child[edges]]) - rows.start
            molecule = _molecule(text, molecules.elements[rows], bonds, molecules.orders[edges])
            rdDepictor.Compute2DCoords(molecule)
            places[rows] = molecule.GetConformer().GetPositions()[:, :2] / _BOND_LENGTH
    return places


def smiles_of(graphs: Graphs) -> list[str]:
    """For each graph, the attribute that is named as its SMILES, or ""."""
    names = sorted((name for name in graphs.graph_attributes if re.fullmatch(r"(?i).*smiles.*|smi|mol", name)), key=len)
    texts = graphs.graph_attributes[names[0]].tolist() if names else [""] * len(graphs)
    return [text.strip() if isinstance(text, str) else "" for text in texts]


def _molecule(text: str, elements: np.ndarray, bonds: np.ndarray, orders: np.ndarray) -> "Mol":
    """The SMILES knows cis from trans, but its atoms may be in another order, or be more than the graph's."""
    from rdkit import Chem

    parsed = Chem.MolFromSmiles(text)
    if parsed is None or parsed.GetNumAtoms() != len(elements):
        return _built(elements, bonds, orders)
    if np.array_equal(np.argwhere(Chem.GetAdjacencyMatrix(parsed)), bonds[np.lexsort(bonds.T[::-1])]):
        return parsed
    built = _built(elements, bonds, orders)
    atoms = parsed.GetSubstructMatch(built) if "/" in text or "\\" in text else ()
    return Chem.RenumberAtoms(parsed, atoms) if atoms else built


def _built(elements: np.ndarray, bonds: np.ndarray, orders: np.ndarray) -> "Mol":
    """Valences go unchecked, as the graph may lack charges and hydrogens."""
    from rdkit import Chem

    kinds = {
        1: Chem.BondType.SINGLE,
        AROMATIC: Chem.BondType.AROMATIC,
        2: Chem.BondType.DOUBLE,
        3: Chem.BondType.TRIPLE,
    }
    molecule = Chem.RWMol()
    for element in elements:
        molecule.AddAtom(Chem.Atom(ELEMENTS.index(element)))
    for (one, other), order in zip(bonds.tolist(), orders.tolist(), strict=True):
        if one < other:
            molecule.AddBond(one, other, kinds[order])
    molecule.UpdatePropertyCache(strict=False)
    Chem.SetHybridization(molecule)
    return molecule
