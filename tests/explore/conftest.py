import pytest

import somsd_jax as somsd
from somsd_jax import Graphs

NOUNS = ("NP", ["DT", "NN"]), ("NP", ["PRP$", "NN"])


@pytest.fixture(scope="session")
def sentences():
    """Twenty usual sentences, then one whose verb phrase is inside out."""
    usual = [("S", [NOUNS[g % 2], ("VP", ["VB", ("NP", ["DT", "NN"])])]) for g in range(20)]
    odd = ("S", [NOUNS[0], ("VP", [("NP", ["DT", "NN"]), "VB"])])
    return Graphs.from_nested([*usual, odd], graph_ids=[f"s{g}" for g in range(21)], classes=[*"ab" * 10, None])


@pytest.fixture(scope="session")
def grammar(sentences):
    return somsd.fit(sentences[:20], seed=0, grid=(12, 8), rule=somsd.Batch(epochs=10))


@pytest.fixture(scope="session")
def rings():
    """Every vertex has two neighbours and the same label."""
    edges = [(v, (v + 1) % 6) for v in range(6)] + [(6 + v, 6 + v // 3 * 3 + (v + 1) % 3) for v in range(6)]
    return Graphs.from_edges([1] * 12, edges, directed=False, sizes=[6, 6], graph_ids=["ring", "triangles"])


@pytest.fixture(scope="session")
def pooled(rings):
    grid, context = somsd.Lattice(2, 3, "rectangular"), somsd.Context("pooled", levels=1)
    return somsd.fit(rings, seed=0, grid=grid, rule=somsd.Batch(epochs=1), context=context)
