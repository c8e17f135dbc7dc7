"""The units that mark a class or a target."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.sparse import csr_array

from .._base.arrays import pair_numbers
from .._base.errors import InputError
from .._data.classes import Per, class_numbers, sorted_classes
from .._data.graphs import Graphs
from .._model.model import Model
from .._model.scores import score_levels
from .._prediction.sequences import are_sequences, causal_levels
from .._prediction.task import Outcome, check_outcomes, choose_task, outcomes_of
from .contents import Contents, contents_of
from .observations import observations_of

_TAILS = 0.5, 0.25, 0.1
"""The shares of the highest targets, and of the lowest, that are tested as classes are."""
_NEARLY_ALL = 0.8
"""Two markers are near-equal if so many of the graphs or vertices that hold either hold both."""
_ROUNDING, _TINY = 1e-9, 1e-250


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

    The test is Fisher's exact one, for a class and for the highest and the lowest targets. Copies of a graph are one
    observation, as are vertices that depend on each other. The correction is Bonferroni's, so the chance of any false
    marker is at most `alpha`.
    """
    if not (isinstance(alpha, Real) and 0 < alpha <= 1):
        raise InputError(f"alpha must be above 0 and at most 1; got {alpha!r}")
    of, per = choose_task(graphs, of, per)
    check_outcomes(model, graphs, of, per)
    if per == "vertex" and are_sequences(graphs):
        model = causal_levels(model, graphs.source)
    return markers_of_levels(contents_of(model, score_levels(model, graphs, warn=True)), of, per, alpha)


def markers_of_levels(
    levels: list[Contents], of: Outcome | None = None, per: Per | None = None, alpha: float = 0.05
) -> list[Marker]:
    graphs, lattice = levels[0].graphs, levels[0].lattice
    of, per = choose_task(graphs, of, per)
    check_outcomes(None, graphs, of, per)
    if per == "vertex" and are_sequences(graphs):
        levels = [level for level in levels if not level.reach.up]
    outcomes, known = outcomes_of(graphs, of, per)
    outcomes = outcomes[known]
    traits = _classes(outcomes) if of == "classes" else _tails(outcomes)
    if not (levels and traits):
        return []
    holds = _holds(levels, per)
    used = np.flatnonzero(holds.sum(axis=0))
    holds = holds[known][:, used]
    test = _Test(holds, observations_of(graphs, per, known, [trait.members for trait in traits]))
    holders, correction = holds.sum(axis=0), np.log(len(traits) * len(used))
    found = []
    for name, members, sign in traits:
        values = members if of == "classes" else outcomes
        log_p = test.log_p(members)
        means, base = values @ holds / np.maximum(holders, 1), float(values.mean())
        for k in np.flatnonzero((log_p + correction <= np.log(alpha)) & (sign * (means - base) > 0)):
            level, unit = divmod(int(used[k]), lattice.n_units)
            (y, x), row = divmod(unit, lattice.width), levels[level].most_typical(unit)
            facts = int(holders[k]), float(means[k]), base, float(np.exp(log_p[k] + correction))
            found.append((log_p[k], Marker(level, x, y, name, *facts, row, levels[level].part_text(row))))
    surest: dict[tuple[Any, ...], Marker] = {}
    for _, marker in sorted(found, key=lambda pair: pair[0]):
        surest.setdefault((marker.level, marker.x, marker.y, marker.class_), marker)
    return list(surest.values())


def surest_alike(markers: list[Marker], levels: list[Contents], per: Per) -> Int[np.ndarray, " M"]:
    """For each of `markers_of_levels`, the place of the surest that says the same of nearly the same holders."""
    lattice, leaders = levels[0].lattice, np.full(len(markers), -1)
    if not markers:
        return leaders
    columns = [own.level * lattice.n_units + own.y * lattice.width + own.x for own in markers]
    holds = _holds(levels, per)[:, columns]
    holders, sizes = holds.T.tocsr(), holds.sum(axis=0)
    findings = [(own.class_, own.mean > own.base) for own in markers]
    for k in range(len(markers)):
        if leaders[k] < 0:
            shared = (holders[[k]] @ holds).toarray()[0]
            alike = np.flatnonzero((leaders < 0) & (shared >= _NEARLY_ALL * (sizes + sizes[k] - shared)))
            leaders[[other for other in alike if findings[other] == findings[k]]] = k
    return leaders


