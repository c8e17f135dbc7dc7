"""What surrounds every command: the line of progress, Ctrl-C and the kept compilations."""

import os
import subprocess
import sys
import time

import pytest

from somsd_jax._base import progress
from somsd_jax._cli.compilations import private_folder
from somsd_jax._cli.output import print_lines

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and modes")


def test_a_long_task_shows_its_count_and_makes_way_for_output(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    monkeypatch.setattr(progress, "_TICK", 0.001)
    shown = ""
    with progress.progress("outer", shown=True):
        for number in progress.tracked(range(3), "reading", "file"):
            while f"{number}/3" not in shown:
                time.sleep(0.001)
                shown += capsys.readouterr().err
        with progress.progress("hidden", shown=False), progress.progress("inside it") as inner:
            print_lines("a note", file=sys.stderr)
    shown += capsys.readouterr().err
    assert "\rreading:" in shown
    assert " \ra note\n" in shown
    assert not inner.is_shown


@posix_only
@pytest.mark.parametrize(
    "work",
    [
        "import library",
        "type('Swallows', (), {'__del__': lambda _: interrupt()})(); [time.sleep(0.01) for _ in range(3000)]",
        "interrupts._GRACE_SECONDS = 0; Timer(0.1, interrupt).start(); pbkdf2_hmac('sha256', b'', b'', 10**8)",
    ],
    ids=["in an import", "in a destructor", "in compiled code"],
)
def test_ctrl_c_gives_one_line_wherever_it_lands(work, tmp_path):
    (tmp_path / "library.py").write_text("import signal\ntry: signal.raise_signal(2)\nexcept: raise ImportError")
    script = f"""
import signal, sys, time
from hashlib import pbkdf2_hmac
from threading import Timer
from somsd_jax._base import interrupts

sys.path.append({str(tmp_path)!r})
signal.signal(2, signal.default_int_handler)
interrupts.stop_on_interrupts()
interrupt = lambda: signal.raise_signal(2)
try: {work}
except KeyboardInterrupt: interrupts._leave()
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=20)
    assert (ended.returncode, ended.stderr) == (130, "somsd: interrupted\n")


@posix_only
def test_compilations_are_kept_only_where_nobody_else_can_write(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    folder = private_folder()
    assert (folder, folder.stat().st_mode & 0o777) == (tmp_path / "somsd_jax", 0o700)
    folder.chmod(0o777)
    assert private_folder() is None
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    assert private_folder() is None
