"""Edges from arrays, and their labels in every format."""

import json

import networkx as nx
import numpy as np
import pytest
import scipy.sparse

import somsd_jax as somsd
from somsd_jax import Graphs
from tests.formats.samples import CONLLU, TU, links
from tests.support import assert_same_graphs, refused


def labelled(graphs):
    ids, (parent, _, child) = graphs.vertex_ids, graphs.edges
    rows = zip(ids[parent], ids[child], graphs.edge_categories.tolist(), graphs.edge_labels.tolist(), strict=True)
    return sorted((str(one), str(other), *kinds, *numbers) for one, other, kinds, numbers in rows)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("format", ["networkx", "graphml", "gml", "gexf", "json"])
def test_edge_labels_come_from_every_format_and_go_back_out(tmp_path, kind, format):
    edges = [("2", "0", "road", 1.5), ("0", "1", "rail", 2.0), ("1", "1", "road", 3.0), ("2", "0", "rail", 4.0)]
    edges, graph, path = edges[: 4 if "Multi" in kind.__name__ else 3], kind(), tmp_path / f"a.{format}"
    graph.add_nodes_from("012")
    graph.add_edges_from((one, other, {"way": way, "weight": weight}) for one, other, way, weight in edges)
    if format == "json":
        path.write_text(json.dumps(nx.node_link_data(graph, edges="links")))
    elif format != "networkx":
        getattr(nx, f"write_{format}")(graph, path)
    graphs = somsd.from_networkx(graph) if format == "networkx" else somsd.read(path)
    returns = [(other, one, *label) for one, other, *label in edges if one != other and not graph.is_directed()]
    assert labelled(graphs) == labelled(somsd.from_networkx(somsd.to_networkx(graphs))) == sorted(edges + returns)
    assert (graphs.edge_category_names, graphs.edge_label_names) == (("way",), ("weight",))


def test_the_edge_labels_of_a_tu_data_set(tmp_path):
    for name, text in (TU | {"DS_edge_labels.txt": "7\n7\n8\n8\n", "DS_graph_attributes.txt": "0.5\n2\n"}).items():
        (tmp_path / name).write_text(text)
    graphs = somsd.read(tmp_path, target="graph_attributes")
    assert labelled(graphs) == [("1", "2", "7"), ("2", "1", "7"), ("2", "3", "8"), ("3", "2", "8")]
    assert graphs.targets.tolist() == [0.5, 2]
    (tmp_path / "DS_edge_labels.txt").write_text("7\n8\n8\n8\n")
    with pytest.warns(UserWarning, match="leaves out edge_labels .*differ between an edge's directions"):
        assert somsd.read(tmp_path).edge_category_names == ()


def test_a_word_s_relation_can_be_its_edge_s_label_also_when_reversed(tmp_path):
    (path := tmp_path / "a.conllu").write_text(CONLLU, "utf-8")
    assert labelled(somsd.read(path, edge_label="deprel")) == [("3", "1", "nsubj"), ("3", "2", "cop")]
    assert labelled(somsd.read(path, edge_label="deprel", reverse=True)) == [("1", "3", "nsubj"), ("2", "3", "cop")]


def test_labels_follow_their_edges_through_selecting_and_joining():
    own = {"way": ["x", "y", "z"], "km": [1, 2, 3]}
    graphs = Graphs.from_edges(range(5), [(3, 4), (1, 2), (0, 1)], sizes=[3, 2], edge_labels=own)
    assert labelled(graphs[[1]]) == [("0", "1", "x", 1)]
    assert labelled(graphs.substructure(1)) == [("1", "2", "y", 2)]
    assert_same_graphs(somsd.concatenate(graphs), graphs)
    joined = somsd.concatenate([Graphs.from_edges([0, 1], [(0, 1)]), graphs[1]])
    np.testing.assert_equal(
        (joined.edge_labels.ravel(), joined.edge_categories.ravel().tolist()), ([np.nan, 1], ["", "x"])
    )


def test_the_arrays_of_pytorch_geometric_and_jraph():
    x, index, own = np.eye(5), np.array([[0, 1, 1, 2, 3, 4], [1, 0, 2, 1, 4, 3]]), np.eye(2)[[0, 0, 1, 1, 0, 0]]
    expected = Graphs.from_edges(x, index.T[::2], directed=False, sizes=[3, 2], edge_labels=own[::2], targets=[0.5, 2])
    for graphs in (
        Graphs.from_edge_index(x, index, batch=[0, 0, 0, 1, 1], edge_labels=own, targets=[[0.5], [2]]),
        Graphs.from_edge_index(
            scipy.sparse.csr_array(x), tuple(index), sizes=[3, 2], edge_labels=own, targets=[0.5, 2]
        ),
    ):
        assert (graphs.directed, labelled(graphs), graphs.targets.tolist()) == (False, labelled(expected), [0.5, 2])
        np.testing.assert_array_equal(graphs.labels, x)


def test_what_makes_an_index_undirected():
    both_ways = [[0, 1, 1], [1, 0, 1]]
    assert not Graphs.from_edge_index(None, both_ways).directed
    assert Graphs.from_edge_index(None, both_ways, edge_labels=list("aba")).directed
    assert Graphs.from_edge_index(None, both_ways, directed=True).directed
    assert links(Graphs.from_edge_index(None, [[0, 0, 1, 1], [1, 1, 0, 2]], directed=False)) == [[1, 1], [0, 2, 0], [1]]


@pytest.mark.parametrize("kind", [scipy.sparse.csr_matrix, scipy.sparse.coo_array])
def test_a_sparse_adjacency_matrix(kind):
    graphs = Graphs.from_edge_index(None, kind(np.array([[0, 2.5, 0], [2.5, 0, 0], [0, 0, 0]])))
    assert (graphs.n_vertices, graphs.directed, labelled(graphs)) == (3, False, [("0", "1", 2.5), ("1", "0", 2.5)])
    graphs = Graphs.from_edge_index(["a", "b"], kind(np.array([[0, 1], [0, 0]])))
    assert (graphs.directed, labelled(graphs)) == (True, [("0", "1")])


def test_an_undirected_edge_listed_both_ways_gets_a_warning():
    with pytest.warns(UserWarning, match="1 undirected edge.*from_edge_index"):
        Graphs.from_edges([0, 1, 2], [(0, 1), (1, 0), (1, 2), (1, 2), (2, 2)], directed=False)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Graphs.from_edge_index([1, 2, 3], [(0, 1), (1, 2), (2, 0)]), r"shape \(2, E\)"),
        (lambda: Graphs.from_edges([1, 2, 3], [(0, 1, 2), (1, 2, 0)]), "use from_edge_index"),
        (lambda: Graphs.from_edge_index([1, 2], [[0], [2]]), "the rows are 0 to 1"),
        (lambda: Graphs.from_edge_index([1, 2], [[0], [1]], batch=[1, 0]), "in order"),
        (lambda: Graphs.from_edge_index([1, 2], [[0], [1]], batch=[0, 1]), "not in its graph"),
        (lambda: Graphs.from_edge_index([1, 2], scipy.sparse.eye_array(3)), "needs 2 rows"),
        (lambda: Graphs.from_edges([1, 2], [(0, 1)], edge_labels=[1, 2]), "must have 1 rows"),
        (lambda: Graphs.from_edges([1, 2], [(0, 1)], edge_labels=[np.inf]), "not finite"),
        (lambda: Graphs.from_edges([1, 2], [(0, 1)], directed=False).with_edge_labels([1, 2]), "the same label"),
    ],
)
def test_mistakes(build, message):
    with refused(message):
        build()
