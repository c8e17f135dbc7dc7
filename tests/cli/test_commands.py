import csv
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

import somsd_jax as somsd
from somsd_jax import AdaptiveMu, Batch, Context, Decay, Lattice, Online, Supervised
from somsd_jax.plots._style import COLOURS
from tests.support import DATA, assert_same_graphs, assert_same_model, real

TRAIN = "train small.txt -o model.npz --grid 4x3 --epochs 3"


def table(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_demo_prints_indices_and_draws_the_map(run):
    assert "input error, mean over the vertices" in run("demo").out
    pixels = imread("somsd-demo.png")[..., :3]
    margin = pixels.shape[1] // 5
    beside, on_map = np.hstack([pixels[:, :margin], pixels[:, -margin:]]), pixels[:, margin:-margin]
    for colour in COLOURS[:4]:  # Policemen, houses, ships and their parts.
        assert all((abs(part - to_rgb(colour)).max(axis=2) < 0.01).sum() > 500 for part in (beside, on_map))


def test_generate_and_info(run):
    run("generate -o set.txt --graphs 30 --seed 4")
    assert_same_graphs(somsd.read("set.txt"), somsd.datasets.policemen(30, seed=4))
    expected = {"graphs": 4, "vertices": 10, "max_out_degree": 2, "max_in_degree": 2, "depth": 2, "classes": 2}
    assert json.loads(run("info small.txt --json").out).items() >= expected.items()
    assert run("info small.txt").out.split()[:4] == ["graphs", "4", "vertices", "10"]


def test_a_long_list_does_not_push_the_counts_of_info_off_the_screen(run):
    Path("a.csv").write_text(f"smiles,{'long' * 50}\nCCO,1\n")
    lines = run("info a.csv").out.splitlines()
    (long,) = [line for line in lines if len(line) >= 100]
    assert "long" * 50 in long
    assert lines[2].split(maxsplit=1) == ["edges", "4 (counted in both directions)"]


def test_classes_that_are_numbers_head_the_confusion_matrix(run):
    somsd.write(somsd.read("small.txt").with_classes(["-1", "1", "1", "1"]), "signed.txt")
    run(TRAIN)
    head, *rows = map(str.split, run("evaluate model.npz signed.txt --test signed.txt").out.splitlines()[-3:])
    assert head == [row[0] for row in rows] == ["-1", "1"]
    assert [sum(map(int, row[1:])) for row in rows] == [1, 3]


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--seed 5 --mu 0.2 --radius 3", {"seed": 5, "mu": 0.2, "rule": Batch(epochs=3, radius=3)}),
        ("--mu-squared 0.9", {"mu": somsd.mu_from_squared((0.9, 1 - 0.9))}),
        ("--mu 0.5 --final-mu 0.1", {"mu": Decay(0.5, 0.1, "exponential")}),
        ("--mu 0.5 --adaptive-mu", {"mu": AdaptiveMu(0.5)}),
        ("--levels auto --mu 1,2,3", {"context": Context(levels=3), "mu": (1, 2, 3)}),
        ("--context pooled --anchors 2", {"context": Context("pooled", anchors=2)}),
        ("--periodic --start pca", {"grid": Lattice(4, 3, periodic=True), "start": "pca"}),
        ("--supervised --strength 2 --backend jax", {"supervised": Supervised(strength=2), "backend": "jax"}),
        ("--context merge --memory 0.3", {"context": Context("merge", memory=0.3)}),
        ("--context recsom", {"context": Context("recsom"), "rule": Online(epochs=3)}),
        (
            "--rule online --rate 0.5 --final-rate 0 --rate-decay linear --neighbourhood bubble --lattice rectangular",
            {
                "rule": Online(epochs=3, rate=Decay(0.5, 0, "linear"), neighbourhood="bubble"),
                "grid": Lattice(4, 3, "rectangular"),
            },
        ),
    ],
)
def test_train_is_fit(run, flags, options):
    run(f"{TRAIN} {flags}")
    expected = somsd.fit(somsd.read("small.txt"), **{"seed": 0, "grid": (4, 3), "rule": Batch(epochs=3)} | options)
    assert_same_model(somsd.load("model.npz"), expected)
    assert sorted(path.name for path in Path().iterdir()) == ["model.npz", "small.txt"]


def test_map_writes_the_inputs_ids_at_any_level(run):
    run(f"{TRAIN} --levels 3")
    graphs, model = somsd.read("small.txt"), somsd.load("model.npz")
    for flag, level in ("", 2), ("--level 0", 0):
        run(f"map model.npz small.txt -o winners.csv {flag}")
        rows = table("winners.csv")
        assert list(rows[0]) == ["graph", "vertex", "x", "y"]
        assert [(row["graph"], row["vertex"]) for row in rows[3:5]] == [("diamond", "40"), ("chain", "2")]
        assert [int(row["y"]) * 4 + int(row["x"]) for row in rows] == model.level(level).encode(graphs).tolist()


