"""Whole files in and out. A write either finishes or leaves the old file as it was."""

import gzip
import io
import math
import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError
from .progress import line_wiped

PathLike = str | os.PathLike[str]

_ANY_RATIO_BYTES, _MOST_RATIO = 2**26, 500
"""Zeros pack a thousandfold, and real files under a hundredfold."""
_TRIAL_BYTES = 2**13


def read_bytes(path: PathLike, most: float = math.inf) -> bytes:
    """The content of a file, unpacked if it is gzipped; or only its start, where it has more than `most` bytes."""
    content = io.BytesIO()
    try:
        with Path(path).open("rb") as file:
            is_packed = file.peek(2).startswith(b"\x1f\x8b")
            # A pipe cannot tell how far it has been read.
            source = io.BytesIO(file.read()) if is_packed and not file.seekable() else file
            stream = gzip.GzipFile(fileobj=source) if is_packed else source
            while chunk := stream.read(int(min(2**20, most - content.tell()))):
                content.write(chunk)
                if is_packed and is_overblown(content.tell(), source.tell()):
                    raise InputError(
                        f"{path}: it unpacks to over {_MOST_RATIO} times its size, as no model or data does; "
                        "if it is the right file, unpack it first"
                    )
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the gzip file is truncated or damaged ({error})") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror}") from None
    return content.getvalue()


def is_overblown(size: int, packed_size: int) -> bool:
    """Whether a small file would fill the memory."""
    return size > max(_ANY_RATIO_BYTES, _MOST_RATIO * packed_size)


def text_lines(content: bytes, path: PathLike) -> list[str]:
    """The lines of UTF-8 text, stripped, whatever the line ends and with or without a BOM."""
    lines = []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            lines.append(line.decode("utf-8-sig").strip())
        except UnicodeDecodeError:
            raise InputError(f"{path}, line {number}: not UTF-8 text; save the file as UTF-8") from None
    return lines


def write_bytes(path: PathLike, content: bytes) -> None:
    """Write a file atomically, gzipped if its name ends in `.gz`."""
    if Path(path).suffix == ".gz":
        content = gzip.compress(content, mtime=0)
    try:
        if is_stream(path):
            with line_wiped(), Path(path).open("ab") as stream:
                stream.write(content)
            return
        draft = _draft_beside(path)
        try:
            with draft.open("xb") as file:
                _inherit_access(Path(path), draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(Path(path).resolve())
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}") from None


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Other processes wait their turn. The lock is a hidden file beside this one, which each write replaces."""
    from filelock import FileLock  # It is slow to import, and only sweeps need it.

    target = Path(path).resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire()
    except OSError as error:
        raise InputError(f"{path}: cannot lock it with {lock.lock_file}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


def check_writable(path: PathLike) -> None:
    """Fail now, before the work, if `write_bytes` would fail later."""
    try:
        if Path(path).is_dir():
            raise InputError(f"{path}: cannot write: it is a folder")
        if not is_stream(path):
            draft = _draft_beside(path)
            try:
                draft.write_bytes(os.urandom(_TRIAL_BYTES))  # An empty file still fits on a full disk.
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}") from None


def is_stream(path: PathLike) -> bool:
    """A pipe, a device or an open descriptor, even one redirected to a file, is written to and never replaced."""
    is_descriptor = os.fspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return Path(path).exists() and (is_descriptor or not Path(path).is_file())


def _inherit_access(old: Path, draft: Path) -> None:
    """Before the content is written, so that a private file is never readable by others."""
    if not old.exists():
        return
    # Only the owner's groups can be set, only root gives files away, and some file systems have no modes.
    if hasattr(os, "chown"):
        for owner in (-1, old.stat().st_gid), (old.stat().st_uid, -1):
            with suppress(OSError):
                os.chown(draft, *owner)
    with suppress(OSError):
        shutil.copymode(old, draft)


def _draft_beside(path: PathLike) -> Path:
    return Path(path).resolve().with_name(f".somsd-{uuid.uuid4().hex}.part")
