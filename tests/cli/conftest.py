import shlex
import shutil

import pytest

from somsd_jax._cli import main
from tests.support import DATA


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder that holds small.txt, checks its status, and returns (out, err)."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(DATA / "small.txt", tmp_path)

    def run(command, status=0):
        actual = main(shlex.split(command))
        captured = capsys.readouterr()
        assert actual == status, captured.err
        return captured

    return run
