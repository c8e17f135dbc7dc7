"""SOM-SD: inputs, winners and both training rules. A grid is (W, H, hexagonal), and then True for a torus."""

import math

import numpy as np


def position(unit, grid):
    width, _, hexagonal, *_ = grid
    x, y = unit % width, unit // width
    return (x * math.sqrt(3) / 2, y - 0.5 * (x % 2)) if hexagonal else (x, y)


def apart(a, b, grid):
    """On a torus, the distance to the nearest of b's copies in the tiled plane."""
    (x, y), tiles = position(b, grid), (-1, 0, 1) if any(grid[3:]) else (0,)
    across = grid[0] * (math.sqrt(3) / 2 if grid[2] else 1)
    return min(math.dist(position(a, grid), (x + i * across, y + j * grid[1])) for i in tiles for j in tiles)


def neighbourhood(unit, winner, grid, radius, kind):
    d = apart(unit, winner, grid)
    return float(d <= radius + 1e-9) if kind == "bubble" else math.exp(-(d**2) / (2 * radius**2))


def place(unit, grid):
    x, y = unit % grid[0], unit // grid[0]
    if not any(grid[3:]):
        return x, y
    angles = (2 * math.pi * x / grid[0], grid[0]), (2 * math.pi * y / grid[1], grid[1])
    return [side / (2 * math.pi) * (1 + wave(angle)) for angle, side in angles for wave in (math.cos, math.sin)]


def places(vertices, winners, grid):
    return [c for v in vertices for c in ([-1] * len(place(0, grid)) if v is None else place(winners[v], grid))]


def input_of(v, labels, children, winners, grid):
    return np.array([*labels[v], *places(children[v], winners, grid)], float)


def distances(x, codebook, weights):
    return np.linalg.norm((x - np.asarray(codebook, float)) * weights, axis=1).tolist()


def winner(x, codebook, weights):
    found = distances(x, codebook, weights)
    return found.index(min(found))


def height(v, children):
    return max((1 + height(child, children) for child in children[v] if child is not None), default=0)


def bottom_up(vertices, children):
    return sorted(vertices, key=lambda v: (height(v, children), v))


def encode(labels, children, codebook, weights, grid):
    winners = [None] * len(labels)
    for v in bottom_up(range(len(labels)), children):
        winners[v] = winner(input_of(v, labels, children, winners, grid), codebook, weights)
    return winners


def online_epoch(labels, children, graphs_in_order, codebook, weights, grid, rates, radii, kind):
    codebook, winners = np.array(codebook, float), [None] * len(labels)
    order = [v for vertices in graphs_in_order for v in bottom_up(vertices, children)]
    for v, rate, radius in zip(order, rates, radii, strict=True):
        x = input_of(v, labels, children, winners, grid)
        winners[v] = winner(x, codebook, weights)
        for i in range(len(codebook)):
            codebook[i] += rate * neighbourhood(i, winners[v], grid, radius, kind) * (x - codebook[i])
    return codebook, winners


def emphasis(children):
    def size(v):
        return 1 + sum(size(child) for child in children[v] if child is not None)

    return [min(size(v), 32) ** 0.7 for v in range(len(children))]


def batch_update(inputs, winners, codebook, grid, radius, kind, pulls=1):
    codebook = np.array(codebook, float)
    for i in range(len(codebook)):
        h = [neighbourhood(i, r, grid, radius, kind) for r in winners]
        if sum(h) > 0:
            codebook[i] = np.average(inputs, axis=0, weights=np.multiply(h, pulls))
    return codebook
