"""Labels and substructures, cut short for a reader."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Int, Shaped, UInt64

from .._base.arrays import factorize
from . import fingerprints
from .chemistry import as_molecules, atoms_within, smiles
from .columns import KEYS
from .graphs import Graphs, heights_off_cycles
from .legends import shown_categories, shown_edge_categories
from .notes import has_fields

_MOST_NUMBERS, _MOST_VERTICES, _MOST_STEPS = 4, 20, 4


def categories_text(categories: Iterable[str]) -> str:
    """Such as `NP/nsubj`. Missing ones at the end are left out, as an atom's charge mostly is."""
    cells = list(categories)
    while cells and not cells[-1]:
        cells.pop()
    return "/".join(cells)


def number_text(value: float) -> str:
    return "?" if value != value else f"{value:.4g}"


def label_text(graphs: Graphs, row: int) -> str:
    """Such as `NP`, `0.5`, `[0.5, 2]` or `NP/nsubj [0.5]`, with the categories as the data codes them."""
    if has_fields(graphs):
        return with_numbers(_field_text(graphs.categories[row, _of_fields(graphs)]), _numbers(graphs, row))
    return with_numbers(categories_text(graphs.categories[row]), _numbers(graphs, row))


def label_words(graphs: Graphs) -> Shaped[np.ndarray, " V"]:
    """Each vertex's categories as text, with a code's name in its place."""
    if has_fields(graphs):
        return texts_of_rows(graphs.categories[:, _of_fields(graphs)], _field_text)
    return texts_of_rows(shown_categories(graphs))


def label_texts(graphs: Graphs) -> Shaped[np.ndarray, " V"]:
    """As in `label_text`, with a code's name in its place."""
    words = label_words(graphs)
    if not graphs.label_width:
        return np.where(words == "", "•", words)
    numbers = (_numbers(graphs, row) for row in range(len(words)))
    return np.fromiter(map(with_numbers, words, numbers), object, len(words))


def _of_fields(graphs: Graphs) -> list[int]:
    """The columns to show. An object's keys are many, and its children show them."""
    return [column for column, name in enumerate(graphs.category_names) if name != KEYS]


def _field_text(categories: Iterable[str]) -> str:
    """Such as `status/text/paid`."""
    return "/".join(filter(None, categories))


def _numbers(graphs: Graphs, row: int) -> list[float]:
    """As many as `with_numbers` needs. A field has no place for the other fields' numbers."""
    values = graphs.labels[row]
    return (values[~np.isnan(values)] if has_fields(graphs) else values[: _MOST_NUMBERS + 1]).tolist()


def with_numbers(words: str, values: Sequence[float]) -> str:
    if not values:
        return words or "•"
    numbers = [number_text(value) for value in values[:_MOST_NUMBERS]]
    if len(values) > _MOST_NUMBERS:
        numbers.append("…")
    return numbers[0] if len(values) == 1 and not words else f"{words} [{', '.join(numbers)}]".lstrip()


def on_cycle(graphs: Graphs) -> Bool[np.ndarray, " V"]:
    """Whether a vertex is on or above a cycle, as every vertex with an undirected edge is."""
    return heights_off_cycles(graphs) < 0


class _Branch(NamedTuple):
    """It is a few steps deep at most, so code may recurse on it."""

    label: str
    children: list["_Branch"]

    def __str__(self) -> str:
        return f"{self.label}({' '.join(map(str, self.children))})" if self.children else self.label


