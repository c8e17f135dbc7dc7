"""What each unit of a map stands for."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int

from .._base.arrays import factorize
from .._base.errors import check_whole
from .._data.classes import numbered_classes
from .._data.graphs import Graphs
from .._data.sketches import label_texts, texts_of_rows
from .._model.model import Model
from .._model.scores import score_levels
from .contents import Contents, Tally, contents_of


class Substructure(NamedTuple):
    """Vertices of one unit that have the same shape and categories below them or, if pooled, as far as it sees.

    Attributes:
        sketch: cut short, such as `NP(DT NN)` or the SMILES `N(O)(=O)c`. It has numbers only if all share them.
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
        typical: a few of those, the most typical first: the example of each substructure, and then more of each.
        omitted: for "labels", "substructures", "classes", "children" and "parents", the entries that are left out.
    """

    x: int
    y: int
    hits: int
    labels: dict[str, int]
    substructures: list[Substructure]
    classes: dict[Any, int]
    children: dict[tuple[int, int], int]
    parents: dict[tuple[int, int], int]
    rows: Int[np.ndarray, " hits"] = field(repr=False)
    _graphs: Graphs = field(repr=False)
    typical: Int[np.ndarray, " few"] = field(repr=False, default_factory=lambda: np.empty(0, np.int64))
    omitted: dict[str, int] = field(default_factory=dict)

    @property
    def members(self) -> list[tuple[Any, Any]]:
        """The user's (graph id, vertex id) of each of `rows`."""
        graphs = self._graphs
        return list(zip(graphs.graph_ids[graphs.graph_index[self.rows]], graphs.vertex_ids[self.rows], strict=True))


def describe_units(model: Model, graphs: Graphs, *, top: int = 5) -> list[Unit]:
    """A `Unit` for each of the N units of the top level, by index, with the `top` commonest of each kind."""
    check_whole("top", top, 1)
    return describe_level(contents_of(model, score_levels(model, graphs, warn=True))[-1], top)


def describe_level(contents: Contents, top: int, *, named: bool = False) -> list[Unit]:
    """With `named`, the labels have a code's name in its place, as the sketches do."""
    graphs, winners, rows, n_units = contents.graphs, contents.winners, contents.rows, contents.lattice.n_units
    (parent, _, child), (names, numbers) = graphs.edges, numbered_classes(graphs)
    places = [(unit % contents.lattice.width, unit // contents.lattice.width) for unit in range(n_units)]
    # Numbers that differ beyond the digits shown share an entry.
    words = contents.sketch.words if named else texts_of_rows(graphs.categories)
    texts, labels = factorize(words if all(words) else np.where(words == "", label_texts(graphs), words))
    classed = np.flatnonzero(numbers >= 0)
    # For each list: the vertices that count, the kind that each one counts for, and what the kinds are called.
    lists: dict[str, tuple[np.ndarray, np.ndarray, list[Any]]] = {
        "labels": (rows, labels[rows], texts),
        "classes": (classed, numbers[classed], names),
        "children": (parent, winners[child], places),
        "parents": (child, winners[parent], places),
    }
    tallies = {name: Tally.of(winners[owners], kinds, n_units) for name, (owners, kinds, _) in lists.items()}
    members, typical = np.split(rows, np.cumsum(contents.hits)[:-1]), contents.typical(top)

    def describe(unit: int) -> Unit:
        counts: dict[str, Any] = {
            name: {keys[kinds[first]]: count for first, count in tallies[name].top(unit, top)}
            for name, (_, kinds, keys) in lists.items()
        }
        examples = ((int(rows[first]), count) for first, count in contents.parts.top(unit, top))
        all_tallies = tallies | {"substructures": contents.parts}
        return Unit(
            *places[unit],
            hits=len(members[unit]),
            substructures=[Substructure(contents.part_text(row), count, row) for row, count in examples],
            **counts,
            rows=members[unit],
            _graphs=graphs,
            typical=typical[unit],
            omitted={name: tally.left_out(unit, top) for name, tally in all_tallies.items()},
        )

    return [describe(unit) for unit in range(n_units)]
