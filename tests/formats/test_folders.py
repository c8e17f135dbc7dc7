import pytest

import somsd_jax as somsd
from tests.formats.samples import CONLLU, GML, GRAPHML, INEX, symbols
from tests.support import refused

DOCUMENTS = {"source/b.xml": "<b/>", "source/deep/a.svg": "<a/>", "pom/c.xml": "<c/>", "top.xml": "<d/>"}


def test_a_folder_is_read_in_order_with_subfolders_as_classes(folder):
    graphs = somsd.read(folder(DOCUMENTS))
    assert graphs.graph_ids.tolist() == ["pom/c.xml", "source/b.xml", "source/deep/a.svg", "top.xml"]
    assert (symbols(graphs), graphs.classes.tolist()) == (["c", "b", "a", "d"], ["pom", "source", "source", None])


def test_the_files_own_classes_come_first(folder):
    path = folder({"test/a.tree": INEX, "train/a.tree": INEX})
    graphs = somsd.read(path)
    assert graphs.graph_ids.tolist() == ["test/a.tree:0", "test/a.tree:1", "train/a.tree:0", "train/a.tree:1"]
    assert graphs.classes.tolist() == ["7", "8", "7", "8"]
    assert somsd.read(path, class_="folder").classes.tolist() == ["test", "test", "train", "train"]
    with refused("no data lies in one"):
        somsd.read(path / "test", class_="folder")


def test_ids_get_their_file_only_where_they_would_collide(folder):
    path = folder({"a.conllu": CONLLU, "b.conllu": CONLLU.replace("= s", "= t")})
    assert somsd.read(path).graph_ids.tolist() == ["s1", "s2", "t1", "t2"]
    assert somsd.read(folder({"b.conllu": CONLLU})).graph_ids[1:3].tolist() == ["a.conllu:s2", "b.conllu:s1"]


def test_what_is_passed_over_is_listed_unless_it_is_a_note(folder):
    others = {"README.md": "<p/>", "SOURCE.txt": "(a b)", ".git/x.xml": "<x/>", "p.png": b"\x89PNG", "t.nwk": "(a,b);"}
    path = folder(DOCUMENTS | others)
    (path / "loop").symlink_to(path)
    with pytest.warns(UserWarning, match=r"not read as data: loop, p.png, t.nwk$"):
        assert len(somsd.read(path)) == 4


def test_mixed_formats(folder):
    path = folder({"a.ptb": "(A b)", "a.conllu": CONLLU})
    with refused(r"mixes the formats conllu \(a.conllu\), brackets \(a.ptb\); choose one with --format"):
        somsd.read(path)
    with pytest.warns(UserWarning, match="not read as data: a.conllu"):
        assert symbols(somsd.read(path, format="brackets")) == ["A"]


def test_the_files_share_one_label(folder):
    with pytest.warns(UserWarning, match=r"leaves out mass \(.*b.gml has none"):
        graphs = somsd.read(folder({"a.graphml": GRAPHML, "b.gml": "graph [ directed 1 node [ id 1 ] ]"}))
    assert (symbols(graphs), graphs.label_width) == (["café", "tea", "tea", ""], 0)


def test_broken_files_are_named_or_skipped_and_listed(folder):
    path = folder({"a.gml": GML, "b.gml": GML.replace("3.0", '"x"'), "c.gml": GML[:-2]})
    with refused("c.gml, line 8: .*--skip-broken"):
        somsd.read(path)
    with pytest.warns(UserWarning, match="skipped") as warned:
        assert somsd.read(path, skip_broken=True).n_vertices == 3
    assert ["c.gml, line 8" in str(warned[0].message), "b.gml, line 6" in str(warned[1].message)] == [True, True]


def test_an_empty_file_among_the_data_is_broken(folder):
    with refused("b.txt: the file holds no graphs"):
        somsd.read(folder({"a.txt": "(A b)", "b.txt": ""}))


def test_a_folder_without_data(folder):
    with refused("holds no data in a known format"):
        somsd.read(folder({"README": "words"}))
