"""Files of molecules: SMILES by the line, a table with a column of SMILES, and SDF."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from .._labels.table import Table
from .._labels.values import shown
from .csv_cells import Header, Row, find_header, mark_numbers, named_rows
from .molecules import add_molecule, import_rdkit, name_of, new_table, properties_of
from .source import Source

_COLUMNS = "smiles", "canonical_smiles", "isomeric_smiles", r".*\bsmiles\b.*", ".*smiles.*", "smi", "mol"
_IDS = "id", ".*[ _-]id", "cid", "name", ".*[ _-]name", "compound", "molecule"
_RECORD_END = re.compile(r"^\$\$\$\$.*\n?", re.MULTILINE)


def header_of(text: str) -> Header | None:
    """A line with a column that is plainly named as SMILES."""
    return find_header(text, {}, lambda names: len(names) > 1 and bool(_first(_COLUMNS[:3], names))) or find_header(
        text, {}, lambda names: len(names) == 1 and names[0] in _COLUMNS[:3]
    )


def loose_header_of(text: str) -> Header | None:
    """Such as one with the column `mol`. A title may speak of SMILES too, but it has a single cell."""
    return find_header(text, {}, lambda names: sum(map(bool, names)) > 1 and bool(_first(_COLUMNS, names)))


def parse_smiles(source: Source) -> Table:
    """A SMILES and then any name on each line; or a header, and cells with spaces between them."""
    if header := header_of(source.text):
        return parse_table(source, header)
    lines = [(number, text.strip()) for number, text in source.lines() if text.strip() and not text.startswith("#")]
    names = lines.pop(0)[1].split() if lines and lines[0][1].split()[0].lower() == "smiles" else ["smiles", "name"]
    rows = []
    for line, text in lines:
        # RDKit's extensions stand between bars, after a space.
        smiles, rest = re.split(r"\s+(?!\|.*\|)|$", text, maxsplit=1)
        cells = [smiles, *rest.split("\t" if "\t" in rest else None, max(len(names) - 2, 0))]
        rows.append(Row(line, dict(zip(names, cells + [""] * len(names), strict=False))))
    return _table_of_rows(source, rows, names[0], " ")


def parse_table(source: Source, header: Header) -> Table:
    header = header._replace(names=header.spellings)
    column = _first(_COLUMNS, header.names)
    assert column is not None
    return _table_of_rows(source, named_rows(source, header, ()), column, header.delimiter)


def parse_sdf(source: Source) -> Table:
    chem, table, line = import_rdkit(f"{source.path}: "), new_table(str(source.path)), 1

    def read(record: str, sanitize: bool) -> Any:
        supplier = chem.SDMolSupplier()
        supplier.SetData(record + "$$$$\n", sanitize=sanitize)
        return next(iter(supplier), None)

    for position, record in enumerate(_RECORD_END.split(source.text + "\n")):
        if record.strip() and (molecule := _molecule(table, source, line, f"record {position + 1}", record, read)):
            add_molecule(table, line, name_of(molecule) or position, molecule, properties_of(molecule))
        line += record.count("\n") + 1
    return table


def _table_of_rows(source: Source, rows: list[Row], column: str, delimiter: str) -> Table:
    chem, table = import_rdkit(f"{source.path}: "), new_table(str(source.path))

    def read(smiles: str, sanitize: bool) -> Any:
        options = chem.SmilesParserParams()
        options.sanitize, options.parseName = sanitize, False  # A space must not end a SMILES in silence.
        return chem.MolFromSmiles(smiles, options)

    for position, ((line, cells), name) in enumerate(zip(rows, _ids(rows), strict=True)):
        place = f"row {position + 1}, {shown(cells[column])}"
        if molecule := _molecule(table, source, line, place, cells[column], read):
            add_molecule(table, line, name, molecule, {key: cell for key, cell in cells.items() if key and cell})
    mark_numbers(table.graph_attributes, delimiter)
    return table


def _molecule(table: Table, source: Source, line: int, place: str, text: str, read: Callable[[str, bool], Any]) -> Any:
    """None for one that RDKit refuses, which joins the table's refusals."""
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        if (molecule := read(text, True)) is not None and molecule.GetNumAtoms():
            return molecule
        unchecked = read(text, False)
        problems = [] if unchecked is None else Chem.DetectChemistryProblems(unchecked)
    cause = "it is not well formed" if unchecked is None or molecule is None else "it has no atoms"
    cause = " ".join(problems[0].Message().split()) if problems else cause
    table.refusals.append(source.error(line, f"RDKit refuses {place}: {cause}"))
    return None


def _ids(rows: list[Row]) -> Iterable[Hashable]:
    """The first column of ids or names that tells all the rows apart, and otherwise their positions."""
    cells: Mapping[str, str] = rows[0].cells if rows else {}
    for column in (name for pattern in _IDS for name in cells if re.fullmatch(pattern, name, re.IGNORECASE)):
        ids = [row.cells[column] for row in rows]
        if all(ids) and len(set(ids)) == len(ids):
            return ids
    return range(len(rows))


def _first(patterns: Iterable[str], names: list[str]) -> str | None:
    return next((name for pattern in patterns for name in names if re.fullmatch(pattern, name, re.IGNORECASE)), None)
