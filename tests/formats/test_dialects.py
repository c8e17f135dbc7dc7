"""Files as other programs write them, and the advice that a reader's errors give."""

import json
import re

import networkx as nx
import numpy as np
import pytest

import somsd_jax as somsd
from tests.formats.samples import CSV, EDGES, GEXF, TU, links, symbols
from tests.support import DATA, ROOT, refused

CASES = DATA / "cases"


@pytest.mark.parametrize(
    ("name", "children", "labels", "warning"),
    [
        ("three.gexf", [[1, 2], [], []], ["x", "y", "y"], None),
        ("yed-labels.graphml", [[1, 2], [], []], ["Pump", "Valve", "Valve"], None),
        ("flat-parents.json", [[1, 2], [], []], ["top", "leaf", "leaf"], None),
        ("quotes.tsv", [[1, 2, 3], [], [], []], ['"', "a", '"', "b"], None),
        ("names-as-label.gml", [[1], [0, 2], [1, 3], [2]], ["C", "C", "N", "O"], None),
        ("escaped-pair.mrg", [[1, 2, 3], [], [], []], ["S", "SYM", "NN", "SYM"], None),
        ("hybrid.nwk", [[1, 5], [2, 3], [], [4], [], [3, 6], []], [""] * 7, None),
        ("missing-number.gml", [[1, 2], [0], [0]], ["hub", "end", "end"], "vertex 2: .*lat on 1 of 3"),
        ("some-lengths.nwk", [[1, 4], [2, 3], [], [], []], [""] * 5, "length on 1 of 5"),
        ("edge-list.csv", [[1], [2], []], ["vertex"] * 3, None),
        ("id-and-ID.json", [[1], [0, 2], [1]], ["vertex"] * 3, None),
        ("keyed-nodes.json", [[1], []], ["x", "y"], None),
        ("repeated-key.gml", [[1], [0], []], ["a", "b", "b"], r"member \(lists of different lengths\)"),
    ],
)
def test_structure_and_labels(name, children, labels, warning, recwarn):
    graphs = somsd.read(CASES / name)
    assert (len(graphs), links(graphs), symbols(graphs)) == (1, children, labels)
    assert [bool(re.search(warning, str(found.message))) for found in recwarn] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("double-quoted-bare.nwk", ["#0", "oak, red", "elm"]),
        ("taxa-numbers.nex", ["#0", "oak", "#2", "elm", "ash"]),
        ("space-before-semicolon.nex", ["#0", "oak", "elm"]),
    ],
)
def test_the_names_of_taxa(name, ids):
    assert somsd.read(CASES / name).vertex_ids.tolist() == ids


def test_no_pattern_repeats_a_group_possessively():
    """Python 3.11.0 to 3.11.4 match those wrongly. An atomic group does the same job."""
    sources = (ROOT / "somsd_jax").rglob("*.py")
    assert [path.name for path in sources if re.search(r"(?<!\\)\)[*+?]\+", path.read_text("utf-8"))] == []


def test_numbered_trees_and_backslashes(load):
    graphs = somsd.read(CASES / "numbered.txt")
    assert (graphs.graph_ids.tolist(), graphs.n_vertices) == (["1", "2"], 10)
    assert somsd.read(CASES / "escaped-pair.mrg").attributes["word"].tolist() == [None, "(", "aside", ")"]
    assert load("a.mrg", "(S (SYM \\) (NN a))").attributes["word"].tolist() == [None, "\\", "a"]


def test_flat_lists_in_json(load):
    records = [{"name": "b", "parentId": "a", "kind": "x"}, {"name": "a", "parentId": "", "kind": "y"}]
    graphs = load("a.jsonl", "\n".join(map(json.dumps, records)))
    assert (graphs.vertex_ids.tolist(), links(graphs), symbols(graphs)) == (["b", "a"], [[], [0]], ["x", "y"])
    graphs = load("a.json", '[{"source": 1, "target": 2, "label": "x"}, {"source": 2, "target": 3, "label": "y"}]')
    assert (links(graphs), graphs.edge_categories.ravel().tolist()) == ([[1], [2], []], ["x", "y"])


def test_gexf(load):
    graphs = load("a.gexf", GEXF)
    assert (links(graphs), symbols(graphs)) == ([[2, 1, 2], [1], []], ["café", "tea", "tea"])
    assert (graphs.labels.ravel().tolist(), graphs.graph_ids.tolist()) == ([1, 2, 3], ["G"])


