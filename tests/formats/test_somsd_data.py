import gzip

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Graphs
from tests.support import DATA, assert_same_graphs, real, refused

CLEAN = (DATA / "small.txt").read_text()


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "data.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
        return somsd.read(tmp_path / "data.txt")

    return read


def test_ids_links_and_classes_are_read(read):
    graphs = read(CLEAN)
    assert graphs.graph_ids.tolist() == ["diamond", "chain", "gap", "alone"]
    assert graphs.vertex_ids.tolist() == [10, 20, 30, 40, 2, 0, 1, 0, 1, 0]
    assert np.column_stack(graphs.edges).tolist() == [
        [0, 0, 1],
        [0, 1, 2],
        [1, 0, 3],
        [2, 0, 3],
        [5, 0, 6],
        [6, 0, 4],
        [7, 1, 8],
    ]
    assert graphs.classes.tolist() == ["wide", "narrow", "narrow", "wide"]
    assert graphs.labels[2].tolist() == [4, -2.5]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace(" ", "\t"),
        CLEAN.replace("\n", " \n\n  "),
        CLEAN.rstrip(),
        CLEAN.replace("=", " = ").replace("outdegree", "OutDegree"),
        CLEAN.replace("\n", " # a note\n"),
        gzip.compress(CLEAN.encode()),
    ],
    ids=["CRLF", "CR", "BOM", "tabs", "blanks", "no-last-newline", "typed-header", "comments", "gzip"],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, content):
    assert_same_graphs(read(content), read(CLEAN))


def test_the_default_format_and_a_header_between_graphs(read):
    graphs = read(
        "dim_label=1\noutdegree=1\ngraph\n5 -1 -1 1 top\n6 -1 -1 - *\n"
        "outdegree=2\nindegree=1\nformat=depth,links,parentstate,nodelabel\ngraph\n0 - - 3 3 7\n1 - 0 3 3 8\n"
    )
    assert graphs.labels.ravel().tolist() == [5, 6, 7, 8]
    assert graphs.children().tolist() == [[1, -1], [-1, -1], [-1, -1], [-1, 2]]
    assert (graphs.graph_ids.tolist(), graphs.classes.tolist()) == ([0, 1], ["top", None])


def test_a_cut_inside_the_last_graph_is_noticed_though_its_lines_are_whole(read):
    cut = (
        "format=nodenumber,nodelabel,links,label\ndim_label=1\noutdegree=1\n"
        + "graph\n1 5 - *\n0 6 1 a\n" * 2
        + "graph\n"
    )
    with refused("line 10: the file looks truncated: .* graph 2 has gaps in its vertex numbers and has no class"):
        read(cut + "1 5 - *\n")
    with pytest.warns(UserWarning, match="looks truncated"):
        read(cut + "0 5 - *\n")
    assert len(read(cut + "1 5 - *\n# end\n\n")) == 3


def test_repeated_graph_names_are_reported(read):
    with pytest.warns(UserWarning, match="2 graphs are named chain"):
        assert len(read(CLEAN.replace("graph:gap", "graph:chain"))) == 4


def test_targets_are_kept_outside_the_label(read):
    graphs = read("dim_label=1\ndim_target=2\nformat=target,nodelabel\ngraph\n1 2 3\n")
    assert (graphs.labels.tolist(), graphs.attributes["target"].tolist()) == ([[3]], [["1", "2"]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            CLEAN.replace("20 30 wide", "20 31 wide"),
            "line 7: vertex 10 links to vertex 31, which graph diamond does not",
        ),
        (CLEAN.replace("30 4.0", "20 4.0"), "line 9: graph diamond already has a vertex 20, on line 8"),
        (CLEAN.replace("4.0 -2.5", "nan -2.5"), "line 9: the label value nan is not finite"),
        (CLEAN.replace("4.0 -2.5", "1e39 -2.5"), "line 9: the label value 1e39 is not finite in float32"),
        (CLEAN.replace("4.0 -2.5", "4,0 -2.5"), "line 9: .*use a decimal point"),
        (CLEAN.replace("4.0 -2.5", "4.0"), "line 9: expected 6 cells .*found 5"),
        (CLEAN.replace("4.0 -2.5", "4.0 1 2"), "line 9: expected 6 cells .*found 7"),
        (CLEAN.replace("40 - *", "4.5 - *"), "line 8: a link other than '-' must be a whole number"),
        (CLEAN + "dim_label=1\ngraph\n0 1 - - *\n", "line 25: the label has width 1, but earlier graphs have width 2"),
        (CLEAN.replace("40 - *", "40 - #note"), "line 8: expected 6 cells .*found 5"),
        (CLEAN[:-10], "line 22: .*cut short"),
        (CLEAN + "graph:last\n", "line 23: graph last has no vertices"),
        (CLEAN.replace("outdegree", "outdgree"), "line 4: unknown header key 'outdgree'"),
        (CLEAN.replace("links", "edges"), "line 2: format takes each of"),
        (CLEAN.replace("narrow", "étroit").encode("latin-1"), "line 14: not UTF-8"),
        (gzip.compress(CLEAN.encode())[:-9], "gzip file is truncated"),
        ("", "holds no graphs"),
        ("x,y\n", "line 1: expected 'key=value' or 'graph'"),
    ],
    ids=lambda value: value[:30] if "\n" not in str(value) and isinstance(value, str) else "",
)
def test_a_broken_file_is_named_with_its_line(read, content, message):
    with refused(f"data.txt.*{message}"):
        read(content)


@pytest.mark.parametrize("name", ["copy.txt", "copy.txt.gz"])
def test_writing_loses_nothing(tmp_path, name):
    for graphs in (
        somsd.read(DATA / "small.txt"),
        Graphs.from_nested([(1 / 3, [1e-30])], graph_ids=["#a b#: é"], classes=["=#1"]),
    ):
        somsd.write(graphs, tmp_path / name)
        assert_same_graphs(somsd.read(tmp_path / name), graphs)


def test_what_the_format_cannot_hold_is_reported(tmp_path):
    with pytest.warns(UserWarning, match="only whole numbers as vertex ids"):
        somsd.write(Graphs.from_arrays([1], vertex_ids=["a"]), tmp_path / "ids")
    with pytest.warns(UserWarning, match="no undirected edges"):
        somsd.write(Graphs.from_edges([1, 2], [(0, 1)], directed=False), tmp_path / "edges")
    with refused("one word other than"):
        somsd.write(Graphs.from_arrays([1], classes=["two words"]), tmp_path / "classes")
    assert not (tmp_path / "classes").exists()


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("ships/ships.txt", (1250, 9420, 6)),
        ("policemen-600/train.txt", (516, 3878, 6)),
        ("somsd-misc/alkane.txt", (150, 1182, 3)),
        ("somsd-misc/essen.txt", (91, 2568, 10)),
        ("somsd-misc/circles.txt", (20, 140, 1)),
    ],
)
def test_the_authors_files(name, counts):
    graphs = somsd.read(real(name))
    assert (len(graphs), graphs.n_vertices, graphs.out_degrees.max()) == counts
