import networkx as nx
import numpy as np
import pytest

import somsd_jax as somsd
from tests.formats.samples import links, symbols
from tests.support import assert_same_graphs, random_dags, refused


@pytest.mark.parametrize(
    ("kind", "children"),
    [
        (nx.Graph, [[2, 1], [0, 1], [0], []]),
        (nx.MultiGraph, [[2, 2, 1], [0, 1], [0, 0], []]),
        (nx.DiGraph, [[2, 1], [1], [], []]),
        (nx.MultiDiGraph, [[2, 2, 1], [1], [], []]),
    ],
)
def test_each_kind_goes_there_and_back(kind, children):
    graph = kind(name="g", **{"class": 3})
    for v, node in enumerate(["a", (0, 1), 7, "alone"]):
        graph.add_node(node, atom="CO"[v % 2], place=np.array([v, 0.5]))
    graph.add_edges_from([("a", 7), ("a", (0, 1)), ("a", 7), ((0, 1), (0, 1))])
    graphs = somsd.from_networkx(graph)
    assert (links(graphs), graphs.directed) == (children, graph.is_directed())
    assert (symbols(graphs), graphs.labels[1].tolist()) == (["C", "O", "C", "O"], [1, 0.5])
    assert (*graphs.graph_ids, *graphs.classes, *graphs.vertex_ids) == ("g", 3, *graph)
    (back,) = somsd.to_networkx(graphs)
    assert (type(back), list(back.edges())) == (kind, list(graph.edges()))
    assert back.nodes[7].items() >= {"atom": "C", "place": [2, 0.5]}.items()
    assert_same_graphs(somsd.from_networkx(back), graphs)


def test_empty_slots_and_unnamed_labels_survive():
    graphs = random_dags(0).graphs
    assert_same_graphs(somsd.from_networkx(somsd.to_networkx(graphs)), graphs)


def test_the_options():
    graph = nx.DiGraph([(1, 0), (2, 0)])
    nx.set_node_attributes(graph, {v: {"group": np.int64(v), "club": "ab"[v > 0]} for v in graph})
    graphs = somsd.from_networkx([graph, graph], categorical="group", class_="club", reverse=True)
    assert (symbols(graphs)[:3], links(graphs)[:3]) == (["1", "0", "2"], [[], [0, 2], []])
    assert (graphs.graph_ids.tolist(), graphs.classes.tolist()) == ([0, 1], ["a", "a"])
    assert type(somsd.to_networkx(graphs, multigraph=True)[1]) is nx.MultiDiGraph


@pytest.mark.parametrize(
    ("graphs", "message"), [([], "no graphs"), (nx.Graph(), "graph 0: it has no vertices"), (3, "a networkx graph")]
)
def test_mistakes(graphs, message):
    with refused(message):
        somsd.from_networkx(graphs)
