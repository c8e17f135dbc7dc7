"""The attributes that are the label when none is asked for, and why the others are not."""

import warnings
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from .._base.errors import InputError
from .identifiers import FEWEST_TO_BE_SURE, IDS_AND_WORDS, is_named_as_id, is_numbering, is_row_name_of_r
from .label_columns import Kinds, columns_of, kinds_of
from .table import Items, Observed, are_measurements, are_symbols, observed, values_of
from .values import are_quoted_fractions, as_category, as_cells, is_number, is_scalar

_MOST_FIELDS = 50
_FEWEST_NAMES = 10
_DRAWING = {"pos", "position", "color", "colour", "fill", "graphics", "labelgraphics", "viz"}
_DRAWING_OF_NETWORKS = {"size", "width", "height", "shape", "thickness"}
_DRAWING_TOGETHER = [
    ({"x", "y"}, {"z", "fx", "fy", "vx", "vy", "px", "py", "x0", "y0", "size", "width", "height"}),
    ({"r", "g", "b"}, {"a"}),
]
"""Names that draw only if all of the first set are there. Alone, `x` is PyTorch Geometric's features."""


def default_label(
    sets: Sequence[Items], forced: list[str], reserved: Collection[str | None], shared: Collection[str], place: str
) -> tuple[list[str], dict[str, str]]:
    """The label's attributes, and the reason for each that it leaves out. The `shared` ones describe the graphs."""
    own = [name for items in sets for name in items.label if name in items.attributes or name in items.broken]
    names = [name for name in dict.fromkeys([*own, *candidates_of(sets), *forced]) if name not in reserved]
    # A format's own label, such as a tag, is beyond doubt. A column that someone named `label` is not.
    doubted = [name for name in names if name not in forced and (name not in own or name == "label")]
    doubted = [name for name in doubted if not (are_measurements(sets, name) or are_symbols(sets, name))]
    drawing, left_out, guesses = _drawing(sets), {}, {}
    for name in doubted:
        if reason := "drawing" if name in drawing else _known_reason(sets, name, name in own):
            left_out[name] = reason
        elif name not in own and (fault := _fault(sets, name)):
            left_out[name] = fault
            cause = f"the {sets[0].role} leaves out {name} ({fault}); to choose its attributes, use {sets[0].flag}"
            warnings.warn(f"{place}: {cause}", stacklevel=1)
        elif name in shared:
            guesses[name] = "ids" if name in sets[0].of_graphs and sets[0].noun == "vertices" else "describes the graph"
        elif guess := _guessed_reason(sets, name, name in own):
            guesses[name] = guess
    if set(names) <= left_out.keys() | guesses.keys():
        for name in _last_resort(sets, guesses, shared, own):
            del guesses[name]
    left_out |= guesses
    if sets[0].are_fields and (n_rare := len(_fields(sets)) - _MOST_FIELDS) > 0:
        left_out[f"{n_rare:,} more fields"] = "rarer than the others"
    return [name for name in names if name not in left_out], left_out


def candidates_of(sets: Sequence[Items]) -> list[str]:
    if sets[0].are_fields:
        return sorted(_fields(sets)[:_MOST_FIELDS])
    names = [name for items in sets for name in items.candidates or ()]
    names += sorted({name for items in sets if items.candidates is None for name in items.attributes})
    return list(dict.fromkeys(names))


def _fields(sets: Sequence[Items]) -> list[str]:
    """The fields of records, the commonest first. Each is a column for all the vertices, so few can be."""
    counts = Counter[str]()
    for items in sets:
        counts.update({name: len(own) for name, own in items.attributes.items() if name not in items.label})
    return sorted(counts, key=lambda name: (-counts[name], name))


def describing_graphs(sets: Sequence[Items]) -> list[str]:
    """The attributes that say something of whole graphs: text that is the same throughout each, and their numbers."""
    if sets[0].is_standard or sets[0].are_fields:
        return []
    return [name for name in candidates_of(sets) if not are_measurements(sets, name) and _describes_graphs(sets, name)]


