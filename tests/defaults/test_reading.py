"""What the readers make of a file when nothing is asked for."""

import json

import networkx as nx
import pytest

import somsd_jax as somsd
from somsd_jax import Graphs
from somsd_jax._data.graphs import outcome_names
from tests.formats.samples import SAMPLES, TU, links
from tests.support import DATA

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


@pytest.mark.filterwarnings("ignore:.*leaves out")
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
