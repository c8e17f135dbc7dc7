import pandas as pd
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
    assert [pair.score for pair in pairs] == sorted((pair.score for pair in pairs), reverse=True)
    assert {pair.positions for pair in pairs if pair.identical} == {(0, 9), (2, 8)}


def test_too_many_pairs_are_refused(dags, model, monkeypatch):
    monkeypatch.setattr(near_duplicates, "MOST_PAIRS", 5)
    with refused("more than the limit of 5 pairs"):
        somsd.SearchIndex(model, dags[[0] * 4]).near_duplicates()
    with refused("above 0 and at most 1"):
        somsd.SearchIndex(model, dags).near_duplicates(95)


def test_row_numbers_make_no_difference():
    frame = pd.DataFrame({"Unnamed: 0": [1, 2], "x": [0.5, 0.5], "y": [1.5, 1.5]})
    graphs = somsd.read(frame)
    plain = somsd.fit(graphs, seed=0, grid=(5, 4), rule=somsd.Batch(epochs=1))
    assert [pair.identical for pair in somsd.SearchIndex(plain, graphs).near_duplicates()] == [True]
