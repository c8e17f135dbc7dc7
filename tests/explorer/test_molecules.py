"""Molecules as a chemist draws and searches them."""

import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import rdDepictor

import somsd_jax as somsd
from tests.explorer.pages import MIDDLE, drawn, each, find, go_to, part, places, saved, saved_texts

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
def formulas(chemistry, molecules, tmp_path_factory):
    path = tmp_path_factory.mktemp("explorer") / "molecules.html"
    somsd.write_report(chemistry, molecules, path)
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
    page, parsed = visit(formulas), [Chem.MolFromSmiles(text) for text in SMILES]
    for text in "c1ccccc1", "C1=CC=CC=C1", "C1CCCCC1", "OC=O", "Cl.N", "C1=NC=CN1", "[13C]", "CC(=O)NC":
        pattern = Chem.MolFromSmarts(text) if "[" in text else Chem.MolFromSmiles(text)
        assert sorted(find(page, text)) == [str(g) for g, own in enumerate(parsed) if own.HasSubstructMatch(pattern)], (
            text
        )
    assert find(page, "element: Br") == find(page, "c1ccccc1 and not Cl and 6 < pKi") == ["4"]
    assert (find(page, "c1ccccc"), page.inner_text("#found")) == ([], "Not understood")


def test_the_list_sorts_by_the_target_under_its_name_and_gives_its_mean_and_range(visit, formulas):
    page = visit(formulas, "find=N")
    assert each(page, "#sort :checked, #graph-list .row > :last-child") == ["pKi", *"97654"]
    assert "pKi: mean 6.2, from 4 to 9" in page.inner_text("#meaning")
    page.click("#order")
    assert each(page, "#graph-list bdi") == list("10342")
