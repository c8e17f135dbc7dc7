"""A vertex in its graph as one line of text, with the part that its unit sees marked."""

from itertools import groupby
from typing import Literal

import numpy as np
from jaxtyping import Shaped

from .._data.graphs import Graphs
from .._data.sketches import Sketcher
from .depiction import kind_of, words_of
from .layouts.molecular import smiles_of
from .reach import Reach, seen_rows

Role = Literal["own", "seen", "other"]

_MOST_LETTERS = 70


class Excerpts:
    """For one set of graphs, and one level's reach."""

    def __init__(self, graphs: Graphs, reach: Reach, sketch: Sketcher) -> None:
        self._graphs, self._reach, self._sketch, self._kind = graphs, reach, sketch, kind_of(graphs)
        self._words, self._smiles = words_of(graphs), smiles_of(graphs)
        self._parents = np.full(graphs.n_vertices, -1)
        self._parents[graphs.edges.child] = graphs.edges.parent

    def __call__(self, row: int) -> str:
        """Such as `I saw [the old «dog»] there`, `NP(DT NN) in PP(IN «NP»)` or `N(O)(=O)c in c1ccccc1[N+](=O)[O-]`."""
        if self._kind == "sentence" and self._words is not None:
            return _marked(words_around(self._graphs, self._words, row, self._reach))
        steps = None if self._reach.below else self._reach.steps
        whole = ""
        if self._kind == "molecule":
            whole = self._smiles[self._graphs.graph_index[row]]
        elif self._kind == "tree" and self._reach.up and self._parents[row] >= 0:
            whole = self._sketch(int(self._parents[row]), 1, numbers=False, marked=row)
        if len(whole) > _MOST_LETTERS:
            whole = whole[:_MOST_LETTERS] + "…"
        part = self._sketch(row, steps)
        return f"{part} in {whole}" if whole else part


def words_around(graphs: Graphs, words: Shaped[np.ndarray, " V"], row: int, reach: Reach) -> list[tuple[str, Role]]:
    """What fits a line of the vertex's sentence, with "…" where it is cut. A phrase's own words are all below it."""
    position = graphs.graph_index[row]
    rows = np.arange(*graphs.offsets[position : position + 2])
    rows = rows[words[rows] != ""]
    own = [row] if words[row] else seen_rows(graphs, row, Reach(0, False, True))
    is_own, is_seen = np.isin(rows, own), np.isin(rows, seen_rows(graphs, row, reach))
    # The window grows from the first own word, and takes what is seen before the rest.
    away = np.abs(np.arange(len(rows)) - is_own.argmax()) if len(rows) else rows
    order = np.lexsort((away, ~(is_own | _span(is_seen))))
    letters = np.cumsum([len(word) + 1 for word in words[rows[order]]])
    fitting = order[: max(1, np.searchsorted(letters, _MOST_LETTERS))]
    roles: list[Role] = np.select([is_own, is_seen], ["own", "seen"], "other").tolist()
    shown = np.isin(np.arange(len(rows)), fitting)
    found: list[tuple[str, Role]] = []
    for is_shown, run in groupby(range(len(rows)), shown.__getitem__):
        places = list(run)
        if is_shown:
            found += [(words[rows[i]], roles[i]) for i in places]
        else:
            next_to_shown = places[-1] if places[0] == 0 else places[0]
            found.append(("…", roles[next_to_shown]))
    return found


def _span(marks: np.ndarray) -> np.ndarray:
    """From the first mark to the last."""
    return (np.cumsum(marks) > 0) & (np.cumsum(marks[::-1])[::-1] > 0)


def _marked(words: list[tuple[str, Role]]) -> str:
    """«The vertex's words», [and any more that its unit sees]."""
    stretches = []
    for is_other, stretch in groupby(words, lambda pair: pair[1] == "other"):
        runs = [(role, " ".join(word for word, _ in run)) for role, run in groupby(stretch, lambda pair: pair[1])]
        text = " ".join(f"«{text}»" if role == "own" else text for role, text in runs)
        stretches.append(text if is_other or all(role == "own" for role, _ in runs) else f"[{text}]")
    return " ".join(stretches)
