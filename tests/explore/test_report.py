"""The explorer, in a real browser."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import somsd_jax as somsd
from somsd_jax import Graphs
from somsd_jax._explore import report

MARKUP = ["</script><script>document.title = 'run'</script>", "<b>", "PRP$", "=1+1", "<!--", "$style", "&amp;"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def explore(browser, tmp_path):
    """Opens the page of a model and its graphs, which must raise no error and fetch nothing."""
    page, faults, path = browser.new_page(), [], tmp_path / "map.html"
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

    def explore(model, graphs):
        somsd.write_report(model, graphs, path)
        page.goto(path.as_uri())
        page.wait_for_selector("main[aria-busy=false]", state="attached")
        return page

    yield explore
    page.close()
    assert faults == []


def each(page, selector, expression):
    return page.eval_on_selector_all(selector, f"elements => elements.map(e => {expression})")


def assert_drawn_at_its_positions(page, lattice):
    boxes = np.array(each(page, "#cells > *", "['x', 'y', 'width', 'height'].map(key => e.getBBox()[key])"))
    np.testing.assert_allclose(boxes[:, :2] + boxes[:, 2:] / 2, lattice.positions, atol=1e-3)


def traced_units(page):
    return sorted(each(page, "#trace-marks circle", "Number(e.dataset.unit)"))


def test_the_map_has_every_colouring_on_every_level(explore, dags, stack):
    page = explore(stack, dags)
    assert_drawn_at_its_positions(page, stack.lattice)
    keys = each(page, "#colouring option", "e.value")
    assert set(keys) >= {"hits", "class", "u_matrix", "cluster", "C_pi_1", "e"}
    for key in keys[::-1]:
        page.select_option("#colouring", key)
    for number, level in enumerate(stack.levels):
        page.select_option("#level", str(number))
        page.select_option("#colouring", "hits")
        is_idle = each(page, "#cells > *", "e.getAttribute('fill') === '#eceef1'")
        assert is_idle == (np.bincount(level.encode(dags), minlength=20) == 0).tolist()
        page.select_option("#colouring", "cluster")
        fills = each(page, "#cells > *", "e.getAttribute('fill')")
        assert [[*dict.fromkeys(fills)].index(fill) for fill in fills] == somsd.cluster(level, dags).units.tolist()


def test_a_clicked_unit_shows_its_members_and_a_member_is_traced(explore, sentences, grammar):
    page, winners = explore(grammar, sentences), grammar.encode(sentences)
    unit = somsd.describe_units(grammar, sentences)[winners[1]]
    page.click(f"#cells [data-unit='{winners[1]}']")
    assert page.inner_text("#unit h2") == f"Unit ({unit.x}, {unit.y})"
    assert each(page, "h3 + .sketch span", "e.textContent") == ["NP", "DT", "NN"]
    page.click("#members .link")
    page.click("#members .link")
    members = each(page, "#members .row", "[e.firstChild.firstChild.data, Number(e.lastChild.textContent.slice(1))]")
    assert sorted(map(tuple, members)) == sorted(unit.members)
    page.click("#members .row")
    assert page.inner_text("#trace h2 span") == "Graph s0"
    assert traced_units(page) == np.unique(winners[:9]).tolist()


def test_the_keyboard_alone_is_enough(explore, dags, stack):
    page = explore(stack, dags)
    for key in ["/", "5", "Enter"]:
        page.keyboard.press(key)
    assert traced_units(page) == np.unique(stack.encode(dags)[dags.graph_index == 5]).tolist()
    for _ in range(10):
        if page.evaluate("document.activeElement.id") != "level":
            page.keyboard.press("Tab")
    page.keyboard.press("Home")
    assert traced_units(page) == np.unique(stack.level(0).encode(dags)[dags.graph_index == 5]).tolist()
    for key in ["Tab", *["ArrowLeft"] * 5, *["ArrowUp"] * 4, "ArrowRight", "ArrowDown", "Escape"]:
        page.keyboard.press(key)
    assert (page.inner_text("#unit h2"), traced_units(page)) == ("Unit (1, 2)", [])


@pytest.mark.filterwarnings("ignore:.*unseen")
def test_users_text_stays_text(explore, grammar):
    trees = [{"label": text, "id": text, "children": ["NN", "NN"]} for text in MARKUP]
    page = explore(grammar, Graphs.from_nested(trees, graph_ids=MARKUP, classes=MARKUP))
    page.select_option("#colouring", "root_class")
    assert page.inner_text("#legend button") in MARKUP
    for text in MARKUP:
        page.fill("#find", text)
        page.press("#find", "Enter")
        assert page.text_content("#trace h2 span") == f"Graph {text}"
        assert page.text_content("#vertices .row > span") == f"{text}#{text}"
    assert {*each(page, ".sketch span", "e.textContent")} - {"NN"} <= {*MARKUP}
    assert (page.title(), page.locator("b").count(), page.locator("script").count()) == ("SOM-SD explorer", 0, 4)


def test_cycles_and_a_deep_chain_are_traced(explore, rings, pooled):
    chain = Graphs.from_edges([1] * 5001, [(v, v + 1) for v in range(5000)], directed=False, graph_ids=["chain"])
    page = explore(pooled, somsd.concatenate([rings, chain]))
    assert_drawn_at_its_positions(page, pooled.lattice)
    for name, size in ("triangles", "6"), ("chain", "5,001"):
        page.fill("#find", name)
        page.press("#find", "Enter")
        assert page.inner_text("#trace .note").startswith(f"{size} vertices")


def test_too_much_data_is_sampled_with_its_outliers(explore, sentences, grammar, monkeypatch):
    monkeypatch.setattr(report, "_MOST_WINNERS", 45)
    page = explore(grammar, sentences)
    assert page.inner_text("#summary").startswith("21 graphs · 189 vertices")
    assert page.inner_text("#found").endswith("a sample of 5.")
    assert each(page, "#graph-list .row", "e.firstChild.firstChild.data")[0] == "s20"
    monkeypatch.setattr(report, "_MOST_BYTES", 0)
    monkeypatch.setattr(report, "_LEAST_BYTES", 1)
    assert explore(grammar, sentences).inner_text("#found").endswith("a sample of 1.")


def test_arrows_and_keys_cross_the_seam_of_a_torus(explore):
    chain, lattice = Graphs.from_sequences([[0, 5]]), somsd.Lattice(6, 1, "rectangular", periodic=True)
    codebook = np.c_[np.arange(6), np.zeros((6, 4))].astype(np.float32)
    som = somsd.core.Som(codebook, np.float32([1, 0, 0, 0, 0]), lattice)
    page = explore(somsd.Model.from_som(som, label_width=1), chain)
    page.click("#cells [data-unit='0']")
    page.click("#members .row")
    ends = each(page, "#trace-marks line", "[e.x1.baseVal.value, Math.round(e.x2.baseVal.value)]")
    assert sorted(ends) == [[-1, 0], [5, 6]]
    page.press("#map", "ArrowLeft")
    assert page.inner_text("#unit h2") == "Unit (5, 0)"
