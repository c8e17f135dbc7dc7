"""No prediction reads its answer, and a held-out score is that of new data."""

from itertools import pairwise

import numpy as np
import pytest
import scipy.sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import somsd_jax as somsd
from somsd_jax import Batch, Context, Graphs, Monitor, Predictor
from somsd_jax._cli import main
from somsd_jax._prediction import holdout, ridge
from somsd_jax.estimators import SomClassifier, SomRegressor, SomTransformer
from tests.support import DATA, refused

CASES = DATA / "defaults"
SMALL = {"seed": 0, "grid": (5, 4), "rule": Batch(epochs=5)}
ROOMY = {"seed": 0, "grid": (12, 8), "mu": 0.95}
STEPS = 200


def series(values):
    """Each step's target is the next value, and its class that value's sign."""
    steps = Graphs.from_arrays({"x": values[:-1]}, np.arange(-1, len(values) - 2)[:, None])
    return steps.with_targets(values[1:], "vertex").with_classes(values[1:] > 0, "vertex")


def noise(seed, length=STEPS):
    return np.random.default_rng(seed).normal(size=length + 1)


@pytest.fixture(scope="module")
def stacked():
    """Its level 1 reads each step's parent."""
    return somsd.fit(series(noise(0)), **SMALL, context=Context(levels=2))


def assert_causal(predict):
    """`predict` gives a row for each step."""
    values = noise(1)
    whole = predict(series(values))
    assert len(np.unique(whole, axis=0)) > 1
    for cut in range(20, STEPS, 30):
        np.testing.assert_array_equal(predict(series(np.r_[values[:cut], -values[cut:]]))[:cut], whole[:cut])
    np.testing.assert_array_equal(predict(series(values[:-3])), whole[:-3])


def test_a_step_s_prediction_and_its_reasons_do_not_depend_on_what_follows(stacked):
    train = series(noise(0))
    predictor = Predictor(stacked, train)
    assert_causal(lambda steps: predictor.predict(steps).round(9))
    assert_causal(lambda steps: somsd.classify(stacked, train, steps).predicted)
    assert scipy.sparse.triu(predictor.explain(train).shares, 1).nnz == 0
    assert somsd.find_markers(stacked, train) == []


def test_no_accuracy_comes_from_a_level_that_reads_the_future(stacked):
    train, test = series(noise(0)), series(noise(1))
    report, first = somsd.evaluate(stacked, train, test), somsd.classify(stacked.level(0), train, test).accuracy
    assert [level["accuracy"] for level in report["levels"]] == [first, None]
    assert report["accuracy"] == Monitor(test, ["accuracy"], train=train)(stacked)["accuracy"] == first


@pytest.mark.parametrize("context", [Context(levels=2), Context("pooled", 2, anchors=4)], ids=["parents", "pooled"])
def test_a_step_s_features_do_not_depend_on_what_follows(context):
    fitted = SomTransformer(**SMALL, context=context, per="vertex").fit(series(noise(0)))
    assert_causal(lambda steps: fitted.transform(steps).toarray())
    assert fitted.get_feature_names_out()[[0, -1]].tolist() == ["level0_x0_y0", "children_level0_x4_y3"]


def test_a_single_map_cannot_predict_steps():
    train = series(noise(0))
    model = somsd.fit(train, seed=0, grid=(5, 4), rule=Batch(epochs=1), context=Context("single-map", sweeps=2))
    for call in Predictor, somsd.find_markers, lambda model, train: somsd.classify(model, train, train):
        with refused("shows each step its future.*somsd train DATA --context merge"):
            call(model, train)


def test_the_default_regressor_forecasts_a_signal_from_the_past_alone():
    train, test = (somsd.datasets.mackey_glass(STEPS + 1, seed=seed).labels[:, 0] * 4 - 3.6 for seed in (0, 1))
    fitted = SomRegressor(per="vertex").set_params(features__grid=(12, 8)).fit(series(train))
    assert fitted.predictor_.score(series(test))["rmse"] < 0.75 * np.diff(test).std()  # Repeating the last value.
    assert_causal(lambda steps: fitted.predict(steps).round(9))


