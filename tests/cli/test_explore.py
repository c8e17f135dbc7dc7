import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import somsd_jax as somsd
from tests.support import DATA, ROOT

FILES = "stack.npz small.txt"
SIMILAR = f"similar {FILES} --query small.txt"
NAMES = ["diamond", "chain", "gap", "alone"]
SAME = {"score": 1, "identical": True, "equivalent": True}


@pytest.fixture(autouse=True)
def loaded(run):
    shutil.copy(DATA / "version-1" / "parents.npz", "stack.npz")
    return somsd.load("stack.npz"), somsd.read("small.txt")


def table(path):
    return list(csv.reader(Path(path).read_text("utf-8").splitlines()))


def test_similar_lists_the_matches_of_each_query(run, loaded):
    found = json.loads(run(f"{SIMILAR} -k 2 --json").out)
    assert [matches[0] for matches in found] == [{"graph": name, **SAME} for name in NAMES]
    expected = somsd.SearchIndex(*loaded).similar(loaded[1], 2)
    assert [(matches[1]["graph"], matches[1]["score"]) for matches in found] == [matches[1][:2] for matches in expected]


def test_similar_shows_matched_vertices_and_finds_subtrees(run):
    lines = run(f"{SIMILAR} --graph gap -k 1 --matched").out.splitlines()
    assert lines == ["query gap", "  1.0000  gap  (identical)", "          matched 0=0 1=1"]
    found = json.loads(run(f"{SIMILAR} --graph diamond --vertex 30 -k 1 --json").out)
    assert found == [[{"graph": "diamond", "vertex": 30, **SAME}]]


def test_similar_shows_the_words_of_sentences(run):
    shutil.copy(ROOT / "docs/data/sentences.conllu", "a.conllu")
    run("train a.conllu -o a.npz --grid 5x4 --epochs 3")
    command = "similar a.npz a.conllu --query a.conllu --graph s2 -k 1"
    lines = [line.strip() for line in run(command).out.splitlines()]
    assert lines == ["query s2", "The old dog slept in the barn .", "1.0000  s2  (identical)", lines[1]]
    assert run(f"{command} --vertex 7").out.count("The old dog slept [in the «barn»] .") == 2


def test_describe_gives_the_members_by_their_ids(run, loaded):
    model, graphs = loaded
    x, y = model.lattice.coordinates(model.level(0).encode(graphs)[1]).tolist()
    units = json.loads(run(f"describe {FILES} --level 0 --json").out)
    assert sum(unit["hits"] for unit in units) == 10
    assert [(u["x"], u["y"]) for u in units if {"graph": "diamond", "vertex": 20} in u["members"]] == [(x, y)]
    text = run(f"describe {FILES} --level 0 --unit {x},{y}").out
    assert text.startswith(f"unit ({x}, {y}): ")
    assert "graph diamond vertex 20" in text


def test_outliers_come_most_unusual_first(run, loaded):
    expected = somsd.find_outliers(*loaded)
    run(f"outliers {FILES} -o graphs.csv")
    header, *rows = table("graphs.csv")
    assert header == ["graph", "score", "vertex", "label"]
    assert [(row[0], float(row[1]), int(row[2])) for row in rows] == [
        (NAMES[g], pytest.approx(expected.scores[g], abs=1e-4), loaded[1].vertex_ids[expected.causes[g]])
        for g in np.argsort(-expected.scores, kind="stable")
    ]
    run(f"outliers {FILES} -o vertices.csv --vertices --reference small.txt")
    assert (len(table("vertices.csv")), table("vertices.csv")[1]) == (11, rows[0])


def test_cluster_and_report_write_their_files(run, loaded):
    expected = somsd.cluster(*loaded, 3)
    run(f"cluster {FILES} -o graphs.csv --units units.csv --clusters 3")
    assert table("graphs.csv")[1:] == [[name, str(number)] for name, number in zip(NAMES, expected.graphs, strict=True)]
    assert table("units.csv")[1 + 6] == ["2", "1", str(expected.units[6])]
    run(f"report {FILES} -o command.html")
    somsd.write_report(*loaded, "python.html")
    assert Path("command.html").read_bytes() == Path("python.html").read_bytes()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{SIMILAR} -k 0", "-k must be"),
        (f"{SIMILAR} --spread -1", "the spread must be"),
        (f"{SIMILAR} --vertex 10", "choose with --graph"),
        (f"{SIMILAR} --graph gap --vertex 10", "there is no vertex '10'; the ids begin 0, 1"),
        (f"{SIMILAR} --graph gap --vertex 0 --matched", "give one of them"),
        (f"describe {FILES} --unit 4,0", "from 0,0 to 3,2"),
        (f"describe {FILES} --top 0", "--top must be"),
        (f"atlas {FILES} -o query.txt --query query.txt", "already reads or writes"),
        (f"plot {FILES} -o a.png --kind atlas --colour size", "there is no attribute 'size' for --colour"),
        (f"plot {FILES} -o a.png --colour class", "--colour is for --kind atlas"),
        (f"cluster {FILES} -o out.csv --clusters 13", "from 1 to 12"),
        (f"report {FILES} -o small.txt", "already reads or writes"),
    ],
)
def test_a_mistake_gets_a_message(run, command, message):
    assert message in run(command, status=2).err


def test_describe_says_where_a_list_stops(run):
    units = json.loads(run(f"describe {FILES} --level 0 --top 1 --json").out)
    unit = max(units, key=lambda unit: unit["omitted"]["labels"])
    assert unit["omitted"]["labels"]
    assert len(unit["typical"]) == 1
    lines = run(f"describe {FILES} --level 0 --top 1 --unit {unit['x']},{unit['y']}").out.splitlines()
    assert lines[1].endswith(f", and {unit['omitted']['labels']} more")
    assert lines[-2].endswith("graph {graph} vertex {vertex}: {text}".format(**unit["typical"][0]))
    assert lines[-1].strip() == f"and {unit['hits'] - 1} more"


def test_outliers_give_reasons_and_clusters_their_names(run, loaded):
    found = somsd.find_outliers(*loaded)
    run(f"outliers {FILES} -o graphs.csv --why")
    worst = found.scores.argmax()
    expected = [found.reason(found.causes[worst]), "yes" if found.ordinary[worst] else "no"]
    assert [row[-2:] for row in table("graphs.csv")[:2]] == [["reason", "ordinary"], expected]
    (region,), lines = somsd.cluster(*loaded, 1).regions, run(f"cluster {FILES} -o a.csv --clusters 1").out.splitlines()
    assert lines == [f"0: {region.name} (10 vertices of 4 graphs on 12 units)", f"   {region.summary}"]


def test_the_atlas_places_the_data_or_a_query(run, loaded):
    somsd.write(loaded[1][[2, 0]], "query.txt")
    run(f"atlas {FILES} -o data.csv --seed 3")
    run(f"atlas {FILES} -o query.csv --seed 3 --query query.txt")
    header, *rows = table("data.csv")
    assert (header, [row[0] for row in rows]) == (["graph", "x", "y"], NAMES)
    np.testing.assert_array_equal(np.array(rows)[:, 1:].astype(float), somsd.Atlas(*loaded, seed=3).places)
    assert table("query.csv")[1:] == [rows[2], rows[0]]


@pytest.mark.parametrize(
    ("flags", "text"), [("atlas", "class"), ("regions --clusters 2", "region"), ("members", "what its unit sees")]
)
def test_plot_draws_what_the_map_means(run, flags, text):
    run(f"plot {FILES} -o picture.svg --kind {flags}")
    assert f"<!-- {text} -->" in Path("picture.svg").read_text("utf-8")
