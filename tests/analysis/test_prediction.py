"""Predictions for graphs and vertices, and the reasons for them."""

import math

import numpy as np
import pytest
import scipy.sparse
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_union

import somsd_jax as somsd
from somsd_jax import Context, Graphs, Predictor
from somsd_jax._prediction import ridge, tuning
from somsd_jax._prediction.kernels import similarities
from somsd_jax._units.markers import _log_tail
from somsd_jax.estimators import SomClassifier, SomRegressor, SomTransformer
from tests.support import refused

SETTINGS = {"grid": (12, 8), "context": Context("pooled", 2, anchors=4), "rule": somsd.Batch(epochs=8)}
KERNELS = "minmax", "linear", "sqrt"


def planted(seed, count=120):
    """Rings with the same atoms. In the active ones the N and the O are neighbours, and that adds 3 to the target."""
    rng, rings = np.random.default_rng(seed), []
    for g in range(count):
        size, is_active = rng.integers(8, 13), g % 2 == 0
        atoms = rng.choice(["C", "S"], size, p=[0.8, 0.2])
        atoms[[0, 1 if is_active else 4]] = "N", "O"
        edges = np.column_stack([np.arange(size), np.roll(np.arange(size), 1)])
        outcomes = {"classes": ["active" if is_active else "inert"], "targets": [3 * is_active + 0.1 * size]}
        rings.append(Graphs.from_edges(atoms, edges, directed=False, graph_ids=[g], **outcomes))
    return somsd.concatenate(rings)


def without_copies(graphs):
    """A ring may be another one read backwards."""
    firsts = {}
    for g, ring in enumerate(graphs):
        atoms = "".join(ring.categories[:, 0])
        firsts.setdefault(min(atoms[1:], atoms[:0:-1]), g)
    return graphs[list(firsts.values())]


@pytest.fixture(scope="module")
def rings():
    return planted(0), planted(1, 40)


@pytest.fixture(scope="module")
def pooled(rings):
    return somsd.fit(rings[0], seed=0, **SETTINGS)


def counts(seed, n=40, width=9):
    rows = np.random.default_rng(seed).poisson(0.8, (n, width)) + np.eye(width)[0]
    return rows[np.arange(n) % (n - 8)]  # Some occur twice.


def by_definition(kernel, a, b):
    if kernel == "minmax":
        return np.minimum(a[:, None], b).sum(axis=2) / np.maximum(a[:, None], b).sum(axis=2)
    a, b = (np.sqrt(x / x.sum(axis=1, keepdims=True)) if kernel == "sqrt" else x for x in (a, b))
    return a @ b.T


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_kernels(kernel):
    a, b = counts(0) / 3, counts(1, 300)
    found = similarities(kernel, scipy.sparse.csr_array(a), scipy.sparse.csr_array(b))
    np.testing.assert_allclose(found, by_definition(kernel, a, b), 1e-5)


