"""Which attributes are the label of the vertices, or of the edges."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from .._base.errors import InputError
from .._data.columns import CONSTANT, KEY
from .._inputs.labelling import Labelling
from .default_label import candidates_of, default_label
from .label_columns import Kinds, kinds_of
from .table import Items, are_measurements, are_symbols, values_of
from .values import are_quoted_fractions, as_cells, is_number

Layout = dict[str, Kinds]
"""The label's attributes, and the kinds of their columns."""


class Label(NamedTuple):
    layout: Layout
    left_out: dict[str, str]
    """For each attribute that the default passed over, why."""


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

    The data may altogether lack a number that had gaps in training; the third result has those. If it lacks more, it
    gets those of the model's attributes that it has, and the model refuses it.
    """
    if model is None:
        return label, categorical, {}
    known = set(map(str.casefold, names_in(sets)))
    names = list(dict.fromkeys(model.label_names + model.category_names))
    if label is None and names == [CONSTANT] and CONSTANT not in known:
        return (), categorical, {}
    if label is None and sets[0].are_fields and KEY in names:  # Any record may lack any field.
        return names, categorical, {name: (name in model.label_names,) for name in names}
    gapped = Counter(model.label_names[k] for k in model.gapped if model.label_names)
    absent = {name: (True,) * width for name, width in gapped.items() if not _is_held(sets, name)}
    present, wanted = {name for name in names if name.casefold() in known}, set(map(str.casefold, names))
    # Numbers under other names are more likely the model's, renamed, than news beside a column of gaps.
    others = (name for name in candidates_of(sets) if name.casefold() not in wanted)
    if absent and any(_is_held(sets, name) for name in others):
        absent = {name: kinds for name, kinds in absent.items() if name in present}
    if label is None:
        label = [name for name in names if name in present or name in absent] or None
    categories = set(model.category_names) - set(model.label_names)
    return label, [*categorical, *(name for name in label or () if name in categories)], absent


def choose_label(
    sets: Sequence[Items],
    label: Iterable[str] | None,
    categorical: Iterable[str],
    reserved: Collection[str | None],
    shared: Collection[str],
    place: str,
    absent: Layout,
) -> Label:
    """One label for all the sets: the attributes asked for, or else the formats' defaults without the reserved."""
    known, role = names_in(sets) | absent.keys(), sets[0].role
    forced = [find_attribute(name, known, "a category") for name in categorical]
    if label is None:
        names, left_out = default_label(sets, forced, reserved, shared, place)
    else:
        names, left_out = [find_attribute(name, known, f"the {role}") for name in label], {}
    for name in forced:
        if name not in names and name in reserved:
            raise InputError(
                f"{name} is an answer or a split, and so no part of the {role}; drop it from --categorical"
            )
        if name not in names:
            raise InputError(f"{name} is to be a category, but is not in the {role}; add it with {sets[0].flag}")
    layout = {name: absent.get(name) or _kinds(sets, name, name in forced, place) for name in names}
    return Label(layout, left_out)


def _kinds(sets: Sequence[Items], name: str, is_forced: bool, place: str) -> Kinds:
    if are_measurements(sets, name) and not is_forced:
        return (True,)
    if are_symbols(sets, name):
        return (False,)
    values = values_of(sets, name)
    if not is_forced and are_quoted_fractions(values):
        cause = f"{name} is a category, as its numbers are written as text; unquote them, or confirm with"
        warnings.warn(f"{place}: {cause} --categorical {name}", stacklevel=1)
    return kinds_of(values, is_forced)


def _is_held(sets: Sequence[Items], name: str) -> bool:
    own = (other for other in names_in(sets) if other.casefold() == name.casefold())
    return any(is_number(as_cells(value)[0]) for other in own for value in values_of(sets, other) if as_cells(value))
