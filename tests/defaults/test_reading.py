"""What the readers make of a file when nothing is asked for."""

import json
import shlex

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import somsd_jax as somsd
from somsd_jax import Graphs
from somsd_jax._cli import main
from somsd_jax._data.notes import outcome_names
from somsd_jax._inputs.labelling import places_in
from tests.formats.samples import SAMPLES, TU, links
from tests.support import DATA, refused

CASES = DATA / "defaults"


@pytest.fixture
def load(tmp_path):
    def load(text, name="a.csv", **options):
        (tmp_path / name).write_text(text, "utf-8")
        return somsd.read(tmp_path / name, **options)

    return load


def children_of(graphs, name):
    """By slot, the ids below this vertex."""
    row = graphs.children()[graphs.vertex_ids.tolist().index(name)]
    return [graphs.vertex_ids[child] if child >= 0 else None for child in row]


@pytest.mark.parametrize("name", SAMPLES)
def test_trees_order_their_children_and_networks_do_not(load, name):
    is_network = name in ("a.graphml", "a.gml", "a.json", "a.gexf", "edges.csv")
    usual, other = load(SAMPLES[name], name), load(SAMPLES[name], name, ordered=is_network)
    assert (usual.ordered, other.ordered, links(other)) == (not is_network, is_network, links(usual))


def test_other_sources_of_edges_have_no_order(load, tmp_path):
    for name, text in (TU | {"DS_A.txt": "1, 2\n1, 3\n"}).items():
        (tmp_path / name).write_text(text)
    assert not somsd.read(tmp_path).ordered
    assert not load(json.dumps([{"source": 1, "target": 2}]), "a.json").ordered
    assert load(json.dumps([{"id": 1}, {"id": 2, "parent": 1}]), "a.json").ordered
    assert [Graphs.from_edge_index(None, [[0], [1]], **o).ordered for o in ({}, {"ordered": True})] == [False, True]
    assert [somsd.from_networkx(nx.DiGraph([(0, 1)]), ordered=o).ordered for o in (None, True)] == [False, True]


@pytest.mark.parametrize(
    ("column", "cells", "ordered", "children", "edge_label"),
    [
        ("order", (20, 10), True, ["b", "a"], ()),
        ("Slot", (2, 0), True, ["b", None, "a"], ()),
        ("order", (2, 2), False, ["a", "b"], ("order",)),
        ("weight", (20, 10), False, ["a", "b"], ("weight",)),
    ],
)
def test_an_attribute_of_the_edges_gives_the_order(load, column, cells, ordered, children, edge_label):
    for header, options in ("source,target", {}), ("target,source", {"reverse": True}):
        graphs = load(f"{header},{column}\nr,a,{cells[0]}\nr,b,{cells[1]}\n", **options)
        expected = list(filter(None, children)) if options else children
        assert (graphs.ordered, children_of(graphs, "r"), graphs.edge_label_names) == (ordered, expected, edge_label)


def test_the_lack_of_order_follows_the_graphs(tmp_path):
    graphs, trees = (somsd.read(CASES / "edge_order.csv", ordered=ordered) for ordered in (None, True))
    assert not any(part.ordered for part in (graphs[1], graphs.substructure(0), somsd.concatenate([trees, graphs])))
    assert [somsd.from_networkx(somsd.to_networkx(part)).ordered for part in (graphs, trees)] == [False, True]
    with pytest.warns(UserWarning, match="cannot say that children have no order"):
        somsd.write(Graphs.from_edge_index([1, 2, 3], [[0, 0], [1, 2]]), tmp_path / "a.txt")
    assert not somsd.read(tmp_path / "a.txt", ordered=False).ordered


def test_xml_text_is_kept_outside_the_label(load):
    graphs = load('<p xmlns:x="u" x:to="1" to="2">Pay <b>A&amp;B</b> now\n<i text="t"/>\n</p>', "a.xml")
    kept = {name: values.tolist() for name, values in graphs.attributes.items()}
    assert (kept["#text"], kept["#tail"]) == (["Pay", "A&B", None], [None, "now", None])
    assert (kept["to"][0], kept["@{u}to"][0], kept["text"][2], graphs.category_names) == (2, 1, "t", ("tag",))


