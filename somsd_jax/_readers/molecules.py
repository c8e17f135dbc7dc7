"""Molecules, through RDKit: atoms are vertices, and bonds are undirected edges."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np

from .._base.arrays import factorize
from .._base.errors import InputError, check_type
from .._data.chemistry import SDF_ATOM, SMILES_ATOM
from .._data.graphs import Graphs
from .._labels.building import Choices, Names, builder, finished
from .._labels.table import Table
from .._labels.values import Symbols, untyped
from .stereo import Stereo, stereo_of, written_order

LABEL, EDGE_LABEL = ("element", "charge", "chirality"), ("bond", "stereo")
"""docs/molecules.md has the measurements."""
_OF_ATOMS = "GetSymbol GetFormalCharge GetTotalNumHs GetIsAromatic GetHybridization GetIsotope"
_OF_BONDS = "GetBondType GetIsConjugated IsInRing"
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
    chem, found = import_rdkit(), MoleculeTable(None)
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
        found.add(None, name_of(copy) or position, copy, _properties(copy), numbers=())
    if not len(table := found.finished()):
        raise InputError("there are no molecules")
    return finished(builder([table], choices, "RDKit")(table), choices)


def import_rdkit(place: str = "") -> Any:
    try:
        from rdkit import Chem
    except ImportError:
        raise InputError(f"{place}molecules need RDKit; install it with: pip install 'somsd-jax[chem]'") from None
    return Chem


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


class MoleculeTable:
    """Gathers molecules. A set has few kinds of atoms and of bonds, so each one is kept as the number of its kind."""

    def __init__(self, source: str | None) -> None:
        from rdkit.Chem import Atom, Bond

        self.table = Table(source, label=LABEL, edge_label=EDGE_LABEL, directions={False}, has_own_attributes=True)
        self._atoms = _Kinds([getattr(Atom, name) for name in _OF_ATOMS.split()])
        self._bonds = _Kinds([getattr(Bond, name) for name in _OF_BONDS.split()])
        self._ends = [(Bond.GetBeginAtomIdx, array("i")), (Bond.GetEndAtomIdx, array("i"))]
        self._n_bonds: list[int] = []
        self._stereo = Stereo({}, {}, {})

    def add(
        self,
        line: int | None,
        name: Hashable,
        molecule: Any,
        attributes: Mapping[str, Any],
        numbers: Sequence[int] | None = None,
        *,
        is_flat: bool = False,
    ) -> None:
        """A vertex's id is its atom's index. `is_flat` says that there is no stereo to look for.

        A molecule that was not read from a SMILES comes with `numbers`: those of its atoms in an SDF file, if any.
        """
        table, start = self.table, len(self.table)
        attributes = {"class" if key.lower() == "class" else key: value for key, value in attributes.items()}
        if numbers is not None:
            key = next((key for key in attributes if key.lower() == "smiles"), "smiles")
            attributes[key], places = _smiles_and_places(molecule, attributes.get(key))
            for attribute, values in (SMILES_ATOM, places), (SDF_ATOM, numbers):
                for row, value in enumerate(values, start):
                    table.attributes[attribute][row] = value
        atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
        bonds = list(map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())))
        if not is_flat:
            firsts = start, len(self._bonds.kinds), start
            for labels, own, first in zip(self._stereo, stereo_of(molecule, atoms, bonds), firsts, strict=True):
                labels.update({first + index: label for index, label in own.items()})
        table.open_graph(name, attributes)
        table.lines += [line] * len(atoms)
        table.vertex_ids += range(len(atoms))
        self._atoms.add(atoms)
        self._bonds.add(bonds)
        self._n_bonds.append(len(bonds))
        for get, ends in self._ends:
            ends.extend(map(get, bonds))

    def finished(self) -> Table:
        """Small counts are categories. What an atom lacks is "", so every set of molecules has every attribute."""
        table, atoms, bonds, stereo = self.table, self._atoms, self._bonds, self._stereo
        starts = np.repeat(np.array(table.starts, np.int32), self._n_bonds)
        pairs = np.column_stack([starts + ends for _, ends in self._ends])
        table.parents, table.children = pairs.ravel(), pairs[:, ::-1].ravel()  # type: ignore[assignment]
        degrees = np.bincount(pairs.ravel(), minlength=len(table))
        element, charge, hydrogens, aromatic, hybridization, isotope = atoms.columns()
        bond, conjugated, ring = bonds.columns()
        is_in_ring = np.zeros(len(table), np.int8)
        is_in_ring[pairs[np.array(ring.symbols, bool)[ring.codes]]] = 1
        of_atoms = {
            "element": element,
            "charge": charge.spelled(lambda charge: f"{charge:+d}" if charge else ""),
            "hydrogens": hydrogens.spelled("H{}".format),
            "degree": Symbols(degrees, list(map(str, range(degrees.max(initial=0) + 1)))),
            "aromatic": aromatic,
            "ring": Symbols(is_in_ring, [False, True]),
            "hybridization": hybridization.spelled(lambda kind: kind.name),
            "chirality": _marks(stereo.atoms, len(table)),
            "stereo_group": _marks(stereo.groups, len(table)),
            "isotope": isotope.spelled(lambda mass: str(mass or "")),
        }
        of_bonds = {
            "bond": bond.spelled(lambda kind: kind.name.lower()),
            "conjugated": conjugated,
            "ring": ring,
            "stereo": _marks(stereo.bonds, len(pairs)),
        }
        table.set_columns(of_atoms)
        both_ways = {name: Symbols(own.codes.repeat(2), own.symbols) for name, own in of_bonds.items()}
        table.edge_attributes.update(both_ways)  # type: ignore[arg-type]
        return table


class _Kinds:
    """Atoms or bonds, numbered by what these methods of RDKit's give for them."""

    def __init__(self, methods: list[Callable[[Any], Hashable]]) -> None:
        self._methods, self._numbers = methods, defaultdict[tuple[Any, ...], int](count().__next__)
        self.kinds = array("i")

    def add(self, items: list[Any]) -> None:
        answers = zip(*(map(method, items) for method in self._methods), strict=True)
        self.kinds.extend(map(self._numbers.__getitem__, answers))

    def columns(self) -> list[Symbols]:
        """One for each method."""
        kinds = np.array(self.kinds, np.int32)
        return [Symbols(kinds, [answers[k] for answers in self._numbers]) for k in range(len(self._methods))]


