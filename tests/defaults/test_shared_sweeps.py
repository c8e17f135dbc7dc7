"""A sweep's table loses no run, keeps its text, and lends a run only to the same settings."""

import csv
import functools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Labels, Lattice
from somsd_jax._inputs.lattice import describe_lattice
from somsd_jax._model.run import Run
from somsd_jax._sweeps import identity
from somsd_jax._sweeps.table import SweepTable
from tests.cli.conftest import run  # noqa: F401
from tests.support import ROOT, tagged

SMALL = {"grids": [(5, 4)], "rules": [Batch(epochs=3)], "progress": False}
NAMES = ["=1+1", "'=1+1", "''@a", "'tis", "-x", "-1e-05", "a\rb", "\rc", "d\r\ne", ' "f", ', "NA", "007", "g\0h", "船"]


class Stretched(Lattice):
    def __init__(self, stretch):
        super().__init__(5, 4)
        units = np.arange(20)
        self.matrix = Lattice(5, 4).squared_distance(units[:, None], units) * stretch

    def squared_distance(self, a, b):
        return jnp.asarray(self.matrix)[a, b]


def cells_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_sweep_keeps_the_runs_that_another_finished_meanwhile(dags, tmp_path):
    path = tmp_path / "runs.csv"

    def other_sweep(model):
        somsd.sweep(dags, seeds=[7], path=path, **SMALL)
        return {}

    assert somsd.sweep(dags, seeds=[0], monitors=[other_sweep], path=path, **SMALL)["seed"].tolist() == [0]
    assert pd.read_csv(path)["seed"].tolist() == [7, 0]


def test_writers_at_the_same_moment_take_turns_whatever_they_call_the_file(tmp_path):
    (tmp_path / "link.csv").symlink_to(tmp_path / "runs.csv")

    def write(seed):
        table = SweepTable(tmp_path / ("link.csv" if seed % 2 else "runs.csv"))
        for run_id in (f"r{seed}-{k}" for k in range(10)):
            table.add({run_id: [{"run": run_id, "seed": seed, "level": 0, "levels": 1, "device": "cpu"}]})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert len(cells_of(tmp_path / "runs.csv")) == 40


def test_the_history_file_keeps_the_epochs_of_other_sweeps(run):  # noqa: F811
    for seed in 0, 1, 0:
        run(f"sweep small.txt --grid 5x4 --epochs 3 -o runs.csv --seeds 1 --seed {seed} --monitor e --history h.csv")
    assert pd.read_csv("h.csv")[["seed", "epoch"]].to_numpy().tolist() == [[s, e] for s in (0, 1) for e in (1, 2, 3)]


def test_names_come_back_exactly_and_no_spreadsheet_runs_them(dags, tmp_path):
    path = tmp_path / "runs.csv"
    options = SMALL | {"rules": dict.fromkeys(NAMES, Batch(epochs=3)), "path": path, "workers": 1}
    first = somsd.sweep(dags, seeds=[0], **options)
    assert first["rule_name"].tolist() == NAMES
    before = cells_of(path)
    assert [row["rule_name"] for row in before[:6]] == ["'=1+1", "''=1+1", "'''@a", "'tis", "'-x", "-1e-05"]
    somsd.sweep(dags, seeds=[1], path=path, **SMALL)
    assert cells_of(path)[:-1] == before
    pd.testing.assert_frame_equal(somsd.sweep(dags, seeds=[0], **options), first, check_exact=True)


def test_lattices_that_hold_different_matrices_are_different_runs(dags, tmp_path):
    options = SMALL | {"seeds": [0], "rules": [Batch(epochs=3, radius=2)], "path": tmp_path / "runs.csv"}
    table = somsd.sweep(dags, **options | {"grids": [Stretched(1), Stretched(9)]})
    assert table["run"].nunique() == table["lattice"].nunique() == table["E_som"].nunique() == 2
    assert len(somsd.summarize(table, "E_som")) == 2
    again = somsd.sweep(dags, **options | {"grids": [Stretched(9)]})
    assert again[["run", "seconds"]].iloc[0].tolist() == table[["run", "seconds"]].iloc[1].tolist()


def id_of_a_run_with_parts():
    graphs = somsd.Graphs.from_nested([("a", ["b", "c"])], classes=["x"])
    monitors = [somsd.Monitor(graphs, ["e"]), lambda model: somsd.evaluate(model, graphs)]
    return identity.digest(
        [Run(graphs, 0, grid=Stretched(2)).identity, describe_lattice(Stretched(2)), identity.describe_value(monitors)]
    )


def test_a_run_has_the_same_id_in_another_process():
    script = "from tests.defaults.test_shared_sweeps import *; print(id_of_a_run_with_parts())"
    environment = os.environ | {"PYTHONHASHSEED": "5"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment, text=True)
    assert printed.strip() == id_of_a_run_with_parts()


def test_a_run_is_not_lent_to_another_scaling_or_revision(dags, tmp_path, monkeypatch):
    options = SMALL | {"seeds": [0], "path": tmp_path / "runs.csv"}
    dags = tagged(dags)
    for scale in "none", "standard":
        somsd.sweep(dags, labels=Labels(scale=scale), **options)
    assert somsd.summarize(pd.read_csv(options["path"]), "e").index.tolist() == ["none", "standard"]
    monkeypatch.setattr(identity, "REVISION", identity.REVISION + 1)
    somsd.sweep(dags, labels=Labels(scale="none"), **options)
    assert len(cells_of(options["path"])) == 3


@pytest.mark.parametrize("form", ["closure", "partial"])
def test_monitors_of_one_source_that_hold_different_values_are_different_runs(dags, tmp_path, form):
    def constant(value, model):
        return {"constant": value}

    def monitor_of(value):
        return functools.partial(constant, value) if form == "partial" else lambda model: constant(value, model)

    for value in 1, 2, 1:
        table = somsd.sweep(dags, seeds=[0], monitors=[monitor_of(value)], path=tmp_path / "runs.csv", **SMALL)
        assert somsd.by_epoch(table)["constant"].tolist() == [value] * 3
    assert len(cells_of(tmp_path / "runs.csv")) == 2
