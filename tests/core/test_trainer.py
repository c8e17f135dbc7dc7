"""A whole run as one scan."""

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import export

import somsd_jax as somsd
from somsd_jax import AdaptiveMu, Batch, Context, Decay, Lattice, Model, Online, core
from tests.support import assert_close_models, random_dags, refused, tagged

LATTICE, KEY = Lattice(5, 4), jax.random.key(3)
MEASURES = ("E_som", "E_somsd", "C_0", "C_1", "C_pi_1", "C_pi_2", "usage", "topographic_error", "e", "E")


def pick(state, *index):
    return jax.tree.map(lambda stacked: stacked[index], state)


@pytest.mark.parametrize(
    ("context", "rule", "backend", "mu"),
    [
        (None, Batch(epochs=4), "numba", None),
        (None, Online(epochs=3), "jax", AdaptiveMu()),
        (Context(levels=2), Online(epochs=3), "numba", (0.5, 0.3, 0.2)),
        (Context("all-levels", levels=2), Batch(epochs=4), "numba", Decay(0.9, 0.2)),
        (Context("ancestors", levels=2), Batch(epochs=4), "numba", None),
        (Context("pooled", levels=2, anchors=3), Batch(epochs=4), "jax", None),
        (Context("single-map", sweeps=4), Batch(epochs=4), "numba", None),
        (Context("pooled-single-map", sweeps=4, anchors=3), Online(epochs=3), "numba", None),
        (Context("recsom"), Online(epochs=3), "jax", None),
        (Context("merge"), Batch(epochs=4), "jax", None),
    ],
)
def test_the_scan_gives_the_model_of_fit(dags, context, rule, backend, mu):
    data, trainer = core.prepare(dags, context), core.trainer(LATTICE, rule, backend=backend)
    state, history = core.train(trainer, KEY, data, mu)
    fitted = somsd.fit(dags, seed=3, grid=LATTICE, rule=rule, context=context, mu=mu, backend=backend)
    model = Model.from_state(state, data, history)
    assert_close_models(model, fitted)
    assert model.settings == {name: fitted.settings[name] for name in ("data", "seed", "epochs")}
    np.testing.assert_allclose(history["label_error"], [level.history["label_error"] for level in fitted.levels], 1e-4)


def test_the_measures_are_those_of_evaluate_and_the_model_keeps_its_labels(dags, tmp_path):
    graphs, context, rule = tagged(dags), Context(levels=2), Batch(epochs=3, radius=Decay(1.5, 0.6))
    data = core.prepare(graphs, context)
    state, history = core.train(core.trainer(LATTICE, rule, measures=MEASURES), KEY, data)
    fitted = somsd.fit(
        graphs, seed=KEY, grid=LATTICE, rule=rule, context=context, monitors=[somsd.Monitor(graphs, MEASURES)]
    )
    for name in MEASURES:
        np.testing.assert_allclose(history[name], [level.history[name] for level in fitted.levels], 2e-4, err_msg=name)
    somsd.save(Model.from_state(state, data), tmp_path / "model")
    np.testing.assert_array_equal(somsd.load(tmp_path / "model").encode(graphs[2:]), fitted.encode(graphs[2:]))


@pytest.mark.parametrize(("rule", "backend"), [(Batch, "jax"), (Online, "numba")])
def test_vmap_over_keys_mu_and_schedules_equals_the_runs_one_by_one(dags, rule, backend):
    context = Context(levels=2)
    data = core.prepare(dags, context)

    def train(key, mu, radius):
        trainer = core.trainer(LATTICE, rule(epochs=3, radius=Decay(radius, 0.8)), backend=backend)
        return core.train(trainer, key, data, mu)

    seeds, mus, radii = [0, 1, 1, 1], [0.3, 0.3, 0.8, 0.8], [2.0, 2.0, 2.0, 1.0]
    states, history = jax.jit(jax.vmap(train))(
        jax.vmap(jax.random.key)(jnp.array(seeds)), jnp.array(mus), jnp.array(radii)
    )
    for i, (seed, mu, radius) in enumerate(zip(seeds, mus, radii, strict=True)):
        own = rule(epochs=3, radius=Decay(radius, 0.8))
        fitted = somsd.fit(dags, seed=seed, grid=LATTICE, rule=own, mu=mu, context=context, backend=backend)
        assert_close_models(Model.from_state(pick(states, i), data, pick(history, i)), fitted)
    with refused("jax.tree.map"):
        Model.from_state(states, data)


@pytest.mark.slow
def test_a_run_in_plain_jax_has_no_callback_and_is_exported(dags):
    data = core.prepare(dags, Context(levels=2))

    def train(seed, backend="jax"):
        trainer = core.trainer(LATTICE, Batch(epochs=2), measures=["C_pi_1"], backend=backend)
        state, history = core.train(trainer, jax.random.key(seed), data)
        return state.maps[-1].codebook, history["C_pi_1"]

    assert "callback" in str(jax.make_jaxpr(lambda seed: train(seed, "numba"))(0))
    assert "callback" not in str(jax.make_jaxpr(train)(0))
    exported = export.export(jax.jit(train), platforms=("cpu", "cuda", "tpu"))(jnp.int32(0))
    chex.assert_trees_all_close(exported.call(jnp.int32(5)), train(5), atol=1e-5)


def test_updates_by_hand_are_the_scan_and_stop_at_the_end(dags):
    data, trainer = core.prepare(dags), core.trainer(LATTICE, Batch(epochs=4), backend="numba")
    state = trainer.init(KEY, data)
    for _ in range(state.n_steps + 1):
        state, info = trainer.update(state, data)
    assert state.step == 4
    assert np.isnan(info["label_error"])
    chex.assert_trees_all_close(state.maps, core.train(trainer, KEY, data)[0].maps, atol=1e-6)


def test_another_key_mu_or_data_of_the_same_shape_is_not_traced_again(dags):
    trainer = core.trainer(LATTICE, Batch(epochs=2))

    @jax.jit
    @chex.assert_max_traces(1)
    def train(key, data, mu):
        return core.train(trainer, key, data, mu)[0].maps[0].codebook

    sets = dags, random_dags(0, offset=5).graphs
    codebooks = [train(jax.random.key(seed), core.prepare(sets[seed % 2]), 0.1 + seed / 4) for seed in range(3)]
    assert len({codebook.tobytes() for codebook in codebooks}) == 3


def test_a_key_is_a_seed(dags, model):
    for key in jax.random.key(0), jax.random.PRNGKey(0):
        np.testing.assert_array_equal(
            somsd.fit(dags, seed=key, grid=LATTICE, rule=Batch(epochs=5)).codebook, model.codebook
        )
    with refused("seed"):
        somsd.fit(dags, seed=jax.random.split(KEY))


def test_mistakes_are_named_before_the_scan(dags):
    with refused("there is no index 'purity'"):
        core.trainer(LATTICE, measures=["purity"])
    with refused("depth"):
        core.train(core.trainer(LATTICE, measures=["C_pi_3"]), KEY, core.prepare(dags))
    with refused("the result of core.prepare"):
        core.train(core.trainer(LATTICE), KEY, dags)
