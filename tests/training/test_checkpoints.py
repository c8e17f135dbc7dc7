import itertools
import json
import shutil

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import AdaptiveMu, Batch, Context, Decay, Online, Supervised
from somsd_jax._cli import main
from tests.parts import momentum, start_momentum
from tests.support import DATA, assert_same_model, interrupt_after, random_dags, refused


@pytest.mark.parametrize(
    ("options", "stops"),
    [
        ({"rule": Batch(epochs=10)}, [4]),
        ({"rule": Online(epochs=10), "mu": Decay(0.9, 0.1)}, [4, 1]),
        ({"rule": Batch(epochs=10), "mu": AdaptiveMu(0.9)}, [4]),
        ({"rule": Online(epochs=3), "context": Context(levels=3)}, [2, 1, 4]),
        ({"rule": Batch(epochs=4), "context": Context("single-map")}, [2]),
        ({"rule": Batch(epochs=3), "context": Context("pooled", anchors=3), "mu": AdaptiveMu()}, [4]),
        ({"rule": Online(epochs=4), "context": Context("recsom")}, [2]),
        ({"rule": Batch(epochs=4), "context": Context("merge"), "start": "pca"}, [2]),
        ({"rule": Batch(epochs=4), "supervised": True, "sample_weight": [1, 2, 0, 1, 3, 1, 1, 1]}, [2]),
        ({"rule": Online(epochs=4), "supervised": Supervised("repel")}, [2]),
    ],
)
def test_an_interrupted_run_resumes_bit_for_bit(dags, tmp_path, options, stops):
    options, path = {"seed": 3, "grid": (5, 4), **options}, tmp_path / "run.checkpoint"
    for i, (stop, done) in enumerate(zip(stops, itertools.accumulate(stops), strict=True)):
        with pytest.raises(KeyboardInterrupt):
            somsd.fit(dags, **options, checkpoint=path, resume=i > 0, monitors=[interrupt_after(stop)])
        assert sum(len(level.history["epoch"]) for level in somsd.load(path).levels) == done
    unbroken = somsd.fit(dags, **options)
    assert_same_model(somsd.fit(dags, **options, checkpoint=path, resume=True), unbroken)
    assert_same_model(somsd.fit(dags, **options, checkpoint=path, resume=True, monitors=[interrupt_after(0)]), unbroken)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "seed"),
        ({"grid": (4, 5)}, "lattice"),
        ({"mu": 0.5}, "mu"),
        ({"rule": Batch(epochs=2, radius=2)}, "radius"),
        ({"rule": Batch(epochs=3)}, "epochs"),
        ({"context": Context(levels=2)}, "context"),
        ({"sample_weight": range(1, 9)}, "data"),
        ({"start": "random"}, "radius, start"),
        ({"recipe": "papers"}, "radius, emphasis, start"),
        ({"graphs": random_dags(0, offset=0.5).graphs}, "data"),
    ],
)
def test_another_runs_checkpoint_is_refused_and_kept(dags, tmp_path, change, named):
    options = {"graphs": dags, "seed": 0, "grid": (5, 4), "rule": Batch(epochs=2), "checkpoint": tmp_path / "run"}
    somsd.fit(**options)
    content = options["checkpoint"].read_bytes()
    with refused(f"differs in: {named}"):
        somsd.fit(**options | change, resume=True)
    assert options["checkpoint"].read_bytes() == content


def test_resuming_before_the_first_checkpoint_starts_afresh(dags, model, tmp_path):
    with pytest.warns(UserWarning, match="no checkpoint yet"):
        resumed = somsd.fit(dags, seed=0, grid=(5, 4), rule=Batch(epochs=5), checkpoint=tmp_path / "run", resume=True)
    assert_same_model(resumed, model)
    with refused("name the checkpoint"):
        somsd.fit(dags, seed=0, resume=True)


def test_a_checkpoint_that_cannot_be_written_fails_before_training(dags, tmp_path):
    with refused("cannot write"):
        somsd.fit(dags, seed=0, checkpoint=tmp_path / "absent" / "run", monitors=[interrupt_after(0)])


