"""`identical` means that nothing which was read differs, and stereoisomers differ."""

import json
import pickle
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from rdkit import Chem

import somsd_jax as somsd
from somsd_jax import Graphs, SearchIndex
from somsd_jax._cli import main
from somsd_jax._data.sketches import Sketcher
from tests.support import DATA

CASES = DATA / "defaults"
FULLERENE = (
    "C[C@]12C3=C4C5=C6C7=C8C9=C%10C%11=C%12C%13=C%14C%15=C%16C%17=C%18C%19=C%20C(=C1C1=C3C3=C5C5=C7C7=C9C%11=C9C%13=C%15"
    "C%11=C%17C%19=C1C1=C3C5=C7C9=C%111)C1=C%18C%16=C3C%14=C%12C5=C%10C8=C6C6=C4[C@@]2(C)C%20=C1C3=C56"
)

pytestmark = pytest.mark.filterwarnings("ignore:.*unseen")


def fitted(graphs):
    return somsd.fit(graphs, seed=0, grid=(5, 4), rule=somsd.Batch(epochs=2), context=somsd.Context("pooled", 2))


def molecules(*smiles, **options):
    return somsd.from_rdkit([Chem.MolFromSmiles(text) for text in smiles], **options)


def hands(molecule):
    graphs = somsd.from_rdkit(molecule, label="chirality", edge_label="stereo")
    return "".join(graphs.categories.ravel()) + "".join(graphs.edge_categories.ravel())


def verdicts(model, graphs, query=None, k=10):
    """The ids of the first graph's identical matches, and then of the merely equivalent ones."""
    (matches,) = SearchIndex(model, graphs).similar(graphs[0] if query is None else query, k)
    grades = [match.identical + match.equivalent for match in matches]
    assert grades == sorted(grades, reverse=True)
    return [[match.graph for match, own in zip(matches, grades, strict=True) if own == grade] for grade in (2, 1)]


@pytest.fixture(scope="module")
def chemistry():
    return fitted(somsd.read(CASES / "stereo-train.csv"))


@pytest.fixture(scope="module")
def flat():
    """Reads no stereo."""
    return fitted(somsd.read(CASES / "stereo-train.csv", label=["element", "charge"], edge_label="bond"))


@pytest.fixture(scope="module")
def shapes():
    return fitted(Graphs.from_edges([1, 2], [(0, 1)], directed=False))


@pytest.fixture(scope="module")
def trees():
    return fitted(Graphs.from_nested([(1, [2])]))


@pytest.mark.parametrize(
    ("smiles", "expected"),
    [
        ("C[C@H](N)C(=O)O", "S"),
        ("C[C@H]1CC[C@@H](O)CC1", "ss"),
        ("C[C@H]1CC[C@H](O)CC1", "rr"),
        ("O=C(C[C@H]1CC[C@H](O)CC1)N[C@H]1CC[C@H](CCN2CCN(c3nccc4occc34)CC2)CC1", "rrrr"),
        ("C/C=C\\C", "ZZ"),
        ("C[C@H](O)CC", "S"),
        ("[CH3:9][C@H](O)CC", "S"),
        ("[CH3:1][C@H](O)[CH3:2]", ""),
    ],
)
def test_stereo_labels_follow_the_cip_rules_and_leave_the_molecule_alone(smiles, expected):
    molecule = Chem.MolFromSmiles(smiles)
    before = molecule.ToBinary(Chem.PropertyPickleOptions.AllProps)
    assert hands(molecule) == expected
    assert molecule.ToBinary(Chem.PropertyPickleOptions.AllProps) == before
    assert hands(pickle.loads(pickle.dumps(molecule))) == expected
    assert hands(Chem.MolFromSmiles(smiles, sanitize=False)) == expected


def test_a_file_of_smiles_gives_the_atoms_and_bonds_that_rdkit_does(tmp_path):
    smiles = ["CN(=O)=O", "C1=CC=CC=C1", "*c1cc[nH]c1", "[Na+].[13CH3-]", "N->[Fe]"]
    smiles += ["[H]OC([2H])C1CC1", "[#1]C", "[Hg](Cl)Cl", "C[C@H](N)O"]
    (tmp_path / "own.smi").write_text("\n".join(smiles))
    expected = [Chem.MolFromSmiles(text) for text in smiles]
    read, given = somsd.read(tmp_path / "own.smi"), somsd.from_rdkit(expected)
    np.testing.assert_equal((read.categories, read.edges), (given.categories, given.edges))
    np.testing.assert_equal(dict(read.attributes), {name: given.attributes[name] for name in read.attributes})
    assert read.attributes["ring"].tolist() == [atom.IsInRing() for own in expected for atom in own.GetAtoms()]


