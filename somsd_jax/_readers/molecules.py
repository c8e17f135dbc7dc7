"""Molecules, through RDKit: atoms are vertices, and bonds are undirected edges."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

from .._base.errors import InputError, check_type
from .._data.chemistry import SDF_ATOM, SMILES_ATOM
from .._data.graphs import Graphs
from .._labels.building import Choices, Names, builder, finished
from .._labels.table import Table
from .._labels.values import untyped
from .stereo import stereo_of, written_order

LABEL, EDGE_LABEL = ("element", "charge", "chirality"), ("bond", "stereo")
"""docs/molecules.md has the measurements."""
_LOGGED = re.compile(r"\] (?:ERROR: |SMILES Parse Error: )?(.+?)(?: while parsing.*| for input.*)?$", re.MULTILINE)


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
    is_many = isinstance(molecules, Iterable | chem.SDMolSupplier | chem.SmilesMolSupplier)
    for position, molecule in enumerate(molecules if is_many and not isinstance(molecules, str) else [molecules]):
        if molecule is None:
            raise InputError(f"molecule {position} is None, which RDKit gives for one that it cannot read")
        check_type(f"molecule {position}", molecule, chem.Mol, "an RDKit molecule, as from Chem.MolFromSmiles")
        if not molecule.GetNumAtoms():
            raise InputError(f"molecule {position} has no atoms")
        copy = chem.Mol(molecule)  # RDKit notes rings, valences and its SMILES's order on what it is asked about.
        if copy.NeedsUpdatePropertyCache():
            copy.UpdatePropertyCache(strict=False)
            chem.SetBondStereoFromDirections(copy)
        add_molecule(table, None, name_of(copy) or position, copy, _properties(copy), numbers=())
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


def parsed_or_refused(text: str, read: Callable[[str, bool], Any]) -> tuple[Any, str]:
    """The molecule; or None, and why RDKit refuses it. `read` takes the text, and whether to check the chemistry."""
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        molecule = read(text, True)
        if molecule is not None:
            return (molecule, "") if molecule.GetNumAtoms() else (None, "it has no atoms")
        unchecked = read(text, False)
        if unchecked is not None and (problems := Chem.DetectChemistryProblems(unchecked)):
            return None, " ".join(problems[0].Message().split())
        if not hasattr(rdBase, "CaptureErrorLog"):  # Older releases can only print their reason.
            return None, "it is not well formed"
        with rdBase.CaptureErrorLog() as log:
            read(text, True)
    said = _LOGGED.search(log.messages)
    return None, f"it is not well formed ({said[1].strip()})" if said else "it is not well formed"


def distinct_names(table: Table, names: Sequence[str], error: Callable[[str], InputError]) -> list[str]:
    """For a molecule's columns or properties. Repeated ones are numbered, and their plain name cannot be asked for."""
    counts, seen, distinct = Counter(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        distinct.append(name if counts[name] == 1 else f"{name}.{seen[name]}")
        if seen[name] == 2:
            cause = f"{counts[name]} values are named {name!r}; ask for one of them, such as {name}.1"
            table.broken["graphs"].setdefault(name, error(cause))
    return distinct


def add_molecule(
    table: Table,
    line: int | None,
    name: Hashable,
    molecule: Any,
    attributes: Mapping[str, Any],
    numbers: Sequence[int] | None = None,
) -> None:
    """A vertex's id is its atom's index.

    A molecule that was not read from a SMILES comes with `numbers`: those of its atoms in an SDF file, if any.
    """
    attributes = {"class" if key.lower() == "class" else key: value for key, value in attributes.items()}
    if numbers is not None:
        key = next((key for key in attributes if key.lower() == "smiles"), "smiles")
        attributes[key], places = _smiles_and_places(molecule, attributes.get(key))
        for attribute, values in (SMILES_ATOM, places), (SDF_ATOM, numbers):
            for row, value in enumerate(values, len(table)):
                table.attributes[attribute][row] = value
    table.open_graph(name, attributes)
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


def _properties(molecule: Any) -> dict[str, Any]:
    return {name: untyped(molecule.GetProp(name).strip()) or None for name in molecule.GetPropNames()}


def _smiles_and_places(molecule: Any, own: str | None) -> tuple[str, Sequence[int]]:
    """Its own SMILES or a new one, and each atom's place in that; none if its own is another molecule's.

    A new one has the atoms in their order where a SMILES can, and is canonical otherwise.
    """
    from rdkit import Chem, rdBase

    count = molecule.GetNumAtoms()
    if own:
        with rdBase.BlockLogs():
            parsed = Chem.MolFromSmiles(own)
        is_as_large = parsed is not None and parsed.GetNumAtoms() == count
        return own, parsed.GetSubstructMatch(molecule, useChirality=True) if is_as_large else ()
    for canonical in False, True:
        text = Chem.MolToSmiles(molecule, canonical=canonical)
        order = written_order(molecule)
        if order == list(range(count)):
            break
    return text, sorted(range(count), key=order.__getitem__)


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
