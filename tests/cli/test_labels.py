import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import somsd_jax as somsd

TRAIN = "train trees.ptb -o model.npz --grid 5x4 --epochs 2"


@pytest.fixture(autouse=True)
def trees(run):
    Path("trees.ptb").write_text("(S (N cats) (V nap))\n(S (N dogs) (V nap) (N cats))\n")


def test_wide_vertices_are_folded_with_a_warning_or_refused(run):
    assert "1 child links lie beyond the model's 2 child slots" in run(f"{TRAIN} --slots 2").err
    assert "folded" in run("map model.npz trees.ptb -o out.csv").err
    assert "child at position 3" in run("map model.npz trees.ptb -o out.csv --strict", 2).err
    assert "child at position 3" in run(f"{TRAIN} --slots 2 --strict", 2).err


def test_words_are_labels_only_if_asked_for(run):
    run(TRAIN)
    assert somsd.load("model.npz").vocabularies == (("N", "S", "V"),)
    assert "1 of the 4 values of word, such as 'dogs'" in run(f"{TRAIN} --label word --min-count 2").err
    assert somsd.load("model.npz").vocabularies == (("", "cats", "nap"),)


@pytest.mark.parametrize("start", ["", "\ufeff3 2\r\n"])
def test_vectors_are_read_from_glove_or_word2vec_text(run, start):
    Path("words.vec").write_bytes(f"{start}cats 1 0\r\ndogs 0.5\t0\r\n\r\nnap 0 1 \r\n".encode())
    run(f"{TRAIN} --label tag,word --vectors words.vec")
    assert somsd.load("model.npz").label_columns[:3] == ("word 0", "word 1", "tag = N")


@pytest.mark.parametrize(
    ("text", "message"),
    [("a 1 2\nb 1\n", "line 2: .* it has 1 numbers"), ("a 1\na 2\n", "line 2: .* already"), ("\n", "no vectors")],
)
def test_a_broken_file_of_vectors_is_named_with_its_line(run, text, message):
    Path("words.vec").write_text(text)
    assert re.search(f"words.vec.*{message}", run(f"{TRAIN} --label word --vectors words.vec", 2).err)


def test_embed_writes_dense_or_sparse_rows(run):
    run(TRAIN)
    expected = somsd.embed(somsd.load("model.npz"), somsd.read("trees.ptb"), spread=1).toarray()
    run("embed model.npz trees.ptb -o rows.npy --spread 1")
    run("embed model.npz trees.ptb -o rows.npz --spread 1 --shard")
    np.testing.assert_array_equal(np.load("rows.npy"), expected)
    np.testing.assert_array_equal(scipy.sparse.load_npz("rows.npz").toarray(), expected)
    run("embed model.npz trees.ptb -o rows.csv --spread 1")
    table = pd.read_csv("rows.csv", index_col="graph")
    np.testing.assert_allclose(table, expected, rtol=1e-6)
    assert (table.columns[1], table.index[1]) == ("level0_x1_y0", 1)
    assert "must end in .npy, .npz or .csv" in run("embed model.npz trees.ptb -o rows.xlsx", status=2).err
