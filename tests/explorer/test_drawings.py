"""Structures as their owners know them, and users' text as text."""

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Graphs
from somsd_jax._drawing.reach import reach_of, seen_rows
from tests.explorer.pages import cell, dotted_units, drawn, each, go_to, part, places, saved_table, saved_texts

MARKUP = [
    "</script><script>document.title = 'run'</script>",
    "<b>",
    "PRP$",
    "=1+1",
    "<!--",
    "$style",
    "a [b]",
    "&amp;",
    "a\x01",
]


def test_typical_members_show_the_part_that_the_unit_sees(visit, report, marked, stack):
    page = visit(report)
    for number, level in enumerate(stack.levels):
        unit = max(somsd.describe_units(level, marked), key=lambda unit: unit.hits)
        go_to(page, f"level={number}&unit={unit.x},{unit.y}")
        assert each(page, "#unit .card .focus", "Number(e.dataset.row)") == list(unit.typical[:3])
        page.click("#unit .card")
        assert drawn(page, ".seen") == seen_rows(marked, unit.typical[0], reach_of(level)).tolist()
        assert dotted_units(page) == np.unique(level.encode(marked)[drawn(page)]).tolist()


@pytest.mark.filterwarnings("ignore:.*unseen")
@pytest.mark.parametrize("words", [["", "", "the", "dog", "barks"], ["the", "old", "dog", "barks", "."]])
def test_a_sentence_is_its_words_in_order(explore, grammar, words):
    edges = [(3, 2), (2, 0), (2, 1), (3, 4)] if words[0] else [(0, 1), (1, 2), (1, 3), (0, 4)]
    graphs = Graphs.from_edges(["S", "NP", "DT", "NN", "VB"], edges).with_attributes({"word": words})
    page = explore(grammar, graphs, f"graph=0&vertex={2 if words[0] else 1}")
    assert page.inner_text("#drawing .sentence").split() == [word for word in words if word]
    assert each(page, "#drawing mark") == [word for word in words if word in ("the", "old", "dog")]
    assert np.all(np.diff(places(page)[np.array(words) != "", 0]) > 0)


def test_rings_are_round_and_a_deep_chain_is_cut_short(explore, rings, pooled):
    chain = Graphs.from_edges([1] * 5001, [(v, v + 1) for v in range(5000)], directed=False, graph_ids=["chain"])
    page = explore(pooled, somsd.concatenate([rings, chain]).with_classes([*"aab"]), "graph=ring")
    radii = np.linalg.norm(places(page) - places(page).mean(axis=0), axis=1)
    np.testing.assert_allclose(radii, radii[0], rtol=0.03)
    assert "root_class" not in each(page, "#map-colour option", "e.value")
    go_to(page, "graph=chain")
    assert "150 of 5,001 vertices" in page.inner_text("#drawing .note")


@pytest.mark.filterwarnings("ignore:.*unseen")
def test_users_text_stays_text(explore, grammar):
    trees = [{"label": text, "id": text, "children": ["NN", "NN"]} for text in MARKUP]
    graphs = Graphs.from_nested(trees, graph_ids=MARKUP, classes=MARKUP).with_attributes({"@a,b": MARKUP}, "graph")
    page = explore(grammar, graphs, show=["@a,b"])
    table = saved_table(page)
    for column in "graph", "class", "'@a,b", "unusual vertex":
        assert [row[column] for row in table] == ["'" * (text == "=1+1") + text for text in MARKUP]
    assert "<b>" in saved_texts(page, "atlas")
    for text in MARKUP:
        page.fill("#find", text)
        page.press("#find", "Enter")
        assert page.text_content("#graph h2") == f"Graph {text}"
        assert page.text_content(f"{part('Vertices')} .row > span") == f"{text} #{text}"
    assert saved_texts(page, "graph")[0] == "a\ufffd · class a\ufffd"
    page.reload()
    assert page.text_content("#graph h2") == f"Graph {MARKUP[-1]}"
    assert (page.title(), page.locator("script").count()) == ("SOM-SD explorer", 2)


def test_lines_and_keys_cross_the_seam_of_a_torus(explore):
    chain, lattice = Graphs.from_sequences([[0, 5]]), somsd.Lattice(6, 1, "rectangular", periodic=True)
    codebook = np.c_[np.arange(6), np.zeros((6, 4))].astype(np.float32)
    som = somsd.core.Som(codebook, np.float32([1, 0, 0, 0, 0]), lattice)
    page = explore(somsd.Model.from_som(som, label_width=1), chain, "graph=0")
    (length,), (first, last) = (
        each(page, ".links", "e.getTotalLength()"),
        sorted(each(page, ".trace *", "e.cx.baseVal.value")),
    )
    assert length == pytest.approx(2 * (last - first) / 5, abs=0.5)
    page.click(cell(0))
    page.press("#map-plot", "ArrowLeft")
    assert page.inner_text("#unit h2") == "Unit (5, 0)"
