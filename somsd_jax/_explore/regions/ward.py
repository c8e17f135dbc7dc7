"""Ward's linkage between neighbours. It gives scikit-learn's clusters, whose import alone takes longer."""

import numpy as np

from ..._kernel.compiling import entry, inner


def ward(vectors: np.ndarray, pairs: np.ndarray, count: int) -> np.ndarray:
    """(N,) which of `count` clusters each of the vectors, (N, K), is in, numbered by their first members.

    Each step joins the two adjacent clusters that add least to the sum of squares. `pairs`, (2, m), lists the
    adjacent vectors both ways. Parts that they leave unconnected stay apart.
    """
    ones, others = np.ascontiguousarray(pairs[:, pairs[0] < pairs[1]], np.int32)
    firsts = _join(np.array(vectors, np.float64, order="C"), ones, others, len(vectors) - int(count))
    return np.unique(firsts, return_inverse=True)[1]


@inner
def _cost(means: np.ndarray, sizes: np.ndarray, one: int, other: int) -> float:
    square = 0.0
    for column in range(means.shape[1]):
        square += (means[one, column] - means[other, column]) ** 2
    return square * sizes[one] * sizes[other] / (sizes[one] + sizes[other])


@entry
def _join(means: np.ndarray, ones: np.ndarray, others: np.ndarray, n_joins: int) -> np.ndarray:
    """(N,) the first member of each one's cluster, which stands for it. It changes its arguments."""
    n, n_pairs = len(means), len(ones)
    sizes, costs, firsts, met = np.empty(n), np.empty(n_pairs), np.empty(n, np.int32), np.empty(n, np.int64)
    for member in range(n):
        sizes[member], firsts[member], met[member] = 1, member, -1
    for pair in range(n_pairs):
        costs[pair] = _cost(means, sizes, ones[pair], others[pair])
    for join in range(n_joins):
        if not n_pairs:
            break
        best, least = 0, costs[0]
        for pair in range(n_pairs):
            if costs[pair] < least:
                best, least = pair, costs[pair]
        kept, gone = min(ones[best], others[best]), max(ones[best], others[best])
        sizes[kept], firsts[gone], met[kept], met[gone] = sizes[kept] + sizes[gone], kept, join, join
        for column in range(means.shape[1]):
            means[kept, column] += (means[gone, column] - means[kept, column]) * sizes[gone] / sizes[kept]
        # The pairs of both become the kept one's, and the last pair takes the place of any that is there already.
        for pair in range(n_pairs - 1, -1, -1):
            one, other = ones[pair], others[pair]
            if (one == kept) | (one == gone) | (other == kept) | (other == gone):
                neighbour = other if (one == kept) | (one == gone) else one
                if met[neighbour] == join:
                    n_pairs -= 1
                    ones[pair], others[pair], costs[pair] = ones[n_pairs], others[n_pairs], costs[n_pairs]
                else:
                    met[neighbour], ones[pair], others[pair] = join, kept, neighbour
                    costs[pair] = _cost(means, sizes, kept, neighbour)
    for member in range(n):
        firsts[member] = firsts[firsts[member]]
    return firsts