def test_nothing_else_that_was_read_is_dropped(load):
    graphs = load("graph [ node [ id 1 graphics [ x 1 line [ w 2 ] ] ] ]", "a.gml")
    assert graphs.attributes["graphics"][0] == {"x": "1", "line": {"w": "2"}}
    assert load("id,parent,class,kind\n1,,a,x\n2,1,b,y\n", class_="kind").attributes["class"].tolist() == ["a", "b"]
    assert load("source,target,slot\nr,a,x\nr,b,y\n").edge_attributes["slot"].tolist() == ["x", "y"]


def test_graphs_know_which_attributes_are_their_class_and_target(load):
    graphs = load("graph,id,parent,label,kind,y\ng,1,,a,x,2\nh,1,,b,z,3\n", class_="KIND", target="y")
    assert outcome_names(graphs[1]) == outcome_names(somsd.concatenate(graphs)) == ("kind", "y")
    assert outcome_names(graphs.with_classes([1, 2])) == ("y",)
    assert outcome_names(graphs.with_targets(None).with_targets(None, "vertex")) == ("kind",)
    assert outcome_names(somsd.read(CASES / "edge_labels.csv")) == ("class",)
    assert outcome_names(somsd.read(CASES / "leak_outcome.csv")) == ()


def label_of(graphs):
    return graphs.label_names + graphs.category_names


