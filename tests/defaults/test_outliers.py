"""A vertex is scored as if its own graph had not been seen, so winning a unit does not hide it."""

import re

import numpy as np
import pytest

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
@pytest.mark.parametrize("grid", [(5, 4), (12, 8)])
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_gross_outliers_come_first(copies, grid, seed):
    graphs = points(copies)
    found = somsd.find_outliers(somsd.fit(graphs, seed=seed, grid=grid), graphs)
    assert first(found, copies) == list(range(7, 7 + copies))
    assert re.fullmatch(r"it lies at least [\d,.]+ times as far from the vertices of other graphs .*", found.reason(7))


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
    assert re.fullmatch(r"price is 400, outside the usual 0 to 7\d\.\d+", found.reason(found.causes[1]))


def test_in_a_lone_graph_the_vertex_itself_is_left_out():
    graph = Graphs.from_arrays(points(3).labels, sizes=[300])
    found = somsd.find_outliers(somsd.fit(graph, seed=0, grid=(12, 8)), graph)
    assert sorted(np.argsort(-found.vertex_scores)[:3]) == [7, 8, 9]
    assert "the other vertices" in found.reason(7)


def test_a_graph_cannot_vouch_for_itself_with_many_odd_vertices():
    labels = points(40).labels
    graphs = Graphs.from_arrays(labels, sizes=[1] * 7 + [20, 20] + [1] * 253)
    assert first(somsd.find_outliers(somsd.fit(graphs, seed=0, grid=(12, 8)), graphs), 2) == [7, 8]


def test_the_counts_in_a_reason_are_those_of_the_other_graphs():
    graphs = Graphs.from_arrays([*"ab" * 150, *"ccc", *"dd"], sizes=[2] * 150 + [2, 1, 2])
    found = somsd.find_outliers(somsd.fit(graphs, seed=0, grid=(5, 4)), graphs)
    assert [found.reason(row) for row in (0, 300, 302, 303)] == [
        "nothing about it is unusual",
        "its unit wins only 1 of the 303 vertices of other graphs",
        "its unit wins only 2 of the 304 vertices of other graphs",
        "d is on none of the 303 vertices of other graphs",
    ]
