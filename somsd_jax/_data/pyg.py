"""The graphs of PyTorch Geometric and OGB as plain arrays, with their conventions turned into ours."""

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from jaxtyping import Int, Shaped

from .._base.arrays import offsets_of
from .._base.errors import InputError

if TYPE_CHECKING:
    from .graphs import Graphs

_NAMES = {"x": "node_feat", "edge_attr": "edge_feat"}
"""PyTorch Geometric's, and OGB's for the same."""


class Arrays(NamedTuple):
    """The first row of `edge_index` has the receivers, since a parent reads its children."""

    x: Shaped[np.ndarray, "V ..."] | None
    edge_index: Int[np.ndarray, "2 E"]
    edge_attr: Shaped[np.ndarray, "E ..."] | None
    sizes: Int[np.ndarray, " G"]
    y: Shaped[np.ndarray, "items answers"] | None


def arrays_of(data: Any) -> Arrays:
    """From a `Data`, a `Batch`, OGB's dict or its pair of a dict and a label; or from any number of those."""
    is_one = _is_graph(data) or _is_labelled(data)
    parts = [_arrays_of_one(item, position) for position, item in enumerate([data] if is_one else data)]
    if not parts:
        raise InputError("there are no graphs")
    starts = offsets_of(np.array([part.sizes.sum() for part in parts]))
    return Arrays(
        _stacked([part.x for part in parts], "x"),
        np.hstack([part.edge_index + start for part, start in zip(parts, starts, strict=False)]),
        _stacked([part.edge_attr for part in parts if part.edge_index.size], "edge_attr"),
        np.concatenate([part.sizes for part in parts]),
        _stacked([part.y for part in parts], "y"),
    )


def as_label(name: str, table: Shaped[np.ndarray, "n ..."] | None) -> dict[str, Shaped[np.ndarray, "n ..."]] | None:
    """Whole numbers are codes, which a network would look up in a table of embeddings."""
    if table is None:
        return None
    if table.dtype.kind not in "iu":
        return {name: table}
    codes, places = np.unique(table, return_inverse=True)
    columns = codes.astype(str).astype(object)[places].reshape(len(table), -1).T
    return {name: columns[0]} if len(columns) == 1 else {f"{name}{k}": column for k, column in enumerate(columns)}


def with_answers(graphs: "Graphs", y: Shaped[np.ndarray, "items answers"] | None) -> "Graphs":
    """Whole numbers are classes, and others targets. Several answers are the attributes y0, y1 and so on."""
    if y is None:
        return graphs
    per: Literal["graph", "vertex"] = "graph" if len(y) == len(graphs) else "vertex"
    if y.shape[1] > 1:
        return graphs.with_attributes({f"y{k}": column for k, column in enumerate(y.T)}, per)
    return graphs.with_classes(y[:, 0], per) if y.dtype.kind in "iub" else graphs.with_targets(y, per)


def warn_of_tensors(is_directed: bool, **given: Any) -> None:
    """For `Graphs.from_edge_index`, which takes its arguments as they stand."""
    tensors = {name: value for name, value in given.items() if hasattr(value, "is_floating_point")}
    whole = [name for name, value in tensors.items() if name != "edge_index" and not value.is_floating_point()]
    causes = [f"the whole numbers in {' and '.join(whole)} are read as quantities, not as codes"] if whole else []
    if is_directed and "edge_index" in tensors:
        causes.append("the first row of edge_index reads the second, the reverse of PyTorch Geometric's messages")
    if causes:
        warnings.warn(f"{'; '.join(causes)}. Use Graphs.from_pyg, or confirm with NumPy arrays", stacklevel=3)


def _is_graph(item: Any) -> bool:
    return (isinstance(item, Mapping) and "edge_index" in item) or hasattr(type(item), "edge_index")


def _is_labelled(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and _is_graph(item[0]) and not _is_graph(item[1])


def _arrays_of_one(item: Any, position: int) -> Arrays:
    graph, label = item if _is_labelled(item) else (item, None)
    if not _is_graph(graph):
        raise InputError(
            f"graph {position} must be a Data, a Batch or a dict with edge_index; got {type(item).__name__}"
        )

    def field(name: str) -> np.ndarray | None:
        if isinstance(graph, Mapping):
            return _as_array(graph.get(name, graph.get(_NAMES.get(name))))
        return _as_array(getattr(graph, name, None))

    x, index, edge_attr, bounds, count = map(field, ("x", "edge_index", "edge_attr", "ptr", "num_nodes"))
    if index is None:
        index = np.empty((2, 0), int)
    if count is None:
        count = np.asarray(index.max(initial=0) + 1 if x is None else len(x))
    if bounds is None:
        bounds = np.array([0, count])
    sizes, y = np.diff(bounds), field("y") if label is None else _as_array(label)
    if y is not None:
        y = np.atleast_1d(y)
        y = y.reshape(len(y) if len(y) in (len(sizes), sizes.sum()) else 1, -1)
    return Arrays(x, index[::-1], edge_attr, sizes, y)


def _as_array(value: Any) -> np.ndarray | None:
    if hasattr(value, "detach"):
        value = value.detach().cpu().to_dense()
    return None if value is None else np.asarray(value)


def _stacked(tables: list[Any], name: str) -> np.ndarray | None:
    shapes = {None if table is None else table.shape[1:] for table in tables}
    if len(shapes) > 1:
        raise InputError(f"every graph must have {name} of one width, or none may; got {sorted(map(str, shapes))}")
    return None if shapes <= {None} else np.concatenate(tables)
