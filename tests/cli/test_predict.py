import json
from pathlib import Path

import pandas as pd
import pytest

ROWS = [
    f"m{n}{end},{'C' * n}{end},{n + 5 * (end == 'O')},{end},{int(end == 'O')}\n" for n in range(1, 13) for end in "ON"
]
ROWS += ["glycol,OCCO,12,O,2\n", "triol,OCC(O)CO,18,O,3\n"]


def test_targets_classes_and_their_reasons(run):
    Path("a.csv").write_text("name,smiles,y,class,polar\n" + "".join(ROWS))
    Path("q.smi").write_text("CCCCO butanol\nCCCCN butylamine\n")
    run("train a.csv -o m.npz --grid 12x8 --levels 2 --slots auto")
    out = run("predict m.npz a.csv --target y --query q.smi -o p.csv --why why.csv").out
    assert "for guessing the mean" in out
    predicted, shares = pd.read_csv("p.csv", index_col="graph")["prediction"], pd.read_csv("why.csv")
    assert predicted.to_dict() == pytest.approx({"butanol": 9, "butylamine": 4}, abs=0.2)
    sums = shares.groupby("graph")["share"].sum()
    assert sums["butanol"] - sums["butylamine"] == pytest.approx(5, abs=0.3)

    out, err = run("predict m.npz a.csv --query q.smi -o p.csv")
    assert ("accuracy 100.00%, against 53.85%" in out, err) == (True, "")
    assert Path("p.csv").read_text() == "graph,prediction\nbutanol,O\nbutylamine,N\n"
    assert "rmse" in run("evaluate m.npz a.csv --target y --test a.csv").out
    markers = json.loads(run("markers m.npz a.csv --top 1 --json").out)
    assert {(marker["class"], marker["sketch"][0], marker["mean"]) for marker in markers} == {
        ("O", "O", 1),
        ("N", "N", 1),
    }
    assert run("markers m.npz a.csv").out.split()[:2] == ["class", "level"]
    assert run("markers m.npz a.csv --target polar").out.split()[:4] == ["level", "x", "y", "holders"]
    assert run("similar m.npz a.csv --query a.csv --graph triol -k 1").out.split().count("OCC(O)CO") == 2
    assert "(identical)" in run("similar m.npz a.csv --query q.smi --graph butanol --vertex 4 --steps 2").out

    run("predict m.npz a.csv --class hydrogens --query q.smi -o p.csv")
    assert pd.read_csv("p.csv").iloc[:5].to_numpy().tolist() == [["butanol", v, f"H{n}"] for v, n in enumerate("32221")]
    assert "--class element" in run("predict m.npz a.csv --class element --per vertex --query q.smi -o p.csv", 2).err
    assert "--per" in run("predict m.npz a.csv --class hydrogens --per graph --query q.smi -o p.csv", 2).err


def test_a_predictor_is_learned_once_and_handed_over(run):
    rings = [f"r{n},C1{'C' * n}C1{end},{n + 3 + 5 * (end == 'O')},{end},0\n" for n in (1, 2) for end in "ON"]
    rows = [row.replace("\n", ",CCCCl\n") for row in ROWS + rings]
    Path("a.csv").write_text("name,drug,y,Class,polar,solvent\n" + "".join(rows))
    Path("q.csv").write_text("name,solvent,drug\nbutanol,CCCCl,CCCCO\nuranium,CCCCl,[U]\n")
    run("train a.csv --smiles drug -o m.npz --grid 12x8 --levels 2 --slots auto")
    out = run("learn a.csv --smiles drug --model m.npz --class Class --target y --split scaffold -o p.npz").out
    assert "They speak for molecules with a scaffold that none of these has" in out
    Path("a.csv").rename("b.csv")
    assert "such as element U in graph uranium" in run("predict p.npz --query q.csv -o p.csv --reasons r.csv").err
    found = pd.read_csv("p.csv", index_col="graph")
    assert " ".join(found) == "Class_prediction Class_p_N Class_p_O y_prediction y_low y_high familiarity"
    assert (found["familiarity"].tolist(), found["Class_prediction"]["butanol"]) == ([1, 0], "O")
    assert found["y_low"]["butanol"] < 9 < found["y_high"]["butanol"]
    reason = pd.read_csv("r.csv", index_col=["graph", "answer"])["reason"]["butanol", "y"]
    assert (reason.startswith("raised by: O at 4"), "nearest: m4O CCCCO is 9 (100% alike)" in reason) == (True, True)

    run("predict p.npz --query q.csv -o p.csv --answer y --why w.csv --picture w.svg")
    assert "graph butanol: " in Path("w.svg").read_text()
    assert Path("p.csv").read_text().startswith("graph,prediction,low,high,familiarity\n")
    assert "choose with --answer among Class, y" in run("predict p.npz --query q.csv -o p.csv --why w.csv", 2).err
    assert "make one with somsd learn" in run("predict m.npz --query q.csv -o p.csv", 2).err

    assert b"m4O" in Path("p.npz").read_bytes()
    summary = json.loads(run("learn b.csv --smiles drug --model m.npz --target y -o p.npz --anonymous --json").out)
    assert summary["held_out"]["y"]["rmse"] < summary["held_out"]["y"]["trivial_rmse"]
    assert [text for text in (b"m4O", b"CCCCO") if text in Path("p.npz").read_bytes()] == []
