import shutil
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Context
from tests.support import BATCH_UPDATE, DATA, random_dags, refused, traced_at_most

SMALL = {"grids": [(5, 4)], "rules": [Batch(epochs=3)]}


def read_exactly(path):
    table = pd.read_csv(path, dtype=object)
    # Python reads a float's last digit, which not every version of pandas does.
    return table.astype(dict.fromkeys(pd.read_csv(path).select_dtypes("number"), float))


def results(table):
    return table.drop(columns="seconds").sort_values(["run", "level"], ignore_index=True)


def test_a_row_is_a_level_of_a_fitted_and_evaluated_run(dags, tmp_path):
    options = {"seeds": [3, 1], "mus": [None, 0.25], "contexts": [None, Context(levels=2)], "test": dags, **SMALL}
    table = somsd.sweep(dags, **options, path=tmp_path / "table.csv")
    assert table["seed"].tolist() == [3, 1] * 2 + [3, 3, 1, 1] * 2
    assert table["mu"].tolist()[:4] == ["automatic", "automatic", "0.25", "0.25"]
    assert set(table["somsd_jax"]) == {somsd.__version__}

    model = somsd.fit(dags, seed=1, grid=(5, 4), rule=Batch(epochs=3), mu=0.25, context=Context(levels=2))
    level, row = somsd.evaluate(model, dags, dags)["levels"][1], table.iloc[-1]
    assert row[["context", "level", "width", "height", "rule", "epochs"]].tolist() == ["parents", 1, 5, 4, "batch", 3]
    assert row[["mu1", "mu2", "mu3"]].tolist() == list(model.mu)
    assert row[["E_som", "C_pi_2", "accuracy"]].tolist() == [level["E_som"], level["C_pi"]["2"], level["accuracy"]]

    pd.testing.assert_frame_equal(results(somsd.sweep(dags, **options, workers=1)), results(table))
    assert len(pd.read_csv(tmp_path / "table.csv")) == 12


def test_runs_that_differ_within_an_epoch_are_told_apart(dags):
    rates = [
        somsd.Decay(1, 0.5, "linear"),
        somsd.Decay(1, 0.5, "exponential"),
        lambda t: 1 / (1 + t),
        lambda t: 1 / (1 + 2 * t),
    ]
    table = somsd.sweep(dags, seeds=[0], grids=[(5, 4)], rules=[somsd.Online(epochs=1, rate=rate) for rate in rates])
    assert table["rate_decay"].tolist() == ["linear", "exponential", "custom", "custom"]
    assert table["final_rate"].nunique() == 3


def test_any_setting_of_fit_can_vary(dags, tmp_path):
    weights = np.arange(len(dags)) % 3 + 1
    vary = {
        "start": ["random", "pca"],
        "sample_weight": {"None": None, "007": weights},
        "restarts": [1, somsd.Restarts(2, by="E")],
        "labels": [somsd.Labels(scale="standard")],
    }
    options = {"seeds": [2], **SMALL, "path": tmp_path / "table.csv"}
    table = somsd.sweep(dags, vary=vary, **options)
    assert table["start"].tolist() == ["random"] * 4 + ["pca"] * 4
    assert table["sample_weight_name"].tolist() == ["None", "None", "007", "007"] * 2
    assert table[["restarts", "restarts_by", "scale"]].iloc[-1].tolist() == [2, "E", "standard"]
    assert somsd.summarize(table, "e").index.names == ["sample_weight_name", "start", "restarts"]
    last = {"start": "pca", "sample_weight": weights, "restarts": vary["restarts"][1], "labels": vary["labels"][0]}
    model = somsd.fit(dags, seed=2, grid=(5, 4), rule=Batch(epochs=3), **last)
    expected = somsd.evaluate(model, dags)["levels"][0]["E_som"]
    assert table["E_som"].iloc[-1] == somsd.sweep(dags, **last, **options)["E_som"].item() == expected
    pd.testing.assert_frame_equal(somsd.sweep(dags, vary=vary, **options), table)
    assert set(somsd.sweep(dags, **options)) == set(somsd.sweep(dags, seeds=[2], **SMALL))


def test_the_monitors_values_survive_in_the_file(dags, tmp_path):
    monitors, path = [somsd.Monitor(dags, ["C_pi_1", "accuracy"])], tmp_path / "table.csv"
    options = {"contexts": [Context(levels=2)], "path": path, **SMALL}
    with refused("the table has no history"):
        somsd.by_epoch(somsd.sweep(dags, seeds=[0], **options))
    first = somsd.sweep(dags, seeds=[0], monitors=monitors, **options)
    table = somsd.sweep(dags, seeds=[0, 1], monitors=monitors, **options)
    assert table["seconds"][0] == first["seconds"][0]
    epochs = somsd.by_epoch(table)
    model = somsd.fit(dags, seed=0, grid=(5, 4), rule=Batch(epochs=3), context=Context(levels=2), monitors=monitors)
    for name in "epoch", "label_error", "mu1", "C_pi_1", "accuracy":
        assert epochs[name][:6].tolist() == [value for level in model.levels for value in level.history[name]]
    assert "E_som" not in epochs
    assert somsd.summarize(epochs, "C_pi_1").index.names == ["level", "epoch"]
    assert len(somsd.by_epoch(pd.read_csv(path))) == 12
    assert "e" in somsd.by_epoch(somsd.sweep(dags, seeds=[0], monitors=[somsd.Monitor(dags, ["e"])], **options))


def test_runs_of_one_shape_compile_once(dags):
    with traced_at_most(1, BATCH_UPDATE):
        options = {"grids": [(6, 1)], "rules": [Batch(epochs=2)], "backend": "jax"}
        somsd.sweep(dags, seeds=range(3), mus=[0.1, 0.5], workers=2, **options)


