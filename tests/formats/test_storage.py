import gzip
import json
import os
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax._base.files import check_writable
from tests.parts import PARTS
from tests.support import DATA, assert_same_model, refused

LABELLING = {"n_numbers": 2, "label_names": [], "category_names": [], "centres": [0, 0], "scales": [1, 1]}


def rewritten(path, header=None, **arrays):
    with np.load(path, allow_pickle=False) as archive:
        members = dict(archive)
    text = json.dumps(json.loads(members["header"].tobytes()) | (header or {}))
    np.savez(path, **members | arrays | {"header": np.frombuffer(text.encode(), np.uint8)})
    return path


@pytest.fixture
def saved(stack, tmp_path):
    somsd.save(stack, tmp_path / "model.npz")
    return tmp_path / "model.npz"


def test_a_saved_model_maps_as_before(dags, stack, saved):
    loaded = somsd.load(saved)
    assert_same_model(loaded, stack)
    np.testing.assert_array_equal(loaded.encode(dags), stack.encode(dags))


def test_a_map_from_the_core_becomes_a_model_that_can_be_saved(dags, model, tmp_path):
    somsd.save(somsd.Model.from_som(model.som, label_width=2), tmp_path / "model")
    loaded = somsd.load(tmp_path / "model")
    assert (loaded.label_width, loaded.n_slots, loaded.mu) == (2, 3, pytest.approx(model.mu))
    np.testing.assert_array_equal(loaded.encode(dags), model.encode(dags))
    with refused("one weight for the label"):
        somsd.Model.from_som(model.som, label_width=4)


def test_a_models_map_is_an_ordinary_one_and_is_not_scored_on_the_wrong_labels(dags, stack):
    graphs = dags.with_labels(1000 + dags.labels * [1, 500])
    scaled = somsd.fit(graphs, seed=0, grid=(5, 4), rule=somsd.Batch(epochs=5))
    for model, data in (scaled, graphs), (stack, dags):
        winners, packed, _ = model.encode_levels(data)[-1]
        assert type(model.som) is somsd.core.Som
        expected = somsd.evaluate(model, data)["levels"][-1]["E_somsd"]
        assert somsd.indices.label_error(packed, winners, model.som).value == pytest.approx(expected, 1e-5)
        np.testing.assert_array_equal(somsd.Model.from_som(model.som, like=model).encode(data), winners)
    for index in somsd.indices.label_error, somsd.indices.input_error:
        with refused("only once they are scaled or centred; in place of the graphs, pass the `packed`"):
            index(graphs, scaled.encode(graphs), scaled.som)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_rewritten_file_keeps_its_mode(model, saved, mode):
    saved.chmod(mode)
    somsd.save(model, saved)
    assert saved.stat().st_mode & 0o777 == mode


def test_one_level_of_a_stack_can_be_saved_alone(stack, tmp_path):
    somsd.save(stack.level(1), tmp_path / "no-ending")
    assert_same_model(somsd.load(tmp_path / "no-ending"), stack.level(1))


@pytest.mark.parametrize(
    "name", ["plain", "parents", "all-levels", "ancestors", "single-map", "pooled", "pooled-single-map"]
)
def test_files_of_format_version_1_open_whole(name):
    expected = json.loads((DATA / "version-1" / "expected.json").read_text())[name]
    model = somsd.load(DATA / "version-1" / f"{name}.npz")
    encodings = model.encode_levels(somsd.read(DATA / "small.txt"))
    assert [found.winners.tolist() for found in encodings] == expected["winners"]
    assert [list(level.mu) for level in model.levels] == expected["mu"]
    assert model.history["label_error"].tolist() == expected["label_error"]


@pytest.mark.parametrize("name", ["categories", "vectors"])
def test_files_of_format_version_2_open_whole(name):
    folder = DATA / "version-2"
    expected, model = json.loads((folder / "expected.json").read_text())[name], somsd.load(folder / f"{name}.npz")
    graphs = somsd.read(folder / "trees.csv")
    assert [found.winners.tolist() for found in model.encode_levels(graphs)] == expected["winners"]
    assert [list(level.mu) for level in model.levels] == expected["mu"]
    assert model.history["label_error"].tolist() == expected["label_error"]
    assert list(model.label_columns) == expected["label_columns"]
    assert somsd.evaluate(model, graphs)["levels"][-1]["E_somsd"] == pytest.approx(expected["E_somsd"], rel=1e-4)


@pytest.mark.parametrize("name", ["torus", "recsom", "merge", "tkm", "supervised", "parts"])
def test_files_of_format_version_3_open_whole(name, backend):
    folder = DATA / "version-3"
    own = {"lattice": PARTS["grid"], "distance": PARTS["distance"], "context": PARTS["context"]}
    model = somsd.load(folder / f"{name}.npz", **own if name == "parts" else {})
    graphs = somsd.read(folder / "bits.csv", format="series") if name == "tkm" else somsd.read(DATA / "small.txt")
    expected = json.loads((folder / "expected.json").read_text())[name]
    assert [found.winners.tolist() for found in model.encode_levels(graphs)] == expected["winners"]
    assert [list(level.mu) for level in model.levels] == expected["mu"]
    assert model.history["label_error"].tolist() == expected["label_error"]


