"""The labels that tell a molecule from its stereoisomers."""

import re
from typing import Any, NamedTuple

_MOST_COMPARISONS = 1_250_000
"""The CIP rules take exponential time on cages. Most drugs need a few thousand, and some a million."""
_GROUP_SIGNS = {"STEREO_AND": "&", "STEREO_OR": "or"}


class Stereo(NamedTuple):
    """By the index of an atom or a bond, for those that have a label.

    Attributes:
        atoms: R or S, and r or s as in a cis or trans ring.
        bonds: E or Z, M or P for an axis, and ANY for a bond that is drawn as either.
        groups: such as &1 or or1, where the atoms of a group are a mixture, or known only relative to each other.
    """

    atoms: dict[int, str]
    bonds: dict[int, str]
    groups: dict[int, str]


def stereo_of(molecule: Any, atoms: list[Any], bonds: list[Any]) -> Stereo:
    """By the CIP rules, whatever the atoms' order and map numbers. The molecule is left as it is."""
    centres = [atom.GetIdx() for atom in atoms if atom.GetChiralTag()]
    drawn = {bond.GetIdx(): bond.GetStereo().name.removeprefix("STEREO") for bond in bonds if bond.GetStereo()}
    if not (centres or drawn):
        return Stereo({}, {}, {})
    copy = _labelled(molecule, centres)
    if copy is None:
        return Stereo(_as_written(molecule, centres), drawn, _groups(molecule))
    of_atoms = {index: _code(copy.GetAtomWithIdx(index)) for index in centres}
    of_bonds = {index: "ANY" if name == "ANY" else _code(copy.GetBondWithIdx(index)) for index, name in drawn.items()}
    others = [index for index in centres if not atoms[index].GetChiralTag().name.startswith("CHI_TETRAHEDRAL")]
    return Stereo(of_atoms | _as_written(molecule, others), of_bonds, _groups(molecule))


def written_order(molecule: Any) -> list[int]:
    """The atoms' indices, in the order of the SMILES that was last written of it."""
    return list(map(int, re.findall(r"\d+", molecule.GetProp("_smilesAtomOutputOrder"))))


def _labelled(molecule: Any, centres: list[int]) -> Any:
    """A copy with CIP codes, or None if the labeller gives up."""
    from rdkit import Chem, rdBase
    from rdkit.Chem import rdCIPLabeler

    copy = Chem.Mol(molecule)
    copy.ClearComputedProps()
    for index in centres:
        copy.GetAtomWithIdx(index).ClearProp("_CIPCode")  # The parser's own, by older rules.
    try:
        with rdBase.BlockLogs():
            rdCIPLabeler.AssignCIPLabels(copy, maxRecursiveIterations=_MOST_COMPARISONS)
    except (RuntimeError, ValueError):
        return None
    return copy


def _code(item: Any) -> str:
    return item.GetProp("_CIPCode") if item.HasProp("_CIPCode") else ""


def _as_written(molecule: Any, centres: list[int]) -> dict[int, str]:
    """The marks of the canonical SMILES, such as @@ or a square's @SP1, for centres that the rules do not label."""
    if not centres:
        return {}
    from rdkit import Chem

    copy = Chem.Mol(molecule)
    for atom in copy.GetAtoms():
        atom.SetAtomMapNum(0)
    marks = re.findall(r"\[[^]@]*(@[A-Z]{2}\d*|@*)", Chem.MolToSmiles(copy, allHsExplicit=True))
    written = dict(zip(written_order(copy), marks, strict=True))
    return {index: written[index] for index in centres}


def _groups(molecule: Any) -> dict[int, str]:
    """Numbered in the canonical order of their atoms, as a file's own numbers are arbitrary."""
    groups = [group for group in molecule.GetStereoGroups() if group.GetGroupType().name in _GROUP_SIGNS]
    if not groups:
        return {}
    from rdkit import Chem

    ranks = list(Chem.CanonicalRankAtoms(Chem.Mol(molecule), includeAtomMaps=False))
    groups.sort(key=lambda group: sorted(ranks[atom.GetIdx()] for atom in group.GetAtoms()))
    return {
        atom.GetIdx(): f"{_GROUP_SIGNS[group.GetGroupType().name]}{number}"
        for number, group in enumerate(groups, 1)
        for atom in group.GetAtoms()
    }
