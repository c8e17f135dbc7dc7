"""Molecules, through RDKit: atoms are vertices, and bonds are undirected edges."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from .._base.errors import InputError, check_type
from .._data.graphs import Graphs
from .._labels.building import Choices, Names, builder, finished
from .._labels.table import Table
from .._labels.values import untyped
from .stereo import stereo_of

LABEL, EDGE_LABEL = ("element", "charge", "chirality"), ("bond", "stereo")
"""docs/molecules.md has the measurements."""


def from_rdkit(
    molecules: Any,
    *,
    label: Names | None = None,
    edge_label: Names | None = None,
    categorical: Names = (),
    class_: str | None = None,
    target: str | None = None,
) -> Graphs:
    """Graphs from an RDKit molecule, or from any number of them. The options are `read`'s.

    The atoms are taken as they are, so hydrogens are vertices only where RDKit has them as atoms. A molecule's
    properties are its graph's attributes, and its id is its name or its position.
    """
    chem, table = import_rdkit(), new_table(None)
    choices = Choices.of(label, edge_label, categorical, class_, target)
    is_many = isinstance(molecules, Iterable | chem.SDMolSupplier | chem.SmilesMolSupplier) and not isinstance(
        molecules, str
    )
    for position, molecule in enumerate(molecules if is_many else [molecules]):
        if molecule is None:
            raise InputError(f"molecule {position} is None, which RDKit gives for one that it cannot read")
        check_type(f"molecule {position}", molecule, chem.Mol, "an RDKit molecule, as from Chem.MolFromSmiles")
        if not molecule.GetNumAtoms():
            raise InputError(f"molecule {position} has no atoms")
        copy = chem.Mol(molecule)  # RDKit notes rings, valences and its SMILES's order on what it is asked about.
        if copy.NeedsUpdatePropertyCache():
            copy.UpdatePropertyCache(strict=False)
            chem.SetBondStereoFromDirections(copy)
        add_molecule(table, None, name_of(copy) or position, copy, properties_of(copy))
    if not len(table):
        raise InputError("there are no molecules")
    return finished(builder([table], choices, "RDKit")(table), choices)


def import_rdkit(place: str = "") -> Any:
    try:
        from rdkit import Chem
    except ImportError:
        raise InputError(f"{place}molecules need RDKit; install it with: pip install 'somsd-jax[chem]'") from None
    return Chem


def new_table(source: str | None) -> Table:
    table = Table(source, label=LABEL, edge_label=EDGE_LABEL, directions={False}, has_own_attributes=True)
    # Lone atoms have no bond to bring these.
    table.edge_attributes.update({name: {} for name in ("bond", "conjugated", "ring", "stereo")})
    return table


def name_of(molecule: Any) -> str:
    return molecule.GetProp("_Name").strip() if molecule.HasProp("_Name") else ""


def properties_of(molecule: Any) -> dict[str, Any]:
    own = {name: untyped(molecule.GetProp(name).strip()) or None for name in molecule.GetPropNames()}
    return own | ({} if "smiles" in map(str.lower, own) else {"smiles": import_rdkit().MolToSmiles(molecule)})


def add_molecule(table: Table, line: int | None, name: Hashable, molecule: Any, attributes: Mapping[str, Any]) -> None:
    """A vertex's id is its atom's index."""
    table.open_graph(name, {"class" if key.lower() == "class" else key: value for key, value in attributes.items()})
    atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
    bonds = list(map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())))
    start, stereo = len(table), stereo_of(molecule, atoms, bonds)
    for index, atom in enumerate(atoms):
        table.describe(table.add_vertex(line), _atom(atom, stereo.atoms.get(index, ""), stereo.groups.get(index, "")))
    for index, bond in enumerate(bonds):
        one, other = start + bond.GetBeginAtomIdx(), start + bond.GetEndAtomIdx()
        own = _bond(bond, stereo.bonds.get(index, ""))
        table.link(one, other, own)
        table.link(other, one, own)


def _atom(atom: Any, chirality: str, stereo_group: str) -> dict[str, Any]:
    """Small counts are categories. What an atom lacks is "", so that every set of molecules has every attribute."""
    return {
        "element": atom.GetSymbol(),
        "charge": f"{charge:+d}" if (charge := atom.GetFormalCharge()) else "",
        "hydrogens": f"H{atom.GetTotalNumHs()}",
        "degree": str(atom.GetDegree()),
        "aromatic": atom.GetIsAromatic(),
        "ring": atom.IsInRing(),
        "hybridization": atom.GetHybridization().name,
        "chirality": chirality,
        "stereo_group": stereo_group,
        "isotope": str(atom.GetIsotope()) if atom.GetIsotope() else "",
    }


def _bond(bond: Any, stereo: str) -> dict[str, Any]:
    return {
        "bond": bond.GetBondType().name.lower(),
        "conjugated": bond.GetIsConjugated(),
        "ring": bond.IsInRing(),
        "stereo": stereo,
    }
