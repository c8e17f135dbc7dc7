"""Files to `Graphs`, and back."""

from .._errors import check_choice
from .._files import PathLike
from .._graphs import Graphs
from . import somsd_data

READERS = {"somsd": somsd_data.read}


def read(path: PathLike, *, format: str | None = None) -> Graphs:
    """Read graphs from a file in the SOM-SD authors' data format ("somsd"), which may be gzipped."""
    format = "somsd" if format is None else format
    check_choice("the format", format, READERS)
    return READERS[format](path)


def write(graphs: Graphs, path: PathLike) -> None:
    """Write graphs in the SOM-SD authors' data format, atomically; gzipped if the name ends in `.gz`."""
    somsd_data.write(graphs, path)
