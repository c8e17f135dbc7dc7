"""How a label is learned from the training data: its scaling, and its vocabularies."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from .._base.conversion import as_numbers
from .._base.errors import InputError, check_choice, check_type, check_whole
from .._base.team import Team
from .._data.checks import error_in
from .._data.graphs import Graphs, coded_categories
from .labelling import Code, Coded, Labelling
from .scaling import MOST_OFFSET, Summary, can_keep_units, check_unscaled, has_offset

Scale = Literal["auto", "none", "standard"]

MAX_CATEGORIES = 100_000


@dataclass(frozen=True, kw_only=True)
class Labels:
    """How `fit` learns a label from the data. What it learns is saved with the model.

    Attributes:
        scale: "standard" gives each column of numbers the mean 0 and the variance 1. "none" leaves them as they
            are. "auto" is "standard" unless the label is numbers alone, in columns that are alike; those keep their
            units, and lose any large offset.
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


def learn_labels(
    labels: Labels, graphs: Graphs, masses: np.ndarray | None, team: Team, most_offset: float = MOST_OFFSET
) -> Labelling:
    """`masses`, (V,), says how many times each vertex counts. `most_offset` is in spreads."""
    tables = {_position(graphs, column): table for column, table in labels.vectors.items()}
    codes = tuple(
        _as_vectors(tables[column]) if column in tables else Code(vocabulary_of(labels, names, places, masses, team))
        for column, (names, places) in enumerate(coded_categories(graphs))
    )
    gapped = tuple(np.flatnonzero(team.most(np.isnan(graphs.labels).any(axis=0))).tolist())
    numbers = _summary(graphs.labels, gapped, masses, team)
    names, means = (graphs.label_names, graphs.category_names), tuple(numbers.means.tolist())
    labelling = Labelling(graphs.label_width, *names, codes, means=means, gapped=gapped)
    if labels.scale == "none":
        check_unscaled(graphs, numbers)
    elif labels.scale == "standard" or codes or gapped or not can_keep_units(numbers):
        scales = np.where(numbers.spreads > 0, numbers.spreads, 1)
        return replace(labelling, centres=means, scales=tuple(scales.tolist()))
    elif has_offset(numbers, most_offset):
        return replace(labelling, centres=means, scales=(1.0,) * len(means))
    return replace(labelling, flags=_flags(graphs.labels, numbers, team))


def _summary(values: np.ndarray, gapped: tuple[int, ...], masses: np.ndarray | None, team: Team) -> Summary:
    means, variances = _moments(values, masses, team)
    least, most = team.least(values.min(axis=0)), team.most(values.max(axis=0))
    spreads = np.where(most > least, np.sqrt(variances), 0)
    for k in gapped:
        means[k], spreads[k] = moments_around_gaps(values[:, k], masses, team)
    return Summary(means, spreads, least, most)


def _flags(values: np.ndarray, numbers: Summary, team: Team) -> tuple[int, ...]:
    spanning = np.flatnonzero((numbers.least == 0) & (numbers.most == 1))
    has_others = team.most(np.array([np.any(values[:, k] % 1) for k in spanning], bool))
    return tuple(spanning[has_others == 0].tolist())


def moments_around_gaps(column: np.ndarray, masses: np.ndarray | None, team: Team) -> tuple[float, float]:
    """The mean and the standard deviation of the numbers that are there; 0 where there is none."""
    held = ~np.isnan(column)
    values, weights = column[held], np.ones(held.sum()) if masses is None else masses[held]
    least, most = team.least(values.min(initial=np.inf)), team.most(values.max(initial=-np.inf))
    if not most > least:
        return float(most if most == least else 0), 0.0
    mass = team.total(weights.sum())
    mean = team.total(weights @ values) / mass
    return float(mean), float(np.sqrt(team.total(weights @ (values - mean) ** 2) / mass))


def label_spread(coded: Coded, masses: np.ndarray | None, team: Team) -> float:
    """D_label, the summed variance of the columns that a map reads."""
    # Counted from the first label, a constant has a variance of exactly 0.
    origin = np.array(team.gather(coded.numbers[0])[0])
    spread = sum(
        _moments(column - first, masses, team)[1] for column, first in zip(coded.numbers.T, origin, strict=True)
    )
    for entries, size in zip(coded.entries.T, coded.sizes, strict=True):
        hits = team.total(np.bincount(entries, masses, size))
        spread += np.sum(hits / hits.sum() * (1 - hits / hits.sum()))
    return float(spread)


def _moments(values: np.ndarray, masses: np.ndarray | None, team: Team) -> tuple[np.ndarray, np.ndarray]:
    if masses is None:
        return team.moments(len(values), values.mean(axis=0), values.var(axis=0))
    shares = masses / masses.sum()
    return team.moments(masses.sum(), shares @ values, shares @ (values - shares @ values) ** 2)


def vocabulary_of(
    labels: Labels, names: list[str], places: np.ndarray, masses: np.ndarray | None, team: Team
) -> tuple[str, ...]:
    own = dict(zip(names, np.ceil(np.bincount(places, masses)).astype(int).tolist(), strict=True))
    counts = sum(map(Counter, team.gather(own)), Counter[str]())
    first_left_out = max(sorted(counts.values(), reverse=True)[labels.max_categories :], default=0)
    return tuple(sorted(name for name, count in counts.items() if count >= max(labels.min_count, first_left_out + 1)))


def _position(graphs: Graphs, column: Any) -> int:
    known: tuple[Any, ...] = graphs.category_names or tuple(range(graphs.categories.shape[1]))
    if column in known:
        return known.index(column)
    if column not in range(len(known)):
        raise error_in(graphs, f"vectors are given for {column!r}, but the columns of categories are {list(known)}")
    return int(column)


def _as_vectors(table: Mapping[str, ArrayLike]) -> Code:
    vectors = as_numbers("vectors", list(table.values()))
    if vectors.ndim != 2 or not vectors.size or not all(isinstance(name, str) for name in table):
        raise InputError("vectors must map strings to lists of numbers of one length")
    for row in np.flatnonzero(~(np.abs(vectors) < 1e15).all(axis=1)):
        raise InputError(f"the vector of {list(table)[row]!r} is not finite, or beyond ±1e15")
    return Code(tuple(table), vectors.astype(np.float32))