def _describes_graphs(sets: Sequence[Items], name: str) -> bool:
    if sets[0].noun == "vertices" and all(name in items.of_graphs for items in sets):
        return True
    column = observed(sets, name)
    if not column.values or column.stands_alone or not all(map(is_scalar, column.values)):
        return False
    neighbours = np.flatnonzero(np.diff(column.graphs) == 0).tolist()
    if any(as_category(column.values[k]) != as_category(column.values[k + 1]) for k in neighbours):
        return False
    if any(name in items.of_graphs for items in sets):
        return True
    if name == "label" and len(set(column.values)) == 1:
        return False
    # A mark on a few vertices tells where they are. On the roots alone, it may be all the label that they have.
    is_throughout = len(column.values) > column.sizes[np.unique(column.graphs)].sum() / 2
    is_on_labelled_roots = column.is_on_roots and any(
        len(values_of(sets, other)) == column.sizes.sum() for other in candidates_of(sets)
    )
    if not (is_throughout or is_on_labelled_roots):
        return False
    if kinds_of(column.values, False) == (False,):
        return True
    each_once = column.where(np.diff(column.graphs, prepend=-1) > 0)
    return is_numbering(name, column) or (len(each_once.values) > 1 and is_named_as_id(name, each_once))


def _drawing(sets: Sequence[Items]) -> set[str]:
    """The attributes that say where or how an item is drawn."""
    found = set()
    for items in (items for items in sets if items.may_be_drawn):
        spelled = {name.casefold(): name for name in items.attributes}
        names = _DRAWING | (_DRAWING_OF_NETWORKS if items.is_network else set())
        for needed, others in _DRAWING_TOGETHER:
            is_there = all(
                key in spelled and all(map(is_number, items.attributes[spelled[key]].values())) for key in needed
            )
            if is_there:
                names |= needed | others
        found |= {spelled[key] for key in names & spelled.keys()}
    return found


def _known_reason(sets: Sequence[Items], name: str, is_own: bool) -> str | None:
    """What an attribute's name or type says against it."""
    if is_own:
        return None
    if name.casefold() in IDS_AND_WORDS:
        return "ids or words"
    if all(name in items.names for items in sets):
        return "names"
    column = observed(sets, name)
    if not all(is_scalar(value) or set(map(is_number, as_cells(value))) == {True} for value in column.values):
        return "nested values"
    return "ids" if column.values and is_named_as_id(name, column) else None


def _fault(sets: Sequence[Items], name: str) -> str | None:
    """Why what looks like data cannot be used, which its owner should hear of."""
    values = values_of(sets, name)
    if len({len(as_cells(value)) for value in values}) > 1:
        return "lists of different lengths"
    if are_quoted_fractions(values) and _are_names(observed(sets, name), is_own=False):
        return "its numbers are written as text"
    kinds = kinds_of(values, False)
    if sets[0].noun == "edges" and (error := _error_in(sets, name, kinds)):
        return error  # A label that nobody asked for must not refuse a file.
    if not any(kinds) or sets[0].are_fields:
        return None
    lacking = (s for s in sets if s.size and name not in (s.attributes if s.candidates is None else s.candidates))
    return next((f"{items.source} has none" for items in lacking), None)


def _error_in(sets: Sequence[Items], name: str, kinds: Kinds) -> str | None:
    try:
        for items in sets:
            columns_of(items, name, kinds)
    except InputError as error:
        return str(error).partition("; mend it")[0]
    return None


def _guessed_reason(sets: Sequence[Items], name: str, is_own: bool) -> str | None:
    """What an attribute's values say against it."""
    if sets[0].is_standard:
        return None
    column = observed(sets, name)
    if is_numbering(name, column) or is_row_name_of_r(name, column, sets[0].attributes):
        return "a running number"
    if name == "label" and all(items.has_own_labels for items in sets if name in items.attributes):
        return "names"
    return "names" if _are_names(column, is_own) else None


def _are_names(column: Observed, is_own: bool) -> bool:
    if len(column.values) < _FEWEST_NAMES or any(kinds_of(column.values, False)):
        return False
    share = len(set(map(str, column.values))) / len(column.values)
    return share == 1 or (share > 0.9 and len(column.values) >= FEWEST_TO_BE_SURE and not is_own)


def _last_resort(sets: Sequence[Items], guesses: dict[str, str], shared: Collection[str], own: list[str]) -> list[str]:
    """Of the attributes under suspicion, those that stay rather than leave no label at all."""
    if "label" in guesses:
        column = observed(sets, "label")
        is_unique = _is_sure(column) and len(set(map(str, column.values))) > 0.9 * len(column.values)
        numbers_graphs = guesses["label"] == "a running number" and len(column.sizes) > 1
        return [] if is_unique and (numbers_graphs or "label" not in own) else ["label"]
    return [name for name in guesses if name not in shared and not _is_sure(observed(sets, name))]


def _is_sure(column: Observed) -> bool:
    """Whether there are values enough to go by, and a shape to map without them."""
    return len(column.values) >= FEWEST_TO_BE_SURE and not (column.stands_alone or column.is_series)
