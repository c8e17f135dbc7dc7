"""A vertex is scored as if its own graph had not been seen, so winning a unit does not hide it."""

import re

import numpy as np
import pytest
from scipy.stats import spearmanr

import somsd_jax as somsd
from somsd_jax import Graphs
from tests.support import DATA


def points(copies=1):
    """Normal ones, and from row 7 on some near (1000, 1000)."""
    graphs = somsd.read(DATA / "defaults" / "gross_outlier.csv")
    labels = graphs.labels.copy()
    labels[8 : 7 + copies] = 1000 + np.arange(copies - 1)[:, None]
    return graphs.with_labels(labels)


def orders(copies):
    """300 small trees. The first few have a price of 9999 among those of 5 to 80."""
    rng = np.random.default_rng(0)

    def order(is_odd):
        prices = [9999 if is_odd else rng.uniform(5, 80), *rng.uniform(5, 80, rng.integers(3))]
        items = [(("item", 0), [(("count", rng.integers(1, 4)), []), (("price", price), [])]) for price in prices]
        return ("order", 0), [((str(rng.choice(["paid", "open"])), 0), []), *items]

    return Graphs.from_nested([order(g < copies) for g in range(300)])


def first(found, count):
    return sorted(np.argsort(-found.scores)[:count].tolist())


@pytest.mark.parametrize("copies", [1, 5])
@pytest.mark.parametrize(("grid", "seed"), [((5, 4), 0), ((12, 8), 1), ((12, 8), 2)])
def test_gross_outliers_come_first(copies, grid, seed):
    graphs = points(copies)
    found = somsd.find_outliers(somsd.fit(graphs, seed=seed, grid=grid), graphs)
    assert first(found, copies) == list(range(7, 7 + copies))
    assert re.fullmatch(r"[\w ]+ is 1000, usually -[\d.]+ to [\d.]+", found.reason(7))


@pytest.mark.parametrize("copies", [1, 5])
@pytest.mark.parametrize("level", [0, 1])
def test_a_gross_price_comes_first_and_is_the_cause(copies, level):
    graphs = orders(copies)
    model = somsd.fit(graphs, seed=0, grid=(12, 8), context=somsd.Context(levels=2)).level(level)
    found = somsd.find_outliers(model, graphs)
    assert first(found, copies) == list(range(copies))
    assert graphs.labels[found.causes[:copies], 0].tolist() == [9999] * copies
    # A graph is known in the reference by its content, wherever it stands and whatever its id.
    again = somsd.find_outliers(model, graphs[::-2], reference=orders(copies))
    np.testing.assert_allclose(again.scores, found.scores[::-2])
    assert somsd.find_outliers(model, graphs[0], reference=graphs).scores == pytest.approx(found.scores[:1])


def test_one_outlier_does_not_set_the_scale_for_another():
    labels = points().labels.copy()
    labels[0] = 12
    graphs = points().with_labels(labels)
    assert first(somsd.find_outliers(somsd.fit(graphs, seed=0, grid=(12, 8)), graphs), 2) == [0, 7]


def test_a_gross_price_does_not_hide_a_milder_one_by_the_scaling():
    labels = orders(2).labels.copy()
    labels[labels == 9999] = 1e6, 400
    graphs = orders(2).with_labels({"kind": orders(2).categories, "price": labels})
    found = somsd.find_outliers(somsd.fit(graphs, seed=0, grid=(12, 8), context=somsd.Context(levels=2)), graphs)
    assert first(found, 2) == [0, 1]
    assert re.fullmatch(r"price is 400, usually [5-9]\.\d+ to 7\d\.\d+", found.reason(found.causes[1]))


def test_in_a_lone_graph_the_vertex_itself_is_left_out():
    graph = Graphs.from_arrays(points(3).labels, sizes=[300])
    found = somsd.find_outliers(somsd.fit(graph, seed=0, grid=(12, 8)), graph)
    assert sorted(np.argsort(-found.vertex_scores)[:3]) == [7, 8, 9]
    assert not found.vertex_ordinary[7:10].any()


def test_a_graph_cannot_vouch_for_itself_with_many_odd_vertices():
    labels = points(40).labels
    graphs = Graphs.from_arrays(labels, sizes=[1] * 7 + [20, 20] + [1] * 253)
    assert first(somsd.find_outliers(somsd.fit(graphs, seed=0, grid=(12, 8)), graphs), 2) == [7, 8]


def test_a_reason_counts_the_graphs_of_the_reference():
    graphs = Graphs.from_arrays([*"ab" * 150, *"ccc", *"dd"], sizes=[2] * 150 + [2, 1, 2])
    model = somsd.fit(graphs, seed=0, grid=(5, 4))
    found = somsd.find_outliers(model, graphs)
    assert np.flatnonzero(~found.ordinary).tolist() == [150, 151, 152]
    assert [found.reason(row) for row in (0, 300, 303)] == [
        "nothing about it is unusual",
        "only 2 of 153 graphs have c",
        "no other graph has d",
    ]
    assert somsd.find_outliers(model, graphs[151], reference=graphs[:151]).reason(0) == "only 1 of 151 graphs has c"


def test_a_rare_element_is_named():
    atoms = {"element": [*"CCO" * 60, *"CCI" * 2]}
    bonds = [(3 * g + k, 3 * g + k + 1) for g in range(62) for k in (0, 1)]
    graphs = Graphs.from_edges(atoms, bonds, directed=False, sizes=[3] * 62)
    found = somsd.find_outliers(somsd.fit(graphs, seed=0, grid=(5, 4)), graphs)
    assert [found.reason(row) for row in found.causes[~found.ordinary]] == ["only 2 of 62 molecules have iodine"] * 2


def test_scores_do_not_follow_size_and_a_small_outlier_comes_first():
    rng = np.random.default_rng(0)
    sizes = np.rint(np.geomspace(2, 200, 150)).astype(int)
    labels = rng.normal(size=(sizes.sum(), 2))
    labels[0] = 5
    graphs = Graphs.from_arrays(labels, sizes=sizes)
    found = somsd.find_outliers(somsd.fit(graphs, seed=0, grid=(5, 4)), graphs)
    assert spearmanr(found.vertex_scores[found.causes], sizes).statistic > 0.5
    assert abs(spearmanr(found.scores, sizes).statistic) < 0.1
    assert first(found, 1) == [0]
