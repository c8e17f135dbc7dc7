"""The units that mark a class or a target."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .._analysis.prediction import Outcome, choose_task, outcomes_of
from .._base.errors import InputError
from .._data.classes import Per, class_numbers, sorted_classes
from .._data.graphs import Graphs
from .._data.sketches import Sketcher
from .._models.model import Model, check_model, encode_and_warn


class Marker(NamedTuple):
    """A unit whose graphs, or vertices, differ from the rest.

    Attributes:
        level, x, y: the unit.
        class_: the class that is commoner there; None for a target.
        holders: the graphs that have a vertex on it or, per vertex, the vertices.
        mean, base: the class's share, or the mean target, among those and among all.
        p: the chance of so large a difference, corrected for all the units and classes that were tested.
        row, sketch: one of its vertices, and what lies below or around that.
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
    check_model(model)
    if not (isinstance(alpha, Real) and 0 < alpha <= 1):
        raise InputError(f"alpha must be above 0 and at most 1; got {alpha!r}")
    of, per = choose_task(graphs, of, per)
    (outcomes, known), n_units = outcomes_of(graphs, of, per), model.lattice.n_units
    units = np.concatenate([found.winners + k * n_units for k, found in enumerate(encode_and_warn(model, graphs))])
    owners = np.resize(graphs.graph_index if per == "graph" else np.arange(graphs.n_vertices), len(units))
    used, first, columns = np.unique(units, return_index=True, return_inverse=True)
    holds = (csr_array((np.ones(len(units)), (owners, columns))) > 0).astype(np.float64)[known]
    tests = list((_by_class if of == "classes" else _by_rank)(holds, outcomes[known]))
    holders, correction, sketch = holds.sum(axis=0), np.log(len(tests) * len(used)), Sketcher(graphs)
    found = []
    for name, values, log_p in tests:
        means = values @ holds / np.maximum(holders, 1)
        for k in np.flatnonzero(log_p + correction <= np.log(alpha)):
            (level, unit), row = divmod(int(used[k]), n_units), int(first[k] % graphs.n_vertices)
            y, x = divmod(unit, model.lattice.width)
            facts = int(holders[k]), float(means[k]), float(values.mean()), float(np.exp(log_p[k] + correction))
            found.append((log_p[k], Marker(level, x, y, name, *facts, row, str(sketch(row)))))
    return [marker for _, marker in sorted(found, key=lambda pair: pair[0])]


def _by_class(holds: csr_array, outcomes: np.ndarray) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
    """For each class, a 1 for its members, and each unit's ln p."""
    from scipy.stats import hypergeom  # Slow to import.

    classes, holders = sorted_classes(outcomes), holds.sum(axis=0)
    numbers = class_numbers(outcomes, classes)
    for number, name in enumerate(classes):
        members, log_p = (numbers == number).astype(np.float64), np.zeros(len(holders))
        inside = members @ holds
        above = inside > holders * members.mean()
        log_p[above] = hypergeom.logsf(inside[above] - 1, len(members), members.sum(), holders[above])
        yield name, members, log_p


def _by_rank(holds: csr_array, targets: np.ndarray) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
    from scipy.stats import norm, rankdata

    ranks, n, holders = rankdata(targets), len(targets), holds.sum(axis=0)
    variances = ranks.var() * holders * (n - holders) / max(n - 1, 1)
    z = (ranks - ranks.mean()) @ holds / np.sqrt(np.where(variances > 0, variances, np.inf))
    yield None, targets, np.log(2) + norm.logsf(np.abs(z))
