"""Graphs or vertices as rows of hits, and the way back from a row's cells to the vertices that made them."""

import copy
from typing import Self, get_args

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from .._base.errors import check_choice
from .._data.classes import Per
from .._data.graphs import Graphs
from .._model.model import Model, check_model, encode_and_warn, spec_of
from .embedding import activation_mask
from .kernels import Kernel
from .sequences import causal_levels
from .tuning import Setting

_VERTICES_AT_ONCE = 400_000
_FEWEST_LEVELS, _FEWEST_HITS = 3, 4
LONGEST_PAST, _MOST_STEPS_READ = 23, 500_000


class Features:
    """`rows` has one for each graph, as `embed` gives it, or for each vertex: its own units, then its neighbours'.

    Those are the children's and then the parents' or, for a model of undirected graphs, all of them together.
    With a `past`, which is for the steps of sequences, they are that many steps before it, each in a block of its own.
    Nothing then comes from a parent: no block, and no level.
    """

    def __init__(self, model: Model, graphs: Graphs, per: Per, spread: float = 0.0, past: int = 0) -> None:
        check_model(model)
        check_choice("per", per, ("graph", "vertex"))
        self.model = causal_levels(model, graphs.source) if past else model
        self.graphs, self.per, self.past = graphs, per, past
        mask, self._winners = activation_mask(model.lattice, spread), winners_of_levels(self.model, graphs)
        n, (parent, _, child), vertices = graphs.n_vertices, graphs.edges, np.arange(graphs.n_vertices)
        if per == "graph":
            self._members = [_counts(graphs.graph_index, vertices, (len(graphs), n))]
        elif past:
            self._members, step_back = [_counts(vertices, vertices, (n, n))], _counts(parent, child, (n, n))
            for _ in range(past):
                self._members.append(self._members[-1] @ step_back)
        else:
            pairs = [(vertices, vertices), (parent, child), (child, parent)][: n_blocks(model, per, past)]
            self._members = [_counts(*pair, (n, n)) for pair in pairs]
        self._count(mask)

    def spread_by(self, spread: float) -> Self:
        """The same with another spread, without mapping the graphs again."""
        other = copy.copy(self)
        other._count(activation_mask(self.model.lattice, spread))  # noqa: SLF001
        return other

    def _count(self, mask: csr_array) -> None:
        self._hits = scipy.sparse.hstack([mask[own] for own in self._winners], format="csr")
        rows = scipy.sparse.hstack([members @ self._hits for members in self._members], format="csr").sorted_indices()
        # scikit-learn's linear models take 32-bit indices only.
        self.rows = csr_array((rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)), rows.shape)

    def vertex_shares(self, cells: csr_array) -> Float[np.ndarray, " V"] | csr_array:
        """Deal out what each cell of `rows` adds to a score: (V,) for graphs, and (V, V) for vertices."""
        by_hit, width, blocks = csr_array(cells.multiply(self.rows.power(-1))), self._hits.shape[1], []
        for block, members in enumerate(part.tocoo() for part in self._members):
            hits = self._hits[members.col].tocoo()
            values = hits.data * by_hit[members.row[hits.row], block * width + hits.col] if hits.nnz else hits.data
            shares = members.data * np.bincount(hits.row, values, members.nnz)
            blocks.append(csr_array((shares, (members.row, members.col)), members.shape))
        return blocks[0].sum(axis=0) if self.per == "graph" else sum(blocks[1:], blocks[0])


def candidates_for(
    plain: Features, items: Int[np.ndarray, " n"], kernel: Kernel | None, spread: float | None
) -> dict[Setting, csr_array]:
    """The rows of these items under each setting that is worth a try. `plain` has no spread."""
    n_levels, n_units = len(plain.model.levels), plain.model.lattice.n_units
    widths = [plain.rows.shape[1]]
    if plain.per == "graph" and n_levels - 2 >= _FEWEST_LEVELS:
        widths.append((n_levels - 2) * n_units)
    if plain.past > 1:
        widths.append(2 * n_levels * n_units)
    kernels, candidates = [kernel] if kernel else get_args(Kernel), dict[Setting, csr_array]()
    for own in _spreads(plain, n_units) if spread is None else [spread]:
        rows = (plain if own == 0 else plain.spread_by(own)).rows[items]
        for width in widths:
            candidates |= dict.fromkeys((Setting(name, width, float(own)) for name in kernels), rows[:, :width])
    return candidates


def _spreads(plain: Features, n_units: int) -> list[float]:
    """Where near numbers each have a unit to themselves, only the units' places say that they are near."""
    graphs = plain.graphs
    if not graphs.n_slots:
        return [0.0, 1.0, 2.0, 4.0]
    if graphs.label_width and plain.past:
        return [1.0]
    return [0.0, 1.0] if graphs.label_width and graphs.n_vertices < _FEWEST_HITS * n_units else [0.0]


def longest_past(graphs: Graphs) -> int:
    """The steps worth a try. A unit remembers few, too few to average out noise; long data has room for fewer."""
    return max(min(LONGEST_PAST, int(graphs.heights.max()), _MOST_STEPS_READ // graphs.n_vertices), 1)


def n_blocks(model: Model, per: Per, past: int) -> int:
    """How many times a row holds the L·N units."""
    if per == "graph":
        return 1
    if past:
        return 1 + past
    return 3 if spec_of(model).directed else 2


def winners_of_levels(model: Model, graphs: Graphs) -> Int[np.ndarray, "L V"]:
    """A level's inputs take far more room than its winners, so large data is mapped in parts."""
    cuts = np.flatnonzero(np.diff(graphs.offsets[:-1] // _VERTICES_AT_ONCE)) + 1
    parts = (graphs[own] for own in np.split(np.arange(len(graphs)), cuts)) if len(cuts) else [graphs]
    return np.hstack([np.array([found.winners for found in encode_and_warn(model, part)], np.int32) for part in parts])


def _counts(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
