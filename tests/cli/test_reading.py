import json
from pathlib import Path

import pandas as pd
from rdkit import Chem

from tests.formats.samples import CSV


def test_the_flags_reach_the_reader(run):
    Path("set").mkdir()
    Path("set/a.csv").write_bytes(CSV.encode("cp1252"))
    Path("set/b.csv").write_text("id,parent\n1,2\n")
    flags = "--label mass --categorical mass --class kind --reverse --skip-broken --encoding cp1252 --format csv"
    out, err = run(f"info set --json {flags}")
    expected = {"label_names": [], "category_names": ["mass"], "categories": 4, "classes": 3, "max_in_degree": 2}
    assert json.loads(out).items() >= expected.items()
    assert err.startswith("somsd: warning: skipped set/b.csv, line 2")
    assert "category_names constant" in " ".join(run("info set/a.csv --encoding cp1252 --label ''").out.split())


def test_an_output_never_replaces_a_file_of_the_folder(run):
    assert "already reads or writes this file" in run("train . -o small.txt", status=2).err


def test_a_model_reads_later_data_as_it_read_its_own(run):
    rows = ["a,0,1,7,1.5,4,x", "a,1,,8,2.5,9,x", "b,0,1,8,0.5,1,y", "b,1,,9,3.5,2,y"]
    Path("data.csv").write_text("\n".join(["graph,id,parent,code,mass,charge,kind", *rows]))
    Path("query.csv").write_text("id,parent,charge,noise,mass,code\n0,1,1,5,0.5,8\n1,,2,6,3.5,9")
    flags = "--categorical code --class kind --reverse"
    run(f"train data.csv -o model.npz --grid 5x4 --epochs 3 {flags}")
    for name, given in ("given", flags), ("remembered", ""), ("forward", "--no-reverse"):
        assert run(f"map model.npz data.csv -o {name}.csv {given}").err == ""
    assert Path("given.csv").read_text() == Path("remembered.csv").read_text() != Path("forward.csv").read_text()
    out, err = run("similar model.npz data.csv --class kind --query query.csv -k 1 --json")
    assert (json.loads(out), err) == ([[{"graph": "b", "score": 1, "identical": False, "equivalent": True}]], "")
    run("map model.npz data.csv -o reordered.csv --label charge,mass,code")
    assert Path("reordered.csv").read_text() == Path("remembered.csv").read_text()


def test_a_model_of_shapes_alone_reads_no_label(run):
    Path("trees.ptb").write_text("(S (NP a) (VP b))")
    run("train trees.ptb -o model.npz --grid 5x4 --epochs 1 --label ''")
    assert run("map model.npz trees.ptb -o winners.csv").err == ""
    assert "model.npz: this is a model" in run("map trees.ptb model.npz -o winners.csv", status=2).err


def test_a_label_of_other_attributes_is_refused(run):
    Path("trees.ptb").write_text("(S (NP a) (VP b))")
    Path("query.json").write_text('{"label": "S", "children": ["NP", "VP"]}')
    run("train trees.ptb -o model.npz --grid 5x4 --epochs 1")
    assert "the label lacks tag" in run("similar model.npz trees.ptb --query query.json", 2).err
    Path("query.json").write_text('{"tag": "S", "children": [{"tag": "NP"}, {"tag": "VP"}]}')
    assert "1.000" in run("similar model.npz trees.ptb --query query.json").out


def test_molecules_train_and_map_with_no_flag(run, tmp_path):
    (tmp_path / "a.csv").write_text("name,smiles,y\n=ethanal,CC=O,0.5\nbenzene,c1ccccc1,2\nbad,C1,1\n")
    assert "row 3" in run("train a.csv -o m.npz", 2).err
    out, err = run("train a.csv -o m.npz --skip-broken --grid 5x4 --levels 2 --target y")
    assert "pooled" not in err
    assert "context pooled, 2 level(s)" in out
    run("map m.npz a.csv --skip-broken --show element,Y -o w.csv")
    header, first = (line.split(",") for line in (tmp_path / "w.csv").read_text().splitlines()[:2])
    assert (header[4:], first[:2], first[4:]) == (["element", "Y"], ["'=ethanal", "0"], ["C", "0.5"])
    assert "the cycle" in run("train a.csv -o m.npz --skip-broken --context parents", 2).err


def test_a_list_of_edges_with_vertices_that_have_classes_and_codes(run, tmp_path):
    (tmp_path / "e.csv").write_text("source,target,kind\na,b,0\nb,c,1\n")
    (tmp_path / "v.csv").write_text("id,role,side\na,0,l\nb,1,r\nc,0,r\n")
    data = "e.csv --vertex-table v.csv --class side"
    flags = "--undirected --categorical role,kind --code-names role=end,hub --code-names kind=1:rail"
    run(f"train {data} {flags} -o m.npz --grid 5x4")
    assert "hub(0:end rail:end)" in run(f"describe m.npz {data}").out
    assert "accuracy is that of the vertices" in run(f"evaluate m.npz {data} --test e.csv").out
    assert "already reads" in run(f"map m.npz {data} -o v.csv", 2).err


def test_shares_name_their_atoms_and_pairs_are_listed(run):
    Path("a.csv").write_text("solvent,drug,y\nCCO,CC=O,0.5\nCCC,CCN,2\nCCO,NCC,2.5\n")
    Path("q.sdf").write_text(Chem.MolToMolBlock(Chem.RenumberAtoms(Chem.MolFromSmiles("CC=O"), [0, 2, 1])))
    run("train a.csv --smiles drug -o m.npz --grid 5x4 --levels 2")
    run("predict m.npz a.csv --smiles drug --target y --query q.sdf -o p.csv --why why.csv")
    shares = pd.read_csv("why.csv")
    assert (shares["smiles_atom"].tolist(), shares["sdf_atom"].tolist()) == ([0, 2, 1], [1, 2, 3])
    assert run("similar m.npz a.csv --smiles drug --pairs").out == "1.0000  1  2  (identical)\n"
