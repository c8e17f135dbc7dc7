"""The columns of some data that a model reads. Where both sides have names, only the names count."""

from collections import Counter
from dataclasses import replace

from .._base.conversion import as_numbers, as_text
from .._data.columns import Columns
from .._data.graphs import Graphs, on_vertices, vertex_columns
from .._data.notes import has_default_label

Names = tuple[str, ...]


def spelled_as(own: Columns, wanted: Names) -> Columns:
    """The same columns, in the letter case of the wanted names."""
    spellings = {name.casefold(): name for name in wanted if name not in own.names}

    def spelled(names: Names) -> Names:
        return tuple(name if name in wanted else spellings.get(name.casefold(), name) for name in names)

    return own._replace(label_names=spelled(own.label_names), category_names=spelled(own.category_names))


def missing_names(own: Columns, label_names: Names, category_names: Names) -> list[str]:
    """The wanted attributes that named columns lack, or hold as another kind or width."""
    if not own.names:
        return []
    pairs = (label_names, own.label_names), (category_names, own.category_names)
    return [name for wanted, held in pairs for name, width in Counter(wanted).items() if held.count(name) != width]


def with_label_of(graphs: Graphs, label_names: Names, category_names: Names) -> Graphs:
    """The graphs with just this label, in this order; or as they are, if they lack a part of it.

    Where a reader chose the label, and not the user, the attributes that it left out count too.
    """
    own, wanted = vertex_columns(graphs), label_names + category_names
    if not wanted or not own.names or (own.label_names, own.category_names) == (label_names, category_names):
        return graphs
    own = spelled_as(own, wanted)
    lent = {name: on_vertices(graphs, name) for name in missing_names(own, label_names, category_names)}
    if lent and not has_default_label(graphs):
        return graphs
    chosen = own.by_name(label_names, category_names)
    chosen = chosen._replace(labels=chosen.labels.copy(), categories=chosen.categories.copy())
    for name, values in lent.items():
        if values is None or wanted.count(name) > 1:
            return graphs
        if name in label_names:
            chosen.labels[:, label_names.index(name)] = as_numbers(f"the attribute {name}", values)
        else:
            chosen.categories[:, category_names.index(name)] = list(map(as_text, values.tolist()))
    return replace(graphs, **chosen._asdict())
