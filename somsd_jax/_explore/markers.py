"""The units that mark a class or a target."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln, log_ndtr

from .._analysis.prediction import Outcome, choose_task, outcomes_of
from .._base.arrays import offsets_of, positions_in_runs
from .._base.errors import InputError
from .._data.classes import Per, class_numbers, sorted_classes
from .._data.graphs import Graphs
from .._models.model import Model
from ..indices._scores import score_levels
from .contents import Contents, contents_of


class Marker(NamedTuple):
    """A unit whose graphs, or vertices, differ from the rest.

    Attributes:
        level, x, y: the unit.
        class_: the class that is commoner there; None for a target.
        holders: the graphs that have a vertex on it or, per vertex, the vertices.
        mean, base: the class's share, or the mean target, among those and among all.
        p: the chance of so large a difference, corrected for all the units and classes that were tested.
        row, sketch: its most typical vertex, and what lies below or around that, as in `Substructure`.
    """

    level: int
    x: int
    y: int
    class_: Any
    holders: int
    mean: float
    base: float
    p: float
    row: int
    sketch: str


def find_markers(
    model: Model, graphs: Graphs, *, of: Outcome | None = None, per: Per | None = None, alpha: float = 0.05
) -> list[Marker]:
    """The units of all levels whose corrected p is at most `alpha`, the surest first. `of` and `per` are `Predictor`'s.

    A class gets Fisher's exact test, one-sided, and a target the rank-sum test. The correction is Bonferroni's, so the
    chance of any false marker is at most `alpha`.
    """
    if not (isinstance(alpha, Real) and 0 < alpha <= 1):
        raise InputError(f"alpha must be above 0 and at most 1; got {alpha!r}")
    of, per = choose_task(graphs, of, per)
    return markers_of_levels(contents_of(model, score_levels(model, graphs, warn=True)), of, per, alpha)


def markers_of_levels(
    levels: list[Contents], of: Outcome | None = None, per: Per | None = None, alpha: float = 0.05
) -> list[Marker]:
    graphs, lattice = levels[0].graphs, levels[0].lattice
    of, per = choose_task(graphs, of, per)
    outcomes, known = outcomes_of(graphs, of, per)
    units = np.concatenate([level.winners + k * lattice.n_units for k, level in enumerate(levels)])
    owners = np.resize(graphs.graph_index if per == "graph" else np.arange(graphs.n_vertices), len(units))
    used = np.flatnonzero(np.bincount(units))
    holds = (csr_array((np.ones(len(units)), (owners, np.searchsorted(used, units)))) > 0).astype(np.float64)[known]
    tests = list((_by_class if of == "classes" else _by_rank)(holds, outcomes[known]))
    holders, correction = holds.sum(axis=0), np.log(len(tests) * len(used))
    found = []
    for name, values, log_p in tests:
        means, base = values @ holds / np.maximum(holders, 1), float(values.mean())
        for k in np.flatnonzero(log_p + correction <= np.log(alpha)):
            level, unit = divmod(int(used[k]), lattice.n_units)
            (y, x), row = divmod(unit, lattice.width), levels[level].most_typical(unit)
            facts = int(holders[k]), float(means[k]), base, float(np.exp(log_p[k] + correction))
            found.append((log_p[k], Marker(level, x, y, name, *facts, row, levels[level].part_text(row))))
    return [marker for _, marker in sorted(found, key=lambda pair: pair[0])]


def _by_class(holds: csr_array, outcomes: np.ndarray) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
    """For each class, a 1 for its members, and each unit's ln p."""
    classes, holders = sorted_classes(outcomes), holds.sum(axis=0)
    numbers = class_numbers(outcomes, classes)
    for number, name in enumerate(classes):
        members, log_p = (numbers == number).astype(np.float64), np.zeros(len(holders))
        inside = members @ holds
        above = inside > holders * members.mean()
        log_p[above] = _log_tail(inside[above], holders[above], members.sum(), len(members))
        yield name, members, log_p


def _log_tail(inside: np.ndarray, drawn: np.ndarray, members: float, total: int) -> np.ndarray:
    """ln of the hypergeometric chance of `inside` members or more. Importing `scipy.stats` would take a second."""

    def log_choose(n: Any, k: Any) -> Any:
        return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)

    if not len(inside):
        return inside
    terms = (np.minimum(drawn, members) - inside + 1).astype(np.int64)
    k, n = np.repeat(inside, terms) + positions_in_runs(terms), np.repeat(drawn, terms)
    logs = log_choose(members, k) + log_choose(total - members, n - k) - log_choose(total, n)
    return np.logaddexp.reduceat(logs, offsets_of(terms)[:-1])


def _by_rank(holds: csr_array, targets: np.ndarray) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
    _, places, ties = np.unique(targets, return_inverse=True, return_counts=True)
    ranks, n, holders = (np.cumsum(ties) - (ties - 1) / 2)[places], len(targets), holds.sum(axis=0)
    variances = ranks.var() * holders * (n - holders) / max(n - 1, 1)
    z = (ranks - ranks.mean()) @ holds / np.sqrt(np.where(variances > 0, variances, np.inf))
    yield None, targets, np.log(2) + log_ndtr(-np.abs(z))