def _holds(levels: list[Contents], per: Per) -> csr_array:
    """(G or V, L·N), 1 where a graph or a vertex is on a unit of a level."""
    graphs, n_units = levels[0].graphs, levels[0].lattice.n_units
    units = np.concatenate([level.winners + k * n_units for k, level in enumerate(levels)])
    owners = np.resize(graphs.graph_index if per == "graph" else np.arange(graphs.n_vertices), len(units))
    hits = csr_array((np.ones(len(units)), (owners, units)), (owners.max() + 1, len(levels) * n_units))
    return (hits > 0).astype(np.float64)


class _Trait(NamedTuple):
    """A class, or a tail of the targets: its name, who has it, (n,), and whether it raises a mean or lowers it."""

    name: Any
    members: Bool[np.ndarray, " n"]
    sign: int = 1


def _classes(outcomes: np.ndarray) -> list[_Trait]:
    classes = sorted_classes(outcomes)
    numbers = class_numbers(outcomes, classes)
    return [_Trait(name, numbers == number) for number, name in enumerate(classes)]


def _tails(targets: np.ndarray) -> list[_Trait]:
    """Equal targets stay together, so a tail is the one that comes nearest to its share."""
    traits = []
    for sign in 1, -1:
        values, counts = np.unique(-sign * targets, return_counts=True)
        shares = np.cumsum(counts)[:-1] / len(targets)
        if not len(shares):
            continue
        cuts = {int(np.abs(shares - share).argmin()) for share in _TAILS}
        traits += [_Trait(None, -sign * targets <= values[cut], sign) for cut in sorted(cuts)]
    return traits


class _Test:
    """Fisher's test of each of U units: its holders against the rest, where an observation has one vote on a side.

    That vote is the share of the trait among its rows on that side. So rows that go together count as one, and an
    observation of one row has the usual 0 or 1.

    Args:
        holds: (n, U), 1 where a row holds a unit.
        observations: (n,) the number of each row's.
    """

    def __init__(self, holds: csr_array, observations: np.ndarray) -> None:
        rows, units = holds.nonzero()
        self._rows, self._observations, self._n_units = rows, observations, holds.shape[1]
        # A cell is the rows of one observation that hold one unit.
        self._cells = pair_numbers(observations[rows], units)
        _, firsts, self._held = np.unique(self._cells, return_index=True, return_counts=True)
        self._owners, self._units = observations[rows[firsts]], units[firsts]
        self._sizes = np.bincount(observations)

    def log_p(self, members: Bool[np.ndarray, " n"]) -> Float[np.ndarray, " U"]:
        """ln of the chance that each unit's holders have so many of these members, or more."""
        totals, held = np.bincount(self._observations, members), np.bincount(self._cells, members[self._rows])
        shares, left = totals / self._sizes, self._sizes[self._owners] - self._held
        drawn, others = self._by_unit(None), len(shares) - self._by_unit(left == 0)
        inside = self._by_unit(held / self._held)
        shares_left = (totals[self._owners] - held) / np.maximum(left, 1)
        outside = shares.sum() + self._by_unit(shares_left - shares[self._owners])
        # The test takes whole votes, and rounding must not favour a marker.
        inside, outside = np.floor(inside + _ROUNDING), np.ceil(outside - _ROUNDING * len(shares))
        log_p, above = np.zeros(self._n_units), inside * others > outside * drawn
        log_p[above] = _log_tail(inside[above], drawn[above], (inside + outside)[above], (drawn + others)[above])
        return log_p

    def _by_unit(self, values: np.ndarray | None) -> np.ndarray:
        return np.bincount(self._units, values, self._n_units)


def _log_tail(inside: np.ndarray, drawn: np.ndarray, members: np.ndarray, total: np.ndarray) -> np.ndarray:
    """ln of Fisher's one-sided p, for many tables at once: the hypergeometric chance of `inside` members or more."""
    from scipy.stats import hypergeom  # Slow to import.

    tables = np.array([inside - 1, total, members, drawn])
    p = hypergeom.sf(*tables)
    log_p, is_tiny = np.log(np.maximum(p, _TINY)), p < _TINY
    # `logsf` is far slower, but it still ranks the markers whose p underflows.
    log_p[is_tiny] = hypergeom.logsf(*tables[:, is_tiny])
    return log_p
