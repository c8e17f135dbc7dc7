"""Graphs or vertices as rows of hits, and the way back from a row's cells to the vertices that made them."""

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from .._base.errors import check_choice
from .._data.classes import Per
from .._data.graphs import Graphs
from .._model.model import Model, check_model, encode_and_warn, spec_of
from .embedding import activation_mask
from .sequences import causal_levels

_VERTICES_AT_ONCE = 400_000


class Features:
    """`rows` has one for each graph, as `embed` gives it, or for each vertex: its own units, then its neighbours'.

    Those are the children's and then the parents' or, for a model of undirected graphs, all of them together.
    With `causal`, which is for the steps of sequences, nothing comes from a parent: no block, and no level.
    """

    def __init__(self, model: Model, graphs: Graphs, per: Per, spread: float = 0.0, causal: bool = False) -> None:
        check_model(model)
        check_choice("per", per, ("graph", "vertex"))
        model = causal_levels(model, graphs.source) if causal else model
        n, (parent, _, child), vertices = graphs.n_vertices, graphs.edges, np.arange(graphs.n_vertices)
        mask, self._per = activation_mask(model.lattice, spread), per
        self._hits = scipy.sparse.hstack([mask[own] for own in winners_of_levels(model, graphs)], format="csr")
        if per == "graph":
            self._members = [_counts(graphs.graph_index, vertices, (len(graphs), n))]
        else:
            pairs = [(vertices, vertices), (parent, child), (child, parent)][: n_blocks(model, per, causal)]
            self._members = [_counts(*pair, (n, n)) for pair in pairs]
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
        return blocks[0].sum(axis=0) if self._per == "graph" else sum(blocks[1:], blocks[0])


def n_blocks(model: Model, per: Per, causal: bool) -> int:
    """How many times a row holds the L·N units."""
    if per == "graph":
        return 1
    return 3 if spec_of(model).directed and not causal else 2


def winners_of_levels(model: Model, graphs: Graphs) -> Int[np.ndarray, "L V"]:
    """A level's inputs take far more room than its winners, so large data is mapped in parts."""
    cuts = np.flatnonzero(np.diff(graphs.offsets[:-1] // _VERTICES_AT_ONCE)) + 1
    parts = (graphs[own] for own in np.split(np.arange(len(graphs)), cuts)) if len(cuts) else [graphs]
    return np.hstack([np.array([found.winners for found in encode_and_warn(model, part)], np.int32) for part in parts])


def _counts(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
