"""Classification, the report of all indices, and monitors."""

import json

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Graphs, Monitor, Online, indices
from tests.support import random_dags, real, refused


@pytest.fixture
def line(tmp_path):
    """Three units, at 0, 4 and 10."""
    (tmp_path / "line.net").write_text("Dim=1\nXdim=3\nYdim=1\nTrainmu1=1\nmap\n0\n4\n10\n")
    return somsd.load(tmp_path / "line.net", label_width=1)


def points(values, classes=None, sizes=None):
    return Graphs.from_arrays(values, classes=classes, sizes=sizes)


def test_a_test_root_is_matched_only_to_units_that_won_training_roots(line):
    assert somsd.classify(line, points([0, 10], "AB"), points([4, 6])).predicted.tolist() == ["A", "B"]


def test_a_unit_takes_its_majority_class_and_the_first_of_equals(line):
    train = points([0, 0, 0, 10, 10, 4], ["b", "a", "b", "z", "c", None])
    result = somsd.classify(line, train, points([1, 4, 9, 9, 0], ["b", "a", "c", "new", None]))
    assert result.predicted.tolist() == ["b", "b", "c", "c", "b"]
    assert result.classes == ["a", "b", "c", "new", "z"]
    assert np.argwhere(result.confusion).tolist() == [[0, 1], [1, 1], [2, 2], [3, 2]]
    assert result.accuracy == 0.5


def test_sets_that_share_no_class_are_reported(line):
    with pytest.warns(UserWarning, match="share no class; their first are 0 and '0'"):
        somsd.classify(line, points([0], [0]), points([0], ["0"]))


def test_several_roots_vote(line):
    result = somsd.classify(line, points([0, 10], [10, 2]), points([0, 10, 10], sizes=[3]))
    assert (result.predicted.tolist(), result.classes) == ([2], [2, 10])


def test_accuracy_without_classes_says_which_set_lacks_them(line):
    with refused("no graph has any classes"):
        somsd.evaluate(line, points([0]), points([0], "a"))
    with refused("no graph of the test set has one"):
        somsd.evaluate(line, points([0], "a"), points([0]))


def test_the_authors_map_has_the_published_indices():
    model = somsd.load(real("ships/ships-24x16.net"), label_width=2)
    (level,) = somsd.evaluate(model, somsd.read(real("ships/ships.txt")))["levels"]
    for name, expected in json.loads(real("ships/ships-24x16.indices.json").read_text()).items():
        assert level[name] == pytest.approx(expected, rel=1e-6)


def test_the_report_is_json_and_holds_each_levels_indices(dags, stack):
    report = somsd.evaluate(stack, dags, dags, depth=3)
    assert json.loads(json.dumps(report, allow_nan=False)) == report
    for level, model in zip(report["levels"], stack.levels, strict=True):
        found = dags, model.encode(dags), 20
        assert level["C"] == {str(j): indices.receptive_variance(*found, j).value for j in (0, 1, 2)}
        assert level["C_pi_contributing"]["3"] == indices.path_variance(*found, 3).contributing_mean
        assert (level["e"], level["E"]) == (indices.subgraph_purity(*found).value, indices.graph_purity(*found).value)
        assert level["E_som"] > level["E_somsd"] == pytest.approx(level["E_somsd_per_vertex"] * dags.n_vertices)
        assert level["sigma_gamma"]["1"] is None
        assert "needs complete trees" in level["undefined"]["sigma_gamma_1"]
    assert report["accuracy"] == somsd.classify(stack, dags, dags).accuracy


@pytest.mark.parametrize("rule", [Batch(epochs=3), Online(epochs=3)])
def test_monitoring_records_the_indices_and_changes_nothing(dags, rule):
    other = random_dags(0, offset=1.0).graphs
    names = ["E_som", "E_somsd_per_vertex", "C_0", "C_pi_contributing_2", "e", "topographic_error", "accuracy"]
    monitors = [Monitor(dags, names), Monitor(other, names, prefix="test_", train=dags)]
    watched = somsd.fit(dags, seed=0, grid=(5, 4), rule=rule, monitors=monitors)
    assert watched.codebook.tobytes() == somsd.fit(dags, seed=0, grid=(5, 4), rule=rule).codebook.tobytes()
    for prefix, graphs in ("", dags), ("test_", other):
        (level,) = somsd.evaluate(watched, graphs)["levels"]
        level |= {"C_0": level["C"]["0"], "C_pi_contributing_2": level["C_pi_contributing"]["2"]}
        level["accuracy"] = somsd.classify(watched, dags, graphs).accuracy
        assert {name: watched.history[prefix + name][2] for name in names} == {name: level[name] for name in names}
    assert len(set(watched.history["E_som"])) == 3


def test_bad_monitors_are_refused(dags):
    with refused("there is no index 'Cpi'; the names are"):
        Monitor(dags, ["Cpi"])
    with refused("must be a list"):
        Monitor(dags, "e")
    with refused("a monitor must be a function"):
        somsd.fit(dags, seed=0, monitors=["e"])
    with refused("already has 'e'; give the monitor a prefix"):
        somsd.fit(dags, seed=0, grid=(5, 4), monitors=[Monitor(dags, ["e"])] * 2)


@pytest.mark.parametrize("function", [somsd.evaluate, somsd.embed, somsd.save, somsd.export])
def test_swapped_arguments_are_refused(dags, model, function):
    with refused("must be a Model.*; got Graphs"):
        function(dags, model)


def test_a_list_of_graphs_is_told_how_to_become_one_set(dags, model):
    with refused("must be Graphs, such as somsd.concatenate makes of a list"):
        somsd.evaluate(model, list(dags))
