"""Vocabularies, scaling, vectors and wide vertices."""

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Graphs, Labels, core, indices
from tests.support import assert_same_graphs, assert_same_model, refused, tagged

QUICK = {"seed": 0, "grid": (5, 4), "rule": somsd.Batch(epochs=3)}


def inputs_of(model, graphs):
    (found,) = model.encode_levels(graphs)
    return np.asarray(core.build_inputs(found.packed, found.winners, model.lattice)), found.winners


def test_numbers_beside_categories_are_scaled_and_the_model_keeps_both(dags, tmp_path):
    graphs = tagged(dags)
    somsd.save(somsd.fit(graphs, **QUICK), tmp_path / "model")
    model = somsd.load(tmp_path / "model")
    assert_same_model(model, somsd.fit(graphs, **QUICK))
    assert model.vocabularies == (("a", "b", "c", "d"), ("l", "r"))
    assert model.label_columns[-3:] == ("side = l", "side = r", "side: other")
    scaled = (graphs.labels - graphs.labels.mean(axis=0)) / graphs.labels.std(axis=0)
    one_hot = np.hstack([graphs.categories[:, :1] == list("abcd?"), graphs.categories[:, 1:] == list("lr?")])
    few = graphs[:2]
    np.testing.assert_allclose(inputs_of(model, few)[0][:, :10], np.c_[scaled, one_hot][: few.n_vertices], atol=1e-6)


def test_numbers_that_are_alike_are_scaled_only_if_asked(dags, model):
    np.testing.assert_array_equal(inputs_of(model, dags)[0][:, :2], dags.labels)
    constant = dags.with_labels(np.c_[1e9 + dags.labels[:, 0], np.full(dags.n_vertices, 0.1)])
    inputs, _ = inputs_of(somsd.fit(constant, labels=Labels(scale="standard"), **QUICK), constant)
    np.testing.assert_allclose([inputs[:, :2].mean(axis=0), inputs[:, :2].std(axis=0)], [[0, 0], [1, 0]], atol=1e-5)


@pytest.mark.parametrize("labels", [Labels(min_count=2), Labels(max_categories=3)])
def test_rare_and_unseen_categories_share_one_entry_and_are_counted(labels):
    with pytest.warns(UserWarning, match="2 of the 4 values .* on 2 vertices, are rare or unseen"):
        model = somsd.fit(Graphs.from_arrays(["a", "a", "a", "other", "other", "c", "d"]), labels=labels, **QUICK)
    assert model.vocabularies == (("a", "other"),)
    with pytest.warns(UserWarning, match="2 of the 3 values .* on 3 vertices"):
        inputs, _ = inputs_of(model, Graphs.from_arrays(["other", "c", "new", "new"]))
    assert inputs.tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 1], [0, 0, 1]]


def test_vectors_replace_the_one_hot_code_and_are_saved(tmp_path):
    graphs = Graphs.from_arrays({"word": ["cat", "dog"]})
    labels = Labels(vectors={"word": {"dog": [3, 4], "cat": [1, 2], "fox": [5, 6]}})
    somsd.save(somsd.fit(graphs, labels=labels, **QUICK), tmp_path / "model")
    with pytest.warns(UserWarning, match="1 of the 3 values of word, such as 'elk', on 1 vertices, are without a"):
        inputs, _ = inputs_of(somsd.load(tmp_path / "model"), Graphs.from_arrays({"word": ["fox", "elk", "cat"]}))
    assert inputs.tolist() == [[5, 6], [0, 0], [1, 2]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vectors": {"tag": {"a": [1]}}}, r"given for 'tag', but the columns of categories are \['word'\]"),
        ({"vectors": {0: {"a": [1], "b": [1, 2]}}}, "vectors must"),
        ({"vectors": {0: {"a": [np.nan]}}}, "the vector of 'a' is not finite"),
        ({"vectors": {"a": [1, 2]}}, "a dict for each column"),
        ({"max_categories": 10**6}, "from 1 to 100000"),
        ({"scale": "unit"}, "one of auto, none, standard"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with refused(message):
        somsd.fit(Graphs.from_arrays({"word": ["a", "b"]}), labels=Labels(**options), **QUICK)


def test_another_kind_of_label_is_refused(dags, model):
    with refused(r"2 symbol\(s\) \(tag, side\), but the model has .* check --label"):
        model.encode(tagged(dags))


def test_the_indices_of_categories_are_those_of_their_one_hot_codes(dags, model):
    graphs, winners = tagged(dags), model.encode(dags)
    one_hot = np.hstack([graphs.categories[:, :1] == list("abcd"), graphs.categories[:, 1:] == list("lr")])
    dense = dags.with_labels(np.c_[dags.labels, one_hot])
    for index in indices.receptive_variance, indices.path_variance:
        np.testing.assert_allclose(index(graphs, winners, 20, 1).per_unit, index(dense, winners, 20, 1).per_unit, 1e-5)


def test_further_children_share_the_last_slot_at_their_mean_place():
    graphs = Graphs.from_nested([(0, [1, 5, None, 9, 20]), (0, [1, 2, 3]), (0, [4])])
    with pytest.warns(UserWarning, match="vertex 0: here and at 1 other vertices, 3 child links lie beyond .* 2 child"):
        model = somsd.fit(graphs, slots=2, **QUICK)
    with pytest.warns(UserWarning, match="folded into the last"):
        inputs, winners = inputs_of(model, graphs)
    places = model.lattice.coordinates(winners)
    np.testing.assert_allclose(inputs[0], [0, *places[1], *places[2:5].mean(axis=0)], atol=1e-6)


def test_a_strict_model_refuses_in_training_and_after_it_is_saved(dags, tmp_path):
    with refused("but the model has 2 child slots"):
        somsd.fit(dags, slots=2, strict=True, **QUICK)
    somsd.save(somsd.fit(dags, strict=True, **QUICK), tmp_path / "model")
    wide = Graphs.from_nested([((0, 0), [(1, 1)] * 4)])
    with refused("graph 0, vertex 0: it has a child at position 4, but the model has 3 child slots"):
        somsd.load(tmp_path / "model").encode(wide)
    with pytest.warns(UserWarning, match="folded"):
        somsd.load(tmp_path / "model").with_strict(False).encode(wide)


def test_parts_join_to_the_whole(dags):
    graphs = tagged(dags)
    assert_same_graphs(somsd.concatenate([graphs[:3], *graphs[3:]]), graphs)
    with refused(r"2 symbol\(s\) \(tag, side\), but the first set has"):
        somsd.concatenate([dags, graphs])