def test_white_noise_is_not_forecast():
    train, test = (somsd.read(CASES / f"noise_{n}.csv", format="series", target="next") for n in ("train", "test"))
    predictor = Predictor(somsd.fit(train, **SMALL), train)
    for scores in predictor.held_out, predictor.score(test):
        assert scores["rmse"] == pytest.approx(scores["trivial_rmse"], rel=0.03)


def test_steps_are_scored_forward_in_time(stacked):
    """The target is a trend that the label tells. Leaving one step out would interpolate it."""
    trend = np.linspace(-2, 2, STEPS + 1)
    scores = Predictor(stacked, series(trend)).held_out
    targets, cuts = trend[1:], [100, 134, 167, 200]
    misses = [targets[start:end] - targets[:start].mean() for start, end in pairwise(cuts)]
    assert scores["trivial_rmse"] == pytest.approx(np.sqrt(np.mean(np.concatenate(misses) ** 2)))
    assert scores["rmse"] > 0.4


@pytest.fixture(scope="module")
def trees():
    """60 distinct trees with random outcomes, of the graphs and of the vertices."""
    rng = np.random.default_rng(0)
    tags = [np.base_repr(code, 4).zfill(4) for code in rng.choice(256, 60, replace=False)]
    graphs = Graphs.from_nested([(a, [(b, [c]), d]) for a, b, c, d in tags], classes=rng.choice(["p", "q"], 60))
    graphs = graphs.with_labels({"tag": graphs.categories[:, 0]})
    return graphs.with_targets(rng.normal(size=60)).with_targets(rng.normal(size=240), "vertex")


@pytest.fixture(scope="module")
def of_trees(trees):
    return somsd.fit(trees, **ROOMY)


def with_random_classes(trees, n_draws):
    return [trees.with_classes(np.random.default_rng(seed).permutation(60) % 2) for seed in range(n_draws)]


@pytest.mark.parametrize("most_exact", [5000, 30], ids=["exact", "landmarks"])
@pytest.mark.parametrize(("of", "per"), [(of, per) for of in ("classes", "targets") for per in ("graph", "vertex")])
def test_copies_do_not_raise_the_held_out_score(trees, of_trees, of, per, most_exact, monkeypatch):
    """By chance the AUC of one draw of classes is 0.44 ± 0.11, so it takes several. A leak gives nearly 1."""
    monkeypatch.setattr(ridge, "MOST_EXACT", most_exact)
    monkeypatch.setattr(ridge, "_MOST_LANDMARKS", most_exact)
    found = []
    for draw in with_random_classes(trees, 3 if of == "classes" else 1):
        once = Predictor(of_trees, draw, of=of, per=per, kernel="minmax").held_out
        for parts in [draw] * 2, [draw] * 6, [draw, *[draw[:3]] * 30]:
            again = Predictor(of_trees, somsd.concatenate(parts), of=of, per=per, kernel="minmax").held_out
            found.append(again["auc"] if of == "classes" else once["rmse"] / again["rmse"])
            assert all(again[name] == pytest.approx(once[name]) for name in once if name.startswith("trivial"))
    assert np.reshape(found, (-1, 3)).mean(axis=0).max() < (0.62 if of == "classes" else 1.03)


def test_a_table_of_molecules_twice_scores_as_it_does_once():
    once, twice = (somsd.read(CASES / f"dup_{name}.csv") for name in ("once", "twice"))
    model = somsd.fit(once, **ROOMY, context=Context("pooled", 2, anchors=4))
    assert Predictor(model, twice).held_out == pytest.approx(Predictor(model, once).held_out, abs=0.05)


