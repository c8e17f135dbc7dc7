import json
from pathlib import Path

from tests.formats.samples import CSV


def test_the_flags_reach_the_reader(run):
    Path("set").mkdir()
    Path("set/a.csv").write_bytes(CSV.encode("cp1252"))
    Path("set/b.csv").write_text("id,parent\n1,2\n")
    flags = "--label mass --categorical mass --class kind --reverse --skip-broken --encoding cp1252 --format csv"
    out, err = run(f"info set --json {flags}")
    expected = {"label_names": [], "category_names": ["mass"], "categories": 4, "classes": 2, "max_in_degree": 2}
    assert json.loads(out).items() >= expected.items()
    assert err.startswith("somsd: warning: skipped set/b.csv, line 2")
    assert "category_names constant" in " ".join(run("info set/a.csv --encoding cp1252 --label ''").out.split())


def test_an_output_never_replaces_a_file_of_the_folder(run):
    assert "already reads or writes this file" in run("train . -o small.txt", status=2).err
