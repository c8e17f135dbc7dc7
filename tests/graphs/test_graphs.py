import numpy as np
import pandas as pd
import pytest

from somsd_jax import Graphs, Lattice
from tests.reference import contextual, som
from tests.support import assert_same_graphs, random_dags, refused


def test_nested_values_keep_sharing_gaps_ids_and_classes():
    shared = {"label": 0, "id": "d"}
    diamond = {"label": 9, "id": "=1+1", "class": "x", "children": [(2, [shared]), None, (4, [shared])]}
    graphs = Graphs.from_nested([diamond, [(1, [5]), 6]], graph_ids=["one", 2])
    assert graphs.labels.ravel().tolist() == [9, 2, 0, 4, 1, 5, 6]
    assert graphs.children().tolist() == [
        [1, -1, 3],
        [2, -1, -1],
        [-1] * 3,
        [2, -1, -1],
        [5, -1, -1],
        [-1] * 3,
        [-1] * 3,
    ]
    assert graphs.vertex_ids.tolist() == ["=1+1", 1, "d", 3, 0, 1, 2]
    assert (graphs.graph_ids.tolist(), graphs.classes.tolist()) == (["one", 2], ["x", None])
    assert (graphs.roots.tolist(), graphs.depth) == ([0, 4, 6], 2)


def test_equal_leaves_are_not_merged():
    assert Graphs.from_nested([(1, [0, 0, (0, []), (0, [])])]).n_vertices == 5


def test_a_sequence_ends_in_its_root():
    graphs = Graphs.from_sequences([[(1, 2), (3, 4), (5, 6)], [(7, 8)]], classes="ab")
    assert graphs.children().ravel().tolist() == [-1, 0, 1, -1]
    assert graphs.vertex_classes.tolist() == [None, None, "a", "b"]


def test_plain_vectors_are_graphs_of_one_vertex():
    graphs = Graphs.from_arrays(np.zeros((5, 3)))
    assert (len(graphs), graphs.n_slots, graphs.depth) == (5, 0, 0)


def test_edges_keep_cycles_loops_and_parallel_edges():
    graphs = Graphs.from_edges([0, 1, 2, 3], [(0, 1), (1, 1), (0, 1), (1, 2)], directed=False, classes=["c"])
    assert graphs.children().tolist() == [[1, 1, -1, -1], [1, 2, 0, 0], [1, -1, -1, -1], [-1] * 4]
    assert (graphs.depth, graphs.classes.tolist()) == (None, ["c"])


def test_building_leaves_the_users_arrays_alone():
    labels = np.zeros((2, 1))
    graphs = Graphs.from_arrays(labels)
    labels[0] = 5
    assert not graphs.labels.any()


@pytest.mark.parametrize("seed", range(10))
def test_heights_and_parents_agree_with_the_reference(seed):
    graphs, _, children, _ = random_dags(seed)
    assert graphs.heights.tolist() == [som.height(v, children) for v in range(len(children))]
    expected = contextual.parents(children, graphs.in_degrees.max())
    assert graphs.parents().tolist() == [[-1 if v is None else v for v in row] for row in expected]


def test_missing_classes_are_none_and_numpy_scalars_are_plain():
    classes = Graphs.from_arrays(range(5), classes=[np.int64(2), np.str_("a"), np.nan, pd.NA, None]).classes
    assert [(type(name), name) for name in classes] == [(int, 2), (str, "a"), *[(type(None), None)] * 3]


def test_selecting_graphs():
    nested = [(1, [2, 3]), (4, [None, (5, [6])]), 7]
    graphs = Graphs.from_nested(nested, classes="abc")
    expected = Graphs.from_nested([nested[2], nested[1]], graph_ids=[2, 1], classes="cb")
    assert_same_graphs(graphs[[2, 1]], expected)
    assert_same_graphs(graphs[:0:-1], expected)
    assert_same_graphs(graphs[graphs.classes == "b"], list(graphs)[1])
    with refused("holds no graph"):
        graphs[3:]


