from pathlib import Path

import pytest

import somsd_jax as somsd
from somsd_jax._cli import main


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        (["graph"], "PRP$"),
        (["components"], "category 0 = PRP$"),
        (["components", "--columns", "category 0=VP"], "category 0 = VP"),
    ],
)
def test_somsd_plot_names_the_categories(grammar, tmp_path, monkeypatch, flags, text):
    monkeypatch.chdir(tmp_path)
    somsd.save(grammar, "grammar.npz")
    Path("trees.ptb").write_text("(S (NP (PRP$ my) (NN cat)) (VP (VB sleeps)))", "utf-8")
    assert main(["plot", "grammar.npz", "trees.ptb", "-o", "picture.svg", "--kind", *flags]) == 0
    assert f"<!-- {text} -->" in Path("picture.svg").read_text("utf-8")
