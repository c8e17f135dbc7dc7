"""What scikit-learn's users hand to an estimator."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import somsd_jax as somsd
from somsd_jax._prediction.holdout import Holdout
from somsd_jax._prediction.readout import best_readout
from somsd_jax._readers.samples import columns_of_samples, graphs_of_samples
from somsd_jax.estimators import SomClassifier, SomRegressor, SomTransformer
from tests.support import refused

FEATURES = SomTransformer(grid=(5, 4), rule=somsd.Batch(epochs=5))
KINDS = np.arange(18) % 3
FRAME = pd.DataFrame(
    {"source": KINDS * 1.5, "to": np.array(["a", None, "c"])[KINDS], "case": range(500, 518)}, index=range(90, 108)
)


def test_a_frame_has_a_graph_in_each_row_and_keeps_its_index():
    transformer = clone(FEATURES).set_output(transform="pandas")
    assert transformer.fit_transform(FRAME).index.tolist() == FRAME.index.tolist()
    assert transformer.model_.lattice.n_units == transformer.transform(FRAME[:2]).shape[1]


def test_later_frames_are_read_as_the_first_and_y_may_be_a_column():
    fitted = SomClassifier(FEATURES).fit(FRAME, pd.DataFrame({"y": KINDS}))
    assert fitted.predict(FRAME.iloc[[1], ::-1]).tolist() == [1]
    assert fitted.score(FRAME, KINDS[:, None]) == 1
    with refused("no attribute 'source'"):
        fitted.predict(FRAME[["to"]])


def test_arrays_and_lists_of_vectors_or_smiles():
    array = np.column_stack([KINDS, KINDS**2])
    fitted = SomRegressor().set_params(features__grid=(5, 4)).fit(array, KINDS[:, None] / 2)
    np.testing.assert_allclose(fitted.predict(array[:3].tolist()), [0, 0.5, 1], atol=0.01)
    smiles = pd.Series(["CCO", "CCN", "CCF"] * 3)
    fitted = SomClassifier(clone(FEATURES).set_params(context=somsd.Context("pooled", 1))).fit(smiles, KINDS[:9])
    assert fitted.predict(["NCC"]).tolist() == fitted.predict(pd.DataFrame({"drug": ["NCC"]})).tolist() == [1]


def test_text_with_gaps_is_a_category():
    for column in ["a", None], pd.Series(["a", np.nan]), pd.Series(["a", pd.NA], dtype="string"):
        graphs = somsd.Graphs.from_arrays(pd.DataFrame({"kind": column, "x": [1, 2]}))
        assert (graphs.categories.ravel().tolist(), graphs.category_names) == (["a", ""], ("kind",))


@pytest.mark.parametrize("options", [{}, {"classifier": RidgeClassifier()}])
def test_weights_decide_between_equal_rows(options):
    for heavy in 0, 1:
        y = np.arange(18) // 9
        fitted = SomClassifier(FEATURES, **options).fit(FRAME, y, sample_weight=np.where(y == heavy, 5, 1))
        assert fitted.predict(FRAME[:3]).tolist() == [heavy] * 3
    with refused("KNeighborsClassifier takes no sample_weight"):
        SomClassifier(FEATURES, KNeighborsClassifier()).fit(FRAME, y, sample_weight=np.ones(18))


def test_a_weight_in_the_read_out_is_a_repeat():
    rng = np.random.default_rng(0)
    rows, y, counts = csr_array(rng.integers(1, 4, (12, 5))), rng.normal(size=12), np.arange(12) % 3 + 1
    copies = np.repeat(np.arange(12), counts)
    weighted = best_readout(rows, y, ["minmax"], holdout=Holdout(np.arange(12), counts * 1.0, counts * 1.0))
    repeated = best_readout(rows[copies], y[copies], ["minmax"], holdout=Holdout(copies, np.ones(24), np.ones(24)))
    np.testing.assert_allclose(weighted.predict(rows), repeated.predict(rows), atol=1e-5)
    assert weighted.held_out == pytest.approx(repeated.held_out)


@pytest.mark.parametrize("classifier", [RidgeClassifier(), SVC(kernel="linear")])
def test_two_classes_of_any_linear_classifier_are_explained(classifier):
    fitted = SomClassifier(FEATURES, classifier).fit(FRAME, KINDS > 0)
    why = fitted.explain(FRAME, True)
    np.testing.assert_allclose(why.shares + why.constants, fitted.decision_function(FRAME), atol=1e-5)


def test_one_against_one_is_not_explained():
    with refused("SVC sets the classes one against one"):
        SomClassifier(FEATURES, SVC(kernel="linear")).fit(FRAME, KINDS).explain(FRAME)


@pytest.mark.parametrize("shaped", [pd.DataFrame, lambda columns: pd.DataFrame(columns).to_numpy()])
def test_a_column_of_smiles_is_found_again_in_one_small_row(shaped):
    pytest.importorskip("rdkit")
    X = shaped({"Drug": ["CCO", "c1ccccc1"]})
    graphs = graphs_of_samples(X)
    later = graphs_of_samples(shaped({"Drug": ["CO"]}), **columns_of_samples(X, graphs))
    assert (graphs.n_vertices, later.n_vertices) == (9, 2)


def test_a_feature_named_class_is_not_dropped_in_silence():
    X = pd.DataFrame({"age": [1.5, 2.5], "class": ["first", "third"]})
    with pytest.warns(UserWarning, match="the column class of X is taken as an answer"):
        SomTransformer()._training_graphs(X, [0, 1])
    SomTransformer()._training_graphs(X, X["class"])
