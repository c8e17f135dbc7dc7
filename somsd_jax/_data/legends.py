"""Labels under the names that their owners know."""

import numpy as np
from jaxtyping import Shaped

from .attributes import Attributes
from .columns import CONSTANT
from .graphs import Graphs
from .notes import names_given

NAME_SUFFIX = "_name"
"""The attribute `node_labels_name` says how to show the category `node_labels`. No model reads it."""


def shown_categories(graphs: Graphs) -> Shaped[np.ndarray, "V c"]:
    """The vertices' categories, with a code's name in its place."""
    if graphs.category_names == (CONSTANT,):
        return np.full((graphs.n_vertices, 1), "•", object)
    return _shown(graphs, graphs.categories, graphs.category_names, graphs.attributes)


def shown_edge_categories(graphs: Graphs) -> Shaped[np.ndarray, "E c"]:
    """The same for the edges."""
    return _shown(graphs, graphs.edge_categories, graphs.edge_category_names, graphs.edge_attributes)


def text_column(graphs: Graphs, name: str) -> Shaped[np.ndarray, " V"] | None:
    """The vertices' category or attribute of this name, "" where one lacks it; None if all do."""
    if name in graphs.category_names:
        return graphs.categories[:, graphs.category_names.index(name)]
    return as_texts(graphs.attributes[name]) if name in graphs.attributes else None


def as_texts(values: Shaped[np.ndarray, " n"]) -> Shaped[np.ndarray, " n"]:
    """Objects that are all str, with "" for a gap."""
    texts = ("" if value is None or value != value else str(value) for value in values.tolist())
    return np.fromiter(texts, object, len(values))


def _shown(
    graphs: Graphs, categories: Shaped[np.ndarray, "n c"], columns: tuple[str, ...], attributes: Attributes
) -> Shaped[np.ndarray, "n c"]:
    for place, column in enumerate(columns):
        if column + NAME_SUFFIX in attributes and column not in names_given(graphs):
            names, categories = as_texts(attributes[column + NAME_SUFFIX]), categories.copy()
            categories[:, place] = np.where(names == "", categories[:, place], names)
    return categories
