"""Landmarks are laid out together, and every other graph is placed among them."""

import numpy as np
from jaxtyping import Float
from scipy.sparse import csr_array

from .._base.errors import check_whole
from .._data import fingerprints
from .._data.graphs import Graphs
from .._data.joining import check_graphs
from .._inputs.lattice import unit_blocks
from .._model.model import Model, check_model
from .._model.scores import Scores
from .._prediction.embedding import hits_of_levels
from .._prediction.features import winners_of_levels
from .._prediction.kernels import similarities

_MOST_LANDMARKS = 5000
_NEIGHBOURS, _PERPLEXITY = 60, 30
_PLACING_NEIGHBOURS, _PLACING_PERPLEXITY = 10, 5
_AXES_FROM = 256
"""The landmarks whose similarities give the principal axes that the layout starts from."""
_BLOCKS = 2, 4, 8


class Atlas:
    """A place for each graph, near those of the graphs whose vertices land on the same units.

    Up to 5,000 distinct graphs are laid out by t-SNE on the min-max kernel of their hits. Those are the landmarks.
    Every other graph, in the data or new, is placed by its nearest landmarks alone. docs/atlas.md has the measurements.

    Args:
        model: a map, or a stack.
        graphs: the data. Its order does not matter.
        seed: for the choice of landmarks and their layout.

    Attributes:
        places: (G, 2). Only nearness means something, not the axes nor the distances between groups.
    """

    def __init__(self, model: Model, graphs: Graphs, *, seed: int = 0) -> None:
        check_model(model)
        check_graphs(graphs)
        check_whole("the seed", seed, 0)
        self._lay_out(model, graphs, winners_of_levels(model, graphs), seed)

    def __repr__(self) -> str:
        return f"Atlas({len(self.places)} graphs, {len(self._anchors)} landmarks)"

    def place(self, query: Graphs) -> Float[np.ndarray, "Q 2"]:
        """A graph's place depends on no other graph of the query, and one of the data gets its own."""
        check_graphs(query)
        return self._place(_features(self._model, query, winners_of_levels(self._model, query)))

    def _lay_out(self, model: Model, graphs: Graphs, winners: np.ndarray, seed: int) -> None:
        features, random = _features(model, graphs, winners), np.random.default_rng(seed)
        _, examples, kinds = np.unique(fingerprints.of_counts(features), return_index=True, return_inverse=True)
        order = random.permutation(len(examples))
        chosen, others = order[:_MOST_LANDMARKS], order[_MOST_LANDMARKS:]
        self._model, self._landmarks = model, features[examples[chosen]]
        self._anchors = _layout(self._landmarks, random)
        places = np.empty((len(examples), 2))
        places[chosen] = self._anchors
        if len(others):
            places[others] = self._place(features[examples[others]])
        self.places = places[kinds]

    def _place(self, features: csr_array) -> np.ndarray:
        from .neighbours import nearest  # Numba is slow to import.
        from .tsne import affinities, settle

        found, alike = nearest(self._landmarks, features, min(_PLACING_NEIGHBOURS, len(self._anchors)))
        settled = settle(self._anchors[found], affinities(1 - alike, _PLACING_PERPLEXITY))
        # The kernel is 1 only for equal counts.
        return np.where(alike[:, :1] == 1, self._anchors[found[:, 0]], settled)


def atlas_of_levels(model: Model, levels: list[Scores], seed: int = 0) -> Atlas:
    """For graphs that are mapped already."""
    atlas = object.__new__(Atlas)
    atlas._lay_out(model, levels[0].graphs, np.array([level.encoding.winners for level in levels]), seed)
    return atlas


def _features(model: Model, graphs: Graphs, winners: np.ndarray) -> csr_array:
    """(G, F) the hits. Numbers change smoothly across a map, so theirs count in blocks of units too."""
    sides = () if graphs.categories.size else _BLOCKS
    blocks = [unit_blocks(model.lattice, side)[winners] for side in sides]
    return hits_of_levels(graphs, np.vstack([winners, *blocks]), model.lattice.n_units)


def _layout(landmarks: csr_array, random: np.random.Generator) -> np.ndarray:
    from .neighbours import nearest
    from .tsne import affinities, lay_out

    n = landmarks.shape[0]
    if n == 1:
        return np.zeros((1, 2))
    # Each landmark is its own nearest.
    found, alike = (own[:, 1:] for own in nearest(landmarks, landmarks, min(_NEIGHBOURS + 1, n)))
    columns = similarities("minmax", landmarks, landmarks[:_AXES_FROM]).astype(np.float64)
    columns -= columns.mean(axis=0)
    start = columns @ np.linalg.eigh(columns.T @ columns)[1][:, [-1, -2]]
    start = start / start[:, 0].std() + random.normal(0, 0.01, (n, 2))
    return lay_out(found, affinities(1 - alike, min(_PERPLEXITY, max(n / 4, 1.5))), start)
