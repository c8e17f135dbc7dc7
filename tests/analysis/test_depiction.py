import sys

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import somsd_jax as somsd
from somsd_jax import Graphs
from somsd_jax._data.chemistry import as_molecules
from somsd_jax._data.sketches import Sketcher
from somsd_jax._drawing.depiction import atom_texts, bond_orders, coordinates, kind_of, vertex_texts
from somsd_jax._drawing.excerpts import Excerpts
from somsd_jax._drawing.layouts.molecular import by_rdkit
from somsd_jax._drawing.reach import Reach, reach_of, seen_rows
from tests.support import real

CAFFEINE = "Cn1cnc2c1c(=O)n(C)c(=O)n2C"
BELOW, AROUND = Reach(0, False, True), Reach(1, True, True)


@pytest.fixture
def chem():
    return pytest.importorskip("rdkit.Chem")


@pytest.fixture
def phrases(tmp_path):
    (tmp_path / "a.ptb").write_text("(S (NP (PRP I)) (VP (VB saw) (NP (DT the) (NN dog))) (. .))")
    return somsd.read(tmp_path / "a.ptb")


@pytest.fixture
def dependencies():
    graph = Graphs.from_edges(["PRON", "VERB", "DET", "NOUN", "ADV"], [(1, 4), (1, 3), (1, 0), (3, 2)])
    return graph.with_attributes({"form": ["I", "saw", "the", "dog", "there"]})


def lengths(graphs, places):
    return np.linalg.norm(places[graphs.edges.parent] - places[graphs.edges.child], axis=1)


def test_kinds(dags, phrases, dependencies):
    def pair(*labels):
        return Graphs.from_edges(labels, [(0, 1)], directed=False)

    forms = Graphs.from_nested([("a", ["b", "b"])]).with_attributes({"form": ["qualified", None, None]})
    assert [kind_of(own) for own in (dags, forms, phrases, dependencies)] == ["tree", "tree", "sentence", "sentence"]
    assert [kind_of(own) for own in (pair("C", "Cl"), pair("B", "H"), pair(1, 2))] == ["molecule", "graph", "graph"]
    assert kind_of(Graphs.from_edges(["C", "O"], [(0, 1), (0, 1)], directed=False)) == "graph"


def test_a_molecule_has_rdkits_coordinates_and_its_bonds(chem, tmp_path):
    from rdkit.Chem import rdDepictor

    (tmp_path / "a.smi").write_text(f"{CAFFEINE}\n[NH3+]CC#N\n")
    graphs, molecule = somsd.read(tmp_path / "a.smi"), chem.MolFromSmiles(CAFFEINE)
    rdDepictor.Compute2DCoords(molecule)
    np.testing.assert_allclose(1.5 * coordinates(graphs)[:14], molecule.GetConformer().GetPositions()[:, :2])
    assert sorted(bond_orders(graphs[0])) == [1] * 6 + [1.5] * 20 + [2] * 4
    assert vertex_texts(graphs[1]).tolist() == ["N+", "C", "C", "N"]
    assert atom_texts(graphs[1]).tolist() == ["NH3+", "", "", "N"]


@pytest.mark.parametrize(("text", "apart"), [(r"OC/C=C\C", 2), ("OC/C=C/C", 7**0.5)])
def test_cis_stays_cis_whatever_the_order_of_the_atoms(chem, text, apart):
    places = coordinates(somsd.from_rdkit(chem.RenumberAtoms(chem.MolFromSmiles(text), [1, 4, 0, 3, 2])))
    assert np.linalg.norm(places[0] - places[1]) == pytest.approx(apart, abs=0.01)


@pytest.mark.parametrize("has_rdkit", [True, False])
def test_a_molecule_needs_neither_a_smiles_nor_rdkit(chem, monkeypatch, has_rdkit):
    read = somsd.from_rdkit(chem.MolFromSmiles(CAFFEINE))
    graph = Graphs.from_edge_index(read.categories[:, 0], [read.edges.parent, read.edges.child])
    if not has_rdkit:
        monkeypatch.setitem(sys.modules, "rdkit", None)
    places = coordinates(graph)
    np.testing.assert_allclose(lengths(graph, places), 1, atol=0.02 if has_rdkit else 0.2)
    assert pdist(places).min() > 0.8


