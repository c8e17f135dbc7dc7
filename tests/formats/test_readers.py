"""Each format gives the right graphs."""

import json

import pytest

import somsd_jax as somsd
from tests.formats import samples
from tests.formats.samples import links, symbols
from tests.support import assert_same_graphs, real, refused


def test_brackets(load):
    graphs = load("a.txt", samples.BRACKETS)
    assert symbols(graphs) == ["S", "NP", "PRP$", "NN", ",", "", "X"]
    assert links(graphs) == [[1, 4], [2, 3], [], [], [], [6], []]
    assert (graphs.graph_ids.tolist(), graphs.vertex_ids.tolist()) == ([0, 1], [0, 1, 2, 3, 4, 0, 1])
    assert symbols(load("a.txt", samples.BRACKETS, label=["tag", "word"]))[3:] == [
        "NN/café",
        ",/,",
        "/",
        "X/8\u00a01/2",
    ]


def test_sentiment_tags_are_symbols_or_classes(load):
    assert load("a.txt", "(3 (2 It) (4 shines))").label_width == 0
    graphs = load("a.txt", "(3 (2 It) (4 shines))", class_="tag", label="word")
    assert (symbols(graphs), graphs.vertex_classes.tolist()) == (["", "It", "shines"], ["3", "2", "4"])
    assert load("a.txt", "(3 (2 It) (4 shines))", class_="tag").category_names == ("constant",)


def test_inex(load):
    graphs = load("a.tree", samples.INEX)
    assert (symbols(graphs), graphs.category_names) == (["10", "20", "30", "20", "11"], ("tag",))
    assert links(graphs) == [[1, 2], [], [3], [], []]
    assert graphs.vertex_classes.tolist() == ["7", None, None, None, "8"]


def test_conllu(load):
    graphs = load("a.conllu", samples.CONLLU)
    assert symbols(graphs) == ["NOUN/nsubj", "AUX/cop", "ADJ/root", "SYM/root"]
    assert links(graphs) == [[], [], [0, 1], []]
    assert (graphs.graph_ids.tolist(), graphs.vertex_ids.tolist()) == (["s1", "s2"], [1, 2, 3, 1])
    graphs = load("a.conllu", samples.CONLLU, label=["FORM", "Number"], class_="genre")
    assert (symbols(graphs), graphs.classes.tolist()) == (["Café/Sing", "'s/", "open/", "_/"], ["news", None])


def test_newick(load):
    graphs = load("a.tre", samples.NEWICK)
    assert (graphs.labels.ravel().tolist(), graphs.label_names) == ([0, 2, 0.5, 0.1, 3, 4, 1, 2], ("length",))
    assert links(graphs) == [[1, 4], [2, 3], [], [], [], [6, 7], [], []]
    assert graphs.vertex_ids.tolist() == ["#0", "90", "Homo sapiens", "it's (a), b", "B'a", "#0", "A#1", "A#2"]
    assert symbols(load("a.tre", samples.NEWICK, label=["name", "S", "B"], categorical="B"))[:2] == ["//", "90/apé/7"]


def test_newick_without_lengths_or_its_last_semicolon(load):
    graphs = load("a.txt", "2\n(,(,));\n(Gin\nkgo,b)")
    assert graphs.vertex_ids.tolist() == [0, 1, 2, 3, 4, "#0", "Ginkgo", "b"]
    assert (graphs.category_names, len(set(symbols(graphs)))) == (("constant",), 1)


def test_nexus(load):
    graphs = load("a.trees", samples.NEXUS)
    assert graphs.graph_ids.tolist() == ["one", "tree two"]
    assert graphs.vertex_ids.tolist() == ["#0", "3", "Pan", "Homo, sapiens", "Gorillé", "#0", "Pan", "Homo, sapiens"]
    assert graphs.labels.ravel().tolist() == [0, 3, 1, 2, 4, 0, 5, 6]
    assert symbols(load("a.trees", samples.NEXUS, label=["rate", "hpd"], categorical="rate"))[2] == "0.5/{1,2}"


