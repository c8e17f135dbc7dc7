"""From a vertex's numbers and categories to the label that a map reads."""

import hashlib
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from .._base.conversion import as_numbers
from .._base.errors import InputError, check_choice, check_type, check_whole
from .._base.team import Team
from .._data.graphs import Graphs
from .._data.joining import describe_label

Scale = Literal["auto", "none", "standard"]

MAX_CATEGORIES = 100_000
OTHER = "\0other"
"""Stands for every category outside a vocabulary. The NUL keeps it apart from a user's own "other"."""


@dataclass(frozen=True, kw_only=True)
class Labels:
    """How `fit` learns a label from the data. What it learns is saved with the model.

    Attributes:
        scale: "standard" gives each column of numbers the mean 0 and the variance 1. "auto" does so where
            there are categories too, and otherwise leaves the numbers as they are, like "none".
        max_categories: the most entries in a column's vocabulary. The commonest are kept, and categories
            that tie with the first one left out are left out too.
        min_count: the fewest vertices that a category needs for an entry of its own.
        vectors: for a column of categories, by its name or position, a vector for each category, such as
            word embeddings. They replace the one-hot code, and are not scaled. One without a vector gets zeros.
    """

    scale: Scale = "auto"
    max_categories: int = 1000
    min_count: int = 1
    vectors: Mapping[Any, Mapping[str, ArrayLike]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_choice("the scale", self.scale, get_args(Scale))
        check_whole("max_categories", self.max_categories, 1, MAX_CATEGORIES)
        check_whole("min_count", self.min_count, 1)
        for table in self.vectors.values() if isinstance(self.vectors, Mapping) else [None]:
            check_type("vectors", table, Mapping, "a dict for each column, such as {'word': {'cat': [0.1, 0.2]}}")

    def _learn(self, graphs: Graphs, team: Team) -> "Labelling":
        tables = {_position(graphs, column): table for column, table in self.vectors.items()}
        codes = tuple(
            _as_vectors(tables[column]) if column in tables else Code(self._vocabulary(names, places, team))
            for column, (names, places) in enumerate(graphs._coded)
        )
        labelling = Labelling(graphs.label_width, graphs.label_names, graphs.category_names, codes)
        if self.scale == "none" or (self.scale == "auto" and not codes):
            return labelling
        centres, variances = team.moments(graphs.n_vertices, graphs.labels.mean(axis=0), graphs.labels.var(axis=0))
        varies = team.most(graphs.labels.max(axis=0)) > team.least(graphs.labels.min(axis=0))
        scales = np.where(varies & (variances > 0), np.sqrt(variances), 1)
        return replace(labelling, centres=tuple(centres.tolist()), scales=tuple(scales.tolist()))

    def _vocabulary(self, names: list[str], places: np.ndarray, team: Team) -> tuple[str, ...]:
        own = dict(zip(names, np.bincount(places).tolist(), strict=True))
        counts = sum(map(Counter, team.gather(own)), Counter[str]())
        first_left_out = max(sorted(counts.values(), reverse=True)[self.max_categories :], default=0)
        return tuple(sorted(name for name, count in counts.items() if count >= max(self.min_count, first_left_out + 1)))


class Code(NamedTuple):
    """One column of categories: one-hot over `known` and then "other", or a row of `vectors` for each."""

    known: tuple[str, ...]
    vectors: np.ndarray | None = None


class Coded(NamedTuple):
    """Labels as a map reads them."""

    numbers: np.ndarray
    """(V, n) float64: the scaled numbers, then any vectors."""
    entries: np.ndarray
    """(V, c) int32: for each one-hot column, the place in its vocabulary."""
    sizes: tuple[int, ...]
    """(c,) the entries of each vocabulary, with "other" as the last."""


@dataclass(frozen=True, eq=False)
class Labelling:
    """What was learned from the training labels. Without `centres` and `scales`, numbers stay as they are."""

    n_numbers: int
    label_names: tuple[str, ...] = ()
    category_names: tuple[str, ...] = ()
    codes: tuple[Code, ...] = ()
    centres: tuple[float, ...] = ()
    scales: tuple[float, ...] = ()

    @property
    def vocabularies(self) -> tuple[tuple[str, ...], ...]:
        return tuple(code.known for code in self.codes if code.vectors is None)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """A name for each column of the codebook that holds the label."""
        numbers = list(self.label_names) or [f"label {k}" for k in range(self.n_numbers)]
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
        if not (self.codes or self.scales):
            return None
        digest = hashlib.sha256(ascii(([code.known for code in self.codes], bool(self.scales))).encode())
        for code in self.codes:
            digest.update(b"" if code.vectors is None else code.vectors.tobytes())
        return digest.hexdigest()

    def apply(self, graphs: Graphs, *, warn: bool = True) -> Coded:
        self._check(graphs)
        numbers = [(graphs.labels - self.centres) / self.scales if self.scales else graphs.labels]
        entries = [np.empty((graphs.n_vertices, 0), np.int32)]
        for column, (code, (names, places)) in enumerate(zip(self.codes, graphs._coded, strict=True)):
            found = np.array([self._places[column].get(name, len(code.known)) for name in names], np.int32)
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
                warnings.warn(str(graphs._error(cause)), stacklevel=2)
        sizes = tuple(len(known) + 1 for known in self.vocabularies)
        return Coded(np.hstack(numbers) if len(numbers) > 1 else numbers[0], np.hstack(entries), sizes)

    def as_seen(self, graphs: Graphs) -> Graphs:
        """The graphs with the labels that the map reads, for the indices."""
        if self.digest is None:
            return graphs
        numbers, entries, _ = self.apply(graphs, warn=False)
        categories = np.empty(entries.shape, object)
        for column, known in enumerate(self.vocabularies):
            categories[:, column] = np.array([*known, OTHER], object)[entries[:, column]]
        return replace(graphs, labels=numbers, categories=categories, label_names=(), category_names=())

    @property
    def _names(self) -> tuple[str, ...]:
        return self.category_names or tuple(f"category {k}" for k in range(len(self.codes)))

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        return [{name: place for place, name in enumerate(code.known)} for code in self.codes]

    def _check(self, graphs: Graphs) -> None:
        if not (self.codes or graphs.categories.size) and graphs.label_width != self.n_numbers:
            raise graphs._error(
                f"the labels have width {graphs.label_width}, but the model's have width {self.n_numbers}"
            )
        theirs = graphs.label_width, graphs.label_names, graphs.categories.shape[1], graphs.category_names
        ours = self.n_numbers, self.label_names, len(self.codes), self.category_names
        clash = f"the data has {describe_label(*theirs)}, but the model has {describe_label(*ours)}"
        if theirs[::2] != ours[::2]:
            raise graphs._error(f"{clash}; check --label, or read it with like=model")
        renamed = [(a, b) for a, b in zip(theirs[1::2], ours[1::2], strict=True) if a and b and a != b]
        if any(name != own and name in b for a, b in renamed for name, own in zip(a, b, strict=True)):
            raise graphs._error(f"{clash}, in another order; read it with like=model, or without --label")
        # The same kind of label has other names in other formats, so this may be meant.
        if renamed:
            warnings.warn(str(graphs._error(f"{clash}; they are matched by position")), stacklevel=3)


def _position(graphs: Graphs, column: Any) -> int:
    known: tuple[Any, ...] = graphs.category_names or tuple(range(graphs.categories.shape[1]))
    if column in known:
        return known.index(column)
    if column not in range(len(known)):
        raise graphs._error(f"vectors are given for {column!r}, but the columns of categories are {list(known)}")
    return int(column)


def _as_vectors(table: Mapping[str, ArrayLike]) -> Code:
    vectors = as_numbers("vectors", list(table.values()))
    if vectors.ndim != 2 or not vectors.size or not all(isinstance(name, str) for name in table):
        raise InputError("vectors must map strings to lists of numbers of one length")
    for row in np.flatnonzero(~(np.abs(vectors) < 1e15).all(axis=1)):
        raise InputError(f"the vector of {list(table)[row]!r} is not finite, or beyond ±1e15")
    return Code(tuple(table), vectors.astype(np.float32))
