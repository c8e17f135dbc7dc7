import gc
import os
import subprocess
import sys

import jax
import numpy as np
import pytest

import somsd_jax as somsd
from tests.support import random_dags

jax.config.update("jax_numpy_rank_promotion", "raise")
jax.config.update("jax_num_cpu_devices", 3)

# Tracing makes many objects and little garbage.
gc.set_threshold(200_000)

QUICK_COMPILER = "--xla_cpu_use_fusion_emitters=false --xla_cpu_parallel_codegen_split_count=1"


def pytest_addoption(parser):
    parser.addoption("--optimized", action="store_true", help="compile as users do, which takes far longer")


def pytest_configure(config):
    """Most programs here run once, on tiny data, so compiling them is most of the time.

    Workers and commands inherit these settings through the environment.
    """
    if hasattr(config, "workerinput"):
        return
    settings = {"jax_persistent_cache_min_compile_time_secs": 0}
    if hasattr(config, "cache") and not jax.config.jax_compilation_cache_dir:
        settings["jax_compilation_cache_dir"] = str(config.cache.mkdir("jax"))
    elif not jax.config.jax_compilation_cache_dir:
        settings["jax_enable_compilation_cache"] = False  # Commands would fill the user's own cache.
    if not config.getoption("optimized"):
        settings["jax_disable_most_optimizations"] = True
        if xla_knows(QUICK_COMPILER):
            os.environ["XLA_FLAGS"] = f"{QUICK_COMPILER} {os.environ.get('XLA_FLAGS', '')}"
    for name, value in settings.items():
        jax.config.update(name, value)
        os.environ[name.upper()] = str(value)
    # The workers already fill the cores, and BLAS threads spin while they wait.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def xla_knows(flags):
    """XLA aborts on a flag that it does not know, so another process tries them."""
    trial = [sys.executable, "-c", "import jax; jax.devices()"]
    environment = os.environ | {"XLA_FLAGS": flags, "JAX_PLATFORMS": "cpu"}
    return subprocess.run(trial, env=environment, capture_output=True).returncode == 0


@pytest.fixture
def long_run():
    """For a test that spends longer running its programs than compiling them."""
    before = jax.config.read("jax_disable_most_optimizations")
    jax.config.update("jax_disable_most_optimizations", False)
    yield
    jax.config.update("jax_disable_most_optimizations", before)


@pytest.fixture
def without_kernel(monkeypatch):
    """Calls a function on the path that accelerators take."""

    def call(function, *arguments, **options):
        with monkeypatch.context() as patch:
            patch.setenv("SOMSD_KERNEL", "off")
            return function(*arguments, **options)

    return call


@pytest.fixture(params=["numba", "jax"])
def backend(request, monkeypatch):
    """Runs a test with each back end as the default."""
    monkeypatch.setenv("SOMSD_KERNEL", "on" if request.param == "numba" else "off")
    return request.param


@pytest.fixture(scope="session")
def dags():
    """Most tests share this data and a 5×4 grid, and so share their compilations."""
    return random_dags(0).graphs


@pytest.fixture(scope="session")
def model(dags):
    return somsd.fit(dags, seed=0, grid=(5, 4), rule=somsd.Batch(epochs=5))


@pytest.fixture(scope="session")
def stack(dags):
    return somsd.fit(dags, seed=0, grid=(5, 4), rule=somsd.Batch(epochs=5), context=somsd.Context(levels=3))


@pytest.fixture(scope="session")
def on_a_ring(dags):
    """20 units that are 0.01 apart, anticlockwise from the right."""
    angles, gaps = np.arange(20) * np.pi / 10, np.abs(np.arange(20)[:, None] - np.arange(20))
    positions = 500 + 40 * np.column_stack([np.cos(angles), np.sin(angles)])
    ring = somsd.Lattice.from_distances(0.01 * np.minimum(gaps, 20 - gaps), positions)
    return somsd.fit(dags, seed=0, grid=ring, rule=somsd.Batch(epochs=2))
