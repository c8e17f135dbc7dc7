"""Which attributes are the label of the vertices, or of the edges."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from .._base.errors import InputError
from .._data.columns import CONSTANT
from .._inputs.labelling import Labelling
from .label_columns import Kinds, columns_of, kinds_of
from .table import Items
from .values import as_cells, is_number, is_scalar, untyped

Layout = dict[str, Kinds]
"""The label's attributes, and the kinds of their columns."""

_IDS_AND_WORDS = {"id", "index", "suid", "word", "form", "lemma", "text"}
_FEWEST_NAMES = 20
_DRAWING = {"pos", "position", "color", "colour", "fill", "graphics", "labelgraphics", "viz"}
_DRAWING_OF_NETWORKS = {"size", "width", "height", "shape", "thickness"}
_DRAWING_TOGETHER = [
    ({"x", "y"}, {"z", "fx", "fy", "vx", "vy", "px", "py", "x0", "y0", "size", "width", "height"}),
    ({"r", "g", "b"}, {"a"}),
]
"""Names that draw only if all of the first set are there. Alone, `x` is PyTorch Geometric's features."""


def find_attribute(name: str, known: Collection[str], purpose: str) -> str:
    """The attribute as the data spells it."""
    matches = [name] if name in known else [other for other in known if other.casefold() == name.casefold()]
    if len(matches) != 1:
        listed = ", ".join(sorted(known)[:40]) + (", ..." if len(known) > 40 else "")
        raise InputError(f"there is no attribute {name!r} for {purpose}; the data has {listed or 'none'}")
    return matches[0]


def names_in(sets: Iterable[Items]) -> set[str]:
    return {name for items in sets for name in (*items.attributes, *items.broken)}


def label_like(
    model: Labelling | None, sets: Sequence[Items], label: Sequence[str] | None, categorical: Sequence[str]
) -> tuple[Sequence[str] | None, Sequence[str], Layout]:
    """`label` and `categorical`, completed from a model's label if the data has its attributes.

    The data may altogether lack a number that had gaps in training; the third result has those.
    """
    if model is None:
        return label, categorical, {}
    known = set(map(str.casefold, names_in(sets)))
    names = list(dict.fromkeys(model.label_names + model.category_names))
    if label is None and names == [CONSTANT] and CONSTANT not in known:
        return (), categorical, {}
    gapped = Counter(model.label_names[k] for k in model.gapped if model.label_names)
    absent = {name: (True,) * width for name, width in gapped.items() if not _is_held(sets, name)}
    if label is None and names and known >= {name.casefold() for name in names if name not in absent}:
        label = names
    categories = set(model.category_names) - set(model.label_names)
    return label, [*categorical, *(name for name in label or () if name in categories)], absent


def choose_label(
    sets: Sequence[Items],
    label: Iterable[str] | None,
    categorical: Iterable[str],
    reserved: Collection[str | None],
    place: str,
    absent: Layout = {},  # noqa: B006
) -> Layout:
    """One layout for all the sets: the attributes asked for, or else the formats' defaults without the reserved."""
    known, role = names_in(sets) | absent.keys(), sets[0].role
    forced = [find_attribute(name, known, "a category") for name in categorical]
    if label is None:
        names = _default_label(sets, forced, reserved, place)
    else:
        names = [find_attribute(name, known, f"the {role}") for name in label]
    for name in forced:
        if name not in names:
            raise InputError(f"{name} is to be a category, but is not in the {role}; add it with {sets[0].flag}")
    for name in names:
        if name not in forced and _are_quoted_fractions(_values(sets, name)):
            cause = f"{name} is a category, as its numbers are written as text; unquote them, or confirm with"
            warnings.warn(f"{place}: {cause} --categorical {name}", stacklevel=1)
    return {name: absent.get(name) or kinds_of(_values(sets, name), name in forced) for name in names}


def _default_label(sets: Sequence[Items], forced: list[str], reserved: Collection[str | None], place: str) -> list[str]:
    certain = [name for items in sets for name in items.label if name in items.attributes or name in items.broken]
    names = [name for items in sets for name in items.candidates or ()]
    names += sorted({name for items in sets if items.candidates is None for name in items.attributes})
    names = [name for name in dict.fromkeys(certain + names + forced) if name not in reserved]
    certain, drawing = [*certain, *forced], _drawing(sets)
    flaws = {name: "drawing" if name in drawing else _flaw(sets, name) for name in names if name not in certain}
    kept = [name for name in names if not flaws.get(name)]
    # Distinct labels may be all that a small file has, so they pass for names only beside other attributes.
    if len(kept) > 1:
        flaws |= {name: "names" for name in kept if name not in certain and _are_names(sets, name)}
    if flaws := {name: flaw for name, flaw in flaws.items() if flaw}:
        listed, role, flag = ", ".join(f"{name} ({flaw})" for name, flaw in flaws.items()), sets[0].role, sets[0].flag
        warnings.warn(f"{place}: the {role} leaves out {listed}; to choose its attributes, use {flag}", stacklevel=1)
    return [name for name in names if name not in flaws]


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
            names |= needed | others if is_there else set()
        found |= {spelled[key] for key in names & spelled.keys()}
    return found


def _flaw(sets: Sequence[Items], name: str) -> str | None:
    """Why the attribute would make a poor label."""
    values = _values(sets, name)
    if name.casefold() in _IDS_AND_WORDS:
        return "ids or words"
    if all(name in items.names for items in sets):
        return "names"
    if not all(is_scalar(value) or _is_vector(value) for value in values):
        return "nested values"
    if len({len(as_cells(value)) for value in values}) > 1:
        return "lists of different lengths"
    kinds = kinds_of(values, False)
    if sets[0].noun == "edges" and (error := _error_in(sets, name, kinds)):
        return error  # A label that nobody asked for must not refuse a file.
    if any(kinds):
        lacking = (s for s in sets if s.size and name not in (s.attributes if s.candidates is None else s.candidates))
        return next((f"{items.source} has none" for items in lacking), None)
    is_name = len(values) >= _FEWEST_NAMES and len(set(map(str, values))) > 0.9 * len(values) / sets[0].listings
    return f"nearly every {'edge' if sets[0].noun == 'edges' else 'vertex'} has its own" if is_name else None


def _error_in(sets: Sequence[Items], name: str, kinds: Kinds) -> str | None:
    try:
        for items in sets:
            columns_of(items, name, kinds)
    except InputError as error:
        return str(error).partition("; mend it")[0]
    return None


def _are_names(sets: Sequence[Items], name: str) -> bool:
    return name == "label" and all(items.has_own_labels for items in sets if name in items.attributes)


def _is_held(sets: Sequence[Items], name: str) -> bool:
    own = (other for other in names_in(sets) if other.casefold() == name.casefold())
    return any(is_number(as_cells(value)[0]) for other in own for value in _values(sets, other) if as_cells(value))


def _values(sets: Sequence[Items], name: str) -> list[Any]:
    return [value for items in sets for value in items.attributes.get(name, {}).values()]


def _are_quoted_fractions(values: list[Any]) -> bool:
    """Whole numbers are common as symbols; 1.5 is not."""
    all_quoted = all(type(value) is str and is_number(untyped(value)) for value in values)
    return all_quoted and any("." in value for value in values)


def _is_vector(value: Any) -> bool:
    return set(map(is_number, as_cells(value))) == {True}