def test_a_polymer_a_cage_and_a_necklace_get_the_general_layout(chem):
    necklace = "c19ccc(cc1)" + "c1ccc(cc1)" * 10 + "c1ccc9cc1"
    read = somsd.from_rdkit([chem.MolFromSmiles(text) for text in (CAFFEINE, "C" * 301, necklace)])
    edges = [(atom, atom ^ 2**bit) for atom in range(64) for bit in range(6) if atom & 2**bit]
    cage = Graphs.from_edges(["C"] * 64, edges, directed=False)
    for graphs, expected in (read, [False, True, True]), (cage, [True]):
        assert np.isnan(by_rdkit(graphs, as_molecules(graphs)).places[graphs.offsets[:-1], 0]).tolist() == expected
    np.testing.assert_array_equal(coordinates(read)[:14], coordinates(read[0]))
    np.testing.assert_allclose(lengths(read, coordinates(read)), 1, atol=0.35)


@pytest.mark.parametrize("side", [4, 20])
def test_a_grid_is_laid_flat(side):
    cells = np.arange(side**2).reshape(side, side)
    edges = np.c_[np.r_[cells[1:].flat, cells[:, 1:].flat], np.r_[cells[:-1].flat, cells[:, :-1].flat]]
    places = coordinates(Graphs.from_edges(np.zeros(side**2), edges, directed=False))
    assert np.corrcoef(pdist(places), pdist(np.column_stack(np.divmod(cells.ravel(), side))))[0, 1] > 0.98


def test_components_stay_apart_and_a_graph_is_drawn_alike_in_any_company():
    pieces = Graphs.from_edges(np.zeros(9), [(0, 1), (1, 2), (2, 0), (3, 4), (4, 4), (5, 6), (5, 6)], directed=False)
    places = coordinates(pieces)
    assert pdist(places).min() > 0.9
    np.testing.assert_allclose(coordinates(somsd.concatenate([pieces, pieces]))[9:], places, atol=1e-9)


def test_a_tree_is_tidy_and_a_sentence_is_in_order(phrases, dependencies):
    trees = Graphs.from_nested([(0, [0]), (0, [0, (0, [0, 0]), 0])])
    assert coordinates(trees)[2:].tolist() == [[1.5, 0], [0, -1], [1.5, -1], [1, -2], [2, -2], [3, -1]]
    upwards = Graphs.from_edges([0, 0, 0], [(1, 0), (2, 0)])
    assert coordinates(upwards).tolist() == [[0.5, 0], [0, 1], [1, 1]]
    for graph, text in (phrases, "I saw the dog ."), (dependencies, "I saw the dog there"):
        assert " ".join(filter(None, vertex_texts(graph)[np.argsort(coordinates(graph)[:, 0])])) == text


def test_what_a_unit_does_not_see_cannot_move_its_vertex(dags, stack):
    reach, rng = reach_of(stack.level(1)), np.random.default_rng(0)
    assert [reach_of(level) for level in stack.levels] == [BELOW, AROUND, Reach(2, True, True)]
    trees = dags[[g for g, graph in enumerate(dags) if graph.in_degrees.max() <= 1]]
    winners, unseen = stack.level(1).encode(trees), 0
    for row in range(trees.n_vertices):
        labels, seen = rng.normal(0, 9, trees.labels.shape), seen_rows(trees, row, reach)
        labels[seen], unseen = trees.labels[seen], unseen + trees[int(trees.graph_index[row])].n_vertices - len(seen)
        assert stack.level(1).encode(trees.with_labels(labels))[row] == winners[row]
    assert unseen


def test_a_pooled_unit_sees_so_many_steps_either_way():
    chain = Graphs.from_sequences([range(2), range(7)])
    assert seen_rows(chain, 5, Reach(2, True, False)).tolist() == [3, 4, 5, 6, 7]
    assert seen_rows(chain, 5, Reach(1, False, False)).tolist() == [4, 5]


def test_an_excerpt_marks_the_vertex_and_what_is_seen(phrases, dependencies):
    def excerpt(graphs, row, reach):
        return Excerpts(graphs, reach, Sketcher(graphs))(row)

    assert excerpt(dependencies, 3, BELOW) == "I saw [the «dog»] there"
    assert excerpt(phrases, 5, BELOW) == "I saw «the dog» ."
    assert excerpt(phrases, 5, AROUND) == "I [saw «the dog»] ."
    assert excerpt(Graphs.from_nested([("PP", ["IN", ("NP", ["NN"])])]), 2, AROUND) == "NP(NN) in PP(IN «NP»)"
    long = Graphs.from_edges(["X"] * 99, [(0, v) for v in range(1, 99)]).with_attributes({"form": ["word"] * 99})
    assert excerpt(long, 50, BELOW) == f"… {'word ' * 6}«word» {'word ' * 6}…"


def test_mutag_is_molecules_without_a_flag():
    graphs = somsd.read(real("MUTAG/MUTAG_A.txt"))
    assert (kind_of(graphs), Sketcher(graphs)(14, 2)) == ("molecule", "N(O)(=O)c(c)c")
