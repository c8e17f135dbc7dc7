import os
from pathlib import Path

import pandas as pd
import pytest

import somsd_jax as somsd
from tests.support import assert_same_model

SMALL = "small.txt --grid 5x4 --epochs 3"
SWEEP = f"sweep {SMALL} -o runs.csv --seeds 2"


def test_the_command_gives_the_table_of_sweep_and_its_summaries(run):
    command = f"{SWEEP} --test small.txt --mu auto 0.25 --restarts 1 2 --restarts-by E"
    assert "accuracy" in run(command).out
    graphs, vary = somsd.read("small.txt"), {"restarts": [1, somsd.Restarts(2, "E")]}
    options = {"grids": [(5, 4)], "rules": [somsd.Batch(epochs=3)], "mus": [None, 0.25], "test": graphs}
    table = somsd.sweep(graphs, seeds=range(2), vary=vary, **options, path="runs.csv").sort_values(
        "restarts", kind="stable"
    )
    assert len(table) == len(pd.read_csv("runs.csv")) == 8
    out = run(f"{command} --show E_som --baseline mu=auto restarts=1 --style latex").out
    assert somsd.format_table(somsd.summarize(table, "E_som"), "latex") in out
    assert out.endswith("% E_som: total input error, sum over the vertices\n")
    assert somsd.format_table(somsd.compare(table, "E_som", {"mu": "automatic", "restarts": 1}), "latex") in out
    assert "mu has the values automatic, 0.25. The runs are in runs.csv" in run(f"{command} --baseline mu=.5", 2).err


def test_monitors_are_printed_or_written(run):
    command = f"{SWEEP} --seed 5 --monitor e --monitor-data small.txt"
    assert "test_e" in run(command).out.partition("Means by epoch")[2]
    assert run(f"{command} --history epochs.csv --quiet").out == ""
    epochs = pd.read_csv("epochs.csv")
    assert epochs[["seed", "epoch"]].to_numpy().tolist() == [[seed, epoch] for seed in (5, 6) for epoch in (1, 2, 3)]
    assert epochs["e"].equals(epochs["test_e"])


def test_a_strength_goes_to_the_supervised_runs_and_a_stream_gets_one_table(run):
    source, sink = os.pipe()
    assert run(f"sweep {SMALL} -o /dev/fd/{sink} --seeds 1 --supervised none append --strength 0.5 2").out == ""
    os.close(sink)
    with os.fdopen(source) as stream:
        table = pd.read_csv(stream)[["supervised", "strength"]].fillna(0)
    assert table.to_numpy().tolist() == [["none", 0], ["append", 0.5], ["append", 2]]


def test_train_restarts_as_fit_does(run):
    run(f"train {SMALL} -o model.npz --restarts 3 --restarts-by E")
    options = {"grid": (5, 4), "rule": somsd.Batch(epochs=3), "restarts": somsd.Restarts(3, "E")}
    assert_same_model(somsd.load("model.npz"), somsd.fit(somsd.read("small.txt"), seed=0, **options))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--seeds 0", "--seeds must be"),
        ("--baseline batch", "such as rule=batch"),
        ("--confidence 95", "between 0 and 1"),
        ("--history epochs.csv", "needs --monitor"),
        ("--restarts-by e", "add --restarts"),
        ("--restarts 2 --restarts-by accuracy", "there is no index 'accuracy'"),
        ("--rate 0.5", "the batch rule has no rate"),
        ("-o small.txt", "already reads or writes"),
    ],
)
def test_mistakes_are_refused_before_any_run(run, tmp_path, flags, message):
    assert message in run(f"{SWEEP} {flags}", 2).err
    assert not (tmp_path / "runs.csv").exists()


def test_a_sweep_scores_graphs_where_the_vertices_have_classes_too(run):
    rows = (f"{g},{v},{'' if v == 0 else 0},{g % 2 + v / 4},{'ab'[(g + v) % 2]}" for g in range(6) for v in range(2))
    Path("classed.csv").write_text("\n".join(["graph,id,parent,x,class", *rows]))
    command = "sweep classed.csv --test classed.csv --grid 5x4 --epochs 3 --seeds 1"
    run(f"{command} -o vertices.csv")
    run(f"{command} -o graphs.csv --per graph")
    assert pd.read_csv("graphs.csv")["run"][0] != pd.read_csv("vertices.csv")["run"][0]
    assert pd.read_csv("graphs.csv")["accuracy"][0] == 1
