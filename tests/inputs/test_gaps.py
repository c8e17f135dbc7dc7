"""Numbers that some vertices lack."""

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Graphs, core, indices
from tests.support import refused

SMALL = {"seed": 0, "grid": (5, 4), "rule": somsd.Batch(epochs=5)}


def with_gaps(labels):
    with pytest.warns(UserWarning, match="a number is missing"):
        return Graphs.from_arrays(labels)


def inputs(model, graphs):
    (found,) = model.encode_levels(graphs)
    return np.asarray(core.build_inputs(found.packed, found.winners, model.lattice))


def test_a_gap_is_the_training_mean_and_a_mark(tmp_path):
    graphs = with_gaps({"a": [1, np.nan, 3, None], "b": [0, 0, 4, 4]})
    somsd.save(somsd.fit(graphs, **SMALL), tmp_path / "model")
    model = somsd.load(tmp_path / "model")
    assert model.label_columns == ("a", "b", "a: missing")
    assert inputs(model, graphs).tolist() == [[-1, -1, 0], [0, -1, 1], [1, 1, 0], [0, 1, 1]]
    assert inputs(model, graphs[1]).tolist() == [[0, -1, 1]]
    with refused("marks for gaps"):
        somsd.export(model, tmp_path / "model.net")
    with refused("graph 1, vertex 0: the authors' format has no gaps"):
        somsd.write(graphs, tmp_path / "data.txt")


def test_a_gap_that_training_never_saw_gets_the_mean_of_that_model_s_own_data():
    test, trainer = with_gaps([np.nan, 7]), core.trainer((5, 4), SMALL["rule"])
    for mean in 2, 20:
        graphs = Graphs.from_arrays([mean - 1, mean + 1])
        data = core.prepare(graphs)
        scanned = somsd.Model.from_state(core.train(trainer, 0, data)[0], data)
        for model in somsd.fit(graphs, **SMALL), scanned:
            with pytest.warns(UserWarning, match="never was in training"):
                assert inputs(model, test).tolist() == [[mean], [7]]
    with refused("knows no mean"):
        core.pack(test)


def test_everything_works_with_gaps(dags, tmp_path):
    with pytest.warns(UserWarning, match="missing"):
        graphs = dags.with_labels(np.where(np.arange(dags.n_vertices)[:, None] % [3, 99] == 1, np.nan, dags.labels))
    model = somsd.fit(graphs, **SMALL, start="pca")
    winners, (level,) = model.encode(graphs), somsd.evaluate(model, graphs)["levels"]
    assert np.isfinite(
        [level["E_somsd"], level["C_pi"]["1"], indices.path_variance(graphs, winners, 20, 1).value]
    ).all()
    assert np.isfinite(somsd.find_outliers(model, graphs).scores).all()
    assert all(found[0].identical for found in somsd.SearchIndex(model, graphs).similar(graphs, 1))
    somsd.write_report(model, graphs, tmp_path / "map.html")
    with pytest.warns(UserWarning, match="missing"):
        np.testing.assert_array_equal(somsd.from_networkx(somsd.to_networkx(graphs)).labels, graphs.labels)


def test_a_later_file_may_lack_the_number_altogether(tmp_path):
    (path := tmp_path / "a.json").write_text('{"kind": "a", "children": [{"kind": "b", "value": 2}]}')
    with pytest.warns(UserWarning, match="value on 1 of 2"):
        model = somsd.fit(graphs := somsd.read(path), **SMALL)
    path.write_text('{"kind": "a", "children": []}')
    np.testing.assert_array_equal(inputs(model, somsd.read(path, like=model))[0, :5], inputs(model, graphs)[0, :5])