@pytest.mark.parametrize("name", ["sorted", "centred", "ring"])
def test_files_of_format_version_4_open_whole(name):
    expected = json.loads((DATA / "version-4" / "expected.json").read_text())[name]
    model = somsd.load(DATA / "version-4" / f"{name}.npz")
    encodings = model.encode_levels(somsd.read(DATA / expected["data"], like=model))
    assert [found.winners.tolist() for found in encodings] == expected["winners"]
    assert [list(level.mu) for level in model.levels] == expected["mu"]
    assert model.history["label_error"].tolist() == expected["label_error"]


def test_a_file_of_format_version_3_keeps_its_gaps_and_edge_labels(backend):
    model = somsd.load(DATA / "version-3" / "roads.npz")
    graphs = somsd.read(DATA / "version-3" / "roads.json", like=model)
    assert (model.label_columns[1], model.encode(graphs).tolist()) == ("mass: missing", [17, 5, 15, 4, 15, 7, 19, 1])


def test_a_strict_file_of_format_version_2_stays_strict():
    wide = somsd.Graphs.from_edges({"tag": ["S", "NP", "NP", "VP"], "size": [4.0, 1, 1, 1]}, [(0, 1), (0, 2), (0, 3)])
    with refused("a child at position 3, but the model has 2 child slots"):
        somsd.load(DATA / "version-2" / "categories.npz").encode(wide)


def test_a_newer_file_is_refused(saved):
    with refused("format version 5, newer than this release's 4; upgrade"):
        somsd.load(rewritten(saved, {"version": 5}))


@pytest.mark.parametrize(
    "damage",
    [
        {"header": {"levels": []}},
        {"header": {"lattice": {"width": 3, "height": 3}}},
        {"header": {"format": "other"}},
        {"header": {"slots": 2}},
        {"header": {"label_width": "2"}},
        {"header": {"settings": None}},
        {"header": {"labelling": LABELLING | {"scales": [1, float("nan")]}}},
        {"header": {"labelling": LABELLING | {"scales": [1, 0]}}},
        {"header": {"labelling": LABELLING | {"centres": [0, float("inf")]}}},
        {"header": {"labelling": LABELLING | {"n_numbers": 10**9, "centres": [], "scales": []}}},
        {"codebook_0": np.full((20, 8), np.nan)},
        {"codebook_0": np.full((20, 8), None)},
    ],
)
def test_an_inconsistent_file_is_refused(saved, damage):
    somsd.load(rewritten(saved, {"labelling": LABELLING}))
    with refused("model.npz: the model file is damaged"):
        somsd.load(rewritten(saved, **damage))


def test_damage_never_loads_as_another_model(stack, saved):
    content, rng = saved.read_bytes(), np.random.default_rng(0)
    for length in (0, 1, 30, len(content) // 2, len(content) - 1):
        saved.write_bytes(content[:length])
        with refused("model.npz: "):
            somsd.load(saved)
    for place in rng.integers(len(content), size=300):
        saved.write_bytes(content[:place] + bytes([content[place] ^ rng.integers(1, 256)]) + content[place + 1 :])
        try:
            loaded = somsd.load(saved)
        except somsd.InputError:
            continue
        assert_same_model(loaded, stack)


def test_a_small_file_that_would_fill_the_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("somsd_jax._base.files._ANY_RATIO_BYTES", 2**20)
    (tmp_path / "zeros.gz").write_bytes(gzip.compress(b"PK" + bytes(10**6)) * 3000)
    (tmp_path / "loose.gz").write_bytes(gzip.compress(bytes(10**6), 1) * 3 + b"never reached")
    with refused("loose.gz: not a model file"):
        somsd.load(tmp_path / "loose.gz")
    np.savez_compressed(tmp_path / "zeros.npz", header=np.zeros(4 * 10**6, np.uint8))
    with refused("zeros.gz: it unpacks to over 500 times its size"):
        somsd.load(tmp_path / "zeros.gz")
    with refused("it would unpack to 4,000,128 bytes"):
        somsd.load(tmp_path / "zeros.npz")


def test_a_full_disk_is_found_before_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "write_bytes", Mock(side_effect=OSError(28, "No space left on device")))
    with refused("cannot write: No space left"):
        check_writable(tmp_path / "model.npz")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(model, saved, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    content = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with refused("cannot write: No space left"):
        somsd.save(model, saved)
    assert saved.read_bytes() == content
    assert list(saved.parent.iterdir()) == [saved]
