"""One data file: its bytes, its text, and the limits that every reader keeps."""

import io
import json
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from .._base.errors import InputError
from .._base.files import PathLike, read_bytes

MAX_BYTES = 2**29
MAX_DEPTH = 100_000
_NO_TEXT = {
    b"PK\x03\x04": "a zip archive, such as a model, and not text",
    b"\x93NUMPY": "a NumPy array; save it with numpy.savetxt, or give somsd.read the array itself",
    b"PAR1\x15": "a Parquet file; save it as CSV, or give somsd.read its data frame",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file; save it as .xlsx, without a password",
}


class Hints(NamedTuple):
    """What the user says of a table: its column of SMILES, its sheet in a workbook, and its decimal mark.

    A model's queries may lack the column that its other data needed a name for. For a model of records, any
    JSON is records.
    """

    smiles: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    is_for_model: bool = False
    are_records: bool = False


def decoded(content: bytes, encoding: str | None, errors: str = "strict") -> str:
    """With `\\n` at every line end. The text is UTF-8, unless a BOM or the user says otherwise."""
    return io.TextIOWrapper(io.BytesIO(content), encoding or json.detect_encoding(content[:3]), errors).read()


class Source:
    """`vertex_table` is the file that goes with a list of edges."""

    def __init__(
        self, path: PathLike, encoding: str | None, vertex_table: PathLike | None = None, hints: Hints | None = None
    ) -> None:
        self.path, self.encoding, self.vertex_table, self.hints = path, encoding, vertex_table, hints or Hints()
        self._cursor = 0, 1

    def beside(self, path: PathLike) -> "Source":
        """Another file of the same data."""
        return Source(path, self.encoding, hints=Hints(decimal=self.hints.decimal))

    @cached_property
    def content(self) -> bytes:
        content = read_bytes(self.path, MAX_BYTES + 1)
        self.check_size(len(content))
        return content

    @cached_property
    def text(self) -> str:
        """With `\\n` at every line end, and without the BOMs that start a file or its concatenated parts."""
        cause = f"not {self.encoding or 'UTF-8'} text; save the file as UTF-8, or name its encoding with --encoding"
        for start, kind in _NO_TEXT.items():
            if self.content.startswith(start):
                raise self.error(None, f"it is {kind}")
        try:
            text = decoded(self.content, self.encoding)
        except UnicodeDecodeError as error:
            raise self.error(len(error.object[: error.start + 1].splitlines()), cause) from None
        except UnicodeError:
            raise self.error(1, cause) from None
        if "\0" in text:
            raise self.error(text.count("\n", 0, text.index("\0")) + 1, cause)
        return text.removeprefix("\ufeff").replace("\n\ufeff", "\n")

    def lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.text.split("\n"), 1)

    def line_at(self, position: int) -> int:
        """The line of a position in the text. Quick when it is near the position last asked for."""
        last, line = self._cursor
        line += self.text.count("\n", last, position) - self.text.count("\n", position, last)
        self._cursor = position, line
        return line

    def check_size(self, n_bytes: int) -> None:
        if n_bytes > MAX_BYTES:
            raise self.error(None, f"it holds more than the limit of {MAX_BYTES >> 20} MiB; split it into a folder")

    def check_depth(self, depth: int, line: int | None) -> None:
        if depth > MAX_DEPTH:
            raise self.error(line, f"it is nested deeper than the limit of {MAX_DEPTH:,} levels")

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(f"{self.path}: {cause}" if line is None else f"{self.path}, line {line}: {cause}")
