"""Molecules as SMILES: in a column of a table, or by the line."""

import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..._base.progress import tracked
from ..._data.chemistry import smiles_attribute
from ..._labels.table import Table
from ..._labels.values import shown
from ..molecules import MoleculeTable, distinct_names, import_rdkit, parsed_or_refused
from ..source import Source
from . import delimited
from .headers import ONE_COLUMN, Header, is_numeric
from .roles import OF_EDGES, OF_PARENTS, SMILES_NAMES, find_roles, names_a_kind, names_edges, names_parents
from .sheet import Sheet

_ATOM = r"\[[^\]\s]++\]|Br|Cl|[BCNOPSFI*bcnops]"
_SMILES = re.compile(rf"(?:{_ATOM})(?>(?:{_ATOM}|[-=#$:/\\().%0-9<>])*)(?: \|.*\|)?")
_SPACE = re.compile(r"\s+(?!\s*\|.*\|)")
"""RDKit's extensions stand between bars, after a space."""
_STEREO = re.compile(r"[@/\\|]")
_STEREO_OR_HYDROGEN = re.compile(rf"{_STEREO.pattern}|\[\d*[H#]")
_START, _SAMPLE, _MOST_OF_THEM = 2**16, 30, 0.8


def with_column(sheet: Sheet, *, is_needed: bool) -> tuple[Sheet, int] | None:
    """The table and its column of SMILES, if it has one: as asked for, by its name, or by its content."""
    hints, names = sheet.source.hints, [name.lower() for name in sheet.names]
    if hints.smiles and hints.smiles.lower() not in names and not hints.is_for_model:
        raise sheet.header_error(f"there is no column {hints.smiles!r} of SMILES; it has {', '.join(sheet.names[:40])}")
    plain = next((name for name in ((hints.smiles or "smiles").lower(), *SMILES_NAMES) if name in names), None)
    if plain:
        columns = [column for column, name in enumerate(names) if name == plain]
    else:
        named = [k for k, name in enumerate(names) if re.fullmatch(".*smiles.*|smi|mol", name) and _may_be(sheet, k)]
        columns = named or _by_content(sheet)
    if len(columns) > 1:
        listed = " and ".join(sheet.names[column] for column in columns)
        raise sheet.header_error(f"the columns {listed} hold SMILES; choose one with --smiles")
    if not columns and is_needed:
        raise sheet.header_error("no column holds SMILES; name it with --smiles")
    if plain and hints.is_for_model and plain != (hints.smiles or "").lower():
        _warn_of_others(sheet, columns[0])
    if columns and not plain and not sheet.is_typed and _is_molecule(sheet.names[columns[0]]):
        sheet = _with_header_as_row(sheet)
    return (sheet, columns[0]) if columns else None


def build(sheet: Sheet, column: int) -> Table:
    read, found = _parser(import_rdkit(f"{sheet.source.path}: ")), MoleculeTable(sheet.file)
    table = found.table
    names = distinct_names(table, sheet.names, sheet.header_error)
    values = dict(sheet.values({name: k for k, name in enumerate(names) if k != column}))
    texts = sheet.texts(column)
    values[names[column]] = dict(enumerate(texts))
    if smiles_attribute(names) != names[column]:  # Whatever draws the molecules finds their SMILES by its name.
        values["smiles (not read)"] = values.get("smiles", {})
        values["smiles"] = values[names[column]]
    values = {name: values[name] for name in [*names, *values]}
    for row, name in enumerate(tracked(sheet.row_ids(sheet.id_column(molecules=column)), "reading", "molecule")):
        molecule, cause = parsed_or_refused(texts[row], read)
        if molecule is None:
            counted = "" if sheet.is_typed else f"row {row + 1}, "
            table.refusals.append(sheet.error(row, f"RDKit refuses {counted}{shown(texts[row])}: {cause}"))
        else:
            attributes = {key: own[row] for key, own in values.items() if row in own}
            found.add(sheet.lines[row], name, molecule, attributes, is_flat=not _STEREO.search(texts[row]))
    return found.finished()


def _parser(chem: Any) -> Callable[[str, bool], Any]:
    """From a SMILES, and whether to check its chemistry, to a molecule or None."""
    checked, bare = chem.SmilesParserParams(), chem.SmilesParserParams()
    checked.parseName = bare.parseName = False  # A space must not end a SMILES in silence.
    bare.sanitize = bare.removeHs = False

    def read(smiles: str, sanitize: bool) -> Any:
        if sanitize and _STEREO_OR_HYDROGEN.search(smiles):
            return chem.MolFromSmiles(smiles, checked)
        # A third of RDKit's time goes into looking for stereo, and for hydrogens to remove.
        molecule = chem.MolFromSmiles(smiles, bare)
        if sanitize and molecule is not None and chem.SanitizeMol(molecule, catchErrors=True):
            return None
        return molecule

    return read


def load_lines(source: Source) -> Sheet:
    """A `.smi` file: on each line a SMILES, with a name and any more cells before or after it."""
    header = delimited.header_of(source.text, source.hints.smiles)
    if header and header.names and header.delimiter not in (" ", ONE_COLUMN) and _is_table(header, source):
        return delimited.load(source)
    return _split_lines(source)


def starts_with_smiles(text: str) -> bool:
    """Whether the lines of a file of any name do."""
    return _are_molecules([line.split()[0] for line in text[:_START].splitlines()[:_SAMPLE] if line.strip()])


def _is_table(header: Header, source: Source) -> bool:
    """Commas may be part of the names, as in 1,2-dichloroethane."""
    has_own_names = header.delimiter == "\t" and not any(map(_is_molecule, header.names or []))
    return has_own_names or names_a_kind(header.names or [], source.hints.smiles)


