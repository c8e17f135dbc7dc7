"""Molecules, through RDKit: atoms are vertices, and bonds are undirected edges."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from .._base.errors import InputError, check_type
from .._data.graphs import Graphs
from .building import Choices, Names, builder, finished
from .table import Table
from .values import untyped

LABEL = "element", "charge"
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
        add_molecule(table, None, name_of(molecule) or position, molecule, properties_of(molecule))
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
    return Table(source, label=LABEL, edge_label=("bond",), directions={False}, has_own_attributes=True)


def name_of(molecule: Any) -> str:
    return molecule.GetProp("_Name").strip() if molecule.HasProp("_Name") else ""


def properties_of(molecule: Any) -> dict[str, Any]:
    own = {name: untyped(molecule.GetProp(name).strip()) or None for name in molecule.GetPropNames()}
    return own | ({} if "smiles" in map(str.lower, own) else {"smiles": import_rdkit().MolToSmiles(molecule)})


def add_molecule(table: Table, line: int | None, name: Hashable, molecule: Any, attributes: Mapping[str, Any]) -> None:
    """A vertex's id is its atom's index."""
    table.open_graph(name, {"class" if key.lower() == "class" else key: value for key, value in attributes.items()})
    start = len(table)
    if molecule.NeedsUpdatePropertyCache():
        molecule = type(molecule)(molecule)
        molecule.UpdatePropertyCache(strict=False)
    for atom in map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())):
        table.describe(table.add_vertex(line), _atom(atom))
    for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
        one, other, own = start + bond.GetBeginAtomIdx(), start + bond.GetEndAtomIdx(), _bond(bond)
        table.link(one, other, own)
        table.link(other, one, own)


def _atom(atom: Any) -> dict[str, Any]:
    """Small counts are categories."""
    return {
        "element": atom.GetSymbol(),
        "charge": f"{charge:+d}" if (charge := atom.GetFormalCharge()) else "",
        "hydrogens": f"H{atom.GetTotalNumHs()}",
        "degree": str(atom.GetDegree()),
        "aromatic": atom.GetIsAromatic(),
        "ring": atom.IsInRing(),
        "hybridization": atom.GetHybridization().name,
        "chirality": atom.GetProp("_CIPCode") if atom.HasProp("_CIPCode") else None,
        "isotope": str(atom.GetIsotope()) if atom.GetIsotope() else None,
    }


def _bond(bond: Any) -> dict[str, Any]:
    return {
        "bond": bond.GetBondType().name.lower(),
        "conjugated": bond.GetIsConjugated(),
        "ring": bond.IsInRing(),
        "stereo": bond.GetStereo().name.removeprefix("STEREO") if bond.GetStereo() else None,
    }