@pytest.mark.parametrize("version", [2, 3])
def test_a_released_table_is_reused_whole_and_extended(tmp_path, version):
    path = shutil.copy(DATA / f"version-{version}" / "sweep.csv", tmp_path)
    stored, contexts = read_exactly(path), [None, Context("pooled", levels=2, anchors=3)]
    options = {"grids": [(5, 4)], "rules": [Batch(epochs=5), somsd.Online(epochs=2)], "contexts": contexts}
    table = somsd.sweep(somsd.read(DATA / "small.txt"), seeds=[0, 1], **options, recipe="papers", path=path)
    assert len(table) == 2 * len(stored)
    assert set(table) - set(stored) <= {"backend"}
    kept = read_exactly(path).loc[stored.index, stored.columns]
    pd.testing.assert_frame_equal(kept, stored, check_dtype=False, check_exact=True)
    assert sorted(table["seconds"][table["seed"] == 0]) == sorted(stored["seconds"])


def test_a_table_of_format_version_4_is_reused_with_its_names(tmp_path):
    path = shutil.copy(DATA / "version-4" / "sweep.csv", tmp_path)
    stored, rules = read_exactly(path), {"=1+1": Batch(epochs=5), "a\rb": somsd.Online(epochs=2)}
    graphs, options = somsd.read(DATA / "version-2" / "trees.csv"), {"seeds": [0], "grids": [(5, 4)], "path": path}
    table = somsd.sweep(graphs, rules=rules, recipe="papers", **options)
    assert table["rule_name"].tolist() == list(rules)
    assert table["seconds"].tolist() == stored["seconds"].tolist()
    assert somsd.sweep(graphs, rules=[Batch(epochs=5)], **options)["recipe"].tolist() == ["auto"]
    assert len(read_exactly(path)) == 3


def test_a_table_is_reused_only_for_the_same_data_and_settings(dags, tmp_path):
    path = tmp_path / "table.csv"
    first = somsd.sweep(dags, seeds=[0], path=path, test=dags, **SMALL)
    stamp = path.stat().st_mtime_ns
    pd.testing.assert_frame_equal(somsd.sweep(dags, seeds=[0], path=path, test=dags, **SMALL), first)
    assert path.stat().st_mtime_ns == stamp

    other = random_dags(0, offset=1.0).graphs
    for graphs, test, depth in (other, dags, 2), (dags, other, 2), (dags, None, 2), (dags, dags, 1):
        assert len(somsd.sweep(graphs, seeds=[0], path=path, test=test, depth=depth, **SMALL)) == 1
    assert pd.read_csv(path)["run"].nunique() == 5
    shallow = somsd.sweep(dags, seeds=[0], depth=1, path=path, **SMALL)
    pd.testing.assert_frame_equal(somsd.sweep(dags, seeds=[0], depth=1, path=path, **SMALL), shallow, check_like=True)


@pytest.mark.slow
def test_a_killed_sweep_resumes_without_repeating_or_losing_a_run(tmp_path):
    path, graphs = tmp_path / "table.csv", somsd.read(DATA / "small.txt")
    options = {"seeds": range(12), "grids": [(5, 4)]}
    script = f"import sys, somsd_jax as s; s.sweep(s.read(sys.argv[1]), **{options}, path=sys.argv[2])"
    with subprocess.Popen([sys.executable, "-c", script, DATA / "small.txt", path]) as process:
        while process.poll() is None and not path.exists():
            time.sleep(0.01)
        process.kill()
    finished = path.read_text().splitlines()
    assert 1 < len(finished) < 13
    resumed = somsd.sweep(graphs, **options, path=path)
    assert path.read_text().splitlines()[: len(finished)] == finished
    assert len(pd.read_csv(path)) == 12
    pd.testing.assert_frame_equal(results(resumed), results(somsd.sweep(graphs, **options)))


@pytest.mark.parametrize(
    "damage", [lambda _: "name,age\nx,1\n", lambda text: text[:-40], lambda text: text.replace(",", ";")]
)
def test_a_file_that_is_not_a_whole_table_is_refused_and_kept(dags, tmp_path, damage):
    path = tmp_path / "table.csv"
    somsd.sweep(dags, seeds=[0], path=path, **SMALL)
    path.write_text(content := damage(path.read_text()))
    with refused("table.csv: not the table of a sweep, or damaged"):
        somsd.sweep(dags, seeds=[1], path=path, **SMALL)
    assert path.read_text() == content


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": 5}, "seeds must be a list"),
        ({"vary": {"seed": [1]}}, "a setting to vary must be"),
        ({"vary": {"start": "pca"}}, "must be a list of the values"),
        ({"vary": {"slots": {1: 2}}}, "must be text"),
        ({"vary": {"grid": [(3, 3)]}}, "also given as grids="),
        ({"vary": {"slots": [2]}, "slots": 3}, "also given as slots="),
        ({"monitors": ["e"]}, "a monitor must be"),
        ({"mus": []}, "mus holds no value"),
        ({"mus": [0.5, 7]}, "from 0 to 1"),
        ({"grids": (5, 4)}, "the grid must be"),
        ({"test": somsd.Graphs.from_arrays([1], classes="a")}, "labels have width 1"),
        ({"test": somsd.Graphs.from_arrays([[1, 2]])}, "no graph of the test set"),
        ({"contexts": [None, Context(parent_slots=0)]}, "the model has 0 parent slots"),
    ],
)
def test_bad_settings_are_refused_before_any_run(dags, tmp_path, options, message):
    with refused(message):
        somsd.sweep(dags, **{"seeds": [0], **SMALL} | options, path=tmp_path / "table.csv")
    assert not list(tmp_path.iterdir())
