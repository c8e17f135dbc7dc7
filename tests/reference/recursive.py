"""RecSOM, Merge SOM and the Temporal Kohonen Map, vertex by vertex. `a` and `b` weight the squared differences."""

from typing import NamedTuple

import numpy as np

from .som import bottom_up, neighbourhood


class Seen(NamedTuple):
    x: np.ndarray
    distances: np.ndarray
    winner: int
    message: np.ndarray


def recsom(label, received, codebook, a, b):
    w, c = np.hsplit(codebook, [len(label)])
    y = np.concatenate([np.zeros(len(codebook)) if message is None else message for message in received])
    d = a * ((label - w) ** 2).sum(axis=1) + b * ((y - c) ** 2).sum(axis=1)
    return Seen(np.r_[label, y], d, int(d.argmin()), np.exp(-d))


def merge(label, received, codebook, a, b, memory):
    w, c = np.hsplit(codebook, [len(label)])
    merged = np.concatenate([np.zeros(len(label)) if message is None else message for message in received])
    d = a * ((label - w) ** 2).sum(axis=1) + b * ((merged - c) ** 2).sum(axis=1)
    r = int(d.argmin())
    sent = (1 - memory) * w[r] + memory * c[r].reshape(len(received), -1).mean(axis=0)
    return Seen(np.r_[label, merged], d, r, sent)


def tkm(label, received, codebook, memory):
    (before,) = received
    d = (1 - memory) * ((label - codebook) ** 2).sum(axis=1) + memory * (0 if before is None else before)
    return Seen(label, d, int(d.argmin()), d)


def present(see, labels, children, graphs_in_order, codebook, grid, rate=0.0, radius=1.0):
    """An online epoch or, at the rate 0, an encoding: the codebook, and what was seen of each vertex."""
    codebook, seen = np.array(codebook, float), [None] * len(labels)
    for v in (v for vertices in graphs_in_order for v in bottom_up(vertices, children)):
        seen[v] = see(labels[v], [None if u is None else seen[u].message for u in children[v]], codebook)
        for i in range(len(codebook) if rate else 0):
            codebook[i] += rate * neighbourhood(i, seen[v].winner, grid, radius, "gaussian") * (seen[v].x - codebook[i])
    return codebook, seen
