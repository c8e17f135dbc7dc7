"""Molecules as a chemist draws and searches them."""

import json
from pathlib import Path

import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import rdDepictor

import somsd_jax as somsd
from tests.cli.conftest import run  # noqa: F401
from tests.defaults.test_page_holdings import unpacked
from tests.explorer.pages import (
    MIDDLE,
    drawn,
    each,
    find,
    go_to,
    heading,
    middle_of,
    part,
    places,
    saved,
    saved_table,
    saved_texts,
)

POTENCIES = {
    "Cn1cnc2c1c(=O)n(C)c(=O)n2C": 5,
    "[NH3+][13CH2]C(=O)O": 4,
    "C[C@H](N)C(=O)NCc1ccccc1Cl": 9,
    "C[C@@H](N)C(=O)NCc1ccccc1Cl": 6,
    "Brc1ccccc1CNC(=O)[C@H](C)N": 7,
    "Cc1ccc(O)cc1": 3,
    "C1CCCCC1": 2,
}
SMILES = list(POTENCIES)


@pytest.fixture(scope="session")
def molecules(tmp_path_factory):
    path = tmp_path_factory.mktemp("explorer") / "molecules.csv"
    path.write_text("smiles,pKi\n" + "".join(f"{text},{value}\n" for text, value in POTENCIES.items()))
    return somsd.read(path, target="pKi")


@pytest.fixture(scope="session")
def chemistry(molecules):
    return somsd.fit(
        molecules, seed=0, grid=(5, 4), rule=somsd.Batch(epochs=3), context=somsd.Context("pooled", levels=2)
    )


@pytest.fixture(scope="session")
def potency(chemistry, molecules):
    """It has not seen the last molecule."""
    return somsd.Predictor(chemistry, molecules[:-1], kernel="minmax")


@pytest.fixture(scope="session")
def formulas(potency, molecules, tmp_path_factory):
    path = tmp_path_factory.mktemp("explorer") / "molecules.html"
    somsd.write_report(potency, molecules, path)
    return path


def test_a_molecule_has_rdkits_shape_its_hydrogens_and_isotopes_and_is_saved(visit, formulas):
    page, molecule = visit(formulas, "graph=0&vertex=1"), Chem.MolFromSmiles(SMILES[0])
    rdDepictor.Compute2DCoords(molecule)
    own, theirs = places(page) / 27, molecule.GetConformer().GetPositions()[:, :2] / [1.5, -1.5]
    np.testing.assert_allclose(own - own[0], theirs - theirs[0], atol=0.03)
    assert drawn(page, ".seen") == [0, 1, 2, 5]
    go_to(page, "graph=1")
    texts = each(page, "#drawing .vertex")
    assert [sorted(text) for text in texts] == [sorted(own) for own in ("NH₃⁺", "¹³CH₂", "", "O", "OH")]
    assert saved_texts(page, "graph")[:2] == ["1 · pKi 4", SMILES[1]]
    assert b'fill="rgb(208,28,28)"' in saved(page, "#graph [data-tool=svg]")


def test_relatives_are_aligned_and_epimers_differ_in_their_wedge(visit, formulas):
    page = visit(formulas, "graph=2")
    assert each(page, "#drawing :is(.stereo, .smiles)") == ["S", SMILES[2]]
    shown, wedges = places(page), each(page, "#drawing .head")
    epimer, relative = (f"{part('Nearest')} .card:has(b:text-is('{g}'))" for g in (3, 4))
    assert len(wedges + each(page, f"{epimer} .head")) == 1
    assert each(page, f"{relative} .head") == wedges
    same = Chem.MolFromSmiles(SMILES[4]).GetSubstructMatch(Chem.MolFromSmiles(SMILES[2].replace("Cl", "Br")))
    turned = np.array(each(page, f"{relative} .body", MIDDLE))[list(same)]
    np.testing.assert_allclose(turned - turned[0], shown - shown[0], atol=1.5)