def test_users_text_stays_text_in_a_csv_file(run):
    names = ["=1+1", "@sum", "+x", "-x", "-12", 'a,"b"', "PRP$", "<b>", "船"]
    somsd.write(somsd.Graphs.from_arrays(np.ones((9, 2)), graph_ids=names), "odd.txt")
    run(TRAIN)
    run("map model.npz odd.txt -o winners.csv")
    assert [row["graph"] for row in table("winners.csv")] == [f"'{name}" for name in names[:4]] + names[4:]


def test_a_line_break_in_an_id_stays_in_its_cell(run):
    ids = ["a\r=3+3", "b\n=3+3", "\r=3+3"]
    Path("odd.jsonl").write_text("\n".join(json.dumps({"id": name, "label": [1, 2]}) for name in ids))
    run(TRAIN)
    run("map model.npz odd.jsonl -o winners.csv")
    assert [row["graph"] for row in table("winners.csv")] == [*ids[:2], "'\r=3+3"]


def test_escape_codes_reach_neither_the_terminal_nor_a_picture(run):
    trees = [{"id": f"\x1b[2J{i}", "class": f"\x1b]0;{i}\x07", "label": f"\x9b{i}"} for i in range(2)]
    Path("odd.jsonl").write_text("\n".join(map(json.dumps, trees)))
    run("train odd.jsonl -o model.npz --grid 4x3 --epochs 3")
    for command in "similar {} --query odd.jsonl", "evaluate {} --test odd.jsonl", "describe {}":
        out, err = run(command.format("model.npz odd.jsonl"))
        assert r"\x1b" in out
        assert (out + err).replace("\n", "").isprintable()
    run("plot model.npz odd.jsonl -o map.svg --kind classes")
    assert ElementTree.parse("map.svg").getroot().tag.endswith("svg")


def test_thousands_of_classes_are_scored_without_a_table_of_all_their_pairs(run):
    somsd.write(somsd.Graphs.from_arrays(np.arange(2000.0), classes=[f"c{g}" for g in range(2000)]), "many.txt")
    run("train many.txt -o model.npz --grid 4x3 --epochs 3")
    command = "evaluate model.npz many.txt --test many.txt"
    printed, confusion = run(command).out, json.loads(run(f"{command} --json").out)["confusion"]
    assert "over 2,000 classes; the commonest mistakes are" in printed
    assert printed.count("\n") < 60
    assert confusion["counts"] is None
    assert sum(count for _, _, count in confusion["pairs"]) == 2000


def test_a_series_is_trained_on_continued_and_scored(run):
    values = somsd.datasets.mackey_glass(100, seed=0).labels.ravel()
    Path("x.csv").write_text("x\n" + "\n".join(map(str, values)))
    run("train x.csv --format series -o first.npz --context tkm --grid 4x3 --epochs 2")
    run("train x.csv --format series -o more.npz --start first.npz --epochs 2")
    series = somsd.read("x.csv", format="series")
    model = somsd.fit(series, seed=0, start=somsd.load("first.npz"), rule=Online(epochs=2))
    assert_same_model(somsd.load("more.npz"), model)
    (level,) = json.loads(run("evaluate more.npz x.csv --format series --json").out)["levels"]
    errors = somsd.indices.temporal_error(series, model.encode(series), 12)
    assert level["temporal_error"] == pytest.approx(errors.mean())


def test_evaluate_prints_and_writes_the_indices(run):
    run(TRAIN)
    graphs = somsd.read("small.txt")
    expected = somsd.evaluate(somsd.load("model.npz"), graphs, graphs)
    command = "evaluate model.npz small.txt --test small.txt"
    assert json.loads(run(f"{command} --json --units units.csv --paths paths.csv").out) == expected

    (level,), units, paths = expected["levels"], table("units.csv"), table("paths.csv")
    assert np.mean([float(row["C_pi_1"]) for row in units]) == pytest.approx(level["C_pi"]["1"])
    assert sum(int(row["hits"]) for row in units) == 10
    assert sum(int(row["count"]) for row in paths if row["path"] == "0 0") == 2

    printed = run(command).out
    assert f"E_somsd {level['E_somsd']:.7g} total label error, sum over the vertices" in " ".join(printed.split())
    assert "lower is better: in label (E_somsd)" in printed
    assert "sigma_gamma_1 is undefined: small.txt, graph diamond, vertex 20" in printed
    assert printed.splitlines()[-1].split() == ["2", "wide", *map(str, expected["confusion"]["counts"][1])]


