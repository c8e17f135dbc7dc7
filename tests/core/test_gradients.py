import chex
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from somsd_jax import Lattice, core
from tests.reference import som as reference


def test_the_distances_are_the_references_and_have_its_gradient(model):
    som, x = model.som, np.linspace(-1, 2, 8, dtype=np.float32)
    codebook, weights = model.codebook, np.asarray(som.weights)
    expected = np.square(reference.distances(x, codebook, weights))
    np.testing.assert_allclose(core.squared_distances(som, x[None, None])[0, 0], expected, 1e-5)
    gradient = jax.grad(lambda som: core.squared_distances(som, x).sum())(som)
    np.testing.assert_allclose(gradient.codebook, 2 * weights**2 * (codebook - x), atol=1e-6)
    np.testing.assert_allclose(gradient.weights, 2 * weights * ((codebook - x) ** 2).sum(axis=0), 1e-5)


@pytest.mark.usefixtures("backend")
def test_a_gradient_passes_through_a_loss_that_encodes(dags, model):
    packed = core.pack(dags)

    def loss(codebook):
        winners = core.encode(model.som._replace(codebook=codebook), packed)
        return jnp.sum((core.build_inputs(packed, winners, model.lattice) - codebook[winners]) ** 2)

    winners, expected = model.encode(dags), np.zeros_like(model.codebook)
    np.add.at(expected, winners, 2 * (model.codebook[winners] - core.build_inputs(packed, winners, model.lattice)))
    for gradient in jax.grad(loss), jax.jit(jax.grad(loss)):
        np.testing.assert_allclose(gradient(model.som.codebook), expected, atol=1e-4)


@pytest.mark.parametrize("radius", [0.2, 1.0, 3.0])
def test_the_gradient_in_the_radius_is_finite_far_from_every_hit(radius):
    som, inputs, winners = (
        core.Som(jnp.zeros((60, 1)), jnp.ones(1), Lattice(1, 60)),
        np.array([[1.0], [3.0]]),
        np.arange(2),
    )
    gradients = jax.jacrev(lambda radius: core.batch_update(som, inputs, winners, radius).codebook[:, 0])(radius)
    chex.assert_tree_all_finite(gradients)
    after = [
        reference.batch_update(inputs, winners, som.codebook, (1, 60, True), radius + step, "gaussian")
        for step in (1e-6, -1e-6)
    ]
    np.testing.assert_allclose(gradients[:2], (after[0] - after[1])[:2, 0] / 2e-6, 1e-2, 1e-4)


def test_optax_trains_a_soft_winner(dags):
    packed, optimiser = core.pack(dags), optax.adam(0.1)
    som = core.init_som(jax.random.key(0), packed, Lattice(5, 4), jnp.array([0.9, 0.1]))

    def loss(codebook):
        now = som._replace(codebook=codebook)
        distances = core.squared_distances(now, core.build_inputs(packed, core.encode(now, packed), som.lattice))
        return jnp.sum(jax.nn.softmax(-distances) * distances, axis=1).mean()

    def step(carry, _):
        value, gradient = jax.value_and_grad(loss)(carry[0])
        updates, state = optimiser.update(gradient, carry[1])
        return (optax.apply_updates(carry[0], updates), state), value

    _, losses = jax.lax.scan(step, (som.codebook, optimiser.init(som.codebook)), length=100)
    assert losses[-1] < losses[0] / 3
