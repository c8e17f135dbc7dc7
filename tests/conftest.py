import jax
import pytest

import somsd_jax as somsd
from tests.support import random_dags

jax.config.update("jax_numpy_rank_promotion", "raise")
jax.config.update("jax_num_cpu_devices", 3)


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