def test_xml(load):
    graphs = load("a.xml", samples.XML)
    assert (symbols(graphs), links(graphs)) == (["shop", "café", "shelf", "item"], [[1, 2], [], [3], []])
    assert graphs.classes.tolist() == [None]
    graphs = load("a.xml", samples.XML, label=["tag", "size"], class_="class")
    assert (graphs.labels.ravel().tolist(), graphs.classes.tolist()) == ([3, 1.5, 2, 7], ["wide"])
    assert symbols(load("a.xml", samples.XML, categorical="size"))[3] == "item/007"


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1", "Big5"])
def test_xml_in_the_encoding_that_it_declares(load, encoding):
    tag = "é" if encoding.startswith("ISO") else "中"
    assert symbols(load("a.xml", f'<?xml version="1.0" encoding="{encoding}"?><{tag}/>'.encode(encoding))) == [tag]


@pytest.mark.parametrize("name", ["a.graphml", "a.gml", "a.json"])
def test_graphs_keep_loops_parallel_edges_and_their_order(load, name):
    graphs = load(name, samples.SAMPLES[name])
    assert (links(graphs), graphs.directed) == ([[2, 1, 2], [1], []], True)
    assert (graphs.label_names, graphs.labels.ravel().tolist()) == (("mass",), [1e-5, 2, 3])
    assert (graphs.category_names, symbols(graphs)) == (("kind",), ["café", "tea", "tea"])
    assert (*graphs.graph_ids, *graphs.vertex_ids, *graphs.classes) == ("G", "a", "b", "c", "big")
    assert links(load(name, samples.SAMPLES[name], reverse=True)) == [[], [0, 1], [0, 0]]
    text = (
        samples.SAMPLES[name].replace('="directed', '="undirected').replace("directed 1", "").replace("true", "false")
    )
    graphs = load(name, text)
    assert (links(graphs), graphs.directed) == ([[2, 1, 2], [0, 1], [0, 0]], False)


def test_graphml_with_both_kinds_of_edge(load):
    with pytest.warns(UserWarning, match="only some edges are directed"):
        graphs = load("a.xml", samples.GRAPHML.replace('"a" target="b"', '"a" target="b" directed="false"'))
    assert (links(graphs), graphs.directed) == ([[2, 1, 2], [0, 1], []], True)


@pytest.mark.parametrize(
    ("key", "ends", "ids"),
    [("name", (1, 0), [0, 1]), ("name", ("y", "x"), ["x", "y"]), ("id", (1, 0), ["x", "y"])],
)
def test_d3_links_by_position_or_by_name(load, key, ends, ids):
    graph = {"nodes": [{key: "x"}, {key: "y"}], "edges": [{"source": ends[0], "target": ends[1]}], "directed": True}
    graphs = load("a.json", json.dumps(graph))
    assert (links(graphs), graphs.vertex_ids.tolist()) == ([[], [0]], ids)


def test_json_trees(load):
    graphs = load("a.jsonl", samples.JSON_LINES)
    assert symbols(graphs) == ["S", "é", "B", "T"]
    assert graphs.children()[0].tolist() == [1, -1, 2]
    assert (graphs.graph_ids.tolist(), graphs.classes.tolist()) == (["t1", "t2"], ["x", "y"])
    assert_same_graphs(load("a.json", f"[{','.join(samples.JSON_LINES.splitlines())}]"), graphs)
    graphs = load("a.json", '{"Label": [1, "a"], "ok": true, "Children": [{"label": [2.5, "b"], "ok": false}]}')
    assert (graphs.labels.tolist(), symbols(graphs)) == ([[1], [2.5]], ["a/true", "b/false"])


def test_a_table_of_vertices(load):
    graphs = load("a.csv", samples.CSV)
    assert (graphs.graph_ids.tolist(), graphs.vertex_ids.tolist()) == (["g1", "g2"], ["r", "b", "a", "r"])
    assert (links(graphs), graphs.classes.tolist()) == ([[1, 2], [], [], []], ["big", "small"])
    assert graphs.labels.ravel().tolist() == [1200.5, 2.25, -0.5, 3]
    assert symbols(graphs) == ["café", "tea; hot, black", "", "cup"]
    assert links(load("a.csv", "id,parent\n1,0\n2,1.0\n3,-1\n")) == [[1], [], []]


