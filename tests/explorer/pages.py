"""Reading and working an open page."""

import csv
import io

import lxml.etree
import numpy as np
import pytest

from tests.support import ROOT

AXE = ROOT / "node_modules/axe-core/axe.min.js"
MIDDLE = "[e.x.baseVal.value + e.width.baseVal.value / 2, e.y.baseVal.value + e.height.baseVal.value / 2]"


def wait_until_drawn(page):
    page.wait_for_function("document.querySelector('main') && !document.querySelector('[aria-busy=true]')")


def each(page, selector, expression="e.textContent"):
    wait_until_drawn(page)
    return page.eval_on_selector_all(selector, f"elements => elements.map(e => {expression})")


def fills(page):
    return each(page, ".cells > *", "e.getAttribute('fill')")


def dotted_units(page, kind="trace"):
    return sorted(each(page, f"#map .{kind} circle", "Number(e.dataset.unit)"))


def middle_of(page, selector):
    """A plot learns of its new size only at the end of a frame, and then replaces what it has drawn."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    wait_until_drawn(page)
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def cell(unit):
    return f".cells [data-unit='{unit}']"


def part(title):
    return f".part[aria-label^='{title}']"


def go_to(page, view):
    """The same address fires no event, and `evaluate` would wait for ever."""
    change = "const before = location.hash; location.hash = view; if (location.hash === before) done();"
    page.evaluate(f"view => new Promise(done => {{ onhashchange = () => done(); {change} }})", view)


def find(page, text):
    page.fill("#find", text)
    return each(page, "#graph-list bdi")


def heading(page, panel):
    return page.inner_text(f"#{panel} h2")


def is_within(page, selector, frame):
    (x, y), box = middle_of(page, selector), page.locator(frame).bounding_box()
    return 0 < x - box["x"] < box["width"] and 0 < y - box["y"] < box["height"]


def saved_texts(page, section):
    """Of the picture that it saves."""
    return list(lxml.etree.fromstring(saved(page, f"#{section} [data-tool=svg]")).itertext())


def saved(page, selector):
    wait_until_drawn(page)
    with page.expect_download() as download:
        page.click(selector)
    return download.value.path().read_bytes()


def saved_table(page):
    return list(csv.DictReader(io.StringIO(saved(page, "#save").decode(), newline="")))


def drawn(page, selector=""):
    return sorted(each(page, f"#drawing .vertex{selector}", "Number(e.dataset.row)"))


def places(page):
    rows = each(page, "#drawing .vertex", "Number(e.dataset.row)")
    return np.array(each(page, "#drawing .body", MIDDLE))[np.argsort(rows)]


def assert_accessible(page, *views):
    if not AXE.exists():
        pytest.skip("needs axe-core; run npm ci")
    page.add_script_tag(path=AXE)
    for view in views:
        go_to(page, view)
        faults = page.evaluate("axe.run({resultTypes: ['violations']}).then(found => found.violations)")
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in faults] == []
