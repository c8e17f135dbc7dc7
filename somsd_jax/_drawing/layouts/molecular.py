"""Molecules as RDKit draws them."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from ..._base.progress import tracked
from ..._data.chemistry import AROMATIC, ELEMENTS, SMILES_ATOM, Molecules, smiles_attribute
from ..._data.graphs import Graphs

if TYPE_CHECKING:
    from rdkit.Chem import Mol

_BOND_LENGTH = 1.5
"""RDKit's."""
_MOST_ATOMS, _MOST_RINGS, _MOST_SYMMETRIC_RINGS = 300, 64, 300
"""Within these RDKit takes under a second. Beyond any it can take hours, deaf to Ctrl-C. The last counts every way
round a ring: twelve benzenes in a circle have 4,108."""
WEDGE, HASH, FIXED = 1, 2, 3


class Formulas(NamedTuple):
    """Skeletal formulas.

    Attributes:
        places: bonds are about 1 long.
        stereo: `WEDGE` or `HASH` on an edge from a stereocentre, which points towards the reader or away; `FIXED` on
            one edge of a double bond that is known to be cis or trans, as it is drawn; and otherwise 0.
    """

    places: Float[np.ndarray, "V 2"]
    stereo: Int[np.ndarray, " E"]

    @classmethod
    def unknown(cls, graphs: Graphs) -> "Formulas":
        return cls(np.full((graphs.n_vertices, 2), np.nan), np.zeros(len(graphs.edges.child), np.int8))


def by_rdkit(graphs: Graphs, molecules: Molecules) -> Formulas:
    """A molecule that is too large for RDKit gets NaN. It raises ImportError without RDKit."""
    from rdkit import Chem, rdBase
    from rdkit.Chem import rdDepictor

    (parent, _, child), texts = graphs.edges, smiles_of(graphs)
    found = Formulas.unknown(graphs)
    in_smiles = graphs.attributes.get(SMILES_ATOM, np.full(graphs.n_vertices, None))
    edge_offsets, sizes = np.searchsorted(parent, graphs.offsets), np.diff(graphs.offsets)
    rings = np.diff(edge_offsets) // 2 - sizes + 1
    small = np.flatnonzero((sizes <= _MOST_ATOMS) & (rings <= _MOST_RINGS)).tolist()
    with rdBase.BlockLogs():
        for g in tracked(small, "drawing the molecules", "molecule"):
            rows, edges = slice(*graphs.offsets[g : g + 2]), slice(*edge_offsets[g : g + 2])
            bonds = np.column_stack([parent[edges], child[edges]]) - rows.start
            molecule = _molecule(
                texts[g], in_smiles[rows].tolist(), molecules.elements[rows], bonds, molecules.orders[edges]
            )
            if len(Chem.GetSymmSSSR(molecule)) > _MOST_SYMMETRIC_RINGS:
                continue
            rdDepictor.Compute2DCoords(molecule)
            found.places[rows] = molecule.GetConformer().GetPositions()[:, :2] / _BOND_LENGTH
            if _has_stereo(texts[g]):
                marks = _stereo_marks(molecule)
                found.stereo[edges] = [marks.get((one, other), 0) for one, other in bonds.tolist()]
    return found


def _has_stereo(smiles: str) -> bool:
    return any(sign in smiles for sign in "@/\\")


def _stereo_marks(molecule: "Mol") -> dict[tuple[int, int], int]:
    """Of a molecule with coordinates, by the two atoms of a bond."""
    from rdkit import Chem

    Chem.WedgeMolBonds(molecule, molecule.GetConformer())
    wedges, marks = {Chem.BondDir.BEGINWEDGE: WEDGE, Chem.BondDir.BEGINDASH: HASH}, {}
    for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
        if bond.GetBondDir() in wedges:
            marks[bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()] = wedges[bond.GetBondDir()]
        elif bond.GetStereo() > Chem.BondStereo.STEREOANY:
            marks[bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()] = FIXED
    return marks


def smiles_of(graphs: Graphs) -> list[str]:
    """For each graph, the attribute that is named as its SMILES, or ""."""
    name = smiles_attribute(graphs.graph_attributes)
    texts = graphs.graph_attributes[name].tolist() if name else [""] * len(graphs)
    return [text.strip() if isinstance(text, str) else "" for text in texts]


def _molecule(
    text: str, places: list[int | None], elements: np.ndarray, bonds: np.ndarray, orders: np.ndarray
) -> "Mol":
    """The SMILES knows the stereochemistry, but its atoms may be in another order, or be more than the graph's.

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
    atoms = parsed.GetSubstructMatch(built) if _has_stereo(text) else ()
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
