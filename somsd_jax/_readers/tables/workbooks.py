"""A sheet of an Excel workbook, through openpyxl."""

import datetime
import io
import unicodedata
import warnings
import zipfile
from itertools import islice
from typing import Any

from ..._base.conversion import as_text
from ..._base.errors import InputError
from ..source import Source
from .headers import MOST_TITLE_LINES, Record, find_header
from .roles import names_a_kind
from .rows import sheet_of
from .sheet import Sheet

_NO_DELIMITER = "\0"
_FEWEST_ROWS = 3
"""Of a sheet that is more than a note."""


def is_workbook(source: Source) -> bool:
    return source.content.startswith(b"PK\x03\x04") and b"xl/workbook." in source.content


def load(source: Source) -> Sheet:
    """The sheet that was asked for, or else the one that looks most like a table."""
    records = _records(source)
    header = find_header({_NO_DELIMITER: records[: 2 * MOST_TITLE_LINES]}, source.hints.smiles, expects_none=False)
    if header is None:
        raise source.error(None, "the file holds no graphs; its sheet is empty")
    first = header.line + 1 if header.names else header.line
    # A workbook stores no empty cells at the end of a row.
    padded = (Record(line, cells + [""] * (header.width - len(cells))) for line, cells in records if line >= first)
    return sheet_of(source, header, (record for record in padded if record.size))


def _records(source: Source) -> list[Record]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            source.check_size(sum(part.file_size for part in archive.infolist()))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # Of styles and extensions that it would not save.
            # A formula counts by the result that was saved with it.
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(source.content), read_only=True, data_only=data_only)
                for data_only in (True, False)
            )
            name = _choose(source, values.worksheets)
            records = _rows(values[name])
            _check_computed(source, records, formulas[name])
            return records
    except InputError:
        raise
    except Exception as error:  # A damaged part raises whatever its parser does.
        raise source.error(None, f"it cannot be read as a workbook ({type(error).__name__}: {error})") from None


def _choose(source: Source, sheets: list[Any]) -> str:
    wanted, titles = source.hints.sheet, [sheet.title for sheet in sheets]
    if wanted is not None:
        if wanted not in titles:
            raise source.error(None, f"it has no sheet {wanted!r}; its sheets are {', '.join(titles)}")
        return wanted
    tops = {sheet.title: _rows(sheet, MOST_TITLE_LINES) for sheet in sheets if sheet.sheet_state == "visible"}
    named = [title for title, top in tops.items() if any(names_a_kind(row.cells, source.hints.smiles) for row in top)]
    wide = [title for title, top in tops.items() if sum(row.size > 1 for row in top) >= _FEWEST_ROWS]
    tables = list(dict.fromkeys(named + wide))
    if len(tables) > 1:
        cause = f"the sheet {tables[0]} is read, and not {', '.join(tables[1:])}; choose one with --sheet"
        warnings.warn(f"{source.path}: {cause}", stacklevel=1)
    return tables[0] if tables else max(tops, key=lambda title: len(tops[title]), default=titles[0])


def _rows(sheet: Any, most: int | None = None) -> list[Record]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    rows = enumerate(islice(sheet.iter_rows(values_only=True), most), 1)
    return [Record(line, list(map(_text, row)) or [""]) for line, row in rows]


def _check_computed(source: Source, records: list[Record], formulas: Any) -> None:
    """A program that writes formulas saves no results, and those would pass for empty cells."""
    if not any("" in record.cells for record in records):
        return
    formulas.reset_dimensions()
    is_unsaved = [
        (line, cells[k] == "")
        for (line, cells), row in zip(records, formulas.iter_rows(values_only=True), strict=True)
        for k, value in enumerate(row)
        if isinstance(value, str) and value.startswith("=") and cells[k] != value
    ]
    if is_unsaved and all(is_empty for _, is_empty in is_unsaved):
        cause = "its formulas have no saved results, and are read as empty; open and save it in a spreadsheet program"
        warnings.warn(str(source.error(is_unsaved[0][0], cause)), stacklevel=1)


def _text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return unicodedata.normalize("NFC", as_text(value)).strip()
