"""What each unit of a map stands for."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._analysis.evaluation import Scores, score_levels
from .._base.arrays import offsets_of
from .._base.errors import check_whole
from .._data import fingerprints
from .._data.classes import numbered_classes
from .._data.graphs import Graphs
from .._data.sketches import Sketcher, categories_text, label_text
from .._models.model import Model
from ..core._measures.quantization import winner_distances
from ..core._steps.packed import unpack


class Substructure(NamedTuple):
    """Vertices of one unit that have the same shape and categories below them; on a cycle, the same neighbours.

    Attributes:
        sketch: the example, cut short, such as `NP(DT NN)`.
        hits: how many of the unit's vertices are like it.
        row: of the example, the one nearest to the unit's vector. `Graphs.substructure` gives all of it.
    """

    sketch: str
    hits: int
    row: int


@dataclass(frozen=True, eq=False)
class Unit:
    """What lands on one unit. The dicts give counts, and hold the commonest few, largest first.

    Attributes:
        x, y: its place on the grid.
        hits: the vertices that it wins.
        labels: their categories as text or, where there are none, their numbers.
        substructures: the commonest that lie below them.
        classes: their own where the vertices have classes, and otherwise their graphs', counted once a vertex.
        children, parents: the (x, y) of the units at the other end of their edges.
        rows: (hits,) the vertices, the nearest to the unit's vector first.
    """

    x: int
    y: int
    hits: int
    labels: dict[str, int]
    substructures: list[Substructure]
    classes: dict[Any, int]
    children: dict[tuple[int, int], int]
    parents: dict[tuple[int, int], int]
    rows: np.ndarray = field(repr=False)
    _graphs: Graphs = field(repr=False)

    @property
    def members(self) -> list[tuple[Any, Any]]:
        """The user's (graph id, vertex id) of each of `rows`."""
        graphs = self._graphs
        return list(zip(graphs.graph_ids[graphs.graph_index[self.rows]], graphs.vertex_ids[self.rows], strict=True))


def describe_units(model: Model, graphs: Graphs, *, top: int = 5) -> list[Unit]:
    """A `Unit` for each of the N units of the top level, by index, with the `top` commonest of each kind."""
    check_whole("top", top, 1)
    return describe_level(score_levels(model, graphs, warn=True)[-1], top)


def describe_level(level: Scores, top: int) -> list[Unit]:
    graphs, winners, lattice = level.graphs, level.encoding.winners, level.som.lattice
    (parent, _, child), sketch = graphs.edges, Sketcher(graphs)
    rows = np.lexsort((winner_distances(unpack(level.encoding.packed), winners, level.som), winners))
    places = [(unit % lattice.width, unit // lattice.width) for unit in range(lattice.n_units)]

    def tally(owners: np.ndarray, kinds: np.ndarray, examples: np.ndarray) -> list[list[tuple[int, int]]]:
        return _commonest(winners[owners], kinds, examples, lattice.n_units, top)

    categories = fingerprints.of_labels(graphs, numbers=False)
    labels = tally(rows, (categories if graphs.categories.size else fingerprints.of_labels(graphs))[rows], rows)
    shapes = tally(rows, fingerprints.of_substructures(graphs, categories, 1, numbers=False)[rows], rows)
    names, numbers = numbered_classes(graphs)
    classed = np.flatnonzero(numbers >= 0)
    classes = tally(classed, numbers[classed], numbers[classed])
    below, above = tally(parent, winners[child], winners[child]), tally(child, winners[parent], winners[parent])
    return [
        Unit(
            *places[unit],
            hits=len(own),
            labels=_label_counts(graphs, labels[unit]),
            substructures=[Substructure(str(sketch(row)), count, row) for row, count in shapes[unit]],
            classes={names[number]: count for number, count in classes[unit]},
            children={places[other]: count for other, count in below[unit]},
            parents={places[other]: count for other, count in above[unit]},
            rows=own,
            _graphs=graphs,
        )
        for unit, own in enumerate(np.split(rows, offsets_of(level.index("usage").counts)[1:-1]))
    ]


def _label_counts(graphs: Graphs, examples: list[tuple[int, int]]) -> dict[str, int]:
    """Numbers that differ beyond the digits shown share an entry."""
    counts: Counter[str] = Counter()
    for row, count in examples:
        counts[categories_text(graphs.categories[row]) or label_text(graphs, row)] += count
    return dict(counts.most_common())


def _commonest(
    units: np.ndarray, kinds: np.ndarray, examples: np.ndarray, n_units: int, top: int
) -> list[list[tuple[int, int]]]:
    """For each unit, the first example and the count of its commonest kinds; among equals, the first to occur."""
    keys = np.unique(kinds, return_inverse=True)[1] * n_units + units
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    ranked = np.lexsort((first, -counts, units[first]))
    table = np.column_stack([examples[first], counts])[ranked]
    runs = np.split(table, offsets_of(np.bincount(units[first], minlength=n_units))[1:-1])
    return [[(example, count) for example, count in run[:top].tolist()] for run in runs]
