"""Receptive fields and path statistics."""

import tracemalloc

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from somsd_jax import Graphs, indices
from tests.reference import indices as reference
from tests.support import random_dags, refused


def assert_index(index, expected, **tolerance):
    measured = [value for value in expected if value is not None]
    np.testing.assert_allclose(index.per_unit, [value or 0 for value in expected], **tolerance)
    assert (index.counts > 0).tolist() == [value is not None for value in expected]
    assert index.value == pytest.approx(sum(measured) / len(expected), rel=1e-5)
    assert index.contributing_mean == pytest.approx(np.mean(measured) if measured else 0, rel=1e-5)


def test_the_worked_values():
    shared = (0, [])
    graphs = Graphs.from_nested([(9, [(2, [shared]), (4, [shared])]), (7, [(8, [1])])])
    found = (graphs, graphs.heights, 4)
    assert [indices.receptive_variance(*found, j).value for j in (0, 1)] == pytest.approx([1.618056, 0.0625], abs=1e-6)
    assert [indices.path_variance(*found, j).value for j in (1, 2)] == pytest.approx([1.555556, 0.041667], abs=1e-6)
    assert indices.subgraph_purity(*found).value == pytest.approx(5 / 6)
    assert indices.graph_purity(*found).value == pytest.approx(5 / 9)


def test_the_immediate_field_holds_the_children_of_a_units_vertices_and_its_spread_ranks_maps():
    graphs = Graphs.from_nested([(50, [0, 1]), (51, [0, 2]), (52, [10, 11]), (53, [10, 12])])
    alike, mixed = (np.array([[unit, 2, 2] for unit in roots]).ravel() for roots in ([0, 0, 1, 1], [0, 1, 0, 1]))
    assert [field.tolist() for field in indices.receptive_fields(graphs, alike, 3, 0)] == [
        [1, 2, 4, 5],
        [7, 8, 10, 11],
        [],
    ]
    assert indices.receptive_variance(graphs, alike, 3, 0).per_unit.tolist() == [0.6875, 0.6875, 0]
    assert indices.receptive_variance(graphs, mixed, 3, 0).per_unit.tolist() == [25.25, 26, 0]


def test_only_the_path_index_sees_which_child_stands_where():
    graphs = Graphs.from_nested([(5, [0, 10]), (5, [0, 10]), (5, [10, 0]), (5, [10, 0])])
    by_position, mixed = (np.array([[unit, 2, 2] for unit in roots]).ravel() for roots in ([0, 0, 1, 1], [0, 1, 0, 1]))
    assert [indices.receptive_variance(graphs, w, 3, 0).value for w in (by_position, mixed)] == [50 / 3, 50 / 3]
    assert [indices.path_variance(graphs, w, 3, 1).value for w in (by_position, mixed)] == [0, 50 / 3]


@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("seed", range(8))
def test_random_dags_agree_with_brute_force(seed, offset):
    graphs, labels, children, _ = random_dags(seed, n_graphs=15, slots=1 + seed % 3, offset=offset)
    winners = np.random.default_rng(seed).choice([0, 2, 3, 6], len(labels))
    for j in range(4):
        fields = [sorted(reference.receptive_field(unit, children, winners, j)) for unit in range(8)]
        assert [field.tolist() for field in indices.receptive_fields(graphs, winners, 8, j)] == fields
        expected = reference.receptive_variances(labels, children, winners, 8, j)
        assert_index(indices.receptive_variance(graphs, winners, 8, j), expected, rtol=1e-8, atol=1e-12)
    for j in range(1, 5):
        expected = reference.path_variances(labels, children, winners, 8, j)
        assert_index(indices.path_variance(graphs, winners, 8, j), expected, rtol=1e-5, atol=1e-9)
        cells, found = (
            reference.labels_by_path(labels, children, winners, 8, j),
            indices.path_statistics(graphs, winners, j),
        )
        assert list(zip(found.units.tolist(), map(tuple, found.paths.tolist()), strict=True)) == list(cells)
        assert found.counts.tolist() == [len(ends) for ends in cells.values()]
        np.testing.assert_allclose(found.means.ravel(), np.ravel([np.mean(e, axis=0) for e in cells.values()]), 0, 1e-5)
        np.testing.assert_allclose(found.variances, [reference.variance(e) for e in cells.values()], 1e-5, 1e-9)


@pytest.mark.parametrize("j", [1, 2, 3])
def test_the_context_variance_of_complete_trees(j):
    rng = np.random.default_rng(j)
    children = [[15 * g + 2 * v + k for k in (1, 2)] if v < 7 else [None] * 2 for g in range(6) for v in range(15)]
    labels, winners = rng.normal(size=(90, 2)), rng.integers(3, size=90)
    graphs = Graphs.from_arrays(labels, [[child or -1 for child in row] for row in children], sizes=[15] * 6)
    index = indices.context_variance(graphs, winners, 4, j)
    assert_index(index, reference.context_variances(labels, children, winners, 4, j), rtol=1e-5, atol=1e-9)
    assert index.value == pytest.approx(2**j * indices.path_variance(graphs, winners, 4, j).value)