@pytest.mark.parametrize("resume", [False, True])
def test_a_checkpoint_replaces_neither_data_nor_a_finished_model(dags, model, tmp_path, resume):
    (tmp_path / "mine.json").write_text('{"label": 1}')
    somsd.save(model, tmp_path / "best.npz")
    for path in tmp_path.iterdir():
        content = path.read_bytes()
        with refused(f"{path.name}: " if resume else "which a checkpoint would replace"):
            somsd.fit(dags, seed=1, grid=(5, 4), checkpoint=path, resume=resume)
        assert path.read_bytes() == content


def test_an_unfinished_checkpoint_warns_when_it_maps(dags, tmp_path):
    options = {"seed": 0, "grid": (5, 4), "rule": Batch(epochs=5), "checkpoint": tmp_path / "run"}
    with pytest.raises(KeyboardInterrupt):
        somsd.fit(dags, **options, monitors=[interrupt_after(2)])
    with pytest.warns(UserWarning, match="run: the model is unfinished: .*2 of .*5"):
        somsd.load(tmp_path / "run").encode(dags)
    with refused("holds an unfinished run; add --resume"):
        somsd.fit(dags, **options)
    finished = somsd.fit(dags, **options, resume=True)
    np.testing.assert_array_equal(somsd.load(tmp_path / "run").encode(dags), finished.encode(dags))


@pytest.mark.parametrize("version", [2, 3])
def test_a_released_checkpoint_resumes(tmp_path, version):
    path = shutil.copy(DATA / f"version-{version}" / "unfinished.checkpoint", tmp_path)
    begun, graphs = somsd.load(path), somsd.read(DATA / "small.txt")
    options = {"grid": (5, 4), "rule": Batch(epochs=5), "context": Context(levels=2), "mu": AdaptiveMu()}
    model = somsd.fit(graphs, seed=0, **options, checkpoint=path, resume=True)
    np.testing.assert_array_equal(model.level(0).codebook, begun.level(0).codebook)
    assert model.history["epoch"].tolist() == [1, 2, 3, 4, 5]
    assert model.history["label_error"][:2].tolist() == begun.history["label_error"].tolist()


@pytest.mark.parametrize("name", ["links.csv", "units.csv", "isomers.smi"])
def test_a_released_checkpoint_resumes_with_the_defaults_that_it_began_with(tmp_path, name):
    source = DATA / "version-3" / name
    path = shutil.copy(source.with_suffix(".checkpoint"), tmp_path)
    rule = Batch(epochs=3, radius=somsd.Decay(2, 1))
    model = somsd.fit(somsd.read(source), seed=0, grid=(5, 4), rule=rule, checkpoint=path, resume=True)
    unbroken = json.loads(source.with_name("resumed.json").read_text())[name]
    assert list(model.label_columns) == unbroken["label_columns"]
    assert [abs(level.codebook).sum() for level in model.levels] == pytest.approx(unbroken["sums"], rel=1e-4)


def test_the_command_resumes_a_released_checkpoint_too(tmp_path):
    source, path = DATA / "version-3" / "units.csv", tmp_path / "model"
    shutil.copy(source.with_suffix(".checkpoint"), f"{path}.checkpoint")
    flags = "--grid 5x4 --epochs 3 --radius 2 --final-radius 1 --resume --quiet"
    assert main(["train", str(source), "-o", str(path), *flags.split()]) == 0
    unbroken = json.loads(source.with_name("resumed.json").read_text())["units.csv"]
    assert [abs(somsd.load(path).codebook).sum()] == pytest.approx(unbroken["sums"], rel=1e-4)


def test_a_checkpoint_of_format_version_4_resumes_with_its_rules_state(tmp_path):
    path = shutil.copy(DATA / "version-4" / "momentum.checkpoint", tmp_path)
    rule = Batch(epochs=4, update=momentum, init=start_momentum)
    model = somsd.fit(somsd.read(DATA / "small.txt"), seed=0, grid=(5, 4), rule=rule, checkpoint=path, resume=True)
    unbroken = json.loads((DATA / "version-4" / "expected.json").read_text())["momentum"]
    np.testing.assert_allclose(model.history["label_error"], unbroken["label_error"], 1e-5)
