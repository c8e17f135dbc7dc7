"""The conventions of PyTorch Geometric and OGB."""

import numpy as np
import pytest

from somsd_jax import Graphs
from tests.formats.samples import links, symbols
from tests.support import assert_same_graphs, refused

ROOT_READS_TWO = {
    "edge_index": np.array([[1, 2], [0, 0]]),
    "node_feat": np.array([[5, 0], [7, 0], [7, 1]]),
    "edge_feat": np.array([[0], [3]]),
    "num_nodes": 3,
}
ALONE = {"edge_index": np.empty((2, 0), int), "node_feat": np.array([[5, 1]]), "edge_feat": None, "num_nodes": 1}


def test_ogbs_codes_are_categories_and_its_receivers_parents():
    graphs = Graphs.from_pyg([(ROOT_READS_TWO, np.array([1])), (ALONE, np.array([0]))])
    assert (links(graphs), symbols(graphs)) == ([[1, 2], [], [], []], ["5/0", "7/0", "7/1", "5/1"])
    assert (graphs.edge_categories.tolist(), graphs.classes.tolist()) == ([["0"], ["3"]], [1, 0])


def test_what_y_is():
    assert Graphs.from_pyg((ROOT_READS_TWO, np.array([0.5]))).targets.tolist() == [0.5]
    assert Graphs.from_pyg((ROOT_READS_TWO, np.array([[0], [1], [1]]))).vertex_classes.tolist() == [0, 1, 1]
    assert Graphs.from_pyg((ROOT_READS_TWO, np.array([0.5, 2]))).graph_attributes["y1"].tolist() == [2]
    with refused("graph 0 must be a Data"):
        Graphs.from_pyg([np.eye(2)])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_parent_reads_what_the_real_library_sends_it():
    geometric, torch = pytest.importorskip("torch_geometric"), pytest.importorskip("torch")
    x, index = torch.tensor([[1.0], [10], [100]]), torch.tensor([[1, 2, 2], [0, 0, 1]])
    parts = [geometric.data.Data(x * k, index, torch.tensor([4, 4, 5]), torch.tensor([k])) for k in (1, 2)]
    batch = geometric.data.Batch.from_data_list(parts)
    graphs = Graphs.from_pyg(batch)
    read = np.bincount(graphs.edges.parent, graphs.labels[graphs.edges.child, 0], 6)
    assert read.tolist() == geometric.nn.SimpleConv()(batch.x, batch.edge_index).ravel().tolist()
    assert (graphs.classes.tolist(), graphs.edge_categories[:3, 0].tolist()) == ([1, 2], ["4", "4", "5"])
    assert_same_graphs(Graphs.from_pyg(parts), graphs)
    club = Graphs.from_pyg(geometric.datasets.KarateClub())
    assert (club.directed, club.label_width, set(club.vertex_classes)) == (False, 34, {0, 1, 2, 3})
    with pytest.warns(UserWarning, match="whole numbers in targets.*the reverse of.*Graphs.from_pyg"):
        Graphs.from_edge_index(batch.x, batch.edge_index, batch=batch.batch, targets=batch.y)