class Sketcher:
    """Lines of text for the parts of one set of graphs.

    A vertex's part is what lies within `steps` edges of it, at most 4. With None it is all that lies below or,
    where that has a cycle, the neighbours.

    Attributes:
        words: (V,) the categories as text.
    """

    def __init__(self, graphs: Graphs) -> None:
        self._graphs, self._offsets = graphs, graphs.edges.offsets(graphs.n_vertices)
        self._molecules, self._prints = as_molecules(graphs), dict[tuple[int | None, bool], np.ndarray]()
        self._kinds: dict[int | None, np.ndarray] = {}
        self._is_ordered = graphs.directed and graphs.ordered
        self.words = label_words(graphs)
        self._edge_words = texts_of_rows(shown_edge_categories(graphs))

    def __call__(self, row: int, steps: int | None = None, *, numbers: bool = True, marked: int = -1) -> str:
        """Such as `NP(DT NN)`, or for a molecule a SMILES that starts at the atom, such as `N(O)(=O)c(c)c`.

        `-` is an empty slot, and `+n` stands for n more children. An edge's categories stand before its child, as
        in `a(road:b)`. An undirected edge is not followed back. Outside molecules, the row `marked` stands in «».
        """
        is_whole = steps is None and self._graphs.directed and heights_off_cycles(self._graphs)[row] >= 0
        steps = _MOST_STEPS if is_whole else min(1 if steps is None else steps, _MOST_STEPS)
        return self._smiles(row, steps) if self._molecules else str(self._tree(row, steps, is_whole, numbers, marked))

    def prints(self, steps: int | None, *, numbers: bool = False) -> UInt64[np.ndarray, " V"]:
        """Fingerprints of the parts. Where they agree, so do the sketches."""
        if steps is None and not self._graphs.directed:
            steps = 1
        key = None if steps is None else min(steps, _MOST_STEPS), numbers and self._sketched.label_width > 0
        if key not in self._prints:
            self._prints[key] = self._new_prints(*key)
        return self._prints[key]

    def kinds(self, steps: int | None) -> Int[np.ndarray, " V"]:
        """The distinct `prints`, numbered from 0."""
        if steps not in self._kinds:
            self._kinds[steps] = np.unique(self.prints(steps), return_inverse=True)[1]
        return self._kinds[steps]

    @cached_property
    def word_kinds(self) -> Int[np.ndarray, " V"]:
        """The distinct `words`, numbered from 0."""
        return factorize(self.words)[1]

    def _new_prints(self, steps: int | None, numbers: bool) -> UInt64[np.ndarray, " V"]:
        graphs = self._sketched
        if steps is None:
            labels = fingerprints.of_labels(graphs, numbers=numbers)
            below = fingerprints.of_substructures(graphs, labels, 0, numbers=False)
            return np.where(on_cycle(graphs), self.prints(1, numbers=numbers), below)
        if steps == 0:
            return fingerprints.of_labels(graphs, numbers=numbers)
        around = fingerprints.one_step_further(graphs, self.prints(steps - 1, numbers=numbers), self._edge_prints)
        return around + atoms_within(graphs, steps).astype(np.uint64) if self._molecules else around

    @cached_property
    def _sketched(self) -> Graphs:
        """The graphs with the labels that a sketch shows."""
        if not self._molecules:
            return self._graphs
        elements, charges, orders = self._molecules
        atoms = {"labels": np.empty((len(elements), 0)), "categories": (elements + charges)[:, None]}
        bonds = {"edge_labels": orders[:, None], "edge_categories": np.empty(0), "edge_category_names": ()}
        changes: dict[str, Any] = atoms | bonds
        return replace(self._graphs, **changes)

    @cached_property
    def _edge_prints(self) -> UInt64[np.ndarray, " E"]:
        return fingerprints.of_edges(self._sketched, numbers=bool(self._molecules))

    def _edges_of(self, vertex: int, steps: int, source: int | None) -> list[tuple[int, int]]:
        """The (edge, child) of a vertex from which so many steps remain, without the way back to `source`."""
        start, end = self._offsets[vertex : vertex + 2].tolist()
        children = self._graphs.edges.child[start:end].tolist()
        pairs = list(enumerate(children, start))
        if self._is_ordered:
            return pairs
        if source is not None and not self._graphs.directed:
            del pairs[children.index(source)]
        if len(pairs) > 1:
            # The file's order of the neighbours means nothing, so their parts decide.
            prints, words = self.prints(max(steps - 1, 0)), self._edge_words
            pairs.sort(key=lambda pair: (self.words[pair[1]], words[pair[0]], prints[pair[1]]))
        return pairs

    def _tree(self, row: int, steps: int, is_whole: bool, numbers: bool, marked: int) -> _Branch:
        """Breadth first, so that what is cut lies deepest."""
        graphs, numbers = self._graphs, numbers and self._graphs.label_width > 0

        def text(vertex: int) -> str:
            has_room = vertex == row or graphs.label_width <= _MOST_NUMBERS or has_fields(graphs)
            label = with_numbers(self.words[vertex], _numbers(graphs, vertex) if numbers and has_room else ())
            return f"«{label}»" if vertex == marked else label

        top, room = _Branch(text(row), []), _MOST_VERTICES - 1
        pending: deque[tuple[int, int | None, _Branch, int]] = deque([(row, None, top, steps)] if steps else [])
        while pending:
            vertex, source, branch, left = pending.popleft()
            pairs = self._edges_of(vertex, left, source)
            shown = pairs[: room if left else 0]
            for edge, child in shown:
                gap = min(graphs.edges.slot[edge] - len(branch.children), room) if self._is_ordered else 0
                kind = self._edge_words[edge]
                own = _Branch(f"{kind}:{text(child)}" if kind else text(child), [])
                branch.children.extend([_Branch("-", [])] * gap + [own])
                if left > 1 or is_whole:
                    pending.append((child, vertex, own, left - 1))
            room -= len(shown)
            if len(shown) < len(pairs):
                branch.children.append(_Branch(f"+{len(pairs) - len(shown)}", []))
        return top

    def _smiles(self, row: int, steps: int) -> str:
        assert self._molecules
        branches: dict[int, list[tuple[int, int]]] = {row: []}
        rings: dict[frozenset[int], tuple[int, int, int]] = {}
        pending: deque[tuple[int, int | None, int]] = deque([(row, None, steps)] if steps else [])
        while pending:
            atom, source, left = pending.popleft()
            for edge, other in self._edges_of(atom, left, source):
                if other in branches:
                    rings.setdefault(frozenset((atom, other)), (edge, atom, other))
                    continue
                branches[atom].append((edge, other))
                branches[other] = []
                if left > 1:
                    pending.append((other, atom, left - 1))
        return smiles(self._molecules, branches, list(rings.values()))


def texts_of_rows(
    categories: Shaped[np.ndarray, "n c"], text_of: Callable[[Iterable[str]], str] = categories_text
) -> Shaped[np.ndarray, " n"]:
    if categories.shape[1] <= 1:
        return categories[:, 0] if categories.shape[1] else np.full(len(categories), "", object)
    rows = list(zip(*categories.T.tolist(), strict=True))
    texts = {row: text_of(row) for row in set(rows)}
    return np.fromiter(map(texts.__getitem__, rows), object, len(rows))
