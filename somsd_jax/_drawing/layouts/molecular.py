"""Molecules as RDKit draws them."""

from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Float

from ..._data.chemistry import AROMATIC, ELEMENTS, SMILES_ATOM, Molecules, smiles_attribute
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
    in_smiles = graphs.attributes.get(SMILES_ATOM, np.full(graphs.n_vertices, None))
    edge_offsets = np.searchsorted(parent, graphs.offsets)
    with rdBase.BlockLogs():
        for g, text in enumerate(texts):
            rows, edges = slice(*graphs.offsets[g : g + 2]), slice(*edge_offsets[g : g + 2])
            bonds = np.column_stack([parent[edges], child[edges]]) - rows.start
            molecule = _molecule(
                text, in_smiles[rows].tolist(), molecules.elements[rows], bonds, molecules.orders[edges]
            )
            rdDepictor.Compute2DCoords(molecule)
            places[rows] = molecule.GetConformer().GetPositions()[:, :2] / _BOND_LENGTH
    return places


def smiles_of(graphs: Graphs) -> list[str]:
    """For each graph, the attribute that is named as its SMILES, or ""."""
    name = smiles_attribute(graphs.graph_attributes)
    texts = graphs.graph_attributes[name].tolist() if name else [""] * len(graphs)
    return [text.strip() if isinstance(text, str) else "" for text in texts]


def _molecule(
    text: str, places: list[int | None], elements: np.ndarray, bonds: np.ndarray, orders: np.ndarray
) -> "Mol":
    """The SMILES knows cis from trans, but its atoms may be in another order, or be more than the graph's.

    `places` has each atom's index in it, where the reader knew that.
    """
    from rdkit import Chem

    parsed, built = Chem.MolFromSmiles(text), _built(elements, bonds, orders)
    if parsed is None or parsed.GetNumAtoms() != len(elements):
        return built
    if set(places) == set(range(len(elements))):
        parsed = Chem.RenumberAtoms(parsed, places)
    have_same_atoms = [ELEMENTS[atom.GetAtomicNum()] for atom in parsed.GetAtoms()] == elements.tolist()
    if have_same_atoms and np.array_equal(*(Chem.GetAdjacencyMatrix(own, useBO=True) for own in (parsed, built))):
        return parsed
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