@pytest.mark.parametrize("most_exact", [5000, 10], ids=["exact", "landmarks"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_a_fit_and_its_folds_left_out_are_those_of_the_formula(kernel, most_exact, monkeypatch):
    monkeypatch.setattr(ridge, "MOST_EXACT", most_exact)
    rng = np.random.default_rng(0)
    rows, y, all_folds = counts(0), rng.normal(size=40), (np.arange(40), rng.integers(9, size=40))
    sparse = scipy.sparse.csr_array(rows)
    if most_exact == 10:
        monkeypatch.setattr(ridge, "_MOST_LANDMARKS", 8)
    fit, left_out = ridge.Ridge(kernel, sparse, y[:, None], np.ones(40)).solve(0.1, *all_folds)
    landmarks = rows[fit.landmarks]
    offset = by_definition(kernel, landmarks, landmarks).diagonal().mean()
    across, among = (by_definition(kernel, own, landmarks) + offset for own in (rows, landmarks))
    gram = across @ np.linalg.pinv(among) @ across.T

    def refitted(kept):
        mean = y[kept].mean()
        weights = np.linalg.solve(gram[np.ix_(kept, kept)] + 0.1 * offset * np.eye(kept.sum()), y[kept] - mean)
        return gram[:, kept] @ weights + mean

    for folds, found in zip(all_folds, left_out, strict=True):
        np.testing.assert_allclose(found[:, 0], [refitted(folds != folds[i])[i] for i in range(40)], atol=0.01)
    found = ridge.weighted_sums(kernel, sparse, sparse[fit.landmarks], fit.weights) + fit.constant
    np.testing.assert_allclose(found[:, 0], refitted(np.ones(40, bool)), atol=0.01)


def test_samples_and_few_landmarks_still_learn(rings, pooled, monkeypatch):
    for name, value in {"MOST_EXACT": 20, "_MOST_LANDMARKS": 40, "_FEWEST_LANDMARKS": 1}.items():
        monkeypatch.setattr(ridge, name, value)
    monkeypatch.setattr(tuning, "_FOR_SETTING", 20)
    monkeypatch.setattr(tuning, "_FOR_PENALTY", 30)
    predictor = Predictor(pooled, rings[0], of="classes")
    assert len(predictor._only.fit.landmarks) == 40
    assert min(predictor.score(rings[1])["accuracy"], predictor.held_out["accuracy"]) > 0.9


@pytest.mark.parametrize("spread", [0, 1])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("of", ["classes", "targets"])
def test_the_shares_add_up_and_point_at_the_planted_pair(rings, pooled, of, kernel, spread):
    train, test = rings
    predictor = Predictor(pooled, train, of=of, kernel=kernel, spread=spread)
    scores = predictor.score(test)
    assert scores["accuracy"] == 1 if of == "classes" else scores["rmse"] < scores["trivial_rmse"] / 4
    why = predictor.explain(test, "active" if of == "classes" else None)
    np.testing.assert_allclose(why.scores, predictor.scores(test)[:, 0])
    np.testing.assert_allclose(np.bincount(test.graph_index, why.shares) + why.constants, why.scores, atol=1e-3)
    strongest = [own.argmax() for own in np.split(why.shares, test.offsets[1:-1])[::2]]
    assert set(strongest) <= {0, 1} or (of, kernel) == ("targets", "sqrt")  # That kernel must guess the size.


@pytest.mark.parametrize("of", ["classes", "targets"])
def test_markers_find_the_planted_pair_and_nothing_in_noise(rings, pooled, of):
    train = rings[0]
    best = next(
        marker
        for marker in somsd.find_markers(pooled, train, of=of)
        if marker.class_ != "inert" and marker.mean > marker.base
    )
    assert (best.level, best.p < 1e-6, "N" in best.sketch, "O" in best.sketch) == (1, True, True, True)
    for seed in range(5):
        order = np.random.default_rng(seed).permutation(len(train))
        shuffled = train.with_classes(train.classes[order]).with_targets(train.targets[order])
        assert somsd.find_markers(pooled, shuffled, of=of) == []


def test_a_marker_s_p_is_fisher_s_times_the_tests(rings, pooled):
    from scipy.stats import fisher_exact

    train = without_copies(rings[0])
    best, holds = somsd.find_markers(pooled, train, of="classes")[0], somsd.embed(pooled, train).toarray() > 0
    inside, is_member = holds[:, best.level * 96 + best.y * 12 + best.x], train.classes == best.class_
    table = [[np.sum(a & b) for b in (is_member, ~is_member)] for a in (inside, ~inside)]
    expected = fisher_exact(table, "greater").pvalue * 2 * holds.any(axis=0).sum()
    assert (best.p, best.mean, best.base) == pytest.approx(
        (expected, is_member[inside].mean(), is_member.mean()), 1e-6, 0
    )


def beside_nitrogen(graphs):
    return np.bincount(graphs.edges.parent, graphs.categories[graphs.edges.child, 0] == "N")


@pytest.mark.parametrize("classifier", [None, RidgeClassifier()])
def test_vertices_are_classified_from_some_of_them(rings, classifier):
    train, test = rings
    known = [name if v % 3 else None for v, name in enumerate(np.where(beside_nitrogen(train), "near", "far"))]
    fitted = SomClassifier(SomTransformer(**SETTINGS), classifier, per="vertex").fit(train, known)
    assert (fitted.classes_.tolist(), fitted.score(train, known)) == (["far", "near"], 1)
    assert fitted.score(test, np.where(beside_nitrogen(test), "near", "far")) > 0.99
    assert fitted.features_.transform(test).shape == (test.n_vertices, len(fitted.features_.get_feature_names_out()))
    why = fitted.explain(test)
    np.testing.assert_allclose(why.shares.sum(axis=1) + why.constants, why.scores, atol=1e-3)
    assert np.diff(why.shares.indptr).max() <= 3


def test_vertices_get_numbers_and_unknown_ones_are_left_out(rings):
    train, test = rings
    targets = np.where(np.arange(train.n_vertices) % 2, np.nan, 5 + beside_nitrogen(train))
    fitted = SomRegressor(SomTransformer(**SETTINGS), per="vertex").fit(train, targets)
    assert min(fitted.score(test, 5 + beside_nitrogen(test)), fitted.score(train, targets)) > 0.95


def test_per_vertex_a_graph_s_class_is_that_of_all_its_vertices(rings, pooled):
    train = without_copies(rings[0])
    share = np.mean(train.classes[train.graph_index] == "active")
    assert Predictor(pooled, train, of="classes", per="vertex").held_out["trivial_accuracy"] == max(share, 1 - share)


def test_the_estimators_work_in_scikit_learn_and_regression_keeps_the_size(rings):
    train = rings[0]
    classifier = SomClassifier(SomTransformer(**SETTINGS), kernel="minmax")
    assert cross_val_score(classifier, train, train.classes, cv=2, scoring="roc_auc").min() > 0.99
    chains = Graphs.from_sequences([["a"] * n for n in range(1, 21)])
    fitted = clone(SomRegressor(SomTransformer(grid=(5, 4)))).fit(chains[::2], np.arange(1, 21, 2))
    np.testing.assert_allclose(fitted.predict(chains[3:-1:2]), np.arange(4, 20, 2), atol=0.5)
    assert SomRegressor().set_params(features__seed=3).features.seed == 3


def test_any_transformer_serves_the_linear_classifier(rings):
    union = make_union(*(SomTransformer(seed=seed, **SETTINGS) for seed in (0, 1)))
    assert SomClassifier(union).fit(rings[0]).score(rings[1], rings[1].classes) == 1
    with refused("must be a SomTransformer"):
        SomClassifier(union, kernel="minmax").fit(rings[0])


def test_large_data_is_mapped_in_parts_and_trains_the_default_stack_by_a_sample(rings, pooled, monkeypatch):
    whole = Predictor(pooled, rings[0]).predict(rings[1])
    monkeypatch.setattr("somsd_jax._prediction.features._VERTICES_AT_ONCE", 150)
    monkeypatch.setattr("somsd_jax._prediction.stack._MOST_VERTICES", 300)
    np.testing.assert_array_equal(Predictor(pooled, rings[0]).predict(rings[1]), whole)
    fitted = SomRegressor().fit(rings[0])
    assert fitted.features_.model_.lattice.n_units < 200  # The default for all 1,200 vertices is about 350.
    targets = without_copies(rings[0]).targets
    assert fitted.predictor_.held_out["trivial_rmse"] == pytest.approx(targets.std() / (1 - 1 / len(targets)))


def test_the_default_stack_reads_as_many_levels_as_help(rings):
    fitted = SomRegressor().fit(rings[0][:40])
    assert (len(fitted.features_.model_.levels), fitted.predictor_.levels) == (5, 3)
    assert fitted.score(rings[1], rings[1].targets) > 0.9


def test_evaluate_and_sweeps_score_targets(rings, pooled):
    train, test = (part.with_classes(None) for part in rings)
    report = somsd.evaluate(pooled, train, test)
    rmse = np.sqrt(np.mean((Predictor(pooled, train).predict(test) - test.targets) ** 2))
    assert (report["accuracy"], report["targets"]["rmse"]) == (None, pytest.approx(rmse))
    assert report["targets"]["trivial_rmse"] == pytest.approx(
        np.sqrt(np.mean((test.targets - train.targets.mean()) ** 2))
    )
    axes = {f"{name}s": [value] for name, value in SETTINGS.items()}
    assert somsd.sweep(train, seeds=[0], test=test, **axes)["rmse"].iloc[-1] == pytest.approx(rmse)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model, graphs: Predictor(model, graphs, per="vertex"), "no vertex has any targets"),
        (lambda model, graphs: Predictor(model, graphs[0]), "at least two"),
        (lambda model, graphs: Predictor(model, graphs, kernel="rbf"), "one of minmax"),
        (lambda model, graphs: Predictor(model, graphs, of="classes").explain(graphs, "x"), "no class 'x'"),
        (lambda model, graphs: somsd.find_markers(model, graphs, alpha=0), "alpha"),
        (lambda _, graphs: SomClassifier(classifier=SomClassifier(), kernel="minmax").fit(graphs), "not both"),
        (lambda _, graphs: SomRegressor().fit(graphs, [1, 2]), "40 numbers"),
    ],
)
def test_mistakes(rings, pooled, call, message):
    with refused(message):
        call(pooled, rings[1])


