"""Tables in memory: data frames, arrays, and lists of SMILES."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from jaxtyping import Real

from ..._base.conversion import as_text
from ..._base.errors import InputError
from ..._base.files import PathLike
from ..source import Hints, Source
from .numbers import Cells
from .sheet import Sheet


def is_frame(data: object) -> bool:
    return hasattr(data, "columns") and hasattr(data, "__array__")


def are_texts(data: Any) -> bool:
    """Whether it is one column of text, which can only be SMILES."""
    if is_frame(data) or hasattr(data, "tocoo") or getattr(data, "ndim", 1) != 1:
        return False
    return any(isinstance(item, str) for item in data)


def load(data: Any, hints: Hints, vertex_table: PathLike | None, *, with_index: bool = True) -> Sheet:
    """An index that has a name, or is more than row numbers, is the first column."""
    import pandas as pd

    if are_texts(data):
        place, frame = "the list of SMILES", pd.Series(data).to_frame("smiles")
    elif is_frame(data):
        place = "the data frame"
        frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame({n: np.asarray(data[n]) for n in data.columns})
    else:
        place, frame = "the array", pd.DataFrame(_as_rows(data))
    if frame.empty:
        raise InputError(f"{place} holds no graphs; it is empty")
    names = [_joined(name) for name in frame.columns]
    columns = [_cells(column) for _, column in frame.items()]
    index = frame.index
    if with_index and (index.name is not None or not pd.api.types.is_integer_dtype(index)):
        has_own_name = index.name is not None and str(index.name) not in names
        names.insert(0, str(index.name) if has_own_name else "unnamed: 0")
        columns.insert(0, list(map(_joined, index)))
    return Sheet(Source(place, None, vertex_table, hints), names, columns, [None] * len(frame), is_typed=True)


def _as_rows(data: Any) -> Any:
    rows = data.toarray() if hasattr(data, "toarray") else data
    if np.ndim(np.array(rows, object) if isinstance(rows, list | tuple) else rows) not in (1, 2):
        raise InputError("an array must have the shape (rows, columns)")
    return rows if isinstance(rows, list | tuple) else np.asarray(rows)


def _joined(name: object) -> str:
    return "_".join(map(str, name)) if isinstance(name, tuple) else str(name).strip()


def _cells(column: Any) -> Cells | Real[np.ndarray, " rows"]:
    """A categorical column is text, whatever its categories are."""
    is_categorical = column.dtype.name == "category"
    column = column.infer_objects()
    if not is_categorical and column.dtype.kind in "iuf":
        is_whole = column.dtype.kind != "f" and not column.hasnans
        return column.to_numpy(np.int64) if is_whole else column.to_numpy(float, na_value=np.nan)
    cells = column.astype(object).where(column.notna(), None).tolist()
    return [as_text(cell) for cell in cells] if is_categorical else list(map(_plain, cells))


def _plain(cell: Any) -> Any:
    cell = cell.tolist() if isinstance(cell, np.ndarray | np.generic) else cell
    if isinstance(cell, str):
        return cell.strip()
    return cell if cell is None or isinstance(cell, int | float | Iterable) else str(cell)
