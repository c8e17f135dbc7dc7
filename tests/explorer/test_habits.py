"""The address, zoom, saving, themes, the keyboard, fingers, notebooks and accessibility."""

import io

import lxml.etree
import matplotlib.image
import numpy as np

import somsd_jax as somsd
from tests.explorer.pages import assert_accessible, cell, dotted_units, each, heading, middle_of, saved


def test_back_a_reload_and_a_link_show_the_same_view(visit, report):
    def view(page):
        return each(page, "h2, #found, #vertex"), each(page, "select, input", "e.value"), each(page, "#map .axes text")

    page, views = visit(report, "unit=99,99&level=x&graph=none&mapZoom=a,b&lasso=&colour=none"), []
    for step in [
        lambda: page.select_option("#level", "1"),
        lambda: page.click("#unit .card"),
        lambda: page.click("#unit .card"),
        lambda: page.fill("#find", "class 4"),
        lambda: page.click("#unit .card"),
        lambda: page.click("#map [data-tool=in]"),
        lambda: page.select_option("#map-colour", "hits"),
    ]:
        views.append(view(page))
        step()
        assert view(page) != views[-1]
    last = view(page)
    page.reload()
    assert view(page) == last
    for earlier in reversed(views):
        page.evaluate("new Promise(done => { onhashchange = () => done(); history.back(); })")
        assert view(page) == earlier


def test_the_wheel_zooms_about_the_pointer_and_figures_are_saved(visit, report):
    page = visit(report, "theme=dark&graph=0")
    before, width = middle_of(page, cell(7)), page.locator(cell(7)).bounding_box()["width"]
    page.mouse.move(*before)
    page.mouse.wheel(0, -400)
    page.wait_for_url("**mapZoom=*")
    np.testing.assert_allclose(middle_of(page, cell(7)), before, atol=3)
    assert page.locator(cell(7)).bounding_box()["width"] > 3 * width
    page.click("#map [data-tool=fit]")
    picture = lxml.etree.fromstring(saved(page, "#map [data-tool=svg]"))
    assert len(picture.findall(".//{*}polygon")) == 20
    assert {"0", "1", "2", "3", "4", "its root"} <= set(picture.itertext())
    for figure in "map", "atlas":
        pixels = matplotlib.image.imread(io.BytesIO(saved(page, f"#{figure} [data-tool=png]")))
        np.testing.assert_allclose(255 * pixels[0, 0], [0x1A, 0x1F, 0x27, 255], atol=0.5)
        assert np.ptp(pixels[..., :3], axis=2).max() > 0.4


