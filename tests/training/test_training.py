import math

import jax
import numpy as np
import optax
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Decay, Graphs, Online, core
from tests.reference import som as reference
from tests.support import assert_same_model, random_dags, real, refused


def test_the_seed_decides_the_model(dags, model):
    assert_same_model(somsd.fit(dags, seed=0, grid=(5, 4), rule=Batch(epochs=5)), model)
    assert not np.array_equal(
        somsd.fit(dags, seed=2**32 - 1, grid=(5, 4), rule=Batch(epochs=5)).codebook, model.codebook
    )


def test_an_online_run_follows_the_authors_schedules_and_the_documented_keys():
    graphs, labels, children, members = random_dags(0)
    model = somsd.fit(graphs, seed=7, grid=(5, 4), rule=Online(epochs=3, radius=1.8, rate=0.4), mu=0.7, recipe="papers")

    start_key, order_key = jax.random.split(jax.random.fold_in(jax.random.key(7), 0))
    codebook = core.init_som(start_key, core.pack(graphs), model.lattice, np.array([0.7, 0.3])).codebook
    weights = np.repeat([0.7, 0.3], [2, 6])
    for epoch, share in enumerate(np.arange(3 * len(labels)).reshape(3, -1) / (3 * len(labels))):
        order = [members[g] for g in jax.random.permutation(jax.random.fold_in(order_key, epoch), len(members))]
        rates, radii = 0.4 * np.exp(-4 * share**2), 1 + 0.8 * (1 - share)
        codebook, _ = reference.online_epoch(
            labels, children, order, codebook, weights, (5, 4, True), rates, radii, "gaussian"
        )
    np.testing.assert_allclose(model.codebook, codebook, atol=2e-5)


@pytest.mark.parametrize(
    ("radius", "expected"),
    [
        (Decay(29, 1, "linear"), [29, 15, 1]),
        (Decay(29, 1), [29, math.sqrt(29), 1]),
        (Decay(16, 1, "gaussian"), [16, 8, 1]),
        (5, [5, 1, 0.2]),
        (None, [1, math.sqrt(0.2), 0.2]),
        (0.1, [0.1, 0.1, 0.1]),
        (optax.piecewise_constant_schedule(4.0, {1: 0.5}), [4, 2, 2]),
        (lambda _: 3, [3, 3, 3]),
        (lambda epoch: max(2, 3 - epoch), [3, 2, 2]),
    ],
)
def test_the_batch_radius_runs_from_its_start_to_its_end(dags, radius, expected):
    history = somsd.fit(dags, seed=0, grid=(5, 4), rule=Batch(epochs=3, radius=radius)).history
    assert history["epoch"].tolist() == [1, 2, 3]
    np.testing.assert_allclose(history["radius"], expected, rtol=1e-5)


def test_an_online_schedule_counts_presentations():
    # With the rate 1/(t + 1), one unit is the running mean of all 30 presentations.
    graphs = Graphs.from_arrays(np.arange(10.0))
    model = somsd.fit(graphs, seed=0, grid=(1, 1), rule=Online(epochs=3, rate=lambda t: 1 / (t + 1)))
    np.testing.assert_allclose(model.history["rate"], [1, 1 / 11, 1 / 21])
    np.testing.assert_allclose(model.codebook, [[4.5]], rtol=1e-6)


def test_with_no_context_it_is_a_plain_som():
    points = np.random.default_rng(0).random(500)
    codebook = somsd.fit(Graphs.from_arrays(points), seed=0, grid=(1, 10)).codebook.ravel()
    np.testing.assert_allclose(codebook if codebook[0] < 0.5 else codebook[::-1], np.arange(0.05, 1, 0.1), atol=0.07)


