"""One data file: its bytes, its text, and the limits that every reader keeps."""

import io
from collections.abc import Iterator
from functools import cached_property

from .._base.errors import InputError
from .._base.files import PathLike, read_bytes

MAX_BYTES = 2**29
MAX_DEPTH = 100_000


class Source:
    """`vertex_table` is the file that goes with a list of edges."""

    def __init__(self, path: PathLike, encoding: str | None, vertex_table: PathLike | None = None) -> None:
        self.path, self.encoding, self.vertex_table = path, encoding, vertex_table
        self._cursor = 0, 1

    @cached_property
    def content(self) -> bytes:
        content = read_bytes(self.path, MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise self.error(None, f"it holds more than the limit of {MAX_BYTES >> 20} MiB; split it into a folder")
        return content

    @cached_property
    def text(self) -> str:
        """With `\\n` at every line end, and without the BOMs that start a file or its concatenated parts."""
        cause = f"not {self.encoding or 'UTF-8'} text; save the file as UTF-8, or name its encoding with --encoding"
        if self.content.startswith(b"PK\x03\x04"):
            raise self.error(None, "it is a zip archive, such as a model or a workbook, and not a file of graphs")
        content = io.BytesIO(self.content)
        try:
            text = io.TextIOWrapper(content, self.encoding or "utf-8").read()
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

    def check_depth(self, depth: int, line: int | None) -> None:
        if depth > MAX_DEPTH:
            raise self.error(line, f"it is nested deeper than the limit of {MAX_DEPTH:,} levels")

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(f"{self.path}: {cause}" if line is None else f"{self.path}, line {line}: {cause}")
