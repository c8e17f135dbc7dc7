"""A rule, a measure or a trainer of the user's own, and traced numbers in any part."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import chex
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Context, Decay, Lattice, Model, Online, core
from somsd_jax._base.code import digest_of_code
from tests.parts import adam_on_a_sample, neural_gas, start_adam
from tests.support import assert_close_models, assert_same_model, interrupt_after, random_dags, refused, tagged

LATTICE, KEY = Lattice(5, 4), jax.random.key(0)
SMALL = {"seed": 0, "grid": LATTICE}
WIDE = Decay(1.5, 0.6)
ADAM = Batch(epochs=4, update=adam_on_a_sample, init=start_adam)


def means(som, inputs, winners, counts, radius):
    return core.batch_update(som, inputs, winners, radius, counts=counts)


@pytest.mark.parametrize(
    "options", [{"context": Context(levels=2)}, {"context": Context("merge")}, {"supervised": True}], ids=str
)
def test_the_batch_update_as_a_rule_of_ones_own_gives_the_same_model(dags, options):
    twice = somsd.concatenate([dags, dags[:3]])
    own, usual = (
        somsd.fit(twice, **SMALL, **options, rule=Batch(epochs=3, radius=WIDE, update=f)) for f in (means, None)
    )
    assert_close_models(own, usual)


def test_nothing_but_the_rule_moves_the_map(dags):
    graphs, start = tagged(dags), np.random.default_rng(0).normal(size=(20, 16)).astype(np.float32)
    model = somsd.fit(graphs, **SMALL, start=start, rule=Batch(epochs=3, update=lambda som, *_: som))
    np.testing.assert_array_equal(model.codebook, start)


def test_neural_gas_is_saved_and_shown_as_any_model_is(dags, tmp_path):
    gas = somsd.fit(dags, **SMALL, rule=Batch(epochs=5, update=neural_gas), mu=0.9)
    assert gas.history["label_error"][-1] < gas.history["label_error"][0] / 2
    somsd.save(gas, tmp_path / "gas.npz")
    loaded = somsd.load(tmp_path / "gas.npz")
    assert_same_model(loaded, gas)
    assert loaded.settings["update"]["name"] == "neural_gas"
    somsd.write_report(loaded, dags, tmp_path / "gas.html")


def test_a_rule_with_a_state_resumes_bit_for_bit_and_runs_in_a_scan(dags, tmp_path):
    options = SMALL | {"rule": ADAM, "context": Context(levels=2)}
    unbroken, path = somsd.fit(dags, **options), tmp_path / "run"
    with pytest.raises(KeyboardInterrupt):
        somsd.fit(dags, **options, checkpoint=path, monitors=[interrupt_after(6)])
    with refused("differs in: update"):
        somsd.fit(dags, **options | {"rule": Batch(epochs=4, update=neural_gas)}, checkpoint=path, resume=True)
    assert_same_model(somsd.fit(dags, **options, checkpoint=path, resume=True), unbroken)
    data = core.prepare(dags, options["context"])
    state, history = core.train(core.trainer(LATTICE, ADAM), KEY, data)
    assert_close_models(Model.from_state(state, data, history), unbroken)


def test_a_sweep_tells_rules_apart_by_what_they_hold(dags):
    def late(som, *arguments, after):
        return jax.lax.cond(arguments[-1] < after, lambda: means(som, *arguments), lambda: som)

    table = somsd.sweep(
        dags, seeds=[0], grids=[LATTICE], rules=[Batch(epochs=2, update=partial(late, after=a)) for a in (0.1, 0.25)]
    )
    assert table["rule"].str.startswith("late ").all()
    assert table["rule"].nunique() == table["E_som"].nunique() == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"update": lambda som, *_: som.codebook}, "must return a Som"),
        ({"update": lambda som, *_: som._replace(codebook=som.codebook[1:])}, "must have the shape"),
        ({"update": lambda som, *_: som._replace(codebook=som.codebook * jnp.nan)}, "not finite after epoch 1"),
        ({"update": lambda som, *_: som, "init": lambda *_: 0}, r"must return \(som, state\)"),
        ({"update": lambda som, *_: (som, jnp.zeros(2)), "init": lambda *_: 0}, "must keep its form"),
        ({"update": adam_on_a_sample}, "with init= also the state"),
        ({"init": start_adam}, "give update= too"),
        ({"update": means, "neighbourhood": "bubble"}, "applies any neighbourhood itself"),
    ],
)
def test_a_mistake_in_a_rule_is_named(dags, options, message):
    with refused(message):
        somsd.fit(dags, **SMALL, rule=Batch(epochs=2, **options))


def test_a_trainer_with_a_state_of_its_own_runs_under_train(dags):
    class Own(NamedTuple):
        som: core.Som
        radius: float

    def update(state, data):
        som, seen = core.batch_epoch(state.som, data, state.radius)
        return Own(som, state.radius / 2), {"error": seen.label_error}

    data = core.prepare(dags)
    own = core.Trainer(lambda key, data: Own(core.init_som(key, data, LATTICE, [0.5, 0.5]), jnp.float32(2)), update)
    state, history = core.train(own, KEY, data, n_steps=2)
    chex.assert_trees_all_close(state, update(update(own.init(KEY, data), data)[0], data)[0], atol=1e-5)
    assert history["error"].shape == (1, 2)
    np.testing.assert_array_equal(Model.from_som(state.som, like=data).encode(dags), core.encode(state.som, data))
    with refused("give core.train n_steps="):
        core.train(own, KEY, data)


@pytest.mark.parametrize("per", ["graph", "vertex"])
def test_own_and_held_out_measures_are_those_of_the_model(per):
    graphs = tagged(random_dags(1, n_graphs=30).graphs)
    if per == "vertex":
        graphs = graphs.with_classes(np.where(graphs.labels[:, 0] > 1, "high", "low"), "vertex")
    train, test = graphs[12:], graphs[:12]
    data = core.prepare(train, Context(levels=2 if per == "graph" else 1))
    held_out = core.prepare(test, like=data)
    measures = {
        "own": lambda som, x, winners: jnp.sum((x - som.codebook[winners]) ** 2),
        "accuracy": "accuracy",
        "C": "C_pi_1",
    }
    state, history = core.train(core.trainer(LATTICE, Batch(epochs=3), measures=measures, test=held_out), KEY, data)
    model = Model.from_state(state, data, history)
    for prefix, own in ("", train), ("test_", test):
        for level, scores in zip(model.levels, somsd.evaluate(model, own)["levels"], strict=True):
            expected = scores["E_som"], scores["C_pi"]["1"], somsd.classify(level, train, own).accuracy
            assert [level.history[prefix + name][-1] for name in ("own", "C", "accuracy")] == pytest.approx(
                expected, 1e-4
            )
    np.testing.assert_array_equal(
        core.encode_levels(state, held_out), [own.winners for own in model.encode_levels(test)]
    )
    with refused(r"use prepare\(like=\)"):
        core.encode_levels(state, core.prepare(test))


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        ({"mu1": "usage"}, "its own use for the name"),
        ({"all": lambda som, x, r: r}, "a number"),
        ([len], "must be text"),
    ],
)
def test_a_mistake_in_a_measure_is_named(dags, measures, message):
    with refused(message):
        core.train(core.trainer(LATTICE, measures=measures), KEY, core.prepare(dags))


@pytest.mark.parametrize("rule", [Batch, Online])
def test_vmap_runs_over_a_number_in_a_neighbourhood_and_a_distance(dags, rule):
    def parts(power):
        def distance(x, codebook, weights):
            return jnp.sum(jnp.abs((x[None] - codebook) * weights[None]) ** power, axis=1)

        return rule(epochs=2, radius=WIDE, neighbourhood=lambda d, radius: (1 + d / radius**2) ** -power), distance

    def train(power, data):
        own, distance = parts(power)
        return core.train(core.trainer(LATTICE, own, distance=distance), KEY, data)[0]

    data = core.prepare(dags)
    states = jax.jit(jax.vmap(train, (0, None)))(jnp.array([1.0, 2.5]), data)
    own, distance = parts(2.5)
    expected = somsd.fit(dags, **SMALL, rule=own, distance=distance).codebook
    first, second = states.maps[0].codebook
    np.testing.assert_allclose(second, expected, atol=1e-3)
    assert abs(first - expected).max() > 0.1
    with refused("holds a traced number"):
        Model.from_state(jax.tree.map(lambda stacked: stacked[0], states), data)


def test_vmap_runs_over_a_number_in_a_message(dags):
    def codebook(scale):
        context = Context("scaled", blocks=[core.Block(send=lambda som, r, _: scale * som.codebook[r, :2], empty=0)])
        return (
            core.train(core.trainer(LATTICE, Batch(epochs=1, radius=2)), KEY, core.prepare(dags, context), 1.0)[0]
            .maps[0]
            .codebook
        )

    once, twice = jax.vmap(codebook)(jnp.array([1.0, 2.0]))
    assert abs(once[:, 2:]).max() > 0.1
    np.testing.assert_allclose(twice[:, 2:], 2 * once[:, 2:], atol=1e-5)


def test_a_rule_is_known_by_all_that_it_holds():
    def digest(optimiser, key=KEY):
        return digest_of_code(lambda: (optimiser, key))

    def late_drop(to):
        return optax.adam(optax.piecewise_constant_schedule(0.1, {100: to}))

    assert digest(late_drop(0.5)) == digest(late_drop(0.5))
    others = digest(late_drop(0.2)), digest(late_drop(0.5), jax.random.key(1)), digest(optax.sgd(0.1))
    assert len({digest(late_drop(0.5)), *others}) == 4


def test_the_single_steps_take_a_part_that_holds_traced_numbers(model):
    @dataclass
    class Flat:
        height: float

        def __call__(self, squared, radius):
            return self.height + 0 * squared

    def moved(height):
        return core.online_update(model.som, np.zeros(8), 0, 1.0, 1.0, neighbourhood=Flat(height)).codebook

    np.testing.assert_allclose(jax.vmap(moved)(jnp.array([0.0, 0.5]))[1], model.codebook / 2, 1e-6)
