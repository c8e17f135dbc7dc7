import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from somsd_jax import datasets
from somsd_jax.datasets._figures import box, derive_graph, polygon
from tests.support import assert_same_graphs, refused


@pytest.fixture(scope="module")
def benchmark():
    return datasets.policemen(seed=0)


def shapes_by_class(graphs):
    found = {}
    for graph in graphs:
        found.setdefault(graph.classes[0], set()).add(graph.children().tobytes())
    return found


@pytest.mark.parametrize(
    ("first", "degree", "depths", "sizes", "classes"),
    [(0, 3, (4, 5), (9, 11), 2), (1, 5, (2, 3), (4, 7), 8), (2, 6, (1, 2), (3, 13), 2)],
)
def test_each_domain_meets_the_papers_table(benchmark, first, degree, depths, sizes, classes):
    graphs = benchmark[first::3]
    assert graphs.out_degrees.max() == degree
    assert (graphs.heights[graphs.roots].min(), graphs.depth) == depths
    assert (np.diff(graphs.offsets).min(), np.diff(graphs.offsets).max()) == sizes
    assert len(set(graphs.classes)) == classes


def test_the_whole_set_has_the_papers_size_and_overlaps(benchmark):
    assert len(benchmark) == len(benchmark.roots) == 3750
    assert benchmark.n_vertices == pytest.approx(29_864, rel=0.03)
    shapes = shapes_by_class(benchmark)
    policemen, houses, ships = (set().union(*(shapes[c] for c in shapes if c.startswith(d))) for d in "phs")
    assert houses & ships
    assert not policemen & (houses | ships)
    assert shapes["policeman-raised"] == shapes["policeman-lowered"]


def test_the_seed_decides_the_graphs(benchmark):
    assert_same_graphs(datasets.policemen(20, seed=0), benchmark[:20])
    assert not np.array_equal(datasets.policemen(1, seed=1).labels[0], benchmark.labels[0])


def test_a_graph_follows_the_scan_order():
    right, top, base, left = box((9, 1), 2, 2), box((1, 3), 2, 1), box((5, 0), 10, 1), box((1, 1), 2, 2)
    assert derive_graph(np.array([right, top, base, left]))[::2] == ([2, 3, 0, 1], [[1, 2], [3], [], []])


def test_a_label_is_the_centre_of_gravity():
    np.testing.assert_allclose(derive_graph(polygon((0, 0), (6, 0), (0, 3))[None])[1], [[2, 1]])


def test_bad_settings_are_refused():
    with refused("number of graphs"):
        datasets.policemen(0, seed=0)
    with refused("a domain must be one of"):
        datasets.policemen(3, seed=0, domains=["boat"])


def test_the_automaton_changes_its_bit_at_the_stated_rates():
    bits = datasets.binary_automaton(50_000, seed=0).labels[:, 0]
    assert [np.mean(bits[1:][bits[:-1] == bit] != bit) for bit in (0, 1)] == pytest.approx([0.3, 0.4], abs=0.01)
    assert not np.array_equal(datasets.binary_automaton(100, seed=1).labels[:, 0], bits[:100])


def test_mackey_glass_satisfies_its_equation():
    x = datasets.mackey_glass(500, seed=0).labels[:, 0]
    curve, times = CubicSpline(3 * np.arange(500), x), np.arange(50, 1400)
    slopes = 0.2 * curve(times - 17) / (1 + curve(times - 17) ** 10) - 0.1 * curve(times)
    assert np.abs(curve(times, 1) - slopes).mean() < 0.03 * np.abs(slopes).mean()
    assert x.std() > 0.2
