"""The indices by brute force. Each returns one value for each unit, None where there is nothing to measure."""

import itertools
from collections import Counter

import numpy as np


def variance(vectors):
    vectors = np.array(vectors, float)
    return float(np.mean(np.sum((vectors - vectors.mean(axis=0)) ** 2, axis=1)))


def won_by(unit, winners):
    return [v for v, winner in enumerate(winners) if winner == unit]


def receptive_field(unit, children, winners, j):
    field = set(won_by(unit, winners))
    for _ in range(j + 1):
        field = {child for v in field for child in children[v] if child is not None}
    return field


def receptive_variances(labels, children, winners, n_units, j):
    fields = [receptive_field(unit, children, winners, j) for unit in range(n_units)]
    return [variance([labels[v] for v in field]) if field else None for field in fields]


def follow(v, path, children):
    for slot in path:
        v = None if v is None else children[v][slot]
    return v


def labels_by_path(labels, children, winners, n_units, j):
    found = {}
    for unit, path in itertools.product(range(n_units), itertools.product(range(len(children[0])), repeat=j)):
        ends = [follow(v, path, children) for v in won_by(unit, winners)]
        if any(end is not None for end in ends):
            found[unit, path] = [labels[end] for end in ends if end is not None]
    return found


def path_variances(labels, children, winners, n_units, j):
    cells = labels_by_path(labels, children, winners, n_units, j)
    by_unit = [[ends for (i, _), ends in cells.items() if i == unit] for unit in range(n_units)]
    return [sum(len(e) * variance(e) for e in ends) / sum(map(len, ends)) if ends else None for ends in by_unit]


def context_variances(labels, children, winners, n_units, j):
    paths = list(itertools.product(range(len(children[0])), repeat=j))
    result = []
    for unit in range(n_units):
        ends = [[follow(v, path, children) for path in paths] for v in won_by(unit, winners)]
        joined = [np.concatenate([labels[end] for end in row]) for row in ends if None not in row]
        result.append(variance(joined) if joined else None)
    return result


def shape(v, children, categories=None):
    below = ",".join("-" if child is None else shape(child, children, categories) for child in children[v])
    return f"{'' if categories is None else categories[v]}({below})"


def graph_shape(vertices, children, categories=None):
    roots = [v for v in vertices if not any(v in row for row in children)]
    return tuple(sorted(shape(root, children, categories) for root in roots))


def purities(kinds, winners, n_units):
    groups = [[kinds[v] for v in won_by(unit, winners)] for unit in range(n_units)]
    return [max(Counter(group).values()) / len(group) if group else None for group in groups]
