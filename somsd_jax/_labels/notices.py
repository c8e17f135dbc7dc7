"""Warnings of values that are read, though perhaps not as their owner meant."""

import re
import unicodedata
import warnings
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from .._base.arrays import commonest
from .._data.graphs import Graphs
from .default_label import candidates_of
from .labels import Layout, names_in
from .table import Items, Table, are_measurements, values_of
from .values import Bound, in_one_form, is_number, shown

_MOST_CATEGORIES = 100
"""More are words, among which `The` and `the` are usual."""
_LONGEST_SYMBOL = 2
"""Letter case tells symbols apart, as in Co and CO, or Aa and aa."""
_LARGEST_RECORD = 100
_RELATION = re.compile(".*(relation|qualifier|operator|modifier).*", re.IGNORECASE)


def warn_of_values(
    tables: Sequence[Table], label: Layout, edge_label: Layout, class_: str | None, target: str | None, place: str
) -> None:
    """In the attributes that are used."""
    vertices, graphs = [table.vertices for table in tables], [table.graphs for table in tables]
    edges = [table.edges(borrowed=()) for table in tables] if edge_label else []
    for sets, layout in (vertices, label), (edges, edge_label):
        typed_by_hand = set(candidates_of(sets)) if layout and not sets[0].is_standard else set()
        for name in typed_by_hand.intersection(layout):
            if layout[name] == (True,) and not are_measurements(sets, name):
                _warn_of_bounds(values_of(sets, name), name, place)
            elif layout[name] == (False,):
                _warn_of_spellings(values_of(sets, name), f"categories of {name}", place)
    if target:
        _warn_of_bounds(_outcomes(graphs, vertices, target), target, place)
        _warn_of_relations(graphs, target, place)
    if of_classes := class_ or tables[0].default_class:
        _warn_of_spellings(_outcomes(graphs, vertices, of_classes), "classes", place)


def warn_of_namesakes(ids: Iterable[Hashable], source: str | None) -> None:
    name, count = commonest(ids)
    if count > 1:
        place = f"{source}: " if source else ""
        warnings.warn(f"{place}{count} graphs are named {name}; only their order tells them apart", stacklevel=1)


def warn_of_lone_record(graphs: Graphs) -> None:
    """It is more likely a collection, such as pandas' `to_json` writes by default."""
    if len(graphs) == 1 and graphs.n_vertices > _LARGEST_RECORD:
        cure = 'if it holds many, save them as a list or one a line, as pandas does with orient="records"'
        warnings.warn(f"{graphs.source}: the whole file is read as one record; {cure}", stacklevel=1)


def _outcomes(graphs: Sequence[Items], vertices: Sequence[Items], name: str) -> list[Any]:
    return values_of(graphs, name) or values_of(vertices, name)


def _warn_of_bounds(values: list[Any], name: str, place: str) -> None:
    bounds = [value for value in values if isinstance(value, Bound)]
    if bounds:
        cause = f"{len(bounds):,} of the {len(values):,} values of {name} are bounds, such as {shown(bounds[0])}"
        warnings.warn(f"{place}: {cause}; each is used as if it were exact, here {bounds[0].value:g}", stacklevel=1)


def _warn_of_relations(graphs: Sequence[Items], target: str, place: str) -> None:
    """ChEMBL and PubChem keep the sign of a bound in a column of its own."""
    for name in filter(_RELATION.fullmatch, names_in(graphs)):
        count = sum(str(sign).strip("'") in ("<", "<=", "<<", ">", ">=", ">>") for sign in values_of(graphs, name))
        if count:
            cause = f"{name} marks {count:,} value(s) as bounds; each value of {target} is used as if it were exact"
            warnings.warn(f"{place}: {cause}", stacklevel=1)


def _warn_of_spellings(values: list[Any], what: str, place: str) -> None:
    words = {in_one_form(value) for value in values if isinstance(value, str) and not is_number(value)}
    if len(words) > _MOST_CATEGORIES:
        return
    firsts: dict[str, str] = {}
    for word in sorted(words):
        plain = " ".join(unicodedata.normalize("NFKC", word).casefold().removesuffix(".").split())
        if len(plain) > _LONGEST_SYMBOL and firsts.setdefault(plain, word) != word:
            how = "letter case" if word.casefold() == firsts[plain].casefold() else "how they are typed"
            cause = f"the {what} {firsts[plain]!r} and {word!r} differ only in {how}, and are read as two"
            warnings.warn(f"{place}: {cause}", stacklevel=1)
            return
