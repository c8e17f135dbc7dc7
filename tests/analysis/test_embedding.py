"""Whole graphs as vectors, and the scikit-learn estimators."""

import pickle

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import estimator_checks

import somsd_jax as somsd
from somsd_jax.estimators import SomClassifier, SomTransformer
from tests.support import refused

# The automatic μ favours structure, and on so small a map can leave "a" and "b" on one unit.
FEATURES = SomTransformer(grid=(5, 4), mu=0.9)
NESTED = [(top, [(below, ["x"] * (1 + i % 2))]) for i in range(9) for top, below in ("ab", "ba")]


@pytest.fixture(scope="module")
def trees():
    """The classes have the same labels, and differ only in which is above which. Every fold has every shape."""
    return somsd.Graphs.from_nested(NESTED, classes=["up", "down"] * 9)


def test_a_row_counts_a_graphs_hits_on_every_level(dags, stack):
    expected = np.zeros((len(dags), 3, 20))
    for level, found in enumerate(stack.encode_levels(dags)):
        np.add.at(expected, (dags.graph_index, level, found.winners), 1)
    np.testing.assert_array_equal(somsd.embed(stack, dags).toarray(), expected.reshape(len(dags), 60))


def test_a_spread_hit_is_a_gaussian_that_ends_at_three_sigma(dags, model):
    squared = model.lattice.squared_distance(np.arange(20)[:, None], np.arange(20)[None])
    expected = somsd.embed(model, dags).toarray() @ np.where(squared <= 1.8**2, np.exp(-squared / 0.72), 0)
    np.testing.assert_allclose(somsd.embed(model, dags, spread=0.6).toarray(), expected, rtol=1e-5)
    with refused("the spread must be a finite number of at least 0"):
        somsd.embed(model, dags, spread=-1)


def test_the_transformer_gives_the_rows_of_embed(trees):
    with pytest.raises(NotFittedError):
        clone(FEATURES).transform(trees)
    fitted = pickle.loads(pickle.dumps(clone(FEATURES).fit(list(trees))))
    counts = somsd.embed(fitted.model_, trees).toarray()
    np.testing.assert_allclose(fitted.transform(trees).toarray() ** 2, counts / counts.sum(axis=1)[:, None], 1e-5)
    np.testing.assert_array_equal(fitted.set_params(weighting="counts").transform(trees).toarray(), counts)
    assert fitted.get_feature_names_out()[7] == "level0_x2_y1"
    with refused("each item of a list must be one graph"):
        fitted.transform([trees])


def test_a_pipeline_is_cross_validated_on_graphs_or_a_list(trees):
    pipeline = make_pipeline(FEATURES, LogisticRegression())
    for graphs in trees, list(trees):
        assert cross_val_score(pipeline, graphs, trees.classes.tolist(), cv=3).tolist() == [1, 1, 1]


def test_the_classifier_takes_the_graphs_own_classes(trees):
    fitted = SomClassifier(FEATURES, LogisticRegression()).fit(trees)
    assert fitted.predict(trees[:2]).tolist() == ["up", "down"]
    assert fitted.predict_proba(trees).shape == (18, 2)
    assert not hasattr(SomClassifier(classifier=LinearSVC()), "predict_proba")
    with refused("each of the 1 graphs needs a class"):
        SomClassifier().fit(somsd.Graphs.from_arrays([1]))


@pytest.mark.slow
def test_a_grid_search_runs_in_two_processes(trees):
    settings = {"features__grid": [(1, 1), (5, 4)], "features__mu": [FEATURES.mu]}
    search = GridSearchCV(SomClassifier(), settings, cv=2, n_jobs=2, error_score="raise")
    search.fit(list(trees), trees.classes.tolist())
    assert (search.best_params_["features__grid"], search.best_score_) == ((5, 4), 1)
    assert search.cv_results_["mean_test_score"][0] < 0.6


def test_whole_numbers_as_classes_are_scored():
    numbered = somsd.Graphs.from_nested(NESTED, classes=[1, -1] * 9)
    search = GridSearchCV(SomClassifier(FEATURES), {"classifier__C": [10]}, cv=3, error_score="raise")
    assert search.fit(numbered, numbered.classes).best_score_ == 1


def test_data_frames_and_generators_work(trees):
    with config_context(transform_output="pandas"):
        fitted = SomClassifier(FEATURES).fit(iter(trees), iter(trees.classes))
        assert fitted.predict(iter(trees)).tolist() == trees.classes.tolist()
        frame = clone(FEATURES).fit_transform(iter(trees))
    assert (frame.shape, frame.columns[7]) == ((18, 20), "level0_x2_y1")


@pytest.mark.parametrize("estimator", [SomTransformer(), SomClassifier()])
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_estimator_tags_renamed,
        estimator_checks.check_valid_tag_types,
        estimator_checks.check_mixin_order,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_estimators_unfitted,
    ],
)
def test_scikit_learns_checks_that_need_no_matrix(estimator, check):
    check(type(estimator).__name__, estimator)
