"""Two real processes on loopback, against one."""

import signal
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import somsd_jax as somsd
from tests.support import assert_close_models, two_processes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="JAX's collectives on the CPU are tested on Linux")

TRAIN = "train trees --grid 5x4 --radius 2 --final-radius 1 --levels 2 --adaptive-mu --min-count 2"
SCRIPT = """
import sys, jax, numpy as np, somsd_jax as somsd
from somsd_jax._cli import main

rank, address = int(sys.argv[1]), sys.argv[2]
jax.config.update("jax_num_cpu_devices", 2)
jax.distributed.initialize(address, 2, rank, coordinator_bind_address=address, cluster_detection_method="deactivate")
assert main(f"{sys.argv[3]} --epochs 3 -o two.npz --shard".split()) == 0
assert main("map one.npz trees -o winners.csv --shard".split()) == 0
assert main("map one.npz broken -o none.csv --shard".split()) == 2
assert main(f"{sys.argv[3]} -o none.npz --seed {rank} --shard".split()) == 2

own, whole = somsd.read("trees", shard=True), somsd.read("trees")
winners = somsd.load("one.npz").encode(own)
np.save(f"variances-{rank}", somsd.indices.path_statistics(own, winners, 2, shard=True).variances)
options = {"seeds": range(3), "grids": [(5, 4)], "rules": [somsd.Batch(epochs=2)], "workers": 1}
somsd.sweep(whole, **options, path="sweep.csv", shard=True).to_pickle(f"sweep-{rank}")
"""


@pytest.fixture(autouse=True)
def trees(run):
    """The second half has a tag, a width and a range of numbers that the first lacks."""
    rng = np.random.default_rng(0)

    def tree(tags, width, scale, depth=2):
        children = ", ".join(tree(tags, width, scale, depth - 1) for _ in range(depth and rng.integers(1, width + 1)))
        return f'{{"tag": "{rng.choice(list(tags))}", "size": {scale * rng.random()}, "children": [{children}]}}'

    for name, form in {"a/1": ("xy", 2, 1), "a/2": ("xy", 2, 1), "b/1": ("yz", 3, 5), "b/2": ("yz", 3, 5)}.items():
        Path("trees", name).parent.mkdir(parents=True, exist_ok=True)
        Path("trees", f"{name}.jsonl").write_text("\n".join(tree(*form) for _ in range(10)))


@pytest.mark.slow
def test_two_processes_give_the_results_of_one(run):
    run(f"{TRAIN} --epochs 3 -o one.npz")
    run("map one.npz trees -o winners.csv")
    Path("broken").mkdir()
    Path("broken/1.jsonl").write_text(Path("trees/a/1.jsonl").read_text())
    Path("broken/2.jsonl").write_text('{"tag": "x", "children": [}')
    with two_processes(lambda rank, address: ["-c", SCRIPT, str(rank), address, TRAIN]) as processes:
        errors = [process.communicate(timeout=400)[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], errors

    one, graphs = somsd.load("one.npz"), somsd.read("trees")
    assert_close_models(somsd.load("two.npz"), one)
    parts = pd.concat([pd.read_csv(f"{rank}-winners.csv") for rank in (0, 1)], ignore_index=True)
    pd.testing.assert_frame_equal(parts, pd.read_csv("winners.csv"))
    # Only the process that owns the broken file reads it, and the other hears of it.
    assert "error: process 1: broken/2.jsonl, line 1" in errors[0]
    assert all("processes 0 and 1 differ in seed: 0 against 1" in text for text in errors)

    variances = somsd.indices.path_statistics(graphs, one.encode(graphs), 2).variances
    table = somsd.sweep(graphs, seeds=range(3), grids=[(5, 4)], rules=[somsd.Batch(epochs=2)]).drop(columns="seconds")
    for rank in (0, 1):
        np.testing.assert_allclose(np.load(f"variances-{rank}.npy"), variances, 1e-5, 1e-6)
        pd.testing.assert_frame_equal(pd.read_pickle(f"sweep-{rank}").drop(columns="seconds"), table, rtol=1e-4)
    assert sorted(pd.read_csv("sweep.csv")["run"]) == sorted(table["run"])


@pytest.mark.slow
def test_a_run_that_loses_a_process_resumes_with_two_or_with_one(run):
    train = "train trees --grid 5x4 --radius 2 --final-radius 1 --epochs 100"

    def launch(flags):
        return two_processes(lambda rank, at: ["-m", "somsd_jax", *f"{train} {flags} --shard {rank}/2@{at}".split()])

    with launch("-o two.npz") as (first, second):
        while first.poll() is None and not Path("two.npz.checkpoint").exists():
            time.sleep(0.01)
        second.kill()
        errors = first.communicate(timeout=300)[1]
    assert first.returncode == 1
    assert "repeat the command with --resume" in errors
    begun = somsd.load("two.npz.checkpoint")
    assert 0 < len(begun.history["epoch"]) < 100
    somsd.save(begun, "one.npz.checkpoint")

    with launch("-o two.npz --resume") as processes:
        errors = [process.communicate(timeout=300)[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], errors
    assert "no checkpoint" not in "".join(errors) + run(f"{train} -o one.npz --resume --shard").err
    run(f"{train} -o unbroken.npz")
    for name in ("one.npz", "two.npz"):
        assert_close_models(somsd.load(name), somsd.load("unbroken.npz"))


@pytest.mark.parametrize("launch", ["2/2@host:1", "0/2", "host:1"])
def test_a_bad_launch_is_refused(run, launch):
    assert "expected I/N@HOST:PORT" in run(f"train trees -o model.npz --shard {launch}", 2).err


@pytest.mark.slow
def test_sharded_processes_stop_at_sigterm(run):
    train = "train trees --grid 5x4 --epochs 100000 -o two.npz"
    with two_processes(lambda rank, at: ["-m", "somsd_jax", *f"{train} --shard {rank}/2@{at}".split()]) as processes:
        while processes[0].poll() is None and not Path("two.npz.checkpoint").exists():
            time.sleep(0.01)
        for process in processes:
            process.terminate()
        assert [process.wait(timeout=60) for process in processes] == [-signal.SIGTERM] * 2
