"""Supervised SOM-SD. `classes` has a number from 0 for each root of a graph with a class, and otherwise None."""

import numpy as np

from .som import batch_update, bottom_up, distances, input_of, neighbourhood


def appended_winner(x, class_, codebook, weights, held, strength):
    squares = np.square(distances(x, codebook, weights))
    if class_ is not None:
        squares += strength * ((np.eye(held.shape[1])[class_] - held) ** 2).sum(axis=1)
    return int(squares.argmin())


def append_batch(labels, children, classes, codebook, weights, held, strength, grid, radius):
    winners, inputs = [None] * len(labels), [None] * len(labels)
    for v in bottom_up(range(len(labels)), children):
        inputs[v] = input_of(v, labels, children, winners, grid)
        winners[v] = appended_winner(inputs[v], classes[v], codebook, weights, held, strength)
    taught = [v for v, class_ in enumerate(classes) if class_ is not None]
    one_hot = np.eye(held.shape[1])[[classes[v] for v in taught]]
    held = batch_update(one_hot, [winners[v] for v in taught], held, grid, radius, "gaussian")
    return batch_update(inputs, winners, codebook, grid, radius, "gaussian"), held


def online_epoch(form, labels, children, classes, order, codebook, weights, held, strength, grid, rate, radius):
    """`held` is each unit's class columns or, to repel, the classes that it won in the last epoch."""
    codebook, held, winners = np.array(codebook, float), np.array(held, float), [None] * len(labels)
    votes = np.zeros_like(held)
    for v in (v for vertices in order for v in bottom_up(vertices, children)):
        x, class_ = input_of(v, labels, children, winners, grid), classes[v]
        winners[v] = r = appended_winner(x, class_ if form == "append" else None, codebook, weights, held, strength)
        for i in range(len(codebook)):
            pull = rate * neighbourhood(i, r, grid, radius, "gaussian")
            if class_ is not None and form == "append":
                held[i] += pull * (np.eye(held.shape[1])[class_] - held[i])
            elif class_ is not None and neighbourhood(i, r, grid, radius, "bubble") and held[i, class_] < held[i].max():
                pull *= -strength
            codebook[i] += pull * (x - codebook[i])
        if class_ is not None:
            votes[r, class_] += 1
    return codebook, held if form == "append" else votes
