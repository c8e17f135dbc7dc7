"""What each command writes. `main` checks all of a command's files here, before the work."""

import io
import zipfile
from argparse import Namespace

import numpy as np
import scipy.sparse

from .._base.files import PathLike, read_bytes
from .._base.replacing import (
    EXPORTED_MAP,
    GENERATED_DATA,
    MODEL,
    PAGE,
    PICTURE,
    PREDICTOR,
    Kind,
    check_output,
    starting_with,
)
from .arguments import check_outputs
from .sharding import own_output, team_of

_INPUTS = "model", "data", "test", "query", "reference", "monitor_data", "vectors", "vertex_table"
_CELL = rb'(("[^"]*")+|[^,"\n]*)'
_PREDICTIONS = rb"graph,(vertex,)?(prediction|.*prediction.*,familiarity)\n"
_VECTOR_TABLE = starting_with("a table of vectors", rb"graph,level0_x0_y0[,\n]")


def _holds_vectors(path: PathLike) -> bool:
    """An array has no room for a mark, so it is told by its numbers: float32 counts, with a hit in every row."""
    if _VECTOR_TABLE.matches(path):
        return True
    content = read_bytes(path)
    load = scipy.sparse.load_npz if content.startswith(b"PK") else np.load
    try:
        rows = load(io.BytesIO(content))
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return False
    if rows.ndim != 2 or rows.dtype != np.float32 or 0 in rows.shape:
        return False
    return bool(rows.min() >= 0 and rows.max(axis=1).min() >= 1)


# A table is told by its header. Where users' own tables might have that one, its first row must fit too.
OUTPUTS: dict[str, dict[str, Kind]] = {
    "demo": {"output": PICTURE},
    "generate": {"output": GENERATED_DATA},
    "train": {"output": MODEL, "history": starting_with("the history of a run", rb"level,epoch,.*label_error")},
    "sweep": {
        "output": starting_with("the table of a sweep", rb"(\xef\xbb\xbf)?(.*,)?run,.*device"),
        "history": starting_with("the history of a sweep", rb"run,data,seed,.*,epoch,.*label_error"),
    },
    "map": {
        "output": starting_with("a table of winners", rb"graph,vertex,x,y(,.*)?\n%b,%b,\d+,\d+[,\n]" % (_CELL, _CELL))
    },
    "embed": {"output": Kind("the vectors of somsd embed", _holds_vectors)},
    "evaluate": {
        "units": starting_with("a table of units' indices", rb"level,x,y,hits,"),
        "paths": starting_with("a table of paths", rb"level,x,y,path,count,variance[,\n]"),
    },
    "export": {"output": EXPORTED_MAP},
    "learn": {"output": PREDICTOR},
    "predict": {
        "output": starting_with("a table of predictions", _PREDICTIONS),
        "why": starting_with("a table of vertices' shares", rb"graph,vertex,share(,smiles_atom)?(,sdf_atom)?\n"),
        "picture": PICTURE,
        "reasons": starting_with("a table of reasons", rb"graph,(vertex,)?(answer,)?prediction,reason\n"),
    },
    "outliers": {"output": starting_with("a table of outliers", rb"graph,score,vertex,label(,reason(,ordinary)?)?\n")},
    "cluster": {
        "output": starting_with("a table of graphs' clusters", rb"graph,cluster\n%b,\d+\n" % _CELL),
        "units": starting_with("a table of units' clusters", rb"x,y,cluster\n0,0,0\n"),
    },
    "atlas": {"output": starting_with("the table of an atlas", rb"graph,x,y\n")},
    "report": {"output": PAGE},
    "plot": {"output": PICTURE},
}
"""By command and flag."""


def check_destinations(arguments: Namespace) -> None:
    """No output replaces an input, another output or a file of another kind."""
    kinds = OUTPUTS.get(arguments.command, {})
    paths = {flag: getattr(arguments, flag) for flag in kinds}
    if arguments.command in ("map", "embed"):
        paths["output"] = own_output(arguments)
    elif team_of(arguments).rank:
        return  # Only the first process writes.
    check_outputs(paths.values(), inputs_of(arguments))
    for flag, path in paths.items():
        if path is not None:
            check_output(path, kinds[flag])


def inputs_of(arguments: Namespace) -> list[str | None]:
    starts = getattr(arguments, "start", None)
    if not isinstance(starts, list):
        starts = [starts]
    models = [name for name in starts if name not in ("random", "pca")]
    return [getattr(arguments, flag, None) for flag in _INPUTS] + models
