"""μ: automatic, given, scheduled and adaptive."""

import numpy as np
import optax
import pytest

import somsd_jax as somsd
from somsd_jax import AdaptiveMu, Batch, Context, Decay, Graphs, indices
from tests.support import refused


def fitted(graphs, mu, epochs=3, **options):
    return somsd.fit(graphs, seed=0, grid=(5, 4), rule=Batch(epochs=epochs), mu=mu, **options)


def test_automatic_weights_follow_the_variances(dags, stack):
    per_slot = (4 / 4) ** 2 + (3 / 4) ** 2
    spreads = np.array([dags.labels.var(axis=0).sum(), 3 * per_slot, dags.in_degrees.max() * per_slot])
    for level, used in zip(stack.levels, (2, 3, 3), strict=True):
        for epoch, share in (0, 1), (2, 0.03**0.5), (4, 0.03):
            expected = np.sqrt([share, 1, 1] / spreads)[:used]
            found = [level.history[f"mu{k + 1}"][epoch] for k in range(used)]
            np.testing.assert_allclose(found, expected / expected.sum(), rtol=1e-6)
        assert level.mu == tuple(found)


def test_automatic_weights_make_the_labels_unit_irrelevant(dags, model):
    scaled = Graphs.from_arrays(dags.labels * 1024, dags.children(), sizes=np.diff(dags.offsets))
    np.testing.assert_array_equal(fitted(scaled, None, epochs=5).encode(scaled), model.encode(dags))


def test_given_weights_are_used_as_they_are(dags):
    assert fitted(dags, 0.25).mu == (0.25, 0.75)
    assert fitted(dags, 0).mu == (0, 1)
    assert fitted(dags, (2, 3)).som.weights.tolist() == [2] * 2 + [3] * 6
    assert [level.mu for level in fitted(dags, (1, 2, 3), context=Context(levels=2)).levels] == [(1, 2), (1, 2, 3)]
    automatic_third = 2 * np.sqrt(3 / dags.in_degrees.max())
    assert fitted(dags, (1, 2), context=Context(levels=2)).mu == pytest.approx((1, 2, automatic_third))


def test_the_c_programs_weights_convert_both_ways():
    assert somsd.mu_to_squared((0.75, 0.25)) == pytest.approx((0.9, 0.1))
    assert somsd.mu_from_squared((9, 1)) == pytest.approx((0.75, 0.25))
    with refused("not all be 0"):
        somsd.mu_from_squared((0, 0))


@pytest.mark.parametrize("schedule", [Decay(0.5, 0.1), optax.linear_schedule(0.5, 0.1, 2)])
def test_a_schedule_sets_mu1_by_epoch(dags, schedule):
    model = fitted(dags, schedule)
    np.testing.assert_allclose([model.history["mu1"], model.history["mu2"]], [[0.5, 0.3, 0.1], [0.5, 0.7, 0.9]], 1e-6)
    np.testing.assert_allclose(model.som.weights, [0.1] * 2 + [0.9] * 6, 1e-6)


def test_the_controller_steers_by_the_balance_of_the_variances(dags):
    seen = []
    history = fitted(dags, AdaptiveMu(0.5), epochs=8, monitors=[lambda model: seen.append(model) or {}]).history
    odds = history["mu1"] / history["mu2"]
    assert odds[0] == 1
    np.testing.assert_array_equal(np.diff(odds) > 0, history["balance"][:-1] < AdaptiveMu().target)

    held = somsd.Model.from_som(seen[-2].som._replace(weights=seen[-1].som.weights), label_width=2)
    winners = held.encode(dags)
    paths = indices.path_statistics(dags, winners, 1)
    label_error = indices.label_error(dags, winners, held.som).value / dags.n_vertices
    assert history["balance"][-1] == pytest.approx(
        np.average(paths.variances, weights=paths.counts) / label_error, 1e-5
    )


def test_the_controller_leaves_a_poor_start_without_reading_classes():
    graphs = somsd.datasets.policemen(300, seed=0)
    unclassed = Graphs.from_arrays(graphs.labels, graphs.children(), sizes=np.diff(graphs.offsets))
    high, low, blind = (
        somsd.fit(data, seed=0, grid=(16, 12), mu=AdaptiveMu(start))
        for data, start in ((graphs, 0.99), (graphs, 1e-4), (unclassed, 1e-4))
    )
    assert high.mu[0] < 0.1
    assert low.history["mu1"].max() > 0.01
    assert blind.mu == low.mu


@pytest.mark.parametrize("graphs", [Graphs.from_arrays([1, 2, 3]), Graphs.from_nested([(2, [2, 2])])])
def test_the_controller_holds_still_with_nothing_to_weigh(graphs):
    assert fitted(graphs, AdaptiveMu(0.4)).history["mu1"].tolist() == [0.4] * 3


@pytest.mark.parametrize(
    ("mu", "message"),
    [
        (lambda: 1.5, "from 0 to 1; got 1.5"),
        (lambda: (-1, 1), "at least 0"),
        (lambda: (np.nan, 1), "finite"),
        (lambda: (0, 0), "the largest weight"),
        (lambda: (), "finite weights"),
        (lambda: "auto", "real numbers"),
        (lambda: (1, 1, 1), "3 weights, but this model takes at most 2"),
        (lambda: Decay(0.5), "needs a start and an end"),
        (lambda: Decay(0.5, 2), "from 0 to 1"),
        (lambda: AdaptiveMu(1), "above 0 and below 1"),
        (lambda: AdaptiveMu(target=0), "the target"),
    ],
)
def test_bad_weights_are_refused(dags, mu, message):
    with refused(message):
        fitted(dags, mu())


def test_weights_that_do_not_suit_the_model_are_refused(dags):
    with refused("4 weights, but this model takes at most 3"):
        fitted(dags, (1, 1, 1, 1), context=Context())
    with refused("no weight to any column that level 0 has"):
        fitted(dags, (0, 0, 1), context=Context())