def test_a_smiles_finds_the_substructure(visit, formulas):
    page, parsed = visit(formulas, "tab="), [Chem.MolFromSmiles(text) for text in SMILES]
    for text in "c1ccccc1", "C1=CC=CC=C1", "C1CCCCC1", "OC=O", "Cl.N", "C1=NC=CN1", "[13C]", "CC(=O)NC":
        pattern = Chem.MolFromSmarts(text) if "[" in text else Chem.MolFromSmiles(text)
        assert sorted(find(page, text)) == [str(g) for g, own in enumerate(parsed) if own.HasSubstructMatch(pattern)], (
            text
        )
    assert find(page, "element: Br") == find(page, "c1ccccc1 and not Cl and 6 < pKi") == ["4"]
    assert (find(page, "c1ccccc"), page.inner_text("#found")) == ([], "Not understood")


def test_the_list_sorts_by_the_target_under_its_name_and_gives_its_mean_and_range(visit, formulas):
    page = visit(formulas, "find=N&tab=")
    assert each(page, "#sort :checked, #graph-list .row > :last-child") == ["pKi", *"97654"]
    assert "pKi: mean 6.2, from 4 to 9" in page.inner_text("#meaning")
    page.click("#order")
    assert each(page, "#graph-list bdi") == list("10342")


def test_what_was_learned_is_predicted_while_held_out_and_placed_against_its_measure(
    visit, formulas, potency, molecules
):
    page, held, new = visit(formulas, "tab="), potency.held_out_table(), potency.table(molecules[-1:])
    table, predicted = saved_table(page), [*held["prediction"], *new["prediction"]]
    assert [row["Predicted as"] for row in table] == ["held out"] * 6 + ["new"]
    for title, expected in {
        "Predicted": predicted,
        "Error": np.abs(predicted - molecules.targets),
        "Familiarity": [*held["familiarity"], *new["familiarity"]],
    }.items():
        np.testing.assert_allclose([float(row[title]) for row in table], expected, atol=1e-5)
    pixels = []
    for g in 2, 5:
        go_to(page, f"graph={g}")
        pixels.append(middle_of(page, "#atlas .chosen"))
    across, down = np.subtract(*pixels)
    assert -down / across == pytest.approx((predicted[2] - predicted[5]) / (9 - 3), abs=0.01)
    assert f"{potency.held_out['rmse']:.3g}" in page.inner_text(part("Held-out"))

    page.select_option("#plane", "atlas")
    assert page.input_value("#atlas-colour") == "prediction:error"
    shares = potency.explain(molecules).shares[molecules.graph_index == 5]
    paints = each(page, "#drawing .share", "[e.style.fill, Number(e.style.opacity)]")
    assert [fill == "rgb(196, 37, 58)" for fill, _ in paints] == (shares >= 0).tolist()
    assert np.corrcoef([opacity for _, opacity in paints], np.abs(shares))[0, 1] > 0.9


def test_a_cliff_marks_the_atoms_that_differ(visit, formulas, molecules):
    page = visit(formulas)
    page.click("#predictor :text('activity cliff')")
    assert heading(page, "graph") == "Activity cliffs"
    circles = "[...e.querySelectorAll('.highlight rect')].map(e => " + MIDDLE + ")"
    atoms = "[...e.querySelectorAll('.body')].map(e => " + MIDDLE + ")"
    cards = each(page, ".cliff .card", f"[e.querySelector('b').textContent, {circles}, {atoms}]")
    marked = [
        (g, [k for k, at in enumerate(own) if any(np.allclose(at, lit) for lit in lits)]) for g, lits, own in cards
    ]
    assert marked[:4] == [("2", [1]), ("3", [1]), ("2", [13]), ("4", [0])]


def test_the_command_knows_renumbered_training_data_and_takes_unmeasured_data(run, potency):  # noqa: F811
    somsd.save(potency, "potency.npz")
    Path("again.csv").write_text("smiles,pKi\n" + "".join(f"{text},{POTENCIES[text]}\n" for text in SMILES[::-1]))
    Path("new.csv").write_text("smiles\nCCO\nCCN\n")
    for name, expected in ("again", [6, 1, True]), ("new", [0, 2, False]):
        assert "predictions (pKi)" in run(f"report potency.npz {name}.csv -o {name}.html").out
        found = json.loads(unpacked(Path(f"{name}.html").read_text("utf-8"))[0])["prediction"]
        assert [found["learned"], found["new"], found["isMeasured"]] == expected