def test_a_fragment_is_found_in_graphs_with_cycles(rings, pooled):
    train, test = rings
    fragment = test.substructure(0, 1)
    assert (fragment.vertex_ids.tolist(), len(fragment.edges.child)) == ([0, 1, test[0].n_vertices - 1], 4)
    found = somsd.SearchIndex(pooled, train).occurrences(test, 0, 200)
    wanted = sorted(fragment.categories[:, 0])
    expected = [g for g, ring in enumerate(train) if sorted(ring.substructure(0, 1).categories[:, 0]) == wanted]
    assert [(match.graph, match.vertex) for match in found if match.identical] == [(g, 0) for g in expected]
    assert [match.score for match in found] == sorted((match.score for match in found), reverse=True)
    assert 0 < found[len(expected)].score < 1
    assert somsd.SearchIndex(pooled, train).occurrences(fragment, 0, 1)[0][:3] == found[0][:3]


def test_a_small_ring_is_not_identical_to_a_part_of_a_large_one(pooled):
    def ring(n):
        return Graphs.from_edges(["C"] * n, [(v, (v + 1) % n) for v in range(n)], directed=False, graph_ids=[n])

    found = somsd.SearchIndex(pooled, somsd.concatenate([ring(9), ring(4)])).occurrences(ring(4), 0, 13, steps=2)
    assert [(match.graph, match.identical) for match in found] == [(4, True)] * 4 + [(9, False)] * 9


