import pytest

import somsd_jax as somsd
from somsd_jax._search import near_duplicates
from tests.support import refused


@pytest.mark.parametrize("least", [0.3, 1])
def test_the_pairs_are_those_that_search_finds(dags, model, monkeypatch, least):
    monkeypatch.setattr(near_duplicates, "_BLOCK", 3)
    marked = dags[[2]].with_attributes({"note": ["x"] * dags[2].n_vertices})
    graphs = somsd.concatenate([dags, dags[[2, 0]], marked])
    index = somsd.SearchIndex(model, graphs)
    expected = {
        (first, match.position): (pytest.approx(match.score), match.identical, match.equivalent)
        for first, matches in enumerate(index.similar(graphs, len(graphs)))
        for match in matches
        if first < match.position and match.score >= least
    }
    pairs = index.near_duplicates(least)
    assert ({pair.positions: pair[2:5] for pair in pairs}, len(pairs)) == (expected, len(expected))
    assert [pair.positions for pair in pairs[:4]] == [(0, 9), (2, 8), (2, 10), (8, 10)]


def test_too_many_pairs_are_refused(dags, model, monkeypatch):
    monkeypatch.setattr(near_duplicates, "MOST_PAIRS", 5)
    with refused("more than the limit of 5 pairs"):
        somsd.SearchIndex(model, dags[[0] * 4]).near_duplicates()
    with refused("above 0 and at most 1"):
        somsd.SearchIndex(model, dags).near_duplicates(95)