@pytest.mark.parametrize("rule", [Batch, Online])
@pytest.mark.parametrize(
    ("nested", "grid"),
    [([1.0], (3, 3)), ([(2, [2, 2])], (3, 3)), ([(1, [2, 3])], (1, 1)), ([(1e15, [-1e15, 0])], (3, 3))],
)
def test_degenerate_runs_stay_finite(rule, nested, grid):
    graphs = Graphs.from_nested(nested)
    for radius in (1e-30, None, 1e30):
        model = somsd.fit(graphs, seed=0, grid=grid, rule=rule(epochs=1, radius=radius))
        assert np.isfinite([*model.codebook.ravel(), *model.mu, *model.history["label_error"]]).all()


def test_the_default_grid_suits_the_data():
    def lattice_for(n):
        return somsd.fit(Graphs.from_arrays(np.arange(n)), seed=0, rule=Batch(epochs=1)).lattice

    assert lattice_for(1) == somsd.Lattice(1, 1)
    assert lattice_for(10_000) == somsd.Lattice(38, 26)


def test_a_graph_maps_the_same_alone_as_among_others(dags, model):
    winners = model.encode(dags)
    for g in (0, 3, 7):
        np.testing.assert_array_equal(model.encode(dags[g]), winners[dags.graph_index == g])


def test_data_that_does_not_fit_the_model_is_refused(model):
    with refused("labels have width 1, but the model's have width 2"):
        model.encode(Graphs.from_nested([(1, [2])]))
    with refused("graph 0, vertex 0: it has a child at position 4, but the model has 3 child slots"):
        model.with_strict().encode(Graphs.from_nested([((1, 1), [None, None, None, (2, 2)])]))


def test_unscaled_labels_that_float32_cannot_hold_are_reported():
    options = {"seed": 0, "labels": somsd.Labels(scale="none")}
    with refused("vertex 0: the label .* is beyond"):
        somsd.fit(Graphs.from_arrays([1e20, 0]), **options)
    with refused("too little for float32"):
        somsd.fit(Graphs.from_arrays([1e-20, 0]), **options)
    with pytest.warns(UserWarning, match="subtract their mean"):
        somsd.fit(Graphs.from_arrays([1e9, 1e9 + 1]), **options, grid=(5, 4), rule=Batch(epochs=1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (lambda: {"grid": (0, 4)}, "the grid's width must be a whole number from 1 to 1000; got 0"),
        (lambda: {"grid": (4, 2.5)}, "the grid's height"),
        (lambda: {"grid": "24x16"}, r"the grid must be \(width, height\)"),
        (lambda: {"grid": somsd.Lattice(2, 2, "round")}, "the lattice must be one of"),
        (lambda: {"seed": -1}, "the seed must be"),
        (lambda: {"rule": "online"}, r"rule must be Batch\(...\) or Online"),
        (lambda: {"context": "pooled"}, "context must be a Context"),
        (lambda: {"rule": Batch(epochs=0)}, "epochs must be"),
        (lambda: {"rule": Batch(radius=0)}, "the radius must be above 0"),
        (lambda: {"rule": Batch(radius=math.nan)}, "the radius must be above 0"),
        (lambda: {"rule": Batch(radius=Decay(2, 0))}, "needs a start and an end above 0"),
        (lambda: {"rule": Batch(radius=lambda epoch: 3.0 - epoch)}, "is -1 at step 4"),
        (lambda: {"rule": Batch(neighbourhood="cone")}, "the neighbourhood must be one of"),
        (lambda: {"rule": Online(rate=1.5)}, "the rate must be above 0 and at most 1"),
    ],
)
def test_bad_settings_are_refused(dags, options, message):
    with refused(message):
        somsd.fit(dags, **{"seed": 0} | options())


@pytest.mark.parametrize(
    ("train", "test", "least"),
    [("policemen-600/train.txt", "policemen-600/test.txt", 0.94), ("ships/ships.txt", "ships/shipstest.txt", 0.99)],
)
def test_the_defaults_classify_real_data(train, test, least):
    train, test = somsd.read(real(train)), somsd.read(real(test))
    accuracies = [somsd.classify(somsd.fit(train, seed=seed), train, test).accuracy for seed in range(4)]
    assert np.mean(accuracies) >= least