def test_tu(folder):
    path = folder(samples.TU)
    graphs = somsd.read(path)
    assert (links(graphs), graphs.directed) == ([[1], [0, 2], [1], []], False)
    assert symbols(graphs) == ["0/5", "1/5", "0/6", "2/6"]
    assert graphs.labels.tolist() == [[0.5, 1], [1.5, 2], [2.5, 3], [3.5, 4]]
    assert (*graphs.graph_ids, *graphs.vertex_ids, *graphs.classes) == ("1", "2", 1, 2, 3, 4, "1", "-1")
    assert_same_graphs(somsd.read(path / "DS_A.txt"), graphs)
    assert somsd.read(path, label="node_labels").label_width == 0
    (path / "DS_node_labels.txt").unlink()
    assert somsd.read(path).category_names == ()
    graphs = somsd.read(folder({"DS_A.txt": "3, 1\n", "DS_graph_indicator.txt": "1\n2\n1\n2\n"}))
    assert (links(graphs), graphs.directed, graphs.labels[:, 1].tolist()) == ([[], [0], [], []], True, [1, 3, 2, 4])


def test_names_ids_and_words_are_left_out_of_the_default_label(load):
    nodes = [{"id": v, "index": v, "name": f"v{v}", "word": "a", "kind": "kl"[v % 2], "box": {}} for v in range(20)]
    content = json.dumps({"nodes": nodes, "links": []})
    graphs = load("a.json", content)
    assert sorted(graphs.attributes) == ["box", "index", "name"]
    assert (graphs.label_names, graphs.category_names) == ((), ("kind",))
    assert symbols(load("a.json", content, label=["name", "index"], categorical="index"))[3] == "v3/3"


def test_numbers_written_as_text_are_reported(load):
    with pytest.warns(UserWarning, match="label is a category, as its numbers are written as text"):
        assert symbols(load("a.json", '{"label": "1.5", "children": ["2"]}')) == ["1.5", "2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "colour"}, "a.csv: there is no attribute 'colour' for the label; the data has class, kind, mass"),
        ({"class_": "colour"}, "no attribute 'colour' for the class"),
        ({"label": "kind", "categorical": "mass"}, "mass is to be a category, but is not in the label"),
        ({"aside": "mass", "categorical": "mass"}, "mass is an answer or a split.*drop it from --categorical"),
        ({"target": "mass", "categorical": "mass"}, "mass is an answer or a split.*drop it from --categorical"),
        ({"label": 3}, "label must be the name of an attribute"),
        ({"encoding": "klingon"}, "the encoding must be"),
        ({"format": "xls"}, "the format must be one of"),
    ],
)
def test_a_wrong_option(load, options, message):
    with refused(message):
        load("a.csv", samples.CSV, **options)


def test_the_authors_format_is_reversed_and_takes_no_categories(load, tmp_path):
    graphs = load(
        "a.csv", "format=nodelabel,links,label\ndim_label=1\noutdegree=1\ngraph\n5 1 a\n6 - *\n", reverse=True
    )
    assert (links(graphs), graphs.classes.tolist()) == ([[], [0]], ["a"])
    with refused(r"only numbers as labels, and these graphs have categories \(tag\)"):
        somsd.write(load("a.tree", samples.INEX), tmp_path / "out.txt")


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("inex2005/inex05.train.elastic.tree", (4820, 124359, 31)),
        ("sst/dev.txt", (1101, 41447, 2)),
        ("gum", (1162, 46978, 39)),
        ("ud-english-ewt/en_ewt-ud-dev.conllu", (2001, 25147, 11)),
        ("xml", (204, 10693, 671)),
        ("xml-encodings", (9, 136, 17)),
        ("newick/tol-2010-02-18.nhx", (1, 90639, 415)),
        ("newick/GEBA.tree.newick", (1, 1439, 2)),
        ("graph-formats/go_cc_dag.graphml", (1, 4022, 432)),
        ("graph-formats/go_cc_dag.json", (1, 4022, 432)),
        ("graph-formats/karate.gml", (1, 34, 17)),
        ("graph-formats/miserables.json", (1, 77, 36)),
        ("MUTAG", (188, 3371, 4)),
    ],
)
def test_real_files(name, counts):
    graphs = somsd.read(real(name))
    assert (len(graphs), graphs.n_vertices, graphs.out_degrees.max()) == counts