def test_the_vertices_of_a_copied_network_are_left_out_with_their_counterparts(trees, of_trees):
    parent, _, child = trees.edges
    order = np.random.default_rng(0).permutation(240)
    labels, edges = trees.categories[:, 0], np.column_stack([parent, child])
    network = Graphs.from_edges({"tag": labels}, edges).with_targets(trees.vertex_targets, "vertex")
    renumbered = Graphs.from_edges({"tag": labels[order]}, np.argsort(order)[edges])
    both = somsd.concatenate([network, renumbered.with_targets(trees.vertex_targets[order], "vertex")])
    predictor = Predictor(of_trees, both)
    assert predictor.held_out_by == "each vertex left out"
    assert predictor.held_out["rmse"] > 0.97 * Predictor(of_trees, network).held_out["rmse"]


@pytest.mark.parametrize("largest", [512, 2], ids=["closed form", "refitted"])
def test_a_vertex_does_not_learn_its_graph_s_class_from_its_neighbours(trees, of_trees, largest, monkeypatch):
    """Each vertex has a twin in its own graph. Leaving out vertices alone would give an AUC of 0.9."""
    monkeypatch.setattr(holdout, "_LARGEST_FOLD", largest)
    doubled = trees[np.arange(120) // 2]
    parent, _, child = doubled.edges
    twins = Graphs.from_edges({"tag": doubled.categories[:, 0]}, np.column_stack([parent, child]), sizes=[8] * 60)
    draws = with_random_classes(twins, 3)
    scores = [Predictor(of_trees, own, of="classes", per="vertex", kernel="minmax").held_out["auc"] for own in draws]
    assert np.mean(scores) < 0.55


def test_graphs_that_keep_coming_are_learned_and_a_few_such_are_scored(trees, of_trees):
    many = Predictor(of_trees, somsd.concatenate([trees] * 5), of="targets", per="graph")
    assert many.score(trees)["rmse"] < 0.3 < 0.9 < many.held_out["rmse"]
    assert Predictor(of_trees, somsd.concatenate([trees[:4]] * 5), of="classes").held_out["accuracy"] == 1
    assert Predictor(of_trees, somsd.concatenate([trees[:10]] * 5), of="classes").held_out["accuracy"] < 0.8


def test_a_map_that_learned_the_classes_gets_no_held_out_accuracy(dags):
    model = somsd.fit(dags, **SMALL, supervised=True)
    assert np.isnan(Predictor(model, dags).held_out["accuracy"])


def test_random_classes_score_about_a_half(trees, of_trees):
    """Leaving a graph out makes its own class the rarer, and the best of many penalties is lucky."""
    scores = [Predictor(of_trees, draw, of="classes").held_out["accuracy"] for draw in with_random_classes(trees, 20)]
    assert min(scores) > 0.25
    assert np.mean(scores) == pytest.approx(0.5, abs=0.04)


def test_near_numbers_on_units_of_their_own_predict_each_other():
    points = Graphs.from_arrays(np.arange(60), classes=np.arange(60) < 30)
    assert Predictor(somsd.fit(points, **ROOMY | {"mu": None}), points).held_out["accuracy"] > 0.9


def false_markers(model, draws):
    return sum(bool(somsd.find_markers(model, draw)) for draw in draws)


def test_markers_keep_their_error_rate_with_ties_and_copies(trees, of_trees):
    rng, bare = np.random.default_rng(0), trees.with_targets(None).with_targets(None, "vertex")
    tied = (bare.with_targets(rng.random(60) * (rng.random(60) < 0.1)) for _ in range(30))
    copied = (somsd.concatenate([bare.with_classes(rng.integers(2, size=60))] * 4) for _ in range(30))
    assert false_markers(of_trees, tied) <= 3
    assert false_markers(of_trees, copied) <= 3
    marked = bare.with_targets(1.0 * (bare.categories[bare.offsets[1:] - 1, 0] == "0"))
    assert any(marker.mean > marker.base for marker in somsd.find_markers(of_trees, marked))


def test_markers_keep_their_error_rate_on_steps_that_depend_on_each_other(stacked):
    steps = series(np.linspace(-2, 2, STEPS + 1))
    assert false_markers(stacked, (steps.with_targets(noise(seed)[1:].cumsum(), "vertex") for seed in range(30))) <= 3


def test_a_class_that_the_model_reads_is_refused_with_the_command_to_train(tmp_path, capsys):
    path, model = str(CASES / "leak_outcome.csv"), str(tmp_path / "m.npz")
    assert main(["train", path, "--label", "label,churned", "--grid", "5x4", "--epochs", "1", "-o", model]) == 0
    assert main(["predict", model, path, "--class", "churned", "--query", path, "-o", str(tmp_path / "p.csv")]) == 2
    assert "--class churned" in capsys.readouterr().err
    with refused("somsd train .*leak_outcome.csv --class churned"):
        Predictor(somsd.load(model), somsd.read(path, class_="churned"))


def test_outcomes_that_are_a_column_of_the_label_are_refused_everywhere(trees, of_trees, stacked):
    leaking = trees.with_classes(trees.categories[trees.roots, 0]).with_targets(None).with_targets(None, "vertex")
    steps = series(noise(0))
    calls = [
        lambda: Predictor(of_trees, leaking),
        lambda: Predictor(of_trees, leaking.with_classes(trees.categories[:, 0], "vertex")),
        lambda: somsd.classify(of_trees, leaking, trees),
        lambda: somsd.evaluate(of_trees, leaking, trees),
        lambda: somsd.find_markers(of_trees, leaking),
        lambda: Monitor(leaking, ["accuracy"])(of_trees),
        lambda: SomClassifier().fit(trees, leaking.classes),
        lambda: make_pipeline(SomTransformer(), LogisticRegression()).fit(trees, leaking.classes),
        lambda: Predictor(stacked, steps.with_targets(steps.labels, "vertex")),
        lambda: SomRegressor(per="vertex").fit(steps, steps.labels[:, 0]),
    ]
    for call in calls:
        with refused("is (tag|x), which is part of the model's label"):
            call()
    follows = leaking.with_classes(np.where(leaking.classes == "0", "first", "other"))
    assert Predictor(of_trees, follows).held_out["accuracy"] > 0.8


def test_a_nested_parameter_changes_that_one_setting_of_the_default_stack(trees, monkeypatch):
    def stop(graphs, **settings):
        raise LookupError(settings)

    def settings_of(estimator, graphs):
        with pytest.raises(LookupError) as stopped:
            clone(estimator).fit(graphs)
        return stopped.value.args[0]

    monkeypatch.setattr("somsd_jax.estimators._transformer.fit", stop)
    ring = Graphs.from_edges(list("abc"), [(0, 1), (1, 2), (2, 0)], directed=False, classes=["p"], targets=[1])
    for usual in SomRegressor(), SomClassifier(), SomClassifier(per="vertex"):
        for graphs in trees, ring:
            for name, value in ("seed", 3), ("slots", None), ("context", Context(levels=4)):
                changed = clone(usual).set_params(features=None, **{f"features__{name}": value})
                assert settings_of(changed, graphs) == settings_of(usual, graphs) | {name: value}
    assert settings_of(SomRegressor().set_params(features__seed=3).set_params(features__mu=0.5), trees)["seed"] == 3


def test_a_quantity_is_no_class_and_one_is_one(trees, of_trees):
    for y in trees.targets, trees.targets.astype(str), np.arange(60) * 1000.0:
        for estimator in SomClassifier(), SomClassifier(classifier=LogisticRegression()):
            with refused("continuous"):
                estimator.fit(trees, y)
    with refused("continuous"):
        Predictor(of_trees, trees.with_classes(trees.targets), of="classes")
    for classifier in None, LogisticRegression():
        fitted = SomClassifier(SomTransformer(**ROOMY), classifier).fit(trees, [0, 1, 0.0, 1.0] * 15)
        assert fitted.classes_.tolist() == [0, 1]
