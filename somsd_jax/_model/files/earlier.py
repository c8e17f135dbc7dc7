"""A checkpoint of an earlier format version goes on with the defaults that its run began with."""

from dataclasses import replace
from typing import Any

from ..._base.files import PathLike, read_bytes
from ..._base.team import processes
from ..._data.graphs import Graphs, edge_columns
from ..._data.joining import check_graphs
from ..._inputs.labelling import with_label_of
from ..._inputs.labels import Labels
from ...core._internal import Batch, Online, RecipeName
from ..model import Model
from .model_header import VERSION
from .storage import header_in, kind_of_file, parse


def earlier_release(path: PathLike | None) -> Model | None:
    """The checkpoint, if it is of an earlier format version. Its run may have read other default labels."""
    if path is None:
        return None
    header = _header(path)
    return None if header is None or header["version"] == VERSION else parse(read_bytes(path), path)


def with_defaults_of(path: PathLike | None, graphs: Graphs, labels: Labels | None) -> tuple[Graphs, Labels | None]:
    """The graphs and labels that give a checkpoint's run again, if an earlier release began it with its defaults."""
    header = _shared_header(path)
    if header is None or header["version"] == VERSION:
        return graphs, labels
    check_graphs(graphs)
    labelling = header["labelling"]
    graphs = with_label_of(graphs, tuple(labelling["label_names"]), tuple(labelling["category_names"]))
    of_edges = header.get("edge_labelling")
    graphs = graphs.with_edge_labels(None) if of_edges is None else _with_edge_label_of(graphs, of_edges)
    if labels in (None, Labels()) and labelling["n_numbers"] and not labelling["scales"]:
        labels = Labels(scale="none")
    return replace(graphs, ordered=True), labels


def recipe_of(
    path: PathLike | None, recipe: RecipeName, rule: Batch | Online | None
) -> tuple[RecipeName, Batch | Online | None]:
    """A checkpoint that names no recipe began with the papers' start and schedules, and by default in batch."""
    header = _shared_header(path)
    if header is None or "recipe" in header["settings"]:
        return recipe, rule
    return "papers", Batch() if rule is None and header["settings"].get("rule") == "batch" else rule


def _with_edge_label_of(graphs: Graphs, stored: dict[str, Any]) -> Graphs:
    own = edge_columns(graphs).by_name(tuple(stored["label_names"]), tuple(stored["category_names"]))
    return replace(graphs, **{f"edge_{name}": values for name, values in own._asdict().items()})


def _shared_header(path: PathLike | None) -> dict[str, Any] | None:
    return processes().gather(None if path is None or processes().rank else _header(path))[0]


def _header(path: PathLike) -> dict[str, Any] | None:
    return None if kind_of_file(path) in (None, "other") else header_in(read_bytes(path), path)
