"""The explorer, in a real browser, opened from a file."""

import shutil
from contextlib import ExitStack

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


def new_tab(browser, phone=False, **options):
    size = {"width": 390, "height": 700} if phone else {"width": 1400, "height": 900}
    tab = browser.new_page(viewport=size, has_touch=phone, is_mobile=phone, **options)
    tab.set_default_timeout(15_000)
    return tab


@pytest.fixture(scope="session")
def shared_tab(browser):
    """Opening a tab takes longer than most tests do."""
    return new_tab(browser)


@pytest.fixture
def visit(browser, shared_tab):
    """Opens a file, which must raise no error and fetch nothing. With any option of `new_tab`, it gets its own."""
    faults = []

    def visit(path, view="", **options):
        def note_request(sent):
            if not sent.url.startswith((path.as_uri(), "blob:")):
                faults.append(sent.url)

        if options:
            page = cleanup.enter_context(new_tab(browser, **options))
        else:
            page = shared_tab
            page.goto("about:blank")
            page.mouse.move(0, 0)
            page.context.new_cdp_session(page).send("Page.resetNavigationHistory")
        for event, listener in {"pageerror": lambda error: faults.append(error), "request": note_request}.items():
            page.on(event, listener)
            cleanup.callback(page.remove_listener, event, listener)
        page.goto(f"{path.as_uri()}#{view}")
        wait_until_drawn(page.frames[-1])
        return page

    with ExitStack() as cleanup:
        yield visit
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
def prose(sentences, grammar, tmp_path_factory):  # noqa: F811
    """The usual sentences twice, so that they have markers, and the odd one; with a predictor."""
    path = tmp_path_factory.mktemp("explorer") / "prose.html"
    graphs = somsd.concatenate([sentences[:20], sentences])
    somsd.write_report(somsd.Predictor(grammar, graphs, kernel="minmax"), graphs, path)
    return path


@pytest.fixture(scope="session")
def report(stack, marked, tmp_path_factory):
    path = tmp_path_factory.mktemp("explorer") / "map.html"
    somsd.write_report(stack, marked, path, show=["batch"])
    return path