def trees(n_graphs, size=5, **columns):
    """A table of trees that have a `label` and these columns."""
    rows = np.arange(n_graphs * size)
    table = {"graph": rows // size, "id": rows % size, "parent": np.where(rows % size, 0, np.nan)}
    return pd.DataFrame(table | {"label": np.array(list("ABC"))[rows % 3]} | columns)


ROWS, RANDOM = np.arange(200), np.random.default_rng(0)
IDS = {
    "running": ROWS,
    "from elsewhere, in steps": 5000 + 10 * ROWS,
    "falling": -ROWS,
    "with gaps": np.cumsum(RANDOM.integers(1, 500, 200)),
    "shuffled": RANDOM.permutation(200),
    "shuffled, with gaps": RANDOM.permutation(600)[:200],
    "a block for each graph": 1000 * RANDOM.permutation(40)[ROWS // 5] + ROWS % 5,
    "long": RANDOM.integers(10**8, 10**9, 200),
    "restarting": ROWS % 5 + 1,
    "restarting, shuffled, with gaps": np.concatenate([RANDOM.permutation(8)[:5] for _ in range(40)]),
    "as floats, with a gap": np.where(ROWS == 7, np.nan, ROWS),
    "as text": [f"n{row % 5}" for row in ROWS],
    "the graph's": 100 + ROWS // 5,
    "the graph's, shuffled": RANDOM.permutation(40)[ROWS // 5],
}
MEASUREMENTS = {
    "counts": RANDOM.poisson(3, 200),
    "ages": RANDOM.integers(18, 90, 200),
    "sizes that never repeat": np.exp(RANDOM.uniform(9, 20, 200)).astype(int),
    "days that rise in each graph": np.cumsum(RANDOM.integers(1, 30, (40, 5)), axis=1).ravel(),
    "fractions that rise": ROWS / 7,
    "the graph's": RANDOM.integers(18, 90, 40)[ROWS // 5],
}


@pytest.mark.parametrize("kind", IDS)
def test_an_id_is_no_label_whatever_its_name(load, kind):
    graphs = load(trees(40, mass=IDS[kind]).to_csv(index=False))
    assert (label_of(graphs), "mass" in {*graphs.attributes, *graphs.graph_attributes}) == (("label",), True)
    assert label_of(load(trees(40, mass=IDS[kind]).drop(columns="label").to_csv(index=False))) == ("constant",)
    edges = pd.DataFrame({"graph": ROWS // 5, "source": "r", "target": ROWS % 5, "mass": IDS[kind]})
    graphs = load(edges.to_csv(index=False))
    assert graphs.edge_label_names + graphs.edge_category_names == ()


@pytest.mark.parametrize("kind", MEASUREMENTS)
@pytest.mark.parametrize("name", ["mass", "h_index"])
def test_a_measurement_stays_in_the_label(load, kind, name):
    is_id = name == "h_index" and kind == "sizes that never repeat"
    graphs = load(trees(40, **{name: MEASUREMENTS[kind]}).to_csv(index=False))
    assert graphs.label_names == (() if is_id else (name,))


@pytest.mark.parametrize(
    ("name", "options", "label"),
    [
        ("leak_rowid.csv", {}, ("label",)),
        ("private_trees.csv", {}, ("label",)),
        ("cols_a.csv", {}, ("height", "weight")),
        ("offset.csv", {}, ("t",)),
        ("two_cats.csv", {}, ("label",)),
        ("dates_desc.csv", {"format": "series"}, ("value",)),
    ],
)
def test_the_default_label_of_the_cases(name, options, label):
    assert label_of(somsd.read(CASES / name, **options)) == label


def test_ids_in_small_files_plain_tables_and_series(load):
    assert label_of(load(trees(2, 3, ref=list(map("v{}".format, range(6))), n=range(6)).to_csv())) == ("label",)
    assert label_of(load(trees(2, name=list("abcdefghij")).to_csv(index=False))) == ("label",)
    plain = trees(30, 1, sample=range(1001, 1031), case=range(30), height=range(150, 180))
    assert label_of(load(plain.to_csv(index=False))) == ("height", "label")
    steps = pd.DataFrame({"n": range(30), "total": np.cumsum(np.arange(30))})
    assert label_of(load(steps.to_csv(), format="series")) == ("total",)
    assert label_of(load(trees(40, timestamp=1_700_000_000 + ROWS).to_csv(index=False))) == ("timestamp", "label")
    edges = somsd.read(CASES / "unnamed.csv")
    assert (edges.directed, edges.edge_label_names, list(edges.edge_attributes)) == (False, (), ["unnamed: 0"])


def test_info_says_what_the_label_leaves_out(capsys):
    assert main(["info", str(CASES / "private_trees.csv")]) == 0
    out, err = capsys.readouterr()
    assert ("owner (describes the graph)" in out, err) == (True, "")


@pytest.mark.parametrize("holders", ["nodes", "roots", "edges"])
@pytest.mark.parametrize("format", ["networkx", "graphml", "json"])
def test_text_that_is_the_same_throughout_each_graph_is_the_graphs(tmp_path, format, holders):
    networks = []
    for g, owner in enumerate(["ann", "bo", "ann"]):
        graph = nx.DiGraph([(0, 1), (0, 2)])
        nx.set_node_attributes(graph, dict(enumerate("xyy")), "kind")
        for own in {"nodes": graph.nodes, "roots": {0: graph.nodes[0]}, "edges": graph.edges}[holders].values():
            own["owner"] = owner
        networks.append(graph)
        if format == "json":
            (tmp_path / f"{g}.json").write_text(json.dumps(nx.node_link_data(graph, edges="links")))
        else:
            nx.write_graphml(graph, tmp_path / f"{g}.graphml")

    def read(**options):
        return somsd.from_networkx(networks, **options) if format == "networkx" else somsd.read(tmp_path, **options)

    graphs = read()
    assert (label_of(graphs), graphs.edge_category_names) == (("kind",), ())
    assert graphs.graph_attributes["owner"].tolist() == read(class_="owner").classes.tolist() == ["ann", "bo", "ann"]
    asked = read(edge_label="owner").edge_categories if holders == "edges" else read(label="owner").categories
    assert asked[0, 0] == "ann"


def test_text_that_marks_vertices_or_is_a_graphs_only_one_stays(load):
    marked = trees(4, mark=np.where(np.arange(20) % 5 == 3, "here", ""))
    assert label_of(load(marked.to_csv(index=False))) == ("label", "mark")
    assert label_of(load("graph,id,parent,op,x\ng,1,,+,\ng,2,1,,a\nh,1,,*,\nh,2,1,,b\n")) == ("op", "x")
    assert load("graph,source,target,rel\ng,a,b,up\nh,a,b,down\n").edge_category_names == ("rel",)


@pytest.fixture(scope="module")
def leaky():
    graphs = somsd.read(CASES / "leak_outcome.csv", label=["label", "churned"])
    return somsd.fit(graphs, seed=0, grid=(5, 4), rule=somsd.Batch(epochs=5))


def test_a_class_in_the_models_label_is_refused_with_a_command_that_works(leaky):
    path = CASES / "leak_outcome.csv"
    assert label_of(somsd.read(path)) == ("label",)
    assert label_of(somsd.read(path, like=leaky)) == ("label", "churned")
    with pytest.raises(somsd.InputError, match=r"churned is in the model's label.*somsd train DATA -o MODEL") as error:
        somsd.read(path, like=leaky, class_="churned")
    assert main(["info", str(path), *shlex.split(str(error.value).partition("MODEL")[2])]) == 0


def test_a_label_that_is_asked_for_must_not_hold_the_class_or_the_target(load):
    text = trees(2, y=np.arange(10) / 4, **{"class": list("pq" * 5)}).to_csv(index=False)
    for options in {"label": "y", "target": "y"}, {"label": "label", "class_": "LABEL"}:
        with refused("so a map must not read it; take it out of --label"):
            load(text, **options)
    with refused("y is the target, .* --edge-label"):
        load(text, edge_label="y", target="y")
    assert set(load(text, label="class").vertex_classes) == {None}


def test_data_that_lacks_a_models_column_keeps_the_others_by_name(leaky, load):
    assert label_of(load(trees(2, left=list("pq" * 5)).to_csv(index=False), like=leaky)) == ("label",)


def test_whole_numbers_have_one_spelling(load):
    graphs = load(
        "graph,id,parent,code,class\n1,1.0,,1.0,1\n1.0,2,1,1,\n2,007,,007,1.0\n2,7,007,7,\n", categorical="code"
    )
    assert (graphs.graph_ids.tolist(), graphs.vertex_ids.tolist()) == (["1", "2"], ["1", "2", "007", "7"])
    assert (graphs.categories.ravel().tolist(), graphs.classes.tolist()) == (["1", "1", "007", "7"], ["1", "1"])
    assert somsd.read(CASES / "float-ids.csv").vertex_ids.tolist() == ["1", "2", "3"]
    assert load("id;parent;class\n1;;1,0\n2;1,0;2,5\n").vertex_classes.tolist() == ["1", "2,5"]
    assert load("series,x\n1,5\n1.0,6\n", format="series").graph_ids.tolist() == ["1"]
    assert links(load('[{"id": 1, "parent": null}, {"id": 2, "parent": 1.0}]', "a.json")) == [[1], []]
    assert load('[{"source": 1, "target": 2.0}, {"source": 2, "target": 1.0}]', "a.json").n_vertices == 2
    cells = pd.Series([1, None, 2]).astype(str).fillna("nan")
    built = Graphs.from_arrays({"code": cells}, classes=cells)
    assert built.categories.ravel().tolist() == built.classes.tolist() == ["1", "nan", "2"]


def test_versions_and_sections_stay_apart(load):
    sections = ["1", "1.0", "1.1", "1.10", "2.0"]
    graphs = load("id,parent\n1,\n" + "".join(f"{name},1\n" for name in sections[1:]))
    assert graphs.vertex_ids.tolist() == sections
    assert load("source,target\n1,1.1\n1.0,1.10\n").vertex_ids.tolist() == ["1", "1.1", "1.10"]
    assert load("id,parent,v\n1,,1.1\n2,1,1.10\n", class_="v").vertex_classes.tolist() == ["1.1", "1.10"]


def test_classes_agree_across_files():
    pytest.importorskip("rdkit")
    train, test = (somsd.read(CASES / f"cls-{part}.csv", class_="a") for part in ("train", "test"))
    assert set(train.classes) - {None} == set(test.classes) == {"0", "1"}


def order_in_time(graphs):
    return graphs.labels[np.argsort(graphs.heights), 0].tolist()


DAYS, HOURS = pd.date_range("1999-12-25", periods=20), pd.date_range("2024-03-12 20:00", periods=40, freq="h")
MONTHS = pd.date_range("1966-01-01", periods=60, freq="MS")


@pytest.mark.parametrize(
    ("name", "times"),
    [
        *(("date", DAYS.strftime(s)) for s in ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%Y/%m/%d", "%Y%m%d")),
        *(("date", DAYS.strftime(s)) for s in ("%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%dth of %B %Y")),
        *(("time", HOURS.strftime(s)) for s in ("%m/%d/%Y %I:%M %p", "%d/%b/%Y:%H:%M:%S +0100", "%c")),
        *(("date", MONTHS.strftime(s)) for s in ("%b-%y", "%m.%Y", "%Y-%m", "%B %Y", "%YM%m")),
        ("date", MONTHS.strftime("%d/%m/%Y")),
        ("date", ["Q4 2023", "Q1 2024", "Q2 2024"]),
        ("date", ["2023-W52", "2024-W01", "2024-W10"]),
        ("date", ["2024.9", "2024.10", "2024.11"]),
        ("time", ["2024-01-01T10:00+02:00", "2024-01-01T09:00Z", "2024-01-01T05:00-05:00"]),
        ("step", ["day 2", "day 9", "day 10"]),
        ("Datum", DAYS.strftime("%d.%m.%Y")),
        ("", DAYS),
    ],
)
def test_dates_are_ordered_in_any_usual_spelling(load, name, times):
    table = pd.DataFrame({name: times, "x": np.arange(len(times)) / 2})
    graphs = load(table[::-1].to_csv(index=False), format="series")
    assert (label_of(graphs), order_in_time(graphs)) == (("x",), table["x"].tolist())


def test_the_case_of_falling_dates_and_a_date_beside_its_time(load):
    assert order_in_time(somsd.read(CASES / "dates_desc.csv", format="series")) == list(range(1, 29))
    table = pd.DataFrame({"date": HOURS.strftime("%d/%m/%Y"), "time": HOURS.strftime("%H:%M"), "x": np.arange(40) / 2})
    assert order_in_time(load(table[::-1].to_csv(index=False), format="series")) == table["x"].tolist()


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/02/2024", "02/01/2024"], "nothing shows which is the day.*write the times year first"),
        (["24/03/28", "24/03/29", "24/04/01"], "nothing shows which is the day"),
        (["13/01/2024", "01/14/2024"], "line 3: the time '01/14/2024'"),
        (["2024-01-01", "2024-02-30"], "line 3: the time '2024-02-30'"),
        (["1", "2", "soon"], "line 4: the time 'soon'"),
        (["Dec 31", "Jan 01"], "no date with a year.*remove the column to keep the file's order"),
        (["Mar 30", "Mar 31", "Apr 01"], "no date with a year"),
        (["23:00", "00:00", "01:00"], "pass midnight"),
    ],
)
def test_times_that_cannot_be_ordered_are_refused(load, times, message):
    with refused(message):
        load(pd.DataFrame({"date": times, "x": 1}).to_csv(index=False), format="series")


def test_a_model_finds_its_label_whatever_the_default_chose(leaky, load):
    path = CASES / "leak_outcome.csv"
    expected = leaky.encode(somsd.read(path, like=leaky))
    np.testing.assert_array_equal(leaky.encode(somsd.read(path)), expected)
    wider = pd.read_csv(path).assign(extra=np.arange(400) / 7).to_csv(index=False)
    np.testing.assert_array_equal(leaky.encode(load(wider)), expected)


def test_a_stored_vocabulary_may_spell_whole_numbers_with_a_fraction():
    assert places_in({"1.0": 0, "1.10": 1, "2,0": 2}, ["1", "1.1", "2"], None).tolist() == [0, 3, 2]