def test_the_keyboard_alone_is_enough_and_the_focus_goes_to_what_was_opened(visit, report, marked, stack):
    page, focused = visit(report), "document.activeElement"
    for key in ["/", "ArrowDown", "ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    third = np.argsort(-marked.targets, kind="stable")[2]
    assert dotted_units(page) == np.unique(stack.encode(marked)[marked.graph_index == third]).tolist()
    assert page.evaluate(f"{focused}.textContent") == heading(page, "graph") == f"Graph {third}"
    page.locator("#graph .scrolls").evaluate("e => e.scrollTop = 200")
    page.keyboard.press("Escape")
    assert page.evaluate(f"{focused}.dataset.graph") == str(third)
    for key in ["ArrowUp", "Enter"]:
        page.keyboard.press(key)
    assert each(page, "#graph .scrolls", "e.scrollTop") == [0]
    page.focus("#map-plot")
    for key in [*["ArrowLeft"] * 6, *["ArrowUp"] * 4, "ArrowRight", "ArrowDown", "Escape"]:
        page.keyboard.press(key)
    assert (page.inner_text("#unit h2"), dotted_units(page)) == ("Unit (1, 2)", [])
    page.keyboard.press("Enter")
    assert page.evaluate(f"{focused}.textContent") == "Unit (1, 2)"
    page.press("#atlas-plot", "ArrowLeft")
    assert page.text_content("#status").startswith(page.inner_text("#graph h2"))


def test_on_a_phone_fingers_work_and_what_they_change_is_in_sight(visit, report, marked):
    def are_in_sight(selectors):
        return all(
            each(page, selectors, "(b => b.height > 0 && b.top >= 0 && b.bottom <= 700)(e.getBoundingClientRect())")
        )

    def swipe(*steps):
        for kind, points in [("touchStart", steps[0]), *(("touchMove", step) for step in steps[1:]), ("touchEnd", [])]:
            fingers = [{"x": x, "y": y, "id": k} for k, (x, y) in enumerate(points)]
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    page = visit(report, "colour=E_somsd", phone=True, color_scheme="dark")
    device = page.context.new_cdp_session(page)
    page.touchscreen.tap(*middle_of(page, cell(7)))
    page.wait_for_selector("#unit h2:text('Unit (2, 1)')")
    assert are_in_sight("#find, #unit h2, #map-plot")
    assert "Label error per vertex (E_somsd): " in page.inner_text("#unit-value")
    assert each(page, "html, #unit-value", "e.scrollWidth <= Math.min(e.clientWidth, 390)") == [True, True]
    page.fill("#find", "target > 0")
    assert are_in_sight("#graph-list button:first-child, #map .selected")
    page.tap("#graph-list button")
    assert are_in_sight("#graph h2, #map .trace")

    page.tap("#figures [value=atlas]")
    page.tap("[data-tool=lasso]")
    x, y = middle_of(page, "#atlas-plot")
    swipe([(x, y - 85)], [(x - 175, y - 85)], [(x - 175, y + 85)], [(x, y + 85)])
    page.wait_for_url("**lasso=*")
    assert 0 < int(heading(page, "graph").split()[0]) < len(marked)
    page.click("#figures :text('Map')")  # A tap so soon would only stop the swipe.
    x, y = middle_of(page, "#map-plot")
    swipe(*([(x - apart, y), (x + apart, y)] for apart in (20, 40, 60)))
    page.wait_for_url("**mapZoom=*")
    assert page.get_attribute("html", "data-theme") == "dark"
    assert_accessible(page, "find=b1&pane=lists", "unit=2,1&graph=0&vertex=0")


def test_a_notebook_shows_it_inline_with_a_way_back(visit, tmp_path, marked, stack):
    explorer = somsd.Explorer(stack, marked, height=700)
    (tmp_path / "notebook.html").write_text(f"<meta charset='utf-8'><h1>Notes</h1>{explorer._repr_html_()}", "utf-8")
    page = visit(tmp_path / "notebook.html")
    steps, frame = page.evaluate("history.length"), page.frames[-1]
    for unit in 7, 8, 7, 9:
        frame.click(cell(unit))
    for title in "Unit (2, 1)", "Unit (3, 1)", "Unit (2, 1)", "Regions":
        frame.click("#unit .back")
        assert heading(frame, "unit") == title
    assert each(frame, "#unit .back") == []
    assert page.evaluate("history.length") == steps
    with page.expect_download():
        frame.click("#map [data-tool=png]")


def test_it_passes_an_accessibility_check(visit, report):
    assert_accessible(visit(report), "find=x>1&tab=markers&colour=hits", "unit=2,1&graph=0&vertex=0&find=4")


def test_a_lattice_of_one_s_own_is_drawn_clicked_and_walked_by_its_positions(explore, on_a_ring, dags):
    page = explore(on_a_ring, dags)
    right, top, left = (np.array(middle_of(page, cell(unit))) for unit in (0, 5, 10))
    centre, radius = (left + right) / 2, (right[0] - left[0]) / 2
    np.testing.assert_allclose((top - centre) / radius, [0, -1], atol=0.02)
    assert each(page, "#map .axes") == []
    page.mouse.click(*centre)
    assert each(page, "#unit-value") == [""]
    page.mouse.click(*top)
    for key, unit in ("ArrowLeft", 6), ("ArrowRight", 5), ("ArrowUp", 5), ("ArrowRight", 4), ("ArrowDown", 3):
        page.locator("#map-plot").press(key)
        assert each(page, "#unit-value")[0].startswith(f"Unit ({unit}, 0)")
