"""Labels and substructures, cut short for a reader."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .graphs import Graphs, heights_off_cycles

_MOST_NUMBERS, _MOST_VERTICES, _MOST_STEPS = 4, 20, 4


class Sketch(NamedTuple):
    """A label and the sketches of its children. It is a few steps deep at most, so code may recurse on it."""

    label: str
    children: list["Sketch"]

    def __str__(self) -> str:
        return f"{self.label}({' '.join(map(str, self.children))})" if self.children else self.label


def categories_text(categories: Iterable[str]) -> str:
    """Such as `NP/nsubj`. Missing ones at the end are left out, as an atom's charge mostly is."""
    cells = list(categories)
    while cells and not cells[-1]:
        cells.pop()
    return "/".join(cells)


def label_text(graphs: Graphs, row: int) -> str:
    """Such as `NP`, `0.5`, `[0.5, 2]` or `NP/nsubj [0.5]`."""
    words, values = categories_text(graphs.categories[row]), graphs.labels[row]
    if not len(values):
        return words or "•"
    numbers = [f"{value:.4g}".replace("nan", "?") for value in values[:_MOST_NUMBERS].tolist()] + ["…"] * (
        len(values) > _MOST_NUMBERS
    )
    return numbers[0] if len(values) == 1 and not words else f"{words} [{', '.join(numbers)}]".lstrip()


def on_cycle(graphs: Graphs) -> np.ndarray:
    """(V,) whether a vertex is on or above a cycle, as every vertex with an undirected edge is."""
    return heights_off_cycles(graphs) < 0


class Sketcher:
    """Sketches of what lies below the vertices of one set of graphs."""

    def __init__(self, graphs: Graphs) -> None:
        self._graphs, self._offsets, self._on_cycle = graphs, graphs.edges.offsets(graphs.n_vertices), on_cycle(graphs)

    def __call__(self, row: int) -> Sketch:
        """Breadth first: `-` is an empty slot, and `+n` stands for n children. On a cycle, only the neighbours.

        An edge's categories stand before its child, as in `C(double:O)`.
        """
        top, room = Sketch(label_text(self._graphs, row), []), _MOST_VERTICES - 1
        pending = deque([(row, top, 1 if self._on_cycle[row] else _MOST_STEPS)])
        while pending:
            vertex, sketch, steps = pending.popleft()
            start, end = self._offsets[vertex : vertex + 2].tolist()
            shown = slice(start, min(end, start + room) if steps else start)
            slots, children = self._graphs.edges.slot[shown].tolist(), self._graphs.edges.child[shown].tolist()
            for slot, child, kinds in zip(slots, children, self._graphs.edge_categories[shown], strict=True):
                text = f"{categories_text(kinds)}:" * any(kinds) + label_text(self._graphs, child)
                gap = min(slot - len(sketch.children), room)
                sketch.children.extend([Sketch("-", [])] * gap + [Sketch(text, [])])
                pending.append((child, sketch.children[-1], steps - 1))
            room -= len(children)
            if shown.stop < end:
                sketch.children.append(Sketch(f"+{end - shown.stop}", []))
        return top
