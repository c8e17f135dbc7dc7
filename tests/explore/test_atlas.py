import numpy as np
import pytest
from sklearn.manifold import trustworthiness
from sklearn.metrics import pairwise_distances

import somsd_jax as somsd
from somsd_jax import Atlas, Graphs
from somsd_jax._atlas.neighbours import nearest
from somsd_jax._prediction.kernels import similarities
from tests.support import random_dags, real, refused

pytestmark = pytest.mark.filterwarnings("ignore:.*folded into the last")


@pytest.fixture(scope="module")
def many():
    return random_dags(1, n_graphs=300).graphs


def minmax_trust(model, graphs, places):
    hits = somsd.embed(model, graphs)
    apart, sizes = pairwise_distances(hits, metric="manhattan"), hits.sum(axis=1)
    return trustworthiness(apart / (sizes[:, None] + sizes + apart), places, n_neighbors=10, metric="precomputed")


@pytest.mark.parametrize("landmarks", [5000, 100])
def test_a_graphs_place_depends_on_no_other_of_the_query(stack, many, monkeypatch, landmarks):
    monkeypatch.setattr("somsd_jax._atlas.places._MOST_LANDMARKS", landmarks)
    atlas = Atlas(stack, many[:200])
    places = atlas.place(many)
    np.testing.assert_array_equal(places[:200], atlas.places)
    for chosen in [299], [0], [250, 250, 3], np.random.default_rng(0).permutation(300)[:270]:
        np.testing.assert_array_equal(atlas.place(many[chosen]), places[chosen])
    assert minmax_trust(stack, many, places) > 0.8  # Random places get 0.5.


def test_the_seed_decides_the_layout_and_the_datas_order_does_not(stack, many):
    places = Atlas(stack, many, seed=1).places
    np.testing.assert_array_equal(Atlas(stack, many[::-1], seed=1).places[::-1], places)
    assert not np.array_equal(Atlas(stack, many, seed=2).places, places)


@pytest.mark.parametrize("chosen", [[0], [0, 0], [0, 1], [0, 1, 2], [0, 1, 2, 3, 0]])
def test_tiny_data_gets_a_place_for_each_distinct_graph(model, dags, chosen):
    atlas = Atlas(model, dags[chosen])
    assert (atlas.places.shape, len(np.unique(atlas.places.round(2), axis=0))) == ((len(chosen), 2), len(set(chosen)))
    assert np.abs(atlas.place(dags)).max() < 1000


def test_a_new_graph_lands_among_its_like(sentences, grammar):
    phrases = Graphs.from_nested([("NP", ["DT", *["NN"] * k]) for k in (0, 1)] + [("NP", ["PRP$", "NN"])])
    atlas = Atlas(grammar, somsd.concatenate([phrases, sentences[:20]]))
    assert np.linalg.norm(atlas.places - atlas.place(sentences[20]), axis=1).argmin() >= 3


def test_the_nearest_landmarks_are_those_of_the_kernel(stack, many):
    hits = somsd.embed(stack, many)
    kernel, (found, alike) = similarities("minmax", hits, hits[:20]), nearest(hits[:20], hits, 5)
    np.testing.assert_array_equal(found, np.argsort(-kernel, axis=1, kind="stable")[:, :5])
    np.testing.assert_array_equal(alike, -np.sort(-kernel)[:, :5])


def test_mistakes_are_refused(model, dags):
    with refused("the seed must be a whole number"):
        Atlas(model, dags, seed=-1)
    with refused("must be Graphs"):
        Atlas(model, dags).place("graphs.txt")


def test_esol_reaches_its_trustworthiness():
    pytest.importorskip("rdkit")
    graphs = somsd.read(real("moleculenet/ESOL_delaney-processed.csv"))
    model = somsd.fit(graphs, seed=0, grid=(20, 15), rule=somsd.Batch(epochs=8), context=somsd.Context("pooled", 2))
    assert minmax_trust(model, graphs, Atlas(model, graphs).places) >= 0.95
