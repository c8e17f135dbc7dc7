"""From a vertex's numbers and categories to the label that a map reads."""

import hashlib
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._base.conversion import as_numbers, as_text, without_zero_fraction
from .._data.checks import error_in
from .._data.columns import Columns
from .._data.graphs import Graphs, coded_categories, on_vertices, vertex_columns
from .._data.joining import describe_label
from .._data.notes import has_default_label, names_given
from .notices import notify

OTHER = "\0other"
"""Stands for every category outside a vocabulary. The NUL keeps it apart from a user's own "other"."""
Names = tuple[str, ...]


class Code(NamedTuple):
    """One column of categories: one-hot over `known` and then "other", or a row of `vectors` for each."""

    known: tuple[str, ...]
    vectors: np.ndarray | None = None


class Coded(NamedTuple):
    """Labels as a map reads them."""

    numbers: np.ndarray
    """(V, n) float64: the scaled numbers, the marks of their gaps, then any vectors."""
    entries: np.ndarray
    """(V, c) int32: for each one-hot column, the place in its vocabulary."""
    sizes: tuple[int, ...]
    """(c,) the entries of each vocabulary, with "other" as the last."""


@dataclass(frozen=True, eq=False)
class Labelling:
    """What was learned from the training labels. Without `centres` and `scales`, numbers stay as they are.

    `means` fills the gaps among the numbers, and each column in `gapped` had one in training, and has a mark.
    The columns in `flags` held only 0 and 1, as a category that the user has coded does.
    """

    n_numbers: int
    label_names: tuple[str, ...] = ()
    category_names: tuple[str, ...] = ()
    codes: tuple[Code, ...] = ()
    centres: tuple[float, ...] = ()
    scales: tuple[float, ...] = ()
    means: tuple[float, ...] = ()
    gapped: tuple[int, ...] = ()
    flags: tuple[int, ...] = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Labelling) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    @property
    def _content(self) -> tuple[Any, ...]:
        """Without the means, which no compiled function reads."""
        names = self.label_names, self.category_names
        return self.n_numbers, names, self.centres, self.scales, self.flags, self.digest

    @property
    def sizes(self) -> tuple[int, ...]:
        """The entries of each vocabulary, with "other"."""
        return tuple(len(known) + 1 for known in self.vocabularies)

    @property
    def vocabularies(self) -> tuple[tuple[str, ...], ...]:
        return tuple(code.known for code in self.codes if code.vectors is None)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """A name for each column of the codebook that holds the label."""
        numbers = [*self._number_names, *(f"{self._number_names[k]}: missing" for k in self.gapped)]
        one_hot: list[str] = []
        for name, code in zip(self._names, self.codes, strict=True):
            if code.vectors is None:
                one_hot += [*(f"{name} = {category}" for category in code.known), f"{name}: other"]
            else:
                numbers += [f"{name} {k}" for k in range(code.vectors.shape[1])]
        return (*numbers, *one_hot)

    @cached_property
    def digest(self) -> str | None:
        """Tells labellings of the same data apart; None where the numbers pass through as they are.

        The centres and scales follow from the data, and their last bits from how many processes summed them.
        """
        if not (self.codes or self.scales or self.gapped):
            return None
        is_only_centred = set(self.scales) == {1} and not (self.codes or self.gapped)
        scaling = "centred" if is_only_centred else bool(self.scales)
        digest = hashlib.sha256(ascii(([code.known for code in self.codes], scaling)).encode())
        for code in self.codes:
            digest.update(b"" if code.vectors is None else code.vectors.tobytes())
        digest.update(np.array(self.gapped, "<i8").tobytes())
        return digest.hexdigest()

    def apply(self, graphs: Graphs, *, warn: bool = True) -> Coded:
        graphs = with_label_of(graphs, self.label_names, self.category_names)
        self._check(graphs)
        gaps = np.isnan(graphs.labels)
        filled = self._filled(graphs, gaps, warn) if gaps.any() else graphs.labels
        numbers = [(filled - self.centres) / self.scales if self.scales else filled]
        if self.gapped:
            numbers.append(gaps[:, self.gapped])
        entries = [np.empty((graphs.n_vertices, 0), np.int32)]
        for column, (code, (names, places)) in enumerate(zip(self.codes, coded_categories(graphs), strict=True)):
            found = places_in(self._places[column], names, names_given(graphs).get(self._names[column]))
            is_other = found == len(code.known)
            if code.vectors is None:
                entries.append(found[places, None])
            else:
                numbers.append((code.vectors.take(found, axis=0, mode="clip") * ~is_other[:, None])[places])
            if warn and is_other.any():
                fate = "rare or unseen, and share the entry 'other'" if code.vectors is None else "without a vector"
                cause = (
                    f"{is_other.sum()} of the {len(names)} values of {self._names[column]}, such as "
                    f"{names[is_other.argmax()]!r}, on {is_other[places].sum()} vertices, are {fate}"
                )
                notify(graphs, cause, is_other[places].sum())
        return Coded(np.hstack(numbers) if len(numbers) > 1 else numbers[0], np.hstack(entries), self.sizes)

    def as_seen(self, graphs: Graphs) -> Graphs:
        """The graphs with the labels that the map reads, for the indices."""
        graphs = with_label_of(graphs, self.label_names, self.category_names)
        if self.digest is None and not np.isnan(graphs.labels).any():
            return graphs
        numbers, entries, _ = self.apply(graphs, warn=False)
        categories = np.empty(entries.shape, object)
        for column, known in enumerate(self.vocabularies):
            categories[:, column] = np.array([*known, OTHER], object)[entries[:, column]]
        return replace(graphs, labels=numbers, categories=categories, label_names=(), category_names=())

    def _filled(self, graphs: Graphs, gaps: np.ndarray, warn: bool) -> np.ndarray:
        for k in np.setdiff1d(np.flatnonzero(gaps.any(axis=0)), self.gapped).tolist():
            name, first = self._number_names[k], gaps[:, k].argmax()
            if not self.means:
                cause = f"{name} is missing, and the map knows no mean to put in its place; fill it, or train with fit"
                raise error_in(graphs, cause, vertex=first)
            if warn:
                cause = (
                    f"{name} is missing on {gaps[:, k].sum()} vertices, and never was in training; they get its mean"
                )
                warnings.warn(str(error_in(graphs, cause, vertex=first)), stacklevel=3)
        return np.where(gaps, self.means, graphs.labels)

    @property
    def _number_names(self) -> tuple[str, ...]:
        return self.label_names or tuple(f"label {k}" for k in range(self.n_numbers))

    @property
    def _names(self) -> tuple[str, ...]:
        return self.category_names or tuple(f"category {k}" for k in range(len(self.codes)))

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        return [{name: place for place, name in enumerate(code.known)} for code in self.codes]

    def _check(self, graphs: Graphs) -> None:
        if not (self.codes or graphs.categories.size) and graphs.label_width != self.n_numbers:
            raise error_in(
                graphs, f"the labels have width {graphs.label_width}, but the model's have width {self.n_numbers}"
            )
        theirs = graphs.label_width, graphs.label_names, graphs.categories.shape[1], graphs.category_names
        ours = self.n_numbers, self.label_names, len(self.codes), self.category_names
        clash = f"the data has {describe_label(*theirs)}, but the model has {describe_label(*ours)}"
        own = spelled_as(vertex_columns(graphs), self.label_names + self.category_names)
        if missing := missing_names(own, self.label_names, self.category_names):
            raise error_in(graphs, f"the label lacks {', '.join(missing)}: {clash}; columns are matched by name")
        if theirs[::2] != ours[::2]:
            raise error_in(graphs, f"{clash}; check --label, or read it with like=model")


