"""A page holds only what it draws or was asked for."""

import base64
import gzip
import html
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import somsd_jax as somsd
from tests.cli.conftest import run  # noqa: F401
from tests.support import DATA, refused

SHORT = {"seed": 0, "grid": (5, 4), "progress": False, "rule": somsd.Batch(epochs=3)}


def unpacked(page):
    """The JSON text, and the bytes of its arrays."""
    text, _, arrays = gzip.decompress(base64.b64decode(re.search(r"H4sI[\w+/=]+", page)[0])).partition(b"\0")
    return text.decode(), arrays


def titles(text):
    return {variable["title"] for variable in json.loads(text)["variables"]}


def page_of(model, graphs, **options):
    return unpacked(html.unescape(somsd.Explorer(model, graphs, **options)._repr_html_()))


def test_the_command_leaves_out_a_tables_other_columns_and_says_so(run):  # noqa: F811
    data = Path(shutil.copy(DATA / "defaults" / "private.csv", ".")).resolve()
    run(f"train {data} -o model.npz --grid 5x4 --epochs 3 --levels 2")
    held, left_out = run(f"report model.npz {data} -o map.html").out.splitlines()
    text, _ = unpacked(Path("map.html").read_text("utf-8"))
    assert '"CCCO"' in text
    assert re.findall(f"secret|patient_email|cost|{re.escape(str(data.parent))}", text) == []
    assert re.fullmatch(r"wrote map.html, which holds: ids, labels \(element.*, classes, SMILES \(smiles\)", held)
    assert left_out.startswith("left out: patient_email, cost, ")

    held, left_out = run(f"report model.npz {data} -o map.html --show COST").out.splitlines()
    text, _ = unpacked(Path("map.html").read_text("utf-8"))
    assert held.endswith(", cost")
    assert "cost" in titles(text)
    assert "cost" not in left_out
    assert "secret" not in text
    assert "there is no attribute 'costs'" in run(f"report model.npz {data} -o map.html --show costs", 2).err


def test_no_attribute_changes_a_byte_of_the_page_unless_it_is_asked_for(dags, model):
    graphs = dags
    for per, count in {"graph": len(dags), "vertex": dags.n_vertices, "edge": len(dags.edges.child)}.items():
        texts = [f"secret of a {per} {k}" for k in range(count)]
        names = f"{per}_note", "text", "#text", "name", "smiles", "transmission"
        graphs = graphs.with_attributes(dict.fromkeys(names, texts) | {f"{per}_cost": np.arange(count) / 7}, per)
    assert page_of(model, graphs) == page_of(model, dags)
    assert "secret" not in graphs._repr_html_()

    text, _ = page_of(model, graphs, show=["vertex_note", "graph_cost"])
    assert titles(text) - titles(page_of(model, dags)[0]) == {"vertex_note", "graph_cost"}
    assert set(re.findall(r"secret of a (\w+)", text)) == {"vertex"}
    with refused("edge_note is an attribute of the edges"):
        page_of(model, graphs, show="edge_note")


def test_a_column_of_the_label_that_the_model_does_not_read_stays_out(dags):
    columns = {"x": dags.labels[:, 0], "y": dags.labels[:, 1]}
    model = somsd.fit(dags.with_labels(columns), **SHORT)
    wider = dags.with_labels(columns | {"owner": ["secret"] * dags.n_vertices, "cost": np.arange(dags.n_vertices)})
    assert page_of(model, wider) == page_of(model, dags.with_labels(columns))
    assert "secret" in page_of(model, wider, show="owner")[0]


@pytest.mark.parametrize("whole_folder", [False, True])
def test_the_text_of_xml_and_its_folder_stay_out(tmp_path, whole_folder):
    (folder := tmp_path / "secret" / "letters").mkdir(parents=True)
    for name in "ab":
        (folder / f"{name}.xml").write_text("<letter to='secret'><p>secret</p><p>another secret</p></letter>")
    graphs = somsd.read(folder if whole_folder else folder / "a.xml")
    model = somsd.fit(graphs, **SHORT)
    assert "secret" not in page_of(model, graphs)[0]
    assert "another secret" in page_of(model, graphs, show="#text")[0]
