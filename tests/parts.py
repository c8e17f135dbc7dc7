"""Parts as a user would write them. tests/data/version-3/parts.npz was trained with these."""

import jax
import jax.numpy as jnp
import numpy as np
import optax

from somsd_jax import Context, Lattice, core


def cauchy(squared_distance, radius):
    return 1 / (1 + squared_distance / radius**2)


def manhattan(x, codebook, weights):
    return jnp.sum(jnp.abs(x[None] - codebook) * weights[None], axis=1)


class Ring(Lattice):
    def squared_distance(self, a, b):
        return jnp.minimum(abs(a - b), self.n_units - abs(a - b)) ** 2


def label_of_winner(som, winner, distances):
    return som.codebook[winner, :2]


def largest(messages, filled):
    return jnp.max(messages, axis=0)


def siblings(graphs):
    parent, child = graphs.edges.parent, graphs.edges.child
    first, second = np.nonzero((parent[:, None] == parent) & (child[:, None] != child))
    return child[first], child[second]


BLOCKS = [core.Block(siblings, "level", send=label_of_winner, gather="sum"), core.Block(gather=largest)]
PARTS = {"grid": Ring(20, 1), "distance": manhattan, "context": Context("siblings", levels=2, blocks=BLOCKS)}


def neural_gas(som, inputs, winners, counts, radius):
    ranks = core.squared_distances(som, inputs).argsort(axis=1).argsort(axis=1)
    pulls = counts[:, None] * jnp.exp(-ranks / radius)
    totals = pulls.sum(axis=0)[:, None]
    return som._replace(codebook=jnp.where(totals > 0, pulls.T @ inputs / totals, som.codebook))


def start_adam(key, som):
    return key, ADAM.init(som.codebook)


def adam_on_a_sample(som, inputs, winners, counts, radius, state):
    key, draw = jax.random.split(state[0])
    rows = jax.random.choice(draw, len(inputs), (16,), p=counts / counts.sum())
    gradient = jax.grad(lambda codebook: jnp.sum((inputs[rows] - codebook[winners[rows]]) ** 2))(som.codebook)
    updates, moments = ADAM.update(gradient, state[1])
    return som._replace(codebook=som.codebook + updates), (key, moments)


ADAM = optax.adam(0.1)


def start_momentum(key, som):
    return key, 0 * som.codebook


def momentum(som, inputs, winners, counts, radius, state):
    """tests/data/version-4/momentum.checkpoint knows this and its start by their text, so neither may change."""
    key, draw = jax.random.split(state[0])
    pull = core.batch_update(som, inputs, winners, radius, counts=counts).codebook - som.codebook
    speed = state[1] / 2 + jax.random.uniform(draw) * pull
    return som._replace(codebook=som.codebook + speed), (key, speed)
