"""Ward's linkage between neighbours. It gives scikit-learn's clusters, whose import alone takes longer."""

import numpy as np

from ..._kernel.compiling import entry, inner


def ward(vectors: np.ndarray, pairs: np.ndarray, count: int) -> np.ndarray:
    """(N,) which of `count` clusters each of the vectors, (N, K), is in, numbered by their first members.

    Each step joins the two adjacent clusters that add least to the sum of squares. `pairs`, (2, m), lists the
    adjacent vectors both ways. Parts that they leave unconnected stay apart.
    """
    ends = pairs[:, pairs[0] < pairs[1]].T.astype(np.int64).ravel()
    firsts = _join(np.array(vectors, np.float64, order="C"), ends, len(vectors) - int(count))
    return np.unique(firsts, return_inverse=True)[1]


@inner
def _cost(means: np.ndarray, sizes: np.ndarray, one: int, other: int) -> float:
    square = 0.0
    for column in range(means.shape[1]):
        square += (means[one, column] - means[other, column]) ** 2
    return square * sizes[one] * sizes[other] / (sizes[one] + sizes[other])


@inner
def _set_cost(costs: np.ndarray, pair: int, cost: float) -> None:
    """`costs` is a binary tree with the pairs as its leaves, in which each node has the least of its two."""
    node = len(costs) // 2 + pair
    costs[node] = cost
    while node > 1:
        node //= 2
        costs[node] = min(costs[2 * node], costs[2 * node + 1])


@entry
def _join(means: np.ndarray, ends: np.ndarray, n_joins: int) -> np.ndarray:
    """(N,) the first member of each one's cluster, which stands for it. It changes its arguments.

    Pair p joins the clusters `ends[2p]` and `ends[2p + 1]`. A cluster's ends are a list, from `heads` through `nexts`.
    """
    n, n_pairs = len(means), max(len(ends) // 2, 1)
    sizes, costs, nexts = np.empty(n), np.empty(2 * n_pairs), np.empty(len(ends), np.int64)
    firsts, heads, met = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    costs[:] = np.inf
    for member in range(n):
        sizes[member], firsts[member], heads[member], met[member] = 1, member, -1, -1
    for end in range(len(ends)):
        nexts[end], heads[ends[end]] = heads[ends[end]], end
        _set_cost(costs, end // 2, _cost(means, sizes, ends[end], ends[end ^ 1]))
    for join in range(n_joins):
        if costs[1] == np.inf:
            break
        node = 1
        while node < n_pairs:
            node = 2 * node + (costs[2 * node + 1] < costs[2 * node])
        one, other = ends[2 * (node - n_pairs)], ends[2 * (node - n_pairs) + 1]
        kept, gone = min(one, other), max(one, other)
        sizes[kept], firsts[gone], met[kept], met[gone] = sizes[kept] + sizes[gone], kept, join, join
        for column in range(means.shape[1]):
            means[kept, column] += (means[gone, column] - means[kept, column]) * sizes[gone] / sizes[kept]
        # The pairs of both become the kept one's, with one for each neighbour. The others cost infinity from now on.
        lists, heads[kept] = (heads[kept], heads[gone]), -1
        for end in lists:
            while end >= 0:
                following, neighbour = nexts[end], ends[end ^ 1]
                if met[neighbour] == join or costs[n_pairs + end // 2] == np.inf:
                    _set_cost(costs, end // 2, np.inf)
                else:
                    met[neighbour], ends[end], nexts[end], heads[kept] = join, kept, heads[kept], end
                    _set_cost(costs, end // 2, _cost(means, sizes, kept, neighbour))
                end = following
    for member in range(n):
        firsts[member] = firsts[firsts[member]]
    return firsts
