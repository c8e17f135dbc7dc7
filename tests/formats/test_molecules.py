import sys

import numpy as np
import pytest
from rdkit import Chem

import somsd_jax as somsd
from tests.formats.samples import links, symbols
from tests.support import assert_same_graphs, real, refused

SMILES = {"ethanal": "CC=O", "benzene": "c1ccccc1", "table salt": "[Na+].[Cl-]"}
TABLE = "Name,Mass,SMILES,Class\nethanal,44.05,CC=O ,a\nbenzene,78.11,c1ccccc1,b\ntable salt,58.44,[Na+].[Cl-],a\n"


def molecules():
    return [Chem.MolFromSmiles(f"{smiles} {name}") for name, smiles in SMILES.items()]


def sdf(molecules):
    return "".join(f"{Chem.MolToMolBlock(one)}> <mass>\n{one.GetNumAtoms()}.5\n\n$$$$\n" for one in molecules)


def test_atoms_are_vertices_and_bonds_are_labelled_edges():
    graphs = somsd.from_rdkit(molecules(), label=["element", "charge"])
    assert (graphs.graph_ids.tolist(), graphs.directed) == (list(SMILES), False)
    assert (symbols(graphs[0]), links(graphs[0])) == (["C/", "C/", "O/"], [[1], [0, 2], [1]])
    assert graphs[0].edge_categories[:, 0].tolist() == ["single", "single", "double", "double"]
    assert (set(graphs[1].edge_categories[:, 0]), symbols(graphs[2])) == ({"aromatic"}, ["Na/+1", "Cl/-1"])
    assert graphs.graph_attributes["smiles"][:2].tolist() == ["CC=O", "c1ccccc1"]
    assert somsd.from_rdkit(molecules()[0], label="hydrogens").categories.ravel().tolist() == ["H3", "H1", "H0"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.smi", "".join(f"{smiles} {name}\n" for name, smiles in SMILES.items())),
        ("a.smi", "\ufeffSMILES\tName\r\n" + "".join(f"{smiles}\t{name}\r\n\r\n" for name, smiles in SMILES.items())),
        ("a.smi", "smiles id\n# a note\n" + "".join(f"{smiles}  {name}\n" for name, smiles in SMILES.items())),
        ("a.csv", TABLE),
        ("a.csv", "Our SMILES;;;\n" + TABLE.replace(",", ";").replace("SMILES", "Canonical Smiles")),
        ("a.txt", TABLE.replace(",", "\t")),
        ("a.sdf", sdf(molecules())),
        ("a.txt", sdf(molecules()).replace("\n", "\r\n")),
    ],
    ids=["smi", "tabs", "spaces", "csv", "title", "unnamed-table", "sdf", "unnamed-sdf"],
)
def test_every_kind_of_file_gives_the_same_graphs(load, name, content):
    assert_same_graphs(load(name, content).with_classes(None), somsd.from_rdkit(molecules()))


def test_a_table_s_columns_are_kept_and_never_enter_the_label(load):
    graphs = load("a.csv", TABLE, target="mass")
    assert (graphs.label_width, graphs.classes.tolist()) == (0, ["a", "b", "a"])
    assert graphs.targets.tolist() == graphs.graph_attributes["Mass"].tolist() == [44.05, 78.11, 58.44]
    assert load("a.sdf", sdf(molecules()), target="mass").targets.tolist() == [3.5, 6.5, 2.5]


@pytest.mark.parametrize(
    ("smiles", "cause"),
    [("C(C)(C)(C)(C)C", "valence"), ("C1CC", "not well formed"), ("CC O", "not well"), ("", "no atoms")],
)
def test_a_refused_molecule_is_named_by_its_row(load, capfd, smiles, cause):
    table = f"smiles,y\nC,1\n{smiles},2\nO,3\n"
    with refused(rf"a.csv, line 3: RDKit refuses row 2, .*{cause}.*--skip-broken"):
        load("a.csv", table)
    with pytest.warns(UserWarning, match="skipped .*line 3"):
        graphs = load("a.csv", table, skip_broken=True, target="y")
    assert (graphs.graph_ids.tolist(), graphs.targets.tolist(), capfd.readouterr().err) == ([0, 2], [1, 3], "")


def test_a_broken_record_of_an_sdf_file(load):
    first = sdf(molecules()[:1])
    with refused(f"line {first.count(chr(10)) + 1}: RDKit refuses record 2"):
        load("a.sdf", first + "nothing\n$$$$\n" + first)


@pytest.mark.parametrize(
    ("given", "message"), [([None], "molecule 0 is None"), ("CCO", "MolFromSmiles"), ([], "no mol")]
)
def test_mistakes(given, message):
    with refused(message):
        somsd.from_rdkit(given)


def test_without_rdkit_the_error_says_how_to_get_it(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with refused(r"a.csv: .*pip install 'somsd-jax\[chem\]'"):
        load("a.csv", TABLE)


def test_the_real_tables():
    with pytest.warns(UserWarning, match="skipped") as skipped:
        graphs = somsd.read(real("moleculenet/BBBP.csv"), class_="p_np", skip_broken=True)
    assert (len(graphs), graphs.n_vertices, len(skipped), set(graphs.classes)) == (2039, 49068, 11, {"0", "1"})
    path, solubility = real("moleculenet/ESOL_delaney-processed.csv"), "measured log solubility in mols per litre"
    with pytest.warns(UserWarning, match="734 classes.*--target"):
        graphs = somsd.read(path, class_=solubility, target=solubility)
    assert (graphs.n_vertices, graphs.targets[0], np.isfinite(graphs.targets).sum()) == (14991, -0.77, 1128)


def test_a_column_comes_before_an_atom_s_attribute_of_its_name(load):
    graphs = load("a.csv", "smiles,ring,charge\nCC,no,1.5\nC1CC1[O-],yes,2.5\n", class_="ring", target="charge")
    assert (graphs.classes.tolist(), graphs.targets.tolist()) == (["no", "yes"], [1.5, 2.5])
    assert (graphs.category_names, np.isnan(graphs.vertex_targets).all()) == (("element", "charge", "chirality"), True)
