"""Reading and working an open page."""

import csv
import io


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
    wait_until_drawn(page)
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def cell(unit):
    return f".cells [data-unit='{unit}']"


def part(title):
    return f".part[aria-label^='{title}']"


def go_to(page, view):
    page.evaluate("view => new Promise(done => { onhashchange = () => done(); location.hash = view; })", view)


def find(page, text):
    page.fill("#find", text)
    return each(page, "#graph-list bdi")


def saved(page, selector):
    wait_until_drawn(page)
    with page.expect_download() as download:
        page.click(selector)
    return download.value.path().read_bytes()


def saved_table(page):
    return list(csv.DictReader(io.StringIO(saved(page, "#save").decode(), newline="")))
