"""Each graph's nearest graphs, all at once."""

import numpy as np
from scipy.sparse import csr_array

from ..._analysis.embedding import hits_of_levels
from ..._analysis.evaluation import Scores
from ..space import Space, spreading_mask

_MOST_COMPARED = 5000


def nearest_graphs(levels: list[Scores], places: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """(G, min(k, G − 1)) twice: the positions of each graph's best other ones, and `SearchIndex`'s scores for them.

    Among more than 5,000 graphs, each is compared only with those in its part of the atlas with these `places`, (G, 2).
    """
    graphs, lattice = levels[0].graphs, levels[0].som.lattice
    counts = hits_of_levels(graphs, np.array([level.encoding.winners for level in levels]), lattice.n_units)
    space, k = Space(counts, spreading_mask(graphs, lattice)), min(k, len(graphs) - 1)
    vectors = space.vectors(counts).astype(np.float32)
    positions, scores = np.empty((len(graphs), k), np.int64), np.empty((len(graphs), k))
    for part in _parts(places, np.arange(len(graphs))) if k else ():
        found, scores[part] = _within(space, vectors[part], k)
        positions[part] = part[found]
    return positions, np.minimum(scores, 1)


def _parts(places: np.ndarray, positions: np.ndarray) -> list[np.ndarray]:
    """Halved across the longer side until they are small enough."""
    if len(positions) <= _MOST_COMPARED:
        return [np.sort(positions)]
    ordered = positions[np.argsort(places[positions, places[positions].std(axis=0).argmax()], kind="stable")]
    return [part for half in np.array_split(ordered, 2) for part in _parts(places, half)]


def _within(space: Space, vectors: csr_array, k: int) -> tuple[np.ndarray, np.ndarray]:
    from .neighbours import most_similar  # Numba is slow to import.

    def cosines(block: slice) -> np.ndarray:
        found = space.all_cosines(vectors, vectors[block])
        np.fill_diagonal(found[block], -1)
        return found

    return most_similar(cosines, vectors.shape[0], k)
