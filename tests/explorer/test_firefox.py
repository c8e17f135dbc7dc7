"""Loading, the address and saving, in a second browser.

Playwright drives only its own build of Firefox, so this speaks Marionette, which every Firefox has.
"""

import json
import os
import shutil
import socket
import subprocess
import time

import lxml.etree
import matplotlib.image
import pytest

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
DRAWN = """const [done] = arguments, timer = setInterval(() => {
    if (!document.querySelector("[aria-busy=true]")) done(clearInterval(timer));
}, 20);"""


def once_written(path):
    for _ in range(1200):
        if path.exists() and path.stat().st_size:
            return path
        time.sleep(0.05)
    raise TimeoutError(path)


@pytest.fixture
def firefox(tmp_path):
    """Sends a command, and returns its value. Files are saved in `tmp_path`."""
    (profile := tmp_path / "profile").mkdir()
    settings = {"marionette.port": 0, "browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    settings |= {"browser.download.alwaysOpenPanel": False, "browser.download.viewableInternally.enabledTypes": ""}
    settings |= {"network.dns.disabled": True}
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    process = subprocess.Popen(command, env=os.environ | {"HOME": str(tmp_path)}, stderr=subprocess.DEVNULL)

    def receive():
        length = b"".join(iter(lambda: stream.read(1) or b":", b":"))
        return json.loads(stream.read(int(length)))

    def send(name, **parameters):
        text = json.dumps([0, 0, f"WebDriver:{name}", parameters])
        connection.sendall(f"{len(text)}:{text}".encode())
        *_, error, result = receive()
        assert error is None
        return result.get("value")

    try:
        port = int(once_written(profile / "MarionetteActivePort").read_text())
        with socket.create_connection(("127.0.0.1", port), 60) as connection, connection.makefile("rb") as stream:
            receive()
            send("NewSession")
            yield send
    finally:
        process.terminate()
        process.wait()


@pytest.mark.slow
@pytest.mark.skipif(FIREFOX is None, reason="needs Firefox on the PATH")
def test_firefox_loads_it_keeps_the_address_and_saves(firefox, report, marked, tmp_path):
    def read(expression):
        firefox("ExecuteAsyncScript", script=DRAWN, args=[])
        return firefox("ExecuteScript", script=f"return {expression}", args=[])

    def click(selector):
        (element,) = firefox("FindElement", using="css selector", value=selector).values()
        firefox("ElementClick", id=element)

    title = "document.querySelector('#graph h2').textContent"
    firefox("Navigate", url=f"{report.as_uri()}#find=class+4&graph=0")
    assert read(title) == "Graph 0"
    click("#graph-list button:last-child")
    opened = read(title)
    assert opened == f"Graph {read('location.hash').split('graph=')[1].split('&')[0]}" != "Graph 0"
    firefox("Refresh")
    assert read(title) == opened
    firefox("Back")
    assert read(title) == "Graph 0"

    for selector in "#save", "#map [data-tool=png]", "#graph [data-tool=svg]":
        click(selector)
    assert len(once_written(tmp_path / "graphs.csv").read_text().splitlines()) == 1 + sum(marked.classes == "4")
    assert matplotlib.image.imread(once_written(tmp_path / "map.png"))[..., :3].std() > 0.02
    drawing = lxml.etree.parse(once_written(tmp_path / "Graph 0.svg"))
    assert len(drawing.findall(".//{*}g[@data-row]")) == marked.offsets[1]