@pytest.mark.parametrize("format", ["gml", "graphml", "gexf"])
def test_names_and_drawing_are_no_default_label(tmp_path, format):
    graph = nx.path_graph(["ann", "bo", "cy"])
    for v, node in enumerate(graph):
        graph.add_node(node, role="ab"[v % 2], x=1.0 * v, y=2.0, size=3.0 + v, color="red")
    getattr(nx, f"write_{format}")(graph, path := tmp_path / f"a.{format}")
    graphs = somsd.read(path)
    assert (graphs.label_names, graphs.category_names, graphs.attributes["x"].tolist()) == ((), ("role",), [0, 1, 2])
    model = somsd.fit(somsd.read(path, label=["x", "y"]), seed=0, grid=(5, 4), context=somsd.Context("pooled", 1))
    assert somsd.read(path, like=model).label_names == ("x", "y")


def test_a_list_of_edges_with_its_vertices(folder):
    data = folder({"my-edges.csv": EDGES, "my-nodes.csv": "Id;Role;Mass\nc;x;1,5\nb;y;2\ncafé;x;3\nalone;y;4\n"})
    for graphs in somsd.read(data), somsd.read(data / "my-edges.csv", vertex_table=data / "my-nodes.csv"):
        assert (graphs.vertex_ids.tolist(), links(graphs)) == (["c", "b", "café", "alone"], [[], [0], [1], []])
        assert (graphs.labels.ravel().tolist(), symbols(graphs)) == ([1.5, 2, 3, 4], list("xyxy"))
        assert graphs.edge_labels.ravel().tolist() == [2, 1.5]
    with refused("line 2, graph 0: it has an edge at 'café'"):
        somsd.read(data / "my-edges.csv", vertex_table=folder({"few.csv": "id\nb\nc\n"}) / "few.csv")


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Source,Target,Type\na,b,Undirected\nb,c,Undirected\n", {}),
        ("from,to\na,b\nb,a\nb,c\nc,b\n", {}),
        ("src\tdst\na\tb\nb\ta\nb\tc\n", {"undirected": True}),
    ],
)
def test_undirected_lists(load, content, options):
    graphs = load("a.csv", content, **options)
    assert (graphs.directed, [sorted(own) for own in links(graphs)]) == (False, [[1], [0, 2], [1]])


def test_a_model_of_undirected_graphs_reads_a_list_of_edges_so(load):
    graphs = load("a.csv", EDGES, undirected=True)
    model = somsd.fit(graphs, seed=0, grid=(5, 4), context=somsd.Context("pooled", 2))
    np.testing.assert_array_equal(model.encode(load("a.csv", EDGES, like=model)), model.encode(graphs))


def case(name):
    path = CASES / name
    return {f"{name}/{p.name}": p.read_bytes() for p in path.iterdir()} if path.is_dir() else {name: path.read_bytes()}