@pytest.mark.filterwarnings("ignore:.*folded")
@pytest.mark.parametrize(("degrees", "slots"), [([2, 6], 6), ([2, 30], 3), ([2] * 200 + [10], 8)])
def test_automatic_slots_fold_only_long_lists(degrees, slots):
    graphs = Graphs.from_nested([("a", ["b"] * degree) for degree in degrees])
    assert somsd.fit(graphs, seed=0, grid=(5, 4), rule=somsd.Batch(epochs=1), slots="auto").n_slots == slots


def test_a_target_marker_s_p_is_fisher_s_for_a_tail_times_the_tests(rings, pooled):
    from scipy.stats import fisher_exact

    train = without_copies(rings[0])
    train = train.with_targets(np.minimum(train.targets.round(), 3))  # Two values, so a high tail and a low one.
    best, holds = somsd.find_markers(pooled, train, of="targets")[0], somsd.embed(pooled, train).toarray() > 0
    inside, is_high = holds[:, best.level * 96 + best.y * 12 + best.x], train.targets == 3
    table = [[np.sum(a & b) for b in (is_high, ~is_high)] for a in (inside, ~inside)]
    expected = fisher_exact(table, "greater" if best.mean > best.base else "less").pvalue * 2 * holds.any(axis=0).sum()
    assert (best.p, best.mean) == pytest.approx((expected, train.targets[inside].mean()), 1e-6, 0)


def test_a_p_too_small_for_a_float_still_ranks():
    log_p = _log_tail(*np.array([[2000, 2000, 2000, 4000], [1000, 1000, 1000, 2000], [2, 2, 2, 4]], float).T)
    np.testing.assert_allclose(log_p, [-math.log(math.comb(2 * n, n)) for n in (2000, 1000, 2)])
