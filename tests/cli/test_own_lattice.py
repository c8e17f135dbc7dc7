"""The commands open a model whose lattice is a matrix of distances."""

import csv
from pathlib import Path

import somsd_jax as somsd


def test_the_commands_open_it_and_export_refuses(run, dags, on_a_ring):
    somsd.save(on_a_ring, "ring.npz")
    somsd.write(dags, "dags.txt")
    run("cluster ring.npz dags.txt -o graphs.csv --units units.csv --clusters 4")
    units = list(csv.DictReader(Path("units.csv").read_text().splitlines()))
    assert [(unit["x"], unit["y"]) for unit in units] == [(str(i), "0") for i in range(20)]
    assert sum(units[i]["cluster"] != units[i - 1]["cluster"] for i in range(20)) == 4
    assert "unit (7, 0)" in run("describe ring.npz dags.txt --unit 7,0").out
    run("plot ring.npz dags.txt --kind activity -o ring.svg")
    assert "no lattice or distance of your own" in run("export ring.npz -o ring.net", status=2).err
    run("train dags.txt --start ring.npz --epochs 2 -o further.npz")
    assert somsd.load("further.npz").lattice == on_a_ring.lattice
