"""The manual's examples run, page by page, and it lists every command. Building the site checks its links."""

import re
import shlex
import shutil
import warnings

import pytest

from somsd_jax._cli import main
from tests.support import DATA, ROOT, two_processes

PAGES = {page: page.read_text("utf-8") for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
EXAMPLE = re.compile(r"^```(python|sh(?=\nsomsd ))\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_commands(text):
    commands = [shlex.split(line.removesuffix("&"), comments=True)[1:] for line in text.splitlines()]
    if "&\n" not in text:
        assert [main(command) for command in commands] == [0] * len(commands)
        return

    def launch(rank, address):
        return ["-m", "somsd_jax", *(word.replace("127.0.0.1:9876", address) for word in commands[rank])]

    with two_processes(launch) as processes:
        errors = [process.communicate(timeout=300)[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], errors


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLE.search(PAGES[page])], ids=lambda page: page.name)
@pytest.mark.slow
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("train.txt", "test.txt"):
        shutil.copy(DATA / "small.txt", name)
    shutil.copytree(ROOT / "docs" / "data", "docs/data")
    warnings.filterwarnings("ignore", ".*(folded into the last|rare or unseen)")  # The pages announce these.
    names = {}
    for language, text in EXAMPLE.findall(PAGES[page]):
        if language == "python":
            exec(text, names)
        else:
            run_commands(text)


def test_every_command_is_listed(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    commands = re.findall(r"^    (\w+)", capsys.readouterr().out, re.MULTILINE)
    assert "similar" in commands
    assert [name for name in commands if f"| `somsd {name} " not in PAGES[ROOT / "docs" / "commands.md"]] == []