def test_a_cage_that_defeats_the_cip_rules_keeps_the_marks_of_its_smiles():
    assert set(hands(Chem.MolFromSmiles(FULLERENE))) == {"@"}


def test_an_attribute_exists_even_when_no_atom_has_a_value(chemistry):
    salt = somsd.read(CASES / "achiral.smi", label=["element", "charge", "chirality"])
    assert (salt.categories[3].tolist(), set(salt.attributes["isotope"])) == (["O", "-1", ""], {""})
    assert len(chemistry.encode(salt)) == 5
    assert len(molecules("C", edge_label=["bond", "stereo"])) == 1


def test_a_model_without_stereo_reads_molecules_with_the_default_label(flat):
    own, default = somsd.read(CASES / "stereo.smi", like=flat), somsd.read(CASES / "stereo.smi")
    np.testing.assert_array_equal(flat.encode(default), flat.encode(own))
    np.testing.assert_array_equal(*(somsd.find_outliers(flat, graphs).scores for graphs in (own, default)))
    assert verdicts(flat, own, default[0]) == [["L-ala"], ["D-ala", "13C"]]


@pytest.mark.parametrize("name", ["stereo.smi", "ring-stereo.smi"])
def test_no_two_isomers_are_identical(chemistry, flat, name):
    for model in chemistry, flat:
        graphs = somsd.read(CASES / name, like=model)
        found = SearchIndex(model, graphs).similar(graphs)
        assert [[m.position for m in own if m.identical] for own in found] == [[g] for g in range(len(graphs))]
        # The first two of each file are stereoisomers, which the default label tells apart.
        assert found[0][1].equivalent == (model is flat)


@pytest.mark.parametrize(
    ("smiles", "respelled", "other"),
    [
        ("C[C@H](N)C(=O)O", "OC(=O)[C@@H]([NH2:4])C", "[13CH3][C@H](N)C(=O)O"),
        ("CCO", "[H]OCC", "CC[O]"),
        ("C[C@H](O)CC |&1:1|", "CC[C@H](C)O |&2:2|", "C[C@H](O)CC"),
    ],
)
def test_a_molecule_is_itself_however_it_is_spelled(chemistry, smiles, respelled, other):
    graphs = molecules(other, respelled).with_attributes({"solubility": [1, 2]}, "graph")
    assert verdicts(chemistry, graphs, molecules(smiles)) == [[1], [0]]


def test_a_fragment_is_identical_only_with_its_atoms_attributes(chemistry):
    graphs = molecules("[13CH3]CO", "CC[O]", "OCC")
    found = SearchIndex(chemistry, graphs).occurrences(molecules("CCO"), 1, 3, steps=1)
    assert [(m.graph, m.identical, m.equivalent) for m in found] == [
        (2, True, True),
        (0, False, True),
        (1, False, True),
    ]


