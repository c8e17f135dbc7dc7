"""t-SNE on given neighbours, with the repulsion of a part of the points in each step.

scikit-learn's takes many times as long as all the rest of a report, and cannot place a new point.
"""

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from .._kernel.compiling import entry, inner, use_wide_vectors

_STEPS, _EARLY_STEPS, _EXAGGERATION, _MOMENTUM, _RATE = 250, 50, 6.0, 0.8, 1.5
_REPELLING = 256
"""The points that repel all the others in one step. The parts take turns, and the momentum evens that out."""


def affinities(distances: Float[np.ndarray, "n k"], perplexity: float) -> Float[np.ndarray, "n k"]:
    """For sorted distances, weights that add up to 1, with about `perplexity` of them that count."""
    gaps = distances.astype(np.float64) - distances[:, :1]
    low, high = np.full((len(gaps), 1), -2.0), np.full((len(gaps), 1), 14.0)
    for _ in range(12):
        middle = (low + high) / 2
        exponents = np.exp(middle) * gaps
        weights = np.exp(-exponents)
        sums = weights.sum(axis=1, keepdims=True)
        is_flat = np.log(sums) + (weights * exponents).sum(axis=1, keepdims=True) / sums > np.log(perplexity)
        low, high = np.where(is_flat, middle, low), np.where(is_flat, high, middle)
    return weights / sums


def lay_out(
    neighbours: Int[np.ndarray, "n k"], weights: Float[np.ndarray, "n k"], start: Float[np.ndarray, "n 2"]
) -> Float[np.ndarray, "n 2"]:
    """Places for points in a random order, with these neighbours and `affinities`."""
    n, k = neighbours.shape
    one_way = csr_array((weights.ravel(), neighbours.ravel(), np.arange(n + 1) * k), (n, n))
    pulls = (one_way + one_way.T) / 2
    places = np.ascontiguousarray(start.T, np.float32)
    links = pulls.indptr.astype(np.uint32), pulls.indices.astype(np.uint32), pulls.data.astype(np.float32)
    _descend(places, *links, -(-n // _REPELLING))
    return places.T.astype(np.float64)


def settle(anchors: Float[np.ndarray, "n k 2"], weights: Float[np.ndarray, "n k"]) -> Float[np.ndarray, "n 2"]:
    """Where each new point comes to rest among its neighbours' places, which pull it as in t-SNE.

    It starts at the nearest one's, so it joins one group and does not fall between several.
    """
    x, y = np.ascontiguousarray(anchors.transpose(2, 0, 1))
    own_x, own_y = x[:, :1], y[:, :1]
    for _ in range(10):
        pulls = weights / (1 + (x - own_x) ** 2 + (y - own_y) ** 2)
        own_x, own_y = ((pulls * axis).sum(axis=1, keepdims=True) / pulls.sum(axis=1, keepdims=True) for axis in (x, y))
    return np.hstack([own_x, own_y])


@inner
def _repel(x: np.ndarray, y: np.ndarray, first: int, stride: int, pushes: np.ndarray) -> float:
    """Fills `pushes`, (3, n), with the forces of every stride-th point, and the sums of its kernel. Returns theirs."""
    use_wide_vectors()
    push_x, push_y, sums, one = pushes[0], pushes[1], pushes[2], np.float32(1)
    for point in range(len(x)):
        push_x[point] = push_y[point] = sums[point] = 0
    total = 0.0
    for source in range(first, len(x), stride):
        source_x, source_y, total = x[source], y[source], total - 1  # It meets itself too.
        for point in range(len(x)):
            dx, dy = x[point] - source_x, y[point] - source_y
            kernel = one / (one + dx * dx + dy * dy)
            push_x[point] += kernel * kernel * dx
            push_y[point] += kernel * kernel * dy
            sums[point] += kernel
    for point in range(len(x)):
        total += sums[point]
    return total


@entry
def _descend(places: np.ndarray, offsets: np.ndarray, links: np.ndarray, weights: np.ndarray, n_parts: int) -> None:
    """Moves the places, (2, n), under the pulls of a symmetric CSR array."""
    x, y, n, one = places[0], places[1], places.shape[1], np.float32(1)
    pushes, speeds = np.empty((3, n), np.float32), np.zeros((2, n), np.float32)
    for step in range(_STEPS):
        push = n / max(_repel(x, y, step % n_parts, n_parts, pushes), 1e-9)
        pull = _EXAGGERATION if step < _EARLY_STEPS else 1.0
        rate = _RATE / pull * min(1.0, 4 * (1 - step / _STEPS))
        for point in range(n):
            pull_x = pull_y = np.float32(0)
            for link in range(offsets[point], offsets[point + 1]):
                dx, dy = x[links[link]] - x[point], y[links[link]] - y[point]
                force = weights[link] / (one + dx * dx + dy * dy)
                pull_x, pull_y = pull_x + force * dx, pull_y + force * dy
            speeds[0, point] = _MOMENTUM * speeds[0, point] + rate * (pull * pull_x + push * pushes[0, point])
            speeds[1, point] = _MOMENTUM * speeds[1, point] + rate * (pull * pull_y + push * pushes[1, point])
        for point in range(n):
            x[point], y[point] = x[point] + speeds[0, point], y[point] + speeds[1, point]