def test_a_substructure_is_all_that_a_vertex_reaches():
    shared = (4, [])
    graphs = Graphs.from_nested([0, (1, [(2, [shared, None, (3, [shared])]), 5])])
    below = graphs.substructure(2)
    assert (below.labels.ravel().tolist(), below.vertex_ids.tolist()) == ([2, 4, 3], [1, 2, 3])
    assert below.children().tolist() == [[1, -1, 2], [-1, -1, -1], [1, -1, -1]]
    assert Graphs.from_edges([0, 1, 2], [(0, 1), (1, 2), (2, 1)]).substructure(2).labels.ravel().tolist() == [1, 2]


def test_deep_nesting_does_not_recurse():
    chain = 0
    for label in range(5000):
        chain = (label, [chain])
    assert Graphs.from_nested([chain]).depth == 5000


def test_a_cycle_is_named_by_the_users_ids():
    graphs = Graphs.from_edges([0] * 4, [(0, 1), (1, 2), (2, 3), (3, 1)], graph_ids=["g"], vertex_ids="rabc")
    with refused("graph g, vertex a: .*a -> b -> c -> a.*--context pooled"):
        _ = graphs.heights


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Graphs.from_arrays([0, np.inf], [[1], [-1]]), "graph 0, vertex 1: .*not finite"),
        (lambda: Graphs.from_arrays([1e39]), "not finite in float32"),
        (lambda: Graphs.from_arrays(["a", 1]), "row 0 has .a. and row 1 has 1"),
        (lambda: Graphs.from_sequences([[1, "a"]]), "graph 0, vertex 1: labels must have text where the first has"),
        (lambda: Graphs.from_arrays({"a": [1], "b": [1, 2]}), "columns of one length"),
        (lambda: Graphs.from_arrays([1j]), "labels must be real numbers"),
        (lambda: Graphs.from_arrays([]), "V >= 1"),
        (lambda: Graphs.from_arrays([0, 1], [[2], [-1]]), "vertex 0: it links to row 2"),
        (lambda: Graphs.from_arrays([0, 1], [[-2], [-1]]), "links to row -2"),
        (lambda: Graphs.from_arrays([0, 1], [[1], [-1]], sizes=[1, 1]), "not in its graph"),
        (lambda: Graphs.from_arrays([0, 1], [[0.5], [-1]]), "children must be whole numbers"),
        (lambda: Graphs.from_arrays([0, 1], [[1]]), "children must have the shape"),
        (lambda: Graphs.from_arrays([0, 1], sizes=[3]), "add up to the 2 labels"),
        (lambda: Graphs.from_arrays([0, 1], sizes=[2], vertex_ids="aa"), "vertex a: two vertices have this id"),
        (lambda: Graphs.from_arrays([0, 1], classes=["a"]), "classes must have 2 entries"),
        (lambda: Graphs.from_edges([0, 1], [(0, 2)]), r"edge 0 is \[0, 2\]"),
        (lambda: Graphs.from_nested([1, ((1, 2), [])]), "graph 1, vertex 0: expected a label of width 1"),
        (lambda: Graphs.from_nested([{"value": 1}]), "has the key 'label'"),
        (lambda: Graphs.from_nested([(1, [[2, [3]]])]), "a list is not a vertex"),
        (lambda: Graphs.from_nested((9, [2, 4])), "takes a list of graphs"),
        (lambda: Graphs.from_arrays([0], classes=[["a"]]), "a class must be"),
        (lambda: Graphs.from_nested([]), "no graphs"),
        (lambda: Graphs.from_sequences([[1], []]), "graph 1: it has no vertices"),
    ],
)
def test_bad_graphs_are_refused(build, message):
    with refused(message):
        build()


@pytest.mark.parametrize("topology", ["hexagonal", "rectangular"])
def test_the_lattice_agrees_with_the_reference(topology):
    lattice, units = Lattice(11, 7, topology), np.arange(77)
    positions = np.array([som.position(unit, (11, 7, topology == "hexagonal")) for unit in units])
    np.testing.assert_allclose(lattice.positions, positions)
    squared = lattice.squared_distance(units[:, None], units[None])
    np.testing.assert_allclose(squared, np.sum((positions[:, None] - positions) ** 2, axis=-1))
    assert np.sum(squared[3 * 11 + 4] == 1) == (6 if topology == "hexagonal" else 4)