CUT = "outdegree=0\ndim_label=1\nformat=nodenumber,nodelabel,label\ngraph\n0 1 a\ngraph\n0 1 a\ngraph\n1 1 *\n"
ADVICE = [
    (case("three.phyloxml"), {}, "PhyloXML.*--format xml", {"format": "xml"}, 9),
    ({"a.xml": '<nexml xmlns="urn:n"><trees/></nexml>'}, {}, "NeXML.*--format xml", {"format": "xml"}, 2),
    ({"a.xml": GEXF.replace("UTF-8", "UTF-16").encode("utf-16-le")}, {}, "--format gexf", {"format": "gexf"}, 3),
    (case("windows-sjis.xml"), {}, "--encoding, such as cp932", {"encoding": "cp932"}, 3),
    ({"a.ptb": "(A café)".encode("cp1252")}, {}, "--encoding", {"encoding": "cp1252"}, 1),
    (case("tu-temporal"), {}, r"\(--label '' for no attributes\)$", {"label": ()}, 4),
    (case("repeated-key.gml"), {"label": "member"}, r"\(--label '' for no attributes\)$", {"label": ()}, 3),
    ({"a.csv": CSV.replace("2.25", "ten")}, {}, "--categorical mass$", {"categorical": "mass"}, 4),
    ({"a.csv": CSV.replace("2.25", "ten")}, {}, "leave it out with --label", {"label": "kind"}, 4),
    ({"a.csv": CSV}, {"label": "kind", "categorical": "mass"}, "add it with --label", {"label": ["kind", "mass"]}, 4),
    ({"a.csv": CSV}, {"target": "kind"}, "use --class", {"target": None, "class_": "kind"}, 4),
    ({"a.csv": "1,2\n2,3\n"}, {}, "--format edges", {"format": "edges"}, 3),
    ({"a.csv": "1,2\n2,3\n"}, {}, "--format vectors", {"format": "vectors"}, 2),
    ({"a.csv": "x,parent\n1,2\n"}, {}, "--format vectors", {"format": "vectors"}, 1),
    ({"a.json": "[[1, 2]]"}, {}, "--format records", {"format": "records"}, 3),
    ({"a.txt": "A;"}, {}, "give it with --format", {"format": "newick"}, 1),
    ({"d/a.nwk": "(A,B);", "d/b.ptb": "(A x)"}, {}, "choose one with --format", {"format": "newick"}, 3),
    ({"d/a.nwk": "(A,B);", "d/b.nwk": "(A,"}, {}, "--skip-broken", {"skip_broken": True}, 3),
    ({"a.csv": EDGES + "c,d,x,ten\n"}, {"edge_label": "weight"}, "--categorical weight", {"categorical": "weight"}, 4),
    ({"a.csv": EDGES + "c,d,x,ten\n"}, {"edge_label": "weight"}, "--edge-label ''", {"edge_label": ()}, 4),
    (
        {f"d/{name}": text for name, text in (TU | {"DS_edge_labels.txt": "1\n"}).items()},
        {"edge_label": "edge_labels"},
        "it has 1 rows, but the data set has 4 edges.*--edge-label ''",
        {"edge_label": ()},
        4,
    ),
    (case("semicolon-in-name.nwk"), {}, "quote a name", "(oak,(elm,ash)inner)'order;family';", 5),
    ({"a.nwk": "(A:0,5);"}, {}, "quote the name", "(A:0,'5');", 3),
    ({"a.csv": 'id,parent,label\n1,,"\n2,1,"\n'}, {}, 'as """"', 'id,parent,label\n1,,""""\n2,1,""""\n', 2),
    ({"a.txt": CUT}, {}, "'# end'", CUT + "# end\n", 3),
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("files", "options", "advice", "remedy", "n_vertices"), ADVICE)
def test_the_advice_in_an_error_works(folder, files, options, advice, remedy, n_vertices):
    path = folder(files) / next(iter(files)).partition("/")[0]
    with refused(advice):
        somsd.read(path, **options)
    if isinstance(remedy, str):
        path.write_text(remedy)
    assert somsd.read(path, **options | ({} if isinstance(remedy, str) else remedy)).n_vertices == n_vertices


def test_two_directions_with_different_weights_are_directed(load):
    assert load("a.csv", "source,target,weight\na,b,1\nb,a,5\n").directed
    model = somsd.fit(load("a.csv", "source,target\na,b\n"), seed=0, grid=(5, 4))
    for options in {"like": model}, {"undirected": False}:
        assert load("a.csv", "source,target\na,b\nb,a\n", **options).directed


def test_columns_of_an_edge_list_that_describe_its_graphs(load):
    table = "graph,source,target,class,y,kind\ng,1,2,0,0.5,a\ng,2,3,0,0.5,b\nh,1,2,NA,2,a\n"
    graphs = load("a.csv", table, target="y")
    assert (graphs.classes.tolist(), graphs.targets.tolist()) == (["0", None], [0.5, 2])
    assert (graphs.edge_label_names, graphs.edge_category_names) == ((), ("kind",))


def test_a_parent_that_names_no_record_is_only_an_attribute(load):
    assert len(load("a.json", '[{"id": 1, "parent": "p", "label": "r"}, {"id": 2, "parent": "p", "label": "r"}]')) == 2


def test_a_model_finds_its_label_among_what_the_default_leaves_out(load):
    nodes = [{"id": v, "x": v / 2, "y": v % 2, "color": "rgb"[v], "role": "aab"[v]} for v in range(3)]
    text = json.dumps({"directed": True, "nodes": nodes, "links": [[0, 1], [0, 2]]})
    model = somsd.fit(chosen := load("a.json", text, label=["color", "role", "x", "y"]), seed=0, grid=(5, 4))
    graphs = load("a.json", text)
    assert somsd.evaluate(model, graphs) == somsd.evaluate(model, chosen)


def test_a_key_in_gml_may_have_its_accent_apart(load):
    assert symbols(load("a.gml", 'graph [ node [ id 1 cafe\u0301 "x" ] ]')) == ["x"]
