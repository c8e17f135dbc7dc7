"""The `X` of an estimator as `Graphs`, with a graph for each of its rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._base.errors import InputError, check_type
from .._data.graphs import Graphs, vertex_columns
from .._data.joining import concatenate
from .._labels.building import Choices, Names, builder, finished
from .molecules import from_rdkit
from .reading import read, smiles_column
from .source import Hints
from .tables import frames, kinds
from .tables import smiles as smiles_files


def graphs_of_samples(X: Any, **columns: Any) -> Graphs:
    """`columns` are those of `columns_of_samples`."""
    if isinstance(X, Graphs):
        return X
    is_text_column = isinstance(X, np.ndarray) and X.shape[1:] == (1,) and frames.are_texts(X[:, 0])
    if frames.is_frame(X) or is_text_column:
        return _read_frame(X, **columns)
    if hasattr(X, "toarray") or getattr(X, "ndim", 1) > 1:
        return read(X)
    check_type("X", X, Iterable, "Graphs, a data frame, an array, or a list of graphs, vectors or SMILES")
    if isinstance(X, str):
        raise InputError("X is one string; give a list of SMILES, or somsd.read(path) for a file")
    items = list(X)
    if items and hasattr(items[0], "GetAtoms"):
        return from_rdkit(items)
    if items and not isinstance(items[0], Graphs):
        return read(items)
    graphs = concatenate(items)
    if len(graphs) != len(items):
        raise InputError(f"each item of a list must be one graph; got {len(graphs)} graphs in {len(items)} items")
    return graphs


def columns_of_samples(X: Any, graphs: Graphs) -> dict[str, Any]:
    """How to read later tables as `X` was read. A few small molecules do not show which column holds them."""
    names = vertex_columns(graphs).names
    if not graphs.n_slots and graphs.directed and names:
        return {"label": names, "categorical": graphs.category_names}
    return {} if isinstance(X, Graphs) else smiles_column(graphs)


def _read_frame(frame: Any, label: Names | None = None, categorical: Names = (), smiles: str | None = None) -> Graphs:
    """A graph for each row, whatever the columns are called: a molecule if one holds SMILES, and else a vector."""
    sheet = frames.load(frame, Hints(smiles, is_for_model=smiles is not None), None, with_index=False)
    has_molecules = label is None and smiles_files.with_column(sheet, is_needed=False) is not None
    table = kinds.build(sheet, "smiles" if has_molecules else "vectors")
    if table.refusals:
        raise table.refusals[0]
    table.graph_ids = list(range(len(sheet)))
    choices = Choices.of(label, None, categorical, None, None)
    graphs = builder([table], choices, str(sheet.source.path))(table)
    return finished(graphs, choices) if label is None else graphs  # A model warns of the gaps that are new to it.