def test_the_history_holds_the_monitored_indices(run):
    run(f"{TRAIN} --monitor C_0,accuracy --monitor-data small.txt --history history.csv")
    rows = table("history.csv")
    assert [float(row["test_C_0"]) for row in rows] == somsd.load("model.npz").history["C_0"].tolist()
    assert "C_pi_1" in run(f"{TRAIN} --monitor C_pi_1").out


def test_an_exported_map_maps_alike_and_a_guessed_label_width_is_reported(run):
    run(TRAIN)
    run("export model.npz -o map.net")
    Path("bare.net").write_bytes(Path("map.net").read_bytes().replace(b"#LabelWidth=2\n", b""))
    for name in ("model.npz", "map.net", "bare.net"):
        assert run(f"map {name} small.txt -o {name}.csv").err == ""
    assert table("model.npz.csv") == table("map.net.csv") == table("bare.net.csv")
    somsd.write(somsd.Graphs.from_arrays([[1, 2, 3, 4]]), "wider.txt")
    assert "does not record its label width" in run("map bare.net wider.txt -o wider.csv").err


def test_the_authors_map_gives_their_winners(run):
    run(f"map '{real('ships/ships-24x16.net')}' '{real('ships/ships.txt')}' -o winners.csv")
    assert table("winners.csv") == table(real("ships/ships-24x16.winners.csv"))


def test_a_chain_5000_deep_is_read_trained_on_evaluated_and_saved(run):
    somsd.write(somsd.Graphs.from_sequences([np.sin(np.arange(5001))]), "chain.txt")
    assert json.loads(run("info chain.txt --json").out)["depth"] == 5000
    run("train chain.txt -o chain.npz --grid 4x3 --epochs 2")
    assert json.loads(run("evaluate chain.npz chain.txt --json").out)["levels"][0]["E"] == 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "required: COMMAND"),
        ("info absent.txt", "absent.txt: cannot read: No such file"),
        ("info small.txt --label tag", "no attributes to choose"),
        ("info small.txt --format xls", "invalid choice"),
        ("generate -o set.txt --graphs 0", "number of graphs"),
        ("demo -o picture.bmp", "one of .png, .pdf, .svg"),
        ("train small.txt -o out --grid 24", "expected WxH"),
        ("train small.txt -o out --grid 0x4", "the grid's width"),
        ("train small.txt -o out --mu a,b", "expected numbers"),
        ("train small.txt -o out --mu 2", "from 0 to 1"),
        ("train small.txt -o out --mu-squared 2", "from 0 to 1"),
        ("train small.txt -o out --mu 1,1,1", "at most 2"),
        ("train small.txt -o out --rate 0.5", "the batch rule has no rate"),
        ("train small.txt -o out --final-mu 0.5", "start from one weight"),
        ("train small.txt -o out --depth 2", "add --context"),
        ("train small.txt -o out --levels many", "a whole number or auto"),
        ("train small.txt -o out --monitor-data small.txt", "needs --monitor"),
        ("train small.txt -o out --grid 4x3 --monitor sigma_gamma_1", "needs complete trees"),
        ("train small.txt -o out --checkpoint stack.npz", "which a checkpoint would replace"),
        ("train small.txt -o out --grid 5x4 --periodic", "a hexagonal torus needs an even width"),
        ("train small.txt -o out --strength 1", "add --supervised"),
        ("train small.txt -o out --context tkm", "sequences"),
        ("train small.txt -o out --start stack.npz --grid 9x9", "brings its own grid"),
        ("train absent.txt -o absent/out", "absent/out: cannot write"),
        ("train small.txt -o .", "it is a folder"),
        ("train small.txt -o small.txt", "already reads or writes this file"),
        (
            "train cycle.txt --context parents -o out",
            "cycle.txt, graph diamond, vertex 10: it lies on the cycle 10 -> 30 -> 40 -> 10",
        ),
        ("map small.txt small.txt -o out", "small.txt: not a model file"),
        ("map small.txt stack.npz -o out", "stack.npz: this is a model, and stands in the place of the data"),
        ("map stack.npz small.txt -o out --level 3", "there is no level 3"),
        ("export stack.npz -o out", "only a plain SOM-SD"),
        ("evaluate stack.npz small.txt --depth 0 --units out", "depth must be"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_file(run, command, message):
    Path("cycle.txt").write_text(Path("small.txt").read_text().replace("0.25 - -", "0.25 10 -"))
    shutil.copy(DATA / "version-1" / "parents.npz", "stack.npz")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    out, err = run(command, status=2)
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
