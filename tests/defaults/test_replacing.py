"""An output replaces only a file of its own kind."""

import gzip
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

import somsd_jax as somsd
from somsd_jax._cli import main
from somsd_jax._cli.destinations import OUTPUTS
from tests.cli.conftest import run  # noqa: F401
from tests.support import DATA, refused

# ruff: noqa: F811

FIT, APPLY = "small.txt --grid 5x4 --epochs 3", "model.npz small.txt"
COMMANDS = [
    "generate --graphs 1 -o out.txt.gz",
    f"train {FIT} -o out.npz",
    f"train {FIT} -o other.npz --history out.csv",
    f"sweep {FIT} --seeds 1 -o out.csv",
    f"sweep {FIT} --seeds 1 -o other.csv --monitor e --history out.csv",
    f"map {APPLY} --show class -o out.csv",
    *(f"embed {APPLY} --spread 1 -o out.{ending}" for ending in ("npy", "npz", "csv")),
    f"evaluate {APPLY} --units out.csv",
    f"evaluate {APPLY} --paths out.csv",
    "export model.npz -o out.net",
    f"predict {APPLY} --query small.txt -o out.csv",
    f"predict {APPLY} --query small.txt -o other.csv --why out.csv",
    f"outliers {APPLY} --why -o out.csv",
    f"cluster {APPLY} -o out.csv",
    f"cluster {APPLY} -o other.csv --units out.csv",
    f"atlas {APPLY} -o out.csv",
    f"report {APPLY} -o out.html",
    *(f"plot {APPLY} -o out.{ending}" for ending in ("png", "pdf", "svg")),
]
TABLE, REFUSAL = b"name,age\nx,1\n", "remove it, or choose another name"


@pytest.fixture
def model_file(run, model):
    somsd.save(model, "model.npz")


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_a_strangers_file_and_replaces_an_empty_one_and_its_own(run, model_file, command):
    output = Path(command.split()[-1])
    output.write_bytes(TABLE)
    before = contents()
    # Data that is missing shows that the refusal comes before the work.
    assert REFUSAL in run(command.replace("small.txt", "absent.txt"), 2).err
    assert contents() == before
    output.write_bytes(b"")
    run(command)
    assert output.stat().st_size
    run(command)


def test_every_flag_that_writes_has_a_kind(capsys):
    def help_of(*command):
        with pytest.raises(SystemExit):
            main([*command, "--help"])
        return capsys.readouterr().out

    for command in re.findall(r"^    (\w+)", help_of(), re.MULTILINE):
        flags = re.findall(r"--(output|[\w-]+(?= FILE\.))", help_of(command))
        assert set(flags) - {"vertex-table"} == set(OUTPUTS.get(command, ())), command


def test_files_that_only_resemble_an_output_are_kept(run, model_file):
    np.savez("arrays.npz", header_of_mine=np.ones(3))
    np.save("features.npy", np.float32([[0.5, -2], [3, 1]]))
    scipy.sparse.save_npz("matrix.npz", scipy.sparse.eye_array(3, format="csr"))
    somsd.write(somsd.read("small.txt"), "mine.txt")
    Path("points.csv").write_text("graph,vertex,x,y\ng,0,0.25,1.5\n")
    Path("blobs.csv").write_text("x,y,cluster\n0.5,1.5,0\n")
    Path("table.csv.gz").write_bytes(gzip.compress(TABLE))
    Path("paper.pdf").write_bytes(b"%PDF-1.5\n%\xd0\xd4\xc5\xd8\n/Creator (Matplotlib v3.10)")
    Path("index.html").write_text("<!doctype html>\n<title>My group</title>")
    Path("photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(100))
    run(f"atlas {APPLY} -o places.csv")
    before = contents()
    for command in [
        f"train {FIT} -o arrays.npz",
        *(f"embed {APPLY} -o {name}" for name in ("features.npy", "matrix.npz", "arrays.npz")),
        "embed other.npz small.txt -o model.npz",
        "generate -o mine.txt",
        "generate -o small.txt",
        *(f"map {APPLY} -o {name}" for name in ("points.csv", "places.csv", "table.csv.gz")),
        f"cluster {APPLY} -o new.csv --units blobs.csv",
        f"plot {APPLY} -o paper.pdf",
        f"report {APPLY} -o index.html",
        "demo -o photo.png",
    ]:
        assert REFUSAL in run(command, 2).err, command
    assert contents() == before


def test_the_functions_keep_a_strangers_file_too(dags, model, tmp_path):
    writers = {
        "model": lambda path: somsd.save(model, path),
        "map": lambda path: somsd.export(model, path),
        "data": lambda path: somsd.write(dags, path),
        "page": lambda path: somsd.write_report(model, dags, path),
        "table": lambda path: somsd.sweep(dags, seeds=[0], grids=[(5, 4)], rules=[somsd.Batch(epochs=3)], path=path),
        "picture": lambda path: somsd.plots.save(somsd.plots.subplots(size=(1, 1))[0], path),
    }
    files = {kind: tmp_path / f"{kind}.svg" for kind in writers}
    for kind in [*writers] * 2:
        writers[kind](files[kind])
    files["stranger"] = Path(shutil.copy(DATA / "small.txt", tmp_path / "stranger.svg"))
    before = [path.read_bytes() for path in files.values()]
    for kind, write in writers.items():
        for other in files.keys() - {kind}:
            with refused(REFUSAL):
                write(files[other])
    assert [path.read_bytes() for path in files.values()] == before


def test_a_model_replaces_one_of_any_release(model, tmp_path):
    for stored in DATA.glob("version-*/*.npz"):
        somsd.save(model, shutil.copyfile(stored, tmp_path / "model.npz"))
        np.testing.assert_array_equal(somsd.load(tmp_path / "model.npz").codebook, model.codebook)


def test_training_afresh_keeps_an_unfinished_run(run):
    shutil.copy(DATA / "version-3" / "unfinished.checkpoint", "model.npz.checkpoint")
    before = contents()
    assert "add --resume (resume=True) to go on from it, or remove it" in run(f"train {FIT} -o model.npz", 2).err
    assert contents() == before


@pytest.mark.parametrize(
    ("scale", "offset", "message"), [(500, 0, "train with --scale none"), (1, 1e9, "too far from 0")]
)
def test_a_map_that_would_choose_other_winners_is_not_exported(dags, tmp_path, scale, offset, message):
    graphs = dags.with_labels(dags.labels * [1, scale] + offset)
    model = somsd.fit(graphs, seed=0, grid=(5, 4), rule=somsd.Batch(epochs=5))
    with refused(message):
        somsd.export(model, tmp_path / "map.net")
