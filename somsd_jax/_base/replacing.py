"""An output replaces only a file of its own kind, so that a slip in its name loses nobody's data."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .errors import InputError
from .files import PathLike, check_writable, is_stream, read_bytes

_START_BYTES = 2**16


class Kind(NamedTuple):
    """What an output is, such as "a model", and how to tell whether a file is one too."""

    name: str
    matches: Callable[[PathLike], bool]


def starting_with(name: str, pattern: bytes) -> Kind:
    """The kind of file whose start, once unpacked, matches a regular expression."""
    return Kind(name, lambda path: re.match(pattern, read_bytes(path, _START_BYTES)) is not None)


def check_output(path: PathLike, kind: Kind) -> None:
    """Before the work: the file can be written, and is new, empty, a stream or of this kind."""
    check_writable(path)
    if has_content(path) and not kind.matches(path):
        raise InputError(f"{path}: the file exists, and is not {kind.name}; remove it, or choose another name")


def has_content(path: PathLike) -> bool:
    return not is_stream(path) and Path(path).is_file() and bool(read_bytes(path, 1))


_DATA_HEADER = rb"format=nodenumber,nodelabel,links,label\nindegree=0\noutdegree=\d+\ndim_label=\d+\ngraph:"
_GENERATED_CLASS = rb"policeman-(raised|lowered)|house-[01]{3}|ship-[23]-masts"
_PICTURE_STARTS = (
    rb"\x89PNG(?s:.){,200}Software\0Matplotlib",
    rb"%PDF-1\.4\n%\xac\xdc \xab\xba\n",  # Only matplotlib's comment; a paper with such a figure has another.
    rb"<\?xml(?s:.){,2000}<dc:title>Matplotlib",
)

MODEL = starting_with("a model", rb"PK\x03\x04(?s:.){26}header\.npy")
PREDICTOR = starting_with("a predictor", rb"PK\x03\x04(?s:.){26}predictor\.npy")
EXPORTED_MAP = starting_with("a map that somsd exported", rb"#Written by: somsd_jax\n")
WRITTEN_DATA = starting_with("a data file that somsd wrote", _DATA_HEADER)
GENERATED_DATA = starting_with("a generated data set", _DATA_HEADER + rb"(.*\n){1,30}.* (%b)\n" % _GENERATED_CLASS)
PAGE = starting_with("an explorer's page", rb"<!doctype html>(?s:.){,1000}<title>SOM-SD explorer</title>")
PICTURE = starting_with("a figure of matplotlib's", b"|".join(_PICTURE_STARTS))
