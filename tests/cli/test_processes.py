"""Runs in processes of their own."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import somsd_jax as somsd
from tests.support import assert_same_model

TRAIN = "train set.txt --grid 12x8 --rule online --epochs 150"
# Tests run in the background of a shell would pass an ignored SIGINT on to the process.
SOMSD = "import runpy, signal as s; s.signal(2, s.default_int_handler); runpy.run_module('somsd_jax', None, '__main__')"


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize(("stop", "status", "hash_seed"), [("SIGINT", 130, "1"), ("SIGKILL", -9, "2")])
@pytest.mark.slow
def test_a_stopped_run_resumes_bit_for_bit(run, stop, status, hash_seed):
    run("generate -o set.txt --graphs 60")
    with subprocess.Popen(
        [sys.executable, "-c", SOMSD, *TRAIN.split(), "-o", "broken.npz"],
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        while process.poll() is None and not Path("broken.npz.checkpoint").exists():
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop))
        errors = process.communicate()[1]
    assert process.returncode == status
    assert "Traceback" not in errors
    assert ("--resume" in errors) == (stop == "SIGINT")
    assert not Path("broken.npz").exists()
    assert 0 < len(somsd.load("broken.npz.checkpoint").history["epoch"]) < 150

    run(f"{TRAIN} -o broken.npz --resume")
    run(f"{TRAIN} -o unbroken.npz")
    assert_same_model(somsd.load("broken.npz"), somsd.load("unbroken.npz"))
    assert not Path("broken.npz.checkpoint").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdout")
def test_standard_output_that_is_appended_to_a_file_keeps_what_was_there(tmp_path):
    (tmp_path / "all.txt").write_text("# kept\n")
    with (tmp_path / "all.txt").open("a") as file:
        command = [sys.executable, "-X", "importtime", "-m", "somsd_jax", "generate", "--graphs=2", "-o", "-"]
        imported = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, text=True, check=True).stderr
    assert [name for name in ("pandas", "sklearn", "matplotlib", "scipy.optimize") if f" {name}\n" in imported] == []
    assert (tmp_path / "all.txt").read_text().startswith("# kept\nformat=")
