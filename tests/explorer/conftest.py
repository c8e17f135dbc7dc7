"""The explorer, in a real browser, opened from a file."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import somsd_jax as somsd
from tests.explore.conftest import grammar, pooled, rings, sentences  # noqa: F401
from tests.explorer.pages import wait_until_drawn

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a file, which must raise no error and fetch nothing."""
    pages, faults = [], []

    def visit(path, view="", *, phone=False, **options):
        size = {"width": 390, "height": 700} if phone else {"width": 1400, "height": 900}
        pages.append(page := browser.new_page(viewport=size, has_touch=phone, is_mobile=phone, **options))
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith((path.as_uri(), "blob:")) or faults.append(sent.url))
        page.goto(f"{path.as_uri()}#{view}")
        wait_until_drawn(page.frames[-1])
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def explore(visit, tmp_path):
    def explore(model, graphs, view="", **options):
        somsd.write_report(model, graphs, tmp_path / "map.html", **options)
        return visit(tmp_path / "map.html", view)

    return explore


@pytest.fixture(scope="session")
def marked(dags):
    """The shared graphs with a class for the larger ones, a target and an attribute."""
    sizes = dags.offsets[1:] - dags.offsets[:-1]
    graphs = dags.with_classes(["14" if size > sizes.mean() else "4" for size in sizes]).with_targets(sizes / 3)
    return graphs.with_attributes({"batch": [f"b{g % 3}" for g in range(len(dags))]}, "graph")


@pytest.fixture(scope="session")
def report(stack, marked, tmp_path_factory):
    path = tmp_path_factory.mktemp("explorer") / "map.html"
    somsd.write_report(stack, marked, path, show=["batch"])
    return path
