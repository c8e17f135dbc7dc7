"""How a label is learned from the training data: its scaling, and its vocabularies."""

import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from .._base.conversion import as_numbers
from .._base.errors import InputError, check_choice, check_type, check_whole
from .._base.team import processes
from .._data.checks import error_in
from .._data.graphs import Graphs, coded_categories
from .labelling import Code, Coded, Labelling

Scale = Literal["auto", "none", "standard"]

MAX_CATEGORIES = 100_000
LARGEST_LABEL = 1e15
"""Beyond this, sums of squared differences overflow float32."""
MOST_OFFSET = 100.0
"""How many spreads from 0 a column may lie. float32 then still has five digits for its differences."""
_LEAST_SPREAD = 1e-12
_ALIKE = 3
"""The largest ratio of two spreads in one unit. The columns of the papers' data differ by a factor of under 2."""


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
        expected = "a dict for each column, such as {'word': {'cat': [0.1, 0.2]}}"
        check_type("vectors", self.vectors, Mapping, expected)
        for table in self.vectors.values():
            check_type("vectors", table, Mapping, expected)


class Summary(NamedTuple):
    """(n,) for each column of numbers, over all the training data. A constant's spread is exactly 0."""

    means: np.ndarray
    spreads: np.ndarray
    least: np.ndarray
    most: np.ndarray


def learn_labels(
    labels: Labels, graphs: Graphs, masses: np.ndarray | None, most_offset: float = MOST_OFFSET
) -> Labelling:
    """`masses`, (V,), says how many times each vertex counts. `most_offset` is in spreads."""
    tables = {_position(graphs, column): table for column, table in labels.vectors.items()}
    codes = tuple(
        _as_vectors(tables[column]) if column in tables else Code(vocabulary_of(labels, names, places, masses))
        for column, (names, places) in enumerate(coded_categories(graphs))
    )
    gapped = tuple(np.flatnonzero(processes().most(np.isnan(graphs.labels).any(axis=0))).tolist())
    numbers = _summary(graphs.labels, gapped, masses)
    names, means = (graphs.label_names, graphs.category_names), tuple(numbers.means.tolist())
    labelling = Labelling(graphs.label_width, *names, codes, means=means, gapped=gapped)
    if labels.scale == "none":
        check_unscaled(graphs, numbers)
    elif labels.scale == "standard" or codes or gapped or not can_keep_units(numbers):
        scales = np.where(numbers.spreads > 0, numbers.spreads, 1)
        return replace(labelling, centres=means, scales=tuple(scales.tolist()))
    elif has_offset(numbers, most_offset):
        return replace(labelling, centres=means, scales=(1.0,) * len(means))
    return replace(labelling, flags=_flags(graphs.labels, numbers))


def _summary(values: np.ndarray, gapped: tuple[int, ...], masses: np.ndarray | None) -> Summary:
    means, variances = _moments(values, masses)
    least, most = processes().least(values.min(axis=0)), processes().most(values.max(axis=0))
    spreads = np.where(most > least, np.sqrt(variances), 0)
    for k in gapped:
        means[k], spreads[k] = moments_around_gaps(values[:, k], masses)
    return Summary(means, spreads, least, most)


def _flags(values: np.ndarray, numbers: Summary) -> tuple[int, ...]:
    spanning = np.flatnonzero((numbers.least == 0) & (numbers.most == 1))
    has_others = processes().most(np.array([np.any(values[:, k] % 1) for k in spanning], bool))
    return tuple(spanning[has_others == 0].tolist())


def moments_around_gaps(column: np.ndarray, masses: np.ndarray | None) -> tuple[float, float]:
    """The mean and the standard deviation of the numbers that are there; 0 where there is none."""
    held = ~np.isnan(column) if masses is None else ~np.isnan(column) & (masses > 0)
    values, weights = column[held], np.ones(held.sum()) if masses is None else masses[held]
    least, most = processes().least(values.min(initial=np.inf)), processes().most(values.max(initial=-np.inf))
    if not most > least:
        return float(most if most == least else 0), 0.0
    mass = processes().total(weights.sum())
    mean = processes().total(weights @ values) / mass
    return float(mean), float(np.sqrt(processes().total(weights @ (values - mean) ** 2) / mass))


def label_spread(coded: Coded, masses: np.ndarray | None) -> float:
    """D_label, the summed variance of the columns that a map reads."""
    # Counted from the first label, a constant has a variance of exactly 0.
    origin = np.array(processes().gather(coded.numbers[0])[0])
    spread = sum(_moments(column - first, masses)[1] for column, first in zip(coded.numbers.T, origin, strict=True))
    for entries, size in zip(coded.entries.T, coded.sizes, strict=True):
        hits = processes().total(np.bincount(entries, masses, size))
        spread += np.sum(hits / hits.sum() * (1 - hits / hits.sum()))
    return float(spread)


def _moments(values: np.ndarray, masses: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    if masses is None:
        return processes().moments(len(values), values.mean(axis=0), values.var(axis=0))
    shares = masses / masses.sum()
    return processes().moments(masses.sum(), shares @ values, shares @ (values - shares @ values) ** 2)


def vocabulary_of(labels: Labels, names: list[str], places: np.ndarray, masses: np.ndarray | None) -> tuple[str, ...]:
    own = dict(zip(names, np.ceil(np.bincount(places, masses)).astype(int).tolist(), strict=True))
    counts = sum(map(Counter, processes().gather(own)), Counter[str]())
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
    is_wrong = ~(np.abs(vectors) < LARGEST_LABEL).all(axis=1)
    if is_wrong.any():
        raise InputError(f"the vector of {list(table)[is_wrong.argmax()]!r} is not finite, or beyond ±1e15")
    return Code(tuple(table), vectors.astype(np.float32))


def can_keep_units(numbers: Summary) -> bool:
    """Whether the columns that vary are alike, and of a size that float32 can square."""
    varies = numbers.spreads > 0
    if not varies.any():
        return True
    _, spreads, least, most = (values[varies] for values in numbers)
    if spreads.max() < _LEAST_SPREAD or np.max(most - least) > LARGEST_LABEL / MOST_OFFSET / 2:
        return False
    # Pixels, flags and ratings lie on one scale. Scaling would blow up the columns that seldom leave its floor.
    share_a_scale = np.ptp(least) == 0 and np.mean(most == most.max()) > 0.5
    return bool(share_a_scale or spreads.max() <= _ALIKE * spreads.min())


def has_offset(numbers: Summary, most_offset: float) -> bool:
    spread = numbers.spreads.max(initial=0)
    return bool(spread and np.abs(numbers.means).max() > most_offset * spread)


def check_unscaled(graphs: Graphs, numbers: Summary) -> None:
    """For numbers that the user wants as they are: they must differ by more than float32 rounds away."""
    spread, varies = float(np.linalg.norm(numbers.spreads)), numbers.spreads > 0
    if not spread:
        return
    if spread < _LEAST_SPREAD:
        raise error_in(graphs, f"the labels differ by about {spread:.1g}, too little for float32; use --scale auto")
    rounding = float(np.spacing(np.float32(np.abs([numbers.least[varies], numbers.most[varies]]).max())))
    if rounding > spread / 100:
        warnings.warn(
            f"float32 rounds the labels to steps of {rounding:.2g}, and they vary by only {spread:.2g}; "
            "use --scale auto, or subtract their mean first",
            stacklevel=4,
        )