@pytest.mark.filterwarnings("ignore:.*leaves out")
@pytest.mark.parametrize("name", ["amounts", "sizes.jsonl"])
def test_text_and_dropped_numbers_count(name, tmp_path, capsys):
    graphs, command = somsd.read(CASES / name), ["similar", str(tmp_path / "m.npz"), str(CASES / name), "--query"]
    somsd.save(fitted(graphs), tmp_path / "m.npz")
    assert main([*command, str(CASES / name), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [[(match["identical"], match["equivalent"]) for match in own] for own in found] == [
        [(True, True), (False, True)]
    ] * 2
    assert main([*command, str(CASES / name)]) == 0
    assert capsys.readouterr().out.count("(equivalent") == 2


@pytest.mark.parametrize(("per", "size"), [("vertex", 2), ("edge", 1), ("graph", 1)])
def test_a_copy_leads_any_number_of_graphs_that_differ_in_an_attribute(trees, per, size):
    graphs = Graphs.from_nested([(1, [2])] * 100)
    graphs = graphs.with_attributes({"note": np.repeat([*range(98), "a", 5], size, 0).astype(object)}, per)
    query = graphs[0].with_attributes({"note": [5] * size}, per)
    assert verdicts(trees, graphs, query, 3) == [[5, 99], [0]]


def test_ids_classes_and_targets_are_no_content(tmp_path):
    rows = "graph,id,parent,size,kind,cost\na,1,,1,x,1\na,2,1,2,y,2\nb,7,,1,y,3\nb,8,7,2,z,4\n"
    (tmp_path / "a.csv").write_text(rows)
    graphs = somsd.read(tmp_path / "a.csv", label="size", class_="kind", target="cost")
    graphs, model = graphs.with_attributes({"sent_id": ["p", "q"]}, "graph"), fitted(graphs)
    unmarked = somsd.read(tmp_path / "a.csv", label="size")
    assert verdicts(model, graphs, unmarked[0]) == [["a", "b"], []]
    assert verdicts(model, unmarked) == [["a"], ["b"]]


def test_matched_vertices_keep_the_attributes_of_an_identical_graph(shapes):
    star = Graphs.from_edges([1, 2, 2], [(0, 1), (0, 2)], directed=False)
    query, index = star.with_attributes({"word": "rab"}), SearchIndex(shapes, star.with_attributes({"word": "rba"}))
    assert index.matched_vertices(query, index.similar(query)[0]) == [{0: 0, 1: 2, 2: 1}]


def test_a_subtree_with_other_words_is_equivalent(trees):
    graphs = Graphs.from_nested([(root, [(1, [2])]) for root in (3, 4, 5)])
    graphs = graphs.with_attributes({"word": "abc" + "abd" + "ebc"}).with_attributes({"text": "xyz"}, "graph")
    found = SearchIndex(trees, graphs).occurrences(graphs, 1, 3)
    assert [(m.graph, m.identical, m.equivalent) for m in found] == [(0, True, True), (2, True, True), (1, False, True)]


def test_the_order_of_children_counts_only_where_they_have_one():
    graphs = somsd.read(CASES / "edge_order.csv")
    model = fitted(graphs)
    assert verdicts(model, graphs) == [["g1", "g2"], []]
    assert verdicts(model, replace(graphs, ordered=True)) == [["g1"], []]
    index, ids = SearchIndex(model, graphs), {name: name for name in "rabcde"}
    assert index.matched_vertices(graphs[0], index.similar(graphs[0], 2)[0]) == [ids, ids]
    assert [match.identical for match in index.occurrences(graphs, 0, 3)] == [True, True, False]
    sketch = Sketcher(graphs)
    assert (sketch(0), sketch.kinds(None)[0]) == (sketch(6), sketch.kinds(None)[6])


def test_graphs_that_share_other_vertices_are_not_copies(trees):
    def diamonds(*leaves):
        edges = [(0, 1), (0, 2), (0, 3), (0, 4), *enumerate(leaves, 1)]
        return Graphs.from_edges([0, 1, 2, 3, 4, 5, 5], edges, graph_ids=[leaves])

    graphs = somsd.concatenate([diamonds(5, 5, 6, 6), diamonds(5, 6, 5, 6), diamonds(6, 6, 5, 5)])
    assert verdicts(trees, graphs) == [[(5, 5, 6, 6), (6, 6, 5, 5)], []]
    assert [m.position for m in SearchIndex(trees, graphs).occurrences(graphs, 0, 3) if m.equivalent] == [0, 2]


def shuffled(graph, seed):
    graph = nx.convert_node_labels_to_integers(graph)
    edges = np.random.default_rng(seed).permutation(len(graph))[np.array(graph.edges)]
    return Graphs.from_edges([1] * len(graph), edges, directed=False, graph_ids=[seed])


def rings(*sizes):
    return nx.disjoint_union_all(map(nx.cycle_graph, sizes))


SHRIKHANDE = nx.Graph(
    ((i, j), ((i + a) % 4, (j + b) % 4)) for i, j in np.ndindex(4, 4) for a, b in [(1, 0), (0, 1), (1, 1)]
)
ROOKS = nx.cartesian_product(nx.complete_graph(4), nx.complete_graph(4))


@pytest.mark.parametrize(
    ("graph", "others"),
    [
        (rings(*[3] * 200, 6), [rings(*[3] * 202)]),
        (rings(1200), [rings(600, 600)]),
        (nx.disjoint_union(SHRIKHANDE, ROOKS), [nx.disjoint_union(ROOKS, ROOKS)]),
        (rings(80), [rings(size, 80 - size) for size in range(3, 40)]),
    ],
    ids=["symmetric", "large", "strongly regular", "many look-alikes"],
)
def test_a_renumbered_copy_is_always_found(shapes, graph, others):
    graphs = somsd.concatenate(shuffled(own, seed) for seed, own in enumerate([*others, graph]))
    assert verdicts(shapes, graphs, shuffled(graph, 99), 2) == [[len(others)], []]