def places_in(vocabulary: Mapping[str, int], categories: list[str], names: Mapping[str, str] | None) -> np.ndarray:
    """The place of each category, or the one after the last. With `names`, one may be known by its code."""
    if all(category in vocabulary for category in categories):
        return np.array([vocabulary[category] for category in categories], np.int32)
    # A stored vocabulary may spell 1 as 1.0 or 1,0.
    respelled = {without_zero_fraction(known.replace(",", ".")): place for known, place in vocabulary.items()}
    places = {known: place for known, place in respelled.items() if known.lstrip("-").isdecimal()} | dict(vocabulary)
    codes, other = {name: code for code, name in (names or {}).items()}, len(vocabulary)
    return np.array([places.get(c, places.get(codes.get(c, c), other)) for c in categories], np.int32)


def spelled_as(own: Columns, wanted: Names) -> Columns:
    """The same columns, in the letter case of the wanted names."""
    held, exact = set(own.names), set(wanted)
    spellings = {name.casefold(): name for name in wanted if name not in held}

    def spelled(names: Names) -> Names:
        return tuple(name if name in exact else spellings.get(name.casefold(), name) for name in names)

    return own._replace(label_names=spelled(own.label_names), category_names=spelled(own.category_names))


def missing_names(own: Columns, label_names: Names, category_names: Names) -> list[str]:
    """The wanted attributes that named columns lack, or hold as another kind or width."""
    if not own.names:
        return []
    pairs = (label_names, Counter(own.label_names)), (category_names, Counter(own.category_names))
    return [name for wanted, held in pairs for name, width in Counter(wanted).items() if held[name] != width]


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
