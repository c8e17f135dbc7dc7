"""Numbers get a scale that suits them, and columns are found by name."""

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine

import somsd_jax as somsd
from somsd_jax import Context, Graphs, Labels, core, datasets, indices
from somsd_jax._inputs.labels import learn_labels
from tests.support import DATA, refused

CASES = DATA / "defaults"
SMALL = {"seed": 0, "grid": (5, 4)}
NOISE = np.random.default_rng(0).normal(size=(200, 2))


def as_read(numbers):
    graphs = Graphs.from_arrays(numbers)
    return learn_labels(Labels(), graphs, None).apply(graphs).numbers


@pytest.mark.parametrize(
    "numbers",
    [datasets.policemen(20, seed=0).labels, load_digits().data, np.eye(5)[[0] * 99 + [1, 2]], NOISE * 1e-6, NOISE + 20],
    ids=["benchmark", "pixels", "one-hot", "small", "near 0"],
)
def test_columns_that_are_alike_keep_their_units(numbers):
    np.testing.assert_array_equal(as_read(numbers), numbers)


@pytest.mark.parametrize("units", [[1, 10], [1e-20, 1e-20], [1e18, 1e18]])
def test_mixed_units_and_sizes_beyond_float32_are_scaled(units):
    np.testing.assert_allclose(as_read(NOISE * units), (NOISE - NOISE.mean(axis=0)) / NOISE.std(axis=0), atol=1e-9)


def test_an_offset_is_taken_off_and_the_units_stay():
    numbers = np.c_[NOISE + np.array([1.7e9, 0]), np.full(200, 1e12)]
    np.testing.assert_allclose(as_read(numbers), np.c_[NOISE - NOISE.mean(axis=0), np.zeros(200)], atol=1e-5)


def test_wine_is_classified_without_a_setting():
    wine = Graphs.from_arrays(load_wine().data, classes=load_wine().target)
    model = somsd.fit(wine[::2], **SMALL)
    assert somsd.classify(model, wine[::2], wine[1::2]).accuracy > 0.88
    data = core.prepare(wine, like=core.prepare(wine[::2]))
    np.testing.assert_array_equal(core.encode(model.som, data), model.encode(wine))


def test_timestamps_are_told_apart():
    graphs = somsd.read(CASES / "offset.csv")
    assert somsd.classify(somsd.fit(graphs, **SMALL), graphs, graphs).accuracy > 0.95


def test_merge_som_remembers_as_much_of_uncentred_labels():
    series = datasets.mackey_glass(300, seed=0)
    errors = []
    for offset in -series.labels.mean(), 10, 1000:
        graphs = series.with_labels(series.labels + offset)
        winners = somsd.fit(graphs, **SMALL, context=Context("merge")).encode(graphs)
        errors.append(indices.temporal_error(graphs, winners, 20, lags=3).mean())
    np.testing.assert_allclose(errors, errors[0], rtol=0.1)


def test_columns_are_matched_by_name_alone():
    graphs = somsd.read(CASES / "cols_a.csv")
    model, (height, weight) = somsd.fit(graphs, **SMALL), graphs.labels.T
    shuffled = graphs.with_labels({"age": height, "Weight": weight, "height": height})
    np.testing.assert_array_equal(model.encode(shuffled), model.encode(graphs))
    np.testing.assert_array_equal(model.encode(graphs.with_labels(graphs.labels)), model.encode(graphs))
    for like in model, None:
        with refused("cols_b.csv: the label lacks height, weight:"):
            model.encode(somsd.read(CASES / "cols_b.csv", like=like))
    with refused("the label lacks weight:"):
        model.encode(graphs.with_labels({"height": height, "mass": weight}))
