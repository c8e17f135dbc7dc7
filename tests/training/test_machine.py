"""Containers, schedulers and forks."""

import importlib.util
import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from numba.core import caching

import somsd_jax as somsd
from tests.support import refused


@pytest.fixture
def start_afresh(tmp_path):
    """Gives a loop that is compiled as the kernel's are, as a new process would find it."""
    source = "from somsd_jax._kernel.compiling import entry\n\n@entry\ndef double(x):\n    return 2 * x\n"
    (tmp_path / "loop.py").write_text(source)

    def start():
        spec = importlib.util.spec_from_file_location("loop", tmp_path / "loop.py")
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return module.double

    return start


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_is_made_again(start_afresh, tmp_path, ending):
    start_afresh()(1)
    (cached,) = tmp_path.rglob(f"*.{ending}")
    cached.write_bytes(b"damaged")
    assert start_afresh()(21) == 42
    assert cached.stat().st_size > 100


@pytest.mark.parametrize(
    ("owner", "method"), [(caching._CacheLocator, "ensure_cache_path"), (caching.IndexDataCacheFile, "_open_for_write")]
)
def test_the_kernel_needs_no_writable_folder_and_no_room_on_disk(start_afresh, tmp_path, monkeypatch, owner, method):
    monkeypatch.setattr(owner, method, failing := Mock(side_effect=OSError(28, "No space left on device")))
    assert start_afresh()(21) == 42
    assert failing.called
    assert not list(tmp_path.rglob("*.nb?"))


def test_without_numbas_compiler_jax_maps_and_other_loops_say_so(dags, model, start_afresh, monkeypatch):
    winners = model.encode(dags).tolist()
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    monkeypatch.setattr("numba.config.DISABLE_JIT", 1)
    assert model.encode(dags).tolist() == winners
    with refused("needs Numba's compiler, which NUMBA_DISABLE_JIT turns off"):
        start_afresh()(1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_maps_with_the_kernel_and_is_otherwise_told_to_spawn(dags, model):
    winners = model.with_backend("numba").encode(dags).tolist()

    def in_worker():
        assert model.with_backend("numba").encode(dags).tolist() == winners
        with refused(r"get_context\('spawn'\)"):
            somsd.fit(dags, seed=0)
        with refused(r"get_context\('spawn'\)"):
            model.with_backend("jax").encode(dags)

    worker = multiprocessing.get_context("fork").Process(target=in_worker)
    worker.start()
    worker.join(60)
    worker.kill()
    assert worker.exitcode == 0


def test_a_sweep_takes_a_worker_for_each_core_that_it_may_use(dags, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {4, 5, 6}, raising=False)
    monkeypatch.setattr("somsd_jax._sweeps.running.ThreadPoolExecutor", pool := Mock(wraps=ThreadPoolExecutor))
    somsd.sweep(dags, seeds=[0], grids=[(5, 4)], rules=[somsd.Batch(epochs=5)])
    pool.assert_called_once_with(3)
