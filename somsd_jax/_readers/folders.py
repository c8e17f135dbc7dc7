"""Which files of a folder are data."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from .._base.errors import InputError
from .._base.files import read_bytes
from . import tu
from .detection import START_BYTES, detect, suffix_of
from .tables import edges

_HIDDEN = re.compile(r"\..*|__MACOSX|__pycache__|.*~|~\$.*")
_NOTES = re.compile(
    r".*\.(md|rst)|((readme|licen[cs]e|copying)([-_][\w-]*)?|source|notice|changelog|citation|authors)(\.txt)?",
    re.IGNORECASE,
)
# These formats have no labels of their own kind, so their files can be one data set.
_FAMILY = {"gml": "graphml", "json": "graphml", "gexf": "graphml", "sdf": "smiles"}
_READ_FROM = {"records": ("json",), **dict.fromkeys(("parents", "edges", "series", "vectors"), ("csv", "xlsx"))}
"""Formats that say how to read the files of another."""
_SHARES = {"python": 0.25, "xlsx": 0.25}
"""How much a file counts for its format. Scripts and workbooks often lie beside the data."""


class Listing(NamedTuple):
    files: list[tuple[Path, str]]
    """Each data file with its format, sorted by path. A TU data set is listed once."""
    passed_over: list[Path]
    """What might have been meant as data."""


def list_folder(folder: Path, format: str | None, encoding: str | None) -> Listing:
    """The files in the given format, or else in the one that most have, from all subfolders."""
    paths, passed_over = _walk(folder)
    paths = sorted(set(paths) - {edges.vertices_beside(path) for path in paths if _lists_edges(path, encoding)})
    found = {path: _detect(path, encoding) for path in paths}
    family = _FAMILY.get(format, format) if format else _commonest(folder, found)
    files = {
        path: name
        for path, name in found.items()
        if name and (name == format if format else _FAMILY.get(name, name) == family)
    }
    if format in _READ_FROM:
        files |= {path: format for path, name in found.items() if name in _READ_FROM[format]}
    if format and not files and format != "tu":
        files = dict.fromkeys(paths, format)
    # A file that is named like the data but shows no format is broken data, not something else.
    by_suffix = {suffix_of(path): name for path, name in files.items() if name != "tu"}
    for path, name in found.items():
        if suffix_of(path) in by_suffix and (format or not name):
            files.setdefault(path, by_suffix[suffix_of(path)])
    passed_over += [path for path in paths if path not in files]
    if not files:
        raise InputError(
            f"{folder}: the folder holds no data in {f'the format {format}' if format else 'a known format'}"
        )
    units = [path for path, name in files.items() if name != "tu" or path == next(iter(tu.parts_of(path).values()))]
    return Listing([(path, files[path]) for path in sorted(units)], sorted(passed_over))


def is_read_with(file: Path, data: Path) -> bool:
    """Whether reading `data`, a folder or part of a TU data set, may read this file too."""
    if not (data in file.parents and file.is_file()):
        return file in tu.parts_of(data).values()
    try:
        files = dict(list_folder(data, None, None).files)
        return bool(tu.parts_of(file)) or file in files or file in map(edges.vertices_beside, files)
    except InputError:
        return _detect(file, None) is not None


def _walk(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files that may be data, and the rest but for notes and hidden files. A link to a folder is followed once."""
    files: list[Path] = []
    others: list[Path] = []
    pending, visited = [folder], {folder.resolve()}
    while pending:
        try:
            for path in sorted(pending.pop().iterdir()):
                if _HIDDEN.fullmatch(path.name) or (_NOTES.fullmatch(path.name) and not path.is_dir()):
                    continue
                if path.is_dir() and path.resolve() not in visited:
                    visited.add(path.resolve())
                    pending.append(path)
                else:
                    (files if path.is_file() or not path.exists() else others).append(path)
        except OSError as error:
            raise InputError(f"{error.filename}: cannot read: {error.strerror}") from None
    return sorted(files), others


def _lists_edges(path: Path, encoding: str | None) -> bool:
    return edges.vertices_beside(path) is not None and _detect(path, encoding) in ("csv", "xlsx")


def _detect(path: Path, encoding: str | None) -> str | None:
    try:
        start = read_bytes(path, START_BYTES)
    except InputError:
        start = b""  # The failure is reported when the file is read.
    return detect(path, start, encoding)


def _commonest(folder: Path, found: dict[Path, str | None]) -> str | None:
    """The family of formats that most files have."""
    files = Counter(_FAMILY.get(name, name) for name in found.values() if name)
    votes = {family: count * _SHARES.get(family, 1) for family, count in files.items()}
    counts = sorted(votes.items(), key=lambda pair: -pair[1])[:2]
    if len(counts) == 2 and counts[0][1] == counts[1][1]:
        examples = {name: path.name for path, name in found.items() if name}
        listed = ", ".join(f"{name} ({example})" for name, example in examples.items())
        raise InputError(f"{folder}: the folder mixes the formats {listed}; choose one with --format")
    return counts[0][0] if counts else None
