"""The core under jit, scan and vmap."""

import chex
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from jax import lax

import somsd_jax as somsd
from somsd_jax import core
from tests.support import BATCH_UPDATE, ONLINE_UPDATE, enable_x64, random_dags, traced_at_most

LATTICE = somsd.Lattice(5, 4)
RADII = np.array([1.2, 0.9, 0.7], np.float32)


def online(key, som, packed, radius):
    return core.online_epoch(key, som, packed, 0.3, radius)[0]


def batch(_, som, packed, radius):
    return core.batch_epoch(som, packed, radius)[0]


def train_in_python(epoch, key, mu, packed):
    som = core.init_som(key, packed, LATTICE, mu)
    for i, radius in enumerate(RADII):
        som = epoch(jax.random.fold_in(key, i), som, packed, radius)
    return som.codebook, core.encode(som, packed)


@pytest.mark.parametrize("epoch", [online, batch])
def test_a_scanned_run_under_vmap_over_seeds_and_mu_equals_the_runs_one_by_one(dags, epoch):
    def train(key, mu, packed):
        def step(som, inputs):
            return epoch(jax.random.fold_in(key, inputs[0]), som, packed, inputs[1]), None

        som, _ = lax.scan(step, core.init_som(key, packed, LATTICE, mu), (jnp.arange(3), RADII))
        return som.codebook, core.encode(som, packed)

    packed, keys, mus = core.pack(dags), jax.random.split(jax.random.key(0), 2), jnp.array([[0.9, 0.1], [0.2, 0.8]])
    sweep = jax.jit(jax.vmap(jax.vmap(train, (None, 0, None)), (0, None, None)))
    codebooks, winners = sweep(keys, mus, packed)
    assert len({codebook.tobytes() for codebook in np.reshape(codebooks, (4, -1))}) == 4
    for i, j in np.ndindex(2, 2):
        codebook, expected = train_in_python(epoch, keys[i], mus[j], packed)
        np.testing.assert_allclose(codebooks[i, j], codebook, atol=1e-5)
        np.testing.assert_array_equal(winners[i, j], expected)


def test_the_steps_compose_into_the_online_epoch():
    packed = core.pack(somsd.Graphs.from_sequences([[3, 1, 4, 1, 5, 9]]))
    start = core.init_som(jax.random.key(1), packed, LATTICE, jnp.array([0.5, 0.5]))

    def present(carry, vertex):
        som, winners = carry
        x = core.build_inputs(packed, winners, som.lattice, vertex)
        winner = core.find_winners(som, x)
        return (core.online_update(som, x, winner, 0.3, 1.5), winners.at[vertex].set(winner)), None

    (som, winners), _ = lax.scan(present, (start, jnp.zeros(6, jnp.int32)), jnp.arange(6))
    expected, info = core.online_epoch(jax.random.key(0), start, packed, 0.3, 1.5)
    np.testing.assert_array_equal(winners, info.winners)
    np.testing.assert_allclose(som.codebook, expected.codebook, atol=1e-6)


class TestSingleSteps(chex.TestCase):
    @chex.all_variants(with_pmap=False)
    def test_they_compose_into_the_batch_epoch(self):
        packed = core.pack(random_dags(0).graphs)
        som = self.variant(core.init_som)(jax.random.key(0), packed, LATTICE, jnp.array([0.5, 0.5]))
        winners = self.variant(core.encode)(som, packed)
        inputs = self.variant(core.build_inputs)(packed, winners, LATTICE)
        chex.assert_trees_all_equal(self.variant(core.find_winners)(som, inputs), winners)
        chex.assert_trees_all_equal(self.variant(core.squared_distances)(som, inputs).argmin(axis=1), winners)
        expected, _ = self.variant(core.batch_epoch)(som, packed, 1.2)
        chex.assert_trees_all_close(self.variant(core.batch_update)(som, inputs, winners, 1.2), expected, atol=1e-5)


@pytest.mark.parametrize(("rule", "update"), [(somsd.Batch, BATCH_UPDATE), (somsd.Online, ONLINE_UPDATE)])
def test_a_new_mu_seed_or_schedule_does_not_recompile(dags, rule, update):
    options = {"grid": (3, 2), "backend": "jax"}
    with traced_at_most(1, update):
        somsd.fit(dags, seed=0, **options, rule=rule(epochs=2), mu=0.6)
        with jax.no_tracing(True):
            somsd.fit(dags, seed=1, **options, rule=rule(epochs=2, radius=2.5), mu=0.3)
        # Evaluating a new kind of schedule compiles its own arithmetic, but no epoch.
        somsd.fit(dags, seed=2, **options, rule=rule(epochs=3, radius=optax.cosine_decay_schedule(2.0, 50, 0.2)))
        with pytest.raises(AssertionError, match="is traced > 1 times"):
            somsd.fit(dags, seed=0, **options | {"grid": (3, 1)}, rule=rule(epochs=2))


def test_data_of_another_size_compiles_nothing(dags, model):
    model.encode(dags)
    with jax.no_tracing(True):
        model.encode(dags[:3])


def test_results_are_the_same_with_64_bit_types_enabled(dags, model):
    with enable_x64():
        wide = somsd.fit(dags, seed=0, grid=(5, 4), rule=somsd.Batch(epochs=5))
        assert somsd.fit(dags, seed=0, grid=(5, 4), rule=somsd.Online(epochs=1)).codebook.dtype == np.float32
        assert somsd.evaluate(wide, dags, dags)["accuracy"] == somsd.evaluate(model, dags, dags)["accuracy"]
    np.testing.assert_allclose(wide.codebook, model.codebook, atol=1e-4)
