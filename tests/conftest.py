import jax
import pytest

import somsd_jax as somsd
from tests.support import random_dags

jax.config.update("jax_numpy_rank_promotion", "raise")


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
