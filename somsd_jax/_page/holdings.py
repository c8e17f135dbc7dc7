"""Which of the data's columns a page holds. A page gets passed on, so it has only what it draws or was asked for."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .._base.errors import InputError, check_type
from .._data.attributes import Attributes
from .._data.chemistry import smiles_attribute
from .._data.columns import CONSTANT
from .._data.graphs import Graphs
from .._data.legends import NAME_SUFFIX, as_texts, text_column
from .._data.notes import outcome_names
from .._drawing.depiction import kind_of, words_of
from .._inputs.labelling import with_label_of
from .._labels.labels import find_attribute
from .._model.model import Model, spec_of
from .._prediction.predictor import Predictor
from .._prediction.review import with_measured
from .._prediction.task import has_targets

_OF_A_FORMULA = "element", "charge", "hydrogens", "chirality", "isotope"


class Holdings(NamedTuple):
    """By the names of the columns.

    Attributes:
        smiles: the graphs' attribute that is shown as their SMILES.
        of_graphs, of_vertices: the attributes that the page can colour by, search and save.
        held: all that it has of the data, for the user to read.
        left_out: the other attributes.
    """

    smiles: str | None
    of_graphs: list[str]
    of_vertices: list[str]
    held: list[str]
    left_out: list[str]


def shown_of(learned: Model | Predictor, graphs: Graphs) -> tuple[Model, Predictor | None, Graphs]:
    """The map, any predictor with its first answer alone, and the graphs as those read them."""
    if not isinstance(learned, Predictor):
        return learned, None, _as_model_reads(learned, graphs)
    predictor = learned[learned.answers[0]]
    return predictor.model, predictor, with_measured(predictor, _as_model_reads(predictor.model, graphs))


def _as_model_reads(model: Model, graphs: Graphs) -> Graphs:
    """With the model's label. Any other column of the graphs' label is one more attribute."""
    labelling = spec_of(model).labelling
    check_type("the graphs", graphs, Graphs, "Graphs, such as somsd.concatenate makes of a list")
    seen = with_label_of(graphs, labelling.label_names, labelling.category_names)
    read = {name.casefold() for name in seen.label_names + seen.category_names}
    columns = zip(graphs.label_names + graphs.category_names, [*graphs.labels.T, *graphs.categories.T], strict=False)
    unread = {name: values for name, values in columns if name.casefold() not in read}
    return seen.with_attributes(unread) if unread else seen


def holdings_of(graphs: Graphs, show: str | Iterable[str]) -> Holdings:
    """Of graphs from `shown_of`."""
    is_molecule = kind_of(graphs) == "molecule"
    label = _with_legends(graphs.label_names + graphs.category_names, graphs.category_names, graphs.attributes)
    edge_label = _with_legends(graphs.edge_category_names, graphs.edge_category_names, graphs.edge_attributes)
    asked, words = _asked_for(graphs, show, label), _words_column(graphs)
    smiles = _smiles_column(graphs) if is_molecule else []
    atoms = [name for name in _OF_A_FORMULA if name in graphs.attributes] if is_molecule else []

    held = ["ids", _listed("labels", label)]
    if is_molecule:
        held.append(_listed("formulas", [*atoms, "bonds"]))
        edge_label += ["bond", "stereo"]
    elif graphs.edge_categories.size:
        held.append(_listed("edge labels", edge_label))
    if any(name is not None for name in graphs.vertex_classes):
        held.append("classes")
    if has_targets(graphs):
        held.append("targets")
    held += [_listed(title, names) for title, names in {"words": words, "SMILES": smiles}.items() if names]
    held += asked

    of_graphs = [name for name in graphs.graph_attributes if name in smiles + asked]
    of_vertices = [name for name in graphs.attributes if name in words + atoms + asked]
    left_out = [
        name for name in graphs.graph_attributes if name not in of_graphs + label and not _are_ids(graphs, name)
    ]
    left_out += [name for name in graphs.attributes if name not in of_vertices + label]
    of_edges = *graphs.edge_label_names, *graphs.edge_category_names, *graphs.edge_attributes
    left_out += [f"{name} (edges)" for name in of_edges if name not in edge_label]
    left_out = [name for name in left_out if name not in outcome_names(graphs)]
    return Holdings(next(iter(smiles), None), of_graphs, of_vertices, held, list(dict.fromkeys(left_out)))


def _asked_for(graphs: Graphs, show: str | Iterable[str], label: list[str]) -> list[str]:
    """As the data spells them."""
    check_type("show", show, Iterable, "a list of attributes, such as ['batch']")
    known, found = {*graphs.graph_attributes, *graphs.attributes, *label}, []
    names = [show] if isinstance(show, str) else show
    for name in names:
        check_type("an attribute to show", name, str, "a name")
        if name in graphs.edge_attributes.columns and name not in known:
            raise InputError(
                f"{name} is an attribute of the edges, of which the page shows only the label's categories"
            )
        found.append(find_attribute(name, known, "the page to show"))
    return list(dict.fromkeys(found))


def _with_legends(names: Iterable[str], categories: Iterable[str], attributes: Attributes) -> list[str]:
    """A label's columns, and the attributes that name its codes."""
    legends = [name + NAME_SUFFIX for name in categories if name + NAME_SUFFIX in attributes]
    return [name for name in dict.fromkeys([*names, *legends]) if name != CONSTANT]


def _words_column(graphs: Graphs) -> list[str]:
    """One name, or none."""
    words = words_of(graphs)
    if words is None:
        return []
    return ["form" if np.array_equal(words, text_column(graphs, "form")) else "word"]  # type: ignore[arg-type]


def _smiles_column(graphs: Graphs) -> list[str]:
    """One name, or none."""
    columns = graphs.graph_attributes.columns
    name = smiles_attribute(name for name, column in columns.items() if column.values.dtype.kind in "OU")
    return [name] if name else []


def _are_ids(graphs: Graphs, name: str) -> bool:
    return np.array_equal(as_texts(graphs.graph_attributes[name]), as_texts(graphs.graph_ids))


def _listed(title: str, names: list[str]) -> str:
    return f"{title} ({', '.join(names)})" if names else title
