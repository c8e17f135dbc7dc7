"""Any graph, so that distances on paper follow those along its edges.

The stress Σ (‖p_i − p_j‖ − d_ij)² / d_ij² falls by stochastic gradient descent, a pair at a time. networkx's
Kamada-Kawai reaches the same stress, but takes a hundred times as long, and a page draws thousands of graphs.
"""

import numpy as np
from jaxtyping import Float
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..._base.arrays import offsets_of
from ..._data.graphs import Graphs
from ..._kernel.compiling import entry, inner

_ROUNDS = 20
_MOST_PIVOTS = 200
"""In a larger component, each vertex heeds only its neighbours and so many others, which keeps the cost linear."""
_ZIGZAG = np.sqrt(3) / 2
"""What each edge of a path adds to its length, where they meet at 120° as bonds do."""
_GAP = 1.5


def by_stress(graphs: Graphs) -> Float[np.ndarray, "V 2"]:
    """A graph's components lie side by side, each along its longest axis."""
    n, (parent, _, child) = graphs.n_vertices, graphs.edges
    links = csr_array((np.ones(2 * len(child), bool), (np.r_[parent, child], np.r_[child, parent])), (n, n))
    _, components = connected_components(links, directed=False)
    order = np.argsort(components, kind="stable")
    links, starts = links[order][:, order].sorted_indices(), offsets_of(np.bincount(components))
    places = _descend(starts, links.indptr.astype(np.int64), links.indices.astype(np.int64))
    places = _packed(_levelled(places, starts), starts, graphs.graph_index[order[starts[:-1]]])
    return places[np.argsort(order)]


def _levelled(places: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each component turned so that it is widest along x."""
    points, sizes = places @ [1, 1j], np.diff(starts)
    points -= np.repeat(np.add.reduceat(points, starts[:-1]) / sizes, sizes)
    points *= np.repeat(np.exp(-0.5j * np.angle(np.add.reduceat(points**2, starts[:-1]))), sizes)
    return np.column_stack([points.real, points.imag])


def _packed(places: np.ndarray, starts: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The components of each graph in rows, the tallest first."""
    low, high = (extreme.reduceat(places, starts[:-1]) for extreme in (np.minimum, np.maximum))
    boxes, corners = high - low + _GAP, np.zeros_like(low)
    row_widths = 1.5 * np.sqrt(np.bincount(owners, boxes.prod(axis=1)))
    several = np.flatnonzero(np.bincount(owners)[owners] > 1)
    graph, x, top, bottom = -1, 0.0, 0.0, 0.0
    for component in several[np.lexsort((-boxes[several, 1], owners[several]))]:
        width, height = boxes[component]
        if owners[component] != graph:
            graph, x, top, bottom = owners[component], 0.0, 0.0, 0.0
        elif x + width > row_widths[graph]:
            x, top = 0.0, bottom
        corners[component] = x, top - height
        x, bottom = x + width, min(bottom, top - height)
    return places + np.repeat(corners - low, np.diff(starts), axis=0)


@inner
def _random(state: np.ndarray, count: int) -> int:
    """From 0 to under `count`, by a linear congruence. Each component starts it anew, and so depends on no other."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64((state[0] >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))  # type: ignore[return-value]


@inner
def _pairs(start: int, n: int, offsets: np.ndarray, links: np.ndarray) -> np.ndarray:
    """(m, 3) two vertices of one component, counted from its start, and the edges between them."""
    n_pivots, queue, steps = min(n, _MOST_PIVOTS), np.empty(n, np.int32), np.empty(n, np.int32)
    pairs, count = np.empty((n_pivots * n + offsets[start + n] - offsets[start], 3), np.int32), 0
    for vertex in range(n):
        for edge in range(offsets[start + vertex], offsets[start + vertex + 1]):
            if links[edge] - start > vertex:
                pairs[count, 0], pairs[count, 1], pairs[count, 2] = vertex, links[edge] - start, 1
                count += 1
    for number in range(n_pivots):
        pivot, done, found = number * n // n_pivots, 0, 1
        steps[:] = -1
        queue[0], steps[pivot] = pivot, 0
        while done < found:
            vertex, done = queue[done], done + 1
            if steps[vertex] > 1 and (vertex > pivot or n > n_pivots):
                pairs[count, 0], pairs[count, 1], pairs[count, 2] = pivot, vertex, steps[vertex]
                count += 1
            for edge in range(offsets[start + vertex], offsets[start + vertex + 1]):
                other = links[edge] - start
                if steps[other] < 0:
                    queue[found], steps[other], found = other, steps[vertex] + 1, found + 1
    return pairs[:count]


@entry
def _descend(starts: np.ndarray, offsets: np.ndarray, links: np.ndarray) -> np.ndarray:
    """(V, 2) for components that start at these rows, with the edges as a symmetric CSR array."""
    places, state = np.zeros((starts[-1], 2)), np.zeros(1, np.uint64)
    for component in range(len(starts) - 1):
        start, n, state[0] = starts[component], starts[component + 1] - starts[component], 1
        pairs, own, longest = _pairs(start, n, offsets, links), places[start : start + n], 1
        for vertex in range(n):
            own[vertex, 0], own[vertex, 1] = _random(state, 1 << 20) / 2**20, _random(state, 1 << 20) / 2**20
        for pair in range(len(pairs)):
            longest, other = max(longest, pairs[pair, 2]), _random(state, pair + 1)
            for cell in range(3):
                pairs[pair, cell], pairs[other, cell] = pairs[other, cell], pairs[pair, cell]
        for round_ in range(_ROUNDS):
            # At first every pair gets its distance at once, and at last even an edge barely moves.
            rate = longest**2 * (0.03 / longest**2) ** (round_ / (_ROUNDS - 1))
            for pair in range(len(pairs)):
                one, other, steps = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2]
                wanted = max(1.0, _ZIGZAG * steps)
                dx, dy = own[one, 0] - own[other, 0], own[one, 1] - own[other, 1]
                share = 0.5 * min(rate / steps**2, 1.0) * (1 - wanted / np.sqrt(dx * dx + dy * dy + 1e-12))
                own[one, 0], own[one, 1] = own[one, 0] - share * dx, own[one, 1] - share * dy
                own[other, 0], own[other, 1] = own[other, 0] + share * dx, own[other, 1] + share * dy
    return places
