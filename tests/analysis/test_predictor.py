"""What a predictor says besides its predictions, how it is scored, and its file."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import metrics
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier

import somsd_jax as somsd
from somsd_jax import Predictor
from somsd_jax._prediction import scores
from somsd_jax._prediction.readout import best_readout
from somsd_jax._prediction.review import review, with_measured
from somsd_jax.estimators import SomClassifier, SomRegressor, SomTransformer
from tests.support import DATA, refused

SMALL = {"grid": (5, 4), "rule": somsd.Batch(epochs=5)}
FIXED = {"kernel": "minmax", "spread": 1}


def table(seed, n=240):
    """Only the kind tells `y` and `sign`. Each site shifts `shifted`, and `trend` grows with the day."""
    rng = np.random.default_rng(seed)
    kinds, days = rng.integers(4, size=n), rng.permutation(n)
    sites = np.arange(n) % 12
    columns = {"kind": np.array(list("abcd"))[kinds], "x": sites + rng.normal(size=n) / 100}
    columns |= {"y": kinds + rng.normal(size=n) / 10, "sign": np.where(kinds < 2, "low", "high")}
    columns |= {"site": [f"s{site}" for site in sites], "shifted": np.cos(2.5 * sites), "trend": days / n}
    columns["day"] = (np.datetime64("2020-01-01") + days).astype(str)
    return pd.DataFrame(columns | {"part": np.where(np.arange(n) % 4, "Train", "Test")})


def read(frame, **answers):
    return somsd.read(frame, label=["kind", "x"], **answers)


@pytest.fixture(scope="module")
def model():
    return somsd.fit(read(table(0)), seed=0, grid=(12, 8))


@pytest.fixture(scope="module")
def several(model):
    frame = table(0)
    frame.loc[::3, "y"], frame.loc[1::3, "sign"] = np.nan, None
    with pytest.warns(UserWarning, match="bound"):
        graphs = read(frame.astype(object).replace({frame["shifted"][0]: ">1"}), class_="sign", target=["y", "shifted"])
    return Predictor(model, graphs, of="both")


def test_several_answers_with_gaps_share_one_table(several):
    frame = table(1, 40)
    found = several.table(read(frame))
    names = "graph sign_prediction sign_p_high sign_p_low y_prediction y_low y_high shifted_prediction shifted_low"
    assert list(found) == [*names.split(), "shifted_high", "familiarity"]
    assert np.mean(found["sign_prediction"] == frame["sign"]) > 0.75
    np.testing.assert_allclose(found["y_prediction"], several["y"].predict(read(frame)), atol=1e-9)
    assert several["shifted"].score(read(frame, target=["y", "shifted"]))["rmse"] < 0.5
    held = several["y"].held_out_table()
    assert held.index.tolist() == [k for k in range(240) if k % 3]
    assert np.sqrt(np.mean((held["truth"] - held["prediction"]) ** 2)) == pytest.approx(several["y"].held_out["rmse"])
    with refused(r"has 3 answers; use table, or take one as in predictor\['sign'\]"):
        several.predict(read(frame))
    with refused("the data's target is y; read it with target='shifted'"):
        several["shifted"].score(read(frame, target="y"))


def test_further_answers_and_a_split_stay_out_of_the_label():
    frame = table(0).drop(columns=["site", "day", "trend"])
    graphs = somsd.read(frame, class_="sign", target=["y", "shifted"], aside="part")
    assert graphs.label_names + graphs.category_names == ("x", "kind")
    with refused("shifted is the target, so a map must not read it"):
        somsd.read(frame, label="shifted", target=["y", "shifted"])


@pytest.mark.filterwarnings("ignore:.*rare or unseen")
def test_what_training_never_held_is_unfamiliar(several):
    query = read(pd.DataFrame({"kind": ["a", "z", "a"], "x": [3, 3, 9999]}))
    with pytest.warns(UserWarning, match="2 graph.* such as kind z in graph 1; their familiarity is 0"):
        assert several.table(query)["familiarity"].tolist() == [1, 0, 0]
    known, _, far = several["sign"].reasons(query)
    assert (known.count("is low (100% alike)"), far.startswith("never seen in training: x 9999 (seen: ")) == (3, True)
    places = several["sign"].nearest(query[0], 2).places[0]
    assert table(0)["kind"][places].tolist() == ["a", "a"]


def test_a_split_by_group_holds_out_what_a_random_one_leaks(model):
    graphs = read(table(0), target="shifted")
    at_random, by_site = (Predictor(model, graphs, split=split, kernel="minmax") for split in ("random", "group:site"))
    assert at_random.held_out["rmse"] < 0.5 * at_random.held_out["trivial_rmse"]
    assert by_site.held_out["rmse"] > by_site.held_out["trivial_rmse"]
    assert by_site.speaks_for == "data with a new value of site"


def test_a_group_s_own_mean_reaches_neither_its_predictions_nor_the_trivial_guess(model):
    frame = table(0, 60).assign(site=np.arange(60) % 2, y=np.arange(60) % 2 * 10)
    scores = Predictor(model, read(frame, target="y"), split="group:site", **FIXED).held_out
    assert (scores["rmse"], scores["trivial_rmse"]) == pytest.approx((10, 10), rel=1e-3)


def test_an_answer_is_known_in_any_case_of_letters(model):
    predictor, frame = Predictor(model, read(table(0, 60), class_="SIGN"), **FIXED), table(1, 20)
    for graphs in read(frame), read(frame, class_="Sign"), read(frame, class_="part"):
        truth = review(predictor, with_measured(predictor, graphs)).truth
        assert np.array(predictor.classes)[truth].tolist() == frame["sign"].tolist()
    with refused("the data's class is part"):
        predictor.score(graphs)


def test_a_split_in_time_predicts_the_later_half_from_the_past(model):
    frame = table(0)
    predictor = Predictor(model, read(frame, target="trend"), split="time:day", **FIXED)
    held = predictor.held_out_table()
    assert held.index.tolist() == np.flatnonzero(frame["trend"] >= 0.5).tolist()
    assert (held["prediction"] < held["truth"]).all()


def test_a_test_set_is_scored_and_never_learned():
    frame = table(0)
    is_test = frame["part"] == "Test"
    predictor = somsd.learn(read(frame, target="y"), seed=0, split="part", kernel="minmax", **SMALL)
    alone = somsd.learn(read(frame[~is_test], target="y"), seed=0, kernel="minmax", **SMALL)
    assert predictor.held_out == pytest.approx(alone.score(read(frame[is_test], target="y")))


@pytest.mark.parametrize(
    ("change", "split", "message"),
    [
        ({}, "grup", "no attribute 'grup' for the split.*a split is random, scaffold"),
        ({}, "scaffold", "needs molecules"),
        ({"site": "one"}, "group:site", "leaves nothing out, as all are in one group"),
        ({"site": [None, *"ab" * 5]}, "group:site", "site is empty for graph 0"),
        ({}, "time:site", "column site, 's0' is no number and no date"),
        ({"part": "train"}, "part", "marks nothing as test"),
        ({"part": ["tset", *["train"] * 10]}, "part", "has 'tset', which is not train, valid or test"),
    ],
)
def test_a_split_that_cannot_be_made(model, change, split, message):
    with refused(message):
        Predictor(model, read(table(0, 11).assign(**change), target="y"), split=split)


def test_a_class_for_each_row_is_refused_before_the_map(monkeypatch):
    monkeypatch.setattr("somsd_jax._prediction.stack.fit", None)
    with refused("240 of the 240 values of day occur once, so they are ids"):
        somsd.learn(read(table(0), class_="day"), seed=0)


def counts_with(seed, n):
    """Rows of counts, and a level from 0 to 1 that the first five columns tell."""
    rows = np.random.default_rng(seed).binomial(1, 0.3, (n, 30)) + np.eye(30)[-1]
    return csr_array(rows), rows[:, :5].mean(axis=1)


def test_a_rare_class_gets_true_probabilities_and_is_found():
    (rows, level), (new, new_level), rng = counts_with(0, 700), counts_with(1, 2000), np.random.default_rng(2)
    chances, true = 0.5 * level**2, 0.5 * new_level**2
    readout = best_readout(rows, (rng.random(700) < chances).astype(object), ["linear"])
    assert np.abs(readout.odds.probabilities(readout.scores(new))[:, 1] - true).mean() < 0.035
    found = readout.score(new, (rng.random(2000) < true).astype(object))
    assert (found["balanced_accuracy"] > 0.65, found["brier"] < found["trivial_brier"]) == (True, True)


def test_intervals_cover_nine_in_ten_and_widen_with_the_noise():
    def draw(seed, n):
        rng = np.random.default_rng(seed)
        is_noisy = np.arange(n) % 2
        rows = np.hstack([counts_with(seed, n)[0].toarray(), 9 * np.eye(2)[is_noisy]])
        return csr_array(rows), rows[:, 0] + rng.normal(size=n) * (0.2 + is_noisy)

    (rows, y), (new, truth) = draw(0, 500), draw(1, 1000)
    readout = best_readout(rows, y, ["minmax"])
    predicted = readout.predict(new)
    half = readout.half_widths(predicted, readout.nearest(new))
    assert np.mean(np.abs(predicted - truth) <= half) == pytest.approx(0.9, abs=0.035)
    assert half[1::2].mean() > 1.7 * half[::2].mean()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_scores_are_scikit_learn_s(n_classes):
    rng = np.random.default_rng(0)
    truth, weights = rng.integers(n_classes, size=60), rng.random(60)
    chances = rng.dirichlet(np.ones(n_classes), 12)[rng.integers(12, size=60)]
    rates = np.tile(np.eye(n_classes)[0], (60, 1))
    found = scores.of_classes(truth, chances.argmax(axis=1), chances, rates, weights)
    members = np.eye(n_classes)[truth]
    sought = slice(1 if n_classes == 2 else 0, None)
    expected = {
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, chances.argmax(axis=1), sample_weight=weights),
        "auc": metrics.roc_auc_score(members[:, sought], chances[:, sought], sample_weight=weights),
        "average_precision": metrics.average_precision_score(
            members[:, sought], chances[:, sought], sample_weight=weights
        ),
        "brier": np.average(((members - chances)[:, sought] ** 2).sum(axis=1), weights=weights),
        "trivial_auc": 0.5,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_saved_predictor_says_all_the_same(several, tmp_path):
    somsd.save(several, tmp_path / "p.npz")
    loaded, query = somsd.load(tmp_path / "p.npz"), read(table(1, 20))
    pd.testing.assert_frame_equal(loaded.table(query), several.table(query), check_exact=True)
    for name in several.answers:
        assert (loaded[name].held_out, loaded[name].reasons(query)) == (
            several[name].held_out,
            several[name].reasons(query),
        )
        pd.testing.assert_frame_equal(loaded[name].held_out_table(), several[name].held_out_table(), check_dtype=False)
    with refused("the file exists, and is not a model"):
        somsd.save(several.model, tmp_path / "p.npz")


@pytest.mark.parametrize(
    "estimator",
    [
        SomClassifier(decide="balanced").set_params(features__grid=(5, 4)),
        SomRegressor(SomTransformer(**SMALL, spread=1), kernel="linear"),
        SomTransformer(**SMALL, weighting="counts", labels=somsd.Labels(min_count=2)),
    ],
)
def test_a_fitted_estimator_is_saved_with_its_settings(estimator, tmp_path):
    frame = table(0, 40)
    X = frame[["kind", "x"]]
    fitted = clone(estimator).fit(X, frame["y"] if isinstance(estimator, SomRegressor) else frame["sign"])
    somsd.save(fitted, tmp_path / "e.npz")
    loaded = somsd.load(tmp_path / "e.npz")
    assert (type(loaded), repr(loaded)) == (type(fitted), repr(fitted))
    if isinstance(loaded, SomTransformer):
        assert (loaded.transform(frame) != fitted.transform(X)).nnz == 0
    else:
        np.testing.assert_array_equal(loaded.predict(frame), fitted.predict(X))


def test_code_is_not_saved(tmp_path):
    frame = table(0, 40)
    fitted = SomClassifier(SomTransformer(**SMALL), RidgeClassifier()).fit(frame[["kind", "x"]], frame["sign"])
    with refused("a file holds no code, and so no RidgeClassifier"):
        somsd.save(fitted, tmp_path / "e.npz")
    with refused("not been fitted"):
        somsd.save(SomRegressor(), tmp_path / "e.npz")
    with pytest.warns(UserWarning, match="the setting mu is not stored"):
        somsd.save(fitted.features_.set_params(mu=lambda epoch: 0.5), tmp_path / "e.npz")


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def with_header(**changes):
    def change(members):
        header = json.loads(np.load(io.BytesIO(members["predictor.npy"])).tobytes())
        (header if "version" in changes else header["readout"]).update(changes)
        members["predictor.npy"] = npy(np.frombuffer(json.dumps(header).encode(), np.uint8))

    return change


def with_member(name, content):
    return lambda members: members.update({f"{name}.npy": content})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (with_header(version=2), "format version 2, newer than this release's 1; upgrade"),
        (with_header(levels=10**9), "its levels must be a whole number from 1 to 1"),
        (with_header(kernel="rbf"), "its kernel must be one of"),
        (with_header(answers=[]), "it has no answer"),
        (with_member("units", npy([10**9])), "its units lie outside 0 to 95"),
        (with_member("units", npy([1]).replace(b"(1,), }" + b" " * 12, b"(1000000000000,), }")), "cannot reshape"),
        (with_member("answer_0_constant", npy(np.array([{}, {}]))), "and the type object"),
        (with_member("answer_1_terms", npy([1, np.nan, 1])), "not finite"),
        (None, "its members are compressed"),
    ],
)
def test_a_damaged_or_hostile_file_is_refused(several, tmp_path, change, message):
    somsd.save(several, path := tmp_path / "p.npz")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if change:
        change(members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_STORED if change else zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with refused(f"p.npz: .*{message}"):
        somsd.load(path)


@pytest.mark.filterwarnings("ignore:.*(rare or unseen|hold what the training)")
def test_the_files_of_version_1_predict_as_they_did():
    folder = DATA / "predictor-1"
    predictor, estimator = (somsd.load(folder / f"{name}.npz") for name in ("predictor", "estimator"))
    found = predictor.table(somsd.read(folder / "query.csv", like=predictor.model))
    pd.testing.assert_frame_equal(found, pd.read_csv(folder / "expected.csv"), check_dtype=False, atol=1e-5)
    assert estimator.predict(np.array([[0.5], [8.5]])).tolist() == ["low", "high"]
    assert (estimator.features.rule, estimator.kernel) == (somsd.Batch(epochs=5), "minmax")