def _marks(labels: dict[int, str], size: int) -> Symbols:
    """From those of the few items that have one."""
    symbols, places = factorize(np.array(["", *labels.values()], object))
    codes = np.zeros(size, np.int32)
    codes[list(labels)] = places[1:]
    return Symbols(codes, symbols)


def _properties(molecule: Any) -> dict[str, Any]:
    return {name: untyped(molecule.GetProp(name).strip()) or None for name in molecule.GetPropNames()}


def _smiles_and_places(molecule: Any, own: str | None) -> tuple[str, Sequence[int]]:
    """Its own SMILES or a new one, and each atom's place in that; none if its own is another molecule's.

    A new one has the atoms in their order where a SMILES can, and is canonical otherwise.
    """
    from rdkit import Chem, rdBase

    size = molecule.GetNumAtoms()
    if own:
        with rdBase.BlockLogs():
            parsed = Chem.MolFromSmiles(own)
        is_as_large = parsed is not None and parsed.GetNumAtoms() == size
        return own, parsed.GetSubstructMatch(molecule, useChirality=True) if is_as_large else ()
    for canonical in False, True:
        text = Chem.MolToSmiles(molecule, canonical=canonical)
        order = written_order(molecule)
        if order == list(range(size)):
            break
    return text, sorted(range(size), key=order.__getitem__)
