import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Graphs
from somsd_jax._data.sketches import Sketcher, label_texts

NITRO = ["N", "C", "O", "O", "C", "C"], [(0, 1), (0, 2), (0, 3), (1, 4), (1, 5)]
BONDS = ["single", "double", "single", "aromatic", "aromatic"]


def shuffled(labels, edges, seed, edge_labels=None):
    """The same graph in another order, and the new row of each vertex."""
    rng = np.random.default_rng(seed)
    rows, order = rng.permutation(len(labels)), rng.permutation(len(edges))
    kinds = edge_labels and np.array(edge_labels)[order]
    labels = np.array(labels)[np.argsort(rows)]
    return Graphs.from_edges(labels, rows[np.array(edges)][order], directed=False, edge_labels=kinds), rows


def test_an_undirected_edge_is_not_followed_back():
    sketch = Sketcher(Graphs.from_edges(list("102200"), NITRO[1], directed=False))
    assert [sketch(0), sketch(0, 2), sketch(2, 2), sketch(0, 0)] == ["1(0 2 2)", "1(0(0 0) 2 2)", "2(1(0 2))", "1"]


@pytest.mark.parametrize("labels", ["abababab", "CNCNCOCC"])
def test_the_order_of_the_file_splits_no_sketches(labels):
    edges = [(0, 1), (1, 2), (2, 3), (3, 0), (2, 4), (4, 5), (4, 6), (6, 7), (0, 6)]
    found = set()
    for seed in range(10):
        graph, rows = shuffled(list(labels), edges, seed, ["single", "double", "single"] * 3)
        sketch = Sketcher(graph)
        found.add(tuple((sketch(row, steps), sketch.prints(steps)[row]) for row in rows for steps in (1, 2)))
    assert len(found) == 1


def test_a_fragment_of_a_molecule_is_its_smiles():
    sketch = Sketcher(Graphs.from_edges(*NITRO, directed=False, edge_labels=BONDS))
    assert [sketch(0), sketch(0, 2), sketch(2)] == ["N(C)(O)=O", "N(O)(=O)c(c)c", "O=N"]


@pytest.mark.parametrize("text", ["C1CC1C#N", "c1ccccc1-c1ccco1", "C[N+](=O)[O-]", "C1CC2(C1)C=C2", "C[Si](Cl)Br"])
def test_rdkit_reads_a_sketch_as_the_fragment_that_it_stands_for(text):
    chem = pytest.importorskip("rdkit.Chem")
    molecule = chem.MolFromSmiles(text)
    graph = somsd.from_rdkit(molecule)
    for row in range(graph.n_vertices):
        fragment, read = graph.substructure(row, 2), chem.MolFromSmiles(Sketcher(graph)(row, 2), sanitize=False)
        assert (read.GetNumAtoms(), 2 * read.GetNumBonds()) == (fragment.n_vertices, len(fragment.edges.child))
        assert row in [match[0] for match in molecule.GetSubstructMatches(read, uniquify=False)]


def test_a_small_ring_is_not_counted_as_a_chain():
    edges = [(0, 1), (1, 2), (2, 0)] + [(3 + v, 3 + (v + 1) % 6) for v in range(6)]
    sketch = Sketcher(Graphs.from_edges(["C"] * 9, edges, directed=False))
    assert (sketch(0, 2), sketch(3, 2)) == ("C(C1)C1", "C(CC)CC")
    assert sketch.prints(2)[0] != sketch.prints(2)[3]


def test_a_sketch_says_what_it_cuts():
    star = Graphs.from_edges(["a"] * 31, [(0, v) for v in range(1, 31)], directed=False)
    assert Sketcher(star)(0) == f"a({'a ' * 19}+11)"
    assert Sketcher(Graphs.from_sequences(["abcdefg"]))(6) == "g(f(e(d(c(+1)))))"
    assert Sketcher(Graphs.from_nested([("a", [None, "b"])]))(0) == "a(- b)"


@pytest.fixture
def coded(tmp_path):
    files = {"A": "1, 2\n2, 1", "graph_indicator": "1\n1", "node_labels": "0\n1", "edge_labels": "1\n1"}
    for name, text in files.items():
        (tmp_path / f"T_{name}.txt").write_text(text)
    notes = "Node labels:\r\n\r\n  0  C\r\n  1  O\r\n\r\nEdge labels:\r\n\r\n  0  single\r\n  1  double"
    (tmp_path / "README.txt").write_bytes(notes.encode())
    return tmp_path / "T_A.txt"


def test_a_tu_sets_notes_name_its_codes_for_show_alone(coded):
    graphs = somsd.read(coded)
    assert (graphs.categories.tolist(), graphs.edge_categories.tolist()) == ([["0"], ["1"]], [["1"], ["1"]])
    assert (label_texts(graphs).tolist(), Sketcher(graphs)(0)) == (["C", "O"], "C=O")
    assert label_texts(somsd.read(coded, names={"node_labels": ["x", "y"]})).tolist() == ["x", "y"]


@pytest.mark.filterwarnings("error")
def test_a_tu_folder_does_not_warn_of_the_notes_that_it_reads(coded):
    assert label_texts(somsd.read(coded.parent)).tolist() == ["C", "O"]


def test_notes_that_miss_a_code_name_none(coded):
    coded.with_name("README.txt").write_text("Node labels:\n  0  C\n")
    assert Sketcher(somsd.read(coded))(0) == "0(1:1)"
