"""Tables of molecules and SDF files, as other programs write them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

import somsd_jax as somsd
from somsd_jax._data.attributes import Attributes
from somsd_jax._data.chemistry import as_molecules
from somsd_jax._drawing.layouts.molecular import by_rdkit
from tests.support import DATA, refused

CASES = DATA / "readers"


def block(smiles, name="m"):
    return Chem.MolToMolBlock(Chem.MolFromSmiles(f"{smiles} {name}"))


@pytest.mark.parametrize(
    ("name", "ids", "target", "values"),
    [
        ("space-blank.sdf", ["a", "b"], "y", [1.5, 2.5]),
        ("empty-name.sdf", ["a", "b"], "y", [1.5, 2.5]),
        ("no-blank.sdf", ["a", "b"], "y", [1.5, 2.5]),
        ("cat-mols.sdf", ["a", "b"], None, [np.nan] * 2),
        ("id-parent.csv", ["m1", "m2", "m3"], "y", [1, 2, 3]),
        ("drug.csv", ["d1", "d2"], "y", [1.5, 2]),
        ("headerless.csv", [0, 1], "column2", [1.5, 2.5]),
        ("name-first.smi", ["ethanol", "benzene"], None, [np.nan] * 2),
        ("r-rownames.tsv", [0, 1], "y", [1.5, 2.5]),
        ("three-col.smi", ["m1", "m2"], "column3", [1.5, 2.5]),
        ("dup-col.csv", [0], "y", [3]),
        ("nd.csv", [0, 1, 2], "y", [1.5, np.nan, np.nan]),
        ("utf16.tsv", [0, 1], "y", [1.5, 2.5]),
    ],
)
def test_the_cases(name, ids, target, values):
    graphs = somsd.read(CASES / name, target=target)
    assert (graphs.graph_ids.tolist(), graphs.category_names[0]) == (ids, "element")
    np.testing.assert_array_equal(graphs.targets, values)


def test_a_workbook_a_frame_and_a_list():
    assert somsd.read(CASES / "mols.xlsx", target="logS").targets.tolist() == [1.1, -1.64, 0.75, -1.17, 0.25, -8.4]
    assert somsd.read(["CCO", "N"]).categories[:, 0].tolist() == list("CCON")
    assert somsd.read(pd.read_csv(CASES / "drug.csv"), target="Y").targets.tolist() == [1.5, 2]
    with refused("the list of SMILES, row 1: RDKit refuses 'C1'.*unclosed ring"):
        somsd.read(["C", "C1"])


def test_one_of_two_columns_must_be_chosen(load):
    with refused("solvent_smiles and solute_smiles hold SMILES; choose one with --smiles"):
        somsd.read(CASES / "two-smiles.csv")
    graphs = somsd.read(CASES / "two-smiles.csv", smiles="solute_smiles")
    assert (graphs.n_vertices, graphs.graph_attributes["solute_smiles"][0]) == (12, "c1ccccc1")
    with refused("the columns a and b hold SMILES"):
        load("a.csv", "a,b\nCCO,CCN\nCCC,CCCl\n")
    assert load("a.csv", "smiles,product\nC,CCO\n", smiles="product").graph_attributes["smiles"].tolist() == ["CCO"]
    with refused("there is no column 'drug' of SMILES"):
        load("a.csv", "smiles\nC\n", smiles="drug")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("id,parent,tag\n1,,S\n2,1,NP\n3,1,CC\n", "tag"),
        ("plot,x\nC101,0.5\nC102,1.5\n", "plot"),
        ("source,target\nCCO,CC=O\nCC=O,CC(=O)O\n", "constant"),
    ],
)
def test_what_only_looks_like_smiles(load, text, name):
    assert load("a.csv", text).category_names == (name,)


@pytest.mark.parametrize(
    ("name", "text", "ids"),
    [
        ("a.csv", "ethanol,CCO\namine,CCN\n", [0, 1]),
        ("a.smi", "CCO ethyl alcohol\nCCN 1,2-amine\n", ["ethyl alcohol", "1,2-amine"]),
        ("a.smi", "CCO compound 1\nCCN compound 2\n", ["compound 1", "compound 2"]),
        ("a.smi", "CCO m1 1.5\nCCN m2 2.5\n", ["m1", "m2"]),
        ("a.smi", "ethyl alcohol CCO\namine CCN\n", ["ethyl alcohol", "amine"]),
        ("a.smi", "CCO\tm1\nCCN\tm2\n", ["m1", "m2"]),
        ("a.smi", "CCO\nCCN\n", [0, 1]),
        ("a.txt", "CCO m1\nCCN m2\n", ["m1", "m2"]),
        ("a.csv", "name,smiles\na,C\nb,N\na,O\n", ["a#0", "b", "a#2"]),
    ],
)
def test_the_ids_of_molecules(load, name, text, ids):
    assert load(name, text).graph_ids.tolist() == ids


def test_a_repeated_id_stays_and_gets_a_warning(load):
    with pytest.warns(UserWarning, match="2 graphs are named m1"):
        assert load("a.csv", "id,smiles\nm1,C\nm2,N\nm1,O\n").graph_ids.tolist() == ["m1", "m2", "m1"]


def test_a_repeated_column_is_kept_and_cannot_be_asked_for():
    assert somsd.read(CASES / "dup-col.csv", target="e1.2").targets.tolist() == [2]
    for options in {"target": "e1"}, {"class_": "e1"}:
        with refused("2 values are named 'e1'.*such as e1.1"):
            somsd.read(CASES / "dup-col.csv", **options)


def test_bounds_are_counted_and_used_as_they_stand(load):
    with pytest.warns(UserWarning, match="2 of the 4 values of ic50 are bounds.*as if it were exact"):
        assert somsd.read(CASES / "censored.csv", target="ic50").targets.tolist() == [1.5, 10, 0.1, 4]
    with pytest.warns(UserWarning, match="1 of the 2 values"):
        assert load("a.csv", "smiles;y\nC;≤ 0,5\nN;1,5\n", target="y").targets.tolist() == [0.5, 1.5]
    with pytest.warns(UserWarning, match="1 of the 1 values"):
        assert load("a.sdf", block("C") + "> <y>\n>10\n\n$$$$\n", target="y").targets.tolist() == [10]
    assert load("a.csv", "x,age\n0.5,<30\n1.5,>=30\n").categories.ravel().tolist() == ["<30", ">=30"]


def test_the_spellings_of_a_class():
    with pytest.warns(UserWarning, match="'Active' and 'active' differ only in letter case"):
        assert len(set(somsd.read(CASES / "class-spellings.csv").classes)) == 3


def test_no_property_of_a_record_is_lost(load):
    text = block("CO") + "> <a>\n1\n> 25 <b> (x)\none\n\ntwo\n\n> <c>\n3\n\n> <c>\n4\n\n> DT12\n5"
    kept = {name: values[0] for name, values in load("a.sdf", text).graph_attributes.items()}
    assert kept == {"a": 1, "b": "one\n\ntwo", "c.1": 3, "c.2": 4, "DT12": 5, "smiles": "CO"}


def test_no_record_is_lost(load):
    untitled = block("CN").partition("\n")[2]
    text = f"{block('CO', 'a')}$$$$\n\n{block('CS', 'b')}> <y>\n1\n\n{block('CF', 'c')}$$$$\n{untitled}$$$$\n"
    graphs = load("a.sdf", text)
    assert (graphs.graph_ids.tolist(), graphs.categories[1::2, 0].tolist()) == (["a", "b", "c", 3], list("OSFN"))


def test_rdkit_s_reason_is_passed_on(load, capfd):
    with refused("RDKit refuses record 1: .*'Zz'"):
        load("a.sdf", block("CO").replace(" O ", " Zz"))
    assert capfd.readouterr().err == ""


def test_atoms_know_their_places_in_the_file_and_in_the_smiles(load):
    whole = Chem.RenumberAtoms(Chem.AddHs(Chem.MolFromSmiles("NCC(F)=O")), [5, 4, 0, 6, 3, 1, 2, 7, 8])
    for properties in "", "> <SMILES>\nFC(=O)CN\n\n":
        graphs = load("a.sdf", Chem.MolToMolBlock(whole) + properties)
        assert (graphs.vertex_ids.tolist(), graphs.attributes["sdf_atom"].tolist()) == ([*range(5)], [2, 3, 5, 6, 7])
        (smiles,) = next(iter(graphs.graph_attributes.values()))
        written = [atom.GetSymbol() for atom in Chem.MolFromSmiles(smiles).GetAtoms()]
        assert [written[place] for place in graphs.attributes["smiles_atom"]] == list("ONFCC")
    graphs = somsd.from_rdkit(Chem.MolFromSmiles("OC(N)c1ccccc1"))
    assert graphs.graph_attributes["smiles"].tolist() == ["OC(N)c1ccccc1"]


def test_an_r_group_is_an_atom_of_a_molecule(load):
    graphs = load("a.sdf", block("CCO") + "$$$$\n" + block("CC*", "r").replace(" R ", " R1"))
    assert as_molecules(graphs).elements.tolist() == list("CCOCC*")


@pytest.mark.parametrize(("smiles", "is_cis"), [("OCCC/C=C\\C", True), ("OCCC/C=C/C", False)])
@pytest.mark.parametrize("properties", ["", "> <smiles>\n{}\n\n"])
def test_a_double_bond_is_drawn_as_the_file_has_it(load, smiles, is_cis, properties):
    graphs = load("a.sdf", block(smiles) + properties.format(Chem.CanonSmiles(smiles)))
    for own in graphs, replace(graphs, attributes=Attributes()):
        places = by_rdkit(own, as_molecules(own)).places
        assert (np.linalg.norm(places[3] - places[6]) < 2.3) == is_cis


def test_replicates_keep_the_ids_of_their_molecules(load):
    with pytest.warns(UserWarning, match="2 graphs are named a"):
        graphs = load("a.csv", "compound_id,smiles\na,CCO\na,CCO\nb,CC\nb,CC\n")
    assert graphs.graph_ids.tolist() == list("aabb")


def test_small_solvents_are_molecules_too(load):
    with refused("the columns solute and solvent hold SMILES"):
        load("a.csv", "solute,solvent\nCCCO,O\nCCN,CO\nc1ccccc1,CCO\nCCCC,O\n")


def test_bounds_in_a_column_of_their_own_are_counted(load):
    with pytest.warns(UserWarning, match="Standard Relation marks 1 value.s. as bounds; each value of y is used as"):
        load("a.csv", "Smiles;Standard Relation;y\nCCO;'>';10\nCCN;'=';5\n", target="y")


def test_a_stray_word_in_a_target_is_no_reason_for_classes(load):
    with refused("line 3.* got 'NT'. Mend it, or leave it empty"):
        load("a.csv", "smiles,y\nCCO,1.5\nCCN,NT\n", target="y")


def test_later_data_of_a_model_says_which_molecules_are_not_read(load):
    model = somsd.load(min((DATA / "version-1").glob("*.npz")))
    text = "smiles,product\nCO,CCCN\nCCO,CCCCN\n"
    with pytest.warns(UserWarning, match="the column smiles is read, and not product; name .* with --smiles"):
        load("a.csv", text, like=model)
    assert load("a.csv", text, like=model, smiles="product").n_vertices == 9