def test_the_context_variance_of_incomplete_trees_is_refused():
    with refused(r"graph 1, vertex 0: σ_γ² needs complete trees, but this vertex has 1 of the 2\^1 paths"):
        indices.context_variance(Graphs.from_nested([(1, [2, 3]), (1, [2])]), [0] * 5, 1, 1)


def test_statistics_of_parts_merge_into_those_of_the_whole():
    graphs = random_dags(1, n_graphs=30, offset=1e6).graphs
    winners = np.random.default_rng(0).integers(5, size=graphs.n_vertices)
    parts = [
        indices.path_statistics(graphs[a:b], winners[graphs.offsets[a] : graphs.offsets[b]], 2)
        for a, b in ((0, 1), (1, 12), (12, 30))
    ]
    merged, whole = parts[0].merge(parts[1]).merge(parts[2]), indices.path_statistics(graphs, winners, 2)
    for name in ("units", "paths", "counts", "means", "variances"):
        np.testing.assert_allclose(getattr(merged, name), getattr(whole, name), rtol=0, atol=1e-4, err_msg=name)
    with refused("same path length"):
        whole.merge(indices.path_statistics(graphs, winners, 1))


def test_moments_are_a_scan_carry_and_keep_their_digits_at_an_offset():
    rng = np.random.default_rng(0)
    values, cells = (1e6 + rng.normal(size=(40, 500, 2))).astype(np.float32), rng.integers(-1, 3, (40, 500))
    halves = [
        lax.scan(
            lambda moments, chunk: (moments.update(*chunk), None),
            indices.Moments.empty(4, 2),
            (cells[half], values[half]),
        )[0]
        for half in (slice(10), slice(10, 40))
    ]
    moments, groups = halves[0].merge(halves[1]), [values[cells == cell].astype(float) for cell in range(3)]
    assert moments.counts.tolist() == [*map(len, groups), 0]
    np.testing.assert_allclose(moments.variance, [*map(reference.variance, groups), 0], rtol=1e-5)
    np.testing.assert_allclose(moments.mean, jnp.array([*(group.mean(axis=0) for group in groups), [0, 0]]), atol=0.07)


def test_wide_trees_need_memory_only_for_the_paths_that_occur():
    def tree(depth, label):
        return (label, [tree(depth - 1, label) if depth and slot == 31 else slot for slot in range(32)])

    graphs = Graphs.from_nested([tree(3, 0), tree(3, 2)])
    found = indices.path_statistics(graphs, np.full(graphs.n_vertices, 2**31 - 1), 4)
    assert found.paths.tolist() == [[31, 31, 31, slot] for slot in range(32)]
    assert found.means.ravel().tolist() == list(range(32))


def test_exploding_paths_are_refused():
    ladder = Graphs.from_arrays(np.arange(40), [[v - 1] * 8 for v in range(40)])
    with refused("paths of length 7, more than the limit of 20,000,000"):
        indices.path_variance(ladder, [0] * 40, 1, 30)
    assert indices.receptive_variance(ladder, [0] * 40, 1, 30).value == pytest.approx(np.var(range(9)))


def test_an_index_with_nothing_to_measure_is_zero():
    graphs = Graphs.from_arrays([1, 2])
    for index in (indices.receptive_variance, indices.path_variance, indices.context_variance):
        assert_index(index(graphs, [0, 1], 3, 1), [None] * 3)


def test_a_million_vertices_never_meet_the_units_in_one_matrix():
    rng, n = np.random.default_rng(0), 10**6
    rows = np.arange(n)
    graphs = Graphs.from_arrays(rng.random(n), np.where(rows % 5, rows - 1, -1)[:, None], sizes=[5] * (n // 5))
    winners = rng.integers(4050, size=n)
    tracemalloc.start()
    values = [index(graphs, winners, 4050, 1).value for index in (indices.receptive_variance, indices.path_variance)]
    indices.graph_purity(graphs, winners, 4050)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert values == pytest.approx([1 / 12] * 2, rel=0.02)
    assert peak < 300e6


@pytest.mark.parametrize(
    ("winners", "j", "message"),
    [
        ([0], 1, "each of the 2 vertices"),
        ([0.0, 1.0], 1, "integer"),
        ([0, 3], 1, "row 1 is 3"),
        ([0, -1], 1, "row 1 is -1"),
        ([0, 1], -1, "j must be"),
    ],
)
def test_bad_arguments_are_refused(winners, j, message):
    for index in (indices.receptive_variance, indices.path_variance):
        with refused(message):
            index(Graphs.from_nested([(1, [2])]), winners, 3, j)
