"""Text with a delimiter between its cells, as spreadsheets and programs save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..source import MAX_BYTES, Source
from .headers import MOST_TITLE_LINES, ONE_COLUMN, Header, Record, find_header
from .rows import sheet_of
from .sheet import Sheet

_DELIMITERS = ";", "\t", "|", ",", " ", ONE_COLUMN
"""In the order of preference: among other delimiters, a comma is decimal."""
_TRAILING_COMMENT = re.compile(r"(?<=\S)\s+#\s.*")


def header_of(text: str, smiles: str | None = None, *, expects_none: bool = False) -> Header | None:
    csv.field_size_limit(MAX_BYTES)
    lines = list(islice(io.StringIO(text), 2 * MOST_TITLE_LINES))
    used = [mark for mark in _DELIMITERS if mark == ONE_COLUMN or any(mark in line for line in lines)]
    return find_header({mark: lenient_records(lines, mark) for mark in used}, smiles, expects_none)


def load(source: Source, *, expects_none: bool = False) -> Sheet:
    """With `expects_none`, words with spaces or tabs between them are no header unless something shows it."""
    text = unicodedata.normalize("NFC", source.text)
    header = header_of(text, source.hints.smiles, expects_none=expects_none)
    if header is None:
        raise source.error(None, "the file holds no graphs; it is empty but for comments and delimiters")
    lines = io.StringIO(text).readlines()
    records = _records(source, header, _tidied(lines[header.line - 1 :], header.delimiter))
    return sheet_of(source, header, islice(records, 1 if header.names else 0, None), "".join(lines[: header.line]))


def _tidied(lines: list[str], delimiter: str) -> list[str]:
    return [_TRAILING_COMMENT.sub("", line).strip() for line in lines] if delimiter == " " else lines


def lenient_records(lines: list[str], delimiter: str) -> list[Record]:
    """For a first look, when the delimiter may be the wrong one."""
    reader = csv.reader(_tidied(lines, delimiter), delimiter=delimiter, skipinitialspace=True)
    records, line = [], 1
    for row in reader:
        records.append(Record(line, [cell.strip() for cell in row] or [""]))
        line = reader.line_num + 1
    return records


def _records(source: Source, header: Header, lines: list[str]) -> Iterator[Record]:
    """Of the lines from the header's on."""
    quoting: Any = csv.QUOTE_NONE if header.delimiter == "\t" and _has_bare_quotes(lines) else csv.QUOTE_MINIMAL
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True, quoting=quoting)
    start = 0
    try:
        for row in reader:
            spanned = lines[start : reader.line_num]
            if len(spanned) > 1 and {text.count(header.delimiter) for text in spanned} == {header.width - 1} != {0}:
                cause = f'a quote here makes one cell of {len(spanned)} rows; write a lone quote as """"'
                raise source.error(header.line + start, cause)
            # pandas writes a gap in a lone column as two quotes, which a blank line is not.
            yield Record(header.line + start, list(map(str.strip, row)) if spanned[0].strip() else [])
            start = reader.line_num
    except csv.Error as error:
        raise source.error(header.line + start, f"a quote is out of place or never closed ({error})") from None


def _has_bare_quotes(lines: list[str]) -> bool:
    """Many programs write tabs and quote nothing. It shows where a quote is left open though every line is whole."""
    return len({line.count("\t") for line in lines if line.strip()}) == 1 and any(line.count('"') % 2 for line in lines)