def _split_lines(source: Source) -> Sheet:
    numbered = [(line, text.strip()) for line, text in source.lines() if text.strip() and not text.startswith("#")]
    lines, texts = [line for line, _ in numbered], [text for _, text in numbered]
    if texts and names_a_kind(texts[0].split(), source.hints.smiles):
        names = texts[0].split()
        return Sheet(source, names, _columns(texts[1:], len(names)), lines[1:], header_line=lines[0])
    width = _width(texts)
    columns = _columns(texts, width)
    names = ["smiles", "name", *(f"column{k}" for k in range(3, width + 1))]
    ends = [text.rsplit(None, 1) for text in texts]
    if width == 2 and _share_of_smiles([own[-1] for own in ends]) > max(_share_of_smiles(columns[0]), 0.5):
        columns = [[own[-1] for own in ends], [own[0] if len(own) > 1 else "" for own in ends]]
    elif _share_of_smiles(columns[1]) > max(_share_of_smiles(columns[0]), 0.5):
        names[:2] = "name", "smiles"
    if all(map(is_numeric, columns[1])) and any("." in cell for cell in columns[1]):
        names[1] = "column2"
    return Sheet(source, names, columns, lines)


def _width(texts: list[str]) -> int:
    """Tabs part cells. Spaces do where every line has a name of its own and then numbers; else they are the name's."""
    if any(text.count("\t") > 1 for text in texts):
        return max(text.count("\t") for text in texts) + 1
    rows = [_SPACE.split(text) for text in texts]
    width = max(map(len, rows), default=2)
    has_numbers = all(len(row) == width and all(map(is_numeric, row[2:])) for row in rows)
    return width if width > 2 and has_numbers and len({row[1] for row in rows}) == len(rows) else 2


def _columns(texts: list[str], width: int) -> list[list[str]]:
    """The last cell takes the rest of its line."""
    rows = []
    for text in texts:
        has_tabs = "\t" in text and (width > 2 or text.count("\t") == 1)
        cells = text.split("\t", width - 1) if has_tabs else _SPACE.split(text, max(width - 1, 1))
        rows.append([cell.strip() for cell in cells] + [""] * width)
    return [[row[column] for row in rows] for column in range(width)]


def _by_content(sheet: Sheet) -> list[int]:
    """Once one column surely holds molecules, so may one of a few small solvents."""
    samples = {column: _sample(sheet, column) for column in _unclaimed(sheet)}
    sure = [column for column, cells in samples.items() if _are_molecules(cells)]
    small = (column for column, cells in samples.items() if _organic(cells) and all(map(_is_molecule, cells)))
    return sorted({*sure, *small}) if sure else []


def _warn_of_others(sheet: Sheet, chosen: int) -> None:
    """A model does not know which column it was trained on."""
    others = [sheet.names[k] for k in _by_content(sheet) if _sample(sheet, k) != _sample(sheet, chosen)]
    if others:
        cause = f"the column {sheet.names[chosen]} is read, and not {' or '.join(others)}"
        warnings.warn(f"{sheet.source.path}: {cause}; name the one for this model with --smiles", stacklevel=1)


def _unclaimed(sheet: Sheet) -> list[int]:
    """A network whose vertices are molecules stays a network."""
    claimed: list[int] = []
    if names_parents(sheet.names):
        claimed += find_roles(sheet.names, OF_PARENTS).values()
    if names_edges(sheet.names):
        claimed += find_roles(sheet.names, OF_EDGES).values()
    return [column for column in range(len(sheet.names)) if column not in claimed]


def _sample(sheet: Sheet, column: int) -> list[str]:
    cells = sheet.columns[column][:: len(sheet) // _SAMPLE + 1]
    return [cell for cell in cells if isinstance(cell, str) and cell]


def _may_be(sheet: Sheet, column: int) -> bool:
    """For a column that is named as SMILES, but may hold their lengths, or moles."""
    return _share_of_smiles(_sample(sheet, column)) >= 0.5


def _are_molecules(cells: list[str]) -> bool:
    """Tags such as S and NP are SMILES too, but they are short, they repeat, and they seldom have carbon."""
    if _share_of_smiles(cells) < _MOST_OF_THEM:
        return False
    organic = _organic(cells)
    is_varied = len(set(organic)) >= len(cells) / 2 or any(len(cell) > 8 for cell in organic)
    return is_varied and sum(map(_is_molecule, cells)) >= _MOST_OF_THEM * len(cells)


def _organic(cells: list[str]) -> list[str]:
    return [cell for cell in cells if len(cell) > 2 and "c" in cell.lower()]


def _share_of_smiles(cells: list[str]) -> float:
    return sum(bool(_SMILES.fullmatch(cell)) for cell in cells) / max(len(cells), 1)


def _is_molecule(text: str) -> bool:
    """C101 has the letters of a SMILES, and is an id. Without RDKit, only a branch or a bond tells."""
    if not _SMILES.fullmatch(text):
        return False
    try:
        from rdkit import Chem, rdBase
    except ImportError:
        return any(mark in text for mark in "(=")
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(text, sanitize=False) is not None


def _with_header_as_row(sheet: Sheet) -> Sheet:
    """Among words alone, only the SMILES in it shows that the first row is no header."""
    columns = [[name, *sheet.texts(column)] for column, name in enumerate(sheet.names)]
    names = [f"column{k}" for k in range(1, len(columns) + 1)]
    return replace(sheet, names=names, columns=columns, lines=[sheet.header_line, *sheet.lines], header_line=None)
