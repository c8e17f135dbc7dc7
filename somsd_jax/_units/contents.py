"""What lands on one level of a model: the groundwork of units, regions and markers."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from .._base.arrays import offsets_of, positions_in_runs
from .._data.sketches import Sketcher
from .._drawing.reach import Reach, reach_of
from .._model.model import Model
from .._model.scores import Scores


class Tally(NamedTuple):
    """The distinct kinds in each of n groups, the commonest first; among equals, the first to occur.

    Attributes:
        firsts, counts: (m,) for each kind of each group, the place of its first item, and its items.
        offsets: (n + 1,) where each group's kinds start.
        entries: for each item, its place among the m.
    """

    firsts: Int[np.ndarray, " m"]
    counts: Int[np.ndarray, " m"]
    offsets: Int[np.ndarray, " offsets"]
    entries: Int[np.ndarray, " items"]

    @classmethod
    def of(cls, groups: Int[np.ndarray, " items"], kinds: Int[np.ndarray, " items"], n_groups: int) -> "Tally":
        """`kinds` are small numbers from 0."""
        keys = kinds.astype(np.int64) * n_groups + groups
        _, entries, counts = np.unique(keys, return_inverse=True, return_counts=True)
        firsts = np.full(len(counts), len(entries))
        np.minimum.at(firsts, entries, np.arange(len(entries)))
        ranked = np.lexsort((firsts, -counts, groups[firsts]))
        offsets = offsets_of(np.bincount(groups[firsts], minlength=n_groups))
        return cls(firsts[ranked], counts[ranked], offsets, np.argsort(ranked)[entries])

    def top(self, group: int, count: int) -> list[tuple[int, int]]:
        """The first item and the count of the group's commonest kinds."""
        start, end = self.offsets[group : group + 2].tolist()
        shown = slice(start, min(start + count, end))
        return list(zip(self.firsts[shown].tolist(), self.counts[shown].tolist(), strict=True))

    def left_out(self, group: int, count: int) -> int:
        return max(int(self.offsets[group + 1] - self.offsets[group]) - count, 0)


class Contents:
    """The vertices of each unit, grouped by their parts.

    Attributes:
        steps: how far a part goes, for `sketch`: as far as the level sees, but to the neighbours at least.
    """

    def __init__(self, level: Scores, reach: Reach, sketch: Sketcher) -> None:
        self.level, self.reach, self.sketch = level, reach, sketch
        self.graphs, self.winners, self.lattice = level.graphs, level.encoding.winners, level.som.lattice
        self.steps = None if reach.below else max(reach.steps, 1)

    @cached_property
    def hits(self) -> Int[np.ndarray, " N"]:

        return np.bincount(self.winners, minlength=self.lattice.n_units)

    @cached_property
    def rows(self) -> Int[np.ndarray, " V"]:
        """The vertices unit by unit, and the nearest to its vector first."""
        return np.lexsort((self.level.distances, self.winners))

    @cached_property
    def parts(self) -> Tally:
        """Of each unit, with `rows` as the items."""
        return Tally.of(self.winners[self.rows], self.sketch.kinds(self.steps)[self.rows], self.lattice.n_units)

    @cached_property
    def alike(self) -> Int[np.ndarray, " V"]:
        """How many of its unit's vertices have each one's part."""
        return self.parts.counts[self.parts.entries][np.argsort(self.rows)]

    def typical(self, top: int) -> list[Int[np.ndarray, " _"]]:
        """For each unit, up to `top` rows: the nearest with its commonest part, then the nearest with the next
        commonest, and round again. A part comes twice from one graph only where no other graph has it."""
        entries, owners = self.parts.entries, self.graphs.graph_index[self.rows]
        is_repeat = np.ones(len(entries), bool)
        is_repeat[np.unique(entries * len(self.graphs) + owners, return_index=True)[1]] = False
        rounds = np.empty(len(entries), np.int64)
        rounds[np.argsort(2 * entries + is_repeat, kind="stable")] = positions_in_runs(self.parts.counts)
        ranked = self.rows[np.lexsort((entries, rounds, self.winners[self.rows]))]
        return np.split(ranked[positions_in_runs(self.hits) < top], np.cumsum(np.minimum(self.hits, top))[:-1])

    def most_typical(self, unit: int) -> int:
        """The first of `typical`, for a unit with hits."""
        return int(self.rows[self.parts.firsts[self.parts.offsets[unit]]])

    def part_text(self, row: int) -> str:
        """A sketch that holds for all of the unit's vertices with this one's part: with numbers if they share them."""
        has_numbers = bool(self.graphs.label_width) and self._shares_numbers[row]
        return self.sketch(row, self.steps, numbers=has_numbers)

    @cached_property
    def _shares_numbers(self) -> np.ndarray:
        prints, entries = self.sketch.prints(self.steps, numbers=True)[self.rows], self.parts.entries
        differing = np.bincount(entries, prints != prints[self.parts.firsts][entries])
        return (differing == 0)[entries][np.argsort(self.rows)]


def contents_of(model: Model, levels: list[Scores]) -> list[Contents]:
    """For each level. Nothing is computed until it is asked for."""
    sketch = Sketcher(levels[0].graphs)
    return [Contents(level, reach_of(own), sketch) for level, own in zip(levels, model.levels, strict=True)]
